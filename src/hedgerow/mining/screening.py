"""Candidates for the best rules: those of a level that pass every check that counts can settle."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hedgerow.mining.counting import PRODUCT
from hedgerow.mining.lattice import Lattice
from hedgerow.mining.objectives import Objective
from hedgerow.mining.query import SLACK
from hedgerow.mining.testing import Gain, Test

ODDS_ALONE, ODDS_TOGETHER = 1.2, 1.5
"""How much a condition must raise the odds of the conclusion: as the only one, and as one of
several. On a large table, significance alone would pass differences that no one cares about."""

STEP, FACTOR = 0.1, 1.5
"""One of several conditions must also add this much to the confidence, or multiply it by this."""

SPAN = 1 << 16
"""Itemsets screened at a time, so that the working arrays stay in the processor's cache."""


class Candidates(NamedTuple):
    """Rules as rows of items, the conclusion last."""

    rules: np.ndarray
    scores: np.ndarray
    hopes: np.ndarray
    """The least p-value that each could get."""
    base_rates: np.ndarray
    confidences: np.ndarray
    leverages: np.ndarray

    def take(self, kept: np.ndarray) -> "Candidates":
        return Candidates(*(column[kept] for column in self))

    @staticmethod
    def joined(parts: list["Candidates"]) -> "Candidates":
        return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Screen:
    """Finds the rules of a lattice that could be shown and score at least `floor`."""

    lattice: Lattice
    objective: Objective
    test: Test
    base_rates: np.ndarray
    floor: float

    def of_length(self, length: int) -> Candidates:
        size = len(self.lattice.levels[length].counts)
        return Candidates.joined(
            [
                self._screen(length, position, slice(start, start + SPAN))
                for position in range(length)
                for start in range(0, max(size, 1), SPAN)
            ]
        )

    def _screen(self, length: int, position: int, span: slice) -> Candidates:
        """Screen the rules that conclude the item at `position` of some itemsets."""
        lattice = self.lattice
        at = self._promising(length, position, lattice.rules_at(length, position, span))
        others = [other for other in range(length) if other != position]
        for other in others:
            at = at[_matters(self._gain(length, at, position, other), alone=length == 2)]

        rules = lattice.rule_items(length, at, position, lattice.query.max_length)
        hopes = self.test.hope(rules, [self._gain(length, at, position, o) for o in others])
        kept = self.test.passes(hopes)
        rules, hopes, counts = (
            rules[kept],
            hopes[kept],
            lattice.rule_counts(length, at[kept], position),
        )

        sure = np.minimum(counts.both / counts.conditions, 1)
        # Taking the higher base rate keeps a score within the bound that prunes the search.
        usual = np.clip(counts.conclusion / counts.known, self.base_rates[rules[:, -1]], 1 - 1e-9)
        scores = self.objective.score(counts.conditions / lattice.counter.rows, sure, usual)
        found = Candidates(rules, scores, hopes, usual, sure, counts.conditions * (sure - usual))
        return found.take((scores >= self.floor) & (sure > usual))

    def _promising(self, length: int, position: int, at: np.ndarray) -> np.ndarray:
        """Keep the itemsets whose rule could reach the floor, by the cheaper bound first."""
        lattice, level = self.lattice, self.lattice.levels[length]
        both = level.counts[at]
        usual = self.base_rates[lattice.order][level.places[:, position][at]]
        kept = self.objective.bound(both / lattice.counter.rows, 1 / usual) >= self.floor
        at, both, usual = at[kept], both[kept], usual[kept]
        sure = np.minimum(both / lattice.without(length, at, (position,)), 1)
        kept = _raises_odds(sure, usual, ODDS_ALONE)
        kept &= self.objective.bound(both / lattice.counter.rows, sure / usual) >= self.floor
        if lattice.query.tnorm == PRODUCT:
            kept &= sure >= lattice.query.least_confidence
        return at[kept]

    def _gain(self, length: int, at: np.ndarray, position: int, other: int) -> Gain:
        """Return what the condition at `other` adds."""
        lattice = self.lattice
        covered = lattice.without(length, at, (position,))
        general = lattice.without(length, at, (other, position))
        sure = np.minimum(lattice.levels[length].counts[at] / covered, 1)
        return Gain(sure, covered, lattice.without(length, at, (other,)) / general, general)


def _matters(gain: Gain, alone: bool) -> np.ndarray:
    sure, without = gain.confidence, gain.confidence_without
    if alone:
        return _raises_odds(sure, without, ODDS_ALONE)
    enough = np.minimum(without + STEP, without * FACTOR)
    return _raises_odds(sure, without, ODDS_TOGETHER) & (sure >= enough)


def _raises_odds(confidence: np.ndarray, usual: np.ndarray, factor: float) -> np.ndarray:
    return (confidence * (1 - usual) >= factor * usual * (1 - confidence)) & (usual < 1 - SLACK)
