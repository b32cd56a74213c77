"""Categories that stand from low to high."""

import pandas as pd
import polars as pl
import pytest

import hedgerow
from hedgerow import HedgerowError

LEVELS = ["bronze", "silver", "gold", "platinum"]


def column(values):
    """Return cells in which the last value is the commonest."""
    return [value for times, value in enumerate(values, 20) for _ in range(times)]


@pytest.mark.parametrize(
    "values",
    [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly Agree"],
        ["VERY_DISSATISFIED", "SOMEWHAT_DISSATISFIED", "SOMEWHAT_SATISFIED", "VERY_SATISFIED"],
        ["Not at all important", "Slightly important", "Very important", "Extremely important"],
        ["never", "rarely", "sometimes", "often", "always"],
        ["Fair", "Good", "Very Good"],
        ["Low", "Medium", "High", "Very_High"],
        ["S", "M", "L", "XL"],
        ["under 18", "18-24", "25 - 34", "35 to 64", "65+"],
        ["Less than $9,999", "$10k-$50k", "$50,000 or more"],
        ["< 6 months", "6-12 months", "1-2 years", "3+ years"],
        ["(-5.0, 0.0]", "(0.0, 5.5]", "(5.5, 10.0]"],
        ["1 - poor", "2", "3", "10 - superb"],
    ],
)
def test_an_evident_order_is_found(values):
    words = hedgerow.learn({"x": column(values)})
    assert words["x"].ordered and words["x"].names == values
    assert f"x ({values[0]} to {values[-1]})" in words.notices[-1]


@pytest.mark.parametrize(
    "values",
    [
        ["low", "high", "purple"],
        ["Good", "Agree", "Never"],
        ["1-0", "2-1", "0-3"],
        ["1-5", "3-8", "9-12"],
        ["1-5 kg", "6-9 lb", "10-20 kg"],
        ["01", "02", "03"],
        ["10 - Sales", "20 - Legal", "30 - Audit"],
        [True, False],
    ],
)
def test_other_categories_have_none(values):
    words = hedgerow.learn({"x": column(values)})["x"]
    assert not words.ordered and not any(term.code for term in words.terms)
    assert words.values == values[::-1]


def test_no_answer_stands_last_and_survives_a_file(tmp_path):
    words = hedgerow.learn({"x": column(["Agree", "Neutral", "Disagree", "Don't know"])})
    assert words["x"].names == ["Disagree", "Neutral", "Agree", "Don't know"]
    assert [term.code for term in words["x"].terms] == [False, False, False, True]
    words.save(tmp_path / "words.json")
    assert hedgerow.Words.load(tmp_path / "words.json").columns == words.columns


def test_a_declared_order_reaches_the_words(tmp_path):
    cells = column(["bronze", "gold", "platinum"]) * 100
    frame = pl.DataFrame({"x": pl.Series(cells, dtype=pl.Enum(LEVELS))})
    frame.write_parquet(tmp_path / "t.parquet")
    ordered = pd.DataFrame({"x": pd.Categorical(cells, LEVELS, ordered=True)})
    for table in (frame, ordered, tmp_path / "t.parquet"):
        for options in ({}, {"memory": "0.1MB"}):
            words = hedgerow.learn(table, **options)["x"]
            assert words.ordered and words.names == ["bronze", "gold", "platinum"]
    assert not hedgerow.learn({"x": pd.Categorical(cells, LEVELS)})["x"].ordered


@pytest.mark.parametrize(
    ("levels", "dtype"), [(LEVELS, pl.Enum(LEVELS)), (["poor", "fair", "good", "great"], pl.String)]
)
def test_a_new_category_takes_its_place(levels, dtype, tmp_path):
    tracker = hedgerow.Tracker()
    tracker.update({"x": pl.Series(column([levels[0], *levels[2:]]), dtype=dtype)})
    tracker.save(tmp_path / "state")
    tracker = hedgerow.Tracker.load(tmp_path / "state")
    changes = tracker.update({"x": column(levels)})
    assert tracker.words["x"].ordered and tracker.words["x"].names == levels
    assert f"New categories of x: {levels[1]}." in changes.notices


@pytest.mark.parametrize("ordered", [True, False])
def test_the_users_order_stands(ordered):
    values = ["high", "low", "medium"]
    terms = [{"name": value, "value": value} for value in values]
    tracker = hedgerow.Tracker(words={"columns": {"x": {"ordered": ordered, "terms": terms}}})
    tracker.update({"x": column(values)})
    tracker.update({"x": column([*values, "purple"])})
    words = tracker.words["x"]
    assert words.names == [*values, "purple"]
    assert words.ordered == words.terms[-1].code == ordered


@pytest.mark.parametrize(("ordered", "code"), [("yes", False), (True, "yes"), (True, True)])
def test_mistakes_in_a_words_file(ordered, code):
    terms = [{"name": value, "value": value} for value in "abc"]
    terms[1]["code"] = code
    with pytest.raises(HedgerowError, match=r'"ordered"|"code"'):
        hedgerow.Words.load({"columns": {"x": {"ordered": ordered, "terms": terms}}})
