"""Run the benchmarks: python -m benchmarks DATA [NAME...]"""

import argparse
from importlib import import_module
from pathlib import Path

NAMES = [
    "mining",
    "learning",
    "processes",
    "quality",
    "updating",
    "reading",
    "report",
    "estimators",
    "scale",
    "sweep",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder of tables that docs/benchmarks.md lists"
    )
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; by default all")
    given = parser.parse_args()
    for name in given.names or NAMES:
        print(f"\n== {name}", flush=True)
        import_module(f"benchmarks.{name}").main(given.data.resolve())
