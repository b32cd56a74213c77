"""What the public results share. Whatever needs a heavy library imports it when first used."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from hedgerow.keywords import Names
from hedgerow.model.phrases import printable
from hedgerow.run.checks import texts
from hedgerow.storage.files import PathLike, destination
from hedgerow.storage.words_file import check_replaceable

SHOWN = 20
"""Entries in a `repr`: about a screenful."""


class Result(ABC):
    """A value that a run returned, and the files that it must never be saved over."""

    inputs: tuple[Path, ...]

    @property
    @abstractmethod
    def notices(self) -> tuple[str, ...]:
        """What was guessed, left out or cut short on the way."""

    @abstractmethod
    def lines(self, most: int | None = None) -> Iterator[str]:
        """Give the result as the command prints it, with `most` entries at most."""

    def __repr__(self) -> str:
        return "\n".join(map(printable, [*self.lines(SHOWN), *self.notices]))

    def _destination(self, path: PathLike, suffixes: Collection[str]) -> Path:
        target = destination(path, self.inputs, suffixes)
        check_replaceable(target, None, "Name another file.")
        return target


def column_names(columns: tuple[Names, ...]) -> list[str]:
    """Take names one by one, or as a list."""
    return [name for each in columns for name in texts(each)]


def as_pandas(frame: pl.DataFrame) -> Any:
    """Convert through NumPy, which needs no pyarrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in frame})
