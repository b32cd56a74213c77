"""The columns that a counter's blocks hold, and any condition as a sum of trapezoids on them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from hedgerow.mining.blocks import Shapes
from hedgerow.model.conditions import Among, Between, Condition
from hedgerow.model.membership import ANY_VALUE, degrees_of
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition, Points

TAIL = 0.01
"""Values are winsorised at this share of the rows at each end, so that no outlier moves a rank."""


class Lane(NamedTuple):
    """One trapezoid on one encoded column. On column -1 it is 1 in every row."""

    column: int
    points: Points


EVERY_ROW = Lane(-1, ANY_VALUE)


@dataclass(frozen=True)
class Mix:
    """A condition as kernels see it."""

    condition: Condition
    lanes: tuple[tuple[Lane, float], ...]
    """Its degree is the sum of these, each times its factor."""
    known: Lane
    """Where it can be judged."""

    def __hash__(self) -> int:
        return hash((self.condition.column, self.condition.term))


@dataclass(frozen=True)
class Encoding:
    """The encoded columns, in their order, and what is known of them."""

    words: Mapping[str, Partition] = field(default_factory=dict)
    gaps: Collection[str] = ()
    """The columns that may lack a cell."""
    summaries: Mapping[str, Summary | Tally] = field(default_factory=dict)
    units: Mapping[str, bool] = field(default_factory=dict)
    """The columns that rows may be repeats of, and whether each is surely an id. Other codes, such
    as a shop's, can be the subject of a rule, for which each of their rows is evidence."""
    baskets: bool = False
    counted: bool = False
    """Whether a weight is a number of separate cases, and not a survey weight."""

    @cached_property
    def place(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.words)}

    def lanes(self, column: str) -> list[Lane]:
        """Return a lane for each of a column's words."""
        place = self.place[column]
        return [Lane(place, (a, b, c, d)) for a, b, c, d in self.words[column].points.tolist()]

    def known(self, column: str) -> Lane:
        return Lane(self.place[column], ANY_VALUE) if column in self.gaps else EVERY_ROW

    def numbers(self, column: str) -> Summary | None:
        """Return a column's summary if it is encoded as numbers that vary."""
        summary = self.summaries.get(column)
        if self.baskets or self.words[column].crisp or not isinstance(summary, Summary):
            return None
        return summary if len(summary.values) > 1 else None

    def ramp(self, column: str) -> Lane | None:
        """Return a column's winsorised values, scaled to run from 0 to 1."""
        if (summary := self.numbers(column)) is None:
            return None
        tail = max(TAIL, 1.5 / max(summary.known, 6))
        low, high = summary.quantile([tail, 1 - tail]).tolist()
        if low == high:  # nearly constant, so the rare values are all there is to it
            low, high = summary.low, summary.high
        return Lane(self.place[column], (low, high, inf, inf))

    def moments(self, lane: Lane) -> tuple[float, float]:
        """Return the mean of a numeric column's lane, and of its square, over the known rows."""
        summary = self.summaries[self._names[lane.column]]
        assert isinstance(summary, Summary)
        degrees = degrees_of(summary.values, np.array([lane.points])).ravel().astype(float)
        weighted = summary.shares * degrees
        return float(weighted.sum()), float(weighted @ degrees)

    @cached_property
    def _names(self) -> list[str]:
        return list(self.words)

    def mix(self, condition: Condition) -> Mix:
        """Return any condition on these columns. Its categories must be among their words."""
        place, known = self.place[condition.column], self.known(condition.column)
        if isinstance(condition, Between):
            return Mix(condition, ((Lane(place, condition.points), 1.0),), known)
        if not isinstance(condition, Among):
            return Mix(condition, ((EVERY_ROW, 1.0), (known, -1.0)), EVERY_ROW)
        codes = sorted({self.words[condition.column].code_of(v) or 0 for v in condition.values})
        lanes = [Lane(place, (code, code, code, code)) for code in codes]
        if condition.negated:
            return Mix(condition, ((known, 1.0), *((lane, -1.0) for lane in lanes)), known)
        return Mix(condition, tuple((lane, 1.0) for lane in lanes), known)


def shapes_of(lanes: Sequence[Lane]) -> Shapes:
    columns = np.array([lane.column for lane in lanes], np.int64)
    return Shapes(columns, np.array([lane.points for lane in lanes], float))
