"""From the user's thresholds, target and required conditions to the query of a search."""

from collections.abc import Sequence
from dataclasses import replace

from hedgerow.arithmetic import TNORMS
from hedgerow.errors import HedgerowError
from hedgerow.mining.query import Query, Wanted
from hedgerow.run.names import ColumnOrWord, Lexicon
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


def query_of(columns: int, wanted: Thresholds, resources: Resources) -> Query:
    """Fill in the defaults of a search over so many columns."""
    usual = ALL_RULES if wanted.all_rules else BEST_RULES
    length = wanted.max_length or max(usual.max_length or 0, len(wanted.require) + 2)
    confidence = usual.min_confidence if wanted.min_confidence is None else wanted.min_confidence
    return Query(
        min_support=float(wanted.min_support or usual.min_support or 0),
        min_confidence=float(confidence or 0),
        max_length=int(min(length, max(columns, 2))),
        tnorm=TNORMS.index(wanted.tnorm),
        top=int(wanted.top or Query.top),
        max_rules=wanted.max_rules,
        memory=max(resources.working_bytes, LEAST_SEARCH_BYTES),
    )


def narrowed(
    query: Query,
    lexicon: Lexicon,
    targets: Sequence[ColumnOrWord],
    required: Sequence[ColumnOrWord],
) -> Query:
    """Let targets and required conditions limit a search."""

    def wanted(column: str, terms: list[str | None]) -> Wanted:
        lexicon.of(column)
        if None in terms:
            return Wanted(column)
        return Wanted(column, tuple(lexicon.condition(column, str(term)) for term in terms))

    by_column: dict[str, list[str | None]] = {}
    for column, term in dict.fromkeys(targets):
        by_column.setdefault(column, []).append(term)
    taken = [*by_column, *(column for column, _ in required)]
    if len(set(taken)) < len(taken):
        raise HedgerowError("`target` and each `require` must name different columns.")
    if len(required) >= min(query.max_length, MAX_REQUIRED):
        raise HedgerowError("With so many required conditions, no rule fits within `max_length`.")
    if not {*lexicon.words, *lexicon.calendar} - set(taken) and not (targets and required):
        raise HedgerowError("A rule needs a condition and a conclusion, and one lacks a column.")
    return replace(
        query,
        targets=tuple(wanted(column, terms) for column, terms in by_column.items()),
        required=tuple(wanted(column, [term]) for column, term in required),
    )
