"""Arrow and Parquet types that polars refuses: zones such as +05:30, intervals, long decimals."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import RLock

import polars as pl

from hedgerow.tables.parts import listed

POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)

# Without these, polars cannot even list the columns of a table that has such a type.
_SWITCHES = ("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "POLARS_IMPORT_INTERVAL_AS_STRUCT")
_SWITCHING = RLock()
_INTERVAL = pl.Struct({"months": pl.Int32, "days": pl.Int32, "nanoseconds": pl.Duration("ns")})
_MOST_DECIMAL_DIGITS = 38


@contextmanager
def any_type() -> Iterator[None]:
    """Let polars see such types for a while. The switches hold for the whole process."""
    with _SWITCHING:
        unset = [switch for switch in _SWITCHES if switch not in os.environ]
        os.environ.update(dict.fromkeys(unset, "1"))
        pl.Config.reload_env_vars()
        try:
            yield
        finally:
            for switch in unset:
                del os.environ[switch]
            pl.Config.reload_env_vars()


def with_usual_types(table: pl.LazyFrame, name: str, notices: list[str]) -> pl.LazyFrame:
    """Return the table itself or, if it has such columns, one that mends them or leaves them out.

    Call this, and compute its result, within `any_type`.
    """
    schema = table.collect_schema()
    if all(map(_is_usual, schema.dtypes())):
        return table
    kept, left_out = [], []
    for position, (column, dtype) in enumerate(schema.items()):
        if _is_usual(dtype):
            kept.append(pl.nth(position))
        elif isinstance(dtype, pl.Datetime) and (offset := utc_offset(dtype.time_zone)) is not None:
            kept.append(pl.nth(position).to_physical().cast(pl.Datetime(dtype.time_unit)) + offset)
        else:
            left_out.append(column)
    if left_out:
        notices.append(
            f"Left out {listed(left_out)} in {name}: intervals, unknown time zones and decimals of "
            f"more than {_MOST_DECIMAL_DIGITS} digits are not read. Cast them to numbers."
        )
    return table.select(kept)


def utc_offset(zone: str | None) -> timedelta | None:
    """Return the offset of a zone that is written as one, such as +05:30."""
    if match := re.fullmatch(r"([-+])(\d\d):?(\d\d)", zone or ""):
        sign, hours, minutes = match.groups()
        return timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    return None


def is_known_zone(zone: str) -> bool:
    try:
        pl.Series([0], dtype=pl.Datetime()).dt.replace_time_zone(zone)
    except POLARS_ERRORS:
        return False
    return True


def _is_usual(dtype: object) -> bool:
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return is_known_zone(dtype.time_zone)
    if isinstance(dtype, pl.Decimal):
        return dtype.precision <= _MOST_DECIMAL_DIGITS
    if isinstance(dtype, pl.List | pl.Array):
        return _is_usual(dtype.inner)
    if isinstance(dtype, pl.Struct):
        return dtype != _INTERVAL and all(_is_usual(field.dtype) for field in dtype.fields)
    return True
