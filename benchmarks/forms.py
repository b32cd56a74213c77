"""One drawn table in every form that the sweep needs. Each is made when it is first asked for."""

import gzip
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import hedgerow
from benchmarks import drawing

ITEMS, BASKET_SIZE = 200, 6


@dataclass
class Forms:
    folder: Path
    rows: int
    numbers: int
    categories: int
    is_long: bool = False
    """Whether it is one of the two tables that growth is measured between."""

    def __post_init__(self) -> None:
        self.folder.mkdir()

    def __getitem__(self, form: str) -> Path | str:
        """Return a file that `WRITERS` names, or the text of a "rule"."""
        if form == "rule":
            return self.rules.sentences()[0]
        if not (path := self.folder / f"in.{form}").exists():
            WRITERS[form](self, path)
        return path

    @cached_property
    def table(self) -> pl.DataFrame:
        return drawing.table(self.rows, self.numbers, self.categories)

    @property
    def narrow(self) -> pl.DataFrame:
        """At most 15 columns, since closed itemsets have no limit on their length."""
        return self.table[:, :15]

    @cached_property
    def dated(self) -> pl.DataFrame:
        """With a time in one year, and greater amounts in the evening."""
        milliseconds = np.random.default_rng(0).integers(365 * 86_400, size=self.rows) * 1000
        when = pl.Series("when", np.datetime64("2024-01-01", "ms") + milliseconds)
        return self.table.with_columns(
            when, pl.col("amount") + 40 * (when.dt.hour() >= 18).cast(int)
        )

    @cached_property
    def pandas(self) -> pd.DataFrame:
        return self.table.to_pandas()

    @cached_property
    def X(self) -> pd.DataFrame:
        return self.pandas.drop(columns=["amount", "outcome"])

    @property
    def before(self) -> pl.DataFrame:
        return self.table[: self.rows // 2]

    @cached_property
    def after(self) -> pl.DataFrame:
        """The second half, with one column shifted and the amounts of one segment raised."""
        raised = pl.col("amount") + 30 * (pl.col("x2") > 3)
        return self.table[self.rows // 2 :].with_columns(pl.col("x0") + 5, raised)

    @cached_property
    def purchases(self) -> pl.DataFrame:
        """About as many lines as the table has rows."""
        return drawing.purchases(self.rows // BASKET_SIZE, ITEMS, BASKET_SIZE)

    @cached_property
    def lists(self) -> list[list[str]]:
        return drawing.as_lists(self.purchases)

    @cached_property
    def ticks(self) -> pl.DataFrame:
        wide = self.purchases.pivot("item", index="basket", values="quantity")
        return wide.drop("basket").select(pl.all().is_not_null())

    @cached_property
    def rules(self) -> hedgerow.Rules:
        return hedgerow.mine(self.table, target="outcome")

    @cached_property
    def basket_rules(self) -> hedgerow.Rules:
        return hedgerow.mine(self.lists)

    @cached_property
    def many(self) -> hedgerow.Rules:
        """A rule for every ten rows, so that exports grow with the table."""
        loose = {"min_support": 0.005, "min_confidence": 0.1}
        return hedgerow.mine(self.narrow[:5000], all_rules=True, **loose)[: self.rows // 10]

    @cached_property
    def model(self) -> hedgerow.Model:
        return hedgerow.fit(self.table, target="amount")

    @cached_property
    def changes(self) -> hedgerow.Changes:
        return hedgerow.compare(self.before, self.after, target="amount")

    @cached_property
    def tracker(self) -> hedgerow.Tracker:
        tracker = hedgerow.Tracker()
        tracker.update(self.before)
        return tracker

    def query(self, sql: str) -> int:
        """Run a query over the table in SQLite, and count its rows."""
        with closing(sqlite3.connect(self["db"])) as database:
            return sum(1 for _ in database.execute(sql))


def _database(forms: Forms, path: Path) -> None:
    with closing(sqlite3.connect(path)) as database:
        forms.pandas.to_sql("t", database, index=False)


def _arff(forms: Forms, path: Path) -> None:
    numbers = forms.table.select(pl.selectors.numeric())
    attributes = "".join(f"@attribute {name} numeric\n" for name in numbers.columns)
    rows = numbers.write_csv(include_header=False, null_value="?")
    path.write_text(f"@relation t\n{attributes}@data\n{rows}")


def _parts(forms: Forms, path: Path) -> None:
    path.mkdir()
    for number, part in enumerate(forms.table.iter_slices(forms.rows // 10)):
        part.write_csv(path / f"{number}.csv")


WRITERS: dict[str, Callable[[Forms, Path], object]] = {
    "csv": lambda f, path: f.table.write_csv(path),
    "csv.gz": lambda f, path: path.write_bytes(gzip.compress(f.table.write_csv().encode(), 1)),
    "parquet": lambda f, path: f.table.write_parquet(path),
    "arrow": lambda f, path: f.table.write_ipc(path),
    "jsonl": lambda f, path: f.table.write_ndjson(path),
    "json": lambda f, path: f.table.write_json(path),
    "xlsx": lambda f, path: f.table[: f.rows // 10].write_excel(path),  # writing it is slow
    "arff": _arff,
    "db": _database,
    "parts": _parts,
    "dated.csv": lambda f, path: f.dated.write_csv(path),
    "purchases.csv": lambda f, path: f.purchases.write_csv(path),
    "ticks.csv": lambda f, path: f.ticks.cast(pl.Int8).write_csv(path),
    "lines.txt": lambda f, path: path.write_text("\n".join(map(",".join, f.lists))),
    "rules.json": lambda f, path: f.rules.save(path),
    "model.json": lambda f, path: f.model.save(path),
    "state": lambda f, path: f.tracker.save(path),
}
