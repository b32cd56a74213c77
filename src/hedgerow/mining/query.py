"""What a search is asked for."""

from dataclasses import dataclass

import numpy as np

from hedgerow.mining.counting import PRODUCT

SLACK = 1e-6
"""A value this close, relatively, to a threshold is at it: degrees are stored as float32."""

MAX_CANDIDATES = 40_000_000
"""About 4 GB, and minutes of counting on a long table."""
BYTES_PER_CANDIDATE = 100
"""Its items, its subsets, its count, and the copies made while a level is built."""


@dataclass(frozen=True)
class Query:
    """Thresholds, limits and the items that a rule may or must use."""

    conclusions: np.ndarray
    """Which items may conclude a rule."""
    conditions: np.ndarray
    """Which items may be conditions."""
    required: tuple[np.ndarray, ...] = ()
    """Groups of items, each of one column. A rule holds one item of every group."""
    min_support: float = 0.0
    min_confidence: float = 0.0
    max_length: int = 4
    tnorm: int = PRODUCT
    top: int = 20
    max_rules: int = 2_000_000
    memory: int = 1 << 62

    @property
    def least_confidence(self) -> float:
        """The threshold, less the slack of the two counts whose ratio it is."""
        return self.min_confidence * (1 - 2 * SLACK)

    @property
    def max_candidates(self) -> int:
        """How many itemsets the search may hold."""
        return min(MAX_CANDIDATES, self.memory // BYTES_PER_CANDIDATE)

    @property
    def size_limit(self) -> str:
        """Name the limit on itemsets, for a notice."""
        source = " that `memory` allows" if self.max_candidates < MAX_CANDIDATES else ""
        return f"the limit of {self.max_candidates:,} sets of words{source}"
