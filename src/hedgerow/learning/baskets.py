"""Words for the items of baskets. An absent item has quantity 0, which no word covers."""

from dataclasses import replace
from math import inf

from hedgerow.learning.learner import Knowledge
from hedgerow.learning.naming import scale
from hedgerow.learning.survey import Survey
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Term, Vocabulary

MIN_BASKETS, USUAL_QUANTITY = 50, 0.9
"""An item in fewer baskets, or with this share of them in one quantity, is just "present"."""


def basket_words(knowledge: Knowledge, quantities: dict[str, Summary], count: int) -> Vocabulary:
    """Learn words for each item's quantities where it is present, out of `count` baskets."""
    given = knowledge.words.columns
    varied = {
        item: summary
        for item, summary in quantities.items()
        if item not in given
        and summary.known >= MIN_BASKETS
        and summary.shares.max() < USUAL_QUANTITY
    }
    everything = replace(knowledge, insisted=frozenset(varied))
    learned = everything.learn(Survey(count, dict(varied))).words.columns
    columns = {
        item: given.get(item) or _closed_at_zero(learned.get(item), summary, summary.known / count)
        for item, summary in quantities.items()
    }
    return Vocabulary(columns, baskets=True, summaries=dict(quantities))


def _closed_at_zero(partition: Partition | None, summary: Summary, present: float) -> Partition:
    """Return an item's words over all baskets, a share of which have it `present`."""
    least = min(summary.low, 1.0)
    if partition is None:
        return Partition((Term("present", (0.0, least, inf, inf), share=present),))
    # Quantities tie so often that a word named for one value would mislead.
    names = partition.names if partition.parameters else scale(len(partition.terms))
    terms = []
    for term, name, (a, b, c, d) in zip(
        partition.terms, names, partition.points.tolist(), strict=True
    ):
        points = max(a, 0.0), min(least, c) if a < 0 else b, c, d
        terms.append(
            replace(term, name=name, points=points, code=False, share=(term.share or 0) * present)
        )
    return replace(partition, terms=tuple(terms))
