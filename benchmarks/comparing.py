"""`compare` on two months of flights, against Evidently's `DataDriftPreset`.

Evidently needs pandas 2, so it may live in another interpreter, which `--evidently` names.
"""

import os
import subprocess
from functools import partial

import hedgerow
from benchmarks.bench import Bench
from benchmarks.timing import seconds

MONTH = 26_000
EVIDENTLY = """
import sys, timeit
import evidently, pandas
from evidently.presets import DataDriftPreset
before, after = map(pandas.read_parquet, sys.argv[2:])
run = lambda: evidently.Report([DataDriftPreset()]).run(after, before)
print(evidently.__version__, min(timeit.repeat(run, number=1, repeat=int(sys.argv[1]))))
"""
HAS_IT = "import importlib.util as u, sys; sys.exit(u.find_spec('evidently') is None)"


def main(bench: Bench) -> None:
    flights, repeats = bench.table("flights"), bench.size(4, 1)
    if "month" in flights.columns:
        months = [flights.filter(month=month).drop("month") for month in (1, 2)]
    else:
        months = list(flights.iter_slices(min(MONTH, flights.height // 2)))[:2]
    (ours,) = seconds(partial(hedgerow.compare, *months), repeats=repeats)
    print(f"{bench.label('flights')}, {len(months[0]):,} and {len(months[1]):,} rows: {ours:.2f} s")
    if subprocess.run([bench.evidently, "-c", HAS_IT]).returncode:
        print("Skipped Evidently, which is not installed. --evidently names another interpreter.")
        return
    files = [bench.written(month, f"{at}.parquet") for at, month in enumerate(months)]
    line = [bench.evidently, "-W", "ignore", "-c", EVIDENTLY, str(repeats), *files]
    printed = subprocess.check_output(line, text=True, env=os.environ | {"DO_NOT_TRACK": "1"})
    version, theirs = printed.split()[-2:]
    print(f"Evidently {version}: {float(theirs):.2f} s, x{float(theirs) / ours:.1f}")
