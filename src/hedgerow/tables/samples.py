"""The sampled text of a table's columns, part by part and pooled."""

from collections.abc import Sequence
from itertools import chain

import polars as pl

from hedgerow.model.cells import as_text
from hedgerow.tables.kinds import ColumnSample
from hedgerow.tables.marks import Marks
from hedgerow.tables.parts import Part
from hedgerow.tables.spelling import MISSING_NUMBER

SEARCH_BYTES = 16 << 20
"""Rows beyond the sample are loaded in pieces of this size, to bound memory."""
_SEARCHED_CELLS = 1000
"""As many distinct cells as an ordinary sample holds."""


class Samples:
    """A sample of each column in each part that stores it as text."""

    def __init__(self, parts: Sequence[Part], marks: Marks) -> None:
        self._parts = parts
        self._marks = marks
        self.by_part = [self._of_part(part) for part in parts]

    def pooled(self, name: str) -> ColumnSample:
        """Return a column's sampled text from all the parts."""
        samples = [samples[name] for samples in self.by_part if name in samples]
        if len(samples) == 1:
            return samples[0]
        cells = (chain(sample.counts.elements(), sample.marked) for sample in samples)
        return ColumnSample(chain.from_iterable(cells), self._marks.of(name, MISSING_NUMBER))

    def is_text_throughout(self, name: str) -> bool:
        return all(name in samples for samples in self.by_part)

    def has_blanks(self, name: str) -> bool:
        return self.pooled(name).counts.total() < sum(part.sampled_rows for part in self._parts)

    def _of_part(self, part: Part) -> dict[str, ColumnSample]:
        marks = {name: self._marks.of(name, MISSING_NUMBER) for name in part.sample}
        samples = {name: ColumnSample(cells, marks[name]) for name, cells in part.sample.items()}
        # A column that is empty in the sample may be filled elsewhere, so look until it is.
        empty = [name for name, sample in samples.items() if not sample.counts]
        if part.sampled_whole or not empty:
            return samples
        for piece in part.cut(SEARCH_BYTES):
            for column in piece.load(dict.fromkeys(empty, pl.String)).frame:
                cells = as_text(column.alias("")).drop_nulls().unique(maintain_order=True)
                found = ColumnSample(cells.head(_SEARCHED_CELLS), marks[column.name])
                if found.counts or found.marked:
                    samples[column.name] = found
            empty = [name for name in empty if not samples[name].counts]
            if not empty:
                break
        return samples
