"""Deciding once, for the whole table, how each column is read."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from hedgerow.errors import HedgerowError, unknown
from hedgerow.model.words import find_column
from hedgerow.tables import choices, guesses
from hedgerow.tables.cells import AmbiguousNumber, ColumnPlan, Kind
from hedgerow.tables.epochs import epoch_of, plausible_years
from hedgerow.tables.kinds import ColumnSample, declared_kind
from hedgerow.tables.marks import Marks
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.parts import Part, listed
from hedgerow.tables.samples import SEARCH_BYTES, Samples
from hedgerow.tables.spelling import MISSING, MISSING_NUMBER
from hedgerow.tables.strays import differ_in_case

Plan = dict[str, ColumnPlan]

Known = Mapping[str, set[str] | None]
"""Columns that already have words, by case-folded name: their categories, or None for numbers.
A few rows cannot retype such a column, or make one of its categories a mark for a missing cell."""


class Planner:
    """A column's kind is judged over all parts, and its spelling in each part by itself."""

    def __init__(
        self, parts: Sequence[Part], options: ReadOptions, marks: Marks, known: Known
    ) -> None:
        self._parts = parts
        self._options = options
        self._marks = marks
        self._known = known
        self._guesses: dict[str, dict[str, None]] = defaultdict(dict)
        self._forced = self._forced_kinds()
        self._samples = Samples(parts, marks)

    def plan(self, notices: list[str]) -> list[Plan]:
        """Return a plan for each part."""
        kinds = {name: self._kind(name) for name in self._parts[0].columns}
        for name in self._parts[0].unnamed:
            if kinds[name] is Kind.EMPTY:
                del kinds[name]
        cased = {name for name, kind in kinds.items() if self._keeps_case(name, kind)}
        plans = [
            self._plan_part(part, samples, kinds, cased)
            for part, samples in zip(self._parts, self._samples.by_part, strict=True)
        ]
        guessed = {name: kind for name, kind in kinds.items() if name not in self._forced}
        keys = [name for name in kinds if self._is_key(name)]
        for name, kind in guessed.items():
            if kind is Kind.NUMBER and name not in keys and not self._has_numeric_words(name):
                self._plan_as_dates(name, plans)
        for name, kind in guessed.items():
            if kind is Kind.CATEGORY and self._may_hold_answers(name):
                self._plan_answers(name, plans)
        for plan in plans:
            plan.update({name: _as_key(plan[name]) for name in keys})
        notices += [guess.format(listed(names)) for guess, names in self._guesses.items()]
        return plans

    def _is_key(self, name: str) -> bool:
        return find_column(name, self._options.keys) is not None

    def _plan_as_dates(self, name: str, plans: list[Plan]) -> None:
        """Change a numeric column's plans, if both its name and its values say it holds dates."""
        if not (years := plausible_years(name)):
            return
        try:
            samples = sampled_values(name, self._parts, plans)
        except AmbiguousNumber:  # Reading the rows will report it, with its line.
            return
        if epoch := epoch_of(pl.concat(cells.cast(pl.Float64) for cells in samples), years):
            self._note(guesses.numbers_as_dates(epoch.description), name)
            for plan in plans:
                plan[name] = replace(plan[name], kind=Kind.DATE, epoch=epoch)

    def _may_hold_answers(self, name: str) -> bool:
        if self._options.names_basket_columns or self._is_declared_category(name):
            return False
        return self._samples.is_text_throughout(name)

    def _plan_answers(self, name: str, plans: list[Plan]) -> None:
        """Give each choice of a list, and a box that is ticked or blank, a column of truths."""
        if found := self._choices(name):
            self._note(guesses.CHOICES, name)
            for plan in plans:
                whole = plan[name] if self._is_key(name) else plan.pop(name)
                for choice in found:
                    if not find_column(choice.name, plan):
                        plan[choice.name] = replace(whole, kind=Kind.BOOLEAN, choice=choice)
        elif self._is_tick_box(name):
            self._note(guesses.TICKS, name)
            for plan in plans:
                plan[name] = replace(plan[name], kind=Kind.BOOLEAN, is_tick=True)

    def _choices(self, name: str) -> list[choices.Choice]:
        if self._known.get(name.casefold()):
            return []
        earlier = choices.known_choices(name, self._known)
        if self._is_key(name) and not earlier:
            return []
        return choices.choices_of(name, self._samples.pooled(name).counts, earlier)

    def _is_tick_box(self, name: str) -> bool:
        if self._is_key(name) or not choices.is_tick_box(name, self._samples.pooled(name).counts):
            return False
        if known := self._known.get(name.casefold()):
            return known == {"True", "False"}
        return self._samples.has_blanks(name)

    def _note(self, guess: str, name: str) -> None:
        self._guesses[guess][name] = None

    def _forced_kinds(self) -> dict[str, Kind]:
        options, columns = self._options, self._parts[0].columns

        def column(name: str) -> str:
            if (found := find_column(name, columns)) is None:
                raise unknown("column", name, columns)
            return found

        numbers = dict.fromkeys(map(column, options.numbers), Kind.NUMBER)
        categories = dict.fromkeys(map(column, options.categories), Kind.CATEGORY)
        forced = numbers | categories
        if options.names_basket_columns:
            keys, item, quantity = options.basket_columns(columns)
            roles = {column(item): Kind.CATEGORY}
            if quantity:
                roles[column(quantity)] = Kind.NUMBER
            for key in map(column, keys):
                # A key that has a type of its own needs no tidying.
                if any(key in part.sample for part in self._parts):
                    roles[key] = Kind.KEY
            for name, kind in roles.items():
                if not isinstance(self._parts[0].types.get(name), pl.List):  # A list stays one.
                    forced[name] = kind
        return forced

    def _is_declared_category(self, name: str) -> bool:
        return any(map(_is_categorical, self._declared(name)))

    def _declared(self, name: str) -> list[pl.DataType]:
        return [part.types[name] for part in self._parts if name in part.types]

    def _kind(self, name: str) -> Kind:
        if name in self._forced:
            return self._forced[name]
        if self._known.get(name.casefold()):
            return Kind.CATEGORY
        kinds = {declared_kind(dtype) for dtype in self._declared(name) if dtype != pl.String}
        if any(part.types.get(name, pl.String) == pl.String for part in self._parts):
            kinds.add(self._kind_of_text(name, kinds - {Kind.EMPTY}))
        kinds.discard(Kind.EMPTY)
        if len(kinds) <= 1:
            return kinds.pop() if kinds else Kind.EMPTY
        if kinds == {Kind.DATE, Kind.OTHER}:
            return Kind.DATE
        if Kind.NUMBER in kinds:
            self._note(guesses.FILES_DIFFER, name)
        return Kind.CATEGORY

    def _kind_of_text(self, name: str, elsewhere: set[Kind]) -> Kind:
        """Judge the parts that hold a column as text, given its declared kinds in the others."""
        sample = self._samples.pooled(name)
        declared = pl.String in self._declared(name)
        if not sample.counts:
            # Words such as "none" mean missing only beside numbers.
            words = set(map(str.lower, sample.marked)) - self._marks.of(name, MISSING)
            if elsewhere or self._has_numeric_words(name):
                return Kind.EMPTY
            return Kind.CATEGORY if words or declared else Kind.EMPTY
        if self._has_numeric_words(name) and sample.mostly_numbers:
            return Kind.NUMBER
        kind, guess = sample.judge()
        typed = all(part.typed for part in self._parts)
        if kind is Kind.NUMBER:
            mixed = elsewhere or any(name in part.mixed for part in self._parts)
            codes = typed and sample.digits_only and not mixed
            if declared or codes:
                kind, guess = Kind.CATEGORY, guesses.STORED_AS_TEXT
            elif typed:
                guess = guesses.TEXT_AS_NUMBERS
        elif kind is Kind.BOOLEAN and declared:
            kind = Kind.CATEGORY
        if guess:
            self._note(guess, name)
        return kind

    def _has_numeric_words(self, name: str) -> bool:
        return name.casefold() in self._known and self._known[name.casefold()] is None

    def _keeps_case(self, name: str, kind: Kind) -> bool:
        if self._options.keep_case:
            return True
        if kind is not Kind.CATEGORY:
            return False
        if self._is_declared_category(name):
            return True
        if known := self._known.get(name.casefold()):
            return differ_in_case(known)
        # Where case is all that varies, it is the meaning. Unsampled rows may vary in it too.
        sample = self._samples.pooled(name)
        marks = self._marks.of(name, MISSING)
        spellings = [*sample.counts, *(mark for mark in sample.marked if mark.lower() not in marks)]
        if len(set(map(str.lower, spellings))) != 1:
            return False
        return len(spellings) > 1 or not all(part.sampled_whole for part in self._parts)

    def _plan_part(
        self, part: Part, samples: dict[str, ColumnSample], kinds: dict[str, Kind], cased: set[str]
    ) -> Plan:
        numeric = [name for name in kinds if kinds[name] is Kind.NUMBER and name in samples]
        shown = {mark for name in numeric if (mark := samples[name].decimal)}
        usual = min(shown) if len(shown) == 1 else part.decimal
        plan = {}
        for name, kind in kinds.items():
            column = ColumnPlan(
                kind,
                self._marks.of(name, MISSING_NUMBER),
                self._marks.given(name),
                self._options.decimal or ".",
                keep_case=name in cased,
            )
            if kind is Kind.NUMBER and name in samples:
                decimal = self._options.decimal or samples[name].decimal or usual
                column = replace(column, decimal=decimal)
                column = self._number(name, column, samples[name], bool(shown))
            elif kind in (Kind.CATEGORY, Kind.KEY):
                column = replace(column, marks=self._category_marks(name, part, samples.get(name)))
            plan[name] = column
        return plan

    def _number(
        self, name: str, column: ColumnPlan, sample: ColumnSample, decimal_shown: bool
    ) -> ColumnPlan:
        code = sample.missing_code()
        given = [own.number for own in column.codes]
        if code and code not in given and str(code) not in self._marks.kept(name):
            self._note(guesses.code_kept(code), name)
        if sample.plain and sample.whole:
            return replace(column, parse_as=pl.Int64)
        if sample.plain and column.decimal == ".":
            return replace(column, parse_as=pl.Float64)
        if sample.unit:
            self._note(guesses.UNIT, name)
        if self._options.decimal is None and not sample.whole:
            commas = any("," in cell for cell in sample.amounts)
            if column.decimal == ",":
                self._note(guesses.DECIMAL_COMMA, name)
            elif column.decimal and commas and not decimal_shown:
                self._note(guesses.THOUSANDS, name)
        return replace(column, unit=sample.unit)

    def _category_marks(self, name: str, part: Part, sample: ColumnSample | None) -> frozenset[str]:
        if name in part.types and _is_categorical(part.types[name]):
            return self._marks.of(name, frozenset({""}))
        categories = {value.lower() for value in self._known.get(name.casefold()) or ()}
        usual = MISSING - categories if categories else MISSING
        if sample and "NA" in sample.marked and _are_two_letter_codes(sample):
            without_na = self._marks.of(name, usual - {"na"})
            if without_na != self._marks.of(name, usual):
                self._note(guesses.NA_KEPT, name)
            return without_na
        return self._marks.of(name, usual)


