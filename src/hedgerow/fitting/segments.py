"""Where a target's change lies: the groups of rows that changed, and those that merely grew.

A model of the earlier rows splits the change in two (Oaxaca 1973; Blinder 1973). What it predicts
is a change of mix. The rest is a change within rows that are alike. Each half is a mean, over both
sets of rows, of a signed figure. A segment is the group whose part of that most exceeds its share
of the rows. It has sharp limits, so each row is in it or not, and a reader can filter by it.
"""

from collections.abc import Sequence
from itertools import combinations
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from hedgerow.fitting.examples import Examples
from hedgerow.fitting.grids import Grid
from hedgerow.fitting.losses import Squares
from hedgerow.fitting.pursuit import Pursuit
from hedgerow.fitting.rows import PlacedRows, Rule
from hedgerow.fitting.sides import Sides
from hedgerow.fitting.trial import fitted
from hedgerow.mining.testing import LEVEL

MOST_SEGMENTS, LEAST_PART = 3, 0.1
"""Of each kind. One that accounts for less of the change is no explanation."""
BREADTHS = (0.0, 0.5)
"""Ridges for the search, as shares of the rows. With none it finds the group that moved most
surely, which is often a small tail. A large one weighs a group by its part of the change."""
SEARCHES = 2 * len(BREADTHS) * MOST_SEGMENTS
"""One at each breadth, for each segment of either kind."""
CHOICES = 30
"""A column's factors count as so many in the correction for the search. Its two dozen limits give
twice as many, but neighbouring ones hold nearly the same rows."""
PER_CONDITION = 0.05
"""A condition is worth reading if it adds so much to a group's part beyond its share of rows."""
BY_SIZE = 0.5
"""A group is said to have grown or shrunk only if that alone gives this much of its part."""
FEW_ROWS = 10
"""A group with fewer earlier rows has no level to have changed from. It is new, and so it grew."""
MODEL_RULES, MODEL_ROWS = 16, 8000
"""The model of the earlier rows is never shown, so a rough and quick one will do."""


class Stratum(NamedTuple):
    """A segment on its grids."""

    rule: Rule
    has_grown: bool
    part: float
    shares: tuple[float, float]
    means: tuple[float, float]
    p_value: float


class Decomposition:
    """Finds the segments of one change."""

    def __init__(self, grids: Sequence[Grid], sides: Sides):
        rows = PlacedRows([grid.in_steps() for grid in grids], sides.values)
        expected = _expected(grids, sides)
        surprises = _centred(sides.outcomes - expected, sides, sides.everyone)
        self._found: list[Stratum] = []
        for stratum, members in _Search(rows, sides, surprises, of_growth=False).run():
            if _is_new(members, sides):
                expected = expected + members * sides.means(surprises, members)[1]
            else:
                self._found.append(stratum)
        grown = _Search(rows, sides, expected, of_growth=True).run()
        self._found += [stratum for stratum, _ in grown]
        self.mix = sides.part_of_change(expected)
        """The share of the change that the other columns' shifts account for."""

    def segments(self) -> list[Stratum]:
        """Return the segments, the largest first. Those of one kind count no row twice."""
        return sorted(self._found, key=lambda own: -own.part)


def _expected(grids: Sequence[Grid], sides: Sides) -> np.ndarray:
    """Return every row's outcome, as a model of the earlier rows predicts it."""
    thinned = slice(0, sides.earlier, ceil(sides.earlier / MODEL_ROWS))
    ones = np.ones(sides.earlier)[thinned]
    earlier = Examples(
        sides.values[:, thinned], sides.outcomes[thinned], sides.weights[thinned], ones, ones
    )
    model = fitted(grids, earlier, np.ones(1), MODEL_RULES, sweeps=0)
    return model.scores(grids, sides.values)[0]


def _centred(figures: np.ndarray, sides: Sides, group: np.ndarray) -> np.ndarray:
    """Measure figures from their mean in a group's earlier rows."""
    return figures - sides.means(figures, group)[0]


def _is_new(group: np.ndarray, sides: Sides) -> bool:
    return bool(group[: sides.earlier].sum() < FEW_ROWS)


