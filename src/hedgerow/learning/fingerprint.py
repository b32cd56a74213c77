"""A fingerprint of a batch's rows in their order, however the batch is stored or cut into parts."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import polars as pl

_BASE = 0x9E3779B97F4A7C15
"""Any large odd number would do, but stored states hold fingerprints made with this one."""
_WRAP = 1 << 64


class Fingerprint(NamedTuple):
    """A polynomial hash (Karp and Rabin 1987), so that those of consecutive parts combine."""

    value: int = 0
    rows: int = 0

    @classmethod
    def of(cls, hashes: np.ndarray) -> "Fingerprint":
        """Fingerprint rows, given by their `row_hashes`."""
        powers = np.cumprod(np.full(len(hashes), _BASE, np.uint64))
        return cls(int((hashes * powers).sum()), len(hashes))

    @classmethod
    def parse(cls, text: str) -> "Fingerprint":
        value, rows = text.split("-")
        return cls(int(value, 16), int(rows))

    def then(self, later: "Fingerprint") -> "Fingerprint":
        value = (self.value + later.value * pow(_BASE, self.rows, _WRAP)) % _WRAP
        return Fingerprint(value, self.rows + later.rows)

    def __str__(self) -> str:
        return f"{self.value:016x}-{self.rows}"


def row_hashes(frame: pl.DataFrame) -> np.ndarray:
    """Hash each row, whatever the order of its columns, their letter case and their storage."""
    rows = np.zeros(frame.height, np.uint64)
    for cells in frame.iter_columns():
        rows += _cell_hashes(cells)
    return rows ^ rows >> np.uint64(32)


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.lower().encode(), digest_size=8).digest(), "little")


def _cell_hashes(cells: pl.Series) -> np.ndarray:
    bits = _bits(cells.alias(""))
    return (bits ^ bits >> np.uint64(29)) * np.uint64(_hash(cells.name) | 1)


def _bits(cells: pl.Series) -> np.ndarray:
    if cells.dtype in (pl.String, pl.Boolean):
        cells = cells.cast(pl.String)
        texts = cells.unique().drop_nulls()
        hashes = pl.Series([_hash(text) for text in texts], dtype=pl.UInt64)
        return cells.replace_strict(texts, hashes, default=0, return_dtype=pl.UInt64).to_numpy()
    if cells.dtype.is_numeric() or cells.dtype.is_temporal():
        is_plain = cells.dtype.is_integer() or cells.dtype.is_float()
        numbers = (cells if is_plain else cells.to_physical()).cast(pl.Float64).to_numpy()
        bits = ~numbers.view(np.uint64)
        bits[np.isnan(numbers)] = 0
        return bits
    return np.zeros(len(cells), np.uint64)
