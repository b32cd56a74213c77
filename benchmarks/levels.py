"""The largest column of Table 1 in Tran 2018: 130 words, support 0.2, up to five a set."""

from functools import partial

import numpy as np

import hedgerow
from benchmarks import plain
from benchmarks.bench import Bench
from benchmarks.timing import peak_megabytes, seconds


def main(bench: Bench) -> None:
    census = bench.table("census")
    words = hedgerow.learn(census, method="hedge", domain="range", frequent=0.2)
    degrees = np.ascontiguousarray(words.degrees(census).to_numpy())
    columns = np.repeat(range(census.width), [len(own.names) for own in words.columns.values()])
    given = degrees, columns, 0.2, plain.MIN_CONFIDENCE, bench.size(5, 3), "minimum"
    ours = partial(hedgerow.mine_degrees, *given)
    (took,), (_, base) = seconds(ours, repeats=2), plain.timed(*given)
    print(f"Hedge words: {took:.2f} s, {peak_megabytes(ours):.0f} MB; NumPy x{base / took:.0f}")
