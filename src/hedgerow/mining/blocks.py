"""Blocks of rows that give the degrees of any items, a cache-sized chunk at a time.

Degrees are never stored for a whole table. Each pass makes them anew for the items that are
still in play, which costs less than reading them back from memory.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hedgerow.arithmetic import aligned
from hedgerow.errors import HedgerowError
from hedgerow.jit import kernel
from hedgerow.mining.counting import LANES, PIECE, STEP, add_counts, shared_lengths
from hedgerow.model.membership import fill_degrees

CHUNK_BYTES = 1 << 19
MIN_CHUNK_ROWS = 1024
"""A chunk fits the second-level cache, unless too few rows are left to repay the setup."""
TILE_ROWS = 64
"""A matrix is read in memory order, so many rows at a time, and turned in the first cache."""


@dataclass(frozen=True)
class Shapes:
    """Each item's column and trapezoid. The item of column -1 has degree 1 in every row."""

    columns: np.ndarray
    points: np.ndarray

    def __len__(self) -> int:
        return len(self.columns)

    def take(self, items: np.ndarray) -> "Shapes":
        return Shapes(self.columns[items], self.points[items])


class Block(ABC):
    """Some consecutive rows of a table."""

    rows: int
    weights: np.ndarray | None = None
    offset: int = 0
    """How many rows of the table come before these."""

    @abstractmethod
    def fill(self, shapes: Shapes, start: int, out: np.ndarray) -> None:
        """Write the degrees of `len(out)` rows from `start` into the first columns of `out`.

        Rows past the block's end may be left with anything in them.
        """

    def count(self, shapes: Shapes, itemsets: np.ndarray, tnorm: int) -> np.ndarray:
        """Count itemsets that are sorted by their prefixes."""
        counts, shared = np.zeros(len(itemsets)), shared_lengths(itemsets)
        weighted = self.weights is not None
        spare = _aligned(len(shapes) + weighted + itemsets.shape[1] - 1, PIECE)
        for strips in self.strips(shapes):
            add_counts(strips, weighted, itemsets, shared, tnorm, spare, counts)
        return counts

    def strips(self, shapes: Shapes) -> Iterator[np.ndarray]:
        """Yield items by rows in one reused buffer, padded with 0. Any weights are a last item."""
        size = self._chunk_rows(len(shapes))
        steps = -(-size // STEP) | 1  # odd, or the strips would compete for the cache's sets
        buffer = _aligned(len(shapes) + (self.weights is not None), steps * STEP)
        for start in range(0, self.rows, size):
            rows = min(size, self.rows - start)
            self.fill(shapes, start, buffer[: len(shapes)].T)
            if self.weights is not None:
                buffer[-1, :rows] = self.weights[start : start + rows]
            buffer[:, rows:] = 0
            yield buffer

    def chunks(self, shapes: Shapes) -> Iterator[np.ndarray]:
        """Yield rows by items in one reused buffer, padded with 0 to whole vectors."""
        size = self._chunk_rows(len(shapes))
        buffer = _aligned(size, -(-len(shapes) // LANES) * LANES)
        buffer[:, len(shapes) :] = 0
        for start in range(0, self.rows, size):
            chunk = buffer[: self.rows - start]
            self.fill(shapes, start, chunk)
            yield chunk

    def _chunk_rows(self, items: int) -> int:
        """Return the size that cuts the rows into even chunks."""
        pieces = -(-self.rows // max(MIN_CHUNK_ROWS, CHUNK_BYTES // (4 * max(items, LANES))))
        return -(-self.rows // pieces) if pieces else 1


def _aligned(height: int, width: int) -> np.ndarray:
    return aligned((height, width), np.float32, np.empty)


class CellBlock(Block):
    """Rows of an ordinary table: a span of its encoded cells (columns by rows)."""

    def __init__(
        self,
        values: np.ndarray,
        weights: np.ndarray | None,
        span: slice = slice(None),
        units: np.ndarray | None = None,
        offset: int = 0,
    ):
        """`units` holds, for each column of ids, a hash of each row's id, or 0 for none."""
        self.first, stop, _ = span.indices(values.shape[1])
        self.values, self.rows, self.offset = values, stop - self.first, offset + self.first
        self.weights = None if weights is None else weights[span]
        self.units = np.empty((0, self.rows), np.uint64) if units is None else units[:, span]

    def fill(self, shapes: Shapes, start: int, out: np.ndarray) -> None:
        fill_degrees(self.values, self.first + start, shapes.columns, shapes.points, out)


class DegreeBlock(Block):
    """Rows of ready-made degrees, where an item's "column" is its place in the matrix."""

    def __init__(self, degrees: np.ndarray, span: slice):
        self.degrees = degrees
        self.first, stop, _ = span.indices(len(degrees))
        self.rows = stop - self.first

    def fill(self, shapes: Shapes, start: int, out: np.ndarray) -> None:
        start += self.first
        rows = np.ascontiguousarray(self.degrees[start : start + len(out)])
        if not _copy_degrees(rows, shapes.columns, out.T):
            row, item = np.argwhere(~((rows >= 0) & (rows <= 1)))[0]
            raise HedgerowError(
                f"Item {item} has the degree {rows[row, item]:g} in row {start + row}. "
                "Degrees run from 0 to 1; give an unknown cell 0."
            )


@kernel
def _copy_degrees(rows: np.ndarray, places: np.ndarray, strips: np.ndarray) -> bool:
    """Copy some items' degrees, and say whether all lie between 0 and 1 (give or take rounding)."""
    valid, width = True, rows.shape[1]
    cells, tile = rows.ravel(), np.empty(TILE_ROWS * width, np.float32)
    for first in range(0, len(rows), TILE_ROWS):
        size, source = min(TILE_ROWS, len(rows) - first), cells[first * width :]
        for at in range(size * width):
            tile[at] = degree = np.float32(source[at])
            valid &= bool((degree >= np.float32(-1e-9)) & (degree <= np.float32(1)))
        for item in range(len(places)):
            strip, column = strips[item, first:], tile[max(places[item], 0) :]
            for row in range(size):
                strip[row] = column[np.uint64(row * width)] if places[item] >= 0 else 1
    return valid


def spans(rows: int) -> list[slice]:
    """Cut rows into blocks for the threads. No thread count changes the cuts, so none a sum."""
    size = min(max(rows // 32, 8192), 131_072)
    count = 1 if rows <= 4096 else 4 * -(-rows // (4 * size))
    return [slice(rows * k // count, rows * (k + 1) // count) for k in range(count)]
