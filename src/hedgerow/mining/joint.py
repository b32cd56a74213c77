"""Joint tables of a few columns: count them in passes, and keep the best rules that they hold.

A table is a *stem* of axes and one more. Each cell of a stem is counted with every lane that may
follow it, which gives all of the stem's tables at once.
"""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hedgerow.arithmetic import VECTOR
from hedgerow.mining import boxes
from hedgerow.mining.counter import PASS_ITEMSETS, Counter, Request, distinct_rows
from hedgerow.mining.crossing import Crossing
from hedgerow.mining.encoding import shapes_of
from hedgerow.mining.language import Dimension
from hedgerow.progress import track

SLOT_WIDTH = 1 + boxes.CHOICE_WIDTH
"""A rule has, for each condition, its axis and then its choice."""
KEPT = 10_000
"""Rules of one length that are kept while the tables are searched: far more than are pooled."""
PARTS, LEAST_PART = 4, 2000
"""Threads share a pass's tables in so many parts, of at least so many counts. No number of threads
changes the cuts, so none changes a list."""


class Stems(NamedTuple):
    """Rows of axes, each with the range of the axes that may follow it."""

    axes: np.ndarray
    start: np.ndarray
    stop: np.ndarray

    def take(self, kept: np.ndarray | slice) -> "Stems":
        return Stems(*(part[kept] for part in self))


class Found(NamedTuple):
    """Rules as `boxes.find_rules` writes them. The first number is now the conclusion's axis, and
    the last its place among that axis's conclusions."""

    rules: np.ndarray
    figures: np.ndarray

    @classmethod
    def blank(cls, count: int, length: int) -> "Found":
        width = 1 + (length - 1) * SLOT_WIDTH
        return cls(np.empty((count, width), np.int32), np.empty((count, 5)))

    def take(self, kept: np.ndarray | slice) -> "Found":
        return Found(self.rules[kept], self.figures[kept])

    def thinned(self, limits: np.ndarray) -> "Found":
        """Keep the best `KEPT` in their order, and raise the floor in `limits` to the worst."""
        if len(self.rules) <= KEPT:
            return self
        best = np.argsort(-self.figures[:, boxes.NOVELTY], kind="stable")[:KEPT]
        limits[boxes.FLOOR] = self.figures[best[-1], boxes.NOVELTY]
        return self.take(np.sort(best))

    @property
    def axes(self) -> np.ndarray:
        """Each rule's axes: its conclusion's, and then its conditions'."""
        return self.rules[:, [0, *range(1, self.rules.shape[1] - 1, SLOT_WIDTH)]]


