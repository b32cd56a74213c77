"""Runs of JSON lines parsed by polars, with checks that it has lost and changed nothing."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

from hedgerow.tables import limits
from hedgerow.tables.arrow import POLARS_ERRORS
from hedgerow.tables.text import count_in

Columns = dict[str, pl.Series]

_EXACT_FLOATS = 2.0**53
"""A float holds every whole number below this."""
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")


class RunParser:
    """Parses a file's runs in turn.

    Inferring types takes polars a slow parse of its own, so a run is first tried with the types of
    the one before. polars refuses a value that does not fit them, but drops a new key silently.
    """

    def __init__(self) -> None:
        self._schema: pl.Schema | None = None

    def parse(self, run: bytes) -> Columns | None:
        """Return the run's columns, or none if it must be read line by line."""
        if _most_brackets_in_a_line(run) > limits.MAX_NESTING:
            return None
        if self._schema:
            frame = _parsed(run, schema=self._schema)
            if _holds_everything(frame, run) and (columns := _unchanged_columns(frame, run)):
                return columns
        frame = _parsed(run, infer_schema_length=None)
        # Where even the right types fail the check, trying them again would be wasted.
        self._schema = frame.schema if _holds_everything(frame, run) else None
        return _unchanged_columns(frame, run)


def _parsed(run: bytes, **types: Any) -> pl.DataFrame:
    """Return polars' reading of some lines, which is empty if it refuses them."""
    try:
        return pl.read_ndjson(run, **types)
    except POLARS_ERRORS:
        return pl.DataFrame()


def _most_brackets_in_a_line(run: bytes) -> int:
    codes = np.frombuffer(run, np.uint8)
    brackets = np.flatnonzero((codes == ord("{")) | (codes == ord("[")))
    before_line_end = np.searchsorted(brackets, np.flatnonzero(codes == ord("\n")))
    return int(np.diff(before_line_end, prepend=0, append=len(brackets)).max())


def _holds_everything(frame: pl.DataFrame, run: bytes) -> bool:
    """Whether a frame is sure to have every key of the lines, and every digit of their integers.

    Each key has one colon after it, and all other colons are within texts. So no key was dropped
    if the frame accounts for all the colons. The cheap ways to account for them come first.
    """
    fields = list(_fields(frame))
    if any(cells.dtype == pl.List for _, _, cells in fields):  # Its items have no keys to count.
        return False
    floats = (cells for _, _, cells in fields if cells.dtype == pl.Float64)
    if any((np.abs(cells.drop_nulls().to_numpy()) >= _EXACT_FLOATS).any() for cells in floats):
        return False
    colons = count_in(run, ":")
    colons -= sum(cells.count() * (1 + key.count(":")) for _, key, cells in fields)
    if colons and len(fields) == frame.width:  # A nested null would not show whose it is.
        colons -= _written_nulls([key for _, key, cells in fields if cells.has_nulls()], run)
    if colons:
        texts = (cells for _, _, cells in fields if cells.dtype == pl.String)
        colons -= sum(int(cells.str.count_matches(":", literal=True).sum()) for cells in texts)
    return colons == 0 and not (b"\\" in run and _ESCAPED_COLON.search(run))


def _written_nulls(keys: list[str], run: bytes) -> int:
    """Count how often some keys are written with null, as opposed to being left out."""
    if not keys:
        return 0
    names = "|".join(pl.escape_regex(json.dumps(key, ensure_ascii=False)) for key in keys)
    text = pl.Series([run]).cast(pl.String, strict=False).fill_null("")
    return text.str.count_matches(rf"[{{, ](?:{names}) ?: ?null").item()


def _fields(columns: Iterable[pl.Series], prefix: str = "") -> Iterator[tuple[str, str, pl.Series]]:
    """Yield the full name, the last key and the cells of each column, and of those within it."""
    for column in columns:
        cells = column.alias("")
        yield prefix + column.name, column.name, cells
        if cells.dtype == pl.Struct:
            yield from _fields(cells.struct.unnest(), f"{prefix}{column.name}.")


def _unchanged_columns(frame: pl.DataFrame, run: bytes) -> Columns | None:
    """Return the columns that are no objects, unless polars may have changed a value to fit."""
    columns: Columns = {}
    for name, key, cells in _fields(frame):
        if cells.dtype == pl.Struct:
            continue
        if name in columns or cells.dtype == pl.Int128:
            return None
        if cells.dtype == pl.String and _was_not_all_text(cells, key, run):
            return None
        columns[name] = cells
    return columns


def _was_not_all_text(cells: pl.Series, key: str, run: bytes) -> bool:
    """polars writes a number or an object among texts as text, and a lone surrogate as NUL."""
    suspects = cells.filter(cells.str.contains(r"^(?:[-+.e\d]+$|true$|false$|\{)|\x00"))
    if suspects.is_empty():
        return False
    if suspects.str.contains("\0", literal=True).any() or not re.fullmatch(r"[\w .-]*", key, re.A):
        return True
    return bool(re.search(rf'"{re.escape(key)}"\s*+:\s*+[^"n]'.encode(), run))
