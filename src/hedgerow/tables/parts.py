"""What every format provides. A table is one or more parts, each cut into pieces."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model import phrases
from hedgerow.tables.limits import MAX_COLUMNS

BATCH_CELLS = 200_000
"""How many cells a reader holds as Python objects at a time: some 10 MB."""

# The columns to load, each with the type that its text will probably parse as.
Wanted = Mapping[str, type[pl.DataType]]


@dataclass(frozen=True)
class RawRows:
    """Rows as their format holds them, before any cell is interpreted."""

    frame: pl.DataFrame
    place: Callable[[int], str]
    """Where the user finds a row of the frame, such as "line 12"."""


class Piece(Protocol):
    """A picklable address of consecutive rows."""

    def load(self, wanted: Wanted) -> RawRows: ...


@dataclass(frozen=True)
class Part:
    """One file, sheet, query result or frame."""

    name: str
    columns: list[str]
    sample: dict[str, list[str]]
    """Cells from all over the part, for the columns that are stored as text."""
    size: int
    """Estimated bytes once read; 0 when there are no rows."""
    cut: Callable[[int | None], Sequence[Piece]]
    """Return pieces of about so many bytes once read, or as few as possible for None."""
    types: Mapping[str, pl.DataType] = field(default_factory=dict)
    """The types that the format declares. Categorical stands for any declared category."""
    sampled_whole: bool = False
    in_memory: bool = False
    decimal: str | None = "."
    """The decimal mark to presume when no number shows it."""
    unnamed: frozenset[str] = frozenset()
    """Columns to drop if they prove empty."""
    path: Path | None = None
    """The user's file that holds the rows, if they come from one."""
    typed: bool = False
    """Whether the format stores numbers as numbers, so that text of digits alone is a code."""
    mixed: frozenset[str] = frozenset()
    """Columns of a typed part whose text may stand for numbers all the same, as in 1, 2, "?"."""
    sampled_rows: int = 0
    """How many rows the sample is from. It may leave out their missing cells."""


def name_columns(labels: Iterable[object], table: str, notices: list[str]) -> list[str]:
    """Return a unique, non-empty name for each label."""
    given = [" ".join(str("" if label is None else label).splitlines()).strip() for label in labels]
    given = list(map(encodable, given))
    check_width(len(given), table)
    reserved = set(given)
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    renamed = []
    for position, label in enumerate(given, 1):
        name = stem = label or f"column_{position}"
        while name in names or (name != label and name in reserved):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[name] = None
        if label and name != label:
            renamed.append(name)
    if renamed:
        notices.append(f"Column names repeat in {table}. The repeats are called {listed(renamed)}.")
    return list(names)


def check_width(columns: int, table: str) -> None:
    if columns > MAX_COLUMNS:
        raise HedgerowError(
            f"{table} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep the columns that matter, with one row for each record."
        )


def encodable(text: str) -> str:
    """Spell out any lone surrogate, which UTF-8 cannot hold. Texts that differ still differ."""
    return text.encode(errors="backslashreplace").decode()


def no_rows(table: str) -> HedgerowError:
    return HedgerowError(
        f"There are no rows of data in {table}: it is empty, or holds only column names. "
        "Check the step that made it."
    )


def listed(names: Iterable[str]) -> str:
    """Return the first few names, quoted, for use in a sentence."""
    return phrases.listed(map(quoted, names), 5)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 50 else text[:47] + "...")


def cause(error: BaseException) -> str:
    """Return the first line of a library's complaint."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
