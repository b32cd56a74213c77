"""Figures and panels, made without pyplot."""

import io
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hedgerow.errors import HedgerowError
from hedgerow.plots.charts import shortened

ACCENT, AGAINST, MUTED, PALE = "#1f7a5c", "#b82c48", "#5c6670", "#d5dade"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which `$x$` is not a formula."""
PANEL_WIDTH, ACROSS = 4.4, 3
"""Inches, and panels in a row: together about as wide as a notebook."""


class NotebookFigure(Figure):
    """A figure that a notebook shows even if pyplot was never loaded."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def panels(ax: Any, heights: list[float], width: float = PANEL_WIDTH) -> list[Axes]:
    """Return one axes for each height in inches: new ones, the given ones, or parts of one."""
    count = len(heights)
    given = [] if ax is None else list(np.ravel(ax))
    if len(given) >= count:
        return given[:count]
    if len(given) > 1:
        raise HedgerowError(f"This plot has {count} panels. Give one axes, or at least {count}.")
    across = 2 if count == 4 else min(count, ACROSS)
    rows = [max(heights[start : start + across]) for start in range(0, count, across)]
    shape = ceil(count / across), across
    if given:
        given[0].set_axis_off()
        figure = given[0].figure
        if (cell := given[0].get_subplotspec()) is not None:
            grid = cell.subgridspec(*shape, height_ratios=rows)
        else:  # axes that were placed by hand
            (left, bottom), (right, top) = given[0].get_position().get_points()
            edges = {"left": left, "bottom": bottom, "right": right, "top": top}
            grid = figure.add_gridspec(*shape, height_ratios=rows, **edges)
    else:
        figure = NotebookFigure(figsize=(width * across, sum(rows)))
        figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.1)
        grid = figure.add_gridspec(*shape, height_ratios=rows)
    return [figure.add_subplot(grid[at]) for at in range(count)]


def figure_of(ax: Axes) -> Figure:
    return ax.figure.figure


def dress(ax: Axes, title: str, spines: tuple[str, ...] = ("left", "bottom")) -> None:
    """Give a panel its title, and the plain look that all of them share."""
    ax.set_title(shortened(title, 42), loc="left", size=10.5, weight="bold", **LITERAL)
    ax.tick_params(labelsize=8.5, colors=MUTED, left="left" in spines, bottom="bottom" in spines)
    for side, spine in ax.spines.items():
        spine.set(visible=side in spines, color=MUTED)
    for label in (ax.xaxis.label, ax.yaxis.label):
        label.set(size=8.5, color=MUTED, **LITERAL)


def labelled_bars(
    ax: Axes, labels: list[str], shares: list[float], colours: list[str], slots: int = 5
) -> None:
    """Draw shares as bars, each under its label, so that a long label takes no room from them."""
    for at, (label, share, colour) in enumerate(zip(labels, shares, colours, strict=True)):
        ax.barh(at + 0.72, np.nan_to_num(share), 0.3, color=colour)
        ax.text(0, at + 0.5, label, size=8.5, va="bottom", **LITERAL)
    ax.set(xlim=(0, 1), ylim=(max(len(labels), slots) + 0.1, 0), xticks=[], yticks=[])
