"""Time the reading of a million clean rows against polars: CSV, JSON Lines and a SQLite query."""

import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.timing import seconds
from hedgerow.tables import ReadOptions, open_source

ROWS = 1_000_000
REPEATS = 7
SLOW_REPEATS = 3
QUERY = "SELECT * FROM t"


def read_with_hedgerow(table: object, query: str | None = None) -> pl.DataFrame:
    with open_source(table, ReadOptions(query=query)) as source:
        return source.read()


def compare(name: str, ours: Callable[[], object], theirs: partial, repeats: int) -> None:
    our_time, their_time = seconds(ours, theirs, repeats=repeats)
    print(
        f"{name}, {ROWS:,} rows: hedgerow {our_time:.3f} s, "
        f"polars.{theirs.func.__name__} {their_time:.3f} s, ratio {our_time / their_time:.2f}"
    )


def main(data: Path) -> None:
    for name in ("census.csv", "weather.csv", "diamonds.csv.gz", "adult.csv.gz"):
        table = pl.read_csv(data / name, infer_schema_length=None)
        table = table.sample(ROWS, with_replacement=True, seed=0)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table"
            ours = partial(read_with_hedgerow, path)
            table.write_csv(path)
            compare(name, ours, partial(pl.read_csv, path), REPEATS)
            table.write_ndjson(path)
            compare(name, ours, partial(pl.read_ndjson, path), SLOW_REPEATS)
        with closing(sqlite3.connect(":memory:")) as connection:
            table.to_pandas().to_sql("t", connection, index=False, chunksize=100_000)
            ours = partial(read_with_hedgerow, connection, QUERY)
            compare(name, ours, partial(pl.read_database, QUERY, connection), SLOW_REPEATS)
