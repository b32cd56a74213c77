"""Intervals for a confidence, which allow for the rule having been picked."""

from bisect import bisect_left
from math import ceil, erfc, exp, sqrt
from statistics import NormalDist

import numpy as np

from hedgerow.model.measures import ratio

Z_95 = 1.959964
"""A normal variable lies within this many standard deviations 95 times in 100."""
_STEP = 0.05
"""In standard errors: finer than an interval is printed."""


def wilson(
    share: np.ndarray, rows: np.ndarray, reach_down: np.ndarray | float = Z_95
) -> tuple[np.ndarray, np.ndarray]:
    """Return Wilson's 95% interval for a share of so many rows, perhaps reaching further down."""
    ends = []
    for z in (-reach_down, Z_95):
        pull = ratio(np.broadcast_to(z * z, rows.shape), rows)
        half = np.sign(z) * np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        ends.append((share + pull / 2 + half) / (1 + pull))
    return np.clip(ends[0], 0, share), np.clip(ends[1], share, 1)


def reach_after_selection(log_p: float, log_level: float) -> float:
    """Return how many standard errors a rule's interval must reach down.

    A rule that only just passed the test was probably lucky. Its lower limit is the least true
    effect under which, given that it passed, so high a result is not rare (Zhong and Prentice
    2008). That is the usual 1.96 for a rule that passed with ease, and never below no effect.
    """
    seen, needed = _z(log_p), _z(log_level)
    if seen < needed:
        return max(seen, Z_95)

    def is_rare(step: int) -> bool:
        reach = Z_95 + step * _STEP
        return _upper(reach) <= _upper(Z_95) * 1.0001 * _upper(reach - (seen - needed))

    if is_rare(0):
        return Z_95
    return Z_95 + _STEP * bisect_left(range(ceil((seen - Z_95) / _STEP)), True, key=is_rare)


def _z(log_p: float) -> float:
    return -NormalDist().inv_cdf(min(max(exp(log_p), 1e-300), 0.5))


def _upper(z: float) -> float:
    return erfc(z / sqrt(2)) / 2
