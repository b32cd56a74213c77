"""Words for the items of baskets. An absent item has quantity 0, which no word covers."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf

import numpy as np

from hedgerow.learning.learner import Knowledge
from hedgerow.learning.naming import scale
from hedgerow.learning.survey import Survey
from hedgerow.model.conditions import PRESENT
from hedgerow.model.phrases import number
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Term, Vocabulary

MIN_BASKETS, USUAL_QUANTITY = 50, 0.9
"""An item in fewer baskets, or with this share of them in one quantity, is just "present"."""
BULK = 0.35
"""An item's "or more" starts where it comes nearest to holding this share of its baskets."""
_ALWAYS_ONE = Summary(values=np.ones(1), counts=np.ones(1), known=1, missing=0, distinct=1)
"""The quantities of an item in a table that gives none."""


def basket_words(
    knowledge: Knowledge,
    shares: Mapping[str, float],
    quantities: dict[str, Summary],
    labels: Mapping[str, str],
) -> Vocabulary:
    """Give each item words, from its share of the baskets and any quantities where it is present.

    By default they are "present" and "6 or more". The other methods give "low" and "high".
    """
    given = knowledge.words.columns
    varied = {
        item: summary
        for item, summary in quantities.items()
        if item not in given
        and summary.known >= MIN_BASKETS
        and summary.counts.max() < USUAL_QUANTITY * summary.known
    }
    learned: dict[str, Partition] = {}
    if varied and not knowledge.settings.by_size:
        rows = round(max(summary.known / shares[item] for item, summary in varied.items()))
        everything = replace(knowledge, insisted=frozenset(varied))
        learned = everything.learn(Survey(rows, dict(varied))).words.columns

    columns = {}
    for item, share in shares.items():
        summary = quantities.get(item)
        least = min(summary.low, 1.0) if summary and summary.known else 1.0
        if item in given:
            columns[item] = _measured(given[item], summary or _ALWAYS_ONE, share)
            continue
        if item in learned:
            words = _closed_at_zero(learned[item], least, share)
        else:
            bulk = [_in_bulk(varied[item], share)] if item in varied else []
            words = Partition((Term(PRESENT, (0.0, least, inf, inf), share=share), *bulk))
        columns[item] = replace(words, label=labels[item]) if item in labels else words
    return Vocabulary(columns, baskets=True, summaries=dict(quantities))


def _measured(words: Partition, quantities: Summary, present: float) -> Partition:
    """Return words with their shares of all baskets, of which a share have the item `present`."""
    terms = words.measured(quantities).terms
    return replace(words, terms=tuple(replace(t, share=(t.share or 0) * present) for t in terms))


def _in_bulk(summary: Summary, present: float) -> Term:
    """Return the word "6 or more". It starts above the least quantity, or it would say nothing."""
    from_here = np.cumsum(summary.counts[:0:-1])[::-1] / summary.known
    at = int(abs(from_here - BULK).argmin())
    least = float(summary.values[at + 1])
    return Term(
        f"{number(least)} or more", (least, least, inf, inf), share=present * float(from_here[at])
    )


def _closed_at_zero(partition: Partition, least: float, present: float) -> Partition:
    """Return an item's words over all baskets, a share of which have it `present`."""
    # Quantities tie so often that a word named for one value would mislead.
    names = partition.names if partition.parameters else scale(len(partition.terms))
    terms = []
    for term, name, (a, b, c, d) in zip(
        partition.terms, names, partition.points.tolist(), strict=True
    ):
        # A word that reaches below 0 would cover the baskets that lack the item.
        points = (0.0, min(least, c), c, d) if a < 0 else (a, b, c, d)
        terms.append(
            replace(term, name=name, points=points, code=False, share=(term.share or 0) * present)
        )
    return replace(partition, terms=tuple(terms))
