"""A model predicts well, stops in time, and can be checked by hand."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import twins
from tabletop import noise

import hedgerow
from hedgerow import HedgerowError, Model
from hedgerow.fitting import examples, scanning
from hedgerow.fitting.grids import Factor, Grid
from hedgerow.fitting.losses import Squares
from hedgerow.fitting.pursuit import Pursuit, _Growth
from hedgerow.fitting.rows import PlacedRows
from hedgerow.fitting.trial import in_words
from hedgerow.model.calendar import VALUES, calendar_words
from hedgerow.model.summary import Summary

TARGETS = ["cost", "late", "grade"]
STORED = Path(__file__).parent.parent / "tracking" / "format-1"


@pytest.fixture(scope="module")
def models(orders, about):
    return {target: hedgerow.fit(orders, **about(target)) for target in TARGETS}


def by_hand(saved, table):
    sums = np.tile(np.array(saved["intercept"], float), (len(table), 1))
    for rule in saved["rules"]:
        met = np.prod([twins.degrees(part, saved["words"], table) for part in rule["if"]], axis=0)
        sums += np.outer(np.nan_to_num(met), rule["weight"])
    return sums


@pytest.mark.parametrize("target", TARGETS)
def test_a_prediction_can_be_worked_out_from_the_file(models, new_rows, target):
    saved, ours = models[target].to_dict(), models[target].apply(new_rows)
    sums = by_hand(saved, hedgerow.read_table(new_rows, missing=-200))
    if target == "cost":
        np.testing.assert_allclose(ours["prediction"], sums[:, 0], atol=1e-9)
        return
    odds = np.exp(np.column_stack([0 * sums, sums]) if target == "late" else sums)
    likely = odds / odds.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(ours.select("^probability of .*$"), likely, atol=1e-9)
    np.testing.assert_allclose(ours["probability"], likely.max(axis=1), atol=1e-9)
    assert ours["prediction"].to_list() == [saved["classes"][at] for at in likely.argmax(axis=1)]


@pytest.mark.parametrize("target", TARGETS)
def test_a_model_is_small_and_its_words_are_round(models, target):
    saved = models[target].to_dict()
    assert 6 <= len(saved["rules"]) <= 20 and all(len(r["if"]) <= 3 for r in saved["rules"])
    for words in models[target].words.columns.values():
        limits = words.points[np.isfinite(words.points)]
        assert words.crisp or (
            words.ramps is not None and len(words.terms) <= 7 and (limits * 2 % 1 == 0).all()
        )


def test_it_finds_what_was_planted_and_says_how_well(models):
    cost, late = models["cost"], models["late"]
    assert 0.83 < cost.score["r2"] < 0.92 and cost.score["error"] < cost.score["trivial_error"] / 2
    assert late.score["auc"] > 0.95 and late.score["accuracy"] > late.score["trivial_accuracy"]
    for said in (
        "hour of at is 17:00 to 20:00",
        "visits is 9999",
        "Saturday or Sunday",
        "gift is true",
    ):
        assert said in str(cost)
    assert "rows that it did not fit" in str(late) and "guessing the commonest class" in str(late)


def test_it_stops_when_rules_no_longer_add():
    assert sum(len(hedgerow.fit(noise(1000, 10, seed), target="n0")) for seed in range(10)) <= 3
    table = noise(3000, 10).with_columns(y=3 * (pl.col("n1") > 0) + pl.col("n0"))
    assert 1 <= len(hedgerow.fit(table.drop("n0"), target="y")) <= 4
    assert len(hedgerow.fit(table, target="y", top=2)) == 2


def test_noise_seldom_makes_a_rising_column_turn_back_and_a_true_turn_stays():
    def turns(table):
        model, along = hedgerow.fit(table, target="y"), np.linspace(-2, 2, 41)
        names, count = table.drop("y").columns, 0
        for name in names:
            rows = {own: along if own == name else 0 * along for own in names}
            steps = np.diff(model.apply(rows)["prediction"])
            count += steps.min() < -1e-9 and steps.max() > 1e-9
        return count

    tables = [noise(400, 9, seed) for seed in range(10)]
    rising = pl.sum_horizontal("n1", "n2", "n3", "n4", "n5") + 2 * pl.col("n0")
    assert sum(turns(own.with_columns(y=rising).drop("n0")) for own in tables) <= 4
    assert turns(tables[0].select("n1", "n2", y=pl.col("n1").abs() + 0.5 * pl.col("n0"))) == 1


@pytest.mark.parametrize(
    ("months", "said"),
    [
        ([7], "not July"),
        ([1], "not January"),
        ([7, 8], "neither July nor August"),
        ([6, 7, 8], "not June to August"),
        ([4, 5, 6, 7, 8, 9], "October to March"),
    ],
)
def test_most_of_the_calendar_is_named_by_what_it_leaves_out(months, said):
    grid = Grid.of_categories("month", calendar_words("month"))
    arc = Factor(0, scanning.ARC, (months[-1] % 12, (months[0] - 2) % 12))
    _, [[condition]] = in_words([grid], [(arc,)])
    assert condition.term == said
    degrees = condition.degrees(pl.Series(VALUES["month"]))
    assert degrees.tolist() == [month not in months for month in range(1, 13)]


def test_two_columns_that_matter_only_together():
    table = noise(2000, 8).with_columns(y=(pl.col("n2") > 0) ^ (pl.col("n5") > 0))
    assert hedgerow.fit(table, target="y").score["accuracy"] > 0.95


def test_probabilities_are_calibrated():
    def drawn(seed, rows):
        table = noise(rows, 6, seed)
        risk = 1 / (
            1 + np.exp(1 - table["n0"] - 2 * (table["n1"] > 0.5).cast(int) * table["n2"].clip(0, 1))
        )
        return table.with_columns(y=np.random.default_rng(seed + 9).random(rows) < risk.to_numpy())

    fresh = drawn(1, 20_000)
    said = hedgerow.fit(drawn(0, 5000), target="y").apply(fresh)["probability of true"].to_numpy()
    for tenth in np.array_split(np.argsort(said), 10):
        assert abs(said[tenth].mean() - fresh["y"].to_numpy()[tenth].mean()) < 0.04


def test_the_score_is_not_flattered_by_rows_of_one_customer():
    own = noise(80, 5)[np.repeat(np.arange(80), 25)]
    table = (own + noise(2000, 5, 1) * 0.05).with_columns(customer_id=np.arange(2000) // 25)
    mixed = table.sample(fraction=1, shuffle=True, seed=0)
    assert hedgerow.fit(mixed, target="n0").score["r2"] < 0.1
    assert hedgerow.fit(mixed, target="n0", independent=True).score["r2"] > 0.4


def test_a_long_table_is_drawn_from_alike_in_memory_and_in_shards(monkeypatch, tmp_path):
    monkeypatch.setattr(examples, "MOST_ROWS", 2000)
    monkeypatch.setattr(examples, "LEAST_ROWS", 2000)
    table = noise(60_000, 3).select((pl.all() * 20).round())
    risk = np.where(table["n1"] > 30, 0.1, 0.002)
    table = table.with_columns(y=np.random.default_rng(5).random(60_000) < risk)
    table.write_csv(path := tmp_path / "long.csv")
    whole, streamed = (hedgerow.fit(path, target="y", **o) for o in ({}, {"memory": "4MB"}))
    assert (
        "passes over" in str(streamed) and streamed.to_dict()["rules"] == whole.to_dict()["rules"]
    )
    likely = streamed.apply(path, memory="4MB")["probability of true"]
    assert likely.mean() == pytest.approx(table["y"].mean(), rel=0.15)
    assert likely.filter(table["n1"] > 36).mean() == pytest.approx(0.1, rel=0.25)


def test_counts_are_repeated_rows_and_weights_are_shares():
    table = noise(400, 3).with_columns(
        y=pl.col("n0") + (pl.col("n1") > 0), n=np.arange(400) % 3 + 1
    )
    repeated = table[np.repeat(np.arange(400), table["n"])].drop("n")
    by_count = hedgerow.fit(table, target="y", count="n").to_dict()
    assert by_count["rules"] == hedgerow.fit(repeated, target="y").to_dict()["rules"]
    mixed = {
        "x": [0, 1] * 200,
        "y": [0, 0, 10, 10, 20, 20, 0, 0] * 50,
        "w": [1e3, 1e3, 3e3, 3e3] * 100,
    }
    assert hedgerow.fit(mixed, target="y", weight="w").to_dict()["intercept"] == pytest.approx(6.25)


def test_one_class_against_the_rest_and_rows_with_no_target(orders, about):
    table = orders.with_columns(orders["grade"].clone().scatter(range(10), None))
    model = hedgerow.fit(table, **about("grade") | {"target": "grade is top"})
    assert model.classes == ("not top", "top") and model.score["auc"] > 0.95
    assert "Left out 10 rows in which grade is missing." in model.notices
    binary = hedgerow.fit(orders.with_columns(pl.col("late").cast(int)), **about("late"))
    assert binary.classes == (0, 1) and binary.apply(orders)["prediction"].dtype.is_integer()


def test_each_prediction_names_the_rules_behind_it(models, new_rows):
    model = models["cost"]
    weights = np.array([rule["weight"] for rule in model.to_dict()["rules"]])
    parts = model.degrees(new_rows[:50]).fill_null(0).to_numpy() * weights
    for own, row in zip(parts, model.apply(new_rows[:50]).iter_rows(named=True), strict=True):
        order = [at + 1 for at in np.argsort(-abs(own), kind="stable") if own[at]]
        assert row["rules"] == (", ".join(map(str, order)) or None)
        line = list(model.lines())[5 + (own * np.sign(own.sum())).argmax()]
        assert not order or f"if {row['reason']}  [" in line


@pytest.mark.parametrize("target", TARGETS)
def test_a_model_survives_its_file_which_holds_no_rows(models, new_rows, target, tmp_path):
    models[target].save(path := tmp_path / "model.json")
    assert Model.load(path).apply(new_rows).equals(models[target].apply(new_rows))
    assert str(Model.load(path)) == str(models[target])
    assert path.stat().st_size < 20_000 and "00017" not in path.read_text()


def test_a_model_of_format_1_opens_whole(weather):
    """It was fitted on the weather sample."""
    model, saved = (
        Model.load(STORED / "model.json"),
        json.loads((STORED / "model.json").read_text()),
    )
    assert model.to_dict() == saved
    rows = weather[::500].with_columns(pl.col("time_hour").str.to_datetime(time_zone="UTC"))
    np.testing.assert_allclose(
        model.apply(weather[::500])["prediction"], by_hand(saved, rows)[:, 0]
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda saved: saved.pop("intercept"), "lacks 'intercept'"),
        (lambda saved: saved.update(format=2), "has format 2"),
        (lambda saved: saved["rules"][0].update(weight="big"), "'big' stands where a number"),
        (lambda saved: saved["rules"][0].update(weight=None), "None stands where a number"),
        (lambda saved: saved["rules"][0].update({"if": []}), "no condition"),
        (
            lambda saved: saved["rules"][0].update({"if": [{"column": "gift", "term": "x"}]}),
            "no word 'x'",
        ),
        (lambda saved: saved["words"]["columns"].clear(), "no words for"),
        (lambda saved: saved.update(rules=3), "neither rules nor a model"),
    ],
)
def test_a_damaged_file_says_what_is_wrong(models, damage, message):
    damage(saved := models["cost"].to_dict())
    with pytest.raises(HedgerowError, match=message):
        Model.load(saved)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name the column to predict"),
        ({"target": "cots"}, "Did you mean 'cost'"),
        ({"target": "cost,late"}, "one column"),
        ({"target": "cost is high"}, "holds numbers"),
        ({"target": "order"}, "3,000 classes"),
        ({"target": "cost", "include": "order"}, None),
        ({"target": "cost", "include": "cost"}, "No column is left"),
        ({"target": "cost", "top": 101}, "100 rules at most"),
    ],
)
def test_mistakes(orders, options, message):
    if message is None:
        assert len(hedgerow.fit(orders, **options)) == 0
        return
    with pytest.raises(HedgerowError, match=message):
        hedgerow.fit(orders, **options)


def test_the_best_factor_is_that_of_fitting_each_one():
    rng = np.random.default_rng(0)
    values = rng.integers(9, size=(3, 500)) + rng.choice([0, 0.5], (3, 500))
    values[1, ::7] = np.nan
    y = np.nan_to_num(values[1]).clip(2, 6) * (values[0] > 3) + values[2] + rng.normal(size=500)
    grids = [Grid.of_numbers(str(at), Summary.of(own.round())) for at, own in enumerate(values)]
    model = Pursuit(rows := PlacedRows(grids, values), Squares(y[None], np.ones(500)))
    model.run(1, 0)
    start = (Factor(0, scanning.UP, (3, 4)),)
    growth = _Growth(model, [0, 1], set())
    gains, _ = rows.best_factors(start, set(), growth.figures, model.terms)

    def cost(*features):
        matrix = np.array(features)
        ridge = np.diag([0] + [model.ridge] * (len(matrix) - 1))
        return y @ y - y @ matrix.T @ np.linalg.solve(matrix @ matrix.T + ridge, matrix @ y)

    for column in (1, 2):
        ramps = combinations(range(len(grids[column].knots)), 2)
        factors = [
            Factor(column, mode, own) for own in ramps for mode in (scanning.UP, scanning.DOWN)
        ]
        least = min(cost(*model.features, rows.degrees([*start, factor])) for factor in factors)
        assert gains[column] == pytest.approx(cost(*model.features) - least, rel=1e-3)


def test_numbers_that_may_be_classes_get_a_notice():
    x = np.random.default_rng(0).random(300)
    coded, amounts = ({"x": x, "y": (3 * x).astype(int) * step} for step in (1, 10))
    assert "name it in `categories`" in hedgerow.fit(coded, target="y").notices[-1]
    assert not hedgerow.fit(coded, target="y", categories="y").notices
    assert not hedgerow.fit(amounts, target="y").notices
