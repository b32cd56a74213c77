"""Whole processes: against the usual script, PAMI and a bare process, and the first compile."""

import tempfile
from pathlib import Path

import polars as pl

from benchmarks.timing import process

USUAL = """
import sys
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
bins = pd.read_csv(sys.argv[1]).apply(lambda column: pd.qcut(column, 5, duplicates="drop"))
itemsets = fpgrowth(pd.get_dummies(bins), min_support=0.01, max_len=4, use_colnames=True)
print(association_rules(itemsets, metric="confidence", min_threshold=0.6).nlargest(20, "lift"))
"""
BARE = """
import numba, polars
@numba.njit(cache=True)
def double(x):
    return 2 * x
double(1)
"""
PAMI = """
import sys, time
from PAMI.fuzzyFrequentPattern.basic.FFIMiner import FFIMiner
miner = FFIMiner(sys.argv[1], 0.1, "\\t")
miner.mine()
"""


def best(*rivals: list[object], repeats: int = 5) -> list[float]:
    runs = [[process(*arguments).seconds for arguments in rivals] for _ in range(repeats)]
    return [min(times) for times in zip(*runs, strict=True)]


def against_pami(table: Path, folder: Path) -> None:
    import hedgerow

    words = hedgerow.learn(table, method="quantile")
    degrees = words.degrees(table)
    with (folder / "pami.txt").open("w") as file:
        for row in degrees.iter_rows():
            held = [(f"i{item}", f"{degree:.4f}") for item, degree in enumerate(row) if degree]
            print(":".join(map("\t".join, zip(*held, strict=True))), file=file)
    mine = [
        "-m",
        "hedgerow",
        "itemsets",
        table,
        "--method",
        "quantile",
        "--tnorm",
        "minimum",
        "--max-length",
        10,
    ]
    ours, theirs = best(mine, ["-c", PAMI, folder / "pami.txt"], repeats=1)
    print(
        f"Fuzzy itemsets of {table.name} at support 0.1: {ours:.2f} s, x{theirs / ours:.1f} "
        f"PAMI's FFIMiner"
    )


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flights = folder / "flights.csv"
        pl.read_parquet(data / "flights.parquet").select(pl.selectors.numeric()).write_csv(flights)
        for table in (data / "census.csv", flights):
            mine = ["-m", "hedgerow", "mine", table]
            ours, longer, usual = best(
                mine, [*mine, "--max-length", 4], ["-c", USUAL, table], repeats=2
            )
            print(
                f"{table.name}: {ours:.2f} s, x{usual / ours:.1f} the usual script; at length 4, "
                f"x{usual / longer:.1f}"
            )

        (folder / "bare.py").write_text(BARE)
        mine = ["-m", "hedgerow", "mine", data / "penguins.csv"]
        ours, bare, helping = best(
            mine, [folder / "bare.py"], ["-m", "hedgerow", "--help"], repeats=9
        )
        print(
            f"A bare process takes {bare:.2f} s. Penguins take {ours / bare:.2f} of it, and "
            f"--help {helping / bare:.2f}"
        )
        first = process(*mine, NUMBA_CACHE_DIR=str(folder / "cache")).seconds
        print(
            f"The first run, with its compile: {first:.1f} s, or {first / bare:.1f} bare processes"
        )
        against_pami(data / "census.csv", folder)
