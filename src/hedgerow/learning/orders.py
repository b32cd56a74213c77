"""The order of categories: declared with the column, or plain from what they say."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf

from hedgerow.learning.scales import NO_ANSWERS, SCALES
from hedgerow.model.tally import merged_order
from hedgerow.model.words import Partition

LONGEST_NUMBERED = 10
"""Numbered answers span no more than 0 to 10. A longer list is one of codes, such as regions."""

_LABEL = re.compile(r"\(?(-?\d+)(?: ?[-.:=)(] ?([^\W\d].*))?")
_AMOUNT = re.compile(r"[$€£]?((?<![\w%])-?\d+(?:,\d{3})*(?:\.\d+)?)(k\b)?")
# In these, # stands for an amount, and what follows it is its unit.
_UNIT = r" ?([^\W\d]*|[%€])"
_BETWEEN = re.compile(
    rf"(?:[(\[]|between |from )?#{_UNIT} ?(?:-|to|and|,) ?<? ?#{_UNIT}(?: old)?[)\]]?"
)
_BELOW = re.compile(
    rf"(?:<=?|≤|under|below|up to|(?:less|fewer|younger) than) ?#{_UNIT}(?: old)?"
    rf"|#{_UNIT} (?:or|and) (?:less|fewer|under|below|younger)"
)
_ABOVE = re.compile(
    rf"(?:>=?|≥|over|above|at least|(?:more|greater|older) than) ?#{_UNIT}(?: old)?"
    rf"|#{_UNIT} ?(?:\+|plus|(?:or|and) (?:more|over|above|up|older)){_UNIT}"
)
_EXACT = re.compile(rf"#{_UNIT}")
# Bands of time often change their unit, as in "1-6 months" and "1-2 years".
_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 360}


def in_order(words: Partition, declared: Sequence[str], settled: Sequence[str] = ()) -> Partition:
    """Put categories from low to high, if they have an order. Any outside it come last, as codes.

    `declared` is the order of the column's type, and `settled` one that the user gave in words.
    """
    terms = {str(term.value): term for term in words.terms}
    answers = [value for value in terms if not _is_no_answer(value)]
    levels = [level for level in declared if not _is_no_answer(level)]
    order = merged_order(settled, levels or _evident_order(answers))
    inside = [replace(terms.pop(value), code=False) for value in order if value in terms]
    outside = [replace(term, code=bool(inside)) for term in terms.values()]
    return replace(words, terms=(*inside, *outside), ordered=bool(inside))


def _plain(value: str) -> str:
    text = value.lower().replace("_", " ").replace("\u2013", "-").replace("\u2019", "'")
    return " ".join(text.split())


def _wording(value: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _plain(value).replace("'", "")))


def _is_no_answer(value: str) -> bool:
    label = _LABEL.fullmatch(_plain(value))
    return _wording(label[2] if label and label[2] else value) in NO_ANSWERS


def _evident_order(values: list[str]) -> list[str]:
    """Return the values from low to high, or none of them."""
    if len(values) < 2:
        return []
    return _on_a_scale(values) or _by_label(values) or _by_band(values)


def _on_a_scale(values: list[str]) -> list[str]:
    for scale in SCALES:
        if all(_wording(value) in scale for value in values):
            return sorted(values, key=lambda value: (scale.index(_wording(value)), value))
    return []


def _by_label(values: list[str]) -> list[str]:
    """Order answers such as "1 - poor", of which some may be a bare number."""
    labels = {value: label for value in values if (label := _LABEL.fullmatch(_plain(value)))}
    if len(labels) < len(values) or not any(label[2] for label in labels.values()):
        return []
    numbers = {int(label[1]): value for value, label in labels.items()}
    if len(numbers) < len(values) or max(numbers) - min(numbers) > LONGEST_NUMBERED:
        return []
    return [numbers[number] for number in sorted(numbers)]


def _by_band(values: list[str]) -> list[str]:
    """Order bands such as "18-24" and "65+", if they have one unit and do not overlap."""
    bands, units = {}, set()
    for value in values:
        if not (band := _band(_plain(value))):
            return []
        bands[value] = band[:2]
        units.add(band[2])
    limits = sorted(bands.values())
    apart = all(one != other and one[1] <= other[0] for one, other in pairwise(limits))
    all_exact = all(low == high for low, high in limits)
    if not apart or all_exact or len(units - {""}) > 1:
        return []
    return sorted(values, key=bands.__getitem__)


def _band(text: str) -> tuple[float, float, str] | None:
    """Return a band's limits and its unit."""
    if text == "none":
        return 0, 0, ""
    amounts = [
        float(digits.replace(",", "")) * (1000 if thousands else 1)
        for digits, thousands in _AMOUNT.findall(text)
    ]
    if not amounts:
        return None
    first, last, form = amounts[0], amounts[-1], _AMOUNT.sub("#", text)
    readings = {
        _BETWEEN: (first, last),
        _BELOW: (-inf, last),
        _ABOVE: (first, inf),
        _EXACT: (first, last),
    }
    for pattern, (low, high) in readings.items():
        if match := pattern.fullmatch(form):
            units = [unit.removesuffix("s") for unit in match.groups() if unit] or [""]
            low, high = low * _DAYS.get(units[0], 1), high * _DAYS.get(units[-1], 1)
            return (low, high, "day" if units[-1] in _DAYS else units[-1]) if low <= high else None
    return None
