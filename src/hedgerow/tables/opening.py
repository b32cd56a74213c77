"""From whatever the user calls a table to a Source."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables import basket_lists, columnar, folders, frames, hive, spool
from hedgerow.tables.files import File, Scratch, chunks, reading, shown
from hedgerow.tables.grids.delimited import open_delimited
from hedgerow.tables.grids.workbook import open_workbook
from hedgerow.tables.options import NO_BASKETS, ReadOptions
from hedgerow.tables.parts import Part, encodable
from hedgerow.tables.plan import Known
from hedgerow.tables.records import arff, database, json_rows
from hedgerow.tables.records.dask_frames import open_dask
from hedgerow.tables.source import Source
from hedgerow.tables.text import as_utf8, unpack

_START_BYTES = 1024
_MARKUP = re.compile(rb"[^\w<]*<(!doctype|html|\?xml|table)\b", re.I)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Formats that are not read: how each starts, and a function that can convert it.
_OTHER_FORMATS = {
    "an SPSS file": (rb"\$FL[23]@\(#\)", "pandas.read_spss"),
    "an SPSS portable file": (rb".{0,200}SPSS PORT FILE", "pyreadstat.read_por"),
    "a Stata file": (rb"<stata_dta>|[\x66-\x73][\0-\x02]\x01\0", "pandas.read_stata"),
    "a SAS file": (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "pandas.read_sas"),
    "an R data file": (rb"(RD[AXB][23]\n)?X\n\0\0\0", "pyreadr.read_r"),
    "an HDF5 file": (rb"\x89HDF", "pandas.read_hdf"),
    "an ORC file": (rb"ORC.{0,8}[\0-\x08]", "pandas.read_orc"),
    "an Avro file": (rb"Obj\x01", "polars.read_avro"),
    "an Arrow stream": (rb"\xff{4}..\0\0", "polars.read_ipc_stream"),
    "a NumPy file": (rb"\x93NUMPY", "numpy.load"),
}


class AllSkipped(Exception):
    """The caller asked to skip every file of the table."""


def open_source(
    table: object,
    options: ReadOptions | None = None,
    known: Known | None = None,
    skip: Callable[[Path], bool] = lambda _: False,
    held_bytes: float | None = None,
) -> Source:
    """Open files, a folder, standard input ("-"), a frame, an array or a database query.

    A file for which `skip` is true is not opened. If that leaves nothing, `AllSkipped` is raised.
    Rows that arrive only once, as from a query, are copied to disk if they exceed `held_bytes`.
    """
    options = options or ReadOptions()
    scratch = Scratch(spool.HELD_BYTES if held_bytes is None else held_bytes)
    opener = _Opener(options, skip, scratch)
    try:
        if not (parts := list(opener.parts(table))):
            raise AllSkipped
        if options.query is not None and not opener.queried:
            raise HedgerowError("`query` needs a database. Give its URL as the table.")
        return Source(parts, options, opener.paths, scratch, opener.notices, known or {})
    except BaseException:
        scratch.close()
        raise


class _Opener:
    def __init__(
        self, options: ReadOptions, skip: Callable[[Path], bool], scratch: Scratch
    ) -> None:
        self.options = options
        self.skip = skip
        self.scratch = scratch
        self.notices: list[str] = []
        self.paths: list[Path] = []
        self.queried = False

    def parts(self, table: Any) -> Iterator[Part]:
        # SQLAlchemy's URL is a tuple too.
        if basket_lists.are_lists(table):
            yield basket_lists.open_lists(table, self.options, self.notices)
        elif isinstance(table, list | tuple) and not database.is_database(table):
            if not table or not all(isinstance(one, str | os.PathLike) for one in table):
                raise HedgerowError(
                    "A list must hold the paths of files, or baskets that are lists of items. "
                    "Give values as a dict of columns, a NumPy array or a frame."
                )
            if paths := list(filter(_is_path, table)):
                yield from self._paths(paths)
            yield from (self._part(one) for one in dict.fromkeys(table) if not _is_path(one))
        elif _is_path(table):
            yield from self._paths([table])
        else:
            yield self._part(table)

    def _part(self, table: Any) -> Part:
        if database.is_database(table):
            return self._query(table)
        if isinstance(table, str):
            if sys.stdin is None or sys.stdin.isatty():
                raise HedgerowError("Nothing is piped to standard input. Give a file's path.")
            return self._stream(getattr(sys.stdin, "buffer", sys.stdin), "standard input")
        if isinstance(table, io.IOBase):
            return self._stream(table, "the stream")
        if basket_lists.is_sparse(table) and self.options.baskets != (NO_BASKETS,):
            return basket_lists.open_sparse(table, self.notices)
        if isinstance(table, pl.LazyFrame):
            return columnar.open_lazy(table, self.scratch, self.notices)
        if hasattr(type(table), "map_partitions") and hasattr(type(table), "columns"):
            return open_dask(table, self.scratch, self.notices)
        return frames.open_frame(table, self.notices)

    def _paths(self, tables: Sequence[Any]) -> Iterator[Part]:
        if "" in tables:  # Path would take it for the current folder.
            raise HedgerowError("The table's path is empty. Give a file or a folder.")
        given = [Path(os.path.expanduser(table)) for table in tables]  # noqa: PTH111
        paths = folders.find_files(given, self.notices)
        self.paths += filter(Path.is_file, paths)
        keys = hive.keys_of(paths, given)
        wanted = [path for path in paths if not self.skip(path)]
        for path in folders.without_copies(wanted, keys, self.notices):
            yield hive.with_keys(self._path(path), keys[path])

    def _path(self, path: Path) -> Part:
        name = shown(path)
        # A pipe can be read only once, and polars opens no path that is not UTF-8.
        if path.is_file() and shown(path.absolute()) == str(path.absolute()):
            part = self._file(File.at(path, name))
        else:
            with reading(name), path.open("rb") as stream:
                part = self._stream(stream, name)
        return replace(part, path=path) if path.is_file() else part

    def _stream(self, stream: Any, name: str) -> Part:
        content = (encodable(c).encode() if isinstance(c, str) else c for c in chunks(stream))
        return self._file(self.scratch.keep_bytes(content, name))

    def _file(self, file: File) -> Part:
        """Go by content, because names are often wrong and standard input has none."""
        file = unpack(file, self.scratch)
        start = file.read(0, _START_BYTES)
        # Control bytes tell Parquet from a header that starts with the same letters.
        if start.startswith(b"PAR1") and re.search(rb"[\0-\x08\x0e-\x1f]", start[:16]):
            return columnar.open_columnar(file, columnar.PARQUET, self.scratch, self.notices)
        if start.startswith(b"ARROW1\0\0"):
            return columnar.open_columnar(file, columnar.ARROW, self.scratch, self.notices)
        if start.startswith(_WORKBOOK_SIGNATURES):
            return open_workbook(file, self.options, self.scratch, self.notices)
        if database.is_database_file(start):
            return self._query(file.path)
        for kind, (signature, converter) in _OTHER_FORMATS.items():
            if re.match(signature, start, re.S):
                raise HedgerowError(
                    f"{file.name} is {kind}, which hedgerow does not read. "
                    f"Save it as CSV or Parquet, or give the table that {converter} returns."
                )
        file = as_utf8(file, self.options.encoding, self.scratch, self.notices)
        if arff.is_arff(file):
            return arff.open_arff(file, self.scratch, self.notices)
        if json_rows.is_json(file):
            return json_rows.open_json(file, self.scratch, self.notices)
        if _MARKUP.match(file.read(0, _START_BYTES)):
            raise HedgerowError(
                f"{file.name} is a web page or XML. Open it in a spreadsheet and save it as CSV."
            )
        lines = basket_lists.open_lines(file, self.options, self.scratch, self.notices)
        return lines or open_delimited(file, self.options, self.scratch, self.notices)

    def _query(self, database_or_file: object) -> Part:
        self.queried = True
        query = self.options.query
        return database.open_database(database_or_file, query, self.scratch, self.notices)


def _is_path(table: object) -> bool:
    if isinstance(table, str):
        return table != "-" and not database.is_database(table)
    return isinstance(table, os.PathLike)
