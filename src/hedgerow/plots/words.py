"""Words over their columns, before and after an update, and the search that found them."""

from collections.abc import Sequence
from math import isnan
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from hedgerow.errors import HedgerowError, unknown
from hedgerow.model.changes import ChangeSet
from hedgerow.model.conditions import Condition
from hedgerow.model.phrases import percent
from hedgerow.model.spans import words_within
from hedgerow.model.words import Vocabulary
from hedgerow.plots.axis import Axis
from hedgerow.plots.canvas import (
    ACCENT,
    LITERAL,
    MUTED,
    PALE,
    dress,
    figure_of,
    labelled_bars,
    panels,
)
from hedgerow.plots.charts import (
    LINE,
    Chart,
    before_and_after,
    category_shares,
    changed_columns,
    shortened,
    telling_categories,
)

MOST_PANELS = 60
"""Unless columns are named. A taller figure is slow to lay out, and hard to scroll."""
MOST_CATEGORIES = 6
"""So many bars, with their labels, fill a panel."""


class ColumnPanel:
    """One column's picture, whose height is known before it is drawn."""

    def __init__(self, column: str, sides: dict[str, Vocabulary], shown: Condition | None = None):
        self.column, self.sides, self.condition = column, sides, shown
        self.partition = [*sides.values()][-1][column]
        self.chosen = words_within(shown, self.partition) if shown else []
        self.chart = None if self.partition.crisp else Chart.of(column, sides, self.chosen)
        self.height = 1 + (0.9 * self.chart.floors[-1] if self.chart else 1.6 * len(sides))

    def draw(self, ax: Axes) -> None:
        dress(ax, str(self.condition or self.column), ("bottom",) if self.chart else ())
        if self.chart:
            _draw_chart(ax, self.chart, self.chosen)
        else:
            self._draw_categories(ax)

    def _draw_categories(self, ax: Axes) -> None:
        names = telling_categories(self.sides, self.column, self.chosen, MOST_CATEGORIES)
        labels, shares, colours = [], [], []
        for name in names:
            for side, share in category_shares(self.sides, self.column, name).items():
                detail = ", ".join(filter(None, [side, "" if isnan(share) else percent(share)]))
                labels.append(shortened(name, 36) + (f" ({detail})" if detail else ""))
                shares.append(share)
                is_meant = self.condition is None or name in self.chosen
                colours.append(ACCENT if side == [*self.sides][-1] and is_meant else PALE)
        labelled_bars(ax, labels, shares, colours)
        if more := len(self.partition.terms) - len(names):
            ax.set_xlabel(f"and {more:,} more", loc="left")


def scale(ax: Axes, side: str, axis: Axis, ticks: dict[float, str]) -> None:
    """Set the "x" or "y" side of a panel to a column's axis."""
    if axis.knee:
        getattr(ax, f"set_{side}scale")("asinh", linear_width=axis.knee)
    ruler = getattr(ax, f"{side}axis")
    ruler.set_ticks(list(ticks), list(ticks.values()))
    ruler.set_minor_locator(NullLocator())
    ax.set(**{f"{side}lim": (axis.low, axis.high)})


def _draw_chart(ax: Axes, chart: Chart, words: list[str]) -> None:
    scale(ax, "x", chart.axis, chart.ticks)
    across = ax.get_yaxis_transform()
    for strip, depth in zip(chart.strips, chart.floors, strict=True):
        floor = chart.floors[-1] - depth
        if bars := strip.histogram:
            ax.stairs(floor + bars.heights, bars.edges, baseline=floor, fill=True, color=PALE)
        top = floor + strip.height - 1.5 * LINE
        ax.text(0, top, strip.title, transform=across, size=8.5, color=MUTED, style="italic")
        for curve in strip.curves:
            chosen = curve.term.name in words
            colour = curve.colour if chosen or not words else "#8d969e"
            outline = curve.values, floor + curve.degrees
            ax.plot(*outline, color=colour, lw=2.2 if chosen else 1.5, zorder=3 if chosen else 2)
            ax.fill_between(*outline, floor, color=colour, alpha=0.25 if chosen else 0.07, lw=0)
            ax.text(
                curve.label_place,
                floor + 1.08 + LINE * curve.label_line,
                curve.label,
                transform=across,
                ha="center",
                size=9,
                color=colour,
                **LITERAL,
            )
    ax.set(ylim=(0, chart.floors[-1]), yticks=[], xlabel=fill(chart.note, 64))


def plot_words(words: Vocabulary, columns: Sequence[str], ax: Any) -> Figure:
    """Draw some columns' words, or by default those of the first `MOST_PANELS`."""
    names = columns or list(words.columns)[:MOST_PANELS]
    drawn = [ColumnPanel(name, {"": words}) for name in names]
    return _draw_all(drawn, len(columns or words.columns), ax)


def plot_changes(changes: ChangeSet, columns: Sequence[str], ax: Any) -> Figure:
    """Draw some columns before and after: by default those that changed, or else all."""
    wanted = columns or changed_columns(changes) or list(changes.after.columns)
    names = columns or wanted[:MOST_PANELS]
    drawn = [ColumnPanel(name, before_and_after(changes, name)) for name in names]
    return _draw_all(drawn, len(wanted), ax)


def _draw_all(drawn: list[ColumnPanel], wanted: int, ax: Any) -> Figure:
    if not drawn:
        raise HedgerowError("There are no words to plot.")
    axes = panels(ax, [panel.height for panel in drawn])
    for panel, each in zip(drawn, axes, strict=True):
        panel.draw(each)
    return _noting_the_rest(axes, wanted)


def _noting_the_rest(axes: list[Axes], wanted: int) -> Figure:
    figure = figure_of(axes[0])
    if len(axes) < wanted:
        figure.suptitle(f"The first {len(axes)} of {wanted:,} columns. Name others to see them.")
    return figure


def plot_convergence(words: Vocabulary, columns: Sequence[str], ax: Any) -> Figure:
    """Draw the best and the mean fitness of each generation."""
    if not words.convergence:
        raise HedgerowError(
            "These words have no search to plot. It is kept only for words that were just "
            "learned by a method that searches, such as tuned or chc."
        )
    names = columns or list(words.convergence)[:MOST_PANELS]
    for name in names:
        if name not in words.convergence:
            raise unknown("searched column", name, words.convergence)
    axes = panels(ax, [2.3] * len(names))
    for name, each in zip(names, axes, strict=True):
        best, mean = words.convergence[name].T
        dress(each, name)
        each.plot(best, color=ACCENT, label="best", marker="." if len(best) < 30 else "")
        each.plot(mean, color=MUTED, label="mean", ls="--", lw=1)
        each.set(xlabel="generation", ylabel="fitness")
        each.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        each.ticklabel_format(axis="y", useOffset=False)
    axes[0].legend(frameon=False, fontsize=8.5)
    return _noting_the_rest(axes, len(columns or words.convergence))