class _Search:
    """Picks the segments of one kind, each among the rows that those before it have left."""

    def __init__(self, rows: PlacedRows, sides: Sides, figures: np.ndarray, of_growth: bool):
        self.rows, self.sides, self.figures, self.of_growth = rows, sides, figures, of_growth
        self.left = sides.everyone

    def run(self) -> list[tuple[Stratum, np.ndarray]]:
        """Return each segment, with the rows that its part is counted on."""
        found: list[tuple[Stratum, np.ndarray]] = []
        while len(found) < MOST_SEGMENTS and (best := self._next()):
            members = self._members(best.rule)
            found.append((best._replace(rule=tuple(f.as_limit() for f in best.rule)), members))
            self.left = self.left & ~members
        return found

    def _next(self) -> Stratum | None:
        if self.of_growth:
            self.figures = _centred(self.figures, self.sides, self.left)
        if self.sides.part_of_change(self.figures * self.left) < LEAST_PART:
            return None
        rules = dict.fromkeys(
            rule for breadth in BREADTHS for rule in _with_shorter(self._best_rule(breadth))
        )
        tested = (self._tested(rule) for rule in rules)
        passed = [own for own in tested if own.p_value <= LEVEL and own.part >= LEAST_PART]
        return max(passed, key=self._merit, default=None)

    def _members(self, rule: Rule) -> np.ndarray:
        return self.left & (self.rows.degrees(rule) > 0)

    def _merit(self, stratum: Stratum) -> float:
        """Any group has about its share of an even change, so only a part beyond that is news."""
        _, size = self.sides.sizes(self._members(stratum.rule))
        return stratum.part - size - PER_CONDITION * len(stratum.rule)

    def _best_rule(self, breadth: float) -> Rule:
        sides = self.sides
        signed = self._direction * sides.signs * self.figures
        weights = sides.shares * self.left
        weights *= weights.sum() / (weights @ sides.shares)  # Kish's effective number of rows
        spread = sqrt(np.average(signed**2, weights=weights)) or 1.0
        loss = Squares(signed[None] / spread, weights)
        loss.ridge += breadth * weights.sum()
        return Pursuit(self.rows, loss, rising=True).best_rule()

    @property
    def _direction(self) -> float:
        return float(np.sign(self.sides.step(self.sides.outcomes, self.sides.everyone)))

    def _tested(self, rule: Rule) -> Stratum:
        group = self.rows.degrees(rule) > 0
        inside, outside = self.left & group, self.left & ~group
        test = self._growth if self.of_growth else self._shift
        part, p_value = test(inside, outside)
        searched = SEARCHES * (CHOICES * len(self.rows.grids)) ** len(rule)
        shares, means = self.sides.sizes(group), self.sides.means(self.sides.outcomes, group)
        return Stratum(rule, self.of_growth, part, shares, means, min(p_value * searched, 1))

    def _shift(self, inside: np.ndarray, outside: np.ndarray) -> tuple[float, float]:
        """Return a group's part, and test whether it moved more than the other rows did."""
        sides, figures = self.sides, self.figures
        before, after = sides.means(figures, inside)
        own = after if _is_new(inside, sides) else after - before
        part = sides.sizes(inside)[1] * own / sides.step(sides.outcomes, sides.everyone)
        excess = (own - sides.step(figures, outside)) * self._direction
        influence = sides.influence(figures, inside) - sides.influence(figures, outside)
        return part, sides.p_value(excess, influence)

    def _growth(self, inside: np.ndarray, outside: np.ndarray) -> tuple[float, float]:
        """Return what a group adds to the change of mix, and test whether it grew or shrank."""
        sides = self.sides
        level, _ = sides.means(self.figures, outside)
        part = sides.part_of_change(inside * (self.figures - level))
        level_inside = float(np.mean(sides.means(self.figures, inside)))
        if sides.part_of_change(inside * (level_inside - level)) < BY_SIZE * part:
            return part, 1.0
        growth = abs(sides.step(inside, self.left))
        return part, sides.p_value(growth, sides.influence(inside, self.left))


def _with_shorter(rule: Rule) -> list[Rule]:
    """Return a rule, and every rule that some of its factors make up."""
    return [own for size in range(1, len(rule) + 1) for own in combinations(rule, size)]
