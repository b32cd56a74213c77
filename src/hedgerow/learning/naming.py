"""Names for the words of one column."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from hedgerow.model.membership import degrees_of
from hedgerow.model.phrases import number
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Points, Ramp, Term, between

FEW_VALUES = 12
"""A column with no more values than this has crisp words, such as "3 to 4"."""

MOST_GRADED = 7
"""Past so many words, adverbs no longer tell a reader which lies where, and numbers do."""

_LOWS = ["low", "very low"]
_HIGHS = ["high", "very high"]
_LEARNED_NAME = re.compile(
    r"(?:(?:low|medium|high)(?:est)?|very|extremely|slightly|quite|somewhat|near|on|the|side|top"
    r"|bottom|zero|negative|positive|other|large|small|to|or|less|more|about|below|above|level|of"
    r"|\de|[-+\d.,]|\s)*+"
)


def scale(count: int) -> list[str]:
    """Return so many names from low to high."""
    if count > MOST_GRADED:
        return _levels(count)
    # Of four words, an outer one may hold a third of the rows, which is not "very" anything.
    inner = count in (4, 6, 7)
    outer = count // 2 - inner
    middle = ["medium"] * (count % 2)
    if inner:
        middle = ["medium-low", *middle, "medium-high"]
    return [*_LOWS[:outer][::-1], *middle, *_HIGHS[:outer]]


def _levels(count: int) -> list[str]:
    return ["low", *(f"level {level} of {count}" for level in range(2, count)), "high"]


def named(shapes: Sequence[Points]) -> Partition:
    """Name trapezoids, which are in order, from low to high."""
    return Partition(tuple(map(Term, scale(len(shapes)), shapes)))


def peaking_at(peaks: np.ndarray) -> Partition:
    """Return the strong partition of triangles with these peaks."""
    return named(between(list(pairwise(np.unique(peaks)))))


def named_by_content(
    summary: Summary, ramps: Sequence[Ramp], spikes: Collection[float] = ()
) -> Partition:
    """Name the words between some ramps, calling a word that stands for one value by it."""
    shapes = between(ramps)
    degrees = degrees_of(summary.values, np.array(shapes))
    held = [summary.values[column > 0] for column in degrees.T]
    if summary.distinct == 2:
        if _are_labels(summary):
            return Partition(tuple(map(Term, map(number, summary.values), shapes)))
        return named(shapes)
    crisp = bool(np.isin(degrees, (0, 1)).all())
    single = [len(values) == 1 for values in held]
    counts = summary.resolution == 1 and summary.high - summary.low <= 2 * FEW_VALUES
    if all(single) or (crisp and counts and any(single)):
        names = [_range(values, summary) for values in held]
    else:
        homes = {int(degrees[np.searchsorted(summary.values, x)].argmax()): x for x in spikes}
        own = {at: _spike(value, summary, degrees[:, at]) for at, value in homes.items()}
        norm = next((at for at, value in homes.items() if _is_norm(value, summary)), None)
        names = _around(own, norm, len(shapes))
    if len(set(names)) < len(names):
        return named(shapes)
    return Partition(tuple(map(Term, names, shapes)))


def names_a_value(name: str) -> bool:
    """Say whether a name, such as "zero" or "3 or more", makes a claim about the numbers."""
    if re.fullmatch(r"level \d+ of \d+", name):
        return False
    return bool(re.search(r"\d|\b(zero|negative|positive)\b", name))


def is_learned_name(name: str) -> bool:
    """Say whether a name could be one that a method gave, and not a person."""
    return bool(_LEARNED_NAME.fullmatch(name))


def _are_labels(summary: Summary) -> bool:
    """Say whether two values, such as 1 and 2 or -1 and 1, only tell two groups apart."""
    if summary.resolution != 1 or len(summary.values) != 2:
        return False
    return summary.high - summary.low == 1 or (summary.low, summary.high) == (-1, 1)


def _value(value: float) -> str:
    return number(value) if value else "zero"


def _range(values: np.ndarray, summary: Summary) -> str:
    low, high = values[0], values[-1]
    if low == high:
        return _value(low)
    if low == summary.low:
        return f"{_value(high)} or less"
    return f"{_value(low)} or more" if high == summary.high else f"{number(low)} to {number(high)}"


def _spike(value: float, summary: Summary, degrees: np.ndarray) -> str:
    """Name a spike's word, owning up to more than a trace of other values in it."""
    shares = summary.shares * degrees
    below, above = shares[summary.values < value].sum(), shares[summary.values > value].sum()
    strays = [side > 0.01 * shares.sum() for side in (below, above)]
    if all(strays):
        return f"about {_value(value)}"
    if any(strays):
        return _value(value) + (" or less" if strays[0] else " or more")
    return _value(value)


def _is_norm(value: float, summary: Summary) -> bool:
    """Say whether a spike is the usual amount, and not a code that lies apart from the amounts."""
    others = summary.values[summary.values != value]
    among_them = np.abs(others - value).min() <= np.ptp(others) / 2
    return bool(value and among_them and summary.quantile(0.5) == value)


def _around(own: dict[int, str], norm: int | None, count: int) -> list[str]:
    """Name the other words of a column, some of whose words have their `own` names.

    Spikes stand outside the scale from low to high, except the `norm`, which divides it.
    """
    others = [at for at in range(count) if at not in own]
    zero = next((at for at, name in own.items() if name == "zero"), 0)
    negative = sum(at < zero for at in others)
    rest = len(others) - negative
    below = sum(at < norm for at in others[negative:]) if norm else 0
    if len(own) == len(others) == 1:
        ((at, name),) = own.items()
        names = [f"{'below' if at else 'above'} {name.partition(' or ')[0]}"]
    else:
        names = ["negative"] if negative == 1 else [f"{n} negative" for n in _sizes(negative)]
        if below and max(below, rest - below) <= len(_LOWS):
            names += _LOWS[:below][::-1] + _HIGHS[: rest - below]
        else:
            names += scale(rest) if rest != 1 else ["positive" if negative else "other"]
    by_place = own | dict(zip(others, names, strict=True))
    return [by_place[at] for at in range(count)]


def _sizes(count: int) -> list[str]:
    return [name.replace("low", "large").replace("high", "small") for name in scale(count)]
