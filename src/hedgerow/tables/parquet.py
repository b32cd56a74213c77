"""Parquet files, read in slices of rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables import frames
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.parts import Block, Part, Wanted, cause, name_columns

_WINDOWS = 4


@dataclass(frozen=True)
class RowRange:
    file: File
    columns: tuple[str, ...]
    start: int
    rows: int

    def load(self, wanted: Wanted) -> Block:
        # By position, because polars takes a name such as "*" or "^a$" for a pattern.
        positions = [position for position, name in enumerate(self.columns) if name in wanted]
        with _scan(self.file) as table:
            frame = table.slice(self.start, self.rows).select(pl.nth(positions)).collect()
        frame.columns = [self.columns[position] for position in positions]
        return Block(frame, lambda row: f"row {self.start + row + 1}")


def open_parquet(file: File, notices: list[str]) -> Part:
    with _scan(file) as table:
        empty = pl.DataFrame(schema=table.collect_schema())
        height = table.select(pl.len()).collect().item()
    columns = empty.columns = name_columns(empty.columns, file.name, notices)
    types = frames.declared(empty)
    # Only columns of varying size need sampling, for their kind or their size.
    fixed = [n for n, t in types.items() if t.is_numeric() or t.is_temporal() or t == pl.Boolean]
    varying = dict.fromkeys(set(columns) - set(fixed), pl.String)
    size, sample, whole = 8 * len(fixed) * height, {}, height <= frames.SAMPLE_ROWS
    if varying and height:
        rows = height if whole else frames.SAMPLE_ROWS // _WINDOWS
        starts = sorted({(height - rows) * n // (_WINDOWS - 1) for n in range(_WINDOWS)})
        windows = [RowRange(file, tuple(columns), start, rows) for start in starts]
        sampled = pl.concat(window.load(varying).frame for window in windows)
        size += frames.frame_bytes(sampled) * height // sampled.height
        sample = frames.text_sample(sampled)

    def cut(shard_bytes: int | None) -> list[RowRange]:
        rows = frames.rows_per_shard(height, size, shard_bytes)
        return [RowRange(file, tuple(columns), start, rows) for start in range(0, height, rows)]

    return Part(file.name, columns, sample, size, cut, types, whole)


def open_lazy(table: pl.LazyFrame, scratch: Scratch, notices: list[str]) -> Part:
    """Run the query once into a file: it may be costly, and its row order may vary by run."""
    with scratch.new_path(frames.NAME) as path:
        try:
            table.sink_parquet(path, compression="lz4")
        except pl.exceptions.PolarsError as error:
            raise HedgerowError(
                f"Cannot compute the LazyFrame: {cause(error)}. Check the steps that make it."
            ) from error
    return open_parquet(File.at(path, frames.NAME), notices)


@contextmanager
def _scan(file: File) -> Iterator[pl.LazyFrame]:
    with file.unchanged():
        try:
            yield pl.scan_parquet(file.path, glob=False, hive_partitioning=False)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise HedgerowError(
                f"{file.name} is damaged or cut short: {cause(error)}. Fetch or write it again."
            ) from None
