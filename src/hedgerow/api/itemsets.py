"""Frequent sets of words, as users hold them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from hedgerow.api.result import Result, as_pandas
from hedgerow.api.words import Words
from hedgerow.model.itemsets import FrequentSets
from hedgerow.report import text
from hedgerow.storage import exports
from hedgerow.storage.files import PathLike


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets(Result):
    """Frequent sets of words: shortest first, and then commonest first."""

    sets: FrequentSets
    inputs: tuple[Path, ...] = ()

    def __len__(self) -> int:
        return self.sets.frame.height

    @property
    def words(self) -> Words:
        """The words that the sets are made of."""
        return Words(self.sets.words, self.inputs)

    @property
    def complete(self) -> bool:
        """False if a limit cut the search short. A notice then names it."""
        return self.sets.complete

    @property
    def notices(self) -> tuple[str, ...]:
        return self.sets.notices

    def to_polars(self) -> pl.DataFrame:
        """Return the columns itemset, length and support."""
        return self.sets.frame

    def to_pandas(self) -> Any:
        """Return the same as a pandas frame."""
        return as_pandas(self.sets.frame)

    def save(self, path: PathLike) -> None:
        """Write a .csv or .parquet file."""
        exports.write_table(self.sets.frame, self._destination(path, exports.TABLE_SUFFIXES))

    def lines(self, most: int | None = None) -> Iterator[str]:
        return text.itemset_lines(self.sets, most)
