"""Every rule of baskets, against pyfim and mlxtend. Each gets the baskets in its own best form."""

from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
import polars as pl

import hedgerow
from benchmarks import drawing
from benchmarks.bench import Bench, installed
from benchmarks.timing import seconds

Baskets = list[list[str]]


class Case(NamedTuple):
    label: str
    baskets: Baskets
    support: float
    confidence: float
    length: int


def retail(bench: Bench) -> tuple[str, pl.DataFrame]:
    """Return a label, and rows of basket, item and quantity."""
    if path := bench.file("online_retail.parquet"):
        lines = pl.read_parquet(path).select(
            basket="InvoiceNo", item="StockCode", quantity="Quantity"
        )
        return "retail", lines[: bench.size(None, 2000)]
    return "retail (drawn)", drawing.purchases(*bench.size((20_000, 4000, 26), (1000, 100, 8)))


def lines_of(bench: Bench, file: str, separator: str | None) -> Baskets:
    """Return a public file's baskets, or none if it is not there."""
    if not (path := bench.file(file)):
        return []
    cells = (line.split(separator) for line in path.read_text().splitlines())
    return [sorted({cell.strip() for cell in line if cell.strip()}) for line in cells]


def blended(baskets: Baskets, count: int) -> Baskets:
    """Draw baskets that seldom repeat: each loses up to a third, and gains an item of another."""
    rng, drawn = np.random.default_rng(0), []
    for own, other in rng.integers(len(baskets), size=(count, 2)):
        lost = rng.integers(len(baskets[own]) // 3 + 1)
        drawn.append(sorted({*baskets[own][lost:], baskets[other][-1]}))
    return drawn


def dense() -> Baskets:
    """Draw baskets that hold one value of each of 22 columns."""
    frame = drawing.table(8000, 0, 22).drop("amount", "outcome")
    return [[f"{name}={value}" for name, value in row.items()] for row in frame.to_dicts()]


def cases(bench: Bench) -> Iterator[Case]:
    real, count = lines_of(bench, "groceries.csv", ","), bench.size(300_000, 2000)
    groceries = blended(real or drawing.as_lists(drawing.purchases(10_000, 170, 4.4)), count)
    label = "groceries" if real else "groceries (drawn)"
    yield Case(f"{label}, {count:,}", groceries, bench.size(0.0005, 0.0052), 0.5, 4)
    if bench.quick:
        return
    label, lines = retail(bench)
    bought = lines.filter(pl.col("quantity") > 0).with_columns(pl.col("item").str.to_uppercase())
    for length in (3, 4):
        yield Case(f"{label}, up to {length}", drawing.as_lists(bought), 0.004, 0.8, length)
    real = lines_of(bench, "mushroom.dat", None)
    yield Case("mushroom" if real else "mushroom (drawn)", real or dense(), 0.05, 0.9, 5)


def by_pyfim(case: Case) -> int:
    from fim import fpgrowth

    limits = {"zmin": 2, "zmax": case.length, "conf": 100 * case.confidence}
    return len(fpgrowth(case.baskets, "r", 100 * case.support, mode="o", **limits))


def mlxtend_seconds(case: Case) -> float:
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules, fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    table = pd.DataFrame(TransactionEncoder().fit_transform(case.baskets))

    def mine() -> None:
        itemsets = fpgrowth(table, case.support, max_len=case.length)
        association_rules(itemsets, len(table), min_threshold=case.confidence)

    return seconds(mine, repeats=1)[0]


def main(bench: Bench) -> None:
    ratios = []
    for case in cases(bench):
        long = pl.DataFrame({"item": case.baskets}).with_row_index("basket").explode("item")
        limits = {"min_support": case.support, "min_confidence": case.confidence}
        mine = partial(
            hedgerow.mine,
            long,
            baskets="basket,item",
            all_rules=True,
            max_length=case.length,
            **limits,
        )
        calls, found = [partial(mine, threads=threads) for threads in (2, 1)], len(mine())
        if installed("fim"):
            assert abs(by_pyfim(case) - found) <= 0.005 * found  # it rounds at the thresholds
            calls.append(partial(by_pyfim, case))
        two, one, *pyfim = seconds(*calls)
        peers = {"pyfim": pyfim[0]} if pyfim else {}
        if case.label.startswith("groceries") and installed("mlxtend"):  # it is too slow for more
            peers["mlxtend"] = mlxtend_seconds(case)
        ratios += [(took / two, took / one) for took in pyfim]
        print(f"{case.label}: {found:,} rules in {two:.3f} s, or {one:.3f} s on one thread")
        for peer, took in peers.items():
            print(f"  {peer} x{took / two:.2f}, on one thread x{took / one:.2f}")
    if ratios:
        two, one = map(geometric_mean, np.transpose(ratios))
        print(f"Geometric mean over pyfim: x{two:.2f}, on one thread x{one:.2f}")
