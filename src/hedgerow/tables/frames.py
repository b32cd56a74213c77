"""Tables that Python already holds: polars, pandas, Arrow, NumPy, dicts and Dask."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.cells import as_text
from hedgerow.tables.parts import Block, Part, Wanted, cause, name_columns
from hedgerow.tables.spelling import write_cell

NAME = "the table"
SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class Slice:
    frame: pl.DataFrame
    first_row: int

    def load(self, wanted: Wanted) -> Block:
        return Block(self.frame[list(wanted)], lambda row: f"row {self.first_row + row + 1}")


@dataclass(frozen=True)
class Partition:
    """One partition of a Dask DataFrame, as a task that is yet to be computed."""

    task: Any
    number: int

    def compute(self) -> pl.DataFrame:
        try:
            computed = self.task.compute(scheduler="synchronous")
        except Exception as error:  # The task is the user's own code.
            raise HedgerowError(
                f"Cannot compute partition {self.number} of the Dask DataFrame: {cause(error)}. "
                "Check the steps that make it."
            ) from error
        return to_polars(computed, [])

    def load(self, wanted: Wanted) -> Block:
        frame = self.compute()[list(wanted)]
        return Block(frame, lambda row: f"row {row + 1} of partition {self.number}")


def open_frame(table: object, notices: list[str]) -> Part:
    frame = to_polars(table, notices)
    size = frame.height and frame_bytes(frame)

    def cut(shard_bytes: int | None) -> list[Slice]:
        rows = rows_per_shard(frame.height, size, shard_bytes)
        return [Slice(frame.slice(start, rows), start) for start in range(0, frame.height, rows)]

    sample, whole = text_sample(frame), frame.height <= SAMPLE_ROWS
    return Part(NAME, frame.columns, sample, size, cut, declared(frame), whole, in_memory=True)


def open_dask(table: Any, notices: list[str]) -> Part:
    table = table.to_frame() if table.ndim == 1 else table
    partitions = [Partition(task, number) for number, task in enumerate(table.to_delayed())]
    columns = name_columns(table.columns, NAME, notices)
    ends = dict.fromkeys((0, len(partitions) // 2, len(partitions) - 1))
    size = 0
    samples = []
    for number in ends:
        frame = partitions[number].compute()
        size += frame_bytes(frame) * len(partitions) // len(ends)
        samples.append(frame.gather_every(1 + frame.height // SAMPLE_ROWS))
    # Python objects may have another type in each partition, so they are judged as text.
    objects = {name for name, dtype in zip(columns, table.dtypes, strict=True) if dtype.kind == "O"}
    types = {
        name: dtype
        for name, dtype in declared(samples[0]).items()
        if name not in objects or dtype == pl.Categorical or dtype.is_nested()
    }
    sample = {
        name: [cell for frame in samples for cell in as_text(frame[name].alias("")).drop_nulls()]
        for name in columns
        if name not in types
    }
    # Unsampled partitions may hold rows even if these do not.
    size = size or len(partitions) - len(ends)
    return Part(NAME, columns, sample, size, lambda _: partitions, types)


def declared(frame: pl.DataFrame) -> dict[str, pl.DataType]:
    return {name: dtype for name, dtype in frame.schema.items() if dtype != pl.String}


def text_sample(frame: pl.DataFrame) -> dict[str, list[str]]:
    step = 1 + (frame.height - 1) // SAMPLE_ROWS
    return {
        column.name: column.alias("").gather_every(max(step, 1)).drop_nulls().to_list()
        for column in frame
        if column.dtype == pl.String
    }


def frame_bytes(frame: pl.DataFrame) -> int:
    """Estimate a frame's size once converted. polars leaves out the 16 bytes of each text cell."""
    texts = sum(dtype in (pl.String, pl.Categorical, pl.Enum) for dtype in frame.dtypes)
    return max(int(frame.estimated_size()), frame.height) + 16 * texts * frame.height


