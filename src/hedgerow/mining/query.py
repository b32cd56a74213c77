"""What a search is asked for."""

from dataclasses import dataclass
from typing import NamedTuple

from hedgerow.arithmetic import PRODUCT
from hedgerow.model.conditions import Condition

SLACK = 1e-6
"""A value this close, relatively, to a threshold is at it: degrees are stored as float32."""

MAX_CANDIDATES = 40_000_000
"""About 4 GB, and minutes of counting on a long table."""
BYTES_PER_CANDIDATE = 100
"""Its items, its subsets, its count, and the copies made while a level is built."""
ADVICE = "Raise `min_support`, lower `max_length`, exclude columns or name a `target`."


class Wanted(NamedTuple):
    """A column that rules must have, and the conditions on it that will do. None means any."""

    column: str
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Query:
    """Thresholds, limits, and the columns that a rule must use."""

    targets: tuple[Wanted, ...] = ()
    """If there are any, a rule concludes one of them."""
    required: tuple[Wanted, ...] = ()
    """A rule has a condition on each."""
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
        """How many sets of words the search may count."""
        return min(MAX_CANDIDATES, self.memory // BYTES_PER_CANDIDATE)

    @property
    def size_limit(self) -> str:
        """Name the limit on sets of words, for a notice."""
        source = " that `memory` allows" if self.max_candidates < MAX_CANDIDATES else ""
        return f"the limit of {self.max_candidates:,} sets of words{source}"

    def too_rare(self, commonest: float) -> str:
        """Say that the support asked for is why there are no rules."""
        return (
            f"No rule reaches a support of {self.min_support:g}: the best support of a single word "
            f"is {commonest:.3g}, and a rule has no more than its words. Lower `min_support`."
        )
