"""What every method promises."""

import numpy as np
import polars as pl
import pytest
from tabletop import AB, fixed

import hedgerow
from hedgerow.learning.methods import METHODS

pytestmark = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(scope="module")
def table(weather):
    return weather["origin", "temp", "dewp", "wind_gust", "precip"][::5]


def learn(table, method, **options):
    return hedgerow.learn(table, method=method, generations=20, **options)


def test_words_are_well_formed_and_survive_a_file(method, table, tmp_path):
    words = learn(table, method)
    assert list(words.columns) == table.columns
    for partition in words.columns.values():
        assert len(set(partition.names)) == len(partition.terms) > 1
        assert (partition.points[:, :-1] <= partition.points[:, 1:]).all()
        for level in {term.level for term in partition.terms}:
            tops = [
                p[1]
                for p, t in zip(partition.points, partition.terms, strict=True)
                if t.level == level
            ]
            assert tops == sorted(tops)
    words.save(tmp_path / "words.json")
    assert hedgerow.Words.load(tmp_path / "words.json").columns == words.columns


def test_the_seed_decides_and_the_order_of_columns_does_not(method, table):
    assert learn(table, method).columns == learn(table[:, ::-1], method).columns


def test_given_words_are_kept(method, table):
    words = learn(table, method, words=fixed("temp"))
    assert words["temp"] == hedgerow.Words.load(fixed("temp"))["temp"]


def test_awkward_columns(method):
    rng = np.random.default_rng(0)
    awkward = {
        "rare": [0.0] * 98 + [1.0, 5.0],
        "tiny": rng.random(100) * 1e-12,
        "offset": 1e12 + rng.integers(0, 50, 100),
        "negative": -rng.lognormal(0, 5, 100),
        "gaps": [1.5, 2.5, 9.0, 4.0, 7.5] + [None] * 95,
    }
    words = learn(AB.with_columns(pl.DataFrame(awkward)), method)
    found = words.degrees(AB.with_columns(pl.DataFrame(awkward))).fill_null(0).to_numpy()
    assert len(words.columns) == 8 and ((found >= 0) & (found <= 1)).all()


@pytest.mark.parametrize("terms", [2, 3, 7])
def test_any_number_of_terms(method, table, terms):
    if method.startswith("hedge"):
        with pytest.raises(hedgerow.HedgerowError, match="terms"):
            learn(table, method, terms=terms)
    else:
        assert len(learn(table, method, terms=terms)["temp"].terms) == terms


def test_it_mines_for_a_target(method, table):
    rules = hedgerow.mine(table, method=method, generations=20, target="dewp", independent=True)
    assert {rule["then"]["column"] for rule in rules} == {"dewp"}


def test_saving_between_batches_changes_nothing(method, table, tmp_path):
    straight = hedgerow.Tracker(method=method, generations=20, independent=True)
    straight.update(table[:1500])
    for batch in table[1500:].iter_slices(1500):
        straight.save(tmp_path / "state")
        reloaded = hedgerow.Tracker.load(tmp_path / "state")
        changes = straight.update(batch)
        assert reloaded.update(batch).to_dict() == changes.to_dict()
        assert reloaded.words.columns == straight.words.columns
        assert "temp" in [shift.column for shift in changes.shifted]
