"""A frame's cells as plain numbers, which is the form that kernels read."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.words import Partition

OTHER_CATEGORY = -1.0


def encode(
    frame: pl.DataFrame, columns: Mapping[str, Partition], each_column: Callable[..., Any] = map
) -> np.ndarray:
    """Return columns by rows: numbers as they are, categories as codes, missing cells as NaN."""

    def fill(out: np.ndarray, cells: pl.Series, words: Partition) -> None:
        out[:] = as_codes(cells, words.code_of) if words.crisp else as_numbers(cells)

    values = np.empty((len(columns), frame.height))
    list(each_column(fill, values, map(frame.get_column, columns), columns.values()))
    return values


def as_numbers(cells: pl.Series) -> np.ndarray:
    """Return a numeric column's cells, with NaN where one is missing."""
    if cells.null_count() == len(cells):
        return np.full(len(cells), np.nan)
    if not cells.dtype.is_numeric() and cells.dtype != pl.Boolean:
        raise not_numbers(cells.name, cells.alias("").drop_nulls()[0])
    return cells.cast(pl.Float64).to_numpy()


def as_codes(cells: pl.Series, code_of: Callable[[str], int | None]) -> np.ndarray:
    """Return each cell's code: `OTHER_CATEGORY` if it has none, and NaN if it is missing."""
    if isinstance(cells.dtype, pl.Enum):
        spellings, places = cells.dtype.categories, cells.alias("").to_physical()
    else:
        spellings, places = distinct_texts(as_text(cells.alias("")))
    codes = [OTHER_CATEGORY if code is None else code for code in map(code_of, spellings.to_list())]
    return pl.Series(codes, dtype=pl.Float64, strict=False).gather(places).to_numpy()


def distinct_texts(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Return each text once, and each cell's place among them, or null if it is missing."""
    distinct = text.unique().drop_nulls()
    return distinct, text.cast(pl.Enum(distinct)).to_physical()


def not_numbers(column: str, example: object) -> HedgerowError:
    """Return the error for a column that has fuzzy words and holds something else."""
    return HedgerowError(
        f"The words of {column!r} are for numbers, but it holds values such as {example!r}. "
        "Read it with `numbers`, or give it other words."
    )


def known_columns(columns: Mapping[str, Partition]) -> dict[str, set[str] | None]:
    """Return the columns that have words, in the form that the reader takes them."""
    return {
        name.casefold(): set(map(str, words.values)) if words.crisp else None
        for name, words in columns.items()
    }


def as_text(cells: pl.Series) -> pl.Series:
    """Return any cells as text, with the code 7.0 as "7"."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        texts = [None if cell is None else str(cell) for cell in cells.to_list()]
        return pl.Series(cells.name, texts, pl.String)
    return cells.cast(pl.String)


def only_columns(frame: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """Return some columns. Unlike `select`, this takes no name for a pattern."""
    return pl.DataFrame([frame.get_column(name) for name in names])


def weights_of(frame: pl.DataFrame, column: str | None) -> np.ndarray | None:
    """Return the rows' survey weights, if a column holds them."""
    if column is None:
        return None
    cells = frame.get_column(column).alias("")
    if not cells.dtype.is_numeric() or cells.null_count() or (cells < 0).any():
        raise HedgerowError(
            f"The weights in {column!r} must be numbers of 0 or more, with none missing. "
            "Mend those cells, or leave out `weight`."
        )
    return cells.cast(pl.Float64).to_numpy()
