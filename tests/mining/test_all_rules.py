import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from tabletop import AB, by_sentence, columns_of, fixed, same_rules

import hedgerow
from hedgerow import HedgerowError
from hedgerow.arithmetic import TNORMS

EVERY = {"all_rules": True, "min_confidence": 0}


def crisp(both, left, right, neither):
    rows = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [both, left, right, neither], axis=0)
    return by_sentence(hedgerow.mine_degrees(rows.astype(bool), "xy", 0.01, 0))["x is 0 => y is 1"]


@given(st.integers(0, 2**32), st.sampled_from(TNORMS), st.integers(2, 5))
def test_rules_over_degrees_match_the_twin(seed, tnorm, max_length):
    rng = np.random.default_rng(seed)
    degrees = rng.integers(0, 9, (40, 10)) / 8 * (rng.random((40, 10)) < rng.uniform(0.3, 1, 10))
    columns, support = rng.integers(0, 6, 10).tolist(), rng.choice([1 / 64, 1 / 8])
    found = {
        (tuple(int(item["term"]) for item in rule["if"]), int(rule["then"]["term"])): (
            pytest.approx((rule["support"], rule["confidence"], rule["base_rate"]))
        )
        for rule in hedgerow.mine_degrees(degrees, columns, support, 0.5, max_length, tnorm)
    }
    assert twins.rules(degrees, columns, support, 0.5, max_length, tnorm) == found


@given(st.integers(0, 2**32), st.sampled_from(TNORMS), st.booleans(), st.booleans())
def test_rules_with_gaps_weights_and_a_target_match_the_twin(seed, tnorm, weighted, targeted):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 2.5, 5, 7.5, 10], (4, 64))
    cells[rng.random(cells.shape) < [[0], [0.1], [0.4], [rng.choice([0, 0.2])]]] = np.nan
    weights = rng.integers(1, 5, 64) if weighted else np.ones(64)
    table = pl.DataFrame(dict(zip("abcd", cells, strict=True)) | {"w": weights})
    options = {"weight": "w"} if weighted else {"exclude": "w"}
    rules = hedgerow.mine(
        table,
        words=fixed(*"abcd"),
        all_rules=True,
        min_support=0.013,
        min_confidence=0.41,
        tnorm=tnorm,
        target="d" if targeted else None,
        **options,
    )
    degrees = rules.words.degrees(table)
    names = degrees.columns
    expected = {
        f"{' and '.join(names[item] for item in conditions)} => {names[conclusion]}": measures
        for (conditions, conclusion), measures in twins.rules(
            degrees.to_numpy(), [name[0] for name in names], 0.013, 0.41, 4, tnorm, weights
        ).items()
        if not targeted or names[conclusion][0] == "d"
    }
    assert expected == {
        sentence: pytest.approx((rule["support"], rule["confidence"], rule["base_rate"]), abs=1e-6)
        for sentence, rule in by_sentence(rules).items()
    }


def test_worked_interest_measures():
    rule = crisp(30, 10, 20, 40)
    names = "lift", "conviction", "certainty_factor", "netconf", "yules_q"
    assert [rule[name] for name in names] == pytest.approx([1.5, 2, 0.5, 5 / 12, 5 / 7])


@pytest.mark.parametrize("times", [1, 100_000])
def test_measures_do_not_depend_on_size(times):
    rule = crisp(*np.array([40, 10, 20, 30]) * times)
    names = "confidence", "lift", "leverage", "conviction"
    assert [rule[name] for name in names] == pytest.approx([0.8, 4 / 3, 0.1, 2])


@pytest.mark.parametrize(
    ("tnorm", "supports"),
    [("product", [0.729, 0.81]), ("lukasiewicz", [0.7, 0.8]), ("minimum", [0.9])],
)
def test_each_degree_counts_once(tnorm, supports):
    rules = hedgerow.mine_degrees(np.full((10, 3), 0.9), "abc", tnorm=tnorm)
    assert np.unique(rules.measure("support").round(6)).tolist() == supports


def test_the_minimum_gives_independent_columns_a_lift():
    degrees = np.full((10, 2), 0.5)
    lifts = [
        hedgerow.mine_degrees(degrees, "ab", 0.1, 0, 2, t).measure("lift")[0] for t in TNORMS[:2]
    ]
    assert lifts == pytest.approx([1, 2])


@pytest.mark.parametrize("bad", [1.7, -0.2, np.nan])
def test_a_degree_out_of_range_is_named(bad):
    with pytest.raises(HedgerowError, match=f"Item 1 has the degree {bad} in row 0"):
        hedgerow.mine_degrees([[0.3, bad, 0.5]], "abc")


