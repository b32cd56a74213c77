"""The rows that a model learns from: all of a short table, and a fair draw from a long one."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from hedgerow.mining.blocks import Block, CellBlock
from hedgerow.mining.counter import Counter

MOST_ROWS, MOST_CELLS, LEAST_ROWS = 60_000, 3_000_000, 10_000
"""Twenty rules gain nothing from more rows. A wide table makes do with fewer."""
FOLDS, RUNS = 5, 50
"""One fold is held out for the score. Neighbouring rows may be alike, so a fold is made of long
runs of rows, or of all the rows of some ids."""


class Examples(NamedTuple):
    """Encoded rows."""

    values: np.ndarray
    """Columns by rows."""
    outcomes: np.ndarray
    """Each row's number, or the place of its class."""
    weights: np.ndarray
    cases: np.ndarray
    """How many separate cases each row is."""
    held: np.ndarray
    """The share of each row's cases that is held out."""

    def part(self, shares: np.ndarray | float) -> "Examples":
        """Return a share of each row. Equal rows become one, and their order no longer matters."""
        weights, cases = self.weights * shares, self.cases * shares
        kept = np.flatnonzero(weights > 0)
        keys = np.zeros(len(kept), np.uint64)
        for column in (*self.values, self.outcomes):
            keys = _scrambled(keys ^ np.nan_to_num(column[kept] + 0.0, nan=np.inf).view(np.uint64))
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        rows = kept[firsts]
        weights, cases = np.bincount(places, weights[kept]), np.bincount(places, cases[kept])
        return Examples(self.values[:, rows], self.outcomes[rows], weights, cases, self.held[rows])


@dataclass(frozen=True)
class Draw:
    """Which rows to take. The target is the last encoded column."""

    classes: np.ndarray | None
    """By the target's code, the place of its class. The last entry is for any other code."""
    chances: np.ndarray
    """By class, the chance that a row is taken."""
    table_rows: int
    counted: bool
    seed: int

    @classmethod
    def even(
        cls, counter: Counter, classes: np.ndarray | None, shares: np.ndarray, seed: int
    ) -> "Draw":
        """Give each class an equal part of the room, so that a rare one keeps all of its rows."""
        room = np.clip(MOST_CELLS // len(counter.encoding.words), LEAST_ROWS, MOST_ROWS)
        chances = _even_chances(np.maximum(shares * counter.rows, 1), float(room))
        return cls(classes, chances, counter.rows, counter.encoding.counted, seed)

    def examples(self, counter: Counter) -> Examples:
        """Go through the table once. No way of cutting it into blocks changes the draw."""
        counter.labels.append("Drawing rows")
        parts = zip(*counter.scan(partial(Draw._of_block, self), "Drawing rows"), strict=True)
        drawn = Examples(*(np.concatenate(arrays, axis=-1) for arrays in parts))
        if not self.counted:
            return drawn
        rng = np.random.default_rng(self.seed)
        held = rng.binomial(drawn.cases.round().astype(int), 1 / FOLDS)
        return drawn._replace(held=held / drawn.cases.round())

    def _of_block(self, block: Block) -> Examples:
        assert isinstance(block, CellBlock)
        values = block.values[:, block.first : block.first + block.rows]
        numbers = block.offset + np.arange(block.rows)
        weights = np.ones(block.rows) if block.weights is None else block.weights
        cases = weights if self.counted else np.ones(block.rows)
        outcomes, chances = values[-1], self.chances[0]
        if self.classes is not None:
            outcomes = self.classes[np.nan_to_num(outcomes).astype(int)]
            chances = self.chances[outcomes]
        chances, cases = np.minimum(chances * cases, 1), np.maximum(chances * cases, 1)
        luck = _luck(numbers, self.seed)
        kept = np.flatnonzero((luck < chances) & ~np.isnan(values[-1]) & (weights > 0))
        groups = numbers * min(RUNS, self.table_rows) // self.table_rows
        for ids in block.units[:1]:
            groups = np.where(ids > 0, (ids >> np.uint64(32)).astype(int), groups)
        held = (groups[kept] + self.seed) % FOLDS == FOLDS // 2
        weights = weights[kept] / chances[kept]
        return Examples(values[:-1, kept], outcomes[kept] * 1.0, weights, cases[kept], held * 1.0)


def _even_chances(sizes: np.ndarray, room: float) -> np.ndarray:
    """Return each class's chance of being drawn. What small classes leave goes to the large."""
    if sizes.sum() <= room:
        return np.ones(len(sizes))
    each = room / len(sizes)
    for _ in sizes:
        is_large = sizes > each
        each = (room - sizes[~is_large].sum()) / max(is_large.sum(), 1)
    return np.minimum(each / sizes, 1)


def _luck(numbers: np.ndarray, seed: int) -> np.ndarray:
    """Return a random share for each row's number. The seed fills the bits above any number's."""
    offset = np.uint64((seed % 2**20) << 40)
    return _scrambled(numbers.astype(np.uint64) + offset) / 2.0**64


def _scrambled(keys: np.ndarray) -> np.ndarray:
    """The finishing steps of SplitMix64 (Steele, Lea and Flood 2014)."""
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> np.uint64(31)
