"""How the benchmarks measure: rivals in turns, the best of a few runs, and peaks in a child."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl


def seconds(*rivals: Callable[[], object], repeats: int = 3) -> list[float]:
    """Return each rival's best time. They take turns, so that other load slows all alike."""
    best = [np.inf] * len(rivals)
    for _ in range(repeats):
        for at, rival in enumerate(rivals):
            start = time.perf_counter()
            rival()
            best[at] = min(best[at], time.perf_counter() - start)
    return best


class Process(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def process(*arguments: object, **environment: str) -> Process:
    """Run Python in a child, and return its time, its peak memory and what it printed."""
    # A child starts with its parent's peak, so a small process in between does the measuring.
    measurer = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-S", "-c", measurer, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise RuntimeError(done.stderr)
    output, _, last = done.stdout.rstrip().rpartition("\n")
    elapsed, peak = map(float, last.split())
    return Process(
        elapsed,
        peak / (1e6 if sys.platform == "darwin" else 1e3) * 1.024,
        f"{output}\n{done.stderr}",
    )


def jittered(census: pl.DataFrame, rows: int, seed: int) -> pl.DataFrame:
    """Draw census rows and move each amount by a few percent, so that rows do not repeat."""
    rng = np.random.default_rng(seed)
    drawn = census[rng.integers(census.height, size=rows)]
    amounts = [column for column in drawn if census[column.name].n_unique() > 100]
    return drawn.with_columns(
        (c * rng.normal(1, 0.02, rows)).round().cast(pl.Int64) for c in amounts
    )


def write_jittered(census: pl.DataFrame, rows: int, path: Path) -> Path:
    """Write so many jittered rows, a million at a time."""
    import pyarrow.parquet

    sizes = np.diff([*range(0, rows, 1_000_000), rows])
    parts = (jittered(census, size, seed) for seed, size in enumerate(sizes))
    if path.suffix == ".csv":
        with path.open("wb") as file:
            for at, part in enumerate(parts):
                part.write_csv(file, include_header=not at)
    else:
        with pyarrow.parquet.ParquetWriter(path, census.to_arrow().schema) as writer:
            for part in parts:
                writer.write_table(part.to_arrow())
    return path
