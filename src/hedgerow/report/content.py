"""What the templates show, as plain data. No cell of the table gets past this file unasked."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from hedgerow.model.calendar import calendar_source
from hedgerow.model.conditions import PRESENT, Among, Condition, Holding
from hedgerow.model.phrases import printable
from hedgerow.model.rules import NO_ITEM, RuleSet
from hedgerow.model.spans import cut_off, meaning, words_within
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.plots.axis import NEGLIGIBLE
from hedgerow.plots.charts import Chart, category_shares, telling_categories
from hedgerow.report import findings

MOST_CATEGORIES = 8
"""Bars on a card, which is then about as tall as one with a chart."""
FIRST_RULES = 20
"""The columns of so many rules are drawn before any others, since those rules are read first."""

_SETTINGS = {
    "target": "Rules conclude",
    "require": "Rules must have",
    "top": "Most rules to keep",
    "min_support": "Least support",
    "min_confidence": "Least confidence",
    "max_length": "Most words in a rule",
    "method": "Method of learning words",
    "tnorm": "Two partial fits are joined by their",
    "weight": "Rows are weighted by",
    "baskets": "Baskets are read from",
    "missing": "Codes for a missing cell",
    "not_missing": "Marks that are values",
    "keep_case": "Letter case counts",
    "count": "Rows are counted by",
    "unit": "Rows are repeats of",
    "independent": "Rows are taken as independent",
    "seed": "Random seed",
}


class Card(NamedTuple):
    """One column: a chart if it holds numbers, and shares if it holds categories."""

    name: str
    partition: Partition
    chart: Chart | None
    shares: dict[str, dict[str, float]]
    """Each of the commonest categories' share, on each side."""
    missing: dict[str, float]
    """The share of missing cells on each side, if any has some."""

    @classmethod
    def of(cls, name: str, sides: dict[str, Vocabulary], chosen: Collection[str] = ()) -> "Card":
        """`chosen` are categories that must be shown."""
        partition = [*sides.values()][-1][name]
        summaries = {
            side: own.summaries[name] for side, own in sides.items() if name in own.summaries
        }
        missing = {side: s.missing / (s.known + s.missing or 1) for side, s in summaries.items()}
        if max(missing.values(), default=0) <= NEGLIGIBLE:
            missing = {}
        if not partition.crisp and partition.terms[0].name != PRESENT:
            return cls(name, partition, Chart.of(name, sides), {}, missing)
        shown = telling_categories(sides, name, chosen, MOST_CATEGORIES)
        shares = {category: category_shares(sides, name, category) for category in shown}
        return cls(name, partition, None, shares, missing)


def cards(words: Vocabulary, names: Iterable[str], used: Iterable[Condition] = ()) -> list[Card]:
    """Return a card for each column, which shows any categories that some conditions name."""
    chosen: dict[str, list[str]] = defaultdict(list)
    for part in used:
        if isinstance(part, Among) and (own := words.columns.get(part.column)):
            chosen[part.column] += [
                own.names[at] for at in map(own.code_of, part.values) if at is not None
            ]
    return [
        Card.of(name, {"": words}, set(chosen[name])) for name in names if name in words.columns
    ]


def items_by_use(rules: RuleSet) -> np.ndarray:
    """Return the items that the rules use, the commonest first."""
    every = np.append(rules.conditions[rules.conditions != NO_ITEM], rules.conclusions)
    uses = np.bincount(every.astype(int))
    return np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]


def conditions_in_use(rules: RuleSet) -> list[Condition]:
    return [rules.labels[item] for item in items_by_use(rules)]


def dates_in_use(rules: RuleSet) -> list[str]:
    """Return the columns that have no words, but whose hour, weekday or month the search had."""
    sources = dict.fromkeys(calendar_source(label.column)[0] for label in rules.labels)
    return [name for name in sources if rules.words and name in rules.words.left_out]


