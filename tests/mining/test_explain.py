import numpy as np
import pandas as pd
import pytest
from tabletop import AB, by_sentence, fixed, same_rules

import hedgerow
from hedgerow import HedgerowError

RULE, WORDS = "x is high => y is high", fixed("x", "y")


def test_rows_for_and_against_keep_their_index():
    table = pd.DataFrame({"x": [10, 10, 0, 7.5], "y": [10, 0, 10, 10]}, index=list("pqrs"))
    found = hedgerow.explain(RULE, table, words=WORDS)
    assert found.rows_for["index", "strength", "x is high"].rows() == [("p", 1, 1), ("s", 0.5, 0.5)]
    assert found.rows_against["index", "strength"].rows() == [("q", 1)]
    assert (found.support, found.confidence, found.lift) == pytest.approx((0.375, 0.6, 0.8))


def test_missing_cells_are_unknown_and_drop_no_row():
    table = {"x": [10.0] * 10, "y": [10.0] * 4 + [0.0] + [np.nan] * 5}
    found = hedgerow.explain(RULE, table, words=WORDS)
    assert (found.count_for, found.count_against, found.count_unknown) == (4, 1, 5)
    mined = by_sentence(hedgerow.mine(table, words=WORDS, all_rules=True))[RULE]
    for rule in (mined, found.to_dict()):
        assert (rule["support"], rule["confidence"]) == pytest.approx((0.4, 0.8))


@pytest.mark.parametrize("tnorm", ["product", "minimum", "lukasiewicz"])
def test_a_mined_rule_explains_the_same_by_position_id_and_text(weather, tnorm):
    rules = hedgerow.mine(weather, tnorm=tnorm, target="humid", independent=True).filter(
        min_length=3
    )
    for handle in (0, rules.ids[0], rules.records()[0], rules.sentences()[0].upper()):
        found = rules.explain(handle, weather, rows=len(weather))
        same_rules(found.rule, rules[0])
    strengths = found.rows_for["strength"]
    assert strengths.is_sorted(descending=True)
    assert strengths.sum() / len(weather) == pytest.approx(found.support, abs=1e-6)
    assert found.to_dict()["confidence_without"] == pytest.approx(
        rules.records()[0]["confidence_without"]
    )


def test_words_are_learned_as_mine_learns_them(weather):
    best = hedgerow.mine(weather)[0]
    same_rules(hedgerow.explain(best.sentences()[0], weather).rule, best)


def test_names_may_hold_the_words_of_the_grammar():
    table = {
        "rock and roll": ["this is it", "a => b"] * 5,
        "is it": ["<=50K", "salt and pepper"] * 5,
    }
    for sentence in hedgerow.mine(table, all_rules=True).sentences():
        assert hedgerow.explain(sentence, table).rule.sentences() == [sentence]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("a is high", "Cannot read the rule"),
        ("a is hihg => y is high", "Did you mean 'high'"),
        ("z is high => y is high", "no column 'z'"),
        ("a => y is high", "which word of a"),
        ("a is low and a is high => y is high", "one word of each column"),
    ],
)
def test_a_mistyped_rule(rule, message):
    with pytest.raises(HedgerowError, match=message):
        hedgerow.explain(rule, AB)


def test_a_rule_that_no_row_meets():
    found = hedgerow.explain("a is medium => y is high", AB, words=fixed("a", "y"))
    assert found.to_dict()["confidence"] is None and "no row meets" in repr(found)


def test_a_rule_drills_into_finer_words(census):
    rule = "age_head is on the high side => head_income is on the low side"
    found = hedgerow.explain(rule, census, method="hedge")
    assert "age_head is extremely high => head_income is on the low side" in found.finer.sentences()
    assert all(sentence != rule for sentence in found.finer.sentences())
    assert not len(hedgerow.explain("age_head is high => children is zero", census).finer)


def test_filter_sort_and_score(census):
    rules = hedgerow.mine(census, all_rules=True)
    kept = rules.filter(conclusion="children is zero", min_lift=1.4, max_length=3).sort("support")
    expected = [
        rule["id"]
        for rule in sorted(rules, key=lambda rule: -rule["support"])
        if rule["then"] == {"column": "children", "term": "zero"}
        and rule["lift"] >= 1.4
        and len(rule["if"]) <= 2
    ]
    assert kept.ids == expected != []
    same_rules(rules.score(census), rules)
    assert kept.score(census[:100]).rows == 100
    with pytest.raises(HedgerowError, match="Did you mean 'min_lift'"):
        rules.filter(min_lfit=2)


def test_scoring_keeps_the_missing_codes():
    table = {"x": [0, 10, 10, 0] * 20, "y": [0, 10, -200, 0] * 20}
    rules = hedgerow.mine(table, words=WORDS, missing=-200, all_rules=True)
    same_rules(rules.score(table), rules)
    assert rules.explain(RULE, table).count_unknown == 20
