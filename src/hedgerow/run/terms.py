"""What a column is said to be, from text or from a record: "at least high", "not red", "> 13"."""

import re
from itertools import product
from math import inf, nextafter

from hedgerow.errors import HedgerowError, unknown
from hedgerow.model.conditions import Between, Condition, Missing
from hedgerow.model.phrases import number
from hedgerow.model.spans import one_of, span
from hedgerow.model.words import Partition

_NUMBER = r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?(?:e[-+]?\d+)?(?<=\d)"
_SIGNS = {"over": ">", "above": ">", "more than": ">", "under": "<", "below": "<", "less than": "<"}
_SIGNS |= {
    "at least": ">=",
    "≥": ">=",
    "or more": ">=",
    "at most": "<=",
    "≤": "<=",
    "or less": "<=",
}
_THRESHOLD = re.compile(rf"([<>]=?|{'|'.join(_SIGNS)})? ?({_NUMBER})(?: (or more|or less))?")
_RANGE = re.compile(rf"({_NUMBER}) to ({_NUMBER})")
_NEGATION = re.compile(r"(?:not |neither |none of |!= ?|≠ ?)(.+)", re.IGNORECASE)
_OR = re.compile(r", | n?or ", re.IGNORECASE)


def typed_condition(column: str, words: Partition, term: str) -> Condition:
    """Read a word, a span or a set of words, a threshold, or "missing"."""
    if (place := _place(words, term)) is not None:
        return span(column, words, place, place)
    if term.lower() == "missing":
        return Missing(column)
    found = _span(column, words, term.lower())
    found = found or (_set(column, words, term) if words.crisp else _numbers(column, term.lower()))
    if found is None:
        raise unknown("word", term, words.names)
    return found


def _place(words: Partition, name: str) -> int | None:
    try:
        return words.index(name)
    except HedgerowError:
        return words.code_of(name) if words.crisp else None


def _span(column: str, words: Partition, term: str) -> Condition | None:
    """Find a span by the name that it is printed with, or by its ends."""
    if words.crisp and not (words.ordered or words.is_cycle):
        return None
    names, scale = [name.lower() for name in words.names], words.scale
    for first, last in product(scale, repeat=2):
        a, b = words.points[first, 1:3], words.points[last, 1:3]
        if not words.is_cycle and (first > last or (a > b).any()):
            continue
        spellings = [
            f"{names[first]} to {names[last]}",
            span(column, words, first, last).term.lower(),
        ]
        if words.is_cycle:
            spellings.append(f"{words.values[first]} to {words.values[last]}".lower())
        elif last == scale[-1]:
            spellings.append(f"at least {names[first]}")
        if first == scale[0]:
            spellings.append(f"at most {names[last]}")
        if term in spellings:
            return span(column, words, first, last)
    return None


def _set(column: str, words: Partition, term: str) -> Condition | None:
    negation = _NEGATION.fullmatch(term)
    places = _places(words, negation[1] if negation else term)
    return None if places is None else one_of(column, words, places, negation is not None)


def _places(words: Partition, text: str) -> list[int] | None:
    """Read a list of categories, whose names may themselves hold commas."""
    if (only := _place(words, text)) is not None:
        return [only]
    for mark in _OR.finditer(text):
        first = _place(words, text[: mark.start()])
        if first is not None and (rest := _places(words, text[mark.end() :])):
            return sorted({first, *rest})
    return None


def _numbers(column: str, term: str) -> Condition | None:
    """Read a crisp threshold, range or value."""
    if both := _RANGE.fullmatch(term):
        low, high = sorted(float(end.replace(",", "")) for end in both.groups())
        return Between(
            column, f"{number(low)} to {number(high)}", (low, low, high, high), is_word=False
        )
    if not (match := _THRESHOLD.fullmatch(term)):
        return None
    value, sign = float(match[2].replace(",", "")), match[1] or match[3] or "="
    name, low, high = {
        ">": ("over {}", nextafter(value, inf), inf),
        ">=": ("{} or more", value, inf),
        "<": ("under {}", -inf, nextafter(value, -inf)),
        "<=": ("{} or less", -inf, value),
        "=": ("{}", value, value),
    }[_SIGNS.get(sign, sign)]
    return Between(column, name.format(number(value)), (low, low, high, high), is_word=False)
