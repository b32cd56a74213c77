"""What makes one rule better than another. The search is handed one of these."""

from typing import Protocol

import numpy as np


class Objective(Protocol):
    """A score for rules, and a bound on it that lets the search skip hopeless ones."""

    def score(self, coverage: np.ndarray, confidence: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """Score rules by the share of rows that they cover, their confidence and base rate."""

    def bound(self, support: np.ndarray, lift: np.ndarray) -> np.ndarray:
        """Return the most that a rule of some support and at most some lift can score."""


class JMeasure:
    """What a rule tells about its conclusion, in nats a row (Smyth and Goodman 1992)."""

    def score(self, coverage: np.ndarray, confidence: np.ndarray, usual: np.ndarray) -> np.ndarray:
        misses = np.maximum(1 - confidence, 1e-12)
        return coverage * (
            confidence * np.log(confidence / usual) + misses * np.log(misses / (1 - usual))
        )

    def bound(self, support: np.ndarray, lift: np.ndarray) -> np.ndarray:
        return support * np.log(lift)  # the misses' term is negative
