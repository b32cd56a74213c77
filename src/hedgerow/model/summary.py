"""A numeric column's summary: small, mergeable, and all that learning knows of most rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

CAPACITY = 4096
"""Distinct values that a summary holds exactly. Past it, a rank is off by about 1/4096."""

COARSE_BINS, COARSE_ROWS = 64, 5
"""A coarse summary has so many bins at most, each of about so many rows or more. A rank is then
off by under 1%, which is less than any shift that is reported."""


@dataclass(frozen=True, eq=False)
class Summary:
    """A numeric column as sorted values, each with the weight of the rows that it stands for."""

    values: np.ndarray
    counts: np.ndarray
    known: float
    """Rows with a value, whatever they weigh."""
    missing: float
    distinct: int
    """Exact while the values fit, and an upper bound after that."""

    @classmethod
    def of(cls, cells: ArrayLike, weights: np.ndarray | None = None) -> "Summary":
        """Summarise cells, of which NaN is missing."""
        cells = np.asarray(cells, float)
        known = len(cells) - int(np.isnan(cells).sum())
        if weights is None:
            values, counts = _add_equal(np.sort(cells)[:known])
        else:
            order = np.argsort(cells)[:known]
            order = order[weights[order] > 0]
            values, counts = _add_equal(cells[order], weights[order])
        return cls(*_capped(values, counts), known, len(cells) - known, len(values))

    @classmethod
    def of_runs(cls, cells: np.ndarray, bounds: np.ndarray) -> Iterator["Summary"]:
        """Summarise the cells between each two bounds. None of them is missing."""
        for start, stop in bounds.tolist():
            ordered = np.sort(cells[start:stop])
            if start == stop or ordered[0] == ordered[-1]:
                values, counts = ordered[:1], np.full(len(ordered[:1]), float(stop - start))
            else:
                values, counts = _add_equal(ordered)
            yield cls(*_capped(values, counts), stop - start, 0, len(values))

    def merge(self, other: "Summary") -> "Summary":
        """Return the summary of both sets of rows."""
        values = np.concatenate([self.values, other.values])
        order = np.argsort(values, kind="stable")
        both, counts = _add_equal(values[order], np.concatenate([self.counts, other.counts])[order])
        distinct = self.distinct + other.distinct - (len(values) - len(both))
        known, missing = self.known + other.known, self.missing + other.missing
        return Summary(*_capped(both, counts), known, missing, distinct)

    def faded(self, factor: float) -> "Summary":
        """Return the summary with every row counting `factor` times as much."""
        counts = self.counts * factor
        kept = counts > 1e-9
        known, missing = self.known * factor, self.missing * factor
        distinct = self.distinct if kept.all() else int(kept.sum())
        return Summary(self.values[kept], counts[kept], known, missing, distinct)

    def coarse(self) -> "Summary":
        """Return a histogram that gives no row away: rare values are pooled into their mean."""
        if len(self.values) < 2:
            return self
        bins = min(COARSE_BINS, max(int(self.known) // COARSE_ROWS, 2))
        cell = (self.cumulative[:-1] * bins).astype(int)
        starts = np.flatnonzero(np.append(True, cell[1:] != cell[:-1]) | (self.shares >= 1 / bins))
        counts = np.add.reduceat(self.counts, starts)
        means = np.add.reduceat(self.values * self.counts, starts) / counts
        alone = np.diff(starts, append=len(self.values)) == 1
        return replace(self, values=np.where(alone, self.values[starts], means), counts=counts)

    def sealed(self) -> "Summary":
        """Return the counts of rows and of distinct values, without any value."""
        return replace(self, values=np.empty(0), counts=np.empty(0))

    @property
    def low(self) -> float:
        return float(self.values[0])

    @property
    def high(self) -> float:
        return float(self.values[-1])

    @cached_property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    @cached_property
    def cumulative(self) -> np.ndarray:
        """The share of rows before each value, and then 1."""
        return np.concatenate([[0.0], np.cumsum(self.shares)])

    @cached_property
    def resolution(self) -> float:
        """The last decimal place that the values use: 1 for whole numbers, 0 if past the sixth."""
        for decimals in range(7):
            if np.array_equal(np.round(self.values, decimals), self.values):
                return float(f"1e-{decimals}")
        return 0.0

    def quantile(self, ranks: ArrayLike) -> np.ndarray:
        """Return the least value with at least each share of the rows at or below it."""
        at = np.searchsorted(self.cumulative[1:], np.asarray(ranks) - 1e-12)
        return self.values[np.minimum(at, len(self.values) - 1)]

    def up_to(self, limits: ArrayLike) -> np.ndarray:
        """Return the share of rows at or below each limit."""
        return self.cumulative[np.searchsorted(self.values, limits, "right")]

    def rank(self, limits: ArrayLike) -> np.ndarray:
        """Return the share of rows below each limit, with half of those that tie it."""
        return (self.cumulative[np.searchsorted(self.values, limits)] + self.up_to(limits)) / 2

    def part(self, kept: np.ndarray | slice) -> "Summary":
        """Return the summary of the rows that hold some of the values."""
        values, known = self.values[kept], self.known * float(self.shares[kept].sum())
        return Summary(values, self.counts[kept], known, 0, len(values))


def _add_equal(
    values: np.ndarray, counts: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each of some sorted values once, with the sum of its counts. By default each is 1."""
    if not len(values):
        return values, np.empty(0)
    bounds = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
    starts = bounds[:-1]
    sums = np.diff(bounds).astype(float) if counts is None else np.add.reduceat(counts, starts)
    return values[starts] + 0.0, sums


def _capped(values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fold runs of light values into their median. Heavy values and both ends stay exact."""
    if len(values) <= CAPACITY:
        return values, counts
    through = np.cumsum(counts)
    width = through[-1] / (CAPACITY - 4)
    before = through - counts
    cell = (before / width).astype(np.int32)
    begins = np.append(True, cell[1:] != cell[:-1]) | (counts >= 2 * width)
    begins[[1, -1]] = True
    starts = np.flatnonzero(begins)
    sums = np.add.reduceat(counts, starts)
    medians = np.searchsorted(through, before[starts] + sums / 2)
    return values[np.clip(medians, starts, np.append(starts[1:], len(values)) - 1)], sums
