"""A plain float64 miner in NumPy, and the ten cases on which its time stands in for nuggets'.

It is Eclat over degrees: depth first, dropping the rows where a prefix is zero. The cases' ratios
hold only while it does just that work, so do not make it faster.
"""

import time
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

MIN_CONFIDENCE = 0.8

Found = dict[tuple[tuple[int, ...], int], tuple[float, float]]
"""Support and confidence, by conditions and conclusion."""


class Case(NamedTuple):
    table: str
    levels: tuple[int, ...]
    """How many words each of a column's partitions has."""
    min_support: float
    max_length: int
    tnorm: str
    nuggets: float
    """The time of nuggets 2.2.3 over that of a miner of this design, measured side by side."""

    @property
    def thresholds(self) -> tuple[float, float, int, str]:
        """The arguments that both miners take after the degrees and their columns."""
        return self.min_support, MIN_CONFIDENCE, self.max_length, self.tnorm


CASES = [
    Case(table, levels, support, length, tnorm, ratio)
    for table, levels, support, length, *ratios in [
        ("census", (5,), 0.005, 5, 0.68, 1.25),
        ("census", (3, 4, 6), 0.1, 4, 0.48, 0.94),
        ("diamonds", (3, 4, 6), 0.02, 4, 0.50, 2.14),
        ("flights", (5,), 0.03, 4, 0.42, 0.97),
        ("loans", (3,), 0.2, 4, 0.24, 0.62),
    ]
    for tnorm, ratio in zip(("minimum", "product"), ratios, strict=True)
]


def degrees_of(table: pl.DataFrame, levels: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Return complete rows by quantile triangles, and each triangle's column.

    A column counts if it is numeric, has over five values, and lacks under a twentieth of them.
    """
    numbers = table.select(pl.selectors.numeric())
    usable = [c.name for c in numbers if c.n_unique() > 5 and c.null_count() < len(c) / 20]
    triangles, owners = [], []
    for owner, column in enumerate(numbers[usable].drop_nulls().cast(pl.Float64)):
        values = column.to_numpy()
        for count in levels:
            peaks = np.unique(np.quantile(values, np.linspace(0, 1, count)))
            for peak in peaks:
                triangles.append(np.interp(values, peaks, peaks == peak))
                owners.append(owner)
    return np.column_stack(triangles), np.array(owners)


def mine(
    degrees: np.ndarray,
    columns: np.ndarray,
    min_support: float,
    min_confidence: float,
    max_length: int,
    tnorm: str,
) -> Found:
    """Return every rule. The items of a column must lie side by side."""
    rows, is_product = len(degrees), tnorm == "product"
    both = np.multiply if is_product else np.minimum
    sums: dict[tuple[int, ...], float] = {}

    def visit(
        prefix: tuple[int, ...], held: np.ndarray, items: np.ndarray, rest: np.ndarray
    ) -> None:
        """`held` is the prefix's degree in some rows, and `rest` that of each of the `items`."""
        counts = rest @ held if is_product else both(rest, held).sum(axis=1)
        enough = counts >= min_support * rows
        items, rest, counts = items[enough], rest[enough], counts[enough]
        for at, item in enumerate(items.tolist()):
            sums[*prefix, item] = float(counts[at])
            others = np.searchsorted(columns[items], columns[item], "right")
            if len(prefix) + 1 < max_length and others < len(items):
                alive = np.flatnonzero(rest[at])
                joint = both(held[alive], rest[at, alive])
                visit((*prefix, item), joint, items[others:], rest[others:].take(alive, axis=1))

    visit((), np.ones(rows), np.arange(len(columns)), degrees.T.copy())
    found = {}
    for itemset, count in sums.items():
        for at in range(len(itemset)):
            conditions = itemset[:at] + itemset[at + 1 :]
            if conditions and count >= min_confidence * sums[conditions]:
                found[conditions, itemset[at]] = count / rows, count / sums[conditions]
    return found


def timed(*arguments: Any) -> tuple[Found, float]:
    """Return what `mine` finds, and its seconds on one thread."""
    with threadpool_limits(1):
        start = time.perf_counter()
        return mine(*arguments), time.perf_counter() - start
