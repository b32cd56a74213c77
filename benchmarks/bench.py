"""What each benchmark is handed: its options, its tables and a folder to write in."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TypeVar

import polars as pl

import hedgerow
from benchmarks import drawing
from hedgerow.samples import CREDITS, sample_bytes

Size = TypeVar("Size")
QUICK_ROWS = 1500


class Public(NamedTuple):
    """A public table's file, the shape of what is drawn in its place, and what it predicts."""

    file: str
    rows: int = 0
    numbers: int = 0
    categories: int = 0
    target: str = ""
    positive: str | None = None
    """The class of interest, unless the target is a number."""
    unused: tuple[str, ...] = ()
    """Columns that would give the target away."""


BIKE_LEAKS = "instant", "dteday", "casual", "registered"
TABLES = {
    "census": Public("census.csv"),
    "census_tails": Public("census_tails.csv"),
    "weather": Public("weather.csv"),
    "adult": Public("adult.csv.gz", 48_842, 6, 8, "income", ">50K"),
    "air": Public("AirQualityUCI.csv", 9357, 13),
    "attrition": Public("attrition.csv", 1470, 15, 15, "Attrition", "Yes"),
    "bike": Public("bike_hour.csv", 17_379, 12, 0, "cnt", unused=BIKE_LEAKS),
    "churn": Public("churn.csv", 5000, 15, 4, "churn", "yes"),
    "concrete": Public("concrete.csv", 1030, 8, 0, "compressive_strength"),
    "diamonds": Public("diamonds.csv.gz", 53_940, 6, 3, "price"),
    "flights": Public("flights.parquet", 336_776, 14, 4),
    "loans": Public("loans.csv.gz", 10_000, 36, 13),
    "penguins": Public("penguins.csv", 344, 4, 3),
    "quake": Public("quake.arff", 2178, 4),
    "spambase": Public("spambase.arff", 4601, 57, 0, "class", "1"),
    "stulong": Public("stulong.dat", 1417, 5),
    "wine": Public("winequality-white.csv", 4898, 11, 0, "quality"),
}
CLASSES = [name for name, table in TABLES.items() if table.positive]
AMOUNTS = [name for name, table in TABLES.items() if table.target and not table.positive]


@cache
def installed(module: str) -> bool:
    """Say whether a module is there, and print one line the first time that it is not."""
    if find_spec(module) is None:
        print(f"Skipped what needs {module}, which is not installed.")
        return False
    return True


@dataclass(frozen=True)
class Bench:
    scratch: Path
    data: Path | None = None
    quick: bool = False
    against: str | None = None
    evidently: str = ""
    only: Sequence[str] = ()
    rows: int | None = None

    def size(self, full: Size, quick: Size) -> Size:
        return quick if self.quick else full

    def some(self, cases: Iterable[Size]) -> list[Size]:
        """Return all cases, or the first and the last for a quick run."""
        every = list(cases)
        return [every[0], every[-1]] if self.quick and len(every) > 2 else every

    def wants(self, part: str) -> bool:
        return not self.only or any(text in part for text in self.only)

    def file(self, name: str) -> Path | None:
        """Return a file of the folder of public tables, if there is one."""
        if self.data and (self.data / name).exists():
            return self.data / name
        return None

    def is_real(self, name: str) -> bool:
        return name in CREDITS or self.file(TABLES[name].file) is not None

    def label(self, name: str) -> str:
        return name if self.is_real(name) else f"{name} (drawn)"

    def table(self, name: str) -> pl.DataFrame:
        """Return a public table, a sample, or else one that is drawn in the public one's shape."""
        public = TABLES[name]
        if path := self.file(public.file):
            frame = hedgerow.read_table(path)
        elif name in CREDITS:
            (path := self.scratch / public.file).write_bytes(sample_bytes(name))
            frame = hedgerow.read_table(path)
        elif name == "census_tails":
            frame = drawing.with_tails(self.table("census"))
        else:
            seed = zlib.crc32(name.encode())
            frame = drawing.table(public.rows, public.numbers, public.categories, seed)
            frame = _with_target(frame, public)
        if self.quick and frame.height > QUICK_ROWS:
            return frame.gather_every(frame.height // QUICK_ROWS)
        return frame

    def labelled(self, name: str) -> tuple[pl.DataFrame, pl.Series]:
        """Return a table's inputs, and its target as truths or numbers."""
        frame, public = self.table(name), TABLES[name]
        inputs, target = (
            frame.drop(public.target, *public.unused, strict=False),
            frame[public.target],
        )
        if public.positive is None:
            return inputs, target.cast(float)
        return inputs, target.cast(str) == public.positive

    def written(self, frame: pl.DataFrame, file: str) -> Path:
        """Write a frame as CSV or Parquet, and return where it is."""
        path = self.scratch / file
        if path.suffix == ".csv":
            frame.write_csv(path)
        else:
            frame.write_parquet(path)
        return path


def _with_target(frame: pl.DataFrame, public: Public) -> pl.DataFrame:
    inputs = frame.drop("amount", "outcome")
    if not public.target:
        return inputs
    if public.positive is None:
        return inputs.with_columns(frame["amount"].alias(public.target))
    return inputs.with_columns(
        frame["outcome"].replace("yes", public.positive).alias(public.target)
    )