def sampled_values(name: str, parts: Sequence[Part], plans: Sequence[Plan]) -> list[pl.Series]:
    """Return some of a column's values: each part's sampled text, and both ends of a typed part."""
    samples = []
    for part, plan in zip(parts, plans, strict=True):
        found = [pl.Series(part.sample[name], dtype=pl.String)] if name in part.sample else []
        if part.typed or not any(part.sample.get(name, ())):
            pieces = part.cut(SEARCH_BYTES)
            ends = pieces if len(pieces) <= 2 else [pieces[0], pieces[-1]]
            for piece in ends:
                found.append(piece.load({name: pl.String}).frame.get_column(name).alias(""))
        samples += [plan[name].convert(cells)[0] for cells in found]
    return samples


def _as_key(column: ColumnPlan) -> ColumnPlan:
    if column.kind in (Kind.CATEGORY, Kind.EMPTY):
        return ColumnPlan(Kind.KEY, frozenset({""}))
    return replace(column, codes=(), marks=column.marks & MISSING_NUMBER)


def _is_categorical(dtype: pl.DataType) -> bool:
    return dtype in (pl.Categorical, pl.Enum)


def _are_two_letter_codes(sample: ColumnSample) -> bool:
    return len(sample.counts) > 1 and all(re.fullmatch("[A-Z]{2}", cell) for cell in sample.counts)


def check_same_columns(parts: Sequence[Part]) -> None:
    first = parts[0]
    for part in parts[1:]:
        if differing := sorted(set(first.columns) ^ set(part.columns)):
            raise HedgerowError(
                f"{first.name} and {part.name} cannot be one table: only one of them has "
                f"{listed(differing)}. Give files with the same columns."
            )
