"""What keeps chance off a list. The search is handed one of these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from hedgerow.mining.counter import Counter
from hedgerow.mining.query import Query
from hedgerow.mining.scoring import Verdicts, judge_rules
from hedgerow.mining.significance import log_p_from_counts, log_search_size

LEVEL = 0.05
"""The chance, at most, that a whole search shows any rule that is mere chance."""


class Gain(NamedTuple):
    """What one condition adds to each of some rules."""

    confidence: np.ndarray
    covered: np.ndarray
    confidence_without: np.ndarray
    covered_without: np.ndarray


class Test(Protocol):
    """A quick look at counts, and then a verdict that takes a pass over the rows."""

    def hope(self, rules: np.ndarray, gains: Sequence[Gain]) -> np.ndarray:
        """Return the least p-value that each rule could get."""

    def judge(self, rules: np.ndarray, hopes: np.ndarray, coarser: np.ndarray) -> Verdicts:
        """Count rules and give them their p-values."""

    def passes(self, p_values: np.ndarray) -> np.ndarray:
        """Mark the rules that may be shown."""


@dataclass(frozen=True)
class Bonferroni:
    """Test each condition, and multiply the weakest one's p-value by the size of the search.

    These are the productive rules and the layered correction of Webb (2007, 2008).
    """

    counter: Counter
    query: Query

    def hope(self, rules: np.ndarray, gains: Sequence[Gain]) -> np.ndarray:
        fuzzy_words = self.counter.items.fuzzy[rules].sum(axis=1)
        each = [
            log_p_from_counts(sure - without, without, covered, general, fuzzy_words)
            for sure, covered, without, general in gains
        ]
        return np.exp(np.minimum(np.max(each, axis=0) + self._log_size(rules), 0))

    def judge(self, rules: np.ndarray, hopes: np.ndarray, coarser: np.ndarray) -> Verdicts:
        counts, evidence = judge_rules(self.counter, rules, self.query.tnorm, coarser)
        adjusted = evidence.p_value * np.exp(self._log_size(rules))
        return Verdicts(counts, evidence._replace(p_value=np.clip(adjusted, hopes, 1)))

    def passes(self, p_values: np.ndarray) -> np.ndarray:
        return p_values <= LEVEL

    def _log_size(self, rules: np.ndarray) -> np.ndarray:
        return log_search_size(self.counter.items, self.query, rules)
