"""One pass that measures how rows repeat each other: in order, by an id, or as copies.

The sums do not depend on where the rows are cut into blocks. `worth.py` says what the sums mean.
"""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from hedgerow.jit import lean_kernel
from hedgerow.mining.blocks import Block, CellBlock, Shapes
from hedgerow.mining.encoding import Lane

SEGMENTS = 256
"""The rows are summed in at most so many segments, from which the coarse scales are worked out."""
BUCKETS = 512
"""Ids are hashed into so many buckets, which measures their effect to within 6%."""
COPY_ROWS = 2048
"""About so many rows are drawn by their hash, which measures copies to within a few percent."""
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


@dataclass
class Sums:
    """What some consecutive rows come to. The last axis of an array is the signal: a lane, less
    its usual degree."""

    start: int
    stop: int
    totals: np.ndarray
    """The sum of squares, and the steps up and down."""
    energies: np.ndarray
    """By fine scale, the sum of squared Haar contrasts. The last entry is how many there are."""
    segments: np.ndarray
    """The sum over each segment. The last entry is how many rows it has."""
    buckets: np.ndarray
    """By id column and bucket, the sum under each id's random sign, and last that of the signs."""
    copies: Counter[int]
    """How many of the drawn rows have each hash."""
    ends: np.ndarray
    """The signals in the first row and in the last, with NaN where unknown."""
    waiting: np.ndarray
    """By scale j, the sum of the last run of 2^j rows, if its right-hand neighbour is to come."""
    orphans: np.ndarray
    """Likewise of a run whose left-hand neighbour began before these rows, or else NaN."""

    def __iadd__(self, later: "Sums") -> "Sums":
        """Add the rows that follow, and the steps and contrasts across the cut."""
        for name in ("totals", "energies", "segments", "buckets"):
            getattr(self, name)[:] += getattr(later, name)
        self.copies.update(later.copies)
        step = later.ends[0] - self.ends[1]
        self.totals[[RISES, FALLS]] += step > 0, step < 0
        for scale in np.flatnonzero(~np.isnan(later.orphans[:, 0])).tolist():
            self.stop += 1 << scale
            _pair_up(
                later.orphans[scale].copy(),
                scale,
                self.stop,
                0,
                self.energies,
                self.waiting,
                self.orphans,
            )
        for scale in range(len(self.waiting)):
            if later.stop >> scale + 1 << scale + 1 >= later.start:
                self.waiting[scale] = later.waiting[scale]
        self.stop, self.ends[1] = later.stop, later.ends[1]
        return self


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

    def measure(self, block: Block) -> Sums:
        assert isinstance(block, CellBlock)
        width, scales = len(self.means), self.fine_scales
        sums = Sums(
            block.offset,
            block.offset + block.rows,
            np.zeros((3, width)),
            np.zeros((scales, width + 1)),
            np.zeros((SEGMENTS, width + 1)),
            np.zeros((self.units, BUCKETS, width + 1)),
            Counter(),
            *(np.full((size, width), np.nan, np.float32) for size in (2, scales, scales)),
        )
        arrays = sums.energies, sums.segments, sums.buckets, sums.ends, sums.waiting, sums.orphans
        known = self.known[: width if (self.known >= 0).any() else 0]
        add, start = partial(_add_rows, known, self.means, *arrays), 0
        for degrees in block.chunks(self.shapes):
            units = np.ascontiguousarray(block.units[:, start : start + len(degrees)])
            totals, spare = np.zeros((3, width), np.float32), np.ones((2, width), np.float32)
            add(totals, spare, degrees, units, block.offset, block.offset + start)
            sums.totals += totals
            start += len(degrees)
        # Rows are drawn by their hash, so that all copies of one are drawn or none.
        hashes = np.zeros(block.rows, np.uint64)
        _hash_rows(block.values.view(np.uint64), block.first, hashes)
        drawn = hashes[hashes >> np.uint64(32) < COPY_ROWS / self.rows * 2.0**32]
        sums.copies.update(drawn.tolist())
        return sums


@lean_kernel
def _add_rows(
    known: np.ndarray,
    means: np.ndarray,
    energies: np.ndarray,
    segments: np.ndarray,
    buckets: np.ndarray,
    ends: np.ndarray,
    waiting: np.ndarray,
    orphans: np.ndarray,
    totals: np.ndarray,
    spare: np.ndarray,
    degrees: np.ndarray,
    units: np.ndarray,
    first_of_block: int,
    first: int,
) -> None:
    """Add rows, the first of which has the number `first` in the whole table."""
    width, scales = len(means), len(energies)
    signal, present, before = spare[0], spare[1], ends[1]
    for row in range(len(degrees)):
        for at in range(len(known)):
            present[at] = degrees[row, known[at]] if known[at] >= 0 else 1
        number = first + row
        segment = segments[number >> scales]
        for at in range(width):
            x = degrees[row, at] - present[at] * means[at]
            now = x if present[at] else np.float32(np.nan)
            totals[SQUARES, at] += x * x
            totals[RISES, at] += np.float32(now > before[at])
            totals[FALLS, at] += np.float32(now < before[at])
            signal[at], before[at] = x, now
        for at in range(width if number == first_of_block else 0):
            ends[0, at] = before[at]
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

        _pair_up(signal, 0, number + 1, first_of_block, energies, waiting, orphans)


@lean_kernel
def _pair_up(
    run: np.ndarray,
    scale: int,
    stop: int,
    first_of_block: int,
    energies: np.ndarray,
    waiting: np.ndarray,
    orphans: np.ndarray,
) -> None:
    """Set the sums of the 2^scale rows before `stop` against their neighbours', and so on up."""
    for own in range(scale, len(energies)):
        is_left = not stop - 1 >> own & 1
        if is_left or stop - (2 << own) < first_of_block:
            kept = waiting[own] if is_left else orphans[own]
            for at in range(len(run)):
                kept[at] = run[at]
            return
        energy, left, size = energies[own], waiting[own], np.float32(2 << own)
        for at in range(len(run)):
            contrast = run[at] - left[at]
            energy[at] += contrast * contrast / size
            run[at] += left[at]
        energy[len(run)] += 1


@lean_kernel
def _hash_rows(bits: np.ndarray, first: int, hashes: np.ndarray) -> None:
    for column in range(len(bits)):
        cells = bits[column, first:]
        for row in range(len(hashes)):
            mixed = hashes[row] ^ cells[row] ^ cells[row] >> np.uint64(32)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
            hashes[row] = mixed ^ mixed >> np.uint64(29)
