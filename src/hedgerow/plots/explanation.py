"""One rule against the data."""

from textwrap import fill
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hedgerow.model.cells import as_numbers
from hedgerow.model.conditions import Between, Condition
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
from hedgerow.plots.charts import Chart, shortened
from hedgerow.plots.words import ColumnPanel, scale

MOST_DOTS = 2000
"""More would merge into a blot."""


def plot_explanation(account: Account, ax: Any) -> Figure:
    """Draw each of the rule's words, what each condition adds, and the rows for and against."""
    rule = account.rule
    assert rule.words is not None
    labels = rule.parts_of(0)
    words = {
        label: ColumnPanel(label.column, {"": rule.words}, label)
        for label in labels
        if label.column in rule.words.columns
    }
    heights = [*(panel.height + 0.3 for panel in words.values()), 3.2, 3.2]
    *axes, gains, rows = panels(ax, heights)
    for panel, each in zip(words.values(), axes, strict=True):
        panel.draw(each)
    _draw_gains(gains, rule, [str(label) for label in labels[:-1]])
    charts: dict[Condition, Chart] = {
        c: p.chart for c, p in words.items() if p.chart and isinstance(c, Between)
    }
    _draw_rows(rows, account, charts)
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


def _draw_rows(ax: Axes, account: Account, charts: dict[Condition, Chart]) -> None:
    """Scatter the rows that meet the conditions, by the first condition and the conclusion."""
    across, *_, up = account.rule.parts_of(0)
    listed = sum(rows["strength"].sum() for rows in (account.rows_for, account.rows_against))
    whole = listed >= account.count_for + account.count_against - 1
    dress(ax, "Rows for and against" if whole else "The strongest rows for and against")
    rng = np.random.default_rng(0)
    sides = [
        (account.rows_for, f"{account.count_for:,} for", ACCENT, "o"),
        (account.rows_against, f"{account.count_against:,} against", AGAINST, "X"),
    ]
    rows_by_side = [rows for rows, *_ in sides]
    places = [
        _places(ax, side, part, charts.get(part), rows_by_side, rng)
        for side, part in zip("xy", (across, up), strict=True)
    ]
    every = 1 + sum(len(rows) for rows, *_ in sides) // MOST_DOTS
    for (rows, label, colour, marker), x, y in zip(sides, *places, strict=True):
        size = 2 + 14 * rows["strength"].to_numpy()[::every]
        style: dict[str, Any] = {"color": colour, "marker": marker, "lw": 0}
        ax.scatter(x[::every], y[::every], size, alpha=0.5, **style)
        ax.scatter([], [], 24, label=label, **style)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, frameon=False, fontsize=8.5)


def _places(
    ax: Axes,
    side: str,
    part: Condition,
    chart: Chart | None,
    tables: list[pl.DataFrame],
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """Set up one side for a column, and return its cells there, shaken apart where they tie."""
    ax.set(**{f"{side}label": shortened(part.column, 30)})
    if chart:
        scale(ax, side, chart.axis, chart.ticks)
        renamed = f"{part.column} (cell)"  # as when a column is itself called "strength"
        cells = (rows[renamed if renamed in rows.columns else part.column] for rows in tables)
        places = [np.clip(chart.axis.place(as_numbers(each)), 0.02, 0.98) for each in cells]
        return [chart.axis.value(each + rng.uniform(-0.004, 0.004, len(each))) for each in places]
    getattr(ax, f"set_{side}ticks")([0, 1], ["other", shortened(part.term, 16)], **LITERAL)
    ax.set(**{f"{side}lim": (-0.5, 1.5)})
    return [rows[str(part)].to_numpy() + rng.uniform(-0.3, 0.3, len(rows)) for rows in tables]
