"""What only a full reading shows, noted shard by shard and reported once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from hedgerow.model.phrases import counted
from hedgerow.tables.cells import ColumnPlan, Findings
from hedgerow.tables.parts import listed
from hedgerow.tables.spelling import INFINITE, TRUTHS

# Enough places to find the fault by, and few enough notices of one kind to be read.
EXAMPLES = 3
_MOST_NOTICES = 10
# Shards are compared by their categories. A column with more is too varied to give words.
_MOST_SPELLINGS = 1000
# These are read as missing before any code is tried, so a match would not show.
_NEVER_TRIED = INFINITE | {"", "nan"}


class Oddity(Enum):
    """A way of not fitting the table: what is counted, and the notice."""

    SHORT_ROW = (
        "row",
        "Found too few cells in {count} of {table} ({examples}). "
        "The last columns are missing there.",
    )
    NAMES_AGAIN = (
        "repeat",
        "Left out {count} of the column names in {table} ({examples}). "
        "Use `header=0` to read every line as data.",
    )
    STRAY_CELL = (
        "stray cell",
        "Read {count} in column {column!r} of {table} as missing ({examples}). "
        "Use `missing` for codes, or `categories` to keep the column as text.",
    )
    BOUND = (
        "cell",
        "Took the bound as the value for {count} in column {column!r} of {table} ({examples}). "
        "Use `missing` to leave them out, or `categories` to keep the column as text.",
    )
    OTHER_CHOICE = (
        "answer",
        "Left out a rare choice from {count} in column {column!r} of {table} ({examples}). "
        "Use `categories` to keep the column as text.",
    )


@dataclass(frozen=True)
class Stray:
    """The odd cells of one column or, when `column` is None, odd rows."""

    oddity: Oddity
    table: str
    column: str | None
    count: int
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Tidying:
    """The marks, codes and spellings that one column of one shard held."""

    column: str
    guessed_marks: frozenset[str]
    tried_codes: frozenset[str]
    matched_codes: frozenset[str]
    spellings: frozenset[str]
    merged: bool

    @classmethod
    def of(cls, column: str, plan: ColumnPlan, found: Findings) -> "Tidying":
        marks = {mark for mark in found.missing if isinstance(mark, str)}
        met = found.missing | {mark.lower() for mark in marks}
        given = {code.mark for code in plan.codes} | {""}
        spellings = () if found.spellings is None else found.spellings
        return cls(
            column,
            frozenset(mark for mark in marks if mark.lower() not in given),
            frozenset(code.written for code in plan.codes if code.mark not in _NEVER_TRIED),
            frozenset(code.written for code in plan.codes if met & {code.mark, code.number}),
            frozenset(spellings if len(spellings) <= _MOST_SPELLINGS else ()),
            found.merged,
        )


Strays = tuple[Stray | Tidying, ...]


def describe_strays(strays: Iterable[Stray], columns: Sequence[str]) -> list[str]:
    """Return notices that do not depend on where the table was cut."""
    groups: dict[tuple[Oddity, str | None, str], list[Stray]] = defaultdict(list)
    for stray in strays:
        groups[stray.oddity, stray.column, stray.table].append(stray)
    order = {name: position for position, name in enumerate([None, *columns])}
    notices: list[str] = []
    for oddity in Oddity:
        alike = [group for key, group in groups.items() if key[0] is oddity]
        alike.sort(key=lambda group: order.get(group[0].column, len(order)))
        notices += map(_describe, alike[:_MOST_NOTICES])
        if more := len(alike[_MOST_NOTICES:]):
            place = "more file" if alike[0][0].column is None else "more column"
            notices.append(f"The same goes for {counted(more, place)}.")
    return notices


def _describe(group: list[Stray]) -> str:
    count = sum(stray.count for stray in group)
    examples = [example for stray in group for example in stray.examples]
    first = group[0]
    noun, notice = first.oddity.value
    return notice.format(
        count=counted(count, noun),
        column=first.column,
        table=first.table,
        examples=some_of(examples, count),
    )


def some_of(examples: Sequence[str], count: int) -> str:
    """List the first few examples of `count` cases."""
    shown = list(examples[:EXAMPLES])
    return ", ".join([*shown, "..."] if count > len(shown) else shown)


def describe_marks(tidyings: Sequence[Tidying], columns: Sequence[str]) -> list[str]:
    marks = sorted({mark for tidying in tidyings for mark in tidying.guessed_marks})
    if not marks:
        return []
    marked = {tidying.column for tidying in tidyings if tidying.guessed_marks}
    return [
        f"Read {listed(marks)} as missing in {listed(name for name in columns if name in marked)}. "
        "Use `not_missing` to keep a mark."
    ]


def describe_unmatched(tidyings: Sequence[Tidying], explained: Collection[str]) -> list[str]:
    """Name the codes that matched no cell, but for those that have a notice already."""
    tried = {code for tidying in tidyings for code in tidying.tried_codes}
    matched = {code for tidying in tidyings for code in tidying.matched_codes}
    return [
        f'No cell matches `missing="{code}"`. Check how the table writes it.'
        for code in sorted(tried - matched - set(explained))
    ]


def merged_columns(tidyings: Iterable[Tidying], known: Mapping[str, set[str] | None]) -> set[str]:
    """Return the columns whose categories differ in case alone, among themselves or from words."""
    merged = set()
    spellings: dict[str, set[str]] = defaultdict(set)
    for tidying in tidyings:
        if tidying.spellings:
            spellings[tidying.column] |= tidying.spellings
        if tidying.merged:
            merged.add(tidying.column)
    for name, texts in spellings.items():
        # Python and polars spell a truth differently, and neither spelling is the user's.
        words = {word for word in known.get(name.casefold()) or () if word.lower() not in TRUTHS}
        if differ_in_case(texts | words):
            merged.add(name)
    return merged


def differ_in_case(texts: Collection[str]) -> bool:
    """Whether any two of some distinct texts differ only in letter case."""
    return len(set(map(str.lower, texts))) < len(texts)


def merge_notice(columns: Iterable[str]) -> str:
    return (
        f"Merged categories that differ only in letter case in {listed(columns)}. "
        "Use `keep_case=True` to keep them apart."
    )
