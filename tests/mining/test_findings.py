"""The default list says what an analyst asks, in figures that anyone can check."""

import re
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
import twins
from tabletop import columns_of, noise

import hedgerow

ROWS = 4000


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def outcome(rng, risk):
    return np.where(rng.random(len(risk)) < risk, "yes", "no")


@pytest.fixture(scope="module")
def shop():
    """Returns go with an evening order, two of six regions, a missing age and a high price."""
    rng = np.random.default_rng(0)
    moments = [
        datetime(2024, 1, 1) + timedelta(hours=int(h)) for h in rng.integers(8784, size=ROWS)
    ]
    table = pl.DataFrame(
        {
            "at": moments,
            "region": rng.choice(["north", "south", "east", "west", "isles, outer", "city"], ROWS),
            "age": pl.Series(rng.integers(18, 80, ROWS)).scatter(range(0, ROWS, 9), None),
            "price": rng.lognormal(3, 0.7, ROWS).round(2),
        }
    )
    hour = pl.col("at").dt.hour()
    risk = table.select(
        0.05
        + 0.3 * ((hour >= 22) | (hour <= 3))
        + 0.25 * pl.col("region").is_in(["east", "isles, outer"])
        + 0.3 * pl.col("age").is_null()
        + 0.2 * (pl.col("price") > 24)
    ).to_series()
    risk = risk.to_numpy()
    return table.with_columns(returned=outcome(rng, risk), cost=100 * risk + rng.normal(0, 9, ROWS))


def test_spans_sets_gaps_and_hours_are_all_said(shop):
    rules = hedgerow.mine(shop.drop("cost"), target="returned is yes")
    said = {f"{part['column']} is {part['term']}" for rule in rules[:6] for part in rule["if"]}
    assert {
        "hour of at is 22:00 to 03:00",
        "region is east or isles, outer",
        "age is missing",
    } < said
    assert any(text.startswith("price is at least") for text in said)


@pytest.mark.parametrize("target", [None, "returned", "cost"])
def test_every_figure_recomputes_from_the_rules_file(shop, target):
    rules = hedgerow.mine(shop, target=target)
    saved, lines = rules.to_dict(), [line for line in rules.lines() if "usually" in line]
    assert len(rules) >= 4
    for rule, line in zip(saved["rules"], lines, strict=False):
        *conditions, then = (
            twins.degrees(p, saved["words"], shop) for p in [*rule["if"], rule["then"]]
        )
        met = np.prod(conditions, axis=0)
        known = ~np.isnan(met * then)
        met, then = met[known], then[known]
        expected = met.sum(), met @ then, met @ then / met.sum(), then.mean()
        names = "covered", "hits", "confidence", "base_rate"
        assert [rule[name] for name in names] == pytest.approx(expected, rel=1e-4)
        cells = shop[rule["then"]["column"]]
        assert ("mean" in rule) == cells.dtype.is_numeric()
        if "mean" in rule:
            values = cells.to_numpy()[known]
            means = met @ values / met.sum(), values.mean()
            assert (rule["mean"], rule["usual_mean"]) == pytest.approx(means, rel=1e-4)
        printed = [int(n.replace(",", "")) for n in re.findall(r"([\d,]+) (?:of|rows|are)", line)]
        assert sorted(printed[:2]) == pytest.approx([rule["hits"], rule["covered"]], abs=1)


@pytest.mark.parametrize("target", [None, "returned", "cost"])
def test_explain_reads_each_rule_as_it_was_printed(shop, target):
    rules = hedgerow.mine(shop, target=target)
    printed = [line.strip() for line in rules.lines() if "=>" in line]
    for line, rule in zip(printed, rules[:6], strict=False):
        again = hedgerow.explain(line, shop)
        assert again.rule.ids == [rule["id"]]
        assert again.confidence == pytest.approx(rule["confidence"], rel=1e-5)
        share = again.count_for / (again.count_for + again.count_against)
        assert share == pytest.approx(again.confidence, abs=0.5 / again.covered + 1e-6)


