"""What a model's errors cost, and the weights that make them least."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from hedgerow.model.predictor import chances

NEWTON_STEPS, HALVINGS = 25, 8
"""At most. From the weights of a similar model, two or three whole steps do."""
EXACTLY = 1e-6
"""A saving so small, in units of noise, moves no weight in the digits that are kept."""


class Slope(NamedTuple):
    """The loss near some scores. Each row's figures are multiplied by its weight."""

    loss: float
    residuals: np.ndarray
    """Outputs by rows."""
    curvature: np.ndarray


class Loss(Protocol):
    """Twice the negative log likelihood, up to a scale."""

    ridge: float
    """The penalty on each squared weight, in units of noise. It keeps a rule of few rows tame."""

    @property
    def outputs(self) -> int: ...

    def at(self, scores: np.ndarray) -> Slope: ...

    def noise(self, loss: float) -> float:
        """Return what one parameter saves by chance."""


@dataclass
class Squares:
    """For a number, which has been standardised."""

    values: np.ndarray
    weights: np.ndarray
    ridge: float = 3.0
    outputs: int = 1

    def at(self, scores: np.ndarray) -> Slope:
        errors = self.values - scores
        return Slope(float(errors[0] ** 2 @ self.weights), errors * self.weights, self.weights)

    def noise(self, loss: float) -> float:
        return max(loss / self.weights.sum(), 1e-4)  # an exact fit leaves only rounding


@dataclass
class Deviance:
    """For classes. Two have one score, the log odds of the second; more have one each."""

    truths: np.ndarray
    """Classes by rows: whether the row is of that class."""
    weights: np.ndarray
    ridge: float = 0.3

    @property
    def outputs(self) -> int:
        return 1 if len(self.truths) == 2 else len(self.truths)

    def at(self, scores: np.ndarray) -> Slope:
        likely = chances(scores)
        loss = -2 * np.log((likely * self.truths).sum(axis=0) + 1e-300) @ self.weights
        errors = (self.truths - likely)[-self.outputs :]
        # One curvature serves all classes: that of the class which is most in doubt.
        curvature = (likely * (1 - likely)).max(axis=0) + 1e-6
        return Slope(float(loss), errors * self.weights, curvature * self.weights)

    def noise(self, loss: float) -> float:
        return float(np.sqrt(self.outputs))


class Solution(NamedTuple):
    """Fitted weights: outputs by features, of which the first is the base."""

    weights: np.ndarray
    slope: Slope
    gram: np.ndarray
    """The features' products under the curvature."""

    def cost(self, ridge: float) -> float:
        return self.slope.loss + ridge * float((self.weights[:, 1:] ** 2).sum())


def penalties(ridge: float, features: int) -> np.ndarray:
    return np.append(1e-9, np.full(features - 1, ridge))


def solved(
    loss: Loss, features: np.ndarray, start: np.ndarray, ridge: float, enough: float = 1.0
) -> Solution:
    """Take Newton steps until one saves less than `enough`. `features` is features by rows."""
    penalty = penalties(ridge, len(features))

    def judged(weights: np.ndarray, earlier: Solution | None = None) -> Solution:
        slope = loss.at(weights @ features)
        if earlier and earlier.slope.curvature is slope.curvature:
            return Solution(weights, slope, earlier.gram)
        scaled = features * np.sqrt(slope.curvature)
        return Solution(weights, slope, scaled @ scaled.T)

    best = judged(start)
    for _ in range(NEWTON_STEPS):
        downhill = best.slope.residuals @ features.T - best.weights * penalty
        step = np.linalg.solve(best.gram + np.diag(penalty), downhill.T).T
        if (step * downhill).sum() < enough * loss.noise(best.slope.loss):
            break
        trials = (judged(best.weights + step / 2**halvings, best) for halvings in range(HALVINGS))
        better = next((trial for trial in trials if trial.cost(ridge) < best.cost(ridge)), None)
        if better is None:
            break
        best = better
    return best
