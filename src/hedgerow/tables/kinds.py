"""Judging from a sample whether a column holds numbers, truths, dates or categories."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import polars as pl

from hedgerow.tables import guesses
from hedgerow.tables.cells import Kind
from hedgerow.tables.spelling import (
    CURRENCY,
    DATE_OR_TIME,
    INFINITE,
    RANGE,
    TRUTHS,
    Amount,
    bound_fits,
    parse_amount,
    parse_bound,
)

_WHOLE = re.compile(r"(?:[-+]?[0-9]{1,18}\n)*+")
_PLAIN = re.compile(r"(?:[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?\n)*+")
_PADDED = re.compile(r"^(?:0[0-9]+|[0-9]{19,})$", re.M)
_COMPACT_DATES = re.compile(r"(?:(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\n)++")
_CODE = re.compile(r"[A-Za-z]+[-_]?[0-9]+[A-Za-z]*|[0-9]+[A-Za-z]+")
_SENTINEL = re.compile(r"^(-200|-9{2,6})(?:[.,]0+)?$", re.M)

# Slips of the hand are rarer than this. Anything more common is part of the column's design.
_STRAY_SHARE = 0.05
# Enough distinct cells to measure that share, and few enough to parse in Python.
_JUDGED_CELLS = 300
# Dates are typed in so many ways that a column of them has more misfits than one of numbers.
_DATE_SHARE = 0.8
# A measure has many values beside a few words, such as "refused". A scale of answers has not.
_MANY_NUMBERS, _FEW_WORDS = 10, 3
# Codes of digits may have a few with a letter among them.
_DIGIT_SHARE = 0.9
# Once or twice, a number such as -999 may be a true value.
_SENTINEL_REPEATS = 3
# A code lies far out: at least this many times as far below zero as any true value.
_SENTINEL_GAP = 4


class ColumnSample:
    """The sampled cells of one column."""

    def __init__(self, cells: Iterable[str], marks: frozenset[str]) -> None:
        self.counts = Counter(map(str.strip, cells))
        del self.counts[""]
        self.marked: list[str] = []
        # One match over all the cells settles most columns, which keeps wide tables quick.
        self._joined = "\n".join([*self.counts, ""])
        self.plain = self._all_match(_PLAIN)
        if not self.plain:
            self.marked = [cell for cell in self.counts if cell.lower() in marks]
            for cell in self.marked:
                del self.counts[cell]
            self._joined = "\n".join([*self.counts, ""])

    @property
    def whole(self) -> bool:
        return self._all_match(_WHOLE)

    @cached_property
    def amounts(self) -> dict[str, Amount]:
        return {cell: amount for cell in self.judged if (amount := parse_amount(cell))}

    @cached_property
    def bounds(self) -> dict[str, Amount]:
        return {cell: bound for cell in self.judged if (bound := parse_bound(cell))}

    @property
    def digits_only(self) -> bool:
        return self.plain and all(map(str.isdigit, self.counts))

    @property
    def mostly_numbers(self) -> bool:
        return self.plain or self._share(self.amounts | self.bounds) >= 0.5

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark that most of the unambiguous numbers have."""
        if self.whole:
            return None
        if self.plain:
            amounts = filter(None, map(parse_amount, self.counts))
            return "." if any(len(amount.values) == 1 for amount in amounts) else None
        read = (self.amounts | self.bounds).values()
        votes = Counter(mark for one in read if len(one.values) == 1 for mark in one.values)
        return votes.most_common(1)[0][0] if votes else None

    @cached_property
    def judged(self) -> list[str]:
        """The distinct cells, thinned evenly if they are many."""
        return list(self.counts)[:: 1 + len(self.counts) // _JUDGED_CELLS]

    @cached_property
    def unit(self) -> str:
        """The sign or unit that most of the numbers carry."""
        if self.plain:
            return ""
        units = Counter(amount.unit for amount in self.amounts.values())
        # A currency sign, unlike a unit, means the same whether or not it is written.
        if all(map(CURRENCY.fullmatch, filter(None, units))):
            del units[""]
        return max(units, key=lambda unit: (units[unit], unit), default="")

    def missing_code(self) -> int | None:
        """Return a repeated number such as -999 that lies far below all the others."""
        if not (match := _SENTINEL.search(self._joined)):
            return None
        code = int(match[1])
        negatives = [cell for cell in self.counts if cell.startswith("-")]
        same = [cell for cell in negatives if _SENTINEL.fullmatch(cell) and match[1] in cell]
        amounts = filter(None, map(parse_amount, set(negatives) - set(same)))
        apart = all(max(amount.values.values()) > code / _SENTINEL_GAP for amount in amounts)
        repeated = sum(self.counts[cell] for cell in same) >= _SENTINEL_REPEATS
        return code if apart and repeated else None

    def judge(self) -> tuple[Kind, str | None]:
        """Return the kind and, if it is a guess that matters, its notice."""
        if not self.counts:
            return Kind.EMPTY, None
        if self._are_codes():
            return Kind.CATEGORY, guesses.CODES
        if self._all_match(_COMPACT_DATES):
            return Kind.DATE, guesses.COMPACT_DATES
        if self.plain or self._all_match(_PLAIN):
            return Kind.NUMBER, None
        if self._share(cell for cell in self.judged if cell.lower() in TRUTHS) > 1 - _STRAY_SHARE:
            return Kind.BOOLEAN, None
        dates = self._share(filter(DATE_OR_TIME.fullmatch, self.judged))
        if dates > _DATE_SHARE:
            return Kind.DATE, guesses.MOSTLY_DATES if dates < 1 else None
        if self._are_numbers():
            return Kind.NUMBER, None
        guess = guesses.MIXED if self._share(self.amounts) >= 0.5 else None
        # Text that never repeats has no categories to unite, and looking for them is slow.
        cells = self.counts.total()
        unique = cells > _JUDGED_CELLS and len(set(map(str.lower, self.counts))) == cells
        return Kind.KEY if unique else Kind.CATEGORY, guess

    def _are_numbers(self) -> bool:
        """Whether the cells that are not numbers are few enough to be read as missing."""
        numbers = {c for c, amount in self.amounts.items() if amount.unit in ("", self.unit)}
        words = [c for c in self.judged if c not in numbers and c.lower() not in INFINITE]
        if not numbers:
            return not words
        # Bounds cap a scale of exact numbers. Beside ranges, or on their own, they name classes.
        bounds = {cell for cell, bound in self.bounds.items() if bound_fits(bound, self.unit)}
        if len(bounds) < len(numbers) and not any(map(RANGE.search, words)):
            words = [word for word in words if word not in bounds]
        # "C536379" among "536365" is not a slip: the whole column holds codes.
        whole = not any("." in number or "," in number for number in numbers)
        if whole and len(list(filter(_CODE.fullmatch, words))) > _FEW_WORDS:
            return False
        if self._share(words) <= _STRAY_SHARE:
            return True
        if sum(self.counts[word] for word in words) == 1:  # A slip in a short table.
            return len(numbers) > 2
        return len(words) <= _FEW_WORDS and len(numbers) >= _MANY_NUMBERS

    def _are_codes(self) -> bool:
        """Whether digits have leading zeros, or are too many for a number, and not by a slip."""
        padded = [cell for cell in _PADDED.findall(self._joined) if cell in self.counts]
        if not padded:
            return False
        digits = [cell for cell in self.counts if cell.isdigit()]
        if len(digits) < _DIGIT_SHARE * len(self.counts):
            return False
        usual = sum(self.counts[cell] for cell in padded) > _STRAY_SHARE * self.counts.total()
        return usual or len(set(map(len, digits))) == 1

    def _share(self, cells: Iterable[str]) -> float:
        return sum(self.counts[c] for c in cells) / sum(self.counts[c] for c in self.judged)

    def _all_match(self, pattern: re.Pattern[str]) -> bool:
        return self._joined.count("\n") == len(self.counts) and bool(
            pattern.fullmatch(self._joined)
        )


def declared_kind(dtype: pl.DataType) -> Kind:
    if dtype.is_numeric():
        return Kind.NUMBER
    if dtype == pl.Boolean:
        return Kind.BOOLEAN
    if dtype in (pl.Categorical, pl.Enum):
        return Kind.CATEGORY
    return Kind.EMPTY if dtype == pl.Null else Kind.OTHER
