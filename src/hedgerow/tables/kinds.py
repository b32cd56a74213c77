"""Judging from a sample whether a column holds numbers, truths, dates or categories."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import polars as pl

from hedgerow.tables.cells import Kind
from hedgerow.tables.spelling import CURRENCY, DATE_OR_TIME, INFINITE, TRUTHS, Amount, parse_amount

_WHOLE = re.compile(r"(?:[-+]?[0-9]{1,18}\n)*+")
_PLAIN = re.compile(r"(?:[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?\n)*+")
_PADDED = re.compile(r"^(?:0[0-9]+|[0-9]{19,})$", re.M)
_COMPACT_DATES = re.compile(r"(?:(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\n)++")
_CODE = re.compile(r"[A-Za-z]+[-_]?[0-9]+[A-Za-z]*|[0-9]+[A-Za-z]+")
_SENTINEL = re.compile(r"^(-200|-9{2,6})(?:[.,]0+)?$", re.M)
_STRAY_SHARE = 0.05
_JUDGED_CELLS = 300


class Sample:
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
        apart = all(max(amount.values.values()) > code / 4 for amount in amounts)
        return code if apart and sum(self.counts[cell] for cell in same) > 2 else None

    def judge(self) -> tuple[Kind, str | None]:
        """Return the kind and, if it is a guess that matters, the reason for it."""
        if not self.counts:
            return Kind.EMPTY, None
        if self._are_codes():
            return Kind.CATEGORY, "codes"
        if self._all_match(_COMPACT_DATES):
            return Kind.DATE, "compact dates"
        if self.plain or self._all_match(_PLAIN):
            return Kind.NUMBER, None
        if self._share(cell for cell in self.judged if cell.lower() in TRUTHS) > 1 - _STRAY_SHARE:
            return Kind.BOOLEAN, None
        if self._share(filter(DATE_OR_TIME.fullmatch, self.judged)) > 0.8:
            return Kind.DATE, None
        return self._numbers_or_categories()

    def _numbers_or_categories(self) -> tuple[Kind, str | None]:
        numbers = {c for c, amount in self.amounts.items() if amount.unit in ("", self.unit)}
        words = [c for c in self.judged if c not in numbers and c.lower() not in INFINITE]
        share = self._share(words)
        # "C536379" among "536365" is not a slip: the whole column holds codes.
        codes = sum(bool(_CODE.fullmatch(word)) for word in words) > 3 and not any(
            "." in number or "," in number for number in numbers
        )
        rare = share <= _STRAY_SHARE or (
            sum(self.counts[w] for w in words) == 1 and len(numbers) > 2
        )
        # A word such as "refused" may be frequent, but unlike "5 or more" it is among many values.
        few = len(words) <= 3 and len(numbers) >= 10
        if (rare or few) and not codes:
            return Kind.NUMBER, None
        guess = "mixed" if self._share(self.amounts) >= 0.5 else None
        # Text that never repeats has no categories to unite, and looking for them is slow.
        unique = len(set(map(str.lower, self.counts))) == self.counts.total() > _JUDGED_CELLS
        return Kind.KEY if unique else Kind.CATEGORY, guess

    def _are_codes(self) -> bool:
        """Whether digits have leading zeros, or are too many for a number, and not by a slip."""
        padded = [cell for cell in _PADDED.findall(self._joined) if cell in self.counts]
        if not padded:
            return False
        digits = [cell for cell in self.counts if cell.isdigit()]
        if len(digits) < 0.9 * len(self.counts):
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
