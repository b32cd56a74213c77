"""Narrow a list of rules by their columns, words and measures."""

from collections.abc import Iterable
from numbers import Real
from typing import Literal, TypedDict

import numpy as np

from hedgerow.errors import HedgerowError, unknown
from hedgerow.mining.query import SLACK
from hedgerow.model.rules import NO_ITEM, RuleSet
from hedgerow.model.words import Partition
from hedgerow.run.names import column_and_word
from hedgerow.run.terms import typed_condition

Measure = Literal[
    "support", "confidence", "base_rate", "lift", "leverage", "conviction", "certainty_factor",
    "netconf", "yules_q", "covered", "hits", "p_value", "confidence_low", "confidence_high",
    "mean", "usual_mean",
]  # fmt: skip


class Bounds(TypedDict, total=False):
    """The least and the greatest value of each measure, and of a rule's length."""

    min_length: int
    max_length: int
    min_support: float
    max_support: float
    min_confidence: float
    max_confidence: float
    min_base_rate: float
    max_base_rate: float
    min_lift: float
    max_lift: float
    min_leverage: float
    max_leverage: float
    min_conviction: float
    max_conviction: float
    min_certainty_factor: float
    max_certainty_factor: float
    min_netconf: float
    max_netconf: float
    min_yules_q: float
    max_yules_q: float
    min_p_value: float
    max_p_value: float
    min_confidence_low: float
    max_confidence_low: float
    min_confidence_high: float
    max_confidence_high: float
    min_covered: float
    max_covered: float
    min_hits: float
    max_hits: float
    min_mean: float
    max_mean: float
    min_usual_mean: float
    max_usual_mean: float


def within(rules: RuleSet, bounds: Bounds) -> np.ndarray:
    """Mark the rules whose measures lie within the bounds."""
    kept = np.ones(len(rules), bool)
    allowed = [
        f"{end}_{name}" for name in ("length", *rules.measure_names) for end in ("min", "max")
    ]
    for keyword, bound in bounds.items():
        if keyword not in allowed:
            raise unknown("filter", keyword, allowed)
        if not isinstance(bound, Real):
            raise HedgerowError(f"`{keyword}` takes a number, not {bound!r}.")
        end, _, name = keyword.partition("_")
        if name == "length":
            values = 1 + (rules.conditions != NO_ITEM).sum(axis=1)
        else:
            values = rules.measure(name)
        limit = float(bound)
        slack = 2 * SLACK * abs(limit)
        if end == "min":
            kept &= values >= limit - slack
        else:
            kept &= values <= limit + slack
    return kept


def naming(rules: RuleSet, items: np.ndarray, names: Iterable[str]) -> np.ndarray:
    """Mark the rules that have one of some columns, or "column is word", among their `items`."""
    words = rules.words.columns if rules.words else {}
    columns = {*words, *(label.column for label in rules.labels)}
    named = []
    for name in names:
        column, term = column_and_word(name, columns)
        named += _items_named(rules, column, term, words.get(column))
    return np.asarray(np.isin(items, named).any(axis=1))


def _items_named(
    rules: RuleSet, column: str, term: str | None, words: Partition | None
) -> list[int]:
    """Match a word exactly, or else in any letter case, or else as the rules would spell it."""
    own = {at: label.term for at, label in enumerate(rules.labels) if label.column == column}
    if term is None:
        return list(own)
    if exact := [at for at, known in own.items() if known == term]:
        return exact
    if alike := [at for at, known in own.items() if known.lower() == term.lower()]:
        return alike
    if not term or words is None:
        return []
    spelt = typed_condition(column, words, term).term
    return [at for at, known in own.items() if known == spelt]
