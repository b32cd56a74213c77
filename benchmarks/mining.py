"""`mine_degrees` against the plain NumPy miner, whose time converts to that of nuggets 2.2.3.

Where R has nuggets or lfl, they are timed too.
"""

import shutil
import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import hedgerow
from benchmarks import plain
from benchmarks.bench import Bench
from benchmarks.plain import CASES, MIN_CONFIDENCE, Case
from benchmarks.timing import peak_megabytes, seconds

R_CALLS = {
    "nuggets": "dig_associations(as.data.frame(x), disjoint = columns, min_support = support,"
    " min_confidence = 0.8, min_length = 1, max_length = size - 1, t_norm = tnorm)",
    "lfl": "searchrules(fsets(x, as.character(columns), matrix(0, ncol(x), ncol(x))), 1:ncol(x),"
    " 1:ncol(x), tnorm = tnorm, minSupport = support, minConfidence = 0.8, maxLength = size - 1,"
    " n = 0)",
}


def errors(rules: hedgerow.Rules, expected: plain.Found, case: Case) -> tuple[float, float]:
    """Return the worst errors of support and confidence. Only rules at a threshold may differ."""
    conditions = [
        tuple(item for item in row if item >= 0) for row in rules.rule_set.conditions.tolist()
    ]
    keys = zip(conditions, rules.rule_set.conclusions.tolist(), strict=True)
    measures = np.column_stack([rules.measure("support"), rules.measure("confidence")])
    found = dict(zip(keys, measures, strict=True))
    for key in found.keys() ^ expected.keys():
        support, confidence = found.get(key, expected.get(key))
        assert abs(support - case.min_support) <= 1e-6 or abs(confidence - MIN_CONFIDENCE) <= 1e-5
    gaps = [found[key] - expected[key] for key in found.keys() & expected.keys()]
    support, confidence = np.abs([*gaps, (0, 0)]).max(axis=0)
    assert support <= 1e-6 and confidence <= 1e-5
    return support, confidence


def in_r(package: str, degrees: np.ndarray, columns: np.ndarray, case: Case) -> list[float]:
    """Return a peer's seconds and the growth of its peak memory in megabytes, if R has it."""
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


def main(bench: Bench) -> None:
    in_r_too = R_CALLS if shutil.which("Rscript") else {}
    if not in_r_too:
        print("Skipped nuggets and lfl themselves, since R is not installed.")
    if bench.quick or not all(bench.is_real(case.table) for case in CASES):
        print("The ratios to nuggets were measured on the whole public tables, and are borrowed.")
    speedups = defaultdict(list)
    for case in bench.some(CASES):
        degrees, columns = plain.degrees_of(bench.table(case.table), case.levels)
        given = degrees, columns, *case.thresholds
        two, one = (partial(hedgerow.mine_degrees, *given, threads=threads) for threads in (2, 1))
        rules, (expected, base) = two(), plain.timed(*given)
        support, confidence = errors(rules, expected, case)
        assert one().to_polars().equals(rules.to_polars())
        times = seconds(two, one)
        line = (
            f"  {bench.label(case.table):17}{case.levels!s:10}{case.tnorm:8}{len(rules):8,} rules"
            f" {times[0]:.3f} s {peak_megabytes(two):3.0f} MB,"
            f" errors {support:.0e} {confidence:.0e}"
        )
        peers = {"NumPy": [base], "nuggets, converted": [case.nuggets * base]}
        peers |= {package: in_r(package, degrees, columns, case) for package in in_r_too}
        for peer, figures in peers.items():
            if figures:
                speedups[peer].append(np.divide(figures[0], times))
                line += f"; {peer} x{figures[0] / times[0]:.1f}"
                line += "".join(f" {megabytes:.0f} MB" for megabytes in figures[1:])
        print(line)
    for peer, ratios in speedups.items():
        two, one = map(geometric_mean, np.transpose(ratios))
        print(f"  Geometric mean over {peer}: x{two:.1f}, on one thread x{one:.1f}")
