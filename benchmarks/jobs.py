"""The child of `against`: time one job on some files, with whichever hedgerow is on the path.

    python -m benchmarks.jobs JOB FILE...

It uses only calls that the first release had.
"""

import json
import pickle
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import hedgerow

Call = Callable[[], object]
PATIENCE, MOST_REPEATS = 0.6, 5


def degrees(path: Path) -> Call:
    return partial(hedgerow.mine_degrees, *pickle.loads(path.read_bytes()))


def default_list(path: Path, **options: str) -> Call:
    return partial(hedgerow.mine, pl.read_parquet(path), **options)


def workbook(path: Path) -> Call:
    wanted = {"min_support": 0.002, "min_confidence": 0.3, "max_length": 5}
    table = pl.read_parquet(path)
    rules = hedgerow.mine(table, method="quantile", all_rules=True, **wanted)[: table.height]

    def save() -> hedgerow.Rules:
        rules.save(path.with_suffix(".xlsx"))
        return rules

    return save


JOBS: dict[str, Callable[[Path], Call]] = {
    "mine_degrees": degrees,
    "list": default_list,
    "wide": default_list,
    "hedge": partial(default_list, method="hedge"),
    "workbook": workbook,
    "baskets": partial(default_list, baskets="basket,item,quantity"),
}


def best_of(call: Call) -> dict[str, object]:
    """Repeat a call while it is quick."""
    times = []
    while sum(times) < PATIENCE and len(times) < MOST_REPEATS:
        start = time.perf_counter()
        rules = call()
        times.append(time.perf_counter() - start)
    return {"seconds": min(times), "rules": len(rules), "complete": rules.complete}


if __name__ == "__main__":
    job, *files = sys.argv[1:]
    hedgerow.mine(np.random.default_rng(0).normal(size=(500, 4)).cumsum(axis=1))  # loads kernels
    found = [best_of(JOBS[job](Path(file))) for file in files]
    print(json.dumps({"source": hedgerow.__file__, "found": found}))
