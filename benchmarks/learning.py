"""Learning, against the c-means step alone in scikit-fuzzy."""

from functools import partial

import hedgerow
from benchmarks.bench import Bench, installed
from benchmarks.timing import seconds
from hedgerow.learning.methods import METHODS


def main(bench: Bench) -> None:
    census, peer = bench.table("census"), None
    if installed("skfuzzy"):
        from skfuzzy import cmeans

        columns = [column.to_numpy()[None].astype(float) for column in census]
        (peer,) = seconds(lambda: [cmeans(x, 4, 2, 1e-4, 300, seed=0) for x in columns], repeats=1)
        print(f"scikit-fuzzy's cmeans on the ten census columns: {peer:.1f} s")
    calls = (partial(hedgerow.learn, census, method=method) for method in METHODS)
    for method, took in zip(METHODS, seconds(*calls, repeats=bench.size(4, 1)), strict=True):
        print(f"  {method:13}{took:6.3f} s" + (f", x{peer / took:.0f}" if peer else ""))
