"""From the user's thresholds, target and required conditions to the query of a search."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hedgerow.api.names import Choice, label_of, usable
from hedgerow.api.options import Thresholds
from hedgerow.api.workers import Resources
from hedgerow.errors import HedgerowError
from hedgerow.mining.counting import TNORMS
from hedgerow.mining.items import Items
from hedgerow.mining.query import Query
from hedgerow.model.words import Vocabulary

LEAST_SEARCH_BYTES = 64 << 20
MAX_REQUIRED = 16


def query_of(items: Items, wanted: Thresholds, resources: Resources) -> Query:
    """Fill in the defaults of the search."""
    support, confidence, length = (0.1, 0.8, 4) if wanted.all_rules else (0.0, 0.0, 3)
    length = wanted.max_length or max(length, len(wanted.require) + 2)
    confidence = confidence if wanted.min_confidence is None else wanted.min_confidence
    return Query(
        items.is_word,
        items.is_word,
        min_support=float(wanted.min_support or support),
        min_confidence=float(confidence),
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
    target: Choice | None,
    required: Sequence[Choice] = (),
) -> Query:
    """Let a target and required conditions limit the items and itemsets of a search."""

    def chosen(column: str, word: str | None) -> np.ndarray:
        names = [word] if word else usable(column, words).names
        return np.array([items.number[label_of(column, name, words)] for name in names])

    groups = [chosen(*choice) for choice in (target, *required) if choice]
    taken = [items.column[group[0]] for group in groups]
    if len(set(taken)) < len(groups):
        raise HedgerowError("--target and each --require must name different columns.")
    if len(required) >= min(query.max_length, MAX_REQUIRED):
        raise HedgerowError("With so many required conditions, no rule fits within --max-length.")
    free = items.is_word & ~np.isin(items.column, taken)
    conditions, conclusions = free.copy(), free & (not target)
    for at, group in enumerate(groups):
        (conclusions if target and not at else conditions)[group] = True
    if not conditions.any() or not conclusions.any():
        raise HedgerowError("A rule needs a condition and a conclusion, and one lacks a column.")
    return replace(query, conditions=conditions, conclusions=conclusions, required=tuple(groups))
