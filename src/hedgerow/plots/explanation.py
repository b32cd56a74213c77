"""One rule against the data."""

from textwrap import fill
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hedgerow.model.cells import encode
from hedgerow.model.explanation import Account
from hedgerow.model.phrases import percent, printable
from hedgerow.model.rules import RuleSet
from hedgerow.plots.canvas import (
    ACCENT,
    AGAINST,
    LITERAL,
    MUTED,
    PALE,
    dress,
    figure_of,
    labelled_bars,
    panels,
)
from hedgerow.plots.charts import shortened
from hedgerow.plots.words import ColumnPanel, scale

MOST_DOTS = 2000


def plot_explanation(account: Account, ax: Any) -> Figure:
    """Draw each of the rule's words, what each condition adds, and the rows for and against."""
    rule = account.rule
    assert rule.words is not None
    labels = rule.parts_of(0)
    words = [ColumnPanel(label.column, {"": rule.words}, label.term) for label in labels]
    heights = [*(panel.height + 0.3 for panel in words), 3.2, 3.2]
    *axes, gains, rows = panels(ax, heights)
    for panel, each in zip(words, axes, strict=True):
        panel.draw(each)
    _draw_gains(gains, rule, [str(label) for label in labels[:-1]])
    _draw_rows(rows, account, words[0], words[-1])
    if ax is None:
        figure_of(rows).suptitle(fill(printable(rule.sentences()[0]), 80), **LITERAL)
    return figure_of(rows)


def _draw_gains(ax: Axes, rule: RuleSet, conditions: list[str]) -> None:
    bars = [("with every condition", rule.measure("confidence")[0], ACCENT)]
    if rule.evidence and len(conditions) > 1:
        pairs = zip(conditions, rule.evidence.without[0], strict=False)
        bars += [(f"without “{shortened(name, 42)}”", share, MUTED) for name, share in pairs]
    bars.append(("in all rows", rule.measure("base_rate")[0], PALE))
    dress(ax, "How often the conclusion holds", ())
    labelled_bars(
        ax,
        [f"{percent(share)} {label}" for label, share, _ in bars],
        [share for _, share, _ in bars],
        [colour for _, _, colour in bars],
    )


def _draw_rows(ax: Axes, account: Account, across: ColumnPanel, up: ColumnPanel) -> None:
    """Scatter the rows that meet the conditions, by the first condition and the conclusion."""
    whole = len(account.rows_for) + len(account.rows_against) == (
        account.count_for + account.count_against
    )
    dress(ax, "Rows for and against" if whole else "The strongest rows for and against")
    rng = np.random.default_rng(0)
    sides = [
        (account.rows_for, f"{account.count_for:,} for", ACCENT, "o"),
        (account.rows_against, f"{account.count_against:,} against", AGAINST, "X"),
    ]
    cells = [[_cells(rows, panel) for rows, *_ in sides] for panel in (across, up)]
    places = [
        _places(ax, side, panel, values, rng)
        for side, panel, values in zip("xy", (across, up), cells, strict=True)
    ]
    every = 1 + sum(len(rows) for rows, *_ in sides) // MOST_DOTS
    for (rows, label, colour, marker), x, y in zip(sides, *places, strict=True):
        size = 2 + 14 * rows["strength"].to_numpy()[::every]
        style: dict[str, Any] = {"color": colour, "marker": marker, "lw": 0}
        ax.scatter(x[::every], y[::every], size, alpha=0.5, **style)
        ax.scatter([], [], 24, label=label, **style)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, frameon=False, fontsize=8.5)


def _cells(rows: pl.DataFrame, panel: ColumnPanel) -> np.ndarray:
    renamed = f"{panel.column} (cell)"  # as when a column is itself called "strength"
    name = renamed if renamed in rows.columns else panel.column
    return encode(rows, {name: panel.partition})[0]


def _places(
    ax: Axes, side: str, panel: ColumnPanel, cells: list[np.ndarray], rng: np.random.Generator
) -> list[np.ndarray]:
    """Set up one side for a column, and return its cells there, shaken apart where they tie."""
    ax.set(**{f"{side}label": shortened(panel.column, 30)})
    if panel.chart:
        axis = panel.chart.axis
        scale(ax, side, axis, panel.chart.ticks)
        places = [np.clip(axis.place(values), 0.02, 0.98) for values in cells]
        return [axis.value(each + rng.uniform(-0.004, 0.004, len(each))) for each in places]
    word = panel.word or ""
    getattr(ax, f"set_{side}ticks")([0, 1], ["other", shortened(word, 16)], **LITERAL)
    ax.set(**{f"{side}lim": (-0.5, 1.5)})
    code = panel.partition.index(word)
    return [(values == code) + rng.uniform(-0.3, 0.3, len(values)) for values in cells]
