"""A fingerprint of a batch's rows in their order, however the batch is stored or cut into parts."""

from collections.abc import Callable
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import polars as pl

_BASE = 0x9E3779B97F4A7C15
_WRAP = 1 << 64


class Fingerprint(NamedTuple):
    """A polynomial hash, so that the fingerprints of consecutive parts combine."""

    value: int = 0
    rows: int = 0

    @classmethod
    def of(cls, frame: pl.DataFrame, each_column: Callable[..., Any] = map) -> "Fingerprint":
        rows = np.zeros(frame.height, np.uint64)
        for hashes in each_column(_cell_hashes, frame.iter_columns()):
            rows += hashes
        powers = np.cumprod(np.full(frame.height, _BASE, np.uint64))
        return cls(int(((rows ^ rows >> np.uint64(32)) * powers).sum()), frame.height)

    def then(self, later: "Fingerprint") -> "Fingerprint":
        value = (self.value + later.value * pow(_BASE, self.rows, _WRAP)) % _WRAP
        return Fingerprint(value, self.rows + later.rows)

    def __str__(self) -> str:
        return f"{self.value:016x}-{self.rows}"


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.lower().encode(), digest_size=8).digest(), "little")


def _cell_hashes(cells: pl.Series) -> np.ndarray:
    bits = _bits(cells)
    return (bits ^ bits >> np.uint64(29)) * np.uint64(_hash(cells.name) | 1)


def _bits(cells: pl.Series) -> np.ndarray:
    if cells.dtype in (pl.String, pl.Boolean):
        cells = cells.cast(pl.String)
        texts = cells.unique().drop_nulls()
        hashes = pl.Series([_hash(text) for text in texts], dtype=pl.UInt64)
        return cells.replace_strict(texts, hashes, default=0, return_dtype=pl.UInt64).to_numpy()
    if cells.dtype.is_numeric() or cells.dtype.is_temporal():
        numbers = cells.to_physical().cast(pl.Float64).to_numpy()
        return np.where(np.isnan(numbers), np.uint64(0), ~numbers.view(np.uint64))
    return np.zeros(len(cells), np.uint64)
