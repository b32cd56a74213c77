"""Words for the items of baskets. An absent item has quantity 0, which no word covers."""

from dataclasses import replace
from functools import lru_cache
from math import inf

import numpy as np

from hedgerow.learning.learner import Knowledge
from hedgerow.learning.naming import scale
from hedgerow.learning.survey import Survey
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Term, Vocabulary

PRESENT = "present"
MIN_BASKETS = 50
"""An item in fewer baskets, or always in one quantity, has the single word "present"."""


def basket_words(knowledge: Knowledge, quantities: dict[str, Summary], count: int) -> Vocabulary:
    """Learn words for each item's quantities where it is present, out of `count` baskets."""
    given = knowledge.words.columns
    varied = {
        item: summary
        for item, summary in quantities.items()
        if item not in given and summary.known >= MIN_BASKETS and summary.distinct > 1
    }
    everything = replace(knowledge, insisted=frozenset(varied))
    learned = everything.learn(Survey(count, dict(varied))).words.columns
    columns = {
        item: given.get(item) or _closed_at_zero(learned.get(item), summary)
        for item, summary in quantities.items()
    }
    return Vocabulary(columns, baskets=True, summaries=dict(quantities))


def _closed_at_zero(partition: Partition | None, summary: Summary) -> Partition:
    least = min(summary.low, 1.0)
    if partition is None:
        return _present(least)
    shapes = []
    for term, name, (a, b, c, d) in zip(
        partition.terms, _names(partition), partition.points.tolist(), strict=True
    ):
        top = min(least, c) if np.isinf(b) or a < 0 else b
        shapes.append(replace(term, name=name, points=(max(a, 0.0), top, c, d)))
    return replace(partition, terms=tuple(shapes))


def _names(partition: Partition) -> list[str]:
    """Quantities tie so often that a word named for one value would mislead."""
    return partition.names if partition.parameters else scale(len(partition.terms))


@lru_cache(64)
def _present(least: float) -> Partition:
    return Partition((Term(PRESENT, (0.0, least, inf, inf)),))
