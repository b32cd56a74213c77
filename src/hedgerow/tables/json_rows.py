"""JSON Lines, and a JSON array of objects."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hedgerow.errors import HedgerowError
from hedgerow.tables.delimited import open_records
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.parts import Part, name_columns, no_rows
from hedgerow.tables.spelling import REMARKS
from hedgerow.tables.text import decode, lines_of

_START = re.compile(rb'(?:\xef\xbb\xbf)?(?:\s|(?:#|//|```)[^\n]*+)*+(\[\s*)?\{\s*["}]')


def is_json(file: File) -> bool:
    return bool(_START.match(file.read(0, 4096)))


def open_json(file: File, decimal: str | None, scratch: Scratch, notices: list[str]) -> Part:
    start = _START.match(file.read(0, 4096))
    if start and start[1]:
        text = decode(file.read(0, file.size), file.name, 1).lstrip("\ufeff")
        objects, unit = _parse(text, file.name, 1), "record"
    else:
        objects, unit = _objects(file), "line"
    keys: dict[str, None] = {}
    copy = scratch.keep_values(_rows(objects, keys, file.name, unit), file.name, decimal)
    if not keys:
        raise no_rows(file.name)
    return open_records(copy, name_columns(keys, file.name, notices), unit)


def _objects(file: File) -> Iterator[Any]:
    for number, line in enumerate(map(str.strip, lines_of(file)), 1):
        yield _parse(line, file.name, number) if line and not line.startswith(REMARKS) else {}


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
            yield prefix + key, value
