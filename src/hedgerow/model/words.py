"""Words: a term, the terms of one column, and the columns of a table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from math import inf, isfinite
from typing import Any

import numpy as np

from hedgerow.errors import unknown
from hedgerow.model.membership import degrees_of
from hedgerow.model.phrases import number, percent
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally, Value, category_codes, category_key

FORMAT = 1

Points = tuple[float, float, float, float]
Ramp = tuple[float, float]
"""Where one word starts to give way to the next, and where the next is fully true."""
WordName = tuple[str, str]
"""A column, and the name of one of its words."""


@dataclass(frozen=True)
class Term:
    """One word: a trapezoid in the column's units, or a category."""

    name: str
    points: Points | None = None
    """Left foot, both ends of the top, right foot. An open shoulder is a pair of infinities."""
    value: Value | None = None
    level: int | None = None
    share: float | None = field(default=None, compare=False)
    """The word's mean degree over the known rows that it was last set beside."""
    code: bool = False
    """Whether it stands for a special code, such as -1, which lies outside the column's scale."""

    def meaning(self) -> str:
        """Say where the word holds, such as "from 50, fully at 72"."""
        if self.points is None:
            return "this category"
        a, b, c, d = self.points
        # No whole number lies on a ramp between two that are neighbours.
        a, d = (top if is_step(foot, top) else foot for foot, top in ((a, b), (d, c)))
        if a == b and c == d:
            return plain_range(b, c)
        if not isfinite(b):
            top = f"fully up to {number(c)}"
        elif b == c or not isfinite(c):
            top = f"fully at {number(b)}"
        else:
            top = f"fully {number(b)} to {number(c)}"
        rise = f"from {number(a)}, " if a < b else ""
        fall = f", not at all from {number(d)}" if c < d else ""
        return rise + top + fall

    def describe(self, among_baskets: bool = False) -> str:
        """Say what the word means and how common it is."""
        parts = [self.meaning()] if self.points else []
        if self.share is not None:
            parts.append(f"{percent(self.share)} of {'baskets' if among_baskets else 'rows'}")
        return f"{self.name}: {'; '.join(parts)}" if parts else self.name

    def to_dict(self) -> dict[str, Any]:
        points = self.points and [point if isfinite(point) else None for point in self.points]
        share = None if self.share is None else round(self.share, 4)
        optional: dict[str, Any] = {
            "points": points,
            "value": self.value,
            "level": self.level,
            "share": share,
        }
        optional["code"] = self.code or None
        return {"name": self.name} | {k: v for k, v in optional.items() if v is not None}


def is_step(foot: float, top: float) -> bool:
    """Say whether a ramp has no width, or joins neighbouring whole numbers."""
    return foot == top or (abs(top - foot) == 1 and foot % 1 == 0 and abs(foot) < 1e15)


def plain_range(low: float, high: float) -> str:
    if not isfinite(low):
        return f"{number(high)} or less" if isfinite(high) else "any value"
    if not isfinite(high):
        return f"{number(low)} or more"
    return number(low) if low == high else f"{number(low)} to {number(high)}"


def between(ramps: Sequence[Ramp] | np.ndarray) -> list[Points]:
    """Return the strong partition, with open shoulders, whose words meet on these ramps."""
    edges = [(-inf, -inf), *ramps, (inf, inf)]
    return [(float(a), float(b), float(c), float(d)) for (a, b), (c, d) in pairwise(edges)]


