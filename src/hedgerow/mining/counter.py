"""Passes over the rows. Every sum that mining needs adds up over blocks, wherever they live."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from hedgerow.arithmetic import PRODUCT
from hedgerow.jit import lean_kernel
from hedgerow.mining.blocks import Block, Shapes
from hedgerow.mining.encoding import Encoding
from hedgerow.mining.items import Items

Job = Callable[[Block], Any]
"""Its results, in the order of the rows, are added up in place."""
Scan = Callable[[Callable[[Block], Any], str], Iterable[Any]]
"""Run a job on every block, under a label, and give the results in the order of the rows."""

PASS_ITEMSETS = 2_000_000
"""Itemsets counted in one pass. Each block in flight holds eight bytes for each."""


@dataclass(frozen=True)
class Request:
    """A job, and how to read its total."""

    job: Job
    read: Callable[[Any], Any] = lambda total: total


@dataclass
class Counter:
    """Counts over a whole table. Weights have a mean of 1, so a count is always in rows."""

    scan: Scan
    items: Items
    rows: int
    encoding: Encoding = field(default_factory=Encoding)
    in_threads: Callable[..., Iterable[Any]] = map
    """Like `map`, for work on the counts, which is done on this machine."""
    labels: list[str] = field(default_factory=list)
    """What each pass so far was for."""

    @property
    def passes(self) -> int:
        return len(self.labels)

    def run(self, label: str, *requests: Request) -> list[Any]:
        """Answer some requests in one pass."""
        self.labels.append(label)
        results = iter(self.scan(partial(_run_all, [r.job for r in requests]), label))
        totals = next(results)
        for result in results:
            for total, part in zip(totals, result, strict=True):
                total += part
        return [request.read(total) for request, total in zip(requests, totals, strict=True)]

    def count(self, itemsets: np.ndarray, order: np.ndarray, tnorm: int) -> np.ndarray:
        """Count sorted, distinct itemsets whose entries are places in `order`."""
        label, counts = f"Counting sets of {itemsets.shape[1]} words", [np.empty(0)]
        for start in range(0, len(itemsets), PASS_ITEMSETS):
            job = self._job(itemsets[start : start + PASS_ITEMSETS], order, tnorm)
            counts += self.run(label, Request(job))
        return counts[1] if len(counts) == 2 else np.concatenate(counts)

    def request(self, itemsets: np.ndarray, tnorm: int = PRODUCT) -> Request:
        """Ask for the counts of any itemsets: along the last axis, padded with `ALWAYS`."""
        flat = np.sort(itemsets.reshape(-1, itemsets.shape[-1]), axis=1) + 1
        flat = np.pad(flat, ((0, 0), (max(2 - flat.shape[1], 0), 0))).astype(np.int32)
        flat, distinct = distinct_rows(flat)
        job = self._job(flat, np.arange(-1, len(self.items) - 1), tnorm)
        return Request(job, lambda counts: counts[distinct].reshape(itemsets.shape[:-1]))

    def _job(self, itemsets: np.ndarray, order: np.ndarray, tnorm: int) -> Job:
        """Renumber without the unused items, so that the kernel's lanes are all in use."""
        used = np.zeros(len(order), bool)
        _mark(itemsets, used)
        if not used.all():
            itemsets = (np.cumsum(used, dtype=np.int32) - 1)[itemsets]
        return partial(_count, self.items.shapes.take(order[used]), itemsets, tnorm)


@lean_kernel
def _mark(itemsets: np.ndarray, used: np.ndarray) -> None:
    unused = len(used)
    for at in range(len(itemsets)):
        for k in range(itemsets.shape[1]):
            if not used[itemsets[at, k]]:
                used[itemsets[at, k]], unused = True, unused - 1
        if not unused:
            return


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows in order, and each row's place among them, faster than `unique`."""
    ranking = np.lexsort(rows.T[::-1])
    rows, is_new = rows[ranking], np.ones(len(rows), bool)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    places = np.empty(len(rows), np.int64)
    places[ranking] = np.cumsum(is_new) - 1
    return rows[is_new], places


def _count(shapes: Shapes, itemsets: np.ndarray, tnorm: int, block: Block) -> np.ndarray:
    return block.count(shapes, itemsets, tnorm)


def _run_all(jobs: list[Job], block: Block) -> list[Any]:
    return [job(block) for job in jobs]
