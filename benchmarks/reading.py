"""Time the reading of a million clean rows against polars: CSV, JSON Lines and a SQLite query."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from math import inf

import polars as pl

from benchmarks.bench import Bench
from benchmarks.timing import seconds
from hedgerow.tables import ReadOptions, open_source

REPEATS = 5
SLOW_REPEATS = 2
QUERY = "SELECT * FROM t"


def read_with_hedgerow(table: object, query: str | None = None) -> pl.DataFrame:
    with open_source(table, ReadOptions(query=query), held_bytes=inf) as source:
        return source.read()


def compare(name: str, ours: Callable[[], object], theirs: partial, repeats: int) -> None:
    our_time, their_time = seconds(ours, theirs, repeats=repeats)
    print(
        f"{name}: hedgerow {our_time:.3f} s, "
        f"polars.{theirs.func.__name__} {their_time:.3f} s, ratio {our_time / their_time:.2f}"
    )


def main(bench: Bench) -> None:
    rows, path = bench.size(1_000_000, 2000), bench.scratch / "table"
    for name in bench.some(["census", "weather", "diamonds", "adult"]):
        label = f"{bench.label(name)}, {rows:,} rows"
        table = bench.table(name).sample(rows, with_replacement=True, seed=0)
        table = table.with_columns(pl.selectors.temporal().dt.to_string("iso:strict"))
        ours = partial(read_with_hedgerow, path)
        table.write_csv(path)
        compare(label, ours, partial(pl.read_csv, path), REPEATS)
        table.write_ndjson(path)
        compare(label, ours, partial(pl.read_ndjson, path), SLOW_REPEATS)
        with closing(sqlite3.connect(":memory:")) as connection:
            table.to_pandas().to_sql("t", connection, index=False, chunksize=100_000)
            ours = partial(read_with_hedgerow, connection, QUERY)
            theirs = partial(pl.read_database, QUERY, connection, infer_schema_length=10_000)
            compare(label, ours, theirs, SLOW_REPEATS)