def rows_per_shard(rows: int, size: int, shard_bytes: int | None) -> int:
    return max(1, rows if shard_bytes is None else rows * shard_bytes // max(size, 1))


def to_polars(table: Any, notices: list[str]) -> pl.DataFrame:
    labels, columns = _columns(table)
    names = name_columns(labels, NAME, notices)
    series = [_series(column).alias(name) for name, column in zip(names, columns, strict=True)]
    for column in series:
        if len(column) != len(series[0]):
            raise HedgerowError(
                f"Column {column.name!r} has {len(column):,} values and {names[0]!r} has "
                f"{len(series[0]):,}. Give columns of the same length."
            )
    return pl.DataFrame(series)


def library_of(table: object) -> set[str]:
    """Return the packages that define an object's class and its bases, importing none."""
    return {base.__module__.partition(".")[0] for base in type(table).__mro__}


def _columns(table: Any) -> tuple[Sequence[object], Sequence[Any]]:
    if isinstance(table, pl.DataFrame):
        return table.columns, table.get_columns()
    if isinstance(table, Mapping):
        return list(table), list(table.values())
    if isinstance(table, np.ndarray):
        return _array_columns(table)
    in_pandas = "pandas" in library_of(table)
    if isinstance(table, pl.Series) or (in_pandas and hasattr(type(table), "array")):
        return [table.name or "x0"], [table]
    if in_pandas and hasattr(type(table), "columns"):
        labels = [" ".join(map(str, c)) if isinstance(c, tuple) else c for c in table.columns]
        return labels, [column for _, column in table.items()]
    if hasattr(table, "column_names") and hasattr(table, "columns"):
        return table.column_names, [pl.Series(column) for column in table.columns]
    if hasattr(table, "__arrow_c_stream__"):
        return _columns(pl.DataFrame(table))
    raise HedgerowError(
        f"Cannot read a table from {type(table).__name__!r}. Give a path, a pandas, polars, Arrow "
        "or Dask frame, a NumPy array, a dict of columns, or a database with a query."
    )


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


def _series(column: Any) -> pl.Series:
    if isinstance(column, pl.Series):
        return _from_objects(column.to_list()) if column.dtype == pl.Object else column
    if "pandas" in library_of(column):
        return _from_pandas(column)
    if isinstance(column, np.ndarray) and column.ndim == 1:
        if column.dtype.kind in "biuf" and not np.ma.isMaskedArray(column):
            native = column.dtype.newbyteorder("=") if column.itemsize <= 8 else np.float64
            return pl.Series(column.astype(native, copy=False))
        if column.dtype.kind in "Mm":
            return pl.Series(column.astype(f"{column.dtype.kind}8[us]"))
        if column.dtype.kind == "S":
            column = np.char.decode(column, "utf-8", "replace")
        return _from_objects(column.tolist())
    if isinstance(column, str | bytes | Mapping) or not hasattr(column, "__iter__"):
        raise HedgerowError(f"A column must be a list of values, not {type(column).__name__!r}.")
    return _from_objects(list(column))


def _from_pandas(column: Any) -> pl.Series:
    """Convert through NumPy, which unlike `polars.from_pandas` needs no pyarrow."""
    dtype = column.dtype
    if dtype.name == "category":
        labels = as_text(_from_pandas(dtype.categories))
        codes = pl.Series(getattr(column, "array", column).codes).cast(pl.Int64).replace(-1, None)
        return labels.gather(codes).cast(pl.Categorical)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _series(column.to_numpy())
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        values = _series(column.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)))
        return values.set(pl.Series(np.asarray(column.isna())), None)
    objects = column.to_numpy(object, copy=True)
    objects[np.asarray(column.isna())] = None
    return _from_objects(objects.tolist())


def _from_objects(values: list[Any]) -> pl.Series:
    """Keep the type of values that share one. Mixed values become text, to be judged as such."""
    types = set(map(type, values)) - {type(None)}
    # Decimals go through text as well, because polars panics at one that is not finite.
    if (len(types) <= 1 and Decimal not in types) or types == {int, float}:
        with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            series = pl.Series(values, dtype=pl.Float64 if float in types else None)
            if series.dtype != pl.Object:
                return series
    return pl.Series([write_cell(value) or None for value in values], dtype=pl.String)
