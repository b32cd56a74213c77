"""Deciding once, for the whole table, how each column is read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import polars as pl

from hedgerow.errors import HedgerowError, unknown
from hedgerow.model.cells import as_text
from hedgerow.tables.cells import Column, Kind
from hedgerow.tables.kinds import Sample, declared_kind
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.parts import Part, listed
from hedgerow.tables.spelling import MISSING, MISSING_NUMBER, parse_amount

Plan = dict[str, Column]

_SEARCH_BYTES = 16 << 20
_SEARCHED_CELLS = 1000
_CODE_HINT = "Kept {code} as a number in {{}}. If it means missing, use --missing {code}."
_GUESSES = {
    "codes": "Read {} as categories: the digits look like codes. Use --numbers to change that.",
    "mixed": "Read {} as categories: numbers are mixed with other text. "
    "Use --numbers to keep only the numbers.",
    "compact dates": "Read {} as dates, such as 20240131. Use --numbers to change that.",
    "comma": "Read {} with a decimal comma. Use --decimal to change that.",
    "thousands": "Read the commas in {} as thousands marks. Use --decimal comma to change that.",
    "unit": "Read {} as numbers, without the sign or unit. Use --categories to change that.",
    "marks": "Read marks such as ? and NA as missing in {}. Use --not-missing to keep a mark.",
    "NA": "Kept NA as a category in {}, among other two-letter codes. Use --missing NA to drop it.",
}

Known = Mapping[str, set[str] | None]
"""Columns that already have words, by case-folded name: their categories, or None for numbers.
A few rows cannot retype such a column, or make one of its categories a mark for a missing cell."""


class Planner:
    """A column's kind is judged over all parts, and its spelling in each part by itself."""

    def __init__(self, parts: Sequence[Part], options: ReadOptions, known: Known) -> None:
        self._known = known
        self._parts = parts
        self._options = options
        self._guesses: dict[str, dict[str, None]] = defaultdict(dict)
        self._given = frozenset(code.lower() for code in options.missing)
        kept = {mark.lower() for mark in options.not_missing}
        self._text_marks = (MISSING - kept) | self._given | {""}
        self._number_marks = (MISSING_NUMBER - kept) | self._given | {""}
        self._codes = _numeric_codes(options)
        self._samples = [self._sample(part) for part in parts]
        self._forced = self._forced_kinds()

    def plan(self, notices: list[str]) -> list[Plan]:
        """Return a plan for each part."""
        kinds = {name: self._kind(name) for name in self._parts[0].columns}
        for name in self._parts[0].unnamed:
            if kinds[name] is Kind.EMPTY:
                del kinds[name]
        plans = [
            self._plan_part(part, samples, kinds)
            for part, samples in zip(self._parts, self._samples, strict=True)
        ]
        notices += [
            _GUESSES.get(guess, guess).format(listed(names))
            for guess, names in self._guesses.items()
        ]
        return plans

    def _forced_kinds(self) -> dict[str, Kind]:
        options = self._options
        forced = dict(zip(options.baskets, (Kind.KEY, Kind.CATEGORY, Kind.NUMBER), strict=False))
        forced = dict.fromkeys(options.numbers, Kind.NUMBER) | forced
        forced = dict.fromkeys(options.categories, Kind.CATEGORY) | forced
        for name in forced:
            if name not in self._parts[0].columns:
                raise unknown("column", name, self._parts[0].columns)
        return forced

    def _sample(self, part: Part) -> dict[str, Sample]:
        samples = {name: Sample(cells, self._number_marks) for name, cells in part.sample.items()}
        # A column that is empty in the sample may be filled elsewhere, so look until it is.
        empty = [name for name, sample in samples.items() if not sample.counts]
        for piece in part.cut(_SEARCH_BYTES) if empty and not part.sampled_whole else ():
            for column in piece.load(dict.fromkeys(empty, pl.String)).frame:
                cells = as_text(column.alias("")).drop_nulls().unique(maintain_order=True)
                found = Sample(cells.head(_SEARCHED_CELLS), self._number_marks)
                if found.counts or found.marked:
                    samples[column.name] = found
            if not (empty := [name for name in empty if not samples[name].counts]):
                break
        return samples

    def _kind(self, name: str) -> Kind:
        if name in self._forced:
            return self._forced[name]
        if self._known.get(name.casefold()):
            return Kind.CATEGORY
        kinds = {declared_kind(part.types[name]) for part in self._parts if name in part.types}
        samples = [
            samples[name]
            for part, samples in zip(self._parts, self._samples, strict=True)
            if name not in part.types
        ]
        if samples:
            cells = chain.from_iterable(sample.counts.elements() for sample in samples)
            kind, guess = (samples[0] if len(samples) == 1 else Sample(cells, frozenset())).judge()
            words = {mark.lower() for sample in samples for mark in sample.marked}
            if kind is Kind.EMPTY and not kinds and words - self._text_marks:
                kind = Kind.CATEGORY
            kinds.add(kind)
            if guess:
                self._guesses[guess][name] = None
        kinds.discard(Kind.EMPTY)
        if len(kinds) > 1:
            return Kind.DATE if kinds == {Kind.DATE, Kind.OTHER} else Kind.CATEGORY
        return kinds.pop() if kinds else Kind.EMPTY

    def _plan_part(self, part: Part, samples: dict[str, Sample], kinds: dict[str, Kind]) -> Plan:
        numeric = [name for name in kinds if kinds[name] is Kind.NUMBER and name in samples]
        shown = {name: _shown_decimal(samples[name]) for name in numeric}
        marks = Counter(mark for mark in shown.values() if mark)
        usual = marks.most_common(1)[0][0] if len(marks) == 1 else part.decimal
        plan = {}
        for name, kind in kinds.items():
            column = Column(kind, self._number_marks, self._codes)
            if name in shown:
                decimal = self._options.decimal or shown[name] or usual
                column = self._number(name, replace(column, decimal=decimal), samples[name], marks)
            elif kind in (Kind.CATEGORY, Kind.KEY):
                column = replace(column, marks=self._category_marks(name, samples.get(name)))
            plan[name] = column
        return plan

    def _number(self, name: str, column: Column, sample: Sample, shown: Counter[str]) -> Column:
        code = sample.missing_code()
        if code and code not in self._codes and str(code) not in self._options.not_missing:
            self._guesses[_CODE_HINT.format(code=code)][name] = None
        if sample.plain and sample.whole:
            return replace(column, parse_as=pl.Int64)
        if sample.plain and column.decimal == ".":
            return replace(column, parse_as=pl.Float64)
        if sample.unit:
            self._guesses["unit"][name] = None
        if self._options.decimal is None and not sample.whole:
            if column.decimal == ",":
                self._guesses["comma"][name] = None
            elif column.decimal and not shown and any("," in cell for cell in sample.amounts):
                self._guesses["thousands"][name] = None
        return replace(column, unit=sample.unit)

    def _category_marks(self, name: str, sample: Sample | None) -> frozenset[str]:
        categories = {value.lower() for value in self._known.get(name.casefold()) or ()}
        marks = self._text_marks - (categories - self._given)
        if sample is None:
            return marks
        guessed = marks - self._given
        two_letters = len(sample.counts) > 1 and all(map(_is_two_capitals, sample.counts))
        if two_letters and "NA" in sample.marked and "na" in guessed:
            self._guesses["NA"][name] = None
            marks -= {"na"}
        if any(mark.lower() in marks & guessed for mark in sample.marked):
            self._guesses["marks"][name] = None
        return marks


def _is_two_capitals(cell: str) -> bool:
    return bool(re.fullmatch("[A-Z]{2}", cell))


def _shown_decimal(sample: Sample) -> str | None:
    """Return the decimal mark that most of a column's unambiguous numbers have."""
    if sample.whole:
        return None
    if sample.plain:
        amounts: Iterable = filter(None, map(parse_amount, sample.counts))
        return "." if any(len(amount.values) == 1 for amount in amounts) else None
    votes = Counter(
        mark for a in sample.amounts.values() if len(a.values) == 1 for mark in a.values
    )
    return votes.most_common(1)[0][0] if votes else None


def _numeric_codes(options: ReadOptions) -> tuple[float, ...]:
    amounts = [amount for code in options.missing if (amount := parse_amount(code))]
    return tuple(
        amount.values.get(options.decimal or ".", next(iter(amount.values.values())))
        for amount in amounts
        if not amount.unit
    )


def check_same_columns(parts: Sequence[Part]) -> None:
    first = parts[0]
    for part in parts[1:]:
        if differing := sorted(set(first.columns) ^ set(part.columns)):
            raise HedgerowError(
                f"{first.name} and {part.name} cannot be one table: only one of them has "
                f"{listed(differing)}. Give files with the same columns."
            )
