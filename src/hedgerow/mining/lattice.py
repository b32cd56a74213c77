"""Frequent itemsets, level by level (Apriori): one pass over the rows for each length.

A candidate is counted only if all of its subsets are frequent. Since counts add over blocks, the
same steps serve a table in memory, on disk or on a cluster, and miss nothing.
"""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from hedgerow.jit import lean_kernel
from hedgerow.mining.counter import Counter
from hedgerow.mining.items import ALWAYS, Items
from hedgerow.mining.query import Query, Wanted


class Level(NamedTuple):
    """The itemsets of one length, sorted."""

    places: np.ndarray
    """Itemsets by their items, as places in the lattice's order."""
    subsets: np.ndarray
    """Where, in the level before, each itemset stands without each of its items."""
    counts: np.ndarray

    def take(self, kept: np.ndarray) -> "Level":
        if kept.all():
            return Level(*map(np.ascontiguousarray, self))
        at = np.flatnonzero(kept)
        return Level(
            *(part.take(at, axis=0) if part.flags.c_contiguous else part[at] for part in self)
        )


class Lattice:
    """The frequent itemsets found so far. `levels[k]` holds those of length `k`."""

    def __init__(
        self, counter: Counter, query: Query, tnorm: int, singles: np.ndarray, least: float
    ):
        """Start from the items whose count in `singles` is at least `least`."""
        self.counter, self.query, self.tnorm, self.singles = counter, query, tnorm, singles
        self.items = items = counter.items
        self.conditions, self.conclusions, self.required = _roles(items, query)
        words = (self.conditions | self.conclusions) & (singles >= least) & (singles > 0)
        needs = np.zeros(len(items), np.int64)
        for bit, group in enumerate(self.required):
            needs[items.column == items.column[group[0]]] = 1 << bit
        used = np.union1d(np.flatnonzero(words), items.known[words])
        used = used[used != ALWAYS]
        # Rare items first make short prefix lists; required ones first let the join stop early.
        self.order = used[np.lexsort((singles[used].round(3), needs[used] == 0))].astype(np.int32)
        self.place = np.full(len(items), -1, np.int32)
        self.place[self.order] = np.arange(len(used))
        self._needs = needs[self.order]
        self._keys: dict[int, np.ndarray] = {}
        self._gapped = items.known[self.order] != ALWAYS
        nothing = np.empty((1, 0), np.int32)
        places = np.arange(len(used), dtype=np.int32)[:, None]
        self.levels = [
            Level(nothing, nothing, np.array([float(counter.rows)])),
            Level(places, np.zeros_like(places), singles[self.order]),
        ]

    @property
    def can_grow(self) -> bool:
        """Whether a longer itemset is both wanted and possible."""
        return len(self.levels) <= self.query.max_length and len(self.levels[-1].counts) > 1

    @property
    def room(self) -> int:
        """How many candidates the next level may have. Long ones take more room."""
        free = self.query.max_candidates - sum(len(level.counts) for level in self.levels)
        return max(free, 0) * 4 // max(len(self.levels), 4)

    def grow(self, least: float) -> bool:
        """Add the next level, and return False if it is too large."""
        last, length = self.levels[-1], len(self.levels)
        alive = last.counts >= least
        room = self.room
        children = np.searchsorted(last.subsets[:, -1], np.arange(len(self.levels[-2].counts) + 1))
        must_have = len(self.required) - (self.query.max_length - length)
        columns = self.items.column[self.order]
        given = last.places, last.subsets, children, alive, columns, self._needs, must_have
        join = partial(_join, *given, room, np.empty(length, np.int64))
        nothing = np.empty((0, length), np.int32)
        siblings = np.diff(children)
        size = int(siblings @ (siblings - 1)) // 2  # at most. What is not written takes no memory
        if size > room and (size := join(nothing, nothing)) > room:
            return False
        places = np.empty((size, length), np.int32)
        subsets = nothing if length == 2 else np.empty_like(places)
        places = places[: join(places, subsets)]
        subsets = places[:, ::-1] if length == 2 else subsets[: len(places)]  # a pair's: its items
        counts = self.counter.count(places, self.order, self.tnorm)
        self.levels.append(Level(places, subsets, counts).take(counts >= max(least, 1e-300)))
        return True

    def count_of(self, itemsets: np.ndarray) -> np.ndarray:
        """Look up the counts of itemsets that the lattice holds, padded with `ALWAYS`."""
        places = np.sort(self.place[itemsets], axis=1)
        counts = np.full(len(places), self.levels[0].counts[0])
        lengths = (places >= 0).sum(axis=1)
        for length in range(1, places.shape[1] + 1):
            chosen = np.flatnonzero(lengths == length)
            at = np.zeros(len(chosen), np.int64)
            for depth, place in enumerate(places[chosen, -length:].T, 1):
                at = np.searchsorted(self._keys_of(depth), at * len(self.order) + place)
            counts[chosen] = self.levels[length].counts[at]
        return counts

    def _keys_of(self, length: int) -> np.ndarray:
        if length not in self._keys:
            places, subsets, _ = self.levels[length]
            self._keys[length] = subsets[:, -1].astype(np.int64) * len(self.order) + places[:, -1]
        return self._keys[length]

    def without(self, length: int, at: np.ndarray, dropped: tuple[int, ...]) -> np.ndarray:
        """Count itemsets without the items at some positions, where those could be judged."""
        level, rest = self.levels[length], at
        for gone, position in enumerate(sorted(dropped, reverse=True)):
            rest = self.levels[length - gone].subsets[:, position][rest]
        counts = self.levels[length - len(dropped)].counts[rest]
        if self._gapped.any():
            columns = (self._gapped[level.places[:, position][at]] for position in dropped)
            gapped = np.flatnonzero(reduce(np.logical_or, columns))
            itemsets = self.order[level.places[at[gapped]]]
            itemsets[:, dropped] = self.items.known[itemsets[:, dropped]]
            counts[gapped] = self.count_of(itemsets)
        return counts

    def rules_at(self, length: int, position: int) -> np.ndarray:
        """Find the itemsets that make an allowed rule with their conclusion at `position`."""
        places = self.levels[length].places
        allowed = np.ones(len(places), bool)
        for at, column in enumerate(places.T):
            may = (self.conclusions if at == position else self.conditions)[self.order]
            if not may.all():
                allowed &= may[column]
        if self.required:
            allowed &= self._needs[places].sum(axis=1) == (1 << len(self.required)) - 1
        return np.flatnonzero(allowed)

    def write_rules(
        self, length: int, at: np.ndarray, position: int, rules: np.ndarray, counts: np.ndarray
    ) -> None:
        """Write the rules that conclude the item at `position`, and their four counts.

        A rule is its conditions, any padding, and then its conclusion.
        """
        level, others = self.levels[length], tuple(k for k in range(length) if k != position)
        _write_items(self.order, level.places, at, position, rules)
        counts[0], counts[1] = level.counts[at], self.without(length, at, (position,))
        if self._gapped.any():
            counts[2] = self.without(length, at, others)
            counts[3] = self.without(length, at, tuple(range(length)))
        else:
            counts[2], counts[3] = self.singles[rules[:, -1]], self.counter.rows