def test_a_value_at_a_threshold_passes():
    seven = {"x": [10] * 7 + [0] * 93, "y": [10] * 7 + [0] * 93}
    rules = hedgerow.mine(seven, words=fixed("x", "y"), min_support=0.07, **EVERY)
    assert "x is high => y is high" in rules.sentences()
    for rows in (10, 10_000):
        found = hedgerow.itemsets({"x": [5.5] * rows}, words=fixed("x"), min_support=0.1)
        assert found.to_polars()["itemset"].to_list() == ["x is medium", "x is high"]
    assert len(hedgerow.mine_degrees([[1, 1]] * 4 + [[1, 0]], "ab", 0.8, 0.8)) == 2


@pytest.mark.parametrize("all_rules", [False, True])
def test_impossible_supports(all_rules):
    for support in (20, 0):
        with pytest.raises(HedgerowError, match="`min_support` takes a share above 0"):
            hedgerow.mine(AB, min_support=support, all_rules=all_rules)
    rules = hedgerow.mine(AB, min_support=0.99, all_rules=all_rules)
    assert len(rules) == 0 and "best support of a single word is 0.5" in rules.notices[-1]
    assert {"id", "if", "then", "support", "confidence", "lift"} <= set(rules.to_pandas())


def test_an_unreachable_confidence_is_explained():
    rules = hedgerow.mine(AB.drop("y"), all_rules=True)
    assert "best confidence is 0.5" in rules.notices[-1]


def test_thread_count_changes_no_byte(census):
    words = hedgerow.learn(census)
    for options in ({}, {"all_rules": True, "min_support": 0.02, "tnorm": "minimum"}):
        one, *others = (
            hedgerow.mine(census, words=words, threads=threads, **options).to_polars().write_csv()
            for threads in (1, 2, 5)
        )
        assert others == [one, one]


@pytest.mark.parametrize("all_rules", [False, True])
def test_order_of_rows_and_columns_changes_nothing(all_rules):
    mixed = AB.sample(fraction=1, shuffle=True, seed=1).select("y", "b", "a")
    ours, theirs = (hedgerow.mine(t, words=fixed(*"aby"), all_rules=all_rules) for t in (AB, mixed))
    same_rules(ours, theirs)
    assert ours.sentences() == theirs.sentences()


def test_ids_are_distinct_and_outlast_the_search(census):
    words = hedgerow.learn(census)
    every = hedgerow.mine(census, words=words, min_support=0.005, max_length=3, **EVERY)
    ids = dict(zip(every.sentences(), every.ids, strict=True))
    assert len(set(ids.values())) == len(every) > 5000
    best = hedgerow.mine(census, words=words, exclude="age_head")
    shared = {
        text: own for text, own in zip(best.sentences(), best.ids, strict=True) if text in ids
    }
    assert len(shared) > 5 and shared.items() <= ids.items()


def test_an_explosion_stops_with_advice():
    table = {f"c{at}": [0, 10] * 10 for at in range(40)}
    rules = hedgerow.mine(table, all_rules=True, min_support=0.05, max_length=40, memory="500MB")
    assert not rules.complete and not rules.to_dict()["complete"]
    assert "limit of" in rules.notices[-1] and "`max_length`" in rules.notices[-1]
    assert len(rules) == 2 * (780 * 2 + 9880 * 3 + 91_390 * 4)


def test_the_rule_limit_is_named_and_shorter_rules_are_whole():
    table = {name: [0, 10] * 10 for name in "abcd"}
    rules = hedgerow.mine(table, all_rules=True, max_rules=30)
    assert (len(rules), rules.complete) == (24, False)
    assert "30 rules (`max_rules`)" in rules.notices[-1]


def test_levels_of_one_column_never_meet(census):
    rules = hedgerow.mine(census[:3000, :4], method="hedge", all_rules=True)
    assert len(rules) and all(len(columns_of(rule)) == len(rule["if"]) + 1 for rule in rules)


def test_itemsets_have_the_supports_of_their_rules(weather):
    found = hedgerow.itemsets(weather, min_support=0.05, max_length=2)
    supports = dict(found.to_polars()["itemset", "support"].iter_rows())
    rules = hedgerow.mine(weather, words=found.words, min_support=0.05, max_length=2, **EVERY)
    assert len(rules) == 2 * (found.to_polars()["length"] == 2).sum()
    for sentence, rule in by_sentence(rules).items():
        assert supports[" and ".join(sorted(sentence.split(" => ")))] == rule["support"]
