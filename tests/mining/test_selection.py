from collections import Counter

import numpy as np
import polars as pl
import pytest
from tabletop import AB, columns_of, fixed, noise, same_rules, shuffled

import hedgerow
from hedgerow import HedgerowError
from hedgerow.arithmetic import TNORMS
from hedgerow.mining import query


@pytest.fixture
def rng():
    return np.random.default_rng(99)


@pytest.mark.parametrize("tnorm", TNORMS)
def test_a_condition_that_adds_nothing_is_not_shown(tnorm):
    rules = hedgerow.mine(AB, words=fixed(*"aby"), tnorm=tnorm)
    assert rules.sentences() == ["a is high => y is high"]


@pytest.mark.parametrize("tnorm", TNORMS)
def test_noise_never_pads_a_true_rule(tnorm, rng):
    table = noise(5000, 8).with_columns(y=pl.col("n0") + rng.normal(size=5000))
    rules = hedgerow.mine(table, tnorm=tnorm)
    assert len(rules) and all(columns_of(rule) == {"n0", "y"} for rule in rules)


def test_target_and_exclusions_narrow_the_search():
    rules = hedgerow.mine(AB, target="y", exclude="b")
    assert sorted(rules.sentences()) == ["a is high => y is high", "a is low => y is low"]
    assert list(rules.words.columns) == ["a", "y"]
    assert hedgerow.mine(AB, target="Y is HIGH").sentences() == ["a is high => y is high"]


@pytest.mark.parametrize("option", ["target", "exclude", "include", "require", "weight"])
def test_a_misspelt_column_gets_a_suggestion(option, census):
    with pytest.raises(HedgerowError, match="Did you mean 'children'"):
        hedgerow.mine(census, **{option: "childern"})


def test_required_conditions_are_in_every_rule(weather):
    rules = hedgerow.mine(weather, target="precip", require="visib is very low", independent=True)
    assert len(rules) > 3
    assert all({"column": "visib", "term": "very low"} in rule["if"] for rule in rules)
    anywhere = hedgerow.mine(weather, require=["origin"])
    assert len(anywhere) and len(anywhere.filter(condition="origin")) == len(anywhere)


@pytest.mark.parametrize("rows", [300, 20_000])
@pytest.mark.parametrize("options", [*({"tnorm": t} for t in TNORMS), {"method": "hedge"}], ids=str)
def test_shuffled_columns_give_no_rule(weather, rows, options):
    lists = [hedgerow.mine(shuffled(weather, rows, seed), **options) for seed in range(5)]
    empty = [rules for rules in lists if not len(rules)]
    assert len(empty) >= 4 and all("stands out from chance" in r.notices[-1] for r in empty)


def test_uneven_weights_give_no_false_rule(rng):
    for seed in range(10):
        table = noise(2000, 6, seed).with_columns(w=rng.lognormal(5, 2, 2000))
        assert len(hedgerow.mine(table, weight="w")) == 0


def test_the_scale_of_weights_does_not_matter(census):
    table = census[:5000]
    rules = hedgerow.mine(table, weight="weight")
    larger = table.with_columns(pl.col("weight") * 1024)
    again = hedgerow.mine(larger, weight="weight", words=rules.words)
    same_rules(rules, again)
    np.testing.assert_allclose(rules.measure("p_value"), again.measure("p_value"), rtol=1e-3)
    unweighted = rules.score(table, weight=None)
    widths = [
        r.measure("confidence_high") - r.measure("confidence_low") for r in (rules, unweighted)
    ]
    assert np.median(widths[0] / widths[1]) > 1.05


def test_a_pair_among_a_hundred_noise_columns(rng):
    table = noise(2000, 101).with_columns(y=pl.col("n50") * 0.6 + rng.normal(size=2000))
    rules = hedgerow.mine(table)
    assert rules.complete and len(rules)
    assert all(columns_of(rule) == {"n50", "y"} for rule in rules)


def test_two_conditions_that_matter_only_together(rng):
    table = noise(3000, 20)
    table = table.with_columns(
        y=((pl.col("n3") > 0) ^ (pl.col("n7") > 0)) + rng.normal(0, 0.4, 3000)
    )
    assert columns_of(hedgerow.mine(table).records()[0]) == {"n3", "n7", "y"}


@pytest.mark.parametrize("kind", [pl.Boolean, pl.Int64, pl.String])
def test_a_rare_outcome(kind, rng):
    table = noise(10_000, 10)
    risk = np.where((table["n1"] > 1) & (table["n2"] < -0.8), 0.25, 0.002)
    table = table.with_columns(fault=pl.Series(rng.random(10_000) < risk).cast(kind))
    best = hedgerow.mine(table, target="fault")[:5].filter(max_base_rate=0.02)
    assert {"n1", "n2", "fault"} in [columns_of(rule) for rule in best]


