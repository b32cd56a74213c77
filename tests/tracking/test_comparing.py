"""What changed, by how much, and where."""

import json

import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter
from tabletop import noise, run_process

import hedgerow
from hedgerow import HedgerowError, Tracker


def trips(seed, rows=10_000, long_share=0.3):
    rng = np.random.default_rng(seed)
    table = pl.DataFrame(
        {
            "route": np.where(rng.random(rows) < long_share, "long", "short"),
            "carrier": rng.choice(list("abcde"), rows),
            "load": rng.random(rows),
            "age": rng.integers(20, size=rows),
        }
    )
    usual = 10 * (pl.col("route") == "long") + 4 * pl.col("load")
    return table.with_columns(delay=usual + rng.normal(0, 4, rows))


def shifted(changes):
    return [shift.column for shift in changes.shifted]


def test_a_planted_segment_comes_first_with_its_part():
    planted, right = (pl.col("carrier") == "c") & (pl.col("load") > 0.75), 0
    for seed in range(10):
        after = trips(seed + 50).with_columns(pl.col("delay") + 12 * planted)
        target = hedgerow.compare(trips(seed), after, target="delay").to_dict()["target"]
        first = target["segments"][0]
        part = 12 * after.select(planted.mean()).item() / (target["after"] - target["before"])
        is_it = {own["column"] for own in first["if"]} == {"carrier", "load"}
        right += is_it and first["cause"] == "change" and abs(first["part"] - part) < 0.15
    assert right >= 9


def test_a_pure_change_of_mix_is_called_that():
    changes = hedgerow.compare(trips(0), trips(1, long_share=0.5), target="delay")
    [segment] = changes.target.segments
    assert segment.has_grown and segment.part == pytest.approx(1, abs=0.15)
    assert "That is a change of mix" in str(changes) and "this group grew" in str(changes)
    assert changes.headline.startswith("The mean of delay rose from ")


def test_a_change_that_is_everywhere_is_called_that(tmp_path):
    changes = hedgerow.compare(trips(0), trips(1).with_columns(pl.col("delay") + 2), target="delay")
    assert not changes.target.segments
    assert changes.target.part_left(of_mix=False) == pytest.approx(1, abs=0.1)
    assert "of the change: it rose about as much everywhere" in str(changes)
    changes.report(path := tmp_path / "changes.html")
    assert "It rose about as much everywhere" in path.read_text(encoding="utf-8")


def test_a_broad_segment_is_not_passed_over_for_its_steepest_corner():
    rise = 4 * (pl.col("load") >= 0.6) + 12 * ((pl.col("load") >= 0.9) & (pl.col("age") < 3))
    after = trips(1).with_columns(pl.col("delay") + rise)
    first = hedgerow.compare(trips(0), after, target="delay").target.segments[0]
    assert [part.column for part in first.conditions] == ["load"] and first.part > 0.85


@pytest.mark.parametrize(
    ("said", "group"),
    [
        ("age is 15 or more", pl.col("age") >= 15),
        ("age is under 4", pl.col("age") < 4),
        ("age is 5 to under 9", pl.col("age").is_between(5, 8)),
        ("age is 0", pl.col("age") == 0),
    ],
)
def test_a_segment_is_named_by_its_numbers_and_a_filter_gives_its_figures(said, group):
    before, after = trips(0, 4000), trips(1, 4000).with_columns(pl.col("delay") + 20 * group)
    [segment] = hedgerow.compare(before, after, target="delay").target.segments
    [condition] = segment.conditions
    assert str(condition) == said
    assert condition.degrees(after["age"]).tolist() == after.select(group).to_series().to_list()
    means = [table.filter(group)["delay"].mean() for table in (before, after)]
    assert [segment.before, segment.after] == pytest.approx(means)


def test_a_new_category_grew_and_did_not_change():
    is_new = pl.int_range(pl.len()) % 10 == 0
    after = trips(1).with_columns(
        pl.col("delay") + 20 * is_new,
        carrier=pl.when(is_new).then(pl.lit("z")).otherwise("carrier"),
    )
    target = hedgerow.compare(trips(0), after, target="delay").target
    [segment] = target.segments
    assert segment.has_grown and list(map(str, segment.conditions)) == ["carrier is z"]
    assert (segment.part, target.mix) == pytest.approx((1, 1), abs=0.1)


def test_growth_by_one_factor_is_said_to_be_in_proportion():
    after = trips(1).with_columns(pl.col("delay") * 1.5)
    assert "in proportion to the +" in str(hedgerow.compare(trips(0), after, target="delay"))


def test_a_drift_raises_no_alarm_but_is_named_in_the_headline(weather):
    temps = weather.select("temp", "humid")
    changes = hedgerow.compare(temps[:13_000], temps[13_000:])
    assert not changes.shifted and "temp drifted most: mean 49" in changes.headline


def test_the_target_has_its_means_and_an_interval_that_covers():
    covers = 0
    for seed in range(40):
        before, after = noise(300, 2, seed), noise(500, 2, seed + 99) + 0.5
        target = hedgerow.compare(before, after, target="n0").to_dict()["target"]
        assert (target["before"], target["after"]) == pytest.approx(
            (before["n0"].mean(), after["n0"].mean())
        )
        covers += target["change_low"] <= 0.5 <= target["change_high"]
    assert covers >= 35


def test_a_rate_is_that_of_the_rarer_class_or_of_the_named_one():
    before, after = (
        {"left": ["yes"] * n + ["no"] * (1000 - n), "x": [1, 2] * 500} for n in (100, 300)
    )
    assert (
        "where left is yes rose from 10.0% to 30.0%"
        in hedgerow.compare(before, after, target="left").headline
    )
    assert hedgerow.compare(before, after, target="left is no").target.after == pytest.approx(0.7)


