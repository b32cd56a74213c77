"""Columns of Python, NumPy, pandas or Arrow values as polars series.

Values that share no type come back as a series of `pl.Object`. `as_frame` turns those into text.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from types import NoneType
from typing import Any

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.cells import as_text
from hedgerow.tables.arrow import POLARS_ERRORS, is_known_zone, utc_offset
from hedgerow.tables.parts import encodable
from hedgerow.tables.spelling import write_cell

_UNFIT = (TypeError, ValueError, OverflowError, *POLARS_ERRORS)


def as_frame(columns: Mapping[str, pl.Series]) -> tuple[pl.DataFrame, frozenset[str]]:
    """Return the columns as a frame, and the names of those that are text for want of one type."""
    mixed = frozenset(name for name, cells in columns.items() if cells.dtype == pl.Object)
    series = {name: written(cells) if name in mixed else cells for name, cells in columns.items()}
    return pl.DataFrame([cells.alias(name) for name, cells in series.items()]), mixed


def written(cells: pl.Series) -> pl.Series:
    """Return values of any type as text that reads back as the same values."""
    return _from_text([_write(value) for value in cells.to_list()])


def series_of(column: Any) -> pl.Series:
    """Convert one column, from whichever library."""
    from narwhals import dependencies

    if isinstance(column, pl.Series):
        return from_values(column.to_list()) if column.dtype == pl.Object else column
    if dependencies.is_pandas_series(column) or dependencies.is_pandas_index(column):
        return _from_pandas(column)
    if (pd := dependencies.get_pandas()) and isinstance(column, pd.api.extensions.ExtensionArray):
        return _from_pandas(pd.Series(column))
    if (pa := dependencies.get_pyarrow()) and isinstance(column, pa.Array | pa.ChunkedArray):
        return _from_arrow(column)
    if dependencies.is_numpy_array_1d(column):
        return _from_numpy(column)
    if isinstance(column, str | bytes | Mapping) or not hasattr(column, "__iter__"):
        raise HedgerowError(f"A column must be a list of values, not {type(column).__name__!r}.")
    return from_values(list(column))


def from_values(values: Sequence[Any]) -> pl.Series:
    """Convert Python values. They are checked first, since polars takes True among numbers as 1."""
    types = set(map(type, values)) - {NoneType}
    if any(issubclass(kind, np.number | np.bool_ | np.ndarray) for kind in types):
        values = [value.tolist() if hasattr(value, "tolist") else value for value in values]
        types = set(map(type, values)) - {NoneType}
    with suppress(*_UNFIT):
        if types == {str}:
            return _from_text(values)
        if types == {int}:  # A longer number than fits is a code, and ends up as text.
            return pl.Series(values, dtype=pl.Int64)
        if types and types <= {int, float, Decimal}:
            return pl.Series(values, dtype=pl.Float64)
        if types and all(issubclass(kind, datetime) for kind in types):
            # Each keeps the time that its clock showed, which polars would turn into UTC.
            return pl.Series([value and value.replace(tzinfo=None) for value in values])
        if types and types <= {list, tuple, set, frozenset}:
            return pl.Series([_as_list(value) for value in values], strict=False)
        if types == {memoryview}:  # psycopg2's form of bytes.
            return pl.Series([None if value is None else bytes(value) for value in values])
        if len(types) <= 1:
            return pl.Series(values, strict=dict not in types)
    return pl.Series(values, dtype=pl.Object)


def _as_list(items: Any) -> list[Any] | None:
    if isinstance(items, set | frozenset):
        return sorted(items, key=str)
    return None if items is None else list(items)


def _write(value: object) -> str | None:
    if isinstance(value, bool | list | dict):  # As polars writes them when it reads JSON.
        return json.dumps(value, default=str, skipkeys=True, ensure_ascii=False)
    return write_cell(value) or None


def _from_text(texts: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(texts, dtype=pl.String)
    except UnicodeEncodeError:
        return pl.Series([text and encodable(text) for text in texts], dtype=pl.String)


def _from_numpy(column: np.ndarray) -> pl.Series:
    if column.dtype.kind in "biuf" and not np.ma.isMaskedArray(column):
        native = column.dtype.newbyteorder("=") if column.itemsize <= 8 else np.float64
        return pl.Series(column.astype(native, copy=False))
    if column.dtype.kind in "Mm":
        return pl.Series(column.astype(f"{column.dtype.kind}8[us]"))
    if column.dtype.kind == "S":
        column = np.char.decode(column, "utf-8", "replace")
    return from_values(column.tolist())


def _from_pandas(column: Any) -> pl.Series:
    """Convert through NumPy, which unlike `polars.from_pandas` needs no pyarrow."""
    dtype = column.dtype
    if dtype.name == "category":
        codes = pl.Series(column.array.codes).cast(pl.Int64).replace(-1, None)
        return _categories(_from_pandas(dtype.categories), codes, dtype.ordered)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(column.to_numpy())
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        values = column.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return _from_numpy(values).set(pl.Series(np.asarray(column.isna())), None)
    objects = column.to_numpy(object, copy=True)
    objects[np.asarray(column.isna())] = None
    return from_values(objects.tolist())


def _from_arrow(column: Any) -> pl.Series:
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        labels = _from_arrow(whole.dictionary)
        return _categories(labels, pl.Series(whole.indices), column.type.ordered)
    if pa.types.is_decimal(column.type):  # polars has no decimal of 256 bits.
        return pl.Series(column.cast(pa.float64()))
    if pa.types.is_timestamp(column.type) and not is_known_zone(column.type.tz or "UTC"):
        in_utc = pl.Series(column.cast(pa.timestamp(column.type.unit)))
        return in_utc + (utc_offset(column.type.tz) or timedelta())
    try:
        return pl.Series(column)
    except POLARS_ERRORS:  # A type that polars lacks, such as an interval.
        return from_values(column.to_pylist())


def _categories(labels: pl.Series, codes: pl.Series, ordered: bool) -> pl.Series:
    labels = written(labels) if labels.dtype == pl.Object else as_text(labels)
    levels = labels.drop_nulls().unique(maintain_order=True)
    return labels.gather(codes).cast(pl.Enum(levels) if ordered else pl.Categorical)
