"""Factors on a grid, as the words and conditions that a reader sees."""

from dataclasses import replace
from math import inf, isfinite, nextafter

import numpy as np

from hedgerow.fitting.grids import Factor, Grid
from hedgerow.fitting.scanning import ALL_BUT, ARC, DOWN, GAP, UP
from hedgerow.learning.codes import Codes
from hedgerow.learning.naming import named_by_content
from hedgerow.model.conditions import Between, Condition, Missing
from hedgerow.model.phrases import number
from hedgerow.model.spans import one_of, span
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition

LITTLE_OF_A_CYCLE = 1 / 3
"""An arc that wraps round and leaves out no more than this, as "October to June", reads badly."""


def words_of(grid: Grid, factors: list[Factor]) -> Partition:
    """Return the words that meet on the ramps of some factors, or else on one in the middle."""
    if grid.categories:
        return grid.categories
    assert grid.codes is not None
    sloping = {own.places for own in factors if own.is_ramp and not own.is_limit}
    ramps = sorted(sloping) or [grid.half(0).places]
    limits = [(float(grid.knots[start]), float(grid.knots[end])) for start, end in ramps]
    ordinary = grid.codes.ordinary
    spikes = [0.0] if _stands_alone(0.0, limits, ordinary) else []
    return grid.codes.around(named_by_content(ordinary, limits, spikes))


def condition_of(grid: Grid, own: list[Factor], words: Partition) -> Condition:
    """Return what a rule's factors on this column come to, in its words."""
    mode, places = own[0].mode, own[0].places
    if mode == GAP:
        return Missing(grid.name)
    if mode == ARC:
        return _arc(grid, words, *places)
    if not own[0].is_ramp:
        values = np.append(grid.knots, grid.others)[list(places)]
        if grid.categories:
            return one_of(grid.name, words, values.astype(int).tolist(), mode == ALL_BUT)
        word = int(np.argmax(words.points[:, 2] >= values[0]))
        return span(grid.name, words, word, word)
    if own[0].is_limit and grid.codes:
        return _range(grid, own, grid.codes)
    first, last = words.scale[0], words.scale[-1]
    for factor in own:
        end = grid.knots[factor.places[1]]
        above = next(at for at in words.scale if words.points[at, 1] == end)
        if factor.mode == UP:
            first = above
        else:
            last = above - 1
    return span(grid.name, words, first, last)


def _arc(grid: Grid, words: Partition, first: int, last: int) -> Condition:
    """Name a stretch of the calendar by what it leaves out, if that is easier to read."""
    arc, count = span(grid.name, words, first, last), len(words.terms)
    left_out = (first - last - 1) % count
    if left_out > 1 and (first <= last or left_out > count * LITTLE_OF_A_CYCLE):
        return arc
    gap = (last + 1) % count, (first - 1) % count
    if left_out <= 2:
        rest = one_of(grid.name, words, list(dict.fromkeys(gap)), negated=True)
        return replace(arc, term=rest.term)
    return replace(arc, term=f"not {span(grid.name, words, *gap).term}")


def _range(grid: Grid, own: list[Factor], codes: Codes) -> Between:
    """Name sharp limits by their numbers, since no word of the column has them."""
    limits = {factor.mode: float(grid.knots[factor.places[0]]) for factor in own}
    low, high = limits.get(UP, -inf), limits.get(DOWN, inf)
    values = codes.ordinary.values
    inside = values[(values >= low) & (values < high)]
    if len(inside) == 1 and len(values) == codes.ordinary.distinct:
        name = number(inside[0])
    elif not isfinite(high):
        name = f"{number(low)} or more"
    elif not isfinite(low):
        name = f"under {number(high)}"
    else:
        name = f"{number(low)} to under {number(high)}"
    first = max(low, codes.ordinary.low) if codes.below else low
    last = nextafter(high, -inf) if isfinite(high) else inf
    last = min(last, codes.ordinary.high) if codes.above else last
    return Between(grid.name, name, (first, first, last, last), is_word=False)


def _stands_alone(value: float, limits: list[tuple[float, float]], summary: Summary) -> bool:
    """Say whether the lowest word holds one value and no other."""
    return summary.low == value == limits[0][0] and summary.values[1] >= limits[0][1]