def test_random_halves_show_nothing(census):
    alarms = 0
    for seed in range(20):
        rows = census.sample(6000, seed=seed, shuffle=True)
        changes = hedgerow.compare(rows[:3000], rows[3000:], target="federal_tax")
        alarms += bool(changes or changes.target.segments)
    assert alarms <= 1


def test_steady_tied_series_show_nothing():
    alarms = 0
    for seed in range(20):
        series = pl.DataFrame(lfilter([1], [1, -0.9], noise(4000, 4, seed).to_numpy(), axis=0))
        series = series.with_columns(y=pl.col("column_0") + pl.col("column_1"))
        alarms += bool(
            hedgerow.compare(series[:2000], series[2000:], target="y" if seed % 2 else None)
        )
    assert alarms <= 1


def test_the_largest_shift_comes_first_in_its_own_units_and_clocks_are_no_news():
    def period(month, seed):
        table = noise(2000, 3, seed).with_columns(
            month=month, stamp=(np.arange(2000) + 2000 * month) * 1.5
        )
        return table.with_columns(day=np.arange(2000) // 70 + 1 if month == 5 else 1)

    after = period(6, 1).with_columns(pl.col("n1") + 0.5, pl.col("n2") + 3)
    changes = hedgerow.compare(period(5, 0), after)
    assert shifted(changes) == ["n2", "n1"] and changes.headline.startswith(
        "n2 changed most: mean "
    )


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ([0], [1], "mean 0.0 -> 1.00"),
        ([None], [1, 2], "missing 100% -> 0%"),
        ([1, 2], None, "gone"),
        (None, [1, 2], "new"),
    ],
)
def test_constant_empty_absent_and_new_columns_change_too(before, after, said):
    def table(seed, cells):
        rows = noise(400, 2, seed)
        return (
            rows
            if cells is None
            else rows.with_columns(flag=pl.Series(cells * (400 // len(cells))))
        )

    tracker = Tracker()
    tracker.update(table(0, before))
    for changes in (
        tracker.update(table(1, after)),
        hedgerow.compare(table(0, before), table(1, after)),
    ):
        assert changes and shifted(changes) == ["flag"] and said in changes.headline


def test_a_rule_that_stopped_holding_is_listed_with_its_cause(weather):
    changes = hedgerow.compare(weather[:9000], weather[9000:14_000])
    [rule] = [own for own in changes.rules_changed if own.conclusion.column == "pressure"]
    assert (rule.change, rule.cause) == ("broken", "shift") and "pressure" in rule.shifted
    assert {"temp", "dewp"} <= set(shifted(changes))


def test_groups_of_one_table_are_like_two_tables(tmp_path):
    before, after = trips(0, 3000), trips(1, 3000, 0.6)
    both = pl.concat([before.with_columns(year=2020), after.with_columns(year=2021)])
    both.write_csv(path := tmp_path / "both.csv")
    expected = hedgerow.compare(before, after, target="delay")
    for changes in (
        hedgerow.compare(path, by="year", target="delay", **o) for o in ({}, {"memory": "1MB"})
    ):
        assert changes.headline == expected.headline and shifted(changes) == shifted(expected)
        assert "From year is 2020 (3,000 rows) to year is 2021" in str(changes)
    assert (
        hedgerow.compare(both, by="carrier", groups="A").change_set.names[0] == "carrier is not a"
    )
    with pytest.raises(HedgerowError, match="has 5 values"):
        hedgerow.compare(both, by="carrier")
    with pytest.raises(HedgerowError, match="two tables"):
        hedgerow.compare(both)


def test_baskets_are_compared_and_tracked():
    def baskets(seed, with_butter):
        held = np.random.default_rng(seed).random((2000, 4)) < 0.3
        held[:, 1] = held[:, 0] if with_butter else held[:, 1]
        return [
            [item for item, own in zip(["bread", "butter", "jam", "tea"], row, strict=True) if own]
            for row in held
        ]

    tracker = Tracker()
    tracker.update(baskets(0, True))
    for changes in (
        tracker.update(baskets(1, False)),
        hedgerow.compare(baskets(0, True), baskets(1, False)),
    ):
        rule = changes.rules_changed[0]
        assert not changes.shifted and {rule.conclusion.column, rule.conditions[0].column} == {
            "bread",
            "butter",
        }


def test_the_command_can_say_by_its_status_that_something_changed(tmp_path):
    trips(0, 2000).write_csv(tmp_path / "may.csv")
    trips(1, 2000, 0.6).write_csv(tmp_path / "june.csv")
    typed = "compare may.csv june.csv --target delay --exit-code --changes c.json --report c.html"
    done = run_process(*typed.split(), cwd=tmp_path)
    assert done.returncode == 3 and "From may.csv (2,000 rows) to june.csv" in done.stdout
    assert json.loads((tmp_path / "c.json").read_text())["target"]["segments"]
    assert run_process("compare", "may.csv", "may.csv", "--exit-code", cwd=tmp_path).returncode == 0


def test_a_long_tail_hides_no_segment_and_none_comes_twice():
    rng = np.random.default_rng(0)

    def month(scale):
        late = rng.lognormal(scale, 1.1, 12_000)
        noise = {f"n{k}": rng.normal(size=len(late)) for k in range(4)}
        return pl.DataFrame({"late": late, "y": late + rng.normal(0, 5, len(late)), **noise})

    segments = hedgerow.compare(month(2.0), month(2.4), target="y").to_dict()["target"]["segments"]
    assert segments[0]["cause"] == "mix" and "late" in str(segments[0]["if"])
    assert len({str(segment["if"]) for segment in segments}) == len(segments)
