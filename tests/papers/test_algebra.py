from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from papers.twins import repeatable
from pytest import approx

from hedgerow.learning import algebra
from hedgerow.learning.algebra import HedgeAlgebra
from hedgerow.learning.methods.hedge import terms_at
from hedgerow.model.membership import degrees_of

EVEN, SKEWED = HedgeAlgebra(0.5, 0.5), HedgeAlgebra(0.3, 0.4)
LEVELS = [algebra.level(number) for number in range(6)]
algebras = st.builds(HedgeAlgebra, st.floats(0.02, 0.98), st.floats(0.02, 0.98))


def terms_of(hedges):
    return terms_at(LEVELS, [hedges.peaks(words) for words in LEVELS])


def degrees(hedges, level, values):
    points = [term.points for term in terms_of(hedges) if term.level == level]
    return degrees_of(np.array(values), np.array(points), float)


@pytest.mark.parametrize(
    ("word", "sign", "even", "skewed", "interval"),
    [
        ("-", -1, 0.25, 0.28, (0, 0.4)),
        ("+", 1, 0.75, 0.58, (0.4, 1)),
        ("V-", -1, 0.125, 0.196, (0, 0.28)),
        ("L-", 1, 0.375, 0.316, (0.28, 0.4)),
        ("L+", -1, 0.625, 0.526, (0.4, 0.58)),
        ("V+", 1, 0.875, 0.706, (0.58, 1)),
        ("VV-", -1, 0.0625, 0.1372, (0, 0.196)),
        ("LV-", 1, 0.1875, 0.2212, (0.196, 0.28)),
        ("LL-", -1, 0.3125, 0.3052, (0.28, 0.316)),
        ("VL-", 1, 0.4375, 0.3412, (0.316, 0.4)),
        ("VL+", -1, 0.5625, 0.4882, (0.4, 0.526)),
        ("LL+", 1, 0.6875, 0.5422, (0.526, 0.58)),
        ("LV+", -1, 0.8125, 0.6682, (0.58, 0.706)),
        ("VV+", 1, 0.9375, 0.7942, (0.706, 1)),
    ],
)
def test_worked_words(word, sign, even, skewed, interval):
    assert algebra.sign(word) == sign
    assert (EVEN.value(word), SKEWED.value(word)) == approx((even, skewed))
    assert SKEWED.interval(word) == approx(interval)


def test_the_constants_are_points():
    assert [SKEWED.interval(word) for word in "0W1"] == [(0, 0), (0.4, 0.4), (1, 1)]
    assert [SKEWED.measure(word) for word in "0W1"] == [0, 0, 0]


@pytest.mark.parametrize(
    ("hedges", "by_level"),
    [
        (EVEN, [[0.4, 0.6, 0], [0, 0.9, 0.1, 0], [0, 0.3, 0.7, 0, 0, 0]]),
        (SKEWED, [[0.25, 0.75, 0], [0, 14 / 15, 1 / 15, 0], [0, 2 / 15, 13 / 15, 0, 0, 0]]),
    ],
)
def test_worked_memberships(hedges, by_level):
    for level, expected in enumerate(by_level):
        assert degrees(hedges, level, [0.3])[0] == approx(expected)


def test_the_words_of_each_partition():
    assert [len(words) for words in LEVELS] == [3, 4, 6, 10, 18, 34]
    assert LEVELS[2] == ("0", "V-", "L-", "L+", "V+", "1")
    assert algebra.up_to(1) == ("0", "-", "W", "+", "1")
    assert algebra.up_to(2) == ("0", "V-", "-", "L-", "W", "L+", "+", "V+", "1")


@repeatable
@given(algebras)
def test_words_keep_their_order_for_any_parameters(hedges):
    assert (np.diff(hedges.peaks(algebra.up_to(5))) > 0).all()


@repeatable
@given(algebras, st.integers(1, 5))
def test_a_levels_intervals_tile_the_domain_and_split_at_the_values(hedges, level):
    for left, right in pairwise(map(hedges.interval, LEVELS[level])):
        assert left[1] == approx(right[0], abs=1e-12)
    for word in LEVELS[level][1:-1]:
        (low, high), value = hedges.interval(word), hedges.value(word)
        halves = [hedges.interval(hedge + word) for hedge in "LV"[:: algebra.sign(word)]]
        assert np.ravel(halves) == approx([low, value, value, high], abs=1e-12)
        assert high - low == approx(hedges.measure(word))


@repeatable
@given(algebras, st.integers(0, 5), st.lists(st.floats(-1, 2), min_size=1, max_size=20))
def test_each_level_sums_to_1_everywhere(hedges, level, values):
    assert degrees(hedges, level, values).sum(axis=1) == approx(1)


def test_names_are_plain_and_distinct_across_levels():
    names = [term.name for term in terms_of(EVEN)]
    assert len(set(names)) == len(names) == 75
    assert all(name.replace(" ", "").isalpha() and name.islower() for name in names)
    assert names[8:12] == ["very low", "slightly low", "slightly high", "very high"]
