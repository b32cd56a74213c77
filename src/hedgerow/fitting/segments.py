"""Where a target's change lies: the groups of rows that changed, and those that merely grew.

A model of the earlier rows splits the change in two (Oaxaca 1973; Blinder 1973). What it predicts
is a change of mix. The rest is a change within rows that are alike. Each half is a mean, over both
sets of rows, of a signed figure, and a segment is the rule under which that figure is greatest.
"""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from hedgerow.fitting.examples import Examples
from hedgerow.fitting.grids import Grid
from hedgerow.fitting.losses import Squares
from hedgerow.fitting.pursuit import Pursuit
from hedgerow.fitting.rows import PlacedRows, Rule
from hedgerow.fitting.trial import fitted
from hedgerow.mining.testing import LEVEL
from hedgerow.model.measures import student_tail

MOST_SEGMENTS, LEAST_PART = 3, 0.1
"""Of each kind. One that accounts for less of the change is no explanation."""
TAIL = 0.05
"""A long tail draws the search to a group too small to matter. It is then cut, for a second try."""
SEARCHES = 2 * 2 * MOST_SEGMENTS
"""Two tries for each segment of either kind."""
CHOICES = 30
"""A column's factors count as so many in the correction for the search."""
RUNS = 40
"""Each side is cut into so many runs of rows, whose sums show what neighbours have in common."""
HARDLY_NARROWER = 0.9
"""A condition that keeps this share of the rows of the others is not worth reading."""
MODEL_RULES, MODEL_ROWS = 16, 8000
"""The model of the earlier rows is never shown, so a rough and quick one will do."""


