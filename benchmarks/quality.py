"""How good the default words and rules are on unseen rows. Nothing here is timed."""

from collections.abc import Iterator
from itertools import combinations
from statistics import geometric_mean

import numpy as np
import polars as pl

import hedgerow
from benchmarks.bench import Bench

NUMERIC_TABLES = [
    "air", "adult", "bike", "census", "census_tails", "diamonds", "flights", "loans", "quake",
    "spambase", "stulong", "weather", "wine",
]  # fmt: skip
MIXED_TABLES = ["census", "diamonds", "weather", "adult"]


def halves(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    shuffled = frame.sample(fraction=1, shuffle=True, seed=0)
    return shuffled[: frame.height // 2], shuffled[frame.height // 2 :]


def mutual_information(words: hedgerow.Words, frame: pl.DataFrame) -> float:
    """Return the mean over pairs of numeric columns, from their fuzzy joint tables."""
    degrees = words.degrees(frame).fill_null(0)
    by_column = [
        degrees[[f"{column} is {name}" for name in partition.names]].to_numpy()
        for column, partition in words.columns.items()
        if not partition.crisp
    ]
    total = []
    for one, other in combinations(by_column, 2):
        joint = one.T @ other
        joint /= joint.sum() or 1
        expected, seen = np.outer(joint.sum(axis=1), joint.sum(axis=0)), joint > 0
        total.append((joint[seen] * np.log(joint[seen] / expected[seen])).sum())
    return float(np.mean(total))


def words_against_quantiles(bench: Bench) -> None:
    print("Held-out mutual information over that of quantile triangles, 4 terms")
    methods = ["tuned", "fcm", "uniform"]
    print(f"  {'':24}" + "".join(f"{method:>9}" for method in methods))
    ratios = []
    for name in bench.some(NUMERIC_TABLES):
        seen, unseen = halves(bench.table(name).select(pl.selectors.numeric()))
        base, *others = (
            mutual_information(hedgerow.learn(seen, method=method, terms=4), unseen)
            for method in ["quantile", *methods]
        )
        ratios.append(np.divide(others, base))
        print(f"  {bench.label(name):24}" + "".join(f"{ratio:9.2f}" for ratio in ratios[-1]))
    means = map(geometric_mean, np.transpose(ratios))
    print(f"  {'geometric mean':24}" + "".join(f"{mean:9.2f}" for mean in means))


def holding(rules: hedgerow.Rules, unseen: pl.DataFrame) -> np.ndarray:
    """A rule holds if each condition is significant again and 3/4 of its gain is left."""
    again = rules.score(unseen)
    before, after = (r.measure("confidence") - r.measure("base_rate") for r in (rules, again))
    return (again.measure("p_value") <= 0.05) & (after >= 0.75 * before)


def rules_on_unseen_rows(bench: Bench) -> None:
    print("Top 20 rules from half of the rows: how many hold on the rest, by number of terms")
    print("(in brackets: their mean held-out confidence and lift, and rules found in 300 rows)")
    for name in bench.some(MIXED_TABLES):
        seen, unseen = halves(bench.table(name))
        cells = []
        for terms in (3, 4, 5):
            rules = hedgerow.mine(seen, terms=terms)
            again = rules.score(unseen)
            sure, lift = again.measure("confidence").mean(), geometric_mean(again.measure("lift"))
            held = holding(rules, unseen).sum()
            few = np.mean(
                [len(hedgerow.mine(rows, terms=terms)) for rows in seen[:3000].iter_slices(300)]
            )
            cells.append(f"K={terms}: {held}/{len(rules)} ({sure:.0%}, {lift:.1f}, {few:.1f})")
        print(f"  {bench.label(name):18}" + "   ".join(cells))


def shuffled_tables(frame: pl.DataFrame, rows: int, seeds: int) -> Iterator[pl.DataFrame]:
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        yield pl.DataFrame([column[rng.permutation(frame.height)[:rows]] for column in frame])


def rules_from_noise(bench: Bench) -> None:
    seeds = bench.size(10, 1)
    print(f"Seeds, of {seeds}, that give no rule once every column is shuffled by itself")
    for name in ("census", "weather"):
        frame = bench.table(name)
        for rows in bench.size((300, 20_000), (300,)):
            empty = {"product": 0, "minimum": 0, "lukasiewicz": 0, "hedge": 0}
            for table in shuffled_tables(frame, rows, seeds):
                words = hedgerow.learn(table)
                for tnorm in list(empty)[:3]:
                    empty[tnorm] += not len(hedgerow.mine(table, words=words, tnorm=tnorm))
                empty["hedge"] += not len(hedgerow.mine(table, method="hedge"))
            print(f"  {name:12}{rows:7,} rows: " + ", ".join(f"{k} {n}" for k, n in empty.items()))


def words_under_heavy_tails(bench: Bench) -> None:
    frame = bench.table("census")
    plain, tailed = hedgerow.learn(frame), hedgerow.learn(bench.table("census_tails"))
    ours, theirs = plain.degrees(frame), tailed.degrees(frame)
    moved = {
        column: sum(
            (ours[item] - theirs.get_column(item, default=0 * ours[item])).abs().sum()
            for item in (f"{column} is {name}" for name in partition.names)
        )
        / (2 * frame.height)
        for column, partition in plain.columns.items()
    }
    print(f"Share of census's rows that change word under those of {bench.label('census_tails')}")
    print("  " + ", ".join(f"{column} {share:.1%}" for column, share in moved.items()))


def main(bench: Bench) -> None:
    words_against_quantiles(bench)
    rules_on_unseen_rows(bench)
    words_under_heavy_tails(bench)
    rules_from_noise(bench)
