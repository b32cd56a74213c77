"""Conditions that join several words of a column, and what they are called."""

import re
from collections.abc import Sequence
from math import inf, isfinite

from hedgerow.model.conditions import Among, Between, Condition, word_condition, word_conditions
from hedgerow.model.phrases import number
from hedgerow.model.words import Partition, Points, Term, Vocabulary, is_step, plain_range


def span(column: str, words: Partition, first: int, last: int) -> Condition:
    """Return a run of neighbouring words. In a cycle it wraps round if `last` is the earlier."""
    if first == last and not words.is_cycle:
        return word_condition(column, words, words.names[first])
    count = len(words.terms)
    terms = [words.terms[at % count] for at in range(first, first + (last - first) % count + 1)]
    name = _span_name(words, first, last)
    if words.crisp:
        values = tuple(term.value for term in terms if term.value is not None)
        return Among(column, name, values, cased=words.cased, is_word=False)
    a, b, _, _ = words.points[first].tolist()
    _, _, c, d = words.points[last].tolist()
    return Between(column, name, (a, b, c, d), is_word=False)


def one_of(column: str, words: Partition, places: Sequence[int], negated: bool) -> Condition:
    """Return a set of categories or, if `negated`, all the others."""
    if len(places) == 1 and not negated:
        return span(column, words, places[0], places[0])
    places = (
        places if words.ordered or words.is_cycle else sorted(places, key=words.names.__getitem__)
    )
    *others, last = names = [words.names[at] for at in places]
    if not negated:
        name = f"{', '.join(others)} or {last}"
    elif len(names) == 2:
        name = f"neither {others[0]} nor {last}"
    else:
        name = f"none of {', '.join(others)} or {last}" if others else f"not {last}"
    values = tuple(words.values[at] for at in places)
    return Among(column, name, values, negated, words.cased, is_word=False)


def _span_name(words: Partition, first: int, last: int) -> str:
    names, scale = words.names, words.scale
    low, high = names[first], names[last]
    if first == last:
        return low
    if words.is_cycle:
        is_pair = (first + 1) % len(names) == last and ":" not in low
        return f"{low} or {high}" if is_pair else f"{low} to {high}"
    from_bottom, to_top = first == 0, last == scale[-1]
    if words.crisp:
        from_bottom = first == scale[0]
    elif to_top and first == scale[0] and words.points[first, 0] == 0:
        return "present"  # every quantity of a basket's item
    elif all(map(_is_value, names[first : last + 1])):
        return plain_range(words.points[first, 1], words.points[last, 2])
    elif to_top and names[first - 1] == "zero":
        return "above zero"
    elif from_bottom and high == "zero":
        return "zero or less"
    if to_top and (words.crisp or last == len(names) - 1):
        return f"at least {low}"
    return f"at most {high}" if from_bottom else f"{low} to {high}"


def _is_value(name: str) -> bool:
    return bool(re.fullmatch(r"(zero|-?[\d.,]+)( to -?[\d.,]+| or more| or less)?", name))


def cut_off(condition: Condition, words: Vocabulary | None) -> str:
    """Say where a condition on numbers is half true, unless its name already says so."""
    if not isinstance(condition, Between) or re.search(r"\d|zero|^present$", condition.term):
        return ""
    a, b, c, d = _within_scale(condition, words)
    (low, sharp_below), (high, sharp_above) = _edge(a, b), _edge(d, c)
    if isfinite(low) and isfinite(high):
        about = "" if sharp_below and sharp_above else "about "
        return f"{about}{number(low)} to {number(high)}" if low < high else number(low)
    if isfinite(low):
        return f"{number(low)} or more" if sharp_below else f"over about {number(low)}"
    if isfinite(high):
        return f"{number(high)} or less" if sharp_above else f"under about {number(high)}"
    return ""


def _within_scale(condition: Between, words: Vocabulary | None) -> Points:
    """Leave an end open if only special codes, which are no amounts, lie beyond it."""
    a, b, c, d = condition.points
    if words and (own := words.columns.get(condition.column)) and own.scale:
        if own.scale[0] > 0 and b == own.points[own.scale[0], 1]:
            a = b = -inf
        if own.scale[-1] < len(own.terms) - 1 and c == own.points[own.scale[-1], 2]:
            c = d = inf
    return a, b, c, d


def slopes(condition: Condition, words: Vocabulary | None) -> str:
    """Say where a condition's degree rises and falls, so that anyone can work it out."""
    where = cut_off(condition, words)
    if "about" not in where:
        return where
    assert isinstance(condition, Between)
    return Term(condition.term, _within_scale(condition, words)).meaning()


def _edge(foot: float, shoulder: float) -> tuple[float, bool]:
    """Return a ramp's middle. One between neighbouring whole numbers is a step, at its top."""
    if is_step(foot, shoulder):
        return shoulder, True
    return float(f"{foot / 2 + shoulder / 2:.15g}"), False


def with_cut_off(condition: Condition, words: Vocabulary | None) -> str:
    """Write a condition so that it stands alone: "age is high (over about 64)"."""
    where = cut_off(condition, words)
    return f"{condition} ({where})" if where else str(condition)


def with_slopes(conditions: Sequence[Condition], words: Vocabulary | None) -> str:
    """Write a model's rule: "age is high (from 60, fully at 68) and plan is basic"."""
    each = ((part, slopes(part, words)) for part in conditions)
    return " and ".join(f"{part} ({where})" if where else str(part) for part, where in each)


def meaning(condition: Condition, words: Vocabulary | None) -> str:
    """Say all that defines a condition, and how common it is if it is a single word."""
    own = words.columns.get(condition.column) if words else None
    if words and own and condition.is_word:
        return own.terms[own.index(condition.term)].describe(words.baskets)
    if isinstance(condition, Between) and cut_off(condition, None):
        return Term(condition.term, condition.points).describe()
    return condition.term


def words_within(condition: Condition, words: Partition) -> list[str]:
    """Return the names of the words that a condition is made of."""
    if condition.is_word:
        return [condition.term]
    return [w.term for w in word_conditions(condition.column, words) if condition.contains(w)]
