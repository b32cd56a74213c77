"""Seeded tables and baskets that have the traits of real ones."""

from pathlib import Path

import numpy as np
import polars as pl

SHAPES = [  # each takes a standard normal column to one of a common kind
    lambda z: (50 + 12 * z).round(1),
    lambda z: np.exp(9 + z).round(),
    lambda z: np.exp(1 + 0.6 * z).astype(int),
    lambda z: (400 * (z - 0.3).clip(0) ** 2).round(2),
    lambda z: (100 / (1 + np.exp(-1.5 - 1.5 * z))).round(),
]
LEVELS = [2, 5, 3, 12, 7]
GAPS = {4: 0.02, 9: 0.3}
"""The share of missing cells in a column, by the last digit of its number."""


def table(rows: int, numbers: int, categories: int = 0, seed: int = 0) -> pl.DataFrame:
    """Draw correlated columns x0, x1... of many shapes, and uneven categories c0, c1...

    `amount` has a few strong causes, with steps and interactions, and many weak ones. `outcome` is
    "yes" for the highest fifth of a noisy copy of it.
    """
    rng, width = np.random.default_rng(seed), numbers + categories
    factors = max(2, width // 5)
    loadings = rng.normal(size=(width, factors)) * (rng.random((width, factors)) < 1.5 / factors)
    hidden = loadings @ rng.normal(size=(factors, rows)) + 0.6 * rng.normal(size=(width, rows))
    hidden /= hidden.std(axis=1, keepdims=True)
    columns = {}
    for at, z in enumerate(hidden[:numbers]):
        gaps = np.flatnonzero(rng.random(rows) < GAPS.get(at % 10, 0))
        columns[f"x{at}"] = pl.Series(SHAPES[at % len(SHAPES)](z)).scatter(gaps, None)
    for at, z in enumerate(hidden[numbers:]):
        count = LEVELS[at % len(LEVELS)]
        names = pl.Series([f"kind {chr(97 + level)}" for level in rng.permutation(count)])
        cuts = np.quantile(z, np.sqrt(np.arange(1, count) / count))
        columns[f"c{at}"] = names.gather(np.searchsorted(cuts, z))
    signal = np.tanh(hidden[0]) + 2 * (hidden[1] > 0.5) * (hidden[2] < 0.3) + (hidden[-1] > 0.55)
    signal += 0.4 * hidden[0] * hidden[3] + rng.normal(0, 0.6 / width**0.5, width) @ np.sin(hidden)
    risk = signal + 0.7 * rng.normal(size=rows)
    columns["amount"] = (200 + 40 * signal + 15 * rng.normal(size=rows)).round(2)
    columns["outcome"] = np.where(risk > np.quantile(risk, 0.8), "yes", "no")
    return pl.DataFrame(columns)


def with_tails(census: pl.DataFrame) -> pl.DataFrame:
    """Make one income in 500 up to a hundred times as large."""
    rng = np.random.default_rng(0)
    factor = np.where(rng.random(census.height) < 0.002, rng.integers(2, 100, census.height), 1)
    return census.with_columns(pl.selectors.ends_with("_income") * factor)


def purchases(baskets: int, items: int, mean_size: float, seed: int = 0) -> pl.DataFrame:
    """Draw rows of basket, item and quantity: bundles that go together, a few of them popular."""
    rng, bundle = np.random.default_rng(seed), 5
    popularity = 1 / (np.arange(items // bundle) + 10)
    owners = np.repeat(np.arange(baskets), rng.geometric(min(1, 3 / mean_size), baskets))
    chosen = rng.choice(len(popularity), len(owners), p=popularity / popularity.sum())
    picks, places = np.nonzero(rng.random((len(owners), bundle)) < [0.9, 0.8, 0.6, 0.4, 0.3])
    packs = rng.choice([1, 1, 2, 6, 12], baskets)[owners[picks]]
    lines = {
        "basket": owners[picks],
        "item": "item" + pl.Series(chosen[picks] * bundle + places).cast(str),
        "quantity": packs * rng.geometric(0.6, len(picks)),
    }
    return pl.DataFrame(lines).unique(["basket", "item"], keep="first", maintain_order=True)


def as_lists(lines: pl.DataFrame) -> list[list[str]]:
    """Turn rows of basket and item into a list for each basket."""
    items = pl.col("item").unique(maintain_order=True)
    return lines.group_by("basket", maintain_order=True).agg(items)["item"].to_list()


def jittered(census: pl.DataFrame, rows: int, seed: int) -> pl.DataFrame:
    """Draw census rows and move each amount by a few percent, so that rows do not repeat."""
    rng = np.random.default_rng(seed)
    drawn = census[rng.integers(census.height, size=rows)]
    amounts = [column for column in drawn if census[column.name].n_unique() > 100]
    return drawn.with_columns(
        (c * rng.normal(1, 0.02, rows)).round().cast(pl.Int64) for c in amounts
    )


def write_jittered(census: pl.DataFrame, rows: int, path: Path) -> Path:
    """Write so many jittered rows, a million at a time."""
    import pyarrow.parquet

    sizes = np.diff([*range(0, rows, 1_000_000), rows])
    parts = (jittered(census, size, seed) for seed, size in enumerate(sizes))
    if path.suffix == ".csv":
        with path.open("wb") as file:
            for at, part in enumerate(parts):
                part.write_csv(file, include_header=not at)
    else:
        with pyarrow.parquet.ParquetWriter(path, census.to_arrow().schema) as writer:
            for part in parts:
                writer.write_table(part.to_arrow())
    return path
