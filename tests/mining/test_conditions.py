"""Each kind of condition: its degrees, its SQL and its definition agree."""

import sqlite3
from contextlib import closing
from itertools import product
from math import inf

import numpy as np
import polars as pl
import pytest
import twins

from hedgerow.model.conditions import Among, Between, Missing

NUMBERS = pl.Series("x", [None, -7, -2, -1.5, 0, 2.5, 5, 7, 10, 11], pl.Float64)
TEXTS = pl.Series("x", [None, "red", "RED", "it's", "Émile", "blue"])
SHAPES = [(-inf, -inf, -2, 5), (-2, 0, 5, 10), (0, 5, 5, 10), (5, 5, 7, 7), (0, 10, inf, inf)]
RANGES = [Between("x", str(points), points) for points in SHAPES]
SETS = [
    Among("x", "", values, negated)
    for values in [("Red",), ("it's", "Émile"), ("Red", "it's", "Émile")]
    for negated in (False, True)
]


@pytest.mark.parametrize("condition", RANGES, ids=str)
def test_a_trapezoid_matches_its_twin(condition):
    expected = [np.nan if x is None else twins.membership(x, condition.points) for x in NUMBERS]
    np.testing.assert_allclose(condition.degrees(NUMBERS), expected)


def test_categories_and_gaps():
    np.testing.assert_equal(SETS[0].degrees(TEXTS), [np.nan, 1, 1, 0, 0, 0])
    np.testing.assert_equal(SETS[3].degrees(TEXTS), [np.nan, 1, 1, 0, 0, 1])
    np.testing.assert_equal(Among("x", "", ("RED",), cased=True).degrees(TEXTS)[1:3], [0, 1])
    np.testing.assert_equal(Missing("x").degrees(TEXTS), [1, 0, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("cells", "conditions"),
    [(NUMBERS, RANGES), (TEXTS, SETS), (pl.Series([True, False, None]), [Among("x", "", (True,))])],
)
def test_sql_gives_the_same_degrees(cells, conditions):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (x)")
        database.executemany("INSERT INTO t VALUES (?)", [(cell,) for cell in cells])
        for condition in [*conditions, Missing("x")]:
            rows = database.execute(f"SELECT {condition.sql('x')} FROM t").fetchall()
            np.testing.assert_allclose(np.array(rows, float).ravel(), condition.degrees(cells))


@pytest.mark.parametrize(("cells", "conditions"), [(NUMBERS, RANGES), (TEXTS, SETS)])
def test_a_condition_contains_those_that_it_is_never_below(cells, conditions):
    for outer, inner in product(conditions, repeat=2):
        never_below = not (outer.degrees(cells) < inner.degrees(cells)).any()
        assert outer.contains(inner) == never_below, (outer, inner)


def test_only_a_condition_that_is_no_word_carries_its_definition():
    assert RANGES[4].to_dict().keys() == {"column", "term"}
    assert Between("x", "", SHAPES[4], is_word=False).to_dict()["points"] == [0, 10, None, None]
    assert Among("x", "not a", ("a",), True, is_word=False).to_dict() == {
        "column": "x",
        "term": "not a",
        "values": ["a"],
        "not": True,
    }
    assert Missing("x").to_dict() == {"column": "x", "term": "missing", "missing": True}
