"""What keeps chance off a list. The search is handed one of these."""

from dataclasses import dataclass
from math import log
from typing import Protocol

import numpy as np

LEVEL = 0.05
"""The chance, at most, that a whole search shows any rule that is mere chance."""
SHORTEST_SHARE = 0.7
"""Of the level, for the shortest rules, which are the fewest and the likeliest to be true."""


class Test(Protocol):
    """How a p-value is corrected for the search, and how small it must then be."""

    @property
    def level(self) -> float: ...

    def log_factor(
        self, log_choices: np.ndarray | float, layer: int, layers: int
    ) -> np.ndarray | float:
        """Return the log of the factor for rules in one of the lengths searched, from 0.

        `log_choices` is the log of how many rules like each the search could have shown.
        """


@dataclass(frozen=True)
class Bonferroni:
    """Each length has a part of the level, shared among all of its rules, counted or not.

    These are the layered critical values of Webb (2008).
    """

    level: float = LEVEL

    def log_factor(
        self, log_choices: np.ndarray | float, layer: int, layers: int
    ) -> np.ndarray | float:
        if layers == 1:
            return log_choices
        share = SHORTEST_SHARE if layer == 0 else (1 - SHORTEST_SHARE) / (layers - 1)
        return log_choices - log(share)
