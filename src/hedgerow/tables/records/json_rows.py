"""JSON Lines, and a JSON array of objects."""

import json
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables import limits
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.parts import BATCH_CELLS, Part, check_width, encodable, quoted
from hedgerow.tables.records.json_runs import Columns, RunParser
from hedgerow.tables.spelling import REMARKS
from hedgerow.tables.spool import spool
from hedgerow.tables.text import count_in, decode, line_too_long
from hedgerow.tables.values import from_values

Batches = Generator[Columns, None, None]

_START = re.compile(rb'(?:\xef\xbb\xbf)?(?:\s|(?:#|//|```)[^\n]*+)*+(\[\s*)?\{\s*["}]')
_START_BYTES = 4096
# The first run is short, so that a file with new keys on every line is refused before it is costly.
_FIRST_RUN_BYTES, _MOST_RUN_BYTES = 1 << 15, 4 << 20


def is_json(file: File) -> bool:
    return bool(_START.match(file.read(0, _START_BYTES)))


def open_json(file: File, scratch: Scratch, notices: list[str]) -> Part:
    start = _START.match(file.read(0, _START_BYTES))
    batches = _array(file, start.start(1)) if start and start[1] else _lines(file)
    with closing(batches):
        part = spool(batches, file.name, scratch, notices)
    # A null in place of a nested object is not a column of its own.
    parents = {name[: dot.start()] for name in part.columns for dot in re.finditer(r"\.", name)}
    nulls = {name for name in parents if part.types.get(name) == pl.Null}
    return replace(part, columns=[name for name in part.columns if name not in nulls])


def _array(file: File, start: int) -> Batches:
    first_line = 1 + file.read(0, start).count(b"\n")
    text = decode(file.read(start, file.size), file.name, first_line)
    records = _parse(text.rstrip("`\x1a \r\n"), file.name, first_line)
    return _from_records(enumerate(records, 1), file.name, "Record")


def _lines(file: File) -> Batches:
    """Read runs of lines: by polars where they are plain, and otherwise one line at a time."""
    parser = RunParser()
    first_line, length = 1, _FIRST_RUN_BYTES
    with file.unchanged(), file.path.open("rb") as stream:
        while run := stream.read(length):
            rest = stream.readline(limits.MAX_LINE_BYTES)
            if len(rest) == limits.MAX_LINE_BYTES:
                raise line_too_long(file.name, first_line + count_in(run, "\n"))
            run += rest
            if columns := parser.parse(run):
                yield columns
            else:
                yield from _from_records(_records(run, file.name, first_line), file.name, "Line")
            first_line += count_in(run, "\n")
            length = min(2 * length, _MOST_RUN_BYTES)


def _records(run: bytes, name: str, first_line: int) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(decode(run, name, first_line).split("\n"), first_line):
        line = line.strip("\ufeff\x1a \t\r")
        if line and not line.startswith(REMARKS):
            yield number, _parse(line, name, number)


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise HedgerowError(
            f"Line {first_line + error.lineno - 1} of {name} is not valid JSON: {error.msg}. "
            "Write one whole object on each line, or one array of objects."
        ) from None
    except ValueError:
        raise HedgerowError(f"{name} holds a number of thousands of digits. Quote it.") from None
    except RecursionError:
        raise _too_deep(name) from None
    # Each level has a bracket. Those of an array's objects are all on one level.
    side_by_side = sum(isinstance(own, dict) for own in value) if isinstance(value, list) else 0
    most_levels = text.count("{") + text.count("[") - max(side_by_side - 1, 0)
    if most_levels > limits.MAX_NESTING and _depth(value) > limits.MAX_NESTING:
        raise _too_deep(name)
    return value


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [one for one in level if isinstance(one, dict | list)]:
        level = [item for one in level for item in (one.values() if isinstance(one, dict) else one)]
        depth += 1
    return depth


def _too_deep(name: str) -> HedgerowError:
    return HedgerowError(f"{name} is nested over {limits.MAX_NESTING} levels deep. Flatten it.")


def _from_records(records: Iterable[tuple[int, Any]], name: str, unit: str) -> Batches:
    rows: list[dict[str, object]] = []
    keys: dict[str, object] = {}
    for number, record in records:
        if not isinstance(record, dict):
            raise HedgerowError(
                f"{unit} {number} of {name} is not a JSON object. "
                'Write each row as {"column": value, ...}.'
            )
        if dict in map(type, record.values()):
            record = dict(cells := list(_flatten(record)))
            if len(record) < len(cells):
                ((twice, _),) = Counter(key for key, _ in cells).most_common(1)
                raise HedgerowError(
                    f"{unit} {number} of {name} has {quoted(twice)} both as a key and inside an "
                    "object. Rename one of them."
                )
        rows.append(record)
        keys.update(record)
        check_width(len(keys), name)
        if len(rows) * len(keys) >= BATCH_CELLS:
            yield _columns(rows, keys)
            rows = []
    yield _columns(rows, keys)


def _columns(rows: list[dict[str, object]], keys: Iterable[str]) -> Columns:
    return {encodable(key): from_values([row.get(key) for row in rows]) for key in keys}


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
