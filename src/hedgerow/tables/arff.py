"""Weka's ARFF files and KEEL's .dat files, which declare their columns."""

import re
from collections.abc import Iterator

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables.delimited import open_records
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.parts import Part, name_columns
from hedgerow.tables.text import lines_of

_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\n]*+)*+@(?:relation|attribute)\s", re.I)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.I)
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*(?=,|$)")
_NUMERIC = ("numeric", "real", "integer")


def is_arff(file: File) -> bool:
    return bool(_START.match(file.read(0, 1 << 18)))


def open_arff(file: File, scratch: Scratch, notices: list[str]) -> Part:
    declarations, data_line = _declarations(file)
    columns = name_columns((name for name, _ in declarations), file.name, notices)
    types: dict[str, pl.DataType] = {}
    for name, (_, kind) in zip(columns, declarations, strict=True):
        if kind.lower().startswith(_NUMERIC):
            types[name] = pl.Float64()
        elif kind.startswith("{"):
            types[name] = pl.Categorical()
    # What a sparse row leaves out is zero or, for a category, the first one declared.
    zeros = [
        _unquote(_split(kind.strip("{} "))[0]) if kind.startswith("{") else "0"
        for _, kind in declarations
    ]
    copy = scratch.keep_rows(_rows(file, data_line, zeros), file.name)
    return open_records(copy, columns, types=types)


def _declarations(file: File) -> tuple[list[tuple[str, str]], int]:
    declarations = []
    for number, line in enumerate(map(str.strip, lines_of(file)), 1):
        if match := _ATTRIBUTE.match(line):
            declarations.append((_unquote(match[1]), match[2]))
        elif line.lower().startswith("@data") and declarations:
            return declarations, number
    raise HedgerowError(f"{file.name} lacks @attribute lines or a @data line. Add them.")


def _rows(file: File, data_line: int, zeros: list[str]) -> Iterator[list[str]]:
    for number, line in enumerate(map(str.strip, lines_of(file)), 1):
        if number <= data_line or not line or line.startswith("%"):
            yield []
            continue
        cells = _sparse_row(line, zeros) if line.startswith("{") else _split(line)
        if len(cells) == 1 < len(zeros):
            cells = re.findall(rf"{_QUOTED}|\S+", line)
        if len(cells) != len(zeros):
            raise HedgerowError(
                f"Line {number} of {file.name} does not fit the {len(zeros)} attributes that the "
                "file declares. Mend the line, writing ? for a missing value."
            )
        yield ["?" if cell == "<null>" else _unquote(cell) for cell in cells]


def _sparse_row(line: str, zeros: list[str]) -> list[str]:
    """Expand "{1 x, 3 y}". A malformed row comes back empty."""
    cells = list(zeros)
    for entry in filter(None, _split(line.strip("{} "))):
        match = re.fullmatch(r"([0-9]{1,9})\s+(.+)", entry)
        if match is None or int(match[1]) >= len(cells):
            return []
        cells[int(match[1])] = match[2]
    return cells


def _split(line: str) -> list[str]:
    cells = _CELL.findall(line) if "'" in line or '"' in line else line.split(",")
    return [cell.strip() for cell in cells]


def _unquote(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(['\"\\%])", r"\1", cell[1:-1])
    return cell
