"""Files that must stay unchanged between passes, and temporary copies of what cannot be re-read."""

import csv
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO, Any

from hedgerow.errors import HedgerowError
from hedgerow.tables.parts import cause

CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class File:
    """A file as it was when the table was opened."""

    path: Path
    name: str
    """What messages call it: a temporary copy goes by the name of its original."""
    size: int
    modified: int

    @classmethod
    def at(cls, path: Path, name: str) -> "File":
        with reading(name):
            status = path.stat()
        return cls(path.absolute(), name, status.st_size, status.st_mtime_ns)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Guard a read. A change is the cause of whatever else went wrong, so it is reported."""
        self._check()
        try:
            with reading(self.name):
                yield
        finally:
            self._check()

    def read(self, start: int, length: int) -> bytes:
        return self.read_each([start], length)[0]

    def read_each(self, starts: Iterable[int], length: int) -> list[bytes]:
        """Read so many bytes from each of some offsets."""
        pieces = []
        with self.unchanged(), self.path.open("rb") as stream:
            for start in starts:
                stream.seek(start)
                pieces.append(stream.read(length))
        return pieces

    def _check(self) -> None:
        if File.at(self.path, self.name) != self:
            raise HedgerowError(
                f"{self.name} changed while it was being read. "
                "Run again once nothing writes to it, or work on a copy."
            )


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HedgerowError(
            f"Cannot read {name}: {error.strerror or cause(error)}. Check the path and the file."
        ) from None


def shown(path: Path | str) -> str:
    """Return a path as text that can be printed and saved, whatever bytes it is made of."""
    return os.fsencode(path).decode(errors="backslashreplace")


def chunks(stream: IO[Any]) -> Iterator[Any]:
    while chunk := stream.read(CHUNK_BYTES):
        yield chunk


class Scratch:
    """A temporary folder, made on first use and removed on closing, or at the latest on exit."""

    def __init__(self, room: float = 0) -> None:
        self.room = room
        """How many more bytes of rows may stay in memory, and so need no copy."""
        self._folder: Path | None = None
        self._numbers = count()

    @contextmanager
    def new_path(self, name: str) -> Iterator[Path]:
        """Give a path at which to write a copy of `name`."""
        try:
            if self._folder is None:
                self._folder = Path(tempfile.mkdtemp(prefix="hedgerow-"))
                self._remove = weakref.finalize(self, shutil.rmtree, self._folder, True)
            yield self._folder / str(next(self._numbers))
        except OSError as error:
            raise HedgerowError(
                f"Cannot make a temporary copy of {name}: {error.strerror or cause(error)}. "
                "Free some disk space, or set TMPDIR to a folder with more."
            ) from None

    def keep_bytes(self, content: Iterable[bytes], name: str) -> File:
        with self.new_path(name) as path, path.open("wb") as stream:
            stream.writelines(content)
        return File.at(path, name)

    def keep_rows(self, rows: Iterable[Sequence[object]], name: str) -> File:
        """Write rows as standard CSV, the form in which other grids of text are read."""
        with (
            self.new_path(name) as path,
            path.open("w", encoding="utf-8", errors="replace", newline="") as stream,
        ):
            csv.writer(stream).writerows(rows)
        return File.at(path, name)

    def close(self) -> None:
        if self._folder is not None:
            self._remove()
