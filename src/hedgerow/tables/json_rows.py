"""JSON Lines, and a JSON array of objects."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hedgerow.errors import HedgerowError
from hedgerow.tables.delimited import open_records
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.parts import Part, name_columns
from hedgerow.tables.text import decode, lines_of
from hedgerow.tables.workbook import one_line

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\[\s*)?\{\s*["}]')


def is_json(file: File) -> bool:
    return bool(_START.match(file.read(0, 4096)))


def open_json(file: File, scratch: Scratch, notices: list[str]) -> Part:
    start = _START.match(file.read(0, 4096))
    if start and start[1]:
        text = decode(file.read(0, file.size), file.name, 1).lstrip("\ufeff")
        objects, unit = _parse(text, file.name, 1), "record"
    else:
        lines = enumerate(lines_of(file), 1)
        objects = (
            _parse(line, file.name, number) if line.strip() else {} for number, line in lines
        )
        unit = "line"
    keys: dict[str, None] = {}
    copy = scratch.keep_rows(_rows(objects, keys, file.name, unit), file.name)
    if not keys:
        raise HedgerowError(f"The objects in {file.name} are empty. Check the export that made it.")
    return open_records(copy, name_columns(keys, file.name, notices), unit)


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


def _rows(objects: Iterable[Any], keys: dict[str, None], name: str, unit: str) -> Iterator[list]:
    """Yield each object's values, adding to `keys` as new ones appear."""
    for number, record in enumerate(objects, 1):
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
            yield prefix + key, one_line(value) if isinstance(value, str) else value
