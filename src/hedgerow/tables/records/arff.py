"""Weka's ARFF files and KEEL's .dat files, which declare their columns."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import islice

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.parts import BATCH_CELLS, Part, name_columns, quoted
from hedgerow.tables.spool import declare_text, spool
from hedgerow.tables.text import lines_of

Lines = Generator[tuple[int, str], None, None]

_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\n]*+)*+@(?:relation|attribute)\s", re.I)
_START_BYTES = 1 << 18
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.I)
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*(?=,|$)")
_WEIGHT = re.compile(r"(.*[^\s,])[\s,]*\{\s*(\d*\.?\d+(?:[eE][-+]?\d+)?)\s*\}")
_MISSING = frozenset({"?", "<null>", ""})
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# The letters of Java's date patterns, as `strptime` writes them.
_DATE_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"}
_DATE_FIELDS |= {"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "mm": "%M", "ss": "%S", "SSS": "%f"}
_ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    """The rest of its declaration, such as "numeric" or "{yes, no}"."""

    @cached_property
    def levels(self) -> list[str]:
        """The categories of a nominal attribute."""
        if not self.kind.startswith("{"):
            return []
        inside = self.kind.strip("{} ")
        return list(map(_unquote, _split(inside) if "," in inside else _split_at_blanks(inside)))

    @property
    def is_numeric(self) -> bool:
        return self.kind.lower().startswith(("numeric", "real", "integer"))

    @property
    def zero(self) -> str | None:
        """What a sparse row means by leaving the attribute out."""
        return "0" if self.is_numeric else next(iter(self.levels), None)

    def typed(self, texts: Sequence[str | None]) -> pl.Series:
        """Return the cells in the declared type or, if some do not fit it, as text."""
        cells = pl.Series(texts, dtype=pl.String)
        if self.levels:
            return cells.cast(pl.Categorical)
        with suppress(pl.exceptions.InvalidOperationError, ValueError, re.error):
            if self.is_numeric:
                return cells.cast(pl.Float64)
            if self.kind.lower().startswith("date"):
                pattern = _strptime_pattern(_unquote(self.kind[4:].strip()) or _ISO_DATE)
                return pl.Series([text and datetime.strptime(text, pattern) for text in texts])
        return cells


def is_arff(file: File) -> bool:
    return bool(_START.match(file.read(0, _START_BYTES)))


def open_arff(file: File, scratch: Scratch, notices: list[str]) -> Part:
    with closing(_without_comments(file)) as lines:
        attributes = _attributes(lines, file.name)
        names = name_columns((attribute.name for attribute in attributes), file.name, notices)
        weight = name_columns([*names, "weight"], file.name, [])[-1]
        batches = _batches(lines, attributes, [*names, weight], file.name)
        part = declare_text(spool(batches, file.name, scratch, notices))
    # A numeric column with a stray word is text so far. Its strays are reported as it is read.
    numbers = {n: pl.Float64() for n, a in zip(names, attributes, strict=True) if a.is_numeric}
    part = replace(part, types={**part.types, **numbers})
    if not _has_weights(part, weight):
        return replace(part, columns=names)
    notices.append(
        f"Read the row weights in {file.name} as the column {weight!r}. "
        f'Use `weight="{weight}"` to apply them.'
    )
    return part


def _has_weights(part: Part, weight: str) -> bool:
    blocks = (piece.load({weight: pl.Float64}) for piece in part.cut(None))
    return any((block.frame[weight] != 1).any() for block in blocks)


def _without_comments(file: File) -> Lines:
    for number, line in enumerate(lines_of(file), 1):
        if "%" in line and (match := _BEFORE_COMMENT.match(line)):
            line = match[0]
        if line := line.strip():
            yield number, line


def _attributes(lines: Lines, name: str) -> list[Attribute]:
    attributes = []
    for _, line in lines:
        if match := _ATTRIBUTE.match(line):
            if match[2].lower() == "relational":
                raise HedgerowError(
                    f"{name} holds bags of rows in {quoted(match[1])}, a relational attribute. "
                    "Flatten it with Weka's MultiInstanceToPropositional filter."
                )
            attributes.append(Attribute(_unquote(match[1]), match[2]))
        elif line.lower().startswith("@data") and attributes:
            return attributes
    raise HedgerowError(f"{name} lacks @attribute lines or a @data line. Add them.")


def _batches(
    lines: Lines, attributes: list[Attribute], names: list[str], table: str
) -> Iterator[dict[str, pl.Series]]:
    zeros = [attribute.zero for attribute in attributes]
    weighted = [*attributes, Attribute(names[-1], "numeric")]
    while batch := list(islice(lines, 1 + BATCH_CELLS // len(names))):
        rows = [_row(line, zeros, number, table) for number, line in batch]
        columns = {}
        for name, attribute, texts in zip(names, weighted, zip(*rows, strict=True), strict=True):
            if attribute.levels and (unknown := set(texts) - {None, *attribute.levels}):
                row = min(map(texts.index, unknown))
                raise HedgerowError(
                    f"Line {batch[row][0]} of {table} has {quoted(texts[row])}, which is not among "
                    f"the values declared for {name!r}. Mend the line or the declaration."
                )
            columns[name] = attribute.typed(texts)
        yield columns


def _row(line: str, zeros: list[str | None], number: int, table: str) -> list[str | None]:
    """Return a line's cells, and then its weight."""
    weight = "1"
    if line.endswith("}") and (match := _WEIGHT.fullmatch(line)):
        line, weight = match.groups()
    if line.startswith("{"):
        cells = _sparse_row(line, zeros)
    else:
        written = _split(line.rstrip(",") if line.count(",") >= len(zeros) else line)
        if len(written) == 1 and len(zeros) > 1:
            written = _split_at_blanks(line)
        cells = _values(written)
    if len(cells) != len(zeros):
        raise HedgerowError(
            f"Line {number} of {table} does not fit the {len(zeros)} attributes that the "
            "file declares. Mend the line, writing ? for a missing value."
        )
    return [*cells, weight]


def _sparse_row(line: str, zeros: list[str | None]) -> list[str | None]:
    """Expand "{1 x, 3 y}". A malformed row comes back empty."""
    cells = list(zeros)
    for entry in filter(None, _split(line.strip("{} "))):
        match = re.fullmatch(r"([0-9]{1,9})\s+(.+)", entry)
        if match is None or int(match[1]) >= len(cells):
            return []
        (cells[int(match[1])],) = _values([match[2]])
    return cells


def _split(line: str) -> list[str]:
    cells = _CELL.findall(line) if "'" in line or '"' in line else line.split(",")
    return list(map(str.strip, cells))


def _split_at_blanks(line: str) -> list[str]:
    return re.findall(rf"{_QUOTED}|\S+", line)


def _values(cells: list[str]) -> list[str | None]:
    return [None if c in _MISSING else _unquote(c) if c[0] in "'\"" else c for c in cells]


def _unquote(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(['\"\\%nrt])", lambda m: _ESCAPES.get(m[1], m[1]), cell[1:-1])
    return cell


def _strptime_pattern(java: str) -> str:
    def translate(field: re.Match[str]) -> str:
        return _DATE_FIELDS.get(field[0], field[0].strip("'"))

    return re.sub(r"'[^']*'|([A-Za-z])\1*", translate, java)