class JointTables:
    """Some axes, laid out for the kernels."""

    def __init__(self, axes: list[Dimension]):
        self.widths = np.array([len(axis.cells) for axis in axes])
        self.first_lane = np.cumsum([0, *(len(axis.lanes) for axis in axes)])
        shared = list(dict.fromkeys(axis.known for axis in axes if not axis.is_partition))
        self.shapes = shapes_of([*(lane for axis in axes for lane in axis.lanes), *shared])
        shared_place = {lane: self.first_lane[-1] + at for at, lane in enumerate(shared)}
        # An axis's words are one group of lanes, and each shared lane is another.
        self.groups = np.append(self.first_lane, self.first_lane[-1] + 1 + np.arange(len(shared)))
        columns: dict[str, int] = {}
        described, owners = [], []
        terms: list[tuple[int, float]] = []
        cells: list[tuple[float, ...]] = []
        outcomes: list[tuple[float, ...]] = []
        self.log_sizes = np.zeros((len(axes), boxes.MOST_IN_SET + boxes.MOST_OUTSIDE))
        for at, axis in enumerate(axes):
            column = columns.setdefault(axis.column, len(columns))
            sizes = len(axis.cells), len(axis.lanes)
            own = column, axis.is_condition, len(outcomes), len(axis.conclusions)
            described.append((axis.offers, len(cells), *sizes, *axis.scale, *own))
            self.log_sizes[at, : len(axis.log_sizes)] = axis.log_sizes
            fixed = dict(axis.fixed.lanes) if axis.fixed else {}
            for word, lane in enumerate(axis.lanes):
                cells.append(
                    (self.first_lane[at] + word, int(axis.is_partition), fixed.get(lane, 0))
                )
            if not axis.is_partition:
                cells.append((shared_place[axis.known], 1, fixed.get(axis.known, 0)))
            place = {lane: word for word, lane in enumerate(axis.cells)}
            for number, conclusion in enumerate(axis.conclusions):
                outcomes.append((len(terms), len(conclusion.mix.lanes), conclusion.spread))
                terms += [(place[lane], factor) for lane, factor in conclusion.mix.lanes]
                owners.append((at, number))
        self.axes, self.cells = np.array(described, np.int64), np.array(cells, np.int64)
        self.outcomes = np.array(outcomes, float).reshape(-1, 3)
        self.terms = np.array(terms, np.int64).reshape(-1, 2)
        self.owners = np.array(owners, np.int32).reshape(-1, 2)

    def sizes(self, stems: Stems) -> np.ndarray:
        """Return how many counts each stem needs."""
        lanes = len(self.shapes) - self.first_lane[stems.start]
        return self.widths[stems.axes].prod(axis=1, dtype=float) * lanes

    def search(
        self, counter: Counter, stems: Stems, limits: np.ndarray, *also: Request
    ) -> tuple[Found, list[Any]]:
        """Return the best rules of the stems' tables, and the answers to other requests."""
        length = stems.axes.shape[1] + 1
        answers: list[Any] = []
        best, limits = Found.blank(0, length), np.pad(limits, (0, 4))
        passes = self._parts(stems, PASS_ITEMSETS)
        label = f"Counting sets of {length} words"
        for some in track(passes, f"Searching rules of {length} words", len(passes)):
            own = stems.take(some)
            crossing, stem_rows, first_rows = self._crossing(own)
            counts, *more = counter.run(
                label, Request(crossing.counts_in), *(() if answers else also)
            )
            answers += more
            reach = np.column_stack([own.start, own.stop, first_rows])
            find = partial(self._best_in, counts, stem_rows, limits)
            parts = self._parts(own, max(self.sizes(own).sum() / PARTS, LEAST_PART))
            found = counter.in_threads(
                find, (own.axes[p] for p in parts), (reach[p] for p in parts)
            )
            best = Found(*map(np.concatenate, zip(best, *found, strict=True))).thinned(limits)
        owners = self.owners[best.rules[:, 0]]
        rules = np.column_stack([owners[:, 0], best.rules[:, 1:], owners[:, 1]])
        return Found(rules, best.figures), answers

    def _best_in(
        self,
        counts: np.ndarray,
        stem_rows: np.ndarray,
        limits: np.ndarray,
        stems: np.ndarray,
        reach: np.ndarray,
    ) -> Found:
        """Search some stems' tables, and thin the rules out whenever their room is full."""
        length, widest = stems.shape[1] + 1, int(self.widths.max())
        of_a_table = 4 * boxes.STARTS * length * int(self.axes[:, boxes.OUTCOMES].max())
        written, progress = Found.blank(2 * KEPT + of_a_table, length), np.zeros(3, np.int64)
        most_cells = int(self.widths[stems].prod(axis=1).max()) * widest
        room, limits = boxes.room_for(length - 1, widest, most_cells), limits.copy()
        while True:
            boxes.find_rules(
                self.axes, self.cells, self.log_sizes, self.outcomes, self.terms, stems, reach,
                stem_rows, counts, limits, *written, progress, room,
            )  # fmt: skip
            found = written.take(slice(progress[2]))
            if progress[0] == len(stems):
                return found
            written.rules[:KEPT], written.figures[:KEPT] = found.thinned(limits)
            progress[2] = KEPT

    def _parts(self, stems: Stems, size: float) -> list[slice]:
        """Cut stems into runs that need about so many counts."""
        sizes = self.sizes(stems)
        numbers = (np.cumsum(sizes) - sizes / 2) // size
        cuts = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(sizes)]
        return [slice(start, stop) for start, stop in pairwise(cuts)]

    def _crossing(self, stems: Stems) -> tuple[Crossing, np.ndarray, np.ndarray]:
        """Return what to count, where each stem's cells find their counts, and its first cell."""
        sizes = self.widths[stems.axes].prod(axis=1)
        firsts = np.cumsum(sizes) - sizes
        owner = np.repeat(np.arange(len(sizes)), sizes)
        rest, each = np.arange(len(owner)) - firsts[owner], []
        for axis in stems.axes.T[::-1, owner]:
            rest, word = np.divmod(rest, self.widths[axis])
            each.append(self.cells[self.axes[axis, boxes.FIRST_CELL] + word, boxes.LANE])
        lanes = np.sort(np.column_stack(each), axis=1)
        groups = np.searchsorted(self.groups, lanes, "right") - 1
        cells = np.zeros(len(lanes), np.int64)
        for lane, group in zip(lanes.T, groups.T, strict=True):
            cells = cells * np.diff(self.groups)[group] + lane - self.groups[group]

        # Stems share cells, such as "known and known", which are counted once.
        groups, distinct = distinct_rows(groups)
        starts = np.full(len(groups), len(self.shapes))
        np.minimum.at(starts, distinct, self.first_lane[stems.start][owner])
        crossing = Crossing(self.shapes, self.groups, groups, starts - starts % VECTOR)
        lane_0 = crossing.offsets[:-1] - crossing.starts
        return crossing, lane_0[distinct] + cells * crossing.spans[distinct], firsts
