"""Counting in baskets, with work only for the items that are there.

Itemsets that begin with the same item are counted together, over that item's baskets alone, as in
LCM's occurrence deliver (Uno, Kiyomi and Arimura 2004). Pairs need one sweep over those baskets'
later items. For longer itemsets the sweep leaves a short bitset for each later item, and these are
intersected as in Eclat (Zaki 2000). Rare items come first, so the bitsets stay short.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from hedgerow.arithmetic import conjoin
from hedgerow.jit import inner_kernel, kernel
from hedgerow.mining.blocks import Block, Shapes
from hedgerow.model.membership import degrees_in_runs, fill_degrees

WORDS = 32
"""An item's baskets are taken 64 times so many at a time, so that their bitsets stay in cache."""


class _ByItem(NamedTuple):
    """Each item's baskets, numbered from `offset`. No `degrees` means that all are 1."""

    offset: int
    bounds: np.ndarray
    baskets: np.ndarray
    degrees: np.ndarray


class _ByBasket(NamedTuple):
    """Each basket's items in order, with their degrees if there are any."""

    held: np.ndarray
    strengths: np.ndarray
    nexts: np.ndarray
    """Where each basket goes on, after the first item of the itemsets in hand."""
    ends: np.ndarray
    """Basket `row` stops at `ends[row + 1]`."""


class BasketBlock(Block):
    """Some consecutive baskets. Each column is an item, whose lines lie between two bounds."""

    def __init__(
        self, span: slice, bounds: np.ndarray, baskets: np.ndarray, amounts: np.ndarray | None
    ):
        self.offset, self.rows = span.start, span.stop - span.start
        self.baskets, self.amounts = baskets, amounts
        self.bounds = _narrowed(bounds, baskets, span.start, span.stop)

    def fill(self, shapes: Shapes, start: int, out: np.ndarray) -> None:
        wanted, columns = np.unique(np.maximum(shapes.columns, 0), return_inverse=True)
        values = self.dense(wanted, start, len(out))
        fill_degrees(values, 0, np.where(shapes.columns < 0, -1, columns), shapes.points, out)

    def dense(self, columns: np.ndarray, start: int, rows: int) -> np.ndarray:
        """Return some items by some baskets, with 0 where a basket lacks one."""
        first = self.offset + start
        sizes, lines = _lines(_narrowed(self.bounds[columns], self.baskets, first, first + rows))
        values = np.zeros((len(columns), rows))
        amounts = 1 if self.amounts is None else self.amounts[lines]
        values[np.repeat(np.arange(len(columns)), sizes), self.baskets[lines] - first] = amounts
        return values

    def count(self, shapes: Shapes, itemsets: np.ndarray, tnorm: int) -> np.ndarray:
        at_zero, at_one = at_ends = np.empty((len(shapes), 2), np.float32).T
        fill_degrees(
            np.array([[0.0, 1.0]]), 0, np.minimum(shapes.columns, 0), shapes.points, at_ends
        )
        is_always = shapes.columns < 0
        if at_zero[~is_always].any():  # a word of the user's that an absent item meets
            return super().count(shapes, itemsets, tnorm)
        lines = self._meeting(shapes, at_one)
        are_singles = itemsets.shape[1] == 2 and is_always[itemsets[-1, 0]]
        if are_singles and not len(lines.degrees):
            sizes = np.where(is_always, self.rows, np.diff(lines.bounds).ravel())
            return sizes[itemsets[:, 1]].astype(float)
        counts = np.zeros(len(itemsets))
        _add_counts(lines, self.rows, is_always, itemsets, tnorm, counts)
        return counts

    def _meeting(self, shapes: Shapes, at_one: np.ndarray) -> _ByItem:
        """Return the lines that meet each word, given its degree for a quantity of 1."""
        bounds, all_ones = self.bounds[shapes.columns], np.empty(0, np.float32)
        if self.amounts is None and np.isin(at_one, (0, 1)).all():
            bounds[at_one == 0, 1] = bounds[at_one == 0, 0]
            return _ByItem(self.offset, bounds, self.baskets, all_ones)
        sizes, lines = _lines(bounds)
        amounts = np.ones(len(lines)) if self.amounts is None else self.amounts[lines]
        ends = np.cumsum(sizes)
        degrees = degrees_in_runs(amounts, ends, shapes.points)
        kept = np.flatnonzero(degrees)
        bounds = np.searchsorted(kept, np.column_stack([ends - sizes, ends]))
        degrees = degrees[kept]
        degrees = all_ones if (degrees == 1).all() else degrees
        return _ByItem(self.offset, bounds, self.baskets[lines[kept]], degrees)


