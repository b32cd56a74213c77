"""Every feature on tables of every shape, and how it grows with ten times the rows."""

import copy
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

import hedgerow
from benchmarks.mining import peak_megabytes
from benchmarks.timing import jittered, process, seconds
from hedgerow.learning.methods import METHODS
from hedgerow.sklearn import FuzzyDiscretizer, RuleFeatures

SHAPES = {
    "small": "penguins.csv",
    "tall": "flights.parquet",
    "wide": "loans.csv.gz",
    "sparse": "spambase.arff",
    "categories": "adult.csv.gz",
}


def features(table: pl.DataFrame, folder: Path) -> dict[str, Callable[[], object]]:
    """Return each feature as a call on one table."""
    rules, tracker = hedgerow.mine(table), hedgerow.Tracker()
    every = hedgerow.mine(table, words=rules.words, all_rules=True, max_length=3)
    target = rules.records()[0]["then"]["column"]
    tracker.update(table[::2])
    numbers = table.select(pl.selectors.numeric())
    table.write_csv(folder / "t.csv")
    table.write_parquet(folder / "t.parquet")
    table.write_ndjson(folder / "t.jsonl")
    calls: dict[str, Callable[[], object]] = {
        **{
            f"read {s}": partial(hedgerow.read_table, folder / f"t.{s}")
            for s in ("csv", "parquet", "jsonl")
        },
        "read pandas": partial(hedgerow.read_table, table.to_pandas()),
        **{f"learn {method}": partial(hedgerow.learn, table, method=method) for method in METHODS},
        "update": lambda: copy.copy(tracker).update(table[1::2]),
        "mine": partial(hedgerow.mine, table),
        "mine hedge": partial(hedgerow.mine, table, method="hedge"),
        "mine target": partial(hedgerow.mine, table, target=target),
        "mine all": partial(hedgerow.mine, table, all_rules=True, max_length=3),
        "explain": partial(rules.explain, 0, table),
        "score all": partial(every.score, table),
        **{
            f"write {s}": partial(every.save, folder / f"r.{s}")
            for s in ("csv", "json", "parquet", "xlsx")
        },
        "report": partial(every.report, folder / "r.html"),
        "FuzzyDiscretizer": lambda: FuzzyDiscretizer().fit_transform(numbers),
        "RuleFeatures": lambda: RuleFeatures().fit_transform(numbers),
    }
    return calls


def main(data: Path) -> None:
    census = pl.read_csv(data / "census.csv")
    tables = {shape: hedgerow.read_table(data / name) for shape, name in SHAPES.items()}
    tables |= {"100k": jittered(census, 100_000, 0), "1M": jittered(census, 1_000_000, 0)}
    times: dict[str, list[float]] = {}
    peaks: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as name:
        for shape, table in tables.items():
            for feature, call in features(table, Path(name)).items():
                times.setdefault(feature, []).extend(seconds(call, repeats=2))
                if shape in ("100k", "1M"):
                    peaks.setdefault(feature, []).append(peak_megabytes(call))
            command = process("-m", "hedgerow", "mine", Path(name) / "t.csv")
            times.setdefault("the command", []).append(command.seconds)
            peaks["the command"] = [*peaks.get("the command", [])[-1:], command.megabytes]
    print(f"{'seconds':19}" + "".join(f"{shape:>11}" for shape in tables) + "  x time  x memory")
    for feature, row in times.items():
        growth = f"{row[-1] / row[-2]:8.1f}{peaks[feature][1] / peaks[feature][0]:10.1f}"
        print(f"{feature:19}" + "".join(f"{took:11.3f}" for took in row) + growth)
