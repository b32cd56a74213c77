import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from tabletop import AB, fixed, same_rules

import hedgerow
from hedgerow import HedgerowError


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
        (AB, {"terms": 1}, "--terms takes a whole number from 2"),
        (AB, {"min_suport": 0.1}, "no option 'min_suport'"),
        (AB, {"target": "y", "exclude": "y"}, "both needed and excluded"),
        (AB, {"memory": "lots"}, "--memory takes a size"),
        (AB.with_columns(w=-1), {"weight": "w"}, "weights in 'w' must be"),
        (AB.with_columns(c=1), {"target": "c"}, r"left out \(constant\)"),
    ],
)
def test_mistakes_get_a_clear_error(table, options, message):
    with pytest.raises(HedgerowError, match=message):
        hedgerow.mine(table, **options)
