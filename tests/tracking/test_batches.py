"""Batches as they really come: small, incomplete, and not quite like the first."""

import numpy as np
import polars as pl
import pytest
from tabletop import THREE_WORDS, noise

from hedgerow import HedgerowError, Tracker
from hedgerow.sklearn import FuzzyDiscretizer


def fed(*batches, **options):
    tracker = Tracker(**options)
    return tracker, [tracker.update(batch) for batch in batches]


def test_a_known_category_is_never_a_missing_cell_or_a_number():
    first = pl.DataFrame({"region": ["NA", "EU", "AS"] * 20, "code": ["01", "2", "A"] * 20})
    tracker, _ = fed(first, first[:1])
    tallies = tracker.words.summaries
    assert (tallies["region"].counts["na"], tallies["code"].counts["01"]) == (21, 21)
    words = FuzzyDiscretizer().fit(first)
    assert words.transform(first[:1]).tolist() == words.transform(first)[:1].tolist()


def test_categories_that_became_numbers_are_refused():
    with pytest.raises(HedgerowError, match="held categories, and in this batch it holds numbers"):
        fed({"k": ["a", "b"] * 9}, {"k": [1.5, 2.5]})


def test_given_words_stay_until_their_column_shifts_and_then_keep_their_names():
    terms = [
        {"name": "cheap", "points": [None, None, 1, 2]},
        {"name": "dear", "points": [1, 2, None, None]},
    ]
    words = {"columns": {"n0": {"terms": terms}}}
    tracker, changes = fed(noise(900, 2), noise(900, 2, 1), words=words)
    assert not changes[1]
    tracker.update(noise(9000, 2, 2).with_columns(pl.col("n0") + 50))
    assert tracker.words["n0"].names == ["cheap", "dear"] and tracker.words["n0"].ramps[1, 1] > 2


def test_locked_words_wait_for_their_column(tmp_path):
    locked = {"locked": True, "terms": THREE_WORDS}
    tracker, _ = fed(noise(99, 1), words={"columns": {"n0": locked, "n1": locked}})
    tracker.save(tmp_path / "state")
    tracker = Tracker.load(tmp_path / "state")
    tracker.update(noise(99, 2, 1))
    assert tracker.words["n1"].locked and tracker.words["n1"].names == ["low", "medium", "high"]


@pytest.mark.parametrize("count", [20, 100])
def test_a_shift_among_many_categories(count):
    rng = np.random.default_rng(0)
    codes = [rng.integers(count, size=3000) for _ in range(2)] + [
        rng.integers(count // 2, size=3000) * 2
    ]
    _, changes = fed(*({"k": [f"c{code:02}" for code in some]} for some in codes))
    assert [len(change.shifted) for change in changes] == [0, 0, 1]


@pytest.mark.parametrize("seed", range(3))
def test_a_new_mix_of_rows_changes_no_rule(seed):
    rng = np.random.default_rng(seed)

    def mixed(shares):
        kind = rng.choice(3, 3000, p=shares)
        return {"kind": np.array(list("abc"))[kind], "y": 2 * kind + rng.normal(size=3000)}

    changes = fed(mixed([0.34, 0.33, 0.33]), mixed([0.7, 0.2, 0.1]))[1][1]
    assert len(changes.shifted) == 2 and not changes.rules_changed


def test_a_rule_that_breaks_during_a_shift_is_still_seen():
    old, new = noise(4000, 2), noise(4000, 2, 1)
    changes = fed(old.with_columns(n1=pl.col("n0") + pl.col("n1") / 2), new + 0.5)[1][1]
    assert changes.shifted and "broken" in {rule.change for rule in changes.rules_changed}


@pytest.mark.parametrize("method", ["tuned", "inc-chc", "gap-clusters"])
def test_a_sensor_sticks_and_its_past_is_forgotten(method):
    stuck = [{"n0": [1.0] * rows} for rows in range(301, 305)]
    tracker, _ = fed(noise(300, 1), *stuck, half_life=10, method=method)
    assert len(tracker.words["n0"].terms) > 1


def test_an_id_stays_an_id_and_a_new_column_is_news_once():
    batches = [noise(500, 1 + bool(k), k).with_row_index("row", 501 * k) for k in range(4)]
    tracker, changes = fed(*batches, half_life=5000)
    assert tracker.words.left_out == {"row": "an id"}
    assert [bool(own) for own in changes] == [False, True, False, False]


def test_an_unused_column_may_change_its_kind():
    batches = noise(99, 1).with_columns(k=0), noise(99, 1, 1).with_columns(k=pl.lit("text"))
    assert fed(*batches)[0].rows == 198


def test_the_decimal_mark_is_remembered(tmp_path):
    for name, cells in {"a": ["1,5", "2,25"] * 9, "b": ["1,250", "3,125"]}.items():
        pl.DataFrame({"x": cells, "k": "a"}).write_csv(tmp_path / f"{name}.csv")
    fed(tmp_path / "a.csv", decimal="comma")[0].save(tmp_path / "state")
    with Tracker.editing(tmp_path / "state") as tracker:
        tracker.update(tmp_path / "b.csv")
    assert tracker.words.summaries["x"].high == 3.125