def test_rules_hold_on_unseen_rows(census, weather):
    for table in (census, weather):
        mixed = table.sample(fraction=1, shuffle=True, seed=0)
        rules = hedgerow.mine(mixed[: len(mixed) // 2])
        again = rules.score(mixed[len(mixed) // 2 :])
        assert again.ids == rules.ids and len(rules) >= 15
        kept = again.measure("confidence") >= rules.measure("confidence_low") - 0.02
        assert (kept & (again.measure("p_value") < 0.05)).mean() >= 0.95


def test_the_list_is_diverse(census):
    rules = hedgerow.mine(census)
    itemsets = [frozenset(s.replace(" => ", " and ").split(" and ")) for s in rules.sentences()]
    assert len(set(itemsets)) == len(rules) >= 15
    assert max(Counter(frozenset(columns_of(rule)) for rule in rules).values()) <= 4
    for rule in rules:
        assert rule["p_value"] <= 0.05
        assert rule["confidence_low"] <= rule["confidence"] <= rule["confidence_high"]
        assert max(rule["confidence_without"]) < rule["confidence"]


def test_near_duplicates_do_not_fill_the_list(weather, rng):
    copies = {f"temp{k}": weather["temp"] + rng.normal(0, 1, len(weather)) for k in range(6)}
    rules = hedgerow.mine(weather.with_columns(**copies), independent=True)
    temps = [sum(name.startswith("temp") for name in columns_of(rule)) for rule in rules]
    assert len(rules) >= 12 and sum(count > 1 for count in temps) <= 3
    assert temps.count(0) >= 8


@pytest.mark.parametrize("target", [None, "federal_tax"])
def test_a_shorter_list_is_the_start_of_a_longer_one(census, target):
    longer = hedgerow.mine(census, target=target)
    assert hedgerow.mine(census, target=target, top=3).ids == longer.ids[:3]


def test_a_crowded_list_still_has_room_for_a_strong_pair_of_conditions(rng):
    table = noise(3000, 16)
    table = table.select(pl.all() + pl.Series(rng.normal(0, 0.6, 3000)))
    both = (pl.col("n3") > 0.5) & (pl.col("n7") < 0)
    rules = hedgerow.mine(table.with_columns(y=both ^ pl.Series(rng.random(3000) < 0.02)))
    assert rules.complete and {"n3", "n7", "y"} in [columns_of(rule) for rule in rules]


@pytest.mark.parametrize("tnorm", TNORMS)
def test_thresholds_apply_to_the_reported_measures(census, tnorm):
    rules = hedgerow.mine(census, min_support=0.2, min_confidence=0.9, tnorm=tnorm)
    assert len(rules) == len(rules.filter(min_support=0.2, min_confidence=0.9)) > 0


def test_a_search_cut_short_says_so(census, monkeypatch):
    monkeypatch.setattr(query, "MAX_CANDIDATES", 2000)
    rules = hedgerow.mine(census)
    assert len(rules) and not rules.complete
    assert "limit of 2,000 sets of words" in rules.notices[-1]


def test_a_search_cut_short_that_finds_nothing_blames_the_limit(monkeypatch):
    monkeypatch.setattr(query, "MAX_CANDIDATES", 2000)
    rules = hedgerow.mine(noise(300, 12))
    assert not len(rules) and "No rule was found within the limit" in rules.notices[-1]
    assert "chance" not in str(rules.notices)


def test_a_broad_effect_gets_a_coarse_word_and_a_narrow_one_a_fine_word(rng):
    broad, narrow, chance = rng.random((3, 20_000))
    table = {
        "broad": broad,
        "narrow": narrow,
        "first": rng.random(20_000) < np.where(broad > 0.5, 0.8, 0.2),
        "second": chance < np.where(narrow > 0.93, 0.9, 0.05),
    }

    def level(column, outcome):
        rules = hedgerow.mine(table, method="hedge", target=f"{outcome} is true")
        [part], partition = rules.records()[0]["if"], rules.words[column]
        return partition.terms[partition.index(part["term"])].level

    assert level("broad", "first") in (0, 1)
    assert level("narrow", "second") == 2


def test_a_tie_that_chance_could_give_stays_off_the_list():
    """Of 100 rows with a, `hits` have y; of 100 without, the rest of 100 do."""

    def rules(hits):
        y = [True] * hits + [False] * (100 - hits)
        table = {"a": [True] * 100 + [False] * 100, "y": y + [not each for each in y]}
        return hedgerow.mine(table, independent=True)

    assert len(rules(57)) == 0 < len(rules(58))
