"""Tables that Python already holds: polars, pandas, Arrow, NumPy and dicts."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables import arrow
from hedgerow.tables.parts import Part, RawRows, Wanted, cause, name_columns
from hedgerow.tables.values import as_frame, series_of

NAME = "the table"
SAMPLE_ROWS = 2000
"""Enough rows to judge a column of text by, and few enough to judge in Python."""
UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
"""What pandas and Dask call an index that has no name, when they save it. It is not data."""


@dataclass(frozen=True)
class Slice:
    frame: pl.DataFrame
    first_row: int

    def load(self, wanted: Wanted) -> RawRows:
        return RawRows(self.frame[list(wanted)], lambda row: f"row {self.first_row + row + 1}")


def open_frame(table: object, notices: list[str]) -> Part:
    frame, mixed = as_frame(data_columns(table, notices))
    # An array has one type for all columns, so its numbers are text if any cell is.
    one_type = isinstance(table, np.ndarray) and table.dtype.kind in "SUT"
    return replace(part_of(frame, NAME), mixed=mixed, typed=not one_type, in_memory=True)


def part_of(frame: pl.DataFrame, name: str) -> Part:
    size = frame_bytes(frame) if frame.height else 0

    def cut(shard_bytes: int | None) -> list[Slice]:
        rows = rows_per_shard(frame.height, size, shard_bytes)
        return [Slice(frame.slice(start, rows), start) for start in range(0, frame.height, rows)]

    sampled = thinned(frame)
    return Part(
        name,
        frame.columns,
        text_sample(sampled),
        size,
        cut,
        declared(frame),
        sampled_whole=sampled.height == frame.height,
        sampled_rows=sampled.height,
        typed=True,
    )


def declared(frame: pl.DataFrame) -> dict[str, pl.DataType]:
    return {name: dtype for name, dtype in frame.schema.items() if dtype != pl.String}


def thinned(frame: pl.DataFrame) -> pl.DataFrame:
    """Return at most `SAMPLE_ROWS` evenly spaced rows."""
    if frame.height <= SAMPLE_ROWS:
        return frame
    return frame.gather_every(math.ceil(frame.height / SAMPLE_ROWS))


def text_sample(sampled: pl.DataFrame) -> dict[str, list[str]]:
    return {
        column.name: column.alias("").drop_nulls().to_list()
        for column in sampled
        if column.dtype == pl.String
    }


def frame_bytes(frame: pl.DataFrame) -> int:
    """Estimate a frame's size once converted. polars leaves out the 16 bytes of each text cell."""
    texts = sum(dtype in (pl.String, pl.Categorical, pl.Enum) for dtype in frame.dtypes)
    return max(int(frame.estimated_size()), frame.height) + 16 * texts * frame.height


def rows_per_shard(rows: int, size: int, shard_bytes: int | None) -> int:
    if shard_bytes is not None:
        rows = rows * shard_bytes // max(size, 1)
    return max(rows, 1)


def to_polars(table: Any, notices: list[str]) -> pl.DataFrame:
    """Return a table's columns, one for one, without any index."""
    return as_frame(_named(*_columns(table, notices), notices))[0]


def data_columns(table: Any, notices: list[str]) -> dict[str, pl.Series]:
    """Return a table's data: its columns, and the levels of a pandas index that have names."""
    from narwhals.dependencies import is_pandas_dataframe, is_pandas_series

    labels, columns = _columns(table, notices)
    if is_pandas_dataframe(table) or is_pandas_series(table):
        for level, label in reversed(list(enumerate(table.index.names))):
            if label is not None and label not in labels:
                labels, columns = [label, *labels], [table.index.get_level_values(level), *columns]
    named = _named(labels, columns, notices)
    return {name: cells for name, cells in named.items() if not UNNAMED_INDEX.fullmatch(name)}


def _named(
    labels: Sequence[object], columns: Sequence[Any], notices: list[str]
) -> dict[str, pl.Series]:
    names = name_columns(labels, NAME, notices)
    series = list(map(series_of, columns))
    for name, cells in zip(names, series, strict=True):
        if len(cells) != len(series[0]):
            raise HedgerowError(
                f"Column {name!r} has {len(cells):,} values and {names[0]!r} has "
                f"{len(series[0]):,}. Give columns of the same length."
            )
    return dict(zip(names, series, strict=True))


def _columns(table: Any, notices: list[str]) -> tuple[Sequence[object], Sequence[Any]]:
    from narwhals import dependencies

    if isinstance(table, pl.DataFrame):
        return table.columns, table.get_columns()
    if isinstance(table, Mapping):
        return list(table), list(table.values())
    if isinstance(table, np.ndarray):
        return _array_columns(table)
    if isinstance(table, pl.Series) or dependencies.is_pandas_series(table):
        return [table.name or "x0"], [table]
    if dependencies.is_pandas_dataframe(table):
        labels = [" ".join(map(str, c)) if isinstance(c, tuple) else c for c in table.columns]
        return labels, [column for _, column in table.items()]
    if dependencies.is_pyarrow_table(table):
        return table.column_names, table.columns
    if hasattr(table, "__arrow_c_stream__"):
        return _columns(_from_stream(table, notices), notices)
    raise HedgerowError(
        f"Cannot read a table from {type(table).__name__!r}. Give a path, a pandas, polars, Arrow "
        "or Dask frame, a NumPy array, a dict of columns, or a database with a query."
    )


def _from_stream(stream: Any, notices: list[str]) -> Any:
    from narwhals.dependencies import get_pyarrow

    pyarrow = get_pyarrow()
    try:
        if pyarrow and isinstance(stream, pyarrow.RecordBatch | pyarrow.RecordBatchReader):
            return pyarrow.table(stream)
        with arrow.any_type():
            return arrow.with_usual_types(pl.DataFrame(stream).lazy(), NAME, notices).collect()
    except (ValueError, *arrow.POLARS_ERRORS) as error:
        raise HedgerowError(
            f"Cannot read the {type(stream).__name__}: {cause(error)}. Check its columns' types."
        ) from None


def _array_columns(array: np.ndarray) -> tuple[Sequence[object], Sequence[Any]]:
    if array.dtype.names and array.ndim == 1:
        return array.dtype.names, [array[name] for name in array.dtype.names]
    if array.ndim not in (1, 2):
        raise HedgerowError(
            f"The array has {array.ndim} dimensions. Reshape it to rows by columns."
        )
    if isinstance(array, np.matrix):
        array = np.asarray(array)
    columns = [array] if array.ndim == 1 else list(array.T)
    return [f"x{position}" for position in range(len(columns))], columns
