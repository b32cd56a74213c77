"""Time the reading of clean CSV files of a million rows against `polars.read_csv`."""

import tempfile
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.timing import seconds
from hedgerow.tables import open_source

ROWS = 1_000_000
REPEATS = 7


def read_with_hedgerow(path: Path) -> pl.DataFrame:
    with open_source(path) as source:
        return source.read()


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("census.csv", "weather.csv", "diamonds.csv.gz", "adult.csv.gz"):
            path = Path(folder) / "table.csv"
            table = pl.read_csv(data / name, infer_schema_length=None)
            table.sample(ROWS, with_replacement=True, seed=0).write_csv(path)
            rivals = (partial(read, path) for read in (read_with_hedgerow, pl.read_csv))
            ours, theirs = seconds(*rivals, repeats=REPEATS)
            print(
                f"{name}, {ROWS:,} rows: hedgerow {ours:.3f} s, polars.read_csv {theirs:.3f} s, "
                f"ratio {ours / theirs:.2f}"
            )
