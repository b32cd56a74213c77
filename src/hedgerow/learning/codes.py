"""Special codes: values such as -1 or 999 that stand for an answer, and not for an amount."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from math import inf, sqrt

import numpy as np
import polars as pl

from hedgerow.learning.ramps import SPIKE_HEIGHT, SPIKE_SHARE
from hedgerow.learning.rounding import tidy
from hedgerow.model.phrases import number
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Ramp, Term, between

LEAST_ROWS, LEAST_SHARE = 5, 0.002
"""The commonest code at one end has so many rows, and such a share. Fewer may be outliers."""
EDGE_VALUES = 4
"""So many of the scale's outermost values show how far apart and how common they are there."""
WIDE_GAP = 3
"""Codes lie this many of the scale's steps beyond it, unless something else sets them apart."""
LEAST_AMOUNT = 5
"""A scale that ends below this may well start below zero, as -1, 0, 1, 2 does."""
FULL_HEIGHT = 0.75
"""A scale whose first value is this common, beside the next few, does not thin out into a tail."""

_USUAL = re.compile(r"-[1-9]|-200|[789]|-?(?:9+[0-9]|9+\.9+|6{2,}|7{2,}|8{2,})")


@dataclass(frozen=True)
class Codes:
    """The codes at each end of a column, and the ordinary values between them."""

    below: list[float]
    ordinary: Summary
    above: list[float]

    @classmethod
    def of(cls, summary: Summary, previous: Partition | None = None) -> "Codes":
        """Find a column's codes. Those of its `previous` words stay codes."""
        known = [term.name for term in previous.terms if term.code] if previous else []
        values, rows = summary.values, summary.shares * summary.known
        start = _count_at_end(values, rows, known)
        stop = len(values) - _count_at_end(values[start:][::-1], rows[start:][::-1], known)
        if stop - start == len(values):
            return cls([], summary, [])
        distinct = summary.distinct - (len(values) - (stop - start))
        ordinary = replace(summary.part(slice(start, stop)), distinct=distinct)
        return cls(values[:start].tolist(), ordinary, values[stop:].tolist())

    @property
    def values(self) -> list[float]:
        return self.below + self.above

    def hidden(self, cells: pl.Series) -> pl.Series:
        """Return a column's cells, with the codes as missing."""
        numbers = cells.alias("").cast(pl.Float64)
        return numbers.set(numbers.is_in(self.values).fill_null(False), None).alias(cells.name)

    def around(self, words: Partition) -> Partition:
        """Add a crisp word for each code to the words of the ordinary values."""
        if not self.values:
            return words
        inner = [(start, end) for start, end in words.points[1:, :2].tolist()]
        low, high = min(self.ordinary.low, inner[0][0]), max(self.ordinary.high, inner[-1][1])
        lower = map(_wall, self.below, [*self.below[1:], low])
        upper = map(_wall, self.above, [high, *self.above[:-1]])
        names = [*map(number, self.below), *words.names, *map(number, self.above)]
        shapes = between([*lower, *inner, *upper])
        terms = (
            Term(name, shape, code=name not in words.names)
            for name, shape in zip(names, shapes, strict=True)
        )
        return Partition(tuple(terms))

    def within(self, words: Partition | None) -> Partition | None:
        """Return a strong partition without its codes, if the rest suits the ordinary values."""
        if words is None or not (self.values or any(term.code for term in words.terms)):
            return words
        terms = [term for term in words.terms if not term.code]
        inner = np.array([term.points for term in terms], float).reshape(-1, 4)[1:, :2]
        first, last = max(self.below, default=-inf), min(self.above, default=inf)
        if not len(inner) or inner.min() <= first or inner.max() >= last:
            return None
        shapes = zip(terms, between(inner), strict=True)
        return Partition(tuple(replace(term, points=shape) for term, shape in shapes))


def _wall(code: float, neighbour: float) -> Ramp:
    """Return the ramp that hugs a code, on the side of the value next to it."""
    if neighbour > code:
        return code, min(tidy(code + max(1, abs(code) * 1e-12)), neighbour)
    return max(tidy(code - max(1, abs(code) * 1e-12)), neighbour), code


def _count_at_end(values: np.ndarray, rows: np.ndarray, known: list[str]) -> int:
    """Count the codes at one end. The values run inwards, and two are left for the scale."""
    if len(values) < 3:
        return 0
    settled = len(list(takewhile(lambda value: number(value) in known, values[:-2])))
    usual = len(list(takewhile(lambda value: _USUAL.fullmatch(f"{value:.15g}"), values[:-2])))
    if values[0] in (7, 8):  # these are codes only in the company of 9
        usual = 0
    if not usual and _is_lone_spike(values, rows):
        usual = 1
    for count in range(usual, settled, -1):
        if _lie_apart(values, rows, count):
            return count
    return settled


def _is_lone_spike(values: np.ndarray, rows: np.ndarray) -> bool:
    """Say whether the outermost value, though no usual code, is a spike far from all the others."""
    if not values[0] or rows[0] < SPIKE_SHARE * rows.sum() or len(values) <= EDGE_VALUES:
        return False
    far = abs(values[1] - values[0]) > abs(values[-1] - values[1]) / 2
    only_negative = values[0] < 0 <= values[1]
    return bool(rows[0] >= SPIKE_HEIGHT * rows[1] and (far or only_negative))


def _lie_apart(values: np.ndarray, rows: np.ndarray, count: int) -> bool:
    """Say whether so many of the outermost values are no continuation of the scale."""
    commonest, nearest = rows[:count].max(), values[count - 1]
    if commonest < max(LEAST_ROWS, LEAST_SHARE * rows.sum()) - 1e-9:
        return False
    edge = slice(count, count + EDGE_VALUES)
    gap, step = abs(values[count] - nearest), np.abs(np.diff(values[edge])).max()
    towers = _far_commoner(commonest, rows[edge].max())
    if nearest > values[count]:
        return bool(nearest > 0 and (gap >= WIDE_GAP * step or (towers and gap > 2 * step)))
    if values[count] < 0:  # among negative amounts, a code is at least twice as far from zero
        return bool(gap >= max(WIDE_GAP * step, -values[count]))
    if nearest > 0:  # below positive amounts, only a spike
        return count == 1 and _is_lone_spike(values, rows) and bool(gap >= WIDE_GAP * step)
    if gap >= WIDE_GAP * step:
        return True
    if values[-1] < max(LEAST_AMOUNT, step - values[0]):
        return False
    # Below amounts that are never negative, any break will do: in the values, or in their counts.
    skips_a_value = gap >= 2 * step and rows[edge].min() >= LEAST_ROWS
    starts_at_full_height = rows[count] >= FULL_HEIGHT * rows[edge].max()
    drops = count == 1 and starts_at_full_height and _far_commoner(rows[count], commonest)
    return bool(towers or skips_a_value or drops)


def _far_commoner(rows: float, others: float) -> bool:
    """Say whether one count is twice another, and by more than chance."""
    return rows >= 2 * others + 2 * sqrt(others)
