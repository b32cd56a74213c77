"""Many rules at once: as a scatter, and as a network of their columns."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from hedgerow.model.phrases import counted
from hedgerow.model.rules import NO_ITEM, RuleSet
from hedgerow.plots.canvas import ACCENT, LITERAL, MUTED, dress, figure_of, panels
from hedgerow.plots.charts import shortened

MOST_NUMBERED, MOST_NODES, MOST_ARROWS = 30, 20, 50
"""More would lie over each other."""
MOST_VECTOR_DOTS = 2000
"""More are drawn as an image, or an SVG or PDF file would be slow to open."""
_LIFTS = LinearSegmentedColormap.from_list("lift", ["#a9d3b8", ACCENT, "#14264d"])


def plot_scatter(rules: RuleSet, ax: Any) -> Figure:
    """Draw each rule at its support and confidence, darker for more lift."""
    [ax] = panels(ax, [4.6], 6.8)
    dress(ax, counted(len(rules), "rule"))
    support, confidence, lift = map(rules.measure, ("support", "confidence", "lift"))
    order = np.argsort(lift)
    dots = ax.scatter(
        support[order],
        confidence[order],
        s=np.clip(600 / np.sqrt(len(rules) + 1), 3, 45),
        c=lift[order],
        cmap=_LIFTS,
        lw=0,
        rasterized=len(rules) > MOST_VECTOR_DOTS,
    )
    ax.set(xlabel="support: how much of the table", ylabel="confidence: how often it holds")
    ax.margins(0.07)
    for ruler in (ax.xaxis, ax.yaxis):
        ruler.set_major_formatter(lambda share, _: f"{round(share * 100, 6):g}%")
    if not len(rules):
        return figure_of(ax)
    dress(ax.figure.colorbar(dots, ax=ax, label="lift: times the usual rate", aspect=30).ax, "", ())
    if len(rules) <= MOST_NUMBERED:
        _number(ax, np.column_stack([support, confidence]))
    return figure_of(ax)


def _number(ax: Axes, spots: np.ndarray) -> None:
    """Write each rule's number on a free side of its dot, if there is one."""
    unit = np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1) * 0.032
    taken = list(spots / unit)
    for at, spot in enumerate(spots / unit):
        for place in spot + np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]) * 1.01:
            if np.isfinite(place).all() and not (np.abs(taken - place) < 1).all(axis=1).any():
                x, y = place * unit
                ax.text(x, y, str(at + 1), ha="center", va="center", size=8)
                taken.append(place)
                break


def column_links(rules: RuleSet) -> tuple[list[str], np.ndarray]:
    """Return the busiest columns, and how many rules lead from each of them to each."""
    names, column = np.unique([label.column for label in rules.labels], return_inverse=True)
    rule, slot = np.nonzero(rules.conditions != NO_ITEM)
    ends = column[np.array([rules.conditions[rule, slot], rules.conclusions[rule]])]
    mentions = np.bincount(ends.ravel(), minlength=len(names))
    kept = np.argsort(-mentions, kind="stable")[: min(np.count_nonzero(mentions), MOST_NODES)]
    node = np.full(len(names), len(kept))
    node[kept] = np.arange(len(kept))
    links = np.zeros((len(kept) + 1, len(kept) + 1), int)
    np.add.at(links, tuple(node[ends]), 1)
    linked = np.flatnonzero((links + links.T)[:-1, :-1].any(axis=0))
    return names[kept[linked]].tolist(), links[np.ix_(linked, linked)]


def plot_network(rules: RuleSet, ax: Any) -> Figure:
    """Draw columns in a ring, with arrows from conditions to conclusions."""
    [ax] = panels(ax, [5.6], 9)
    names, links = column_links(rules)
    dress(ax, f"The columns of {counted(len(rules), 'rule')}", ())
    # Half a step round, so that labels run outwards on both sides and none lies across the top.
    angles = 2 * np.pi * (np.arange(len(names)) + 0.5) / (len(names) + len(names) % 2 or 1)
    spots = np.column_stack([np.sin(angles), np.cos(angles)])
    busy = links.sum(axis=0) + links.sum(axis=1)
    ax.scatter(*spots.T, s=40 + 200 * busy / busy.max(initial=1), color="#14264d", zorder=3)
    for name, spot in zip(names, spots, strict=True):
        side = "left" if spot[0] > 0 else "right"
        place = spot * 1.11
        ax.text(*place, shortened(name, 30), ha=side, va="center", size=9, **LITERAL)
    arrows = sorted(zip(*np.nonzero(links), strict=True), key=lambda ends: links[ends])
    for source, target in arrows[-MOST_ARROWS:]:
        weight = links[source, target] / links.max()
        arrow = FancyArrowPatch(
            spots[source],
            spots[target],
            arrowstyle="-|>",
            connectionstyle="arc3,rad=0.12",
            mutation_scale=12,
            shrinkA=9,
            shrinkB=11,
            lw=0.7 + 2.6 * weight,
            color=_LIFTS(0.6 * weight),
        )
        ax.add_patch(arrow)
    note = "Arrows lead from a condition to a conclusion, and are thicker for more rules."
    if len(arrows) > MOST_ARROWS or links.sum() < np.count_nonzero(rules.conditions != NO_ITEM):
        note += "\nOnly the busiest columns and arrows are drawn."
    ax.set(xlim=(-2.2, 2.2), ylim=(-1.22, 1.22), xticks=[], yticks=[], aspect="equal")
    ax.set_xlabel(note if len(rules) else "", color=MUTED)
    return figure_of(ax)
