"""Watch the notable rules of two samples, the history's and a batch's, for changes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from hedgerow.learning.learner import Knowledge
from hedgerow.learning.survey import Survey
from hedgerow.learning.unshifting import mapped_back, reweighted
from hedgerow.mining.blocks import CellBlock
from hedgerow.mining.comparison import Comparison, Side, changed_rules, notable_rules
from hedgerow.mining.counter import Counter
from hedgerow.mining.encoding import Encoding
from hedgerow.mining.items import Items
from hedgerow.mining.query import Query, Wanted
from hedgerow.model.calendar import must_move
from hedgerow.model.cells import encode, weights_of
from hedgerow.model.changes import ChangedRule
from hedgerow.model.words import Partition, WordName
from hedgerow.run.options import Thresholds
from hedgerow.run.queries import query_of
from hedgerow.run.resources import Resources

SEARCH_ROWS = 4096
"""Of a sample, for finding the rules that are worth comparing on all of it."""


def watching(knowledge: Knowledge, resources: Resources) -> Knowledge:
    """Return the knowledge with its history's notable rules, if they are not there yet."""
    if knowledge.watched is not None:
        return knowledge
    return replace(knowledge, watched=_notable(knowledge, knowledge.survey, resources))


class RuleWatch:
    """The history's sample and a batch's, side by side under the old words."""

    def __init__(self, old: Knowledge, batch: Survey, clocks: set[str], resources: Resources):
        self._old, self._batch, self._resources = watching(old, resources), batch, resources
        filled = _filled(old, old.survey, batch)
        columns = {name: own for name, own in filled.items() if name not in clocks}
        gaps = _with_gaps(columns, old.survey.sample.frame, batch.sample.frame)
        self._encoding = Encoding(columns, gaps)

    def changes(self, shifted: list[str], of_batch: Mapping[str, float]) -> list[ChangedRule]:
        """Return the rules that changed, given the shifted columns and the batch's inflation."""
        history, batch, columns = self._old.survey, self._batch, self._encoding.words
        if len(columns) < 2:
            return []
        # A short batch cannot show how slowly a column moves, so either side speaks for both.
        inflation = {n: max(history.inflation.get(n, 1), of_batch.get(n, 1)) for n in columns}
        weight, side = self._old.settings.weight, partial(self._side, inflation)
        before = side(history, history.sample.frame, weights_of(history.sample.frame, weight))
        weights = weights_of(batch.sample.frame, weight)
        after = side(batch, batch.sample.frame, weights)
        unshifted = []
        if moved := {name: columns[name] for name in shifted if name in columns}:
            unshifted = [
                side(batch, mapped_back(history, batch, list(moved)), weights),
                side(batch, batch.sample.frame, reweighted(history, batch, moved, weight)),
            ]
        comparison = Comparison(before, after, unshifted, set(moved))
        query = _query(self._old, before.counter, self._resources)
        return changed_rules(self._old.watched or [], self._arrivals, comparison, query)

    @cached_property
    def _arrivals(self) -> list[list[WordName]]:
        return _notable(self._old, self._batch, self._resources)

    def _side(
        self,
        inflation: dict[str, float],
        survey: Survey,
        frame: pl.DataFrame,
        weights: np.ndarray | None,
    ) -> Side:
        """The thinner a sample is, the less its rows depend on each other."""
        counter = _counter(frame, self._encoding, weights)
        worth = 1.0 if weights is None else weights.mean() ** 2 / ((weights**2).mean() or 1)
        of_items = np.ones(len(counter.items))
        for item, label in enumerate(counter.items.labels):
            of_items[item] += (inflation[label.column] - 1) * frame.height / survey.rows
        return Side(counter, worth / of_items)


def _notable(knowledge: Knowledge, survey: Survey, resources: Resources) -> list[list[WordName]]:
    columns = {n: own for n, own in _filled(knowledge, survey).items() if not must_move(n)}
    frame = survey.sample.frame
    if len(columns) < 2:
        return []
    thinned = frame[np.arange(0, frame.height, -(-frame.height // SEARCH_ROWS))]
    summaries = {name: survey.columns[name] for name in columns}
    # The shares of categories say whether they cover all of these rows.
    measured = {n: own.measured(summaries[n]) if own.crisp else own for n, own in columns.items()}
    encoding = Encoding(measured, _with_gaps(columns, thinned), summaries)
    counter = _counter(thinned, encoding, weights_of(thinned, knowledge.settings.weight))
    return notable_rules(counter, _query(knowledge, counter, resources))


def _filled(knowledge: Knowledge, *surveys: Survey) -> dict[str, Partition]:
    """Return the words of the columns that have values in all of the surveys."""
    return {
        name: partition
        for name, partition in knowledge.words.columns.items()
        if all(_has_values(survey, name) for survey in surveys)
    }


def _has_values(survey: Survey, name: str) -> bool:
    return name in survey.sample.frame.columns and survey.columns[name].distinct > 0


def _query(knowledge: Knowledge, counter: Counter, resources: Resources) -> Query:
    columns, target = counter.encoding.words, knowledge.settings.target
    query = query_of(len(columns), Thresholds(), resources)
    return replace(query, targets=(Wanted(str(target)),)) if target in columns else query


def _counter(frame: pl.DataFrame, encoding: Encoding, weights: np.ndarray | None) -> Counter:
    """Prepare passes over a sample, which is too short to be worth sharing among threads."""
    weights = None if weights is None else weights / (weights.mean() or 1)
    block = CellBlock(encode(frame, encoding.words), weights)
    items = Items.of(encoding.words, encoding.gaps)
    return Counter(lambda job, _: [job(block)], items, frame.height, encoding)


def _with_gaps(columns: Iterable[str], *frames: pl.DataFrame) -> list[str]:
    return [name for name in columns if any(f.get_column(name).null_count() for f in frames)]
