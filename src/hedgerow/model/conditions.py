"""Conditions: what one cell of a row must be, and to what degree it is.

A new kind of condition is a subclass here, with its degrees, its SQL, its definition in a file,
and the conditions that it contains.
"""

import re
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

PRESENT = "present"
"""The first word of a basket's item, which any quantity meets."""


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

    def test_sql(self, cell: str) -> str:
        """Return a plain SQL test for a degree of a half or more."""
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

    def test_sql(self, cell: str) -> str:
        a, b, c, d = self.points
        limits = {">=": a if a == b else float(f"{a / 2 + b / 2:.15g}")}
        limits["<="] = d if c == d else float(f"{c / 2 + d / 2:.15g}")
        tests = [f"{cell} {sign} {limit!r}" for sign, limit in limits.items() if isfinite(limit)]
        return " AND ".join(tests) or f"{cell} IS NOT NULL"

    def contains(self, other: Condition) -> bool:
        if not isinstance(other, Between) or other.column != self.column:
            return False
        starts_first = np.less_equal(self.points[:2], other.points[:2]).all()
        return bool(starts_first and np.greater_equal(self.points[2:], other.points[2:]).all())

    def _definition(self) -> dict[str, Any]:
        return {"points": [point if isfinite(point) else None for point in self.points]}


@dataclass(frozen=True)
class Holding(Between):
    """A basket holds an item, or some quantity of it."""

    label: str = field(default="", compare=False)

    def __str__(self) -> str:
        name = self.label or self.column
        return name if self.term == PRESENT else f"{name} ({self.term})"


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
        return (
            f"CASE WHEN {cell} IS NULL THEN NULL WHEN {self.test_sql(cell)} THEN 1.0 ELSE 0.0 END"
        )

    def test_sql(self, cell: str) -> str:
        text, keys = f"TRIM(CAST({cell} AS TEXT))", list(self._codes)
        keys += [f"{key}.0" for key in keys if re.fullmatch(r"-?\d+", key)]  # if stored as a float
        if not self.cased:
            text = f"LOWER({text})"
            # SQLite lowers only ASCII letters.
            spellings = (own for key in keys for own in (key.upper(), key.title()))
            keys += [own.encode().lower().decode() for own in (*map(str, self.values), *spellings)]
        listed = ", ".join(map(sql_literal, dict.fromkeys(keys)))
        return f"{text} {'NOT IN' if self.negated else 'IN'} ({listed})"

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

    def test_sql(self, cell: str) -> str:
        return f"{cell} IS NULL"

    def _definition(self) -> dict[str, Any]:
        return {"missing": True}


def word_conditions(column: str, words: Partition) -> list[Condition]:
    """Return each of a column's words as a condition."""
    return [_of_term(column, term, words) for term in words.terms]


def word_condition(column: str, words: Partition, name: str) -> Condition:
    """Return the word that has a name, in any letter case."""
    return _of_term(column, words.terms[words.index(name)], words)


def _of_term(column: str, term: Term, words: Partition) -> Condition:
    if term.points is not None and (words.label or words.terms[0].name == PRESENT):
        return Holding(column, term.name, term.points, words.label)
    if term.points is not None:
        return Between(column, term.name, term.points)
    assert term.value is not None
    return Among(column, term.name, (term.value,), cased=words.cased)


def sql_literal(value: object) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).upper()
