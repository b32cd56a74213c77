"""The command on 5,000 columns of noise, two of which go together."""

import numpy as np
import polars as pl

import hedgerow
from benchmarks.bench import Bench
from benchmarks.noise import joins
from benchmarks.timing import command

ROWS = 500


def main(bench: Bench) -> None:
    columns = bench.size(5000, 40)
    values = np.random.default_rng(0).normal(size=(columns, ROWS)).round(3)
    one, other = columns // 3, columns - 7
    values[other] += values[one]
    table = pl.DataFrame({f"x{at}": column for at, column in enumerate(values)})
    hedgerow.mine(table[:, [0, 1, one, other]])  # compiles the kernels, if need be
    out = bench.scratch / "rules.json"
    run = command("mine", bench.written(table, "wide.parquet"), "--out", out)
    rules = hedgerow.Rules.load(out)
    print(
        f"{columns:,} columns of {ROWS} rows: {run.seconds:.1f} s, peak {run.megabytes:.0f} MB. "
        f"Rules: {len(rules)}, complete: {rules.complete}, "
        f"planted pair found: {joins(rules, f'x{one}', f'x{other}')}"
    )