@pytest.mark.parametrize(
    ("text", "test"),
    [
        ("price > 13", pl.col("price") > 13),
        ("age <= 30", pl.col("age") <= 30),
        ("age > 30 and age < 40", pl.col("age").is_between(31, 39)),
        ("region is not city", pl.col("region") != "city"),
        ("region is neither city nor east", ~pl.col("region").is_in(["city", "east"])),
        ("weekday of at is Saturday or Sunday", pl.col("at").dt.weekday() >= 6),
        ("month of at is November to February", ~pl.col("at").dt.month().is_between(3, 10)),
    ],
)
def test_typed_conditions_count_the_rows_that_they_name(shop, text, test):
    found, rows = hedgerow.explain(f"{text} => returned is yes", shop), shop.filter(test)
    assert found.count_for == (rows["returned"] == "yes").sum()
    assert found.count_for + found.count_against == len(rows)


def test_the_headline_counts_what_the_first_rules_flag_together(shop):
    rules = hedgerow.mine(shop.drop("cost"), target="returned is yes")
    saved, is_case = rules.to_dict(), (shop["returned"] == "yes").to_numpy()
    each = [
        np.nan_to_num(np.prod([twins.degrees(p, saved["words"], shop) for p in rule["if"]], axis=0))
        for rule in saved["rules"][:5]
    ]
    flagged = np.max(each, axis=0)
    caught = flagged @ is_case / is_case.sum()
    assert f"flag {flagged.sum():,.0f} rows ({flagged.mean():.0%}) and catch {caught:.0%}" in str(
        rules
    )
    added = np.max(each[:2], axis=0) @ is_case - each[0] @ is_case
    assert f"adds {added:.0f} cases" in str(rules)


def test_columns_are_ranked_and_the_list_is_not_padded(rng):
    table = noise(ROWS, 8).with_columns(y=3 * (pl.col("n1") > 0) + 1.0 * (pl.col("n2") > 0))
    rules = hedgerow.mine(table.with_columns(pl.col("y") + rng.normal(0, 1, ROWS)), target="y")
    assert list(rules.to_dict()["outline"]["columns"]) == ["n1", "n2"] and len(rules) <= 6
    assert 0.65 < rules.to_dict()["outline"]["explained"][-1] < 2.5 / 3.5 + 0.02


def test_each_class_gets_its_best_rule():
    from sklearn.datasets import load_iris

    iris = load_iris(as_frame=True)
    table = iris.data.assign(species=iris.target_names[iris.target])
    best = hedgerow.mine(table, target="species")[:5].filter(min_confidence=0.9)
    assert {rule["then"]["term"] for rule in best} == set(iris.target_names)


def test_a_broad_cause_stands_alone_beside_its_sharper_parts(rng):
    late, table = rng.random(ROWS) < 0.3, noise(ROWS, 5)
    risk = 0.1 + late * (0.1 + 0.3 * (table["n0"] < -0.5) + 0.2 * (table["n1"] > 0.5)).to_numpy()
    rules = hedgerow.mine(table.with_columns(late=late, left=outcome(rng, risk)), target="left=yes")
    assert "late is true => left is yes" in rules[:5].sentences()


def test_columns_that_say_the_same_are_named_once(rng):
    offline, monthly = rng.random((2, ROWS)) < [[0.2], [0.5]]
    table = {
        name: np.where(offline, "offline", rng.choice(["yes", "no"], ROWS)) for name in "abcde"
    }
    table |= {"monthly": monthly, "left": outcome(rng, 0.1 + 0.35 * monthly)}
    first, second = hedgerow.mine(table)
    assert columns_of(first) | {part["column"] for part in first["same_rows"]} == set("abcde")
    assert columns_of(second) == {"monthly", "left"}