def _lines(bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how many lines lie between each two bounds, and all of them."""
    sizes = bounds[:, 1] - bounds[:, 0]
    return sizes, np.arange(sizes.sum()) + np.repeat(bounds[:, 0] - np.cumsum(sizes) + sizes, sizes)


@kernel
def _narrowed(bounds: np.ndarray, baskets: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Return the bounds of each item's lines in some consecutive baskets."""
    narrow = np.empty_like(bounds)
    for item in range(len(bounds)):
        for side in range(2):
            low, high, limit = bounds[item, 0], bounds[item, 1], stop if side else start
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if baskets[middle] < limit else (low, middle)
            narrow[item, side] = low
    return narrow


@intrinsic
def _ones(typing: Any, word: Any) -> Any:
    """Count the bits that are set, in one instruction."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@kernel
def _add_counts(
    lines: _ByItem,
    rows: int,
    is_always: np.ndarray,
    itemsets: np.ndarray,
    tnorm: int,
    counts: np.ndarray,
) -> None:
    """Count sorted itemsets. Only item 0 may be in every row, and its lines are then the rows.

    Here and below, an unsigned index spares Numba its check for a negative one.
    """
    offset, bounds, baskets, degrees = lines
    items, length = len(bounds), itemsets.shape[1]
    lists = _by_basket(lines, rows, 1 if is_always[0] else 0)
    nexts = lists.nexts
    sums, tallies, slots = np.zeros(items), np.zeros(items, np.int32), np.zeros(items, np.uint32)
    bits = np.zeros((items + 2, WORDS), np.uint64)
    prefixes, spread = np.empty((length, WORDS), np.uint64), np.empty((0, 0), np.float32)
    stop = 0
    for first in range(items):
        at = stop
        while stop < len(itemsets) and itemsets[stop, 0] == first:
            stop += 1
        every = is_always[first]
        low, high = (0, rows) if every else (bounds[first, 0], bounds[first, 1])
        if not every:
            for line in range(low, high):
                nexts[np.uint64(baskets[line] - offset)] += 1
        if stop == at:
            continue
        if length == 2:
            sums[first:], tallies[first:] = 0, 0
            sums[first] = high - low
            _add_later_items(lines, lists, low, high, every, tnorm, sums, tallies)
            for itemset in range(at, stop):
                second = np.uint64(itemsets[itemset, 1])
                counts[itemset] = sums[second] + tallies[second]
            continue
        used = _give_slots(itemsets[at:stop], slots)
        if len(degrees) and len(spread) < used:
            spread = np.empty((2 * used, 64 * WORDS), np.float32)
        for start in range(low, high, 64 * WORDS):
            size = min(64 * WORDS, high - start)
            words = (size + 63) // 64
            for slot in range(used):
                for word in range(words):
                    bits[slot, word] = 0
            _mark_later_items(lines, lists, start, size, every, slots, bits, spread)
            _intersect(
                itemsets[at:stop], slots, bits, words, prefixes, spread, tnorm, counts[at:stop]
            )


@kernel
def _by_basket(lines: _ByItem, rows: int, least_item: int) -> _ByBasket:
    """Sort the lines of the items from some one on by basket: a counting sort."""
    offset, bounds, baskets, degrees = lines
    is_fuzzy, ends = len(degrees) > 0, np.zeros(rows + 1, np.uint32)
    for item in range(least_item, len(bounds)):
        for line in range(bounds[item, 0], bounds[item, 1]):
            ends[np.uint64(baskets[line] - offset + 1)] += 1
    for basket in range(rows):
        ends[basket + 1] += ends[basket]
    held, nexts = np.empty(ends[rows], np.uint32), ends[:rows].copy()
    strengths = np.empty(ends[rows] if is_fuzzy else 0, np.float32)
    for item in range(least_item, len(bounds)):
        for line in range(bounds[item, 0], bounds[item, 1]):
            row = np.uint64(baskets[line] - offset)
            held[nexts[row]] = item
            if is_fuzzy:
                strengths[nexts[row]] = degrees[line]
            nexts[row] += 1
    nexts[:] = ends[:rows]
    return _ByBasket(held, strengths, nexts, ends)


@inner_kernel
def _add_later_items(
    lines: _ByItem,
    lists: _ByBasket,
    low: int,
    high: int,
    every: bool,
    tnorm: int,
    sums: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Count one item with each later one: in `sums` if there are degrees, or else in `tallies`."""
    offset, _, baskets, degrees = lines
    held, strengths, nexts, ends = lists
    is_fuzzy = len(degrees) > 0
    for line in range(low, high):
        row = np.uint64(line if every else baskets[line] - offset)
        if is_fuzzy:
            own = np.float32(1) if every else degrees[line]
            for later in range(np.uint64(nexts[row]), np.uint64(ends[row + np.uint64(1)])):
                sums[held[later]] += conjoin(tnorm, own, strengths[later])
        else:
            for later in range(np.uint64(nexts[row]), np.uint64(ends[row + np.uint64(1)])):
                tallies[held[later]] += 1


@kernel
def _give_slots(itemsets: np.ndarray, slots: np.ndarray) -> int:
    """Give each item of some itemsets a bitset, and return how many are in use.

    Slot 0 takes the items that no itemset needs, and slot 1 is their common first item's.
    """
    first = itemsets[0, 0]
    slots[first:], used = 0, 2
    slots[first] = 1
    for itemset in range(len(itemsets)):
        for k in range(1, itemsets.shape[1]):
            if not slots[itemsets[itemset, k]]:
                slots[itemsets[itemset, k]], used = used, used + 1
    return used


@inner_kernel
def _mark_later_items(
    lines: _ByItem,
    lists: _ByBasket,
    start: int,
    size: int,
    every: bool,
    slots: np.ndarray,
    bits: np.ndarray,
    spread: np.ndarray,
) -> None:
    """Set a bit for each later item in some of one item's baskets, and `spread` any degrees."""
    offset, _, baskets, degrees = lines
    held, strengths, nexts, ends = lists
    is_fuzzy = len(degrees) > 0
    for place in range(size):
        row = np.uint64(start + place if every else baskets[start + place] - offset)
        column, bit = np.uint64(place >> 6), np.uint64(1) << np.uint64(place & 63)
        bits[1, column] |= bit
        for later in range(np.uint64(nexts[row]), np.uint64(ends[row + np.uint64(1)])):
            bits[slots[held[later]], column] |= bit
        if is_fuzzy:
            spread[1, place] = 1 if every else degrees[start + place]
            for later in range(nexts[row], ends[row + np.uint64(1)]):
                spread[slots[held[later]], place] = strengths[later]


@inner_kernel
def _intersect(
    itemsets: np.ndarray,
    slots: np.ndarray,
    bits: np.ndarray,
    words: int,
    prefixes: np.ndarray,
    degrees: np.ndarray,
    tnorm: int,
    counts: np.ndarray,
) -> None:
    """Add the counts of itemsets with one first item. `prefixes[k]` joins items 0 to k of one."""
    last = itemsets.shape[1] - 1
    for word in range(words):
        prefixes[0, word] = bits[1, word]
    for at in range(len(itemsets)):
        shared = 1
        while at and shared < last and itemsets[at, shared] == itemsets[at - 1, shared]:
            shared += 1
        for k in range(shared, last):
            slot = slots[itemsets[at, k]]
            for word in range(np.uint64(words)):
                prefixes[k, word] = prefixes[k - 1, word] & bits[slot, word]
        slot, total = slots[np.uint64(itemsets[at, last])], 0
        if not len(degrees):
            for word in range(np.uint64(words)):
                total += _ones(prefixes[last - 1, word] & bits[slot, word])  # type: ignore[call-arg]
            counts[at] += total
            continue
        for word in range(words):
            both = prefixes[last - 1, word] & bits[slot, word]
            while both:
                rest = both & both - np.uint64(1)
                place = 64 * word + _ones((both ^ rest) - np.uint64(1))  # type: ignore[call-arg]
                degree = degrees[1, place]
                for k in range(1, last + 1):
                    degree = conjoin(tnorm, degree, degrees[slots[itemsets[at, k]], place])
                counts[at] += degree
                both = rest
