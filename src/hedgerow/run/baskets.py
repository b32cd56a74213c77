"""Baskets behind the same calls as a table: each item is a column that is mostly 0."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from hedgerow.learning.baskets import basket_words
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.task import Settings
from hedgerow.mining.blocks import BasketBlock, spans
from hedgerow.mining.counter import Counter
from hedgerow.mining.encoding import Encoding
from hedgerow.mining.items import Items
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.run.workers import Workers
from hedgerow.tables import Baskets


class BasketTable:
    """Baskets in memory, in long form."""

    def __init__(self, baskets: Baskets, workers: Workers, columns: list[str], notices: list[str]):
        self.count, self.lines = baskets.count, baskets.frame
        self.workers, self.columns, self.notices = workers, columns, notices
        self.quantities: dict[str, Summary] = {}

    def learn(self, knowledge: Knowledge) -> Vocabulary:
        _, places, amounts = self._lines(self.columns)
        order = np.argsort(places, kind="stable")
        by_item = np.split(
            amounts[order], np.searchsorted(places[order], range(1, len(self.columns)))
        )
        self.quantities = dict(zip(self.columns, map(Summary.of, by_item), strict=True))
        return basket_words(knowledge, self.quantities, self.count)

    def counter(
        self, columns: Mapping[str, Partition], settings: Settings, units: Mapping[str, bool]
    ) -> Counter:
        baskets, places, amounts = self._lines(list(columns))
        blocks = []
        for span in spans(self.count):
            own = slice(*np.searchsorted(baskets, [span.start, span.stop]))
            rows = span.stop - span.start
            blocks.append(BasketBlock(rows, baskets[own] - span.start, places[own], amounts[own]))
        encoding = Encoding(columns, summaries=self.quantities, baskets=True)
        return Counter(self.workers.scan(blocks), Items.of(columns, ()), self.count, encoding)

    def each(
        self,
        job: Callable[[pl.DataFrame, int], Any],
        label: str,
        columns: list[str],
        is_first_look: bool = False,
    ) -> Iterator[Any]:
        """Run a job on the quantities of a few items, with a row for each basket."""
        baskets, places, amounts = self._lines(columns)
        dense = np.zeros((len(columns), self.count))
        dense[places, baskets] = amounts
        yield job(pl.DataFrame(dict(zip(columns, dense, strict=True))), 0)

    def passes(self, counter: Counter) -> list[str]:
        """Baskets are read once."""
        return []

    def _lines(self, items: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the lines of some items: basket, the item's place among them, and quantity."""
        place = pl.col("item").cast(pl.Enum(items), strict=False).to_physical().cast(pl.Int64)
        kept = self.lines.select(pl.col("basket").cast(pl.Int64), place, "quantity").drop_nulls()
        return kept["basket"].to_numpy(), kept["item"].to_numpy(), kept["quantity"].to_numpy()
