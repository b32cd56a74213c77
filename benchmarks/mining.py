"""`mine_degrees` against the stated baseline, whose time converts to that of nuggets 2.2.3.

The baseline is a depth-first miner in NumPy: `baseline.py`, beside the data folder, with its
cases and each one's measured ratio to nuggets. Where R has nuggets or lfl, they are timed too.
"""

import runpy
import shutil
import subprocess
import tempfile
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import hedgerow
from benchmarks.timing import seconds

OTHER_TABLES = {
    "census.csv": "census_tails.csv",
    "diamonds.csv.gz": "weather.csv",
    "flights.parquet": "bike_hour.csv",
    "loans.csv.gz": "adult.csv.gz",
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
            rules.conditions.tolist(), rules.conclusions.tolist(), strict=True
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


def in_r(package: str, degrees: np.ndarray, columns: np.ndarray, case: Any) -> str:
    """Time a peer in R, with the growth of the process's peak memory, if R has it."""
    if not shutil.which("Rscript"):
        return ""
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
            cat(sprintf("; {package} %.2f s, %.0f MB", took, (peak() - before) / 1000))"""
        done = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True)
    return "" if done.returncode else done.stdout


def compare(baseline: dict[str, Any], cases: list[Any], peers: bool) -> None:
    speedups = []
    for case in cases:
        degrees, columns = baseline["fuzzify"](baseline["numbers"](case.table), case.levels)
        given = degrees, columns, case.min_support, 0.8, case.max_length, case.tnorm
        two, one = (partial(hedgerow.mine_degrees, *given, threads=threads) for threads in (2, 1))
        rules, expected = two(), {}
        with threadpool_limits(1):
            (base,) = seconds(lambda e=expected, g=given: e.update(baseline["mine"](*g)), repeats=1)
        support, confidence = errors(rules, expected, case)
        assert one().to_polars().equals(rules.to_polars())
        times = seconds(two, one)
        speedups.append(np.divide(case.nuggets * base, times))
        print(
            f"  {case.table:17}{case.levels!s:10}{case.tnorm:8}{len(rules):8,} rules"
            f" {times[0]:6.3f} s {peak_megabytes(two):4.0f} MB; baseline x{base / times[0]:.0f};"
            f" nuggets x{speedups[-1][0]:.1f}, on one thread x{speedups[-1][1]:.1f};"
            f" errors {support:.0e}, {confidence:.0e}"
            + "".join(in_r(package, degrees, columns, case) for package in R_CALLS if peers)
        )
    two, one = map(geometric_mean, np.transpose(speedups))
    print(f"  Geometric mean over nuggets: x{two:.1f}, on one thread x{one:.1f}")


def main(data: Path) -> None:
    baseline = runpy.run_path(str(data.parent / "baseline.py"))
    print("The baseline's cases")
    compare(baseline, baseline["CASES"], peers=True)
    print("The same settings on other tables, converted with the same ratios")
    compare(
        baseline, [replace(c, table=OTHER_TABLES[c.table]) for c in baseline["CASES"]], peers=False
    )
