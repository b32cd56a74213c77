"""What rules and models both do with new rows."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from hedgerow.api.result import Result
from hedgerow.api.signatures import spelt_out
from hedgerow.errors import HedgerowError
from hedgerow.keywords import Names, TableKeywords
from hedgerow.run import applying
from hedgerow.run.checks import texts
from hedgerow.run.new_rows import NewRows, Premises
from hedgerow.run.options import Options
from hedgerow.run.sql import TableName
from hedgerow.storage import exports
from hedgerow.storage.files import PathLike, destination, replacing

MOST_DEGREES = 1_000_000_000
"""Eight gigabytes."""


class Applicable(Result):
    """Rules that can be set to work on a table which has the columns of their conditions."""

    @spelt_out
    def apply(
        self, table: object, *, keep: Names = (), **options: Unpack[TableKeywords]
    ) -> pl.DataFrame:
        """Return what the rules say of each row, in order, after the columns to `keep`.

        Rules give the `rule` that a row meets most, with its `if`, `then`, `confidence` and the
        row's `degree` in it. A model gives a `prediction`, for classes its `probability` and that
        of each class, and as the `reason` the rule that did most for it. `rules` lists the numbers
        of all rules that count for the row, the weightiest first.

        For baskets, only rules that conclude an item which a basket lacks count, the surest first.
        `suggestions` lists those items.

        A rule that needs a missing cell is not met, and a new category is none of the known ones.
        `notes` says where either happened.
        """
        with self._opened(table, keep, options) as rows:
            return pl.concat(self._applied(rows), how="vertical_relaxed")

    @spelt_out
    def apply_to_file(
        self, table: object, path: PathLike, *, keep: Names = (), **options: Unpack[TableKeywords]
    ) -> list[str]:
        """Write what `apply` gives to a .csv or .parquet file of any length. Return notices."""
        notices: list[str] = []
        with self._opened(table, keep, options) as rows:
            target = destination(path, [*self.inputs, *rows.run.files], exports.TABLE_SUFFIXES)
            exports.write_frames(applying.noting(self._applied(rows), rows, notices), target)
        return notices

    def stream(
        self, table: object, keep: Names, notices: list[str], **options: Any
    ) -> Iterator[pl.DataFrame]:
        """Give what `apply` does, slice by slice, and then add to a list of notices."""
        with self._opened(table, keep, options) as rows:
            yield from applying.noting(self._applied(rows), rows, notices)

    @spelt_out
    def degrees(
        self, table: object, *, keep: Names = (), **options: Unpack[TableKeywords]
    ) -> pl.DataFrame:
        """Return each row's degree in each rule's conditions, or null if a cell of them is missing.

        A column is named by its rule's id or, in a model, by its number.
        """
        frames, cells = [], 0
        with self._opened(table, keep, options) as rows:
            for frame in applying.degrees(rows, self._rule_names):
                frames.append(frame)
                cells += frame.height * frame.width
                if cells > MOST_DEGREES:
                    raise HedgerowError(f"That is over {MOST_DEGREES:,} degrees. Take fewer rules.")
        return pl.concat(frames, how="vertical_relaxed")

    @abstractmethod
    def to_sql(self, table: TableName, *, keep: Names = ()) -> str:
        """Return a SELECT over a table of a database."""

    @property
    @abstractmethod
    def _premises(self) -> Premises: ...

    @property
    @abstractmethod
    def _rule_names(self) -> Sequence[str]: ...

    @abstractmethod
    def _applied(self, rows: NewRows) -> Iterator[pl.DataFrame]: ...

    @abstractmethod
    def _options(self, keywords: Mapping[str, Any]) -> Options:
        """Return the options of the run that made the rules, but for some keywords."""

    def _opened(
        self, table: object, keep: Names, keywords: Mapping[str, Any]
    ) -> AbstractContextManager[NewRows]:
        options = self._options({**keywords, "weight": None, "count": None})
        return NewRows.open(table, options, self._premises, texts(keep))

    def _write_sql(self, path: Path) -> None:
        """The query is over a table that is named like the first input, or else like the file."""
        table = (self.inputs[0] if self.inputs else path).name.partition(".")[0]
        with replacing(path) as file:
            file.write(f"{self.to_sql(table)};\n".encode())
