import numpy as np
import polars as pl
import pytest
from tabletop import AB, noise
from twins import mutual_information

import hedgerow
from hedgerow import HedgerowError, Tracker
from hedgerow.learning.methods import tuned
from hedgerow.run import drift

STEPS = np.tile(np.arange(1, 101), 10)


def tracking(table, **options):
    tracker = Tracker(**options)
    tracker.update(table)
    return tracker


def shifted(changes):
    return [shift.column for shift in changes.shifted]


def rule_changes(changes):
    return {str(rule): rule.change for rule in changes.rules_changed}


def linked(seed, slope=1.0, rows=4000):
    table = noise(rows, 4, seed).rename({"n0": "x"})
    return table.with_columns(y=slope * pl.col("x") + 0.5 * pl.col("n1")).drop("n1")


def test_the_same_rows_change_nothing():
    changes = tracking({"x": STEPS, "y": STEPS}).update({"x": STEPS, "y": STEPS}, force=True)
    assert not changes and "Nothing changed" in repr(changes)


def test_a_shift_breaks_no_rule():
    changes = tracking({"x": STEPS, "y": STEPS}).update({"x": STEPS + 100, "y": STEPS + 100})
    assert shifted(changes) == ["x", "y"] and changes.words_moved
    assert all(rule.cause == "shift" for rule in changes.rules_changed)


def test_a_broken_rule_is_no_shift():
    changes = tracking({"x": STEPS, "y": STEPS}).update({"x": STEPS, "y": 101 - STEPS})
    assert not changes.shifted and sorted(rule_changes(changes).values()) == ["broken", "new"]
    assert all(rule.cause == "tie" and rule.alike for rule in changes.rules_changed)
    assert {"id", "if", "then", "change"} <= set(changes.to_dict()["rules_changed"][0])


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [(1, 0, "broken"), (0, 1, "new"), (1.5, 0.5, "weaker"), (0.4, 1.5, "stronger")],
)
def test_each_kind_of_rule_change(before, after, change):
    old, new = (
        linked(seed, slope).with_columns(pl.col("y") / np.hypot(slope, 0.5))
        for seed, slope in enumerate([before, after])
    )
    changes = tracking(old).update(new)
    kinds = {
        rule.change
        for rule in changes.rules_changed
        if rule.conclusion.column in "xy"
        and (rule.confidence_after > rule.confidence_before) == (after > before)
    }
    assert kinds == {change} and not changes.shifted


def test_a_shift_of_one_column_is_only_that(census):
    older = census[30_000:40_000].with_columns(pl.col("age_head") + 10)
    changes = tracking(census[:30_000]).update(older)
    assert shifted(changes) == ["age_head"] and all(
        r.cause == "shift" for r in changes.rules_changed
    )


@pytest.mark.parametrize(("history", "batch"), [(500, 500), (10_000, 5000)])
def test_a_resample_reports_no_change(census, history, batch):
    for seed in range(8):
        rows = census.sample(history + batch, seed=seed, shuffle=True)
        assert not tracking(rows[:history]).update(rows[history:])


def test_a_small_batch_is_too_small_to_tell(census):
    changes = tracking(census[:5000]).update(census[5000:5020])
    assert changes.too_small and "too small to tell" in changes.notices[-1]


def test_an_update_that_adds_little_runs_no_search(census, monkeypatch):
    tracker = tracking(census[:50_000])
    monkeypatch.setattr(tuned, "_search", None)
    assert not tracker.update(census[50_000:51_000]) and tracker.rows == 51_000


@pytest.mark.parametrize(
    ("batch", "options", "is_weighed"),
    [
        (linked(1, rows=1500), {}, False),
        (linked(1, rows=3000), {}, True),
        (linked(1, rows=1500), {"target": "y"}, True),
        (linked(1, rows=1500).with_columns(pl.col("n2") + 1), {}, True),
        (linked(1, slope=-1, rows=1500), {}, True),
    ],
    ids=["small and alike", "large", "a target", "a shift", "a broken rule"],
)
def test_dependence_is_measured_whenever_it_can_matter(batch, options, is_weighed, monkeypatch):
    tracker, passes = tracking(linked(0, rows=20_000), **options), []
    monkeypatch.setattr(drift, "with_inflation", lambda _, own, __: passes.append(own) or own)
    tracker.update(batch)
    assert len(passes) == is_weighed


def test_copies_in_a_small_batch_make_no_rule_though_no_column_shifts():
    history, rng = noise(40_000, 4, 0), np.random.default_rng(0)
    ranks = (np.arange(50) + 0.5) / 50
    few = pl.DataFrame({c.name: rng.permutation(np.quantile(c, ranks)) for c in history})
    batch = few[rng.permutation(np.tile(np.arange(50), 60))]
    at_face_value = tracking(history, independent=True).update(batch)
    assert at_face_value.rules_changed and not at_face_value.shifted
    assert not tracking(history).update(batch)


