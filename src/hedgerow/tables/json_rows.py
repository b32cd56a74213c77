"""JSON Lines, and a JSON array of objects."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables.delimited import open_records
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.parts import Part, name_columns, no_rows
from hedgerow.tables.spelling import REMARKS, write_cell
from hedgerow.tables.text import decode, lines_of

_START = re.compile(rb'(?:\xef\xbb\xbf)?(?:\s|(?:#|//|```)[^\n]*+)*+(\[\s*)?\{\s*["}]')
_RUN_CELLS = 200_000
_FEW_LINES = 100


def is_json(file: File) -> bool:
    return bool(_START.match(file.read(0, 4096)))


def open_json(file: File, decimal: str | None, scratch: Scratch, notices: list[str]) -> Part:
    start, keys = _START.match(file.read(0, 4096)), dict[str, None]()
    if start and start[1]:
        text = decode(file.read(0, file.size), file.name, 1).lstrip("\ufeff")
        unit, objects = "record", enumerate(_parse(text, file.name, 1), 1)
        copy = scratch.keep_values(_rows(objects, keys, file.name, unit), file.name, decimal)
    else:
        unit, copy = "line", scratch.keep_bytes(_as_csv(file, keys, decimal), file.name)
    if not keys:
        raise no_rows(file.name)
    return open_records(copy, name_columns(keys, file.name, notices), unit)


def _as_csv(file: File, keys: dict[str, None], decimal: str | None) -> Iterator[bytes]:
    """Convert runs of lines: by polars where they are plain, and otherwise one line at a time."""
    lines, first = lines_of(file), 1
    # The first line names the columns, and runs then double so that long lines stay few.
    while run := list(islice(lines, min(first, max(_RUN_CELLS // max(len(keys), 1), 1)))):
        if decimal is None and len(run) > _FEW_LINES and (frame := _plain(run, keys)) is not None:
            yield frame.write_csv(include_header=False).encode()
        else:
            objects = (
                (number, _parse(line, file.name, number) if _is_data(line) else {})
                for number, line in enumerate(run, first)
            )
            rows, text = _rows(objects, keys, file.name, "line"), io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(
                [write_cell(cell, decimal) for cell in row] for row in rows
            )
            yield text.getvalue().encode(errors="replace")
        first += len(run)


def _is_data(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(REMARKS)


def _plain(run: list[str], keys: dict[str, None]) -> pl.DataFrame | None:
    """Return the lines as a frame if each is an object of known keys and simple values."""
    try:
        frame = pl.read_ndjson("\n".join(run).encode(), infer_schema_length=None)
    except pl.exceptions.PolarsError:
        return None
    if frame.height != len(run) or frame.columns != list(keys):
        return None
    for at, cells in enumerate(frame):
        if cells.dtype == pl.Float64 and (cells.abs() < 1e15).all():
            text = cells.cast(pl.String).str.strip_suffix(".0")
            frame.replace_column(at, text.str.replace(r"(\.\d{3})$", "${1}0"))  # as write_cell does
        elif cells.dtype not in (pl.Int64, pl.Boolean, pl.Null) and (
            cells.dtype != pl.String or cells.str.contains(r"[\r\n]|^\{").any()
        ):
            return None
    return frame


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise HedgerowError(
            f"Line {first_line + error.lineno - 1} of {name} is not valid JSON: {error.msg}. "
            "Write one whole object on each line, or one array of objects."
        ) from None
    except RecursionError:
        raise HedgerowError(f"{name} is nested too deeply to be a table. Flatten it.") from None


def _rows(
    objects: Iterable[tuple[int, Any]], keys: dict[str, None], name: str, unit: str
) -> Iterator[list]:
    """Yield each object's values, adding to `keys` as new ones appear."""
    for number, record in objects:
        if not isinstance(record, dict):
            raise HedgerowError(
                f"{unit.capitalize()} {number} of {name} is not a JSON object. "
                'Write each row as {"column": value, ...}.'
            )
        cells = dict(_flatten(record))
        if not cells.keys() <= keys.keys():
            keys.update(dict.fromkeys(cells))
            name_columns(keys, name, [])  # Refuses as soon as there are too many.
        yield [cells.get(key) for key in keys]


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