@dataclass(frozen=True)
class Partition:
    """The words of one column."""

    terms: tuple[Term, ...]
    locked: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)
    """What the method built the terms from, such as a hedge algebra's two measures."""
    ordered: bool = False
    """Whether categories stand in their own order, from low to high. Numbers always do."""
    label: str = ""
    """What a basket's item is shown as, if not by its column's name."""

    @property
    def crisp(self) -> bool:
        """Whether the terms are categories."""
        return self.terms[0].points is None

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def is_cycle(self) -> bool:
        """Whether the last category is followed by the first, as Sunday is by Monday."""
        return bool(self.parameters.get("cycle"))

    @cached_property
    def scale(self) -> list[int]:
        """The places of the words that run from low to high: all but special codes."""
        return [at for at, term in enumerate(self.terms) if not term.code]

    @cached_property
    def values(self) -> list[Value]:
        """The categories, as they are spelt."""
        return [term.value for term in self.terms if term.value is not None]

    @cached_property
    def cased(self) -> bool:
        """Whether some categories differ only in letter case, which must then be matched."""
        return len(set(map(category_key, self.values))) < len(self.values)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return category_codes(self.values, self.cased)

    def code_of(self, cell: Value) -> int | None:
        """Return the place of the category that a cell is in, if it is in any."""
        return self._codes.get(category_key(cell, self.cased))

    @cached_property
    def points(self) -> np.ndarray:
        """One trapezoid a term. Category `i` is the single value `i`, which is its code."""
        return np.array([term.points or (i,) * 4 for i, term in enumerate(self.terms)], float)

    @cached_property
    def ramps(self) -> np.ndarray | None:
        """Where the words meet, with both open ends, if they are one strong partition."""
        inner = self.points[1:, :2]
        strong = (inner[:, 0] < inner[:, 1]).all() and np.array_equal(between(inner), self.points)
        return np.vstack([self.points[:, :2], [inf, inf]]) if strong and len(inner) else None

    def index(self, name: str) -> int:
        """Find a term by its name, in any letter case."""
        for spelling in (str, str.lower):
            names = [spelling(known) for known in self.names]
            if spelling(name) in names:
                return names.index(spelling(name))
        raise unknown("word", name, self.names)

    def measured(self, summary: Summary | Tally) -> "Partition":
        """Return the same words, each with its share of a column's known rows."""
        if isinstance(summary, Tally):
            shares = [0.0] * len(self.terms)
            for key, spelling in summary.spellings.items():
                if (code := self.code_of(spelling)) is not None:
                    shares[code] += summary.shares[key]
        else:
            shares = (summary.shares @ degrees_of(summary.values, self.points)).tolist()
        terms = (replace(term, share=s) for term, s in zip(self.terms, shares, strict=True))
        return replace(self, terms=tuple(terms))

    def to_dict(self) -> dict[str, Any]:
        optional = {
            "locked": self.locked,
            "ordered": self.ordered,
            "label": self.label,
            "parameters": dict(self.parameters),
        }
        terms = [term.to_dict() for term in self.terms]
        return {"terms": terms} | {key: value for key, value in optional.items() if value}


def find_column(name: str, columns: Collection[str]) -> str | None:
    """Find a column by its exact name, or else by the one name that matches in any letter case."""
    if (name := str(name)) in columns:
        return name
    alike = [column for column in columns if column.casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


@dataclass(frozen=True, repr=False)
class Vocabulary:
    """The words of a table, and what is known of how they came about."""

    columns: dict[str, Partition]
    left_out: dict[str, str] = field(default_factory=dict, compare=False)
    """Why each unused column is unused."""
    baskets: bool = field(default=False, compare=False)
    """Whether the columns are the items of baskets, where an absent item has quantity 0."""
    summaries: dict[str, Summary | Tally] = field(default_factory=dict, compare=False)
    """The columns that the words were set beside, for histograms. Not saved with them."""
    convergence: dict[str, np.ndarray] = field(default_factory=dict, compare=False)
    """A searched column's best and mean fitness in each generation. Not saved."""
    notices: tuple[str, ...] = field(default=(), compare=False)

    def __getitem__(self, column: str) -> Partition:
        if (name := find_column(column, self.columns)) is None:
            raise unknown("column with words called", column, self.columns)
        return self.columns[name]

    def to_dict(self) -> dict[str, Any]:
        """Return the words as they stand in a words file."""
        columns = {name: partition.to_dict() for name, partition in self.columns.items()}
        optional = {"left_out": dict(self.left_out), "baskets": self.baskets}
        return {"format": FORMAT, "columns": columns} | {k: v for k, v in optional.items() if v}

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is handed on like a words file, so it holds only coarse histograms."""
        coarse = {
            name: coarsened(self.columns[name], own)
            for name, own in self.summaries.items()
            if name in self.columns
        }
        return vars(self) | {"summaries": coarse}


def coarsened(words: Partition, summary: Summary | Tally) -> Summary | Tally:
    """Return a column's summary with no value that its words or a histogram would not show."""
    if isinstance(summary, Summary):
        return summary.coarse()
    return summary.commonest(len(words.terms))
