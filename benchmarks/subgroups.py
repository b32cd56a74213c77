"""A targeted list of up to three conditions, against pysubgroup's searches for the best WRAcc."""

from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from math import comb

import numpy as np
import polars as pl
import pysubgroup as ps

import hedgerow
from benchmarks.bench import CLASSES, Bench
from benchmarks.timing import seconds

DEPTH, TOP = 3, 10
MOST_EXHAUSTED = 30_000
"""Conjunctions that the exhaustive search is given. Wider tables would take it many minutes."""
SEARCHES = {
    "exhaustive SimpleSearch": lambda: ps.SimpleSearch(show_progress=False),
    "pruned DFS with bitsets": lambda: ps.DFS(ps.BitSetRepresentation),
    "pruned Apriori with bitsets": lambda: ps.Apriori(ps.BitSetRepresentation),
}


def tables(bench: Bench) -> Iterator[tuple[str, pl.DataFrame, pl.Series]]:
    census, weather = bench.table("census"), bench.table("weather")
    yield "weather", weather.drop("precip", "time_hour", "wind_gust"), weather["precip"] > 0
    if not bench.quick:
        yield "census", census.drop("children"), census["children"] > 0
        for name in CLASSES:
            yield bench.label(name), *bench.labelled(name)


def main(bench: Bench) -> None:
    for label, inputs, truths in tables(bench):
        table = inputs[:, : bench.size(None, 4)].with_columns(outcome=truths)
        ours = partial(
            hedgerow.mine, table, target="outcome is true", top=TOP, max_length=DEPTH + 1
        )
        (took,), frame = seconds(ours), table.to_pandas()
        selectors = ps.create_selectors(frame, ignore=["outcome"])
        target = ps.BinaryTarget("outcome", True)
        print(f"{label}, {table.height:,} rows and {len(selectors)} selectors: {took:.3f} s")
        for name, search in SEARCHES.items():
            if name.startswith("exhaustive") and comb(len(selectors), DEPTH) > MOST_EXHAUSTED:
                continue
            task = ps.SubgroupDiscoveryTask(frame, target, selectors, ps.WRAccQF(), TOP, DEPTH)
            repeats = 1 if name.startswith("exhaustive") else 2
            with redirect_stdout(None), np.errstate(invalid="ignore"):  # it prints as it goes
                (theirs,) = seconds(lambda s=search, t=task: s().execute(t), repeats=repeats)
            print(f"  {name:28}{theirs:8.3f} s, x{theirs / took:.2f}")
