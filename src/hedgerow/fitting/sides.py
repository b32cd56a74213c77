"""Two sets of rows, and whether a mean differs between them by more than chance."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from hedgerow.model.measures import student_tail

RUNS = 40
"""Each side is cut into so many runs of rows, whose sums show what neighbours have in common.
Fewer would give a noisy variance, and more would be shorter than the rows' memory."""


@dataclass(frozen=True)
class Sides:
    """The earlier rows and then the later, each in their order. A group is a mask over them all."""

    values: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray
    earlier: int
    """How many rows are the earlier."""
    inflation: float
    """How many rows are worth one, for the target's mean."""
    is_sure: bool
    """Whether the change is more than the rows' swings over time. Its segments then need not be."""

    @property
    def halves(self) -> tuple[slice, slice]:
        return slice(self.earlier), slice(self.earlier, None)

    @cached_property
    def everyone(self) -> np.ndarray:
        return np.ones(len(self.weights), bool)

    @cached_property
    def shares(self) -> np.ndarray:
        """Each row's share of its own side."""
        return np.concatenate([self.weights[h] / self.weights[h].sum() for h in self.halves])

    @cached_property
    def signs(self) -> np.ndarray:
        return np.where(np.arange(len(self.weights)) < self.earlier, -1, 1)

    def part_of_change(self, figures: np.ndarray) -> float:
        """Return how far the mean of some figures moved, over how far the target's did."""
        signed = self.signs * self.shares
        return float((signed @ figures) / (signed @ self.outcomes))

    def sizes(self, group: np.ndarray) -> tuple[float, float]:
        """Return a group's share of each side."""
        return self.means(group, self.everyone)

    def means(self, figures: np.ndarray, group: np.ndarray) -> tuple[float, float]:
        """Return each side's mean over a group. A side with none of its rows has the other's."""
        weights = self.shares * group
        if not weights.any():
            return 0.0, 0.0
        halves = (half if weights[half].any() else slice(None) for half in self.halves)
        before, after = (float(weights[h] @ figures[h] / weights[h].sum()) for h in halves)
        return before, after

    def step(self, figures: np.ndarray, group: np.ndarray) -> float:
        before, after = self.means(figures, group)
        return after - before

    def influence(self, figures: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Return each row's part in the error of a group's `step`."""
        weights, influence = self.shares * group, np.zeros(len(group))
        for half, mean in zip(self.halves, self.means(figures, group), strict=True):
            influence[half] = weights[half] * (figures[half] - mean) / (weights[half].sum() or 1)
        return self.signs * influence

    def p_value(self, difference: float, influence: np.ndarray) -> float:
        """Test whether a difference is above 0, given each row's part in its error."""
        if difference <= 0:
            return 1.0
        plain = float(influence @ influence)
        if not plain:
            return 0.0
        variance = plain if self.is_sure else self._variance_in_order(influence)
        # A variance that a few rows make up is itself unsure (Satterthwaite 1946).
        freedom = plain**2 / (influence**4).sum()
        return student_tail(difference / sqrt(variance * self._repeats), freedom)

    def _variance_in_order(self, influence: np.ndarray) -> float:
        """Return the variance of a sum by batch means, or at face value if that is more."""
        runs = (run for half in self.halves for run in np.array_split(influence[half], RUNS))
        return float(max(influence @ influence, sum(run.sum() ** 2 for run in runs)))

    @cached_property
    def _repeats(self) -> float:
        """What the order of the rows does not explain of their inflation is due to repeated ids."""
        influence = self.influence(self.outcomes, self.everyone)
        if not influence.any():
            return 1.0
        by_order = self._variance_in_order(influence) / float(influence @ influence)
        return max(self.inflation / by_order, 1)
