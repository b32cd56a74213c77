import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from tabletop import AB, fixed, noise, same_rules

import hedgerow
from hedgerow import HedgerowError
from hedgerow.model.phrases import number


def test_each_column_is_used_or_left_out_with_its_reason():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "size": rng.normal(size=60),
            "count": pd.array([*rng.integers(0, 30, 59), None], "Int64"),
            "flag": rng.random(60) < 0.5,
            "colour": rng.choice(["red", "Red ", "blue"], 60),
            "comment": [f"note number {k}" for k in range(60)],
            "day": [datetime.date(2020, 1, 1) + datetime.timedelta(k) for k in range(60)],
            "row": range(60),
            "customer_id": rng.permutation(10**6)[:60],
            "zeros": 0,
            "nothing": np.nan,
        }
    )
    words = hedgerow.mine(table).words
    crisp = {name: partition.crisp for name, partition in words.columns.items()}
    assert crisp == {"size": False, "count": False, "flag": True, "colour": True}
    assert sorted(name.lower() for name in words["colour"].names) == ["blue", "red"]
    assert words.left_out == {
        "comment": "an id or free text",
        "day": "dates or times",
        "row": "an id",
        "customer_id": "an id",
        "zeros": "constant",
        "nothing": "empty",
    }
    assert all(name in " ".join(words.notices) for name in words.left_out)
    assert "row" in hedgerow.learn(table, numbers="row").columns


def test_a_column_with_given_words_is_never_left_out():
    assert list(hedgerow.learn({"x": [3] * 5}, words=fixed("x")).columns) == ["x"]


def test_every_kind_of_table_gives_the_same_rules(weather, tmp_path):
    table = weather[:3000].drop("time_hour")
    table.write_csv(tmp_path / "t.csv")
    table.write_parquet(tmp_path / "t.parquet")
    expected = hedgerow.mine(table)
    others = [table.to_pandas(), pa.table(table), table.lazy(), *tmp_path.iterdir()]
    for other in others:
        same_rules(hedgerow.mine(other), expected)
    assert hedgerow.mine(AB.to_numpy(), target="x2").sentences()[0].startswith("x0 is")


def test_words_match_columns_and_categories_in_any_letter_case(weather):
    rules = hedgerow.mine(weather)
    shouted = weather.with_columns(pl.col("origin").str.to_lowercase()).rename(str.upper)
    same_rules(hedgerow.mine(shouted, words=rules.words), rules)


def test_numbers_may_be_given_as_categories():
    words = {"columns": {"a": {"terms": [{"name": "ten", "value": 10}]}}}
    rules = hedgerow.mine(AB.cast(pl.Float64), words=words, target="y")
    assert rules.sentences() == ["a is ten => y is high"]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"x": [1, 1], "y": ["a", "a"]}, {}, r"No column can be used: x \(constant\)"),
        ({"x": ["a", "b"] * 3}, {"words": fixed("x")}, "words of 'x' are for numbers"),
        (AB, {"words": fixed("z")}, "columns that the table lacks: z"),
        (AB, {"method": "tunde"}, "Did you mean 'tuned'"),
        (AB, {"terms": 1}, "`terms` takes a whole number from 2"),
        (AB, {"min_suport": 0.1}, "no option 'min_suport'"),
        (AB, {"target": "y", "exclude": "y"}, "both needed and excluded"),
        (AB, {"memory": "lots"}, "`memory` takes a size"),
        (AB.with_columns(w=-1), {"weight": "w"}, "weights in 'w' must be"),
        (AB.with_columns(c=1), {"target": "c"}, r"left out \(constant\)"),
    ],
)
def test_mistakes_get_a_clear_error(table, options, message):
    with pytest.raises(HedgerowError, match=message):
        hedgerow.mine(table, **options)


def test_words_that_do_not_fit_are_named():
    rng = np.random.default_rng(0)
    kilos = pl.DataFrame(
        {"kg": rng.uniform(10, 99, 300), "shop": rng.choice(list("abc"), 300), "y": rng.random(300)}
    )
    words = hedgerow.learn(kilos)
    shops = np.where(rng.random(300) < 0.9, "new", "a")
    grams = kilos.with_columns(pl.col("kg") * 1000, shop=pl.Series(shops))
    (notice,) = hedgerow.learn(grams, words=words).notices
    assert "do not fit" in notice and "kg (values run from" in notice and "shop (" in notice
    assert "y (" not in notice
    assert not hedgerow.learn(kilos[:50], words=words).notices


@pytest.mark.parametrize(("base", "spread"), [(1_700_000_000_000_000_000, 100_000), (1.7e9, 0.5)])
def test_large_numbers_that_differ_little_get_distinct_limits(base, spread):
    values = base + (np.random.default_rng(0).random(500) * spread).astype(type(base))
    terms = hedgerow.learn({"t": values}, numbers="t")["t"].terms
    limits = [limit for term in terms[1:] for limit in term.points[:2]]
    assert len(terms) == 4 and min(term.share for term in terms) > 0.15
    assert len(set(map(number, limits))) == len(set(limits)) >= 4


def test_categories_that_keep_their_case_have_their_own_words(tmp_path):
    table = {"grade": ["A", "a", "b"] * 40, "y": [9, 0, 0] * 40}
    rules = hedgerow.mine(table, keep_case=True, target="y is high")
    assert rules.sentences() == ["grade is A => y is high"]
    rules.words.save(tmp_path / "w.json")
    degrees = hedgerow.Words.load(tmp_path / "w.json").degrees(table, keep_case=True)
    assert degrees["grade is A", "grade is a", "grade is b"].sum().row(0) == (40, 40, 40)


@pytest.mark.parametrize("name", ["^a.*$", "*", "^nothing$"])
def test_a_name_is_never_a_pattern(name, tmp_path):
    batches = [noise(300, 3, seed) + seed for seed in range(2)]
    batches = [pl.DataFrame(dict(zip([name, "ab", "c"], rows, strict=True))) for rows in batches]
    tracker = hedgerow.Tracker()
    tracker.update(batches[0])
    tracker.save(tmp_path / "s")
    assert len(hedgerow.Tracker.load(tmp_path / "s").update(batches[1]).shifted) == 3
    found = hedgerow.explain(f"{name} is high => ab is high", batches[0], memory="0.1MB")
    assert found.count_for > 0 and found.to_dict()["rows_for"]