def columns_to_draw(rules: RuleSet, most: int) -> list[str]:
    """Return every column if they are few, and otherwise those that the rules use most."""
    if rules.words is None:
        return []
    if len(rules.words.columns) <= most:
        return list(rules.words.columns)
    parts = [*conditions_in_use(rules.take(slice(FIRST_RULES))), *conditions_in_use(rules)]
    used = dict.fromkeys(part.column for part in parts)
    return [name for name in used if name in rules.words.columns][:most]


class Finding(NamedTuple):
    """One rule, in the words that the terminal uses."""

    conditions: list[Condition]
    conclusion: Condition
    confidence: float
    base_rate: float
    without: list[float]
    figures: str
    remarks: list[str]


def named(part: Condition) -> tuple[str, str]:
    """Return what a condition is about, and what it says. An item's presence goes unsaid."""
    if isinstance(part, Holding):
        return part.label or part.column, "" if part.term == PRESENT else f"({part.term})"
    return part.column, part.term


def order_of(rules: RuleSet) -> str:
    """Say how the rules are ordered, and whether they are all that the search gave."""
    if rules.sorted_by:
        first = f"They are sorted by {rules.sorted_by.replace('_', ' ')}."
    elif rules.evidence:
        first = "Each rule is the one that adds most to those above it."
    else:
        first = "First come the rules that hold most often beyond what chance would give."
    if rules.chosen_from in (None, len(rules)):
        return first
    return f"These were filtered from {rules.chosen_from:,} rules. {first}"


def findings_of(rules: RuleSet, most: int) -> list[Finding]:
    first = rules if len(rules) <= most or rules.outline else rules.take(slice(most))
    confidences, base_rates = first.measure("confidence"), first.measure("base_rate")
    found = []
    for at in range(min(len(first), most)):
        *conditions, conclusion = first.parts_of(at)
        without = first.evidence.without[at].tolist() if first.evidence else []
        said = findings.figures(first, at), list(findings.remarks(first, at))
        found.append(
            Finding(conditions, conclusion, confidences[at], base_rates[at], without, *said)
        )
    return found


def settings(rules: RuleSet) -> Iterator[tuple[str, str]]:
    for name, value in rules.settings.items():
        if value or (name == "seed" and value is not None):
            shown = "; ".join(value) if isinstance(value, list) else str(value)
            yield _SETTINGS.get(name, name), shown


def packed(rules: RuleSet, drawn: list[str]) -> dict[str, Any]:
    """Return the rules for the page's script: the words in use, and typed arrays in base 64."""
    used = np.sort(items_by_use(rules))
    renumbered = np.full(len(rules.labels) + 1, NO_ITEM)
    renumbered[used] = np.arange(len(used))
    card = {name: at for at, name in enumerate(drawn)}
    words = []
    for label in (rules.labels[item] for item in used):
        own = rules.words.columns.get(label.column) if rules.words else None
        name, word = named(label)
        words.append(
            {
                "column": printable(label.column),
                "text": printable(str(label)),
                "name": printable(name),
                "word": printable(word),
                "where": cut_off(label, rules.words),
                "meaning": printable(meaning(label, rules.words)) if rules.words else "",
                "within": list(map(printable, words_within(label, own))) if own else [],
                "card": card.get(label.column),
            }
        )
    width = max(int((rules.conditions != NO_ITEM).sum(axis=1).max(initial=0)), 1)
    measures = {
        name: rules.measure(name) for name in ("covered", "support", "confidence", "base_rate")
    }
    if rules.evidence:
        measures |= {n: rules.measure(n) for n in ("p_value", "confidence_low", "confidence_high")}
        measures["without"] = rules.evidence.without[:, :width]
    return {
        "words": words,
        "noun": findings.noun_of(rules),
        "width": width,
        "conditions": _base64(renumbered[rules.conditions[:, :width]], "<i4"),
        "conclusions": _base64(renumbered[rules.conclusions], "<i4"),
        "measures": {name: _base64(values, "<f4") for name, values in measures.items()},
    }


def _base64(values: np.ndarray, dtype: str) -> str:
    return b64encode(values.astype(dtype).tobytes()).decode()
