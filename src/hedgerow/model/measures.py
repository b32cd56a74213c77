"""How good a rule is, from four counts."""

from collections.abc import Callable
from math import erfc, log1p, sqrt
from typing import NamedTuple

import numpy as np


class Counts(NamedTuple):
    """Each rule's sums of degrees, over the rows where all of its columns are known."""

    both: np.ndarray
    conditions: np.ndarray
    conclusion: np.ndarray
    known: np.ndarray

    def take(self, rules: np.ndarray | slice) -> "Counts":
        return Counts(*(count[rules] for count in self))


def ratio(above: np.ndarray, below: np.ndarray, undefined: float = np.nan) -> np.ndarray:
    """Divide, giving `undefined` where the divisor is not positive."""
    return np.divide(above, below, out=np.full(np.shape(below), undefined), where=below > 0)


def student_tail(t: float, freedom: float) -> float:
    """Return about the chance that Student's t is so large (Wallace 1959)."""
    return erfc(sqrt((freedom - 0.5) * log1p(t * t / freedom) / 2)) / 2


def confidence(counts: Counts) -> np.ndarray:
    return np.minimum(ratio(counts.both, counts.conditions), 1)


def base_rate(counts: Counts) -> np.ndarray:
    return ratio(counts.conclusion, counts.known)


def coverage(counts: Counts) -> np.ndarray:
    return ratio(counts.conditions, counts.known)


def lift(counts: Counts) -> np.ndarray:
    return ratio(confidence(counts), base_rate(counts))


def leverage(counts: Counts) -> np.ndarray:
    return ratio(counts.both, counts.known) - coverage(counts) * base_rate(counts)


def conviction(counts: Counts) -> np.ndarray:
    expected, seen = 1 - base_rate(counts), 1 - confidence(counts)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(expected <= 0, 1.0, expected / seen)


def certainty_factor(counts: Counts) -> np.ndarray:
    usual = base_rate(counts)
    gain = confidence(counts) - usual
    return ratio(gain, np.where(gain > 0, 1 - usual, usual), 0.0)


def netconf(counts: Counts) -> np.ndarray:
    share = coverage(counts)
    return ratio(leverage(counts), share * (1 - share), 0.0)


def covered(counts: Counts) -> np.ndarray:
    return counts.conditions


def hits(counts: Counts) -> np.ndarray:
    return np.minimum(counts.both, counts.conditions)


def cells(counts: Counts) -> np.ndarray:
    """Return the two-by-two table: both, conditions only, conclusion only, neither."""
    both, conditions, conclusion, known = counts
    table = [both, conditions - both, conclusion - both, known - conditions - conclusion + both]
    return np.maximum(table, 0)


def yules_q(counts: Counts) -> np.ndarray:
    both, left, right, neither = cells(counts)
    return ratio(both * neither - left * right, both * neither + left * right, 0.0)


MEASURES: dict[str, Callable[[Counts], np.ndarray]] = {
    measure.__name__: measure
    for measure in (
        confidence,
        base_rate,
        lift,
        leverage,
        conviction,
        certainty_factor,
        netconf,
        yules_q,
        covered,
        hits,
    )
}
