"""One pass that measures how rows repeat each other: in order, by an id, or as copies.

Everything here adds up over blocks. `worth.py` says what the sums mean.
"""

from dataclasses import dataclass
from functools import partial
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from hedgerow.jit import kernel
from hedgerow.mining.blocks import Block, CellBlock, Shapes
from hedgerow.mining.counter import Request
from hedgerow.mining.encoding import Lane

SEGMENTS = 256
"""The rows are summed in at most so many segments, from which the coarse scales are worked out."""
BUCKETS = 512
"""Ids are hashed into so many buckets, which measures their effect to within 6%."""
COPY_ROWS, COPY_BUCKETS = 2048, 1 << 16
"""About so many rows are drawn by their hash, and counted in buckets that they seldom share."""
SQUARES, RISES, FALLS = range(3)

Subject = tuple[str, bool]
"""A column, and whether it is its gaps that are meant."""


class Signal(NamedTuple):
    """A lane that is followed down the rows."""

    subject: Subject
    lane: Lane
    known: Lane
    mean: float
    is_values: bool
    """Whether it is its column's values, and not one of its words."""


class Sums(NamedTuple):
    """The last axis of each array but the last is the signal: a lane, less its usual degree."""

    totals: np.ndarray
    """The sum of squares, and the steps up and down."""
    energies: np.ndarray
    """By fine scale, the sum of squared Haar contrasts. The last entry is how many there are."""
    segments: np.ndarray
    """The sum over each segment. The last entry is how many rows it has."""
    buckets: np.ndarray
    """By id column and bucket, the sum under each id's random sign, and last that of the signs."""
    copies: np.ndarray
    """How many of the drawn rows fell into each bucket."""


@dataclass(frozen=True)
class Signals:
    """Lanes to follow. `shapes` holds them, and then where each is known."""

    shapes: Shapes
    known: np.ndarray
    means: np.ndarray
    rows: int
    units: int

    @property
    def fine_scales(self) -> int:
        return max(ceil(log2(self.rows / SEGMENTS)), 0)

    def request(self) -> Request:
        return Request(self._measure, self._read)

    def _sizes(self) -> list[tuple[int, ...]]:
        width = len(self.means)
        sizes = (
            (self.fine_scales, width + 1),
            (SEGMENTS, width + 1),
            (self.units, BUCKETS, width + 1),
        )
        return [(3, width), *sizes, (COPY_BUCKETS,)]

    def _read(self, flat: np.ndarray) -> Sums:
        ends = np.cumsum([np.prod(size) for size in self._sizes()])
        return Sums(*map(np.reshape, np.split(flat, ends[:-1]), self._sizes()))

    def _measure(self, block: Block) -> np.ndarray:
        assert isinstance(block, CellBlock)
        flat = np.zeros(sum(np.prod(size) for size in self._sizes()))
        sums = self._read(flat)
        add = partial(_add_rows, self.known, self.means, *sums[:4])
        waiting = np.zeros((self.fine_scales + 1, len(self.means)), np.float32)
        start = 0
        for degrees in block.chunks(self.shapes):
            units = np.ascontiguousarray(block.units[:, start : start + len(degrees)])
            add(degrees, units, block.offset, block.offset + start, waiting)
            start += len(degrees)
        share = min(COPY_ROWS / self.rows, 1.0)
        _count_copies(block.values.view(np.uint64), block.first, block.rows, share, sums.copies)
        return flat


@kernel
def _add_rows(
    known: np.ndarray,
    means: np.ndarray,
    totals: np.ndarray,
    energies: np.ndarray,
    segments: np.ndarray,
    buckets: np.ndarray,
    degrees: np.ndarray,
    units: np.ndarray,
    first_of_block: int,
    first: int,
    waiting: np.ndarray,
) -> None:
    """Add rows, the first of which has the number `first` in the whole table.

    `waiting[j]` is the sum of a run of 2^j rows that waits for its right-hand neighbour.
    """
    width, scales = len(means), len(energies)
    signal, present = np.empty(width, np.float32), np.ones(width, np.float32)
    before, was_present = np.zeros(width, np.float32), np.zeros(width, np.float32)
    own = np.zeros((3, width), np.float32)
    has_gaps = known.max() >= 0
    for row in range(len(degrees)):
        for at in range(width if has_gaps else 0):
            present[at] = degrees[row, known[at]] if known[at] >= 0 else 1
        number = first + row
        segment = segments[number >> scales]
        for at in range(width):
            x = degrees[row, at] - present[at] * means[at]
            step = (x - before[at]) * present[at] * was_present[at]
            own[SQUARES, at] += x * x
            own[RISES, at] += np.float32(step > 0)
            own[FALLS, at] += np.float32(step < 0)
            signal[at], before[at], was_present[at] = x, x, present[at]
        for at in range(width):
            segment[at] += signal[at]
        segment[width] += 1

        for unit in range(len(units)):
            if units[unit, row]:
                sign = 1.0 if units[unit, row] >> np.uint64(40) & np.uint64(1) else -1.0
                bucket = buckets[unit, units[unit, row] % np.uint64(BUCKETS)]
                for at in range(width):
                    bucket[at] += sign * signal[at]
                bucket[width] += sign

        for scale in range(scales):
            left = waiting[scale]
            if not number >> scale & 1:
                for at in range(width):
                    left[at] = signal[at]
                break
            if number + 1 - (2 << scale) < first_of_block:  # its neighbour is in another block
                break
            energy, size = energies[scale], np.float32(2 << scale)
            for at in range(width):
                contrast = signal[at] - left[at]
                energy[at] += contrast * contrast / size
                signal[at] += left[at]
            energy[width] += 1
    for kind in range(3):
        for at in range(width):
            totals[kind, at] += own[kind, at]


@kernel
def _count_copies(
    bits: np.ndarray, first: int, rows: int, share: float, counts: np.ndarray
) -> None:
    """Count the rows whose hash is in the lowest `share`, so that all copies of one are drawn."""
    hashes = np.zeros(rows, np.uint64)
    for column in range(len(bits)):
        cells = bits[column, first : first + rows]
        for row in range(rows):
            mixed = (hashes[row] ^ cells[row] ^ cells[row] >> np.uint64(32)) * np.uint64(
                0x9E3779B97F4A7C15
            )
            hashes[row] = mixed ^ mixed >> np.uint64(29)
    for row in range(rows):
        if hashes[row] >> np.uint64(32) < share * 2.0**32:
            counts[hashes[row] % np.uint64(len(counts))] += 1
