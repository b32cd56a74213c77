"""Typed batches of rows that arrive once, kept so that they can be read many times."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

import polars as pl

from hedgerow.tables import columnar, frames
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.parts import Part, check_width, name_columns, no_rows
from hedgerow.tables.values import as_frame, written

HELD_BYTES = 32 << 20
"""How much of a table stays in memory by default, which leaves room under any memory limit."""


def spool(
    batches: Iterable[Mapping[str, pl.Series]], name: str, scratch: Scratch, notices: list[str]
) -> Part:
    """Make one table of batches in which columns may come and go, or change their type."""
    kept = Spool(name, scratch)
    for number, batch in enumerate(batches):
        kept.put(number, batch)
    return kept.part(notices)


def declare_text(part: Part) -> Part:
    """Declare the columns of a part that hold nothing but text, so that they stay text."""
    texts = {name: pl.String() for name in part.sample if name not in part.mixed}
    return replace(part, types={**part.types, **texts})


class Spool:
    """Numbered batches, in memory while there is room and in temporary files after that."""

    def __init__(self, name: str, scratch: Scratch) -> None:
        self._name, self._scratch = name, scratch
        self._held: dict[int, pl.DataFrame] = {}
        self._files: dict[int, File] = {}
        self._schemas: dict[int, pl.Schema] = {}
        self._types: dict[str, set[pl.DataType]] = defaultdict(set)
        self._mixed: set[str] = set()
        self._bytes = 0

    def put(self, number: int, columns: Mapping[str, pl.Series]) -> None:
        frame, mixed = as_frame(columns)
        self._mixed |= mixed
        for cells in frame:
            found = self._types[cells.name]
            if cells.null_count() < len(cells):
                found.add(cells.dtype)
        check_width(len(self._types), self._name)
        if frame.height:
            self._bytes += frames.frame_bytes(frame)
            self._keep(number, frame)

    def part(self, notices: list[str]) -> Part:
        """Give each column the type that holds all of its values, and open the whole."""
        if not self._schemas:
            raise no_rows(self._name)
        schema = pl.Schema({name: _widest(types) for name, types in self._types.items()})
        self._mixed |= {
            name for name in schema if schema[name] == pl.String and len(self._types[name]) > 1
        }
        for number, own_schema in self._schemas.items():
            if own_schema != schema:
                frame = self._take(number)
                self._bytes += frame.height * 8 * (len(schema) - frame.width)
                self._keep(number, _conformed(frame, schema))
        names = name_columns(schema, self._name, notices)
        mixed = [name for name, label in zip(names, schema, strict=True) if label in self._mixed]
        return replace(self._joined(names), mixed=frozenset(mixed))

    def _keep(self, number: int, frame: pl.DataFrame) -> None:
        self._schemas[number] = frame.schema
        self._held[number] = frame
        if self._bytes > self._scratch.room:
            while self._held:
                number, frame = self._held.popitem()
                with self._scratch.new_path(self._name) as path:
                    frame.write_ipc(path, compression="lz4")
                self._files[number] = File.at(path, self._name)

    def _take(self, number: int) -> pl.DataFrame:
        if number in self._held:
            return self._held.pop(number)
        path = self._files.pop(number).path
        frame = pl.read_ipc(path.read_bytes())
        path.unlink()
        return frame

    def _joined(self, names: list[str]) -> Part:
        if self._files:
            files = [self._files[number] for number in sorted(self._files)]
            return columnar.part_of(files, columnar.ARROW, [])
        self._scratch.room -= self._bytes  # The table's other files share the room.
        frame = pl.concat(self._held[number] for number in sorted(self._held))
        frame.columns = names
        return frames.part_of(frame, self._name)


def _widest(types: set[pl.DataType]) -> pl.DataType:
    """Numbers widen among themselves, as do lists and structs. Any other mixture is text."""
    if len(types) <= 1:
        return next(iter(types), pl.Null())
    nested = {dtype.base_type() for dtype in types} in ({pl.List}, {pl.Struct})
    if all(dtype.is_numeric() for dtype in types) or nested:
        with suppress(pl.exceptions.PolarsError):
            empty = (pl.DataFrame(schema={"": dtype}) for dtype in sorted(types, key=str))
            return pl.concat(empty, how="vertical_relaxed").dtypes[0]
    return pl.String()


def _conformed(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    columns = []
    for name, dtype in schema.items():
        cells = frame.get_column(name, default=None)
        if cells is None or cells.null_count() == len(cells):
            cells = pl.Series(dtype=dtype).clear(frame.height)
        elif cells.dtype != dtype:
            cells = written(cells) if dtype == pl.String else cells.alias("").cast(dtype)
        columns.append(cells.alias(name))
    return pl.DataFrame(columns)