def test_words_follow_the_seasons_as_well_as_a_fresh_fit(weather):
    table, tracker = weather["temp", "dewp", "humid"], Tracker()
    for batch in table.iter_slices(1306):
        tracker.update(batch)

    def information(words):
        degrees = words.degrees(table).fill_null(0)
        temp, dewp, humid = (
            degrees.select(pl.col(f"^{n} is.*$")).to_numpy() for n in table.columns
        )
        return sum(
            mutual_information(*pair) for pair in [(temp, dewp), (temp, humid), (dewp, humid)]
        )

    assert information(tracker.words) >= 0.97 * information(hedgerow.learn(table))


def test_a_half_life_forgets():
    trackers = [tracking(linked(0), half_life=half_life) for half_life in (None, 1000)]
    for tracker in trackers:
        for seed in (1, 2):
            tracker.update(linked(seed).with_columns(pl.col("x") + 100))
    remembering, forgetting = (tracker.words["x"].ramps[1, 0] for tracker in trackers)
    assert remembering < 50 < forgetting


def test_locked_words_never_move():
    terms = [
        {"name": "low", "points": [None, None, 20, 45]},
        {"name": "medium", "points": [20, 45, 45, 70]},
        {"name": "high", "points": [45, 70, None, None]},
    ]
    first, second = np.random.default_rng(0).uniform(15, 80, (2, 2, 500))
    locked = {"format": 1, "columns": {"age": {"locked": True, "terms": terms}}}
    tracker = tracking({"age": first[0], "pay": first[1]}, words=locked)
    row = {"age": [32.5], "pay": [1]}
    assert tracker.words.degrees(row).row(0)[:3] == (0.5, 0.5, 0)
    changes = tracker.update({"age": second[0] + 100, "pay": second[1] + 100})
    assert tracker.words.degrees(row).row(0)[:3] == (0.5, 0.5, 0)
    assert {word.column for word in changes.words_moved} == {"pay"}


def test_renamed_words_keep_their_names_when_they_move():
    tracker = tracking(linked(0))
    edited = tracker.words.to_dict()
    for term, name in zip(edited["columns"]["x"]["terms"], "abcd", strict=True):
        term["name"] = name
    changes = tracker.update(linked(1).with_columns(pl.col("x") + 9), words=edited)
    assert tracker.words["x"].names == list("abcd")
    assert ("x", "d") in [(word.column, word.term) for word in changes.words_moved]


def test_a_constant_column_comes_into_use_when_it_varies():
    tracker = Tracker()
    assert "Left out z: constant." in tracker.update(AB.with_columns(z=0)).notices
    changes = tracker.update(AB.with_columns(z=pl.col("b")))
    assert "z" in tracker.words.columns and "Now in use: z." in changes.notices


def test_columns_match_by_name(weather):
    tracker = tracking(weather[::2], exclude="pressure")
    batch = weather[1::2].drop("humid").with_columns(fresh=pl.col("temp") * 2)
    batch = batch.with_columns(pl.col("origin").replace("JFK", "TEB"))[:, ::-1].rename(str.upper)
    changes = tracker.update(batch)
    assert shifted(changes) == ["humid", "FRESH", "origin"]
    assert "FRESH" in tracker.words.columns and "pressure" not in tracker.words.columns
    assert tracker.words["origin"].names[-1] == "TEB"
    assert "gone" in changes.shifted[0].summary and "new: TEB" in changes.shifted[2].summary


def test_missing_codes_and_forced_categories_hold_for_later_batches(tmp_path):
    tracker = tracking(
        {"x": [1.5, 2.5, -200] * 9, "k": [1, 2, 3] * 9}, missing=-200, categories="k"
    )
    tracker.save(tmp_path / "state")
    tracker = Tracker.load(tmp_path / "state")
    tracker.update({"x": [2.5, 1.5, -200] * 9, "k": [3, 2, 1] * 9})
    assert tracker.words.summaries["x"].low == 1.5 and tracker.words["k"].names == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (AB, "added before"),
        (
            AB.with_columns(a=pl.lit("text")),
            "'a' held numbers, and in this batch it holds categories",
        ),
        ({"other": [1, 2]}, "none of the tracked columns"),
        (AB.with_columns(a=pl.date(2020, 1, 1)), "it holds dates or times"),
    ],
)
def test_a_refused_batch_changes_nothing(batch, message):
    tracker = tracking(AB)
    with pytest.raises(HedgerowError, match=message):
        tracker.update(batch)
    assert tracker.rows == 100