def test_a_rule_that_reverses_beside_an_earlier_one_is_no_finding(rng):
    size = rng.lognormal(0, 0.6, ROWS)
    is_flawless = rng.random(ROWS) < np.where(size < 0.8, 0.5, 0.05)
    price = size**2 * np.where(is_flawless, 1.3, 1) * rng.lognormal(0, 0.1, ROWS)
    table = {"size": size, "flawless": is_flawless, "price": price}
    assert hedgerow.explain("flawless is true => price is low", table).p_value < 1e-9
    assert not [
        r for r in hedgerow.mine(table, target="price") if columns_of(r) == {"flawless", "price"}
    ]


def test_special_codes_get_their_own_rules(rng):
    months = rng.choice([-8, -7, *range(12)], ROWS)
    months = np.where(months < 0, months, rng.integers(80, size=ROWS))
    risk = np.select([months == -8, months == -7, months < 20], [0.9, 0.05, 0.5], 0.3)
    rules = hedgerow.mine({"months": months, "bad": outcome(rng, risk)}, target="bad")
    assert {"months is -8 => bad is yes", "months is -7 => bad is no"} < set(rules.sentences())
    assert "(under about " in str(rules) and "about -" not in str(rules)


def test_the_peak_hours_of_working_days_come_with_their_mean(rng):
    hour, working = np.arange(ROWS) % 24, np.arange(ROWS) // 24 % 7 < 5
    riders = 20 + 100 * (hour > 6) + 400 * (working & np.isin(hour, [17, 18]))
    table = {"hr": hour, "workingday": working * 1, "cnt": rng.poisson(riders)}
    rules = hedgerow.mine(table, target="cnt")
    peak = rules.filter(condition="hr is 17:00 to 18:00").filter(condition="workingday is 1")
    assert peak.measure("mean") == pytest.approx([520], rel=0.01)


def test_rules_do_not_restate_the_calendar(shop):
    at = pl.col("at").dt
    table = shop.select("at", month=at.month(), weekend=at.weekday() > 5, season=at.quarter())
    assert not len(hedgerow.mine(table))


def test_ordered_categories_are_pooled(rng):
    levels = ["Never", "Seldom", "Unsure", "Agree", "Sure"]
    answer = rng.integers(5, size=ROWS)
    table = pl.DataFrame({"answer": pl.Series(levels, dtype=pl.Enum(levels))[answer]})
    table = table.with_columns(stays=outcome(rng, 0.2 + 0.5 * (answer >= 3)))
    best = hedgerow.mine(table, target="stays is yes").sentences()[0]
    assert best == "answer is at least Agree => stays is yes"


def test_one_outlier_does_not_move_the_ranking(shop):
    rules = hedgerow.mine(shop.drop("returned"), target="cost")
    wild = shop.drop("returned").with_columns(shop["cost"].clone().scatter(5, 1e9))
    again = hedgerow.mine(wild, target="cost", words=rules.words)
    assert again.ids[:4] == rules.ids[:4]


def test_several_conclusions_at_once(shop):
    wanted = ["returned is yes", "cost is high"]
    rules = hedgerow.mine(shop, target=wanted)
    assert set(rules.to_polars()["then"]) == set(wanted)
    assert (
        len(rules.filter(conclusion=wanted)) == len(rules) > len(rules.filter(conclusion=wanted[0]))
    )


def test_a_gap_is_concluded_only_if_it_is_the_target(rng):
    size = rng.random(ROWS)
    table = {"size": size, "weight": np.where(rng.random(ROWS) < size**2, np.nan, rng.random(ROWS))}
    assert all(rule["then"]["term"] != "missing" for rule in hedgerow.mine(table))
    assert hedgerow.mine(table, target="weight is missing").records()[0]["then"]["missing"]


def test_numbers_that_may_be_codes_are_not_averaged(rng):
    x = rng.random(ROWS)
    coded, amounts = (
        hedgerow.mine({"x": x, "y": (x * n).astype(int)}, target="y") for n in (3, 30)
    )
    assert len(coded) and "average" not in str(coded)
    assert "rows average" in str(amounts)
