"""The stretch of a column that is worth drawing, and its histogram."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np
from numpy.typing import ArrayLike

from hedgerow.model.membership import degrees_of
from hedgerow.model.phrases import number, percent
from hedgerow.model.summary import Summary
from hedgerow.model.words import Term

BINS = 40
"""Bars are then some eight pixels wide on a card."""
MARGIN = 0.04
"""The share of an axis left free at each end, so that a bar or a ramp there shows whole."""
NEGLIGIBLE = 1e-4
"""A share of the rows that is not worth a note."""
NARROW = 0.03
"""A word that gets less of an even axis than this is hard to see."""
SPIKE = 3
"""A bar this many times as tall as the third tallest would flatten the rest, so it is cut."""


@dataclass(frozen=True)
class Axis:
    """A range of values. It is even, or else even within `knee` of 0 and logarithmic beyond."""

    low: float
    high: float
    knee: float | None = None

    @classmethod
    def around(cls, terms: Sequence[Term], summaries: Sequence[Summary]) -> "Axis":
        """Show all the words, and as much of the tails as leaves them room."""
        points = np.array([term.points for term in terms], float)
        corners = np.unique(points[np.isfinite(points)])
        if not len(corners):
            corners = summaries[0].quantile([0.25, 0.75]) if summaries else np.zeros(1)
        first, last = float(corners[0]), float(corners[-1])
        span = last - first or abs(last) or 1.0
        low, high = first - span / 4, last + span / 4
        if summaries:
            ranks = np.array(
                [summary.quantile([0, 0.02, 0.25, 0.75, 0.98, 1]) for summary in summaries]
            )
            least, far_below, below = ranks[:, :3].min(axis=0)
            above, far_above, most = ranks[:, 3:].max(axis=0)
            reach = max(span, above - below) if len(corners) > 2 else np.inf
            low = min(first, max(far_below, first - reach), below)
            high = max(last, min(far_above, last + reach), above)
            slack = (high - low) / 3 or span / 3
            low = min(low, least) if least >= low - slack else low
            high = max(high, most) if most <= high + slack else high
        margin = (high - low) * MARGIN or span
        even = cls(float(low - margin), float(high + margin))
        return even._bent(points, summaries, low, high)

    def _bent(
        self, points: np.ndarray, summaries: Sequence[Summary], low: float, high: float
    ) -> "Axis":
        """Turn logarithmic if that rescues a word. A word for one value is thin on any axis."""
        if summaries:
            weights = degrees_of(summaries[-1].values, points) * summaries[-1].shares[:, None]
            points = points[weights.max(axis=0) < 0.5 * weights.sum(axis=0)]
        middles = np.clip((points[:, ::2] + points[:, 1::2]) / 2, self.low, self.high)
        if low == high or not (sizes := np.abs(middles).max(axis=1)).any():
            return self
        knee = float(sizes[sizes > 0].min()) / 2
        left, right = Axis(low, high, knee).value([-MARGIN, 1 + MARGIN]).tolist()
        bent = Axis(left, right, knee)
        now, then = (np.diff(axis.place(middles)).min() for axis in (self, bent))
        return bent if now < NARROW and then > 1.5 * now else self

    def _warp(self, values: ArrayLike) -> np.ndarray:
        values = np.asarray(values, float)
        return np.arcsinh(values / self.knee) if self.knee else values

    def place(self, values: ArrayLike) -> np.ndarray:
        """Return where values lie, from 0 at the left end to 1 at the right."""
        left, right = self._warp([self.low, self.high])
        return (self._warp(values) - left) / (right - left)

    def value(self, places: ArrayLike) -> np.ndarray:
        """The inverse of `place`."""
        left, right = self._warp([self.low, self.high])
        warped = left + np.asarray(places) * (right - left)
        return np.sinh(warped) * self.knee if self.knee else warped

    def ticks(self, least_step: float = 0) -> dict[float, str]:
        """Return round values with their labels, far enough apart to be read."""
        if self.knee:
            top = ceil(log10(max(-self.low, self.high)))
            powers = [10.0**power for power in range(floor(log10(self.knee)), top)]
            values = [0.0, *(m * s * p for m in (1, 3) for s in (1, -1) for p in powers[::-1])]
        else:
            rough = max((self.high - self.low) / 6, least_step)
            unit = 10.0 ** floor(log10(rough))
            step = next(m * unit for m in (1, 2, 5, 10) if m * unit >= rough)
            values = [n * step for n in range(ceil(self.low / step), floor(self.high / step) + 1)]
        ticks: dict[float, str] = {}
        for value in values:
            label = number(value)
            room = 0.05 + 0.017 * max(map(len, [label, *ticks.values()]))
            near = np.abs(self.place(list(ticks)) - self.place(value)) < room
            if self.low <= value <= self.high and not near.any():
                ticks[value] = label
        return dict(sorted(ticks.items()))


@dataclass(frozen=True)
class Histogram:
    """Bars whose heights run from 0 to 1, and what they do not show."""

    edges: np.ndarray
    heights: np.ndarray
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, summary: Summary, axis: Axis) -> "Histogram":
        inside = (summary.values >= axis.low) & (summary.values <= axis.high)
        edges = _edges(summary.part(inside), axis)
        shares = np.histogram(summary.values, edges, weights=summary.shares * inside)[0]
        heights = shares / np.diff(axis.place(edges))
        filled = np.sort(heights[heights > 0])
        usual = heights <= (SPIKE * filled[-3] if len(filled) > 5 else np.inf)
        top = heights[usual].max() * (1.1 if usual.all() else 1.4)
        notes = []
        if not usual.all():
            bars = "tallest bar (cut) holds" if (~usual).sum() == 1 else "tallest bars (cut) hold"
            notes.append(f"{bars} {percent(shares[~usual].sum())}")
        if (outside := summary.shares[~inside].sum()) > NEGLIGIBLE:
            notes.append(f"{percent(outside)} of rows off the chart")
        edges = np.clip(edges, axis.low, axis.high)
        return cls(edges, np.minimum(heights / (top or 1), 1), tuple(notes))


def _edges(shown: Summary, axis: Axis) -> np.ndarray:
    """Return edges that fall between the column's usual values, so the bars show no false comb."""
    even, values = axis.value(np.linspace(0, 1, BINS + 1)), shown.values
    if len(values) < 2:
        return even
    if axis.knee:
        step = shown.resolution
        snapped = np.unique(np.round(even / step) - 0.5) * step if step else even
        return snapped if len(snapped) > BINS / 4 else even
    common = values[shown.counts >= shown.counts.mean() / 2]
    step, least = np.median(np.diff(common if len(common) > 5 else values)), even[1] - even[0]
    step /= ceil(step / (3 * least)) | 1  # an odd part of a wide step keeps a value mid-bar
    width = step * ceil(least / step)
    return np.arange(values[0] - step / 2, values[-1] + width, width)
