"""That a rule is "not chance" holds of rows that depend on each other, and costs little power."""

from datetime import date, timedelta
from math import comb

import numpy as np
import polars as pl
import pytest
import twins
from scipy.signal import lfilter
from tabletop import columns_of, noise, same_rules

import hedgerow

SEEDS = range(30)


def series(seed, rows=2000, carry=0.9):
    shocks = np.random.default_rng(seed).normal(size=(4, rows))
    return pl.DataFrame({f"n{at}": x for at, x in enumerate(lfilter([1], [1, -carry], shocks))})


def customers(seed, first=1000):
    """A hundred customers with twenty similar rows each."""
    own = noise(100, 4, seed + 999)[np.repeat(np.arange(100), 20)]
    return (own * 2 + noise(2000, 4, seed)).with_columns(customer_id=first + np.arange(2000) // 20)


def mixed(table):
    return table.sample(fraction=1, shuffle=True, seed=0)


def planted(seed, rows):
    """x0 is in its top quarter in half of the rows where x1 is, and in a sixth of the others."""
    rng = np.random.default_rng(seed)
    values = rng.random((6, rows))
    is_top = rng.random(rows) < np.where(values[1] > 0.75, 1 / 2, 1 / 6)
    values[0] = np.where(is_top, 0.75 + values[0] / 4, 0.75 * values[0])
    return pl.DataFrame({f"x{at}": column for at, column in enumerate(values)})


def found(tables, **options):
    return sum(len(hedgerow.mine(table, **options)) > 0 for table in tables)


UNRELATED = {
    "series": series,
    "walks": lambda seed: series(seed, carry=1),
    "noisy walks": lambda seed: series(seed, carry=1) + noise(2000, 4, seed + 999) * 15,
    "customers in blocks": lambda seed: customers(seed).drop("customer_id"),
    "customers shuffled": lambda seed: mixed(customers(seed)),
    "copies": lambda seed: mixed(pl.concat([noise(400, 4, seed)] * 6)),
}


@pytest.mark.parametrize("make", UNRELATED.values(), ids=UNRELATED)
def test_unrelated_columns_give_no_rule_however_rows_repeat(make):
    tables = list(map(make, SEEDS))
    assert found(tables[:15]) + found(tables[15:], target="n0") <= 2
    assert found(tables[:6], independent=True) >= 3


def test_the_error_rate_is_near_its_level_from_both_sides():
    rng = np.random.default_rng(0)
    tables = [{name: rng.random(300) < 0.4 for name in "abcde"} for _ in range(400)]
    assert 0.015 * 400 <= found(tables) <= 0.06 * 400


def test_an_adjusted_p_value_by_hand():
    """One conclusion, and a condition on one of two columns of two words each: four rules."""
    a, y = [True] * 20 + [False] * 20, [True] * 16 + [False] * 4 + [True] * 5 + [False] * 15
    table = {"a": a, "b": [True, False] * 20, "y": y}
    [rule] = hedgerow.mine(table, target="y is true", max_length=2, independent=True)
    fisher = sum(comb(21, k) * comb(19, 20 - k) for k in range(16, 21)) / comb(40, 20)
    assert rule["p_value"] == pytest.approx(4 * fisher)


def test_the_result_says_what_the_rows_are_worth():
    rules = hedgerow.mine(UNRELATED["copies"](0))
    assert 350 <= rules.effective_rows <= 450
    assert f"2,400 rows are worth about {rules.effective_rows}, since rows are copies" in str(rules)
    assert "repeat the same customer_id" in str(hedgerow.mine(mixed(customers(0))))
    assert hedgerow.mine(noise(500, 3)).effective_rows == 500


def test_a_unit_need_not_look_like_an_id():
    tables = [mixed(customers(seed)).rename({"customer_id": "level"}) for seed in range(6)]
    assert found(tables, unit="level") == 0 < found(tables, exclude="level")


def test_grades_are_not_taken_for_ids():
    rng = np.random.default_rng(0)
    step = rng.integers(30, size=3000)
    table = {
        "grade": [f"{'ABCDEF'[at // 5]}{at % 5}" for at in step],
        "rate": step + rng.random(3000),
        "term": step + rng.normal(0, 30, 3000),
    }
    rules = hedgerow.mine(table)
    assert rules.effective_rows == 3000 and len(rules.filter(mentions="term"))


@pytest.mark.parametrize("key", ["family_income", "children", "federal_tax", "day"])
@pytest.mark.parametrize("target", [None, "federal_tax"])
def test_a_sorted_table_loses_nothing(census, key, target):
    days = [date(2020, 1, 1) + timedelta(at % 300) for at in range(6000)]
    table = census.sample(6000, seed=0, shuffle=True).with_columns(day=pl.Series(days).shuffle(0))
    rules = hedgerow.mine(table, target=target)
    again = hedgerow.mine(table.sort(key, maintain_order=True), target=target, words=rules.words)
    same_rules(again, rules)


def test_a_table_sorted_by_a_dozen_grades_loses_nothing():
    grade = np.random.default_rng(0).integers(12, size=3000)
    table = noise(3000, 4).with_columns(pl.all() + 2 * grade**1.5, grade=grade)
    rules = hedgerow.mine(table, target="grade")
    assert len(rules)
    same_rules(hedgerow.mine(table.sort("grade"), target="grade", words=rules.words), rules)


@pytest.mark.parametrize("seed", range(3))
def test_classes_stacked_in_slightly_different_batches_keep_their_rule(seed):
    rng = np.random.default_rng(seed)
    batches = rng.normal(0, 0.05, (32, 60)).repeat(128, axis=0)
    table = pl.DataFrame(batches + rng.normal(size=batches.shape))
    is_spam = np.arange(len(table)) < 1600
    table = table.with_columns(column_0=table["column_0"] + 2 * is_spam, spam=is_spam)
    assert len(hedgerow.mine(table, target="spam").filter(mentions="column_0"))


def in_periods(table, count):
    names = pl.Series("period", ["first", "second", "third", "fourth", "fifth"])
    return table.with_columns(names[np.arange(len(table)) * count // len(table)])


@pytest.mark.parametrize(
    ("carry", "spread", "periods"), [(0.9, 0, 2), (1, 0, 2), (1, 50, 2), (1, 50, 5)]
)
def test_a_drift_is_no_rule_about_the_period(carry, spread, periods):
    drifts = (series(seed, carry=carry) + noise(2000, 4, seed + 999) * spread for seed in range(20))
    tables = [in_periods(table, periods) for table in drifts]
    assert found(tables[:10]) + found(tables[10:], target="period") <= 2
    assert found(tables[:6], target="period", independent=True) >= 5


@pytest.mark.parametrize(("rows", "years"), [(60, 30), (80, 40), (60, 5), (120, 10)])
def test_short_walks_beside_their_year_give_no_rule(rows, years):
    year = 1990 + np.arange(rows) * years // rows
    tables = [series(seed, rows, carry=1).with_columns(year=year) for seed in range(20)]
    assert found(tables) <= 3
    assert found(tables, independent=True) >= 15


@pytest.mark.parametrize("seed", range(3))
def test_a_jump_between_periods_stands_out_of_a_drift(seed):
    table = in_periods(series(seed, carry=1) + noise(2000, 4, seed + 999) * 80, 2)
    table = table.with_columns(pl.col("n0") + 250 * (pl.col("period") == "second"))
    rules = hedgerow.mine(table, target="period")
    assert {frozenset(columns_of(rule)) for rule in rules} == {frozenset(["n0", "period"])}


def tied_series(seed, rows=2000):
    return series(seed, rows).with_columns(n0=pl.col("n0") + 0.7 * pl.col("n1"))


def test_a_true_tie_between_series_is_found():
    for seed in range(5):
        assert {frozenset(columns_of(r)) for r in hedgerow.mine(tied_series(seed))} == {
            frozenset(["n0", "n1"])
        }


def test_three_hundred_rows_are_mostly_enough():
    assert found(planted(seed, 300) for seed in range(60)) >= 45


def test_uneven_weights_cost_only_their_effective_size():
    weights = np.random.default_rng(0).lognormal(0, 1, (40, 815))  # worth 300 rows
    tables = [planted(seed, 815).with_columns(w=own) for seed, own in enumerate(weights)]
    assert found(tables, weight="w") >= 27


def test_a_table_of_32_rows_gives_rules():
    size = np.random.default_rng(10).normal(size=32)
    table = noise(32, 8) * 0.35 + pl.DataFrame({f"n{at}": size for at in range(8)})
    assert len(hedgerow.mine(table)) >= 5


@pytest.mark.parametrize(("make", "rows"), [(planted, 220), (tied_series, 2000)])
def test_intervals_cover_the_truth_of_rules_that_were_picked(make, rows):
    population, covers = make(1000, 20_000 if make is planted else 60_000), []
    for seed in range(60 if make is planted else 12):
        rules = hedgerow.mine(make(seed, rows))
        for rule in rules[:1]:
            words = rules.words.to_dict()
            met = np.prod([twins.degrees(part, words, population) for part in rule["if"]], axis=0)
            truth = met @ twins.degrees(rule["then"], words, population) / met.sum()
            covers.append(rule["confidence_low"] <= truth <= rule["confidence_high"])
    assert len(covers) >= 10 and np.mean(covers) >= 0.9


def test_leads_give_their_reason_and_are_no_rules(weather):
    rules = hedgerow.mine(weather)
    shown = [*rules.sentences(), *rules.leads.sentences()]
    assert {"dewp is high => temp is high", "temp is high => dewp is high"} & set(shown)
    assert {lead["reason"] for lead in rules.leads} == {"the rows move together in time"}
    assert len(rules.leads) <= 5 and not set(rules.ids) & set(rules.leads.ids)
    assert rules.to_dict()["leads"] == rules.leads.records()

    few = next(r for seed in SEEDS if not len(r := hedgerow.mine(planted(seed, 150))) and r.leads)
    assert few.leads.records()[0]["reason"] == "too few rows"


def test_a_table_of_counts_gives_the_rules_of_its_cases():
    counts = pl.DataFrame(
        {
            "deck": ["upper", "lower"] * 4,
            "sex": ["f", "f", "m", "m"] * 2,
            "saved": ["yes"] * 4 + ["no"] * 4,
            "n": [140, 90, 60, 85, 5, 105, 120, 420],
        }
    )
    people = counts[np.repeat(np.arange(8), counts["n"])].drop("n")
    ours = hedgerow.mine(counts, count="n", target="saved")
    theirs = hedgerow.mine(people, target="saved", independent=True)
    same_rules(ours, theirs)
    assert ours.rows == len(people)
    np.testing.assert_allclose(ours.measure("p_value"), theirs.measure("p_value"), rtol=1e-3)
    same_rules(ours.score(counts), theirs)


@pytest.mark.parametrize(
    "batches",
    [
        lambda seed: series(seed, 4000).iter_slices(2000),
        lambda seed: (mixed(customers(seed)), mixed(customers(seed + 100, first=2000))),
    ],
    ids=["series", "new customers"],
)
def test_steady_batches_raise_no_alarm(batches):
    def alarms(seeds, **options):
        count = 0
        for seed in seeds:
            tracker = hedgerow.Tracker(**options)
            count += bool([tracker.update(batch) for batch in batches(seed)][1])
        return count

    assert alarms(range(20)) <= 1 and alarms(range(5), independent=True) >= 3
