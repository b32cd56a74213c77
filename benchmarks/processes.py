"""Whole processes: against the usual script, PAMI and a bare process, and the first compile."""

import compileall
from statistics import mean

import polars as pl

import hedgerow
from benchmarks.bench import Bench, installed
from benchmarks.timing import command, process

MINE = ["-m", "hedgerow", "mine"]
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
import sys
from PAMI.fuzzyFrequentPattern.basic.FFIMiner import FFIMiner
miner = FFIMiner(sys.argv[1], 0.1, "\\t")
miner.mine()
"""


def best(*rivals: list[object], repeats: int) -> list[float]:
    runs = [[process(*arguments).seconds for arguments in rivals] for _ in range(repeats)]
    return [min(times) for times in zip(*runs, strict=True)]


def against_the_usual_script(bench: Bench) -> None:
    for name in bench.size(["census", "flights"], ["census"]):
        table = bench.written(bench.table(name).select(pl.selectors.numeric()), "numbers.csv")
        rivals = [*MINE, table], [*MINE, table, "--max-length", 4], ["-c", USUAL, table]
        ours, longer, usual = best(*rivals, repeats=bench.size(2, 1))
        print(
            f"{bench.label(name)}: {ours:.2f} s, x{usual / ours:.1f} the usual script; "
            f"at length 4, x{usual / longer:.1f}"
        )


def against_a_bare_process(bench: Bench) -> None:
    (script := bench.scratch / "bare.py").write_text(BARE)
    table = bench.written(bench.table("penguins"), "penguins.csv")
    rivals = [*MINE, table], [script], ["-m", "hedgerow", "--help"]
    ours, bare, helping = best(*rivals, repeats=bench.size(7, 1))
    print(
        f"A bare process takes {bare:.2f} s. {bench.label('penguins')} takes {ours / bare:.2f} "
        f"of it, and --help {helping / bare:.2f}"
    )
    if not bench.quick:
        turns = []
        for cache in map(str, (bench.scratch / name for name in "abc")):
            first = command("mine", table, NUMBA_CACHE_DIR=cache).seconds
            turns.append((first, mean(process(script).seconds for _ in range(5))))
        first, bare = map(mean, zip(*turns, strict=True))  # a long run has no lucky moment
        print(f"The first run, with its compile: {first:.1f} s, or {first / bare:.1f} of it")


def against_pami(bench: Bench) -> None:
    table = bench.written(bench.table("census"), "census.csv")
    degrees = hedgerow.learn(table, method="quantile").degrees(table)
    with (theirs := bench.scratch / "pami.txt").open("w") as file:
        for row in degrees.iter_rows():
            held = [(f"i{item}", f"{degree:.4f}") for item, degree in enumerate(row) if degree]
            print(":".join(map("\t".join, zip(*held, strict=True))), file=file)
    options = "--method", "quantile", "--tnorm", "minimum", "--max-length", 10
    ours = command("itemsets", table, *options).seconds
    ratio = process("-c", PAMI, theirs).seconds / ours
    print(f"Fuzzy itemsets of census at support 0.1: {ours:.2f} s, x{ratio:.1f} PAMI's FFIMiner")


def main(bench: Bench) -> None:
    compileall.compile_dir(hedgerow.__path__[0], quiet=2)  # as pip has done for the rivals
    against_a_bare_process(bench)
    if installed("mlxtend"):
        against_the_usual_script(bench)
    if installed("PAMI"):
        against_pami(bench)
