"""From whatever the user calls a table to a Source."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from hedgerow.errors import HedgerowError, unknown
from hedgerow.tables import arff, database, frames, json_rows, parquet
from hedgerow.tables.delimited import open_delimited
from hedgerow.tables.files import File, Scratch, chunks, reading
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.parts import Part, listed
from hedgerow.tables.plan import Known
from hedgerow.tables.source import Source
from hedgerow.tables.text import COMPRESSED_SUFFIXES, as_utf8, unpack
from hedgerow.tables.workbook import open_workbook

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".dat", ".data", ".arff", ".jsonl", ".ndjson"}
_TABLE_SUFFIXES |= {".parquet", ".pq", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# Often notes or settings, so these count as tables only in a folder that has no others.
_DOUBTFUL_SUFFIXES = {".txt", ".json"}
_MARKUP = re.compile(rb"[^\w<]*<(!doctype|html|\?xml|table)\b", re.I)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class AllSkipped(Exception):
    """The caller asked to skip every file of the table."""


def open_source(
    table: object,
    options: ReadOptions | None = None,
    known: Known | None = None,
    skip: Callable[[Path], bool] = lambda _: False,
) -> Source:
    """Open files, a folder, standard input ("-"), a frame, an array or a database query.

    A file for which `skip` is true is not opened. If that leaves nothing, `AllSkipped` is raised.
    """
    options = options or ReadOptions()
    opener = _Opener(options, skip)
    try:
        if not (parts := list(opener.parts(table))):
            raise AllSkipped
        if options.query and not opener.queried:
            raise HedgerowError("--query needs a database. Give its URL as the table.")
        return Source(parts, options, opener.paths, opener.scratch, opener.notices, known or {})
    except BaseException:
        opener.scratch.close()
        raise


class _Opener:
    def __init__(self, options: ReadOptions, skip: Callable[[Path], bool]) -> None:
        self.options = options
        self.skip = skip
        self.scratch = Scratch()
        self.notices: list[str] = []
        self.paths: list[Path] = []
        self.queried = False

    def parts(self, table: Any) -> Iterator[Part]:
        if isinstance(table, list | tuple):
            if not table or not all(isinstance(one, str | os.PathLike) for one in table):
                raise HedgerowError(
                    "A list must hold the paths of one or more files. "
                    "Give values as a dict of columns, a NumPy array or a frame."
                )
            for one in table:
                yield from self.parts(one)
        elif database.is_database(table):
            yield self._query(table)
        elif isinstance(table, str) and table == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise HedgerowError("Nothing is piped to standard input. Give a file's path.")
            yield self._stream(getattr(sys.stdin, "buffer", sys.stdin), "standard input")
        elif isinstance(table, str) and not table:  # Path would take it for the current folder.
            raise HedgerowError("The table's path is empty. Give a file or a folder.")
        elif isinstance(table, str | os.PathLike):
            paths = self._expand(Path(os.path.expanduser(table)))  # noqa: PTH111
            self.paths += filter(Path.is_file, paths)
            yield from (self._path(path) for path in paths if not self.skip(path))
        elif isinstance(table, io.IOBase):
            yield self._stream(table, "the stream")
        elif isinstance(table, pl.LazyFrame):
            yield parquet.open_lazy(table, self.scratch, self.notices)
        elif "dask" in frames.library_of(table) and hasattr(table, "columns"):
            yield frames.open_dask(table, self.notices)
        else:
            yield frames.open_frame(table, self.notices)

    def _expand(self, path: Path) -> list[Path]:
        with reading(str(path)):
            if path.is_dir():
                return self._folder(path)
            if path.exists():
                return [path]
            # Windows shells leave patterns to the program.
            if matches := sorted(path.parent.glob(path.name.replace("**", "*"))):
                return matches
            nearby = [str(other) for other in path.parent.glob("*") if _is_table(other)]
        shown = re.sub(r":[^:/\\]*@", ":***@", str(path))  # It may be a mistyped database URL.
        if nearby:
            raise unknown("file", shown, sorted(nearby))
        raise HedgerowError(f"There is no file {shown!r}. Check the path.")

    def _folder(self, folder: Path) -> list[Path]:
        found = [
            path
            for path in sorted(folder.rglob("*"))
            # Hidden files, Spark's markers and Excel's lock files.
            if not any(step.startswith((".", "_", "~$")) for step in path.relative_to(folder).parts)
            and path.is_file()
        ]
        tables = [path for path in found if _is_table(path)]
        tables = tables or [path for path in found if _suffix(path) in _DOUBTFUL_SUFFIXES]
        if not tables:
            raise HedgerowError(f"There are no tables in the folder {folder}. Name the files.")
        if others := sorted(set(found) - set(tables)):
            self.notices.append(
                f"Left out {listed(path.name for path in others)} in {folder}. "
                "Name a file to read it."
            )
        steps = {step for path in tables for step in path.relative_to(folder).parent.parts}
        if keys := sorted({step.partition("=")[0] for step in steps if "=" in step}):
            self.notices.append(
                f"Folder names in {folder} are not read as columns. "
                f"Save {listed(keys)} in the files."
            )
        return tables

    def _path(self, path: Path) -> Part:
        if not path.is_file():  # A pipe, which can be read only once.
            with reading(str(path)), path.open("rb") as stream:
                return self._stream(stream, str(path))
        return replace(self._file(File.at(path, str(path))), path=path)

    def _stream(self, stream: Any, name: str) -> Part:
        content = (chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks(stream))
        return self._file(self.scratch.keep_bytes(content, name))

    def _file(self, file: File) -> Part:
        """Go by content, because names are often wrong and standard input has none."""
        file = unpack(file, self.scratch)
        start = file.read(0, 16)
        # Control bytes tell Parquet from a header that starts with the same letters.
        if start.startswith(b"PAR1") and re.search(rb"[\0-\x08\x0e-\x1f]", start):
            return parquet.open_parquet(file, self.notices)
        if start.startswith(_WORKBOOK_SIGNATURES):
            return open_workbook(file, self.options, self.scratch, self.notices)
        if start == b"SQLite format 3\0":
            with closing(database.sqlite_connection(file.path)) as connection:
                return self._query(connection)
        file = as_utf8(file, self.options.encoding, self.scratch, self.notices)
        if arff.is_arff(file):
            return arff.open_arff(file, self.scratch, self.notices)
        if json_rows.is_json(file):
            return json_rows.open_json(file, self.options.decimal, self.scratch, self.notices)
        if _MARKUP.match(file.read(0, 256)):
            raise HedgerowError(
                f"{file.name} is a web page or XML. Open it in a spreadsheet and save it as CSV."
            )
        return open_delimited(file, self.options, self.scratch, self.notices)

    def _query(self, connection: object) -> Part:
        self.queried = True
        return database.open_database(connection, self.options, self.scratch, self.notices)


def _is_table(path: Path) -> bool:
    return _suffix(path) in _TABLE_SUFFIXES


def _suffix(path: Path) -> str:
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSED_SUFFIXES else suffix
