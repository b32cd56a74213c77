"""The rows that a model is fitted on, placed on their grids."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from hedgerow.fitting import scanning
from hedgerow.fitting.grids import Factor, Grid
from hedgerow.mining.boxes import CHOICE_WIDTH

Rule = tuple[Factor, ...]

MOST_CONDITIONS = 3
"""A longer rule cannot be read at a glance."""
KEPT_DEGREES = 200
"""Factors whose degrees are remembered: those of a model's rules, and of their recent rivals."""
_OTHER_WAY = {scanning.UP: scanning.ONLY_DOWN, scanning.DOWN: scanning.ONLY_UP}
_OPPOSITES = {
    scanning.UP: scanning.DOWN,
    scanning.DOWN: scanning.UP,
    scanning.ALL_BUT: scanning.SET,
}


class PlacedRows:
    """Gives a rule's degrees, and the best factors to add to it."""

    def __init__(self, grids: Sequence[Grid], values: np.ndarray):
        """`values` is encoded columns by rows."""
        self.grids, self.count = grids, values.shape[1]
        self.cells, self.ways = map(np.array, zip(*map(Grid.locate, grids, values), strict=True))
        sizes = np.array([grid.size for grid in grids])
        firsts = np.cumsum(sizes) - sizes
        on_knot = self.ways == 0
        usual = [
            np.bincount(c[on], minlength=1).argmax()
            for c, on in zip(self.cells, on_knot, strict=True)
        ]
        listed = ((self.cells != np.array(usual)[:, None]) | ~on_knot).T
        self._entries = (
            np.append(0, np.cumsum(listed.sum(axis=1))),
            (self.cells + firsts[:, None].astype(np.int32)).T[listed],
            self.ways.T[listed],
        )
        self._columns = np.array(
            [
                (g.kind, first, g.size, len(g.knots), len(g.others), g.most_ramps, cell)
                for g, first, cell in zip(grids, firsts, usual, strict=True)
            ]
        )
        self._knots = np.concatenate([np.resize(g.knots - g.knots[0], g.size) for g in grids]) * 1.0
        self._degrees: dict[Factor, np.ndarray] = {}

    def degrees(self, rule: Iterable[Factor]) -> np.ndarray:
        product = np.ones(self.count, np.float32)
        for factor in rule:
            if factor not in self._degrees:
                if len(self._degrees) >= KEPT_DEGREES:
                    del self._degrees[next(iter(self._degrees))]
                self._degrees[factor] = self._degrees_in(factor)
            product *= self._degrees[factor]
        return product

    def _degrees_in(self, factor: Factor) -> np.ndarray:
        shape = self.grids[factor.column].shape(factor).astype(np.float32)
        cells = self.cells[factor.column]
        degrees = shape.take(cells)
        if factor.is_ramp:
            degrees += np.diff(shape, append=shape[:1]).take(cells) * self.ways[factor.column]
        return degrees

    def has_room_for(self, ramps: set[tuple[int, ...]]) -> bool:
        """Say whether words can meet on all of some ramps."""
        for column, own in groupby(sorted(ramps), itemgetter(0)):
            knots = [knot for _, *ends in own for knot in ends]
            if knots != sorted(knots) or len(knots) > 2 * self.grids[column].most_ramps:
                return False
        return True

    def rarer_opposite(self, rule: Rule) -> Rule | None:
        """Return the rule that covers just the other rows, if there is one and they are fewer."""
        (column, mode, places), *others = rule
        if others or self.degrees(rule).mean() <= 0.5:
            return None
        count = len(self.grids[column].knots)
        if mode == scanning.ARC:
            places = (places[1] + 1) % count, (places[0] - 1) % count
        elif mode == scanning.SET and count == 2 and places[0] < count:
            places = (1 - places[0],)
        else:
            mode = _OPPOSITES.get(mode, mode)
        opposite = (Factor(column, mode, places),)
        return opposite if np.allclose(self.degrees(rule) + self.degrees(opposite), 1) else None

    def best_factors(
        self,
        rule: Rule,
        taken: set[tuple[int, ...]],
        figures: np.ndarray,
        terms: scanning.Terms,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each column, the gain and the choice of the best factor to add to a rule."""
        sums = np.empty((len(self._knots) + 1, 2, figures.shape[1]), np.float32)
        squares = np.empty((len(sums), 3), np.float32)
        scanning.sum_by_cell(*self._entries, figures, self.degrees(rule), sums, squares)
        ramps = np.array([*taken | ramps_of([rule])], np.int64).reshape(-1, 3)
        gains = np.empty(len(self.grids))
        choices = np.empty((len(self.grids), CHOICE_WIDTH), np.int64)
        grids = self._columns, self._knots, self._openings(rule)
        scanning.best_factors(*grids, ramps, sums, squares, terms, gains, choices)
        return gains, choices

    def _openings(self, rule: Rule) -> np.ndarray:
        """A ramp up and a ramp down on one column make one condition: a span of words."""
        is_full = len({factor.column for factor in rule}) >= MOST_CONDITIONS
        openings = np.empty((2, len(self.grids)), np.int64)
        openings[0], openings[1] = scanning.CLOSED if is_full else scanning.OPEN, -1
        for column, mode, places in rule:
            if openings[1, column] < 0 and mode in _OTHER_WAY:
                openings[0, column] = _OTHER_WAY[mode]
            else:
                openings[0, column] = scanning.CLOSED
            openings[1, column] = places[0]
        return openings


def factor_of(column: int, choice: np.ndarray) -> Factor:
    mode, *places = (at for at in choice.tolist() if at >= 0)
    is_set = mode in (scanning.SET, scanning.ALL_BUT)
    return Factor(column, mode, tuple(sorted(places) if is_set else places))


def ramps_of(rules: Iterable[Rule]) -> set[tuple[int, ...]]:
    """Return each ramp in use, as its column and its two knots."""
    return {(own.column, *own.places) for rule in rules for own in rule if own.is_ramp}
