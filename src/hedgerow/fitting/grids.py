"""Each column as a grid of cells, on which a model's conditions are chosen.

A number lies between two knots, and a category in one cell. A condition is its degree at each cell,
and runs straight from one knot to the next, so sums by cell answer for every condition at once.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, isfinite, nextafter
from typing import NamedTuple

import numpy as np

from hedgerow.fitting.scanning import ALL_BUT, ARC, CYCLE, DOWN, GAP, RAMPS, SET, SETS, STEPS, UP
from hedgerow.learning.codes import Codes
from hedgerow.learning.naming import named_by_content
from hedgerow.learning.rounding import round_grid, roundest
from hedgerow.model.conditions import Between, Condition, Missing
from hedgerow.model.phrases import number
from hedgerow.model.spans import one_of, span
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition

MOST_WORDS = 7
"""For one column. A reader cannot keep more apart."""
KNOTS = 24
"""Limits to choose from. Finer ones predict no better, and are less round."""
TAIL = 0.005
"""The outermost knots leave this share of the rows beyond them, so no outlier sets a ramp."""
MOST_CATEGORIES = 250
"""Rarer ones hold too few rows for a rule."""
LITTLE_OF_A_CYCLE = 1 / 3
"""An arc that wraps round and leaves out no more than this, as "October to June", reads badly."""
SPIKE = 3 / KNOTS
"""A value with this share of the rows would fill several cells."""


class Factor(NamedTuple):
    """One choice on a grid: a ramp up or down between two knots, or some cells."""

    column: int
    mode: int
    places: tuple[int, ...]

    @property
    def is_ramp(self) -> bool:
        return self.mode in (UP, DOWN)

    @property
    def is_limit(self) -> bool:
        """Whether it is a ramp with no width: from a knot on, or under it."""
        return self.is_ramp and self.places[0] == self.places[1]

    def as_limit(self) -> "Factor":
        """Return a factor of a grid `in_steps` as one of the grid that it was made from."""
        return self._replace(places=(self.places[1],) * 2) if self.is_ramp else self


@dataclass(frozen=True)
class Grid:
    """A column's cells: its scale, any others that can be named, the unnamed, and the missing."""

    name: str
    kind: int
    knots: np.ndarray
    """Of categories, the codes of those in the scale."""
    others: np.ndarray
    categories: Partition | None = None
    codes: Codes | None = None

    @classmethod
    def of_numbers(cls, name: str, summary: Summary) -> "Grid":
        codes = Codes.of(summary)
        return cls(name, RAMPS, _knots(codes.ordinary), np.array(codes.values), codes=codes)

    @classmethod
    def of_categories(cls, name: str, words: Partition) -> "Grid":
        places = np.arange(len(words.terms))
        if words.ordered:
            return cls(name, STEPS, places[words.scale], np.delete(places, words.scale), words)
        kind = CYCLE if words.is_cycle else SETS
        return cls(name, kind, places[:MOST_CATEGORIES], places[:0], words)

    def in_steps(self) -> "Grid":
        """Return the grid on which a number lies wholly in the cell of the knot below it."""
        return replace(self, kind=STEPS) if self.kind == RAMPS else self

    @cached_property
    def size(self) -> int:
        return len(self.knots) + len(self.others) + 2

    @property
    def most_ramps(self) -> int:
        return MOST_WORDS - 1 - len(self.others) if self.kind == RAMPS else len(self.knots)

    def locate(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each encoded value's cell, and how far it lies towards the next."""
        is_missing = np.isnan(values)
        if self.kind == RAMPS:
            places = np.interp(np.nan_to_num(values), self.knots, np.arange(len(self.knots)))
        elif self.codes:
            places = np.maximum(np.searchsorted(self.knots, values, side="right") - 1, 0)
        else:
            places = np.where(np.isin(values, self.knots), values - self.knots[0], self.size - 2)
        for at, value in enumerate(self.others):
            places[values == value] = len(self.knots) + at
        places[is_missing] = self.size - 1
        cells = places.astype(np.int32)
        return cells, (places - cells).astype(np.float32)

    def shape(self, factor: Factor) -> np.ndarray:
        """Return a factor's degree at each cell."""
        degrees, places, count = np.zeros(self.size), list(factor.places), len(self.knots)
        if factor.is_ramp:
            ends = [0, 1] if factor.mode == UP else [1, 0]
            degrees[:count] = np.interp(self.knots, self.knots[places], ends)
        elif factor.mode == GAP:
            degrees[-1] = 1
        elif factor.mode == ARC:
            first, last = places
            length = (last - first) % count + 1
            degrees[(first + np.arange(length)) % count] = 1
        elif factor.mode == ALL_BUT:
            degrees[:-1], degrees[places] = 1, 0
        else:
            degrees[places] = 1
        return degrees

    def half(self, column: int) -> Factor:
        """Return a factor that cuts the rows roughly in two."""
        middle = max(len(self.knots) // 2, 1)
        if self.kind == SETS:
            return Factor(column, SET, (0,))
        if self.kind == CYCLE or len(self.knots) < 2:
            return Factor(column, ARC, (0, middle - 1))
        return Factor(column, UP, (middle - 1, middle))

    def words(self, factors: list[Factor]) -> Partition:
        """Return the words that meet on the ramps of some factors, or else on one in the middle."""
        if self.categories:
            return self.categories
        assert self.codes is not None
        sloping = {own.places for own in factors if own.is_ramp and not own.is_limit}
        ramps = sorted(sloping) or [self.half(0).places]
        limits = [(float(self.knots[start]), float(self.knots[end])) for start, end in ramps]
        ordinary = self.codes.ordinary
        spikes = [0.0] if _stands_alone(0.0, limits, ordinary) else []
        return self.codes.around(named_by_content(ordinary, limits, spikes))

    def condition(self, own: list[Factor], words: Partition) -> Condition:
        """Return what a rule's factors on this column come to, in its words."""
        mode, places = own[0].mode, own[0].places
        if mode == GAP:
            return Missing(self.name)
        if mode == ARC:
            return self._arc(words, *places)
        if not own[0].is_ramp:
            values = np.append(self.knots, self.others)[list(places)]
            if self.categories:
                return one_of(self.name, words, values.astype(int).tolist(), mode == ALL_BUT)
            word = int(np.argmax(words.points[:, 2] >= values[0]))
            return span(self.name, words, word, word)
        if own[0].is_limit and self.codes:
            return self._range(own, self.codes)
        first, last = words.scale[0], words.scale[-1]
        for factor in own:
            end = self.knots[factor.places[1]]
            above = next(at for at in words.scale if words.points[at, 1] == end)
            if factor.mode == UP:
                first = above
            else:
                last = above - 1
        return span(self.name, words, first, last)

    def _arc(self, words: Partition, first: int, last: int) -> Condition:
        """Name a stretch of the calendar by what it leaves out, if that is easier to read."""
        arc, count = span(self.name, words, first, last), len(words.terms)
        left_out = (first - last - 1) % count
        if left_out > 1 and (first <= last or left_out > count * LITTLE_OF_A_CYCLE):
            return arc
        gap = (last + 1) % count, (first - 1) % count
        if left_out <= 2:
            rest = one_of(self.name, words, list(dict.fromkeys(gap)), negated=True)
            return replace(arc, term=rest.term)
        return replace(arc, term=f"not {span(self.name, words, *gap).term}")

    def _range(self, own: list[Factor], codes: Codes) -> Between:
        """Name sharp limits by their numbers, since no word of the column has them."""
        limits = {factor.mode: float(self.knots[factor.places[0]]) for factor in own}
        low, high = limits.get(UP, -inf), limits.get(DOWN, inf)
        values = codes.ordinary.values
        inside = values[(values >= low) & (values < high)]
        if len(inside) == 1 and len(values) == codes.ordinary.distinct:
            name = number(inside[0])
        elif not isfinite(high):
            name = f"{number(low)} or more"
        elif not isfinite(low):
            name = f"under {number(high)}"
        else:
            name = f"{number(low)} to under {number(high)}"
        first = max(low, codes.ordinary.low) if codes.below else low
        last = nextafter(high, -inf) if isfinite(high) else inf
        last = min(last, codes.ordinary.high) if codes.above else last
        return Between(self.name, name, (first, first, last, last), is_word=False)


def _knots(summary: Summary) -> np.ndarray:
    """Return round numbers that share the rows out evenly. A spike counts as one share."""
    if len(summary.values) <= KNOTS:
        return summary.values
    counts = np.minimum(summary.shares, 1 / KNOTS)
    for _ in range(3):  # each cut lowers the total, and with it what one share is
        counts = np.minimum(counts, counts.sum() / KNOTS)
    even = Summary(summary.values, counts, summary.known, 0, summary.distinct)
    inner = round_grid(even, KNOTS - 2)
    lows, highs = even.quantile([[0, 1 - 2 * TAIL], [2 * TAIL, 1]])
    ends = roundest(lows, highs, even.quantile([TAIL, 1 - TAIL]), summary.resolution)
    # A spike and its neighbour are knots too, so that a word can hold the spike alone.
    spikes = np.flatnonzero(summary.shares > SPIKE)
    beside = np.minimum(np.append(spikes, spikes + 1), len(counts) - 1)
    return np.unique(np.concatenate([inner, ends, summary.values[beside]]))


def _stands_alone(value: float, limits: list[tuple[float, float]], summary: Summary) -> bool:
    """Say whether the lowest word holds one value and no other."""
    return summary.low == value == limits[0][0] and summary.values[1] >= limits[0][1]