def _roles(items: Items, query: Query) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """Mark the items that may be conditions and conclusions, and list the groups required."""

    def chosen(wanted: Wanted) -> np.ndarray:
        own = wanted.conditions or [c for c in items.labels if c.column == wanted.column]
        return np.array([items.number[condition.column, condition.term] for condition in own])

    targets, required = list(map(chosen, query.targets)), list(map(chosen, query.required))
    taken = [items.column[group[0]] for group in targets + required]
    conditions = items.is_word & ~np.isin(items.column, taken)
    conclusions = np.zeros(len(items), bool) if targets else conditions.copy()
    for group in targets:
        conclusions[group] = True
    for group in required:
        conditions[group] = True
    return conditions, conclusions, targets + required if len(targets) == 1 else required


@lean_kernel
def _write_items(
    order: np.ndarray, places: np.ndarray, at: np.ndarray, position: int, rules: np.ndarray
) -> None:
    for rule in range(len(at)):
        written = 0
        for k in range(places.shape[1]):
            item, slot = order[places[at[rule], k]], written
            if k == position:
                rules[rule, -1] = item
                continue
            while slot and rules[rule, slot - 1] > item:
                rules[rule, slot], slot = rules[rule, slot - 1], slot - 1
            rules[rule, slot], written = item, written + 1
        for slot in range(written, rules.shape[1] - 1):
            rules[rule, slot] = ALWAYS


@lean_kernel
def _join(
    places: np.ndarray,
    subsets: np.ndarray,
    children: np.ndarray,
    alive: np.ndarray,
    columns: np.ndarray,
    needs: np.ndarray,
    must_have: int,
    room: int,
    cursors: np.ndarray,
    new_places: np.ndarray,
    new_subsets: np.ndarray,
) -> int:
    """Join itemsets that differ in their last item only, and return how many candidates result.

    They are written if there is somewhere to write them. `children[p]` is where the extensions of
    itemset `p` of the level before start. A candidate holds `must_have` required items or more.
    """
    length, size = places.shape[1], 0
    for a in range(len(places)):
        if not alive[a] or size > room:
            continue
        have = 0
        for k in range(length):
            have += needs[places[a, k]] != 0
            cursors[k] = children[subsets[a, k]]
        column = columns[places[a, length - 1]]
        for b in range(a + 1, children[subsets[a, length - 1] + 1]):
            item = places[b, length - 1]
            if have < must_have and have + (needs[item] != 0) < must_have:
                break
            found = alive[b] and columns[item] != column
            for k in range(length - 1):
                if not found:
                    break
                at, end = cursors[k], children[subsets[a, k] + 1]
                while at < end and places[at, length - 1] < item:
                    at += 1
                cursors[k] = at
                found = at < end and places[at, length - 1] == item and alive[at]
            if found and len(new_places):
                for k in range(length):
                    new_places[size, k] = places[a, k]
                new_places[size, length] = item
            if found and len(new_subsets):
                for k in range(length - 1):
                    new_subsets[size, k] = cursors[k]
                new_subsets[size, length - 1], new_subsets[size, length] = b, a
            size += found
    return size
