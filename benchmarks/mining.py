"""`mine_degrees` against the stated baseline, whose time converts to that of nuggets 2.2.3.

The baseline is a depth-first miner in NumPy: `baseline.py`, beside the data folder, with its
cases and each one's measured ratio to nuggets. Where R has nuggets or lfl, they are timed too.
"""

import runpy
import shutil
import subprocess
import tempfile
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

import hedgerow
from benchmarks.timing import seconds

STAND_INS = {
    "census.csv": "winequality-white.csv",
    "diamonds.csv.gz": "weather.csv",
    "flights.parquet": "bike_hour.csv",
    "loans.csv.gz": "spambase.arff",
}
R_CALLS = {
    "nuggets": "dig_associations(as.data.frame(x), disjoint = columns, min_support = support,"
    " min_confidence = 0.8, min_length = 1, max_length = size - 1, t_norm = tnorm)",
    "lfl": "searchrules(fsets(x, as.character(columns), matrix(0, ncol(x), ncol(x))), 1:ncol(x),"
    " 1:ncol(x), tnorm = tnorm, minSupport = support, minConfidence = 0.8, maxLength = size - 1,"
    " n = 0)",
}


def errors(rules: Any, expected: dict, case: Any) -> tuple[float, float]:
    """Return the worst errors of support and confidence. Only rules at a threshold may differ."""
    keys = [
        (tuple(item for item in conditions if item >= 0), conclusion)
        for conditions, conclusion in zip(
            rules.rule_set.conditions.tolist(), rules.rule_set.conclusions.tolist(), strict=True
        )
    ]
    found = dict(
        zip(
            keys,
            np.column_stack([rules.measure("support"), rules.measure("confidence")]),
            strict=True,
        )
    )
    for key in found.keys() ^ expected.keys():
        support, confidence = found.get(key, expected.get(key))
        assert abs(support - case.min_support) <= 1e-6 or abs(confidence - 0.8) <= 1e-5, key
    gaps = [found[key] - expected[key] for key in found.keys() & expected.keys()]
    support, confidence = np.abs([*gaps, (0, 0)]).max(axis=0)
    assert support <= 1e-6 and confidence <= 1e-5
    return support, confidence


def peak_megabytes(call: Callable[[], object]) -> float:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def in_r(package: str, degrees: np.ndarray, columns: np.ndarray, case: Any) -> list[float]:
    """Return a peer's seconds and the growth of its peak memory in megabytes, if R has it."""
    if not shutil.which("Rscript"):
        return []
    with tempfile.TemporaryDirectory() as folder:
        degrees.T.tofile(path := Path(folder) / "degrees")
        script = f"""
            suppressMessages(library({package})); support <- {case.min_support}
            x <- matrix(readBin("{path}", "double", {degrees.size}), {len(degrees)})
            colnames(x) <- paste0("i", 1:ncol(x)); size <- {case.max_length}
            columns <- c({", ".join(map(str, columns))})
            tnorm <- "{"goedel" if case.tnorm == "minimum" else "goguen"}"
            status <- function() grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
            peak <- function() as.numeric(gsub("[^0-9]", "", status()))
            before <- peak(); took <- system.time({R_CALLS[package]})[["elapsed"]]
            cat(took, (peak() - before) / 1000)"""
        done = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True)
    return [] if done.returncode else [float(figure) for figure in done.stdout.split()]


def compare(baseline: dict[str, Any], tables: dict[str, np.ndarray]) -> None:
    speedups = defaultdict(list)
    for case in baseline["CASES"]:
        degrees, columns = baseline["fuzzify"](tables[case.table], case.levels)
        given = degrees, columns, case.min_support, 0.8, case.max_length, case.tnorm
        two, one = (partial(hedgerow.mine_degrees, *given, threads=threads) for threads in (2, 1))
        rules, expected = two(), {}
        with threadpool_limits(1):
            (base,) = seconds(lambda e=expected, g=given: e.update(baseline["mine"](*g)), repeats=1)
        support, confidence = errors(rules, expected, case)
        assert one().to_polars().equals(rules.to_polars())
        times = seconds(two, one)
        line = (
            f"  {case.table:16}{case.levels!s:10}{case.tnorm:8}{len(rules):8,} rules"
            f" {times[0]:.3f} s {peak_megabytes(two):3.0f} MB,"
            f" errors {support:.0e} {confidence:.0e}"
        )
        peers = {"nuggets, converted": [case.nuggets * base]}
        peers |= {package: in_r(package, degrees, columns, case) for package in R_CALLS}
        for peer, figures in peers.items():
            if figures:
                speedups[peer].append(np.divide(figures[0], times))
                line += f"; {peer} x{figures[0] / times[0]:.1f}"
                line += "".join(f" {megabytes:.0f} MB" for megabytes in figures[1:])
        print(line)
    for peer, ratios in speedups.items():
        two, one = map(geometric_mean, np.transpose(ratios))
        print(f"  Geometric mean over {peer}: x{two:.1f}, on one thread x{one:.1f}")


def in_the_shape_of(values: np.ndarray, path: Path) -> np.ndarray:
    """Draw as many rows from another table, and no more columns."""
    frame = hedgerow.read_table(path).select(pl.selectors.numeric())
    kept = [c for c in frame if c.null_count() < 0.05 * len(c) and c.n_unique() > 5]
    drawn = pl.DataFrame(kept[: values.shape[1]]).drop_nulls()
    return drawn.sample(len(values), with_replacement=True, seed=0).to_numpy().astype(float)


def across_levels(baseline: dict[str, Any], census: Path) -> None:
    """The largest column of Table 1 in Tran 2018: 130 words, support 0.2, up to five a set."""
    words = hedgerow.learn(census, method="hedge", domain="range", frequent=0.2)
    degrees = np.ascontiguousarray(words.degrees(census).to_numpy())
    given = degrees, np.repeat(np.arange(10), 13), 0.2, 0.8, 5, "minimum"
    ours = partial(hedgerow.mine_degrees, *given)
    with threadpool_limits(1):
        took, base = seconds(ours, partial(baseline["mine"], *given), repeats=1)
    print(f"Hedge words: {took:.1f} s, {peak_megabytes(ours):.0f} MB; baseline x{base / took:.0f}")


def main(data: Path) -> None:
    baseline = runpy.run_path(str(data.parent / "baseline.py"))
    tables = {name: baseline["numbers"](name) for name in STAND_INS}
    print("The baseline's cases")
    compare(baseline, tables)
    print("The same with stand-ins of those shapes:", ", ".join(STAND_INS.values()))
    compare(
        baseline, {n: in_the_shape_of(tables[n], data / other) for n, other in STAND_INS.items()}
    )
    across_levels(baseline, data / "census.csv")
