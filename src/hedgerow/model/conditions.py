"""Conditions: what one cell of a row must be, and to what degree it is.

A new kind of condition is a subclass here, with its degrees, its SQL, its definition in a file,
and the conditions that it contains.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Any

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.cells import as_codes, as_numbers, as_text
from hedgerow.model.membership import degrees_of
from hedgerow.model.tally import Value, category_codes, category_key
from hedgerow.model.words import Partition, Points, Term


@dataclass(frozen=True)
class Condition:
    """A statement about one column, such as "age is high".

    This base is a bare name, as for an item whose degrees came ready-made.
    """

    column: str
    term: str
    """What the column is said to be."""
    is_word: bool = field(default=True, kw_only=True)
    """Whether `term` names one of the column's words, which then defines it in a file."""

    def __str__(self) -> str:
        return f"{self.column} is {self.term}"

    def degrees(self, cells: pl.Series) -> np.ndarray:
        """Return how far each cell meets the condition, from 0 to 1, or NaN if that is unknown."""
        raise self._undefined()

    def sql(self, cell: str) -> str:
        """Return an expression for the degree of the SQL expression `cell`, NULL if unknown."""
        raise self._undefined()

    def contains(self, other: "Condition") -> bool:
        """Say whether every cell meets this condition at least as far as it meets the other."""
        return self == other

    def to_dict(self) -> dict[str, Any]:
        """Return the condition as it stands in a rules file."""
        named = {"column": self.column, "term": self.term}
        return named if self.is_word else named | self._definition()

    def _definition(self) -> dict[str, Any]:
        raise self._undefined()

    def _undefined(self) -> HedgerowError:
        return HedgerowError("These rules were mined from degrees, and have no words to score by.")


@dataclass(frozen=True)
class Between(Condition):
    """A number lies in a trapezoid: one word, or a span of neighbouring words."""

    points: Points

    def degrees(self, cells: pl.Series) -> np.ndarray:
        values = as_numbers(cells)
        degrees = degrees_of(values, np.array([self.points]), np.float64).ravel()
        return np.where(np.isnan(values), np.nan, degrees)

    def sql(self, cell: str) -> str:
        a, b, c, d = self.points
        x = f"CAST({cell} AS DOUBLE PRECISION)"
        cases = [f"WHEN {cell} IS NULL THEN NULL"]
        if isfinite(b):
            cases.append(f"WHEN {x} < {a!r} THEN 0.0")
        if a < b:
            cases.append(f"WHEN {x} < {b!r} THEN ({x} - ({a!r})) / {b - a!r}")
        if isfinite(c):
            cases.append(f"WHEN {x} > {d!r} THEN 0.0")
        if c < d:
            cases.append(f"WHEN {x} > {c!r} THEN ({d!r} - {x}) / {d - c!r}")
        return f"CASE {' '.join(cases)} ELSE 1.0 END"

    def contains(self, other: Condition) -> bool:
        if not isinstance(other, Between) or other.column != self.column:
            return False
        starts_first = np.less_equal(self.points[:2], other.points[:2]).all()
        return bool(starts_first and np.greater_equal(self.points[2:], other.points[2:]).all())

    def _definition(self) -> dict[str, Any]:
        return {"points": [point if isfinite(point) else None for point in self.points]}


@dataclass(frozen=True)
class Among(Condition):
    """A cell is one of some categories or, if `negated`, is known and none of them."""

    values: tuple[Value, ...]
    negated: bool = False
    cased: bool = False
    """Whether letter case must match."""

    @property
    def _codes(self) -> dict[str, int]:
        return category_codes(self.values, self.cased)

    def degrees(self, cells: pl.Series) -> np.ndarray:
        known = self._codes
        codes = as_codes(cells, lambda cell: known.get(category_key(cell, self.cased)))
        return np.where(np.isnan(codes), np.nan, (codes >= 0) != self.negated)

    def sql(self, cell: str) -> str:
        text = f"TRIM(CAST({cell} AS TEXT))"
        test = f"{text} IN ({_literals(list(self._codes))})"
        if not self.cased:
            test = f"LOWER({text}) IN ({_literals(list(self._codes))})"
            # SQLite lowers only ASCII letters.
            if accented := [v for v in map(str, self.values) if not v.isascii()]:
                test += f" OR {text} IN ({_literals(accented)})"
        inside, outside = (0.0, 1.0) if self.negated else (1.0, 0.0)
        return f"CASE WHEN {cell} IS NULL THEN NULL WHEN {test} THEN {inside} ELSE {outside} END"

    def contains(self, other: Condition) -> bool:
        if not isinstance(other, Among) or other.column != self.column:
            return False
        ours, theirs = set(self._codes), set(other._codes)
        if self.negated:
            return ours <= theirs if other.negated else ours.isdisjoint(theirs)
        return not other.negated and theirs <= ours

    def _definition(self) -> dict[str, Any]:
        flags = {"not": self.negated, "cased": self.cased}
        return {"values": list(self.values)} | {
            name: True for name, is_set in flags.items() if is_set
        }


@dataclass(frozen=True)
class Missing(Condition):
    """A cell is missing. Unlike any other condition, this is never unknown."""

    term: str = "missing"
    is_word: bool = field(default=False, kw_only=True)

    def degrees(self, cells: pl.Series) -> np.ndarray:
        return as_text(cells.alias("")).is_null().to_numpy().astype(float)

    def sql(self, cell: str) -> str:
        return f"CASE WHEN {cell} IS NULL THEN 1.0 ELSE 0.0 END"

    def _definition(self) -> dict[str, Any]:
        return {"missing": True}


def word_conditions(column: str, words: Partition) -> list[Condition]:
    """Return each of a column's words as a condition."""
    return [_of_term(column, term, words.cased) for term in words.terms]


def word_condition(column: str, words: Partition, name: str) -> Condition:
    """Return the word that has a name, in any letter case."""
    return _of_term(column, words.terms[words.index(name)], words.cased)


def _of_term(column: str, term: Term, cased: bool) -> Condition:
    if term.points is not None:
        return Between(column, term.name, term.points)
    assert term.value is not None
    return Among(column, term.name, (term.value,), cased=cased)


def _literals(texts: Sequence[str]) -> str:
    return ", ".join("'" + text.replace("'", "''") + "'" for text in texts)
