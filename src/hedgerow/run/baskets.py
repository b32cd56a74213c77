"""Baskets behind the same calls as a table: each item is a column that is mostly 0."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from hedgerow.learning.baskets import basket_words
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.task import Settings
from hedgerow.mining.blocks import Block
from hedgerow.mining.counter import Counter, Scan
from hedgerow.mining.encoding import Encoding
from hedgerow.mining.items import Items
from hedgerow.mining.sparse import BasketBlock
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.run.workers import Workers
from hedgerow.tables import Baskets
from hedgerow.tables.basket_piles import PILE_LINES, Pile, StoredPile

SHARED_LINES = 20_000
"""Each block costs a sweep over all the itemsets, which fewer lines do not repay."""
DENSE_CELLS = 4_000_000
"""Jobs that need a column for each item get so many cells at a time: 32 MB."""


class BasketTable:
    """Baskets in piles, which take 4 bytes a line, or 12 with quantities."""

    def __init__(
        self, baskets: Baskets, workers: Workers, names: dict[str, str], notices: list[str]
    ):
        """`names` gives each wanted item's name in the table, which need not hold it."""
        self.baskets, self.workers, self.notices = baskets, workers, notices
        number = {item: at for at, item in enumerate(baskets.items)}
        self._number = {name: number.get(own, -1) for name, own in names.items()}

    def learn(self, knowledge: Knowledge) -> Vocabulary:
        """Return the given words, and learned ones for the other items."""
        sizes = [*self.baskets.sizes.tolist(), 0]
        shares = {name: sizes[at] / self.baskets.count for name, at in self._number.items()}
        return basket_words(knowledge, shares, self._quantities(), self.baskets.labels)

    def counter(
        self, columns: Mapping[str, Partition], settings: Settings, units: Mapping[str, bool]
    ) -> Counter:
        """Prepare passes over some items. Baskets have no weights or units."""
        scan, encoding = self._scan(self._places(columns)), Encoding(columns, baskets=True)
        items = Items.of(columns, ())
        return Counter(scan, items, self.baskets.count, encoding, self.workers.in_threads)

    def each(
        self,
        job: Callable[[pl.DataFrame, int], Any],
        label: str,
        columns: list[str],
        is_first_look: bool = False,
    ) -> Iterator[Any]:
        """Run a job on the quantities of some items, and any keys, with a row for each basket."""
        keys = [n for n in self.baskets.keys if n in columns and n not in self._number]
        items = [name for name in columns if name not in keys]
        for number, frame in enumerate(self._frames(items, keys)):
            yield job(frame, number)

    def passes(self, counter: Counter) -> list[str]:
        """There is nothing to say: the table is read once."""
        return []

    def _places(self, items: Collection[str]) -> np.ndarray:
        """Return where a pile has each item, or -1 if no basket holds it."""
        return np.append(self.baskets.places, -1)[[self._number.get(item, -1) for item in items]]

    def _quantities(self) -> dict[str, Summary]:
        """Summarise each item's quantities where it is present, if the table gives any."""
        summaries: dict[str, Summary] = {}
        places = self._places(self._number)
        for stored in self.baskets.piles:
            pile = stored.load()
            if pile.amounts is None:
                continue
            found = Summary.of_runs(pile.amounts, pile.bounds(places))
            for name, summary in zip(self._number, found, strict=True):
                if name not in summaries:
                    summaries[name] = summary
                elif summary.known:
                    summaries[name] = summaries[name].merge(summary)
        return summaries

    def _scan(self, places: np.ndarray) -> Scan:
        piles = self.baskets.piles
        if isinstance(piles[0], Pile):
            return self.workers.scan([_block(piles[0], places, own) for own in _spans(piles[0])])
        workers = self.workers.at_most(self.baskets.piles_at_once)
        return lambda job, label: workers.map(partial(_on_pile, job, places), piles, label)

    def _frames(self, items: list[str], keys: list[str]) -> Iterator[pl.DataFrame]:
        places, size = self._places(items), max(DENSE_CELLS // max(len(items), 1), 1)
        for stored in self.baskets.piles:
            pile = stored.load()
            block = _block(pile, places, pile.span)
            for start in range(0, block.rows, size):
                rows = min(size, block.rows - start)
                amounts = block.dense(np.arange(len(items)), start, rows)
                columns = list(map(pl.Series, items, amounts))
                columns += [pile.keys.get_column(name).slice(start, rows) for name in keys]
                # A frame of no columns would have no rows.
                yield pl.DataFrame(columns or [pl.Series("", np.zeros(rows))])


def _spans(pile: Pile) -> list[slice]:
    """Cut a pile into few blocks: an even number, so that two threads finish together."""
    lines, count = len(pile.baskets), pile.span.stop
    pieces = 2 * -(-lines // (2 * PILE_LINES)) if lines >= SHARED_LINES else 1
    return [slice(count * k // pieces, count * (k + 1) // pieces) for k in range(pieces)]


def _block(pile: Pile, places: np.ndarray, span: slice) -> BasketBlock:
    return BasketBlock(span, pile.bounds(places), pile.baskets, pile.amounts)


def _on_pile(job: Callable[[Block], Any], places: np.ndarray, stored: Pile | StoredPile) -> Any:
    pile = stored.load()
    return job(_block(pile, places, pile.span))
