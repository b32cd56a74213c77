"""Each column as a grid of cells, on which a model's conditions are chosen.

A number lies between two knots, and a category in one cell. A condition is its degree at each cell,
and runs straight from one knot to the next, so sums by cell answer for every condition at once.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hedgerow.fitting.scanning import ALL_BUT, ARC, CYCLE, DOWN, GAP, RAMPS, SET, SETS, STEPS, UP
from hedgerow.learning.codes import Codes
from hedgerow.learning.rounding import round_grid, roundest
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
