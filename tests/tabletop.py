"""Small tables, fixed words and ways to look at results, for any test."""

import subprocess
import sys

import numpy as np
import polars as pl

THREE_WORDS = [
    {"name": "low", "points": [None, None, 0, 5]},
    {"name": "medium", "points": [0, 5, 5, 10]},
    {"name": "high", "points": [5, 10, None, None]},
]
AB = pl.DataFrame({"a": [0, 0, 10, 10] * 25, "b": [0, 10, 0, 10] * 25, "y": [0, 0, 10, 10] * 25})


def fixed(*columns):
    """Words that peak at 0, 5 and 10, with open shoulders."""
    return {"format": 1, "columns": {column: {"terms": THREE_WORDS} for column in columns}}


def noise(rows, columns, seed=0):
    values = np.random.default_rng(seed).normal(size=(columns, rows))
    return pl.DataFrame({f"n{at}": column for at, column in enumerate(values)})


def shuffled(frame, rows, seed):
    rng = np.random.default_rng(seed)
    return pl.DataFrame([column[rng.permutation(frame.height)[:rows]] for column in frame])


def by_sentence(rules):
    return dict(zip(rules.sentences(), rules.records(), strict=True))


def columns_of(record):
    return {item["column"] for item in [*record["if"], record["then"]]}


def same_rules(ours, theirs):
    assert len(ours) and ours.ids == theirs.ids
    for name in ("support", "confidence", "base_rate"):
        np.testing.assert_allclose(ours.measure(name), theirs.measure(name), atol=1e-6, rtol=0)


def command(*arguments):
    return [sys.executable, "-m", "hedgerow", *map(str, arguments)]


def run_process(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)
