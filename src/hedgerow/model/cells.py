"""A frame's cells as plain numbers, which is the form that kernels read."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.words import Partition

OTHER_CATEGORY = -1.0


def encode(frame: pl.DataFrame, columns: Mapping[str, Partition]) -> np.ndarray:
    """Return columns by rows: numbers as they are, categories as codes, missing cells as NaN."""
    values = np.empty((len(columns), frame.height))
    for at, (name, partition) in enumerate(columns.items()):
        cells = frame[name]
        if cells.null_count() == len(cells):
            values[at] = np.nan
        elif partition.crisp:
            values[at] = _codes(cells, partition).to_numpy()
        elif cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
            values[at] = cells.cast(pl.Float64).to_numpy()
        else:
            raise not_numbers(name, cells.drop_nulls()[0])
    return values


def not_numbers(column: str, example: object) -> HedgerowError:
    """Return the error for a column that has fuzzy words and holds something else."""
    return HedgerowError(
        f"The words of {column!r} are for numbers, but it holds values such as {example!r}. "
        "Read it with --numbers, or give it other words."
    )


def known_columns(columns: Mapping[str, Partition]) -> dict[str, set[str] | None]:
    """Return the columns that have words, in the form that the reader takes them."""
    return {
        name.casefold(): {str(term.value) for term in words.terms} if words.crisp else None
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


def _codes(cells: pl.Series, partition: Partition) -> pl.Series:
    text = as_text(cells)
    codes = {term.key: float(code) for code, term in enumerate(partition.terms)}
    spellings = text.unique().drop_nulls().to_list()
    found = [codes.get(spelling.lower(), OTHER_CATEGORY) for spelling in spellings]
    return text.replace_strict(spellings, found, default=None, return_dtype=pl.Float64)


def weights_of(frame: pl.DataFrame, column: str | None) -> np.ndarray | None:
    """Return the rows' survey weights, if a column holds them."""
    if column is None:
        return None
    cells = frame[column]
    if not cells.dtype.is_numeric() or cells.null_count() or (cells < 0).any():
        raise HedgerowError(
            f"The weights in {column!r} must be numbers of 0 or more, with none missing. "
            "Mend those cells, or leave out --weight."
        )
    return cells.cast(pl.Float64).to_numpy()
