"""How often unrelated columns give a rule, and how often a planted rule is found."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.random import Generator

import hedgerow
from benchmarks.bench import Bench

ROWS, COLUMNS, VISITS = 2000, 6, 20


def drifting(rng: Generator, memory: float, rows: int = ROWS) -> np.ndarray:
    """Return unrelated columns, in which each row keeps a share of the one before."""
    steps = rng.normal(size=(rows, COLUMNS))
    for before, step in pairwise(steps):
        step += memory * before
    return steps


def visits(rng: Generator) -> np.ndarray:
    """Return each customer's similar rows, one after another."""
    habits = rng.normal(size=(ROWS // VISITS, COLUMNS)).repeat(VISITS, axis=0)
    return 2 * habits + rng.normal(size=habits.shape)


def with_ids(values: np.ndarray, rng: Generator) -> dict[str, np.ndarray]:
    order = rng.permutation(ROWS)
    columns = {f"x{at}": column for at, column in enumerate(values[order].T)}
    return columns | {"customer_id": 1000 + order // VISITS}


def in_halves(values: np.ndarray) -> dict[str, np.ndarray]:
    """Put "before" and then "after" in place of the first column."""
    columns = {f"x{at}": column for at, column in enumerate(values.T)}
    return columns | {"x0": np.repeat(["before", "after"], ROWS // 2)}


UNRELATED: dict[str, Callable[[Generator], object]] = {
    "independent rows": lambda rng: drifting(rng, 0),
    "AR(0.9)": lambda rng: drifting(rng, 0.9),
    "random walks": lambda rng: drifting(rng, 1),
    "noisy walks": lambda rng: drifting(rng, 1) + 15 * drifting(rng, 0),
    "before and after": lambda rng: in_halves(drifting(rng, 1) + 50 * drifting(rng, 0)),
    "customers in blocks": visits,
    "shuffled, with an id": lambda rng: with_ids(visits(rng), rng),
    "copied rows": lambda rng: rng.permutation(np.tile(drifting(rng, 0, ROWS // 4), (4, 1))),
}


def planted(rng: Generator, rows: int) -> pl.DataFrame:
    """Return uniform columns. x0 is in its top quarter in half of the rows where x1 is."""
    values = rng.random((rows, COLUMNS))
    is_high = rng.random(rows) < np.where(values[:, 1] > 3 / 4, 1 / 2, 1 / 6)
    values[:, 0] = np.where(is_high, (3 + values[:, 0]) / 4, 3 * values[:, 0] / 4)
    return pl.DataFrame(values, [f"x{at}" for at in range(COLUMNS)], orient="row")


def joins(rules: hedgerow.Rules, one: str, other: str) -> bool:
    """Say whether any rule has both columns."""
    return any({one, other} <= {part["column"] for part in [*r["if"], r["then"]]} for r in rules)


def generators(count: int) -> Iterator[Generator]:
    return map(np.random.default_rng, range(count))


def main(bench: Bench) -> None:
    seeds = bench.size(100, 2)
    print(f"Tables of unrelated columns, of {seeds}, that give any rule")
    for name, draw in UNRELATED.items():
        tables = [draw(rng) for rng in generators(seeds)]
        free = sum(len(hedgerow.mine(table)) > 0 for table in tables)
        aimed = sum(len(hedgerow.mine(table, target="x0")) > 0 for table in tables)
        print(f"  {name:22}{free:3} with no target,{aimed:3} with one")
    print(f"Share of {2 * seeds} tables in which a planted rule is found")
    for rows in (200, 300, 400):
        lists = (hedgerow.mine(planted(rng, rows)) for rng in generators(2 * seeds))
        print(f"  {rows} rows: {np.mean([joins(rules, 'x0', 'x1') for rules in lists]):.1%}")
