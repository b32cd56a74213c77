"""How far each row meets some conditions. Whatever scores single rows does it here."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np
import polars as pl

from hedgerow.arithmetic import PRODUCT
from hedgerow.mining.counting import conjoin_rows
from hedgerow.model.conditions import Condition


class Firing:
    """The rows of a frame. Each condition is evaluated once, however many rules share it."""

    def __init__(self, frame: pl.DataFrame, tnorm: int = PRODUCT):
        self.frame, self.tnorm = frame, tnorm
        self._degrees: dict[Condition, np.ndarray] = {}

    def degrees(self, condition: Condition) -> np.ndarray:
        """Return each row's degree in one condition, or NaN where its cell is missing."""
        if condition not in self._degrees:
            self._degrees[condition] = condition.degrees(self.frame.get_column(condition.column))
        return self._degrees[condition]

    def known(self, conditions: Sequence[Condition]) -> np.ndarray:
        """Mark the rows in which every condition can be judged."""
        return ~np.isnan(np.sum([self.degrees(condition) for condition in conditions], axis=0))

    def strength(self, conditions: Sequence[Condition]) -> np.ndarray:
        """Return how far each row meets all of the conditions. An unknown one is not met."""
        each = (np.fmax(self.degrees(condition), 0.0) for condition in conditions)
        return reduce(partial(conjoin_rows, self.tnorm), each)
