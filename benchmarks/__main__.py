"""Run the benchmarks, on the samples and drawn tables or on a folder of public tables."""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.bench import Bench, installed

NAMES = {  # each with the modules that it cannot do without
    "mining": [],
    "levels": [],
    "against": [],
    "wide": [],
    "learning": [],
    "processes": [],
    "quality": [],
    "noise": [],
    "lists": ["pandas", "pyarrow", "sklearn"],
    "subgroups": ["pyarrow", "pysubgroup"],
    "models": ["pandas", "pyarrow", "sklearn"],
    "baskets": [],
    "updating": ["pyarrow"],
    "alarms": [],
    "comparing": [],
    "reading": ["pandas", "pyarrow"],
    "report": ["playwright"],
    "estimators": ["sklearn"],
    "scale": ["pyarrow"],
    "sweep": ["pandas", "pyarrow", "sklearn"],
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; by default all")
    add("--data", type=Path, metavar="FOLDER", help="the tables that docs/benchmarks.md lists")
    add("--quick", action="store_true", help="tiny sizes, which show only that a benchmark runs")
    add("--against", metavar="COMMIT", help="against: the commit to compare this tree with")
    add("--evidently", default=sys.executable, metavar="PYTHON", help="comparing: its interpreter")
    add(
        "--only", action="append", default=[], metavar="TEXT", help="sweep, against: parts so named"
    )
    add("--rows", type=int, metavar="N", help="sweep: the rows of its longest table")
    given = vars(parser.parse_intermixed_args())
    names = given.pop("names") or (["against"] if given["against"] else list(NAMES))
    if strange := [name for name in names if name not in NAMES]:
        parser.error(f"there is no benchmark {strange[0]!r}. Choose from {', '.join(NAMES)}")
    if given["data"] and not given["data"].is_dir():
        parser.error(f"{given['data']} is not a folder")
    sys.stdout.reconfigure(line_buffering=True)
    for name in names:
        print(f"\n== {name}")
        if all(map(installed, NAMES[name])):
            with tempfile.TemporaryDirectory() as scratch:
                import_module(f"benchmarks.{name}").main(Bench(Path(scratch), **given))


if __name__ == "__main__":
    main()
