"""Special codes, and names that say what a word holds."""

import numpy as np
import pytest

import hedgerow
from hedgerow.learning.naming import is_learned_name

FOUR = ["low", "medium-low", "medium-high", "high"]
RNG = np.random.default_rng(0)
MONTHS = RNG.integers(0, 85, 2500)


def codes_of(words):
    return [term.name for term in words["x"].terms if term.code]


@pytest.mark.parametrize(
    ("ordinary", "below", "above"),
    [
        (MONTHS, [-8, -7], []),
        (MONTHS, [-1], []),
        (np.random.default_rng(1).exponential(20, 9000).astype(int), [-1], []),
        (MONTHS, [-9, -1], [97, 98, 99]),
        (RNG.normal(5, 10, 2500), [-99], [999]),
        (RNG.lognormal(5, 0.5, 9000), [-1], [9999]),
    ],
)
def test_each_code_gets_a_crisp_word_beside_the_usual_ones(ordinary, below, above):
    values = np.append(ordinary, np.repeat(below + above, 100))
    words = hedgerow.learn({"x": values})
    assert words["x"].names == [*map(str, below), *FOUR, *map(str, above)]
    assert codes_of(words) == list(map(str, below + above))
    assert words["x"].ramps is not None and "special codes" in words.notices[-1]
    degrees = words.degrees({"x": values})
    for code in below + above:
        assert degrees[f"x is {code}"].to_list() == (values == code).tolist()
    assert hedgerow.Words.load(words.to_dict()).columns == words.columns
    assert not codes_of(hedgerow.learn({"x": values}, method="quantile"))


def test_codes_beside_a_few_answers():
    words = hedgerow.learn({"x": [1, 2] * 200 + [8, 9] * 10})
    assert words["x"].names == ["1", "2", "8", "9"] and codes_of(words) == ["8", "9"]


@pytest.mark.parametrize(
    "values",
    [
        RNG.normal(8, 4, 3000).round(),
        RNG.integers(-1, 50, 3000),
        RNG.integers(-9, 100, 3000),
        RNG.integers(-2, 3, 3000),
        RNG.choice([-3, -2, -1, 1, 2, 3], 3000),
        RNG.choice([9, 19, 29, 49, 99], 3000),
        RNG.choice([1, 2, 4, 8], 3000),
        np.append(MONTHS, [9999, -99]),
        np.append(MONTHS + 500, [0] * 900),
        np.minimum(RNG.integers(0, 130, 3000), 99),
    ],
)
def test_amounts_are_no_codes(values):
    assert not codes_of(hedgerow.learn({"x": values}))


def test_codes_stay_through_updates_and_new_ones_join():
    tracker = hedgerow.Tracker()
    tracker.update({"x": np.append(MONTHS, [-1] * 100)})
    before = tracker.words["x"]
    tracker.update({"x": np.tile(MONTHS, 3)})
    assert tracker.words["x"] == before
    tracker.update({"x": np.append(MONTHS, [999] * 200)})
    assert tracker.words["x"].names == ["-1", *FOUR, "999"]


@pytest.mark.parametrize(
    ("values", "names"),
    [([1, 2], ["1", "2"]), ([-1, 1], ["-1", "1"]), ([0, 10], ["low", "high"])],
)
def test_two_labels_are_named_by_value(values, names):
    assert hedgerow.learn({"x": values * 50})["x"].names == names


@pytest.mark.parametrize("terms", [11, 12])
@pytest.mark.parametrize("spike", [[], [0] * 900, [40] * 2500])
def test_high_is_the_highest_of_many_words(terms, spike):
    names = hedgerow.learn({"x": np.append(MONTHS, spike)}, terms=terms)["x"].names
    assert names[-1] == "high" and all(map(is_learned_name, names))
    assert any(name.startswith("level 2 of") for name in names)
