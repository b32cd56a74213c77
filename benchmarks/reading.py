"""Time the reading of clean CSV files of a million rows against `polars.read_csv`.

Usage: python benchmarks/reading.py DATA, a folder that holds census.csv and weather.csv.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl

from hedgerow.tables import open_source

ROWS = 1_000_000
REPEATS = 7


def read_with_hedgerow(path: Path) -> pl.DataFrame:
    with open_source(path) as source:
        return source.read()


def seconds(read: Callable[[Path], pl.DataFrame], path: Path) -> float:
    start = time.perf_counter()
    read(path)
    return time.perf_counter() - start


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("census.csv", "weather.csv"):
            path = Path(folder) / name
            table = pl.read_csv(data / name, infer_schema_length=None)
            table.sample(ROWS, with_replacement=True, seed=0).write_csv(path)
            # In turns, so that other load on the machine slows both alike.
            runs = [
                (seconds(read_with_hedgerow, path), seconds(pl.read_csv, path))
                for _ in range(REPEATS)
            ]
            ours, theirs = map(min, zip(*runs, strict=True))
            print(
                f"{name}, {ROWS:,} rows: hedgerow {ours:.3f} s, polars.read_csv {theirs:.3f} s, "
                f"ratio {ours / theirs:.2f}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
