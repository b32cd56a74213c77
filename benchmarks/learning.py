"""Learning, against the c-means step alone in scikit-fuzzy."""

from functools import partial
from pathlib import Path

import polars as pl
import skfuzzy

import hedgerow
from benchmarks.timing import seconds
from hedgerow.learning.methods import METHODS


def main(data: Path) -> None:
    census = pl.read_csv(data / "census.csv")
    columns = [column.to_numpy()[None].astype(float) for column in census]
    (peer,) = seconds(
        lambda: [skfuzzy.cmeans(x, 4, 2, 1e-4, 300, seed=0) for x in columns], repeats=1
    )
    print(f"scikit-fuzzy's cmeans on the ten census columns: {peer:.1f} s. hedgerow.learn:")
    times = seconds(
        *(partial(hedgerow.learn, census, method=method) for method in METHODS), repeats=4
    )
    for method, took in zip(METHODS, times, strict=True):
        print(f"  {method:13}{took:6.3f} s, 1/{peer / took:.0f} of that")
