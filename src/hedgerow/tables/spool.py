"""Typed batches of rows that arrive once, kept so that they can be read many times."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from hedgerow.tables import columnar, frames
from hedgerow.tables.files import Scratch
from hedgerow.tables.parts import Part, check_width, name_columns, no_rows
from hedgerow.tables.values import as_frame, written

BATCH_CELLS = 200_000
"""How many cells to hold as Python objects at a time: some 10 MB."""
HELD_BYTES = 32 << 20
"""A table larger than this goes to temporary files, which leaves room under any memory limit."""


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
    """Numbered batches, in memory while they are small and in temporary files after that."""

    def __init__(self, name: str, scratch: Scratch) -> None:
        self._name, self._scratch = name, scratch
        self._batches: dict[int, pl.DataFrame | Path] = {}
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
        self._bytes += frames.frame_bytes(frame)
        if frame.height:
            self._keep(number, frame)

    def part(self, notices: list[str]) -> Part:
        """Give each column the type that holds all of its values, and open the whole."""
        if not self._batches:
            raise no_rows(self._name)
        schema = pl.Schema({name: _widest(types) for name, types in self._types.items()})
        self._mixed |= {
            name for name in schema if schema[name] == pl.String and len(self._types[name]) > 1
        }
        for number, batch in self._batches.items():
            if self._schemas[number] != schema:
                frame = pl.read_ipc(batch.read_bytes()) if isinstance(batch, Path) else batch
                self._bytes += frame.height * 8 * (len(schema) - frame.width)
                self._keep(number, _conformed(frame, schema))
        names = name_columns(schema, self._name, notices)
        mixed = [name for name, label in zip(names, schema, strict=True) if label in self._mixed]
        return replace(self._joined(names), mixed=frozenset(mixed))

    def _keep(self, number: int, frame: pl.DataFrame) -> None:
        self._schemas[number] = frame.schema
        if self._bytes <= HELD_BYTES:
            self._batches[number] = frame
            return
        with self._scratch.new_path(self._name) as path:
            frame.write_ipc(path, compression="lz4")
        self._batches[number] = path

    def _joined(self, names: list[str]) -> Part:
        batches = [self._batches[number] for number in sorted(self._batches)]
        table = pl.concat(columnar.ARROW(b) if isinstance(b, Path) else b.lazy() for b in batches)
        table = table.select(pl.nth(position).alias(name) for position, name in enumerate(names))
        if self._bytes <= HELD_BYTES:
            return frames.part_of(table.collect(), self._name)
        copy = columnar.copy_of(table, self._name, self._scratch)
        return columnar.part_of(copy, columnar.ARROW, [])


def _widest(types: set[pl.DataType]) -> pl.DataType:
    """Numbers widen among themselves, and so do lists. Any other mixture is text."""
    if len(types) <= 1:
        return next(iter(types), pl.Null())
    if all(dtype.is_numeric() for dtype in types) or all(dtype == pl.List for dtype in types):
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
