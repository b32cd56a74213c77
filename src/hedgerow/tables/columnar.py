"""Parquet and Arrow files, read in slices of rows."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables import arrow, frames
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.parts import Part, RawRows, Wanted, cause, name_columns

Scan = Callable[[Path | list[Path]], pl.LazyFrame]
PARQUET: Scan = partial(pl.scan_parquet, glob=False, hive_partitioning=False)
ARROW: Scan = partial(pl.scan_ipc, glob=False, hive_partitioning=False)

_WINDOWS = 4
"""Stretches of rows to sample. Each costs the decoding of a row group."""


@dataclass(frozen=True)
class RowRange:
    """Consecutive rows of one or more files with the same columns."""

    files: tuple[File, ...]
    scan: Scan
    columns: tuple[str, ...]
    rows_before: int
    """Rows of the table that come before the first of these files."""
    start: int
    rows: int

    def load(self, wanted: Wanted) -> RawRows:
        # By position, because polars takes a name such as "*" or "^a$" for a pattern.
        positions = [position for position, name in enumerate(self.columns) if name in wanted]
        with _guarded(*self.files):
            table = self.scan([file.path for file in self.files])
            rows = table.slice(self.start - self.rows_before, self.rows)
            frame = rows.select(pl.nth(positions)).collect()
        frame.columns = [self.columns[position] for position in positions]
        return RawRows(frame, lambda row: f"row {self.start + row + 1}")


def open_columnar(file: File, scan: Scan, scratch: Scratch, notices: list[str]) -> Part:
    """Open the file in place or, if its columns need mending, a copy."""
    with arrow.any_type(), _guarded(file):
        stored = scan(file.path)
        table = arrow.with_usual_types(stored, file.name, notices)
        if scan is PARQUET:
            table = _with_range_index(table, file)
        if table is not stored:
            file, scan = _copy_of(table, file.name, scratch), ARROW
    return part_of([file], scan, notices)


def open_lazy(table: pl.LazyFrame, scratch: Scratch, notices: list[str]) -> Part:
    """Run the query once into a file: it may be costly, and its row order may vary by run."""
    try:
        copy = _copy_of(table, frames.NAME, scratch)
    except arrow.POLARS_ERRORS as error:
        raise HedgerowError(
            f"Cannot compute the LazyFrame: {cause(error)}. Check the steps that make it."
        ) from error
    return part_of([copy], ARROW, notices)


def _copy_of(table: pl.LazyFrame, name: str, scratch: Scratch) -> File:
    """Stream a table to a temporary Arrow file."""
    with scratch.new_path(name) as path:
        table.sink_ipc(path, compression="lz4")
    return File.at(path, name)


def part_of(files: Sequence[File], scan: Scan, notices: list[str]) -> Part:
    """Open files that hold one table, one stretch of rows after another."""
    with _guarded(*files):
        empty = pl.DataFrame(schema=scan(files[0].path).collect_schema())
        offsets = [0, *accumulate(_height(scan(file.path)) for file in files)]
    height = offsets[-1]
    stored = empty.columns = name_columns(empty.columns, files[0].name, notices)

    def rows_from(start: int, rows: int) -> RowRange:
        first, end = bisect_right(offsets, start) - 1, bisect_left(offsets, start + rows)
        return RowRange(tuple(files[first:end]), scan, tuple(stored), offsets[first], start, rows)

    columns = [name for name in stored if not frames.UNNAMED_INDEX.fullmatch(name)]
    types = frames.declared(empty[columns])
    # Only columns of varying size need sampling, for their kind or their size.
    fixed = [n for n, t in types.items() if t.is_numeric() or t.is_temporal() or t == pl.Boolean]
    varying = dict.fromkeys(set(columns) - set(fixed), pl.String)
    size, sampled = 8 * len(fixed) * height, pl.DataFrame()
    if varying and height:
        windows = (rows_from(start, rows) for start, rows in _windows(height))
        sampled = pl.concat(window.load(varying).frame for window in windows)
        size += frames.frame_bytes(sampled) * height // sampled.height

    def cut(shard_bytes: int | None) -> list[RowRange]:
        rows = frames.rows_per_shard(height, size, shard_bytes)
        return [rows_from(start, rows) for start in range(0, height, rows)]

    return Part(
        files[0].name,
        columns,
        frames.text_sample(sampled),
        size,
        cut,
        types,
        sampled_whole=height <= frames.SAMPLE_ROWS,
        sampled_rows=sampled.height,
        typed=True,
    )


def _windows(height: int) -> list[tuple[int, int]]:
    """Return the start and length of each stretch to sample, from the first row to the last."""
    if height <= frames.SAMPLE_ROWS:
        return [(0, height)]
    rows = frames.SAMPLE_ROWS // _WINDOWS
    return [((height - rows) * number // (_WINDOWS - 1), rows) for number in range(_WINDOWS)]


def parquet_columns(file: File) -> list[str]:
    with arrow.any_type(), _guarded(file), file.path.open("rb") as stream:
        return pl.scan_parquet(stream).collect_schema().names()


def _with_range_index(table: pl.LazyFrame, file: File) -> pl.LazyFrame:
    """Restore a named index of evenly spaced numbers, which pandas saves only as a note."""
    note = json.loads(pl.read_parquet_metadata(file.path).get("pandas", "{}"))
    for index in note.get("index_columns", []):
        if not isinstance(index, dict) or index["name"] is None:
            continue
        name, steps = str(index["name"]), (index["start"], index["stop"], index["step"])
        # Another program may have changed the table, and copied the note as it was.
        fits = len(range(*steps)) == _height(table)
        if fits and name not in table.collect_schema():
            return table.select(pl.int_range(*steps).alias(name), pl.all())
    return table


def _height(table: pl.LazyFrame) -> int:
    return table.select(pl.len()).collect().item()


@contextmanager
def _guarded(*files: File) -> Iterator[None]:
    with ExitStack() as guards:
        for file in files:
            guards.enter_context(file.unchanged())
        try:
            yield
        except arrow.POLARS_ERRORS as error:
            raise HedgerowError(
                f"{files[0].name} is damaged or cut short: {cause(error)}. Fetch or write it again."
            ) from None
