"""Rows of a delimited file as byte ranges that can be read on their own."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Literal

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables import limits
from hedgerow.tables.arrow import POLARS_ERRORS
from hedgerow.tables.dialect import records, split_lines
from hedgerow.tables.files import File
from hedgerow.tables.parts import BATCH_CELLS, RawRows, Wanted
from hedgerow.tables.strays import EXAMPLES, Oddity, Stray
from hedgerow.tables.text import count_in, decode, line_too_long

ShortRows = Literal["report", "refuse"]

# A range that starts within so many lines is all but the whole file.
_SKIPPED_LINES = 10
_FILE_ENDS = (b"", b"\n", b"\r\n")
# How zlib data starts. polars would unpack text that starts like that.
_ZLIB = (b"x^", b"x\x01", b"x\xda")


@dataclass(frozen=True, kw_only=True)
class TextRows(RawRows):
    """Rows of a text file, which know their lines."""

    lines: Callable[[int], range]
    """The lines that a row of the frame takes up."""
    odd_rows: list[Stray]


@dataclass(frozen=True)
class TextRange:
    """Whole records of a UTF-8 file."""

    file: File
    separator: str
    columns: tuple[str, ...]
    start: int
    end: int
    first_line: int = 1
    unit: str = "line"
    fields: int = 0
    """Cells in a row, if trailing separators make that more than there are columns."""
    short_rows: ShortRows = "report"
    quotes_after_blanks: bool = False

    def cut(self, length: int) -> Iterator["TextRange"]:
        """Cut into ranges of about `length` bytes."""
        start, line = self.start, self.first_line
        while self.end - start > length:
            data = self._first_records(start, length, line)
            yield replace(self, start=start, end=start + len(data), first_line=line)
            start, line = start + len(data), line + count_in(data, "\n")
        if start < self.end:
            yield replace(self, start=start, first_line=line)

    def load(self, wanted: Wanted) -> TextRows:
        data = cache(lambda: self.file.read(self.start, self.end - self.start))
        with self.file.unchanged():
            frame = self._parse_quickly(data, wanted)
        short_lines: list[int] = []
        if frame is None or self._may_have_short_rows(data, frame):
            frame, short_lines = self._parse_carefully(data())
        blank, names_again = self._other_rows(frame)
        kept = ~(blank | names_again)

        @cache
        def starts() -> np.ndarray:
            """The first line of each record, and the line after the last."""
            spans = np.ones(frame.height, np.int64)
            for breaks in _occurrences(frame, "\n"):
                spans += breaks.to_numpy()
            return np.append(0, spans.cumsum()) + self.first_line

        kept_records = cache(kept.arg_true)

        def lines(row: int) -> range:
            record = kept_records()[row]
            return range(starts()[record], starts()[record + 1])

        repeats = [starts()[record] for record in names_again.arg_true()]
        odd = {Oddity.SHORT_ROW: short_lines, Oddity.NAMES_AGAIN: repeats}
        rows = frame[list(wanted)] if len(wanted) < frame.width else frame
        return TextRows(
            rows if kept.all() else rows.filter(kept),
            lambda row: f"{self.unit} {lines(row).start}",
            lines=lines,
            odd_rows=[self._stray(oddity, found) for oddity, found in odd.items() if found],
        )

    def _stray(self, oddity: Oddity, lines: Sequence[int]) -> Stray:
        examples = tuple(f"{self.unit} {line}" for line in lines[:EXAMPLES])
        return Stray(oddity, self.file.name, None, len(lines), examples)

    def _first_records(self, start: int, length: int, line: int) -> bytes:
        while True:
            data = self.file.read(start, min(length, self.end - start))
            if start + len(data) == self.end:
                return data
            if end := _last_record_end(data, self.separator):
                return data[:end]
            if length >= limits.MAX_LINE_BYTES:
                raise line_too_long(self.file.name, line)
            length *= 2

    def _parse_quickly(self, data: Callable[[], bytes], wanted: Wanted) -> pl.DataFrame | None:
        """Parse with polars, which takes only standard CSV. Return None for anything else."""
        # When the range is all but the whole file, polars maps it and saves a copy.
        mapped = self.first_line <= _SKIPPED_LINES and self.file.read(self.end, 3) in _FILE_ENDS
        if self.quotes_after_blanks or self._misleads_polars(0 if mapped else self.start):
            return None
        as_text: Wanted = dict.fromkeys(self.columns, pl.String)
        # A name never starts with a blank, so these cannot clash.
        spare = {f" {extra}": pl.String for extra in range(len(self.columns), self.fields)}
        for schema in ({**as_text, **wanted}, as_text):
            with suppress(*POLARS_ERRORS):
                frame = pl.read_csv(
                    self.file.path if mapped else data(),
                    skip_lines=self.first_line - 1 if mapped else 0,
                    glob=False,
                    has_header=False,
                    separator=self.separator,
                    schema={**schema, **spare},
                    missing_columns="insert",
                )
                if all(frame[name].null_count() == frame.height for name in spare):
                    return frame.drop(spare) if spare else frame
        return None

    def _misleads_polars(self, start: int) -> bool:
        """polars panics at a last lone quote, drops a leading BOM and takes x^2 for zlib data."""
        tail = max(self.start, self.end - 4)
        last_line = self.file.read(tail, self.end - tail).rstrip(b"\r\n").rpartition(b"\n")[2]
        last_cell = last_line.rpartition(self.separator.encode())[2]
        marked = self.file.read(self.start, 3) == codecs.BOM_UTF8
        return last_cell == b'"' or marked or self.file.read(start, 2) in _ZLIB

    def _may_have_short_rows(self, data: Callable[[], bytes], frame: pl.DataFrame) -> bool:
        """polars pads short rows without a word, so see whether separators are lacking."""
        if not frame[self.columns[-1]].has_nulls():
            return False
        separators = count_in(data(), self.separator)
        if b'"' in data():
            separators -= sum(int(inside.sum()) for inside in _occurrences(frame, self.separator))
        per_row = max(self.fields, len(self.columns)) - 1
        if separators == per_row * frame.height:
            return False
        empty_lines = sum(1 for _ in re.finditer(rb"(?m)^\r?\n", data()))
        return separators != per_row * (frame.height - empty_lines)

    def _parse_carefully(self, data: bytes) -> tuple[pl.DataFrame, list[int]]:
        """Parse record by record, which allows for hand-typed quotes and can name a bad line."""
        short_lines: list[int] = []
        rows = self._even_rows(data, short_lines)
        schema = dict.fromkeys(self.columns, pl.String)
        # In batches, because a cell takes far more room in Python than in polars.
        batches = iter(lambda: list(islice(rows, 1 + BATCH_CELLS // len(schema))), [])
        frames = [pl.DataFrame(batch, schema, orient="row") for batch in batches]
        return pl.concat([pl.DataFrame(schema=schema), *frames]), short_lines

    def _even_rows(self, data: bytes, short_lines: list[int]) -> Iterator[list[str]]:
        name, width = self.file.name, len(self.columns)
        lines = split_lines(decode(data, name, self.first_line))
        for line, cells in records(lines, self.separator, name, self.first_line):
            if len(cells) != width:
                short = len(cells) < width and _is_filled(cells)
                if _is_filled(cells[width:]) or (short and self.short_rows == "refuse"):
                    raise self._wrong_width(line, len(cells))
                if short:
                    short_lines.append(line)
                cells = cells[:width] + [""] * (width - len(cells))
            yield cells

    def _other_rows(self, frame: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """Mark the rows that are blank, and those that repeat the header."""
        columns = sorted(frame, key=lambda column: (column.dtype == pl.String, column.null_count()))
        blank = pl.repeat(True, frame.height, eager=True)
        header = blank if frame.width > 1 else ~blank
        for column in columns:
            if column.dtype == pl.String:
                cells = column.alias("").str.strip_chars(" \t\r\n\xa0\ufeff").fill_null("")
                blank, header = blank & (cells == ""), header & (cells == column.name)
            else:
                blank, header = blank & column.alias("").is_null(), header & False
            if not (blank.any() or header.any()):
                break
        return blank, header

    def _wrong_width(self, line: int, cells: int) -> HedgerowError:
        return HedgerowError(
            f"{self.unit.capitalize()} {line} of {self.file.name} has {cells} cells, but the table "
            f"has {len(self.columns)} columns. Give every column a name and a cell, and put quotes "
            "around cells that hold the separator, or set `separator` or `header`."
        )


def _last_record_end(data: bytes, separator: str) -> int:
    """Return the length of the whole records with which `data` starts."""
    if b'"' not in data:
        return data.rfind(b"\n") + 1
    # Counting quotes would not do: only one that opens a cell can hide a line end, unlike 5" nail.
    mark = re.escape(separator)
    cell = rf'(?: *+"[^"]*+(?:""[^"]*+)*+"|(?! *+"))[^{mark}\n]*+'
    match = re.match(rf'(?:[^"\n]*+\n|{cell}(?:{mark}{cell})*+\n)*+'.encode(), data)
    return match.end() if match else 0


def _occurrences(frame: pl.DataFrame, text: str) -> Iterator[pl.Series]:
    """For each column of text, count a text in each cell."""
    for column in frame:
        if column.dtype == pl.String:
            yield column.alias("").str.count_matches(text, literal=True).fill_null(0)


def _is_filled(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))
