"""Baskets behind the same calls as a table: each item is a column that is mostly 0."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from hedgerow.learning.baskets import basket_words
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.task import Settings
from hedgerow.mining.counter import Counter
from hedgerow.mining.encoding import Encoding
from hedgerow.mining.items import Items
from hedgerow.mining.sparse import BasketBlock
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.run.workers import Workers
from hedgerow.tables import Baskets

BLOCK_LINES, SHARED_LINES = 1_000_000, 20_000
"""Each block costs a pass over all the itemsets, so blocks are few: two from so many lines on."""
DENSE_CELLS = 4_000_000
TRACKED_ITEMS, NEW_ITEM = 200, 0.05
"""Updates follow so many of the first batch's items, and any that later reaches such a share."""


class BasketTable:
    """Baskets in memory, which takes 4 bytes a line, or 12 with quantities."""

    def __init__(
        self, baskets: Baskets, workers: Workers, names: dict[str, str], notices: list[str]
    ):
        """`names` gives each wanted item's name in the table, which need not hold it."""
        self.baskets, self.workers, self.notices = baskets, workers, notices
        place = {item: at for at, item in enumerate(baskets.items)}
        self._place = {name: place.get(own, -1) for name, own in names.items()}
        self._bounds = np.vstack(
            [np.column_stack([baskets.starts[:-1], baskets.starts[1:]]), [0, 0]]
        )

    def learn(self, knowledge: Knowledge) -> Vocabulary:
        names, amounts = list(self._place), self.baskets.amounts
        bounds = self._bounds_of(names)
        shares = dict(
            zip(names, (np.diff(bounds).ravel() / self.baskets.count).tolist(), strict=True)
        )
        quantities = (
            {}
            if amounts is None
            else dict(zip(names, Summary.of_runs(amounts, bounds), strict=True))
        )
        return basket_words(knowledge, shares, quantities, self.baskets.labels)

    def counter(
        self, columns: Mapping[str, Partition], settings: Settings, units: Mapping[str, bool]
    ) -> Counter:
        count, lines = self.baskets.count, len(self.baskets.baskets)
        pieces = 2 * -(-lines // (2 * BLOCK_LINES)) if lines >= SHARED_LINES else 1
        spans = [slice(count * k // pieces, count * (k + 1) // pieces) for k in range(pieces)]
        bounds = self._bounds_of(list(columns))
        blocks = [self._block(bounds, span) for span in spans]
        return Counter(
            self.workers.scan(blocks), Items.of(columns, ()), count, Encoding(columns, baskets=True)
        )

    def each(
        self,
        job: Callable[[pl.DataFrame, int], Any],
        label: str,
        columns: list[str],
        is_first_look: bool = False,
    ) -> Iterator[Any]:
        """Run a job on the quantities of some items, and any keys, with a row for each basket."""
        keys, count = self.baskets.keys, self.baskets.count
        items = [name for name in columns if name in self._place or name not in keys.columns]
        block = self._block(self._bounds_of(items), slice(0, count))
        size = max(DENSE_CELLS // max(len(items), 1), 1)
        for number, start in enumerate(range(0, count, size)):
            dense = block.dense(np.arange(len(items)), start, min(size, count - start))
            own = [
                cells[start : start + size]
                for cells in keys
                if cells.name in set(columns) - set(items)
            ]
            filler = [] if items or own else [pl.Series("", np.zeros(dense.shape[1]))]
            yield job(pl.DataFrame([*map(pl.Series, items, dense), *own, *filler]), number)

    def passes(self, counter: Counter) -> list[str]:
        """Baskets are read once."""
        return []

    def _bounds_of(self, items: list[str]) -> np.ndarray:
        return self._bounds[[self._place.get(item, -1) for item in items]]

    def _block(self, bounds: np.ndarray, span: slice) -> BasketBlock:
        return BasketBlock(span, bounds, self.baskets.baskets, self.baskets.amounts)


def as_truths(baskets: Baskets, tracked: Collection[str]) -> pl.DataFrame:
    """Return a table that says whether each basket holds each of the items worth following."""
    sizes = dict(zip(baskets.items, np.diff(baskets.starts).tolist(), strict=True))
    commonest = sorted(sizes, key=lambda item: -sizes[item])[:TRACKED_ITEMS]
    place = {item.casefold(): at for at, item in enumerate(baskets.items)}
    known = set(map(str.casefold, tracked))
    fresh = [item for item in commonest if item.casefold() not in known]
    if tracked:
        fresh = [item for item in fresh if sizes[item] >= NEW_ITEM * baskets.count]
    columns = []
    for item in [*tracked, *sorted(fresh)]:
        held = np.zeros(baskets.count, bool)
        if (at := place.get(item.casefold())) is not None:
            held[baskets.baskets[baskets.starts[at] : baskets.starts[at + 1]]] = True
        columns.append(pl.Series(item, held))
    return pl.DataFrame(columns)
