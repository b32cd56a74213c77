"""New rows, read as those were that some rules came from."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from hedgerow.arithmetic import TNORMS
from hedgerow.errors import HedgerowError, unknown
from hedgerow.mining.firing import Firing
from hedgerow.model.calendar import calendar_source
from hedgerow.model.cells import OTHER_CATEGORY, as_codes
from hedgerow.model.conditions import Condition, Missing
from hedgerow.model.words import Vocabulary, find_column
from hedgerow.run.baskets import BasketTable
from hedgerow.run.options import Options
from hedgerow.run.run import Run
from hedgerow.run.table import Table
from hedgerow.run.view import CalendarPart

DEGREES_AT_ONCE = 2_000_000
"""Rows are scored in slices of so many degrees, however many rules there are."""


@dataclass(frozen=True)
class Premises:
    """The conditions of some rules: all that is needed to say which rows they cover."""

    rules: Sequence[Sequence[Condition]]
    words: Vocabulary
    tnorm: str = "product"

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(part.column for rule in self.rules for part in rule))

    def source_of(self, column: str) -> tuple[str, str | None]:
        """Return the table's column that one is read from, and which part of its dates, if any."""
        return (column, None) if column in self.words.columns else calendar_source(column)

    def degrees(self, frame: pl.DataFrame) -> np.ndarray:
        """Return rules by rows, with NaN where a rule needs a cell that is missing."""
        firing = Firing(frame, TNORMS.index(self.tnorm))
        degrees = np.empty((len(self.rules), frame.height))
        for own, rule in zip(degrees, self.rules, strict=True):
            own[:] = np.where(firing.known(rule), firing.strength(rule), np.nan)
        return degrees

    def notes(self, frame: pl.DataFrame) -> pl.Series:
        """Say, for each row, which cells are missing or hold a category that has no word."""
        valued = {p.column for rule in self.rules for p in rule if not isinstance(p, Missing)}
        marks = {}
        for name in filter(valued.__contains__, self.columns):
            cells, words = frame.get_column(name).alias(""), self.words.columns.get(name)
            marks[f"{name} is missing"] = cells.is_null()
            if words and words.crisp:
                is_new = as_codes(cells, words.code_of) == OTHER_CATEGORY
                marks[f"{name} is new"] = pl.Series(is_new)
        texts = [
            pl.when(pl.lit(mask)).then(pl.lit(text)) for text, mask in marks.items() if mask.any()
        ]
        if not texts:
            return pl.repeat(None, frame.height, dtype=pl.String, eager=True)
        return pl.select(
            pl.concat_str(texts, separator="; ", ignore_nulls=True).replace("", None)
        ).to_series()


@dataclass(frozen=True)
class NewRows:
    """An open table that has the columns of some premises."""

    run: Run
    premises: Premises
    kept: list[str]
    """Further columns, which are handed on as they are."""

    @classmethod
    @contextmanager
    def open(
        cls, table: object, options: Options, premises: Premises, keep: Sequence[str] = ()
    ) -> Iterator["NewRows"]:
        sources = list(dict.fromkeys(premises.source_of(name)[0] for name in premises.columns))
        # Kept columns are read verbatim, unless a rule needs them too.
        named = [name.strip() for text in keep for name in (text, *text.split(","))]
        verbatim = tuple(name for name in named if not find_column(name, sources))
        options = replace(options, reading=replace(options.reading, keys=verbatim))
        only = () if premises.words.baskets else sources
        with Run.open(table, options, only=only, kept=keep) as run:
            keys = run.table.baskets.keys if isinstance(run.table, BasketTable) else []
            yield cls(run, premises, run.kept or keys)

    def each(self, job: Callable[[pl.DataFrame], Any], also: Sequence[str] = ()) -> Iterator[Any]:
        """Run a job on each slice of the rows, in order. It gets the premises' and kept columns."""
        table, columns = self.run.table, [*self.premises.columns, *also]
        blanks = {}
        if isinstance(table, Table):
            blanks = {name: source for name in columns if (source := self._place(table, name))}
            columns = [blanks.get(name, name) for name in columns] or list(table.view.names)[:1]
        size = max(DEGREES_AT_ONCE // max(len(self.premises.rules), 1), 1)
        work = partial(_in_slices, job, blanks, size)
        columns = list(dict.fromkeys(columns + self.kept))
        for results in table.each(work, "Scoring rows", columns, is_first_look=True):
            yield from results

    def _place(self, table: Table, name: str) -> str | None:
        """Make a column readable under its name, or return the column of no dates that it needs."""
        source, part = self.premises.source_of(name)
        if (found := find_column(source, table.view.names)) is None:
            raise unknown("column", source, table.source.columns)
        own = table.view.names[found]
        if part is None:
            table.view.names[name] = own
            return None
        clock = table.source.clocks.get(own)
        if clock is None:
            return found
        if part not in clock.parts and part != "hour":
            raise HedgerowError(
                clock.doubt or f"The rules need the {name}, which it does not give."
            )
        # A few rows may all be from midnight.
        table.calendar[name] = CalendarPart(own, replace(clock, parts=(*clock.parts, part)), part)
        return None


def _in_slices(
    job: Callable[[pl.DataFrame], Any],
    blanks: dict[str, str],
    size: int,
    frame: pl.DataFrame,
    _: int,
) -> list[Any]:
    for name, source in blanks.items():
        cells = frame.get_column(source)
        if cells.null_count() < len(cells):
            raise HedgerowError(f"The rules need the {name}, but {source!r} holds no dates.")
        frame = frame.hstack([cells.alias(name)])
    return [job(rows) for rows in frame.iter_slices(size)]