class Sides(NamedTuple):
    """The earlier rows and then the later, each in their order."""

    values: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray
    earlier: int
    """How many rows are the earlier."""
    inflation: float
    """How many rows are worth one, for the target's mean."""
    is_sure: bool
    """Whether the change is more than the rows' swings over time. Its segments then need not be."""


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
        self.sides, self.rows = sides, PlacedRows(grids, sides.values)
        self.halves = slice(sides.earlier), slice(sides.earlier, None)
        self.shares = np.concatenate(
            [sides.weights[h] / sides.weights[h].sum() for h in self.halves]
        )
        self.signs = np.where(np.arange(self.rows.count) < sides.earlier, -1, 1)
        self.change = float(self.signs * self.shares @ sides.outcomes)
        thinned = slice(0, sides.earlier, -(-sides.earlier // MODEL_ROWS))
        ones = np.ones(sides.earlier)[thinned]
        earlier = Examples(
            sides.values[:, thinned], sides.outcomes[thinned], sides.weights[thinned], ones, ones
        )
        model = fitted(grids, earlier, np.ones(1), MODEL_RULES, sweeps=0)
        self.expected = model.weights[0] @ [self.rows.degrees(rule) for rule in [(), *model.rules]]
        self.mix = float(self.signs * self.shares @ self.expected) / self.change
        """The share of the change that the other columns' shifts account for."""
        # What the order of the rows does not explain of their inflation is due to repeated ids.
        plain, by_runs = self._variances(self._influence(sides.outcomes, np.ones(self.rows.count)))
        self._repeats = max(sides.inflation * plain / max(by_runs, plain, 1e-300), 1)

    def segments(self) -> list[Stratum]:
        """Return the segments, the largest first. Those of one kind count no row twice."""
        found = [*self._of_kind(False), *self._of_kind(True)]
        return sorted(found, key=lambda own: -own.part)

    def _of_kind(self, has_grown: bool) -> Iterator[Stratum]:
        figures = self.expected if has_grown else self.sides.outcomes - self.expected
        figures = figures - self._means(figures, np.ones(self.rows.count))[0]
        clipped = figures.clip(*np.quantile(figures, [TAIL, 1 - TAIL]))
        left = np.ones(self.rows.count)
        for _ in range(MOST_SEGMENTS):
            if self.signs * self.shares * left @ figures / self.change < LEAST_PART:
                return
            rules = (self._best_rule(own, left) for own in (figures, clipped))
            tested = (self._tested(rule, has_grown, figures, left) for rule in rules if rule)
            passed = (own for own in tested if own.p_value <= LEVEL and own.part >= LEAST_PART)
            if (found := next(passed, None)) is None:
                return
            yield found
            left = left * (self.rows.degrees(found.rule) == 0)

    def _tested(
        self, rule: Rule, has_grown: bool, figures: np.ndarray, left: np.ndarray
    ) -> Stratum:
        degrees, test = self.rows.degrees(rule), self._growth if has_grown else self._shift
        part, p_value = test(figures, left * degrees, left * (1 - degrees))
        searched = SEARCHES * (CHOICES * len(self.rows.grids)) ** len(rule)
        shares = self._means(degrees, np.ones(len(left)))
        means = self._means(self.sides.outcomes, degrees)
        return Stratum(rule, has_grown, part, shares, means, min(p_value * searched, 1))

    def _best_rule(self, figures: np.ndarray, left: np.ndarray) -> Rule:
        """Each side weighs by the other's size, which makes the most of both."""
        signed = np.sign(self.change) * self.signs * figures
        weights = self.shares * left
        weights *= weights.sum() / (weights @ self.shares or 1)
        spread = sqrt(np.average(signed**2, weights=weights)) or 1.0
        pursuit = Pursuit(self.rows, Squares(signed[None] / spread, weights), rising=True)
        return self._trimmed(pursuit.best_rule())

    def _trimmed(self, rule: Rule) -> Rule:
        """Drop each condition that hardly narrows the group."""
        size = self.shares @ self.rows.degrees(rule)
        for factor in rule:
            rest = tuple(other for other in rule if other is not factor)
            if rest and size > HARDLY_NARROWER * (self.shares @ self.rows.degrees(rest)):
                rule = rest
        return rule

    def _shift(
        self, figures: np.ndarray, inside: np.ndarray, outside: np.ndarray
    ) -> tuple[float, float]:
        """Test whether a group moved more than the other rows did."""
        own, others = (np.diff(self._means(figures, rows)).item() for rows in (inside, outside))
        influence = self._influence(figures, inside) - self._influence(figures, outside)
        size = (self.shares * inside)[self.halves[1]].sum()
        return float(size * own / self.change), self._p_value(
            (own - others) * np.sign(self.change), influence
        )

    def _growth(
        self, figures: np.ndarray, inside: np.ndarray, outside: np.ndarray
    ) -> tuple[float, float]:
        """Test whether a group grew or shrank, and say what it adds to the change of mix."""
        left = inside + outside
        within = np.divide(inside, left, out=np.zeros(len(left)), where=left > 0)
        growth = np.diff(self._means(within, left)).item()
        level = self._means(figures, outside)[0]
        part = self.signs * self.shares * inside @ (figures - level) / self.change
        return float(part), self._p_value(abs(growth), self._influence(within, left))

    def _means(self, figures: np.ndarray, rows: np.ndarray) -> tuple[float, float]:
        """Return each side's mean over some rows. A side with none has the other's."""
        weights = self.shares * rows
        sums = np.array([[weights[h] @ figures[h], weights[h].sum()] for h in self.halves])
        sums = np.where(sums[:, 1:] > 0, sums, sums.sum(axis=0))
        before, after = (sums[:, 0] / np.maximum(sums[:, 1], 1e-300)).tolist()
        return before, after

    def _influence(self, figures: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return each row's part in the error of the difference between some rows' two means."""
        weights, influence = self.shares * rows, np.zeros(len(rows))
        for half, mean in zip(self.halves, self._means(figures, rows), strict=True):
            influence[half] = weights[half] * (figures[half] - mean) / (weights[half].sum() or 1)
        return self.signs * influence

    def _variances(self, influence: np.ndarray) -> tuple[float, float]:
        runs = (run.sum() for half in self.halves for run in np.array_split(influence[half], RUNS))
        return float(influence @ influence), float(sum(total**2 for total in runs))

    def _p_value(self, difference: float, influence: np.ndarray) -> float:
        """A variance that a few rows make up is itself unsure, which widens the tails."""
        plain, by_runs = self._variances(influence)
        if difference <= 0 or not plain:
            return float(difference <= 0)
        freedom = plain**2 / (influence**4).sum()
        squared = difference**2 / (
            (plain if self.sides.is_sure else max(plain, by_runs)) * self._repeats
        )
        return student_tail(sqrt(squared), freedom)
