"""From the user's thresholds, target and required conditions to the query of a search."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hedgerow.errors import HedgerowError
from hedgerow.mining.counting import TNORMS
from hedgerow.mining.items import Items
from hedgerow.mining.query import Query
from hedgerow.model.words import Vocabulary
from hedgerow.run.names import ColumnOrWord, label_of, usable
from hedgerow.run.options import Thresholds
from hedgerow.run.resources import Resources

LEAST_SEARCH_BYTES = 64 << 20
"""A memory limit below what Python itself takes still leaves a search room for a small table."""
MAX_REQUIRED = 16
"""Each required condition is a bit of one number."""
ALL_RULES = Thresholds(min_support=0.1, min_confidence=0.8, max_length=4)
"""The defaults of other rule miners."""
BEST_RULES = Thresholds(min_confidence=0.0, max_length=3)
"""A third condition makes no better rules on unseen rows, and far more to search."""


def query_of(items: Items, wanted: Thresholds, resources: Resources) -> Query:
    """Fill in the defaults of the search."""
    usual = ALL_RULES if wanted.all_rules else BEST_RULES
    length = wanted.max_length or max(usual.max_length or 0, len(wanted.require) + 2)
    confidence = usual.min_confidence if wanted.min_confidence is None else wanted.min_confidence
    return Query(
        items.is_word,
        items.is_word,
        min_support=float(wanted.min_support or usual.min_support or 0),
        min_confidence=float(confidence or 0),
        max_length=int(min(length, max(len(np.unique(items.column)) - 1, 2))),
        tnorm=TNORMS.index(wanted.tnorm),
        top=int(wanted.top or Query.top),
        max_rules=wanted.max_rules,
        memory=max(resources.working_bytes, LEAST_SEARCH_BYTES),
    )


def narrowed(
    query: Query,
    items: Items,
    words: Vocabulary,
    target: ColumnOrWord | None,
    required: Sequence[ColumnOrWord] = (),
) -> Query:
    """Let a target and required conditions limit the items and itemsets of a search."""

    def chosen(column: str, word: str | None) -> np.ndarray:
        names = [word] if word else usable(column, words).names
        return np.array(
            [items.number[column, label_of(column, name, words).term] for name in names]
        )

    groups = [chosen(*choice) for choice in (target, *required) if choice]
    taken = [items.column[group[0]] for group in groups]
    if len(set(taken)) < len(groups):
        raise HedgerowError("`target` and each `require` must name different columns.")
    if len(required) >= min(query.max_length, MAX_REQUIRED):
        raise HedgerowError("With so many required conditions, no rule fits within `max_length`.")
    free = items.is_word & ~np.isin(items.column, taken)
    conditions, conclusions = free.copy(), free
    for choice in required:
        conditions[chosen(*choice)] = True
    if target:
        conclusions = np.isin(np.arange(len(items)), chosen(*target))
    if not conditions.any() or not conclusions.any():
        raise HedgerowError("A rule needs a condition and a conclusion, and one lacks a column.")
    return replace(query, conditions=conditions, conclusions=conclusions, required=tuple(groups))
