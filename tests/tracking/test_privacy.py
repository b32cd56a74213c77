"""What is stored or pickled holds no more than the job needs."""

import pickle
import struct
import zipfile
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from tabletop import noise

import hedgerow
from hedgerow import Tracker
from hedgerow.learning.survey import Survey
from hedgerow.sklearn import FuzzyDiscretizer, RuleFeatures
from hedgerow.storage import state_file

FIRST_ID = 730_000_001


def people(rows, start=0):
    numbers = np.arange(start, start + rows)
    return noise(rows, 2, start).with_columns(
        email=pl.Series([f"secret{number}@example.org" for number in numbers]),
        employer=pl.lit("Secret & Sons"),
        diagnosis=pl.Series(["secret flu", "secret gout"] * (rows // 2)),
        patient_id=FIRST_ID + numbers,
        n1=pl.col("n0") + pl.col("n1"),
    )


def assert_no_secret(content):
    assert b"secret" not in content.lower()
    for number in (FIRST_ID, FIRST_ID + 7):
        forms = struct.pack("<d", number), struct.pack("<q", number), str(number).encode()
        assert not any(form in content for form in forms)


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_no_cell_of_an_unused_column_is_kept(tmp_path):
    tracker = Tracker(exclude="diagnosis")
    for rows, start in ((300, 0), (2, 300), (300, 302)):
        tracker.update(people(rows, start))
        tracker.save(tmp_path / "s")
        assert_no_secret(unzipped(tmp_path / "s") + pickle.dumps(tracker))
        tracker = Tracker.load(tmp_path / "s")
    assert set(tracker.words.left_out) == {"email", "employer", "patient_id"}


def test_an_older_state_loses_such_cells_when_it_is_saved(tmp_path):
    table, tracker = people(300).drop("diagnosis"), Tracker()
    tracker.update(table)
    tracker.save(tmp_path / "s")
    state = state_file.read_state(tmp_path / "s")
    whole = replace(state.knowledge, survey=Survey.of(table, [0]))
    state_file.write_state(replace(state, knowledge=whole), tmp_path / "s")
    assert b"secret7@" in unzipped(tmp_path / "s")
    with Tracker.editing(tmp_path / "s"):
        pass
    assert_no_secret(unzipped(tmp_path / "s"))


def test_a_sealed_column_still_comes_into_use(tmp_path):
    tracker = Tracker()
    for seed, shop in enumerate(["north", "north", "south", "north"]):
        tracker.update(noise(100, 1, seed).with_columns(shop=pl.lit(shop)))
        assert ("shop" in tracker.words.columns) == (seed > 1)
    assert {term.name: term.share for term in tracker.words["shop"].terms} == {
        "south": 0.25,
        "north": 0.75,
    }


@pytest.mark.parametrize(
    "fit",
    [
        lambda X: FuzzyDiscretizer().fit(X),
        lambda X: FuzzyDiscretizer().fit(X, X["n0"] > 0).partial_fit(X),
        lambda X: RuleFeatures().fit(X, X["n0"] * 1),
        hedgerow.mine,
        hedgerow.learn,
    ],
)
def test_a_pickle_holds_no_row(fit):
    X = people(300).drop("diagnosis", "patient_id")
    content = pickle.dumps(fit(X))
    assert b"secret" not in content.lower()
    assert not any(struct.pack("<d", value) in content for value in [*X["n0"], *X["n1"]])
