"""The same folder, file or query, given again and again, adds each row once."""

import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from tabletop import noise

from hedgerow import HedgerowError, Tracker
from hedgerow.storage import state_file

ROWS = noise(2400, 2).with_columns(
    shop=pl.Series(np.random.default_rng(1).choice(["a", "b"], 2400))
)
in_memory_or_not = pytest.mark.parametrize("memory", [None, "0.1MB"])


@pytest.fixture
def add(tmp_path_factory):
    """Update a state on disk, as a monthly job does, and return the tracker and the changes."""
    state = tmp_path_factory.mktemp("state") / "s"

    def add(table, **options):
        tracker = Tracker.load(state) if state.exists() else Tracker()
        changes = tracker.update(table, **options)
        tracker.save(state)
        return tracker, changes

    add.state = state
    return add


def holds_exactly(tracker, rows):
    summary = tracker.words.summaries["n0"]
    assert tracker.rows == rows.height
    assert summary.values @ summary.counts == pytest.approx(rows["n0"].sum())


@in_memory_or_not
def test_a_folder_that_gains_files(add, tmp_path, memory):
    ROWS[:800].write_csv(tmp_path / "jan.csv")
    add(tmp_path, memory=memory)
    ROWS[800:1600].write_parquet(tmp_path / "feb.parquet")
    _, changes = add(tmp_path, memory=memory)
    assert changes.rows == 800 and "jan.csv" in changes.notices[0]
    with pytest.raises(HedgerowError, match="added before"):
        add(tmp_path, memory=memory)

    (tmp_path / "jan.csv").rename(tmp_path / "2024-01.csv")
    os.utime(tmp_path / "feb.parquet", (0, 0))
    ROWS[1600:].write_csv(tmp_path / "apr.csv")
    holds_exactly(add(tmp_path, memory=memory)[0], ROWS)


@in_memory_or_not
@pytest.mark.parametrize("write", [pl.DataFrame.write_csv, pl.DataFrame.write_parquet])
@pytest.mark.parametrize("newest_first", [False, True])
def test_a_file_that_grows(add, tmp_path, memory, write, newest_first):
    for rows in (2000, 2100, 2400):
        write(ROWS[:rows].reverse() if newest_first else ROWS[:rows], tmp_path / "log")
        tracker, changes = add(tmp_path / "log", memory=memory)
    holds_exactly(tracker, ROWS)
    assert changes.rows == 300 and "2,100 rows of" in changes.notices[0]


def test_a_growing_file_of_few_different_rows(add, tmp_path):
    answers = ROWS.select(pl.col("n0", "n1") > 0)
    for rows in (300, 400):
        answers[:rows].write_csv(tmp_path / "answers.csv")
        tracker, _ = add(tmp_path / "answers.csv")
    assert tracker.rows == 400


def test_a_frame_or_a_query_that_grows(add, tmp_path):
    add(ROWS[:500])
    add(ROWS[500:900])
    holds_exactly(add(ROWS[:1000].to_pandas())[0], ROWS[:1000])
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        for start, stop in ((0, 1500), (1500, 2400)):
            ROWS[start:stop].to_pandas().to_sql("t", connection, index=False, if_exists="append")
            tracker, _ = add(tmp_path / "shop.db", query="SELECT * FROM t")
    holds_exactly(tracker, ROWS)


def test_a_growing_file_may_gain_a_column(add, tmp_path):
    ROWS[:900].drop("n1").write_csv(tmp_path / "log.csv")
    add(tmp_path / "log.csv")
    for rows in (1500, 2400):
        ROWS[:rows].write_csv(tmp_path / "log.csv")
        tracker, _ = add(tmp_path / "log.csv")
    holds_exactly(tracker, ROWS)


EDITS = {
    "one cell": lambda t: t.with_columns(t["n0"].clone().scatter(700, 9.5)),
    "one row deleted": lambda t: pl.concat([t[:5], t[6:]]),
    "sorted": lambda t: t.sort("n1"),
    "cut short": lambda t: t[:1500],
    "oldest dropped": lambda t: t[400:],
    "a column in other units": lambda t: t.with_columns(pl.col("n0") * 1000),
}


@in_memory_or_not
@pytest.mark.parametrize("edit", EDITS)
def test_a_file_whose_old_rows_changed_is_refused(add, tmp_path, edit, memory):
    ROWS[:2000].write_csv(tmp_path / "log.csv")
    add(tmp_path / "log.csv")
    before = add.state.read_bytes()
    EDITS[edit](ROWS).write_csv(tmp_path / "log.csv")
    with pytest.raises(HedgerowError, match=r"log\.csv holds rows that were added before, but"):
        add(tmp_path / "log.csv", memory=memory)
    assert add.state.read_bytes() == before
    assert add(tmp_path / "log.csv", force=True)[1].rows == EDITS[edit](ROWS).height


def test_a_corrected_copy_under_another_name_is_refused(add, tmp_path):
    ROWS.write_csv(tmp_path / "jan.csv")
    add(tmp_path)
    EDITS["one cell"](ROWS).write_csv(tmp_path / "jan fixed.csv")
    with pytest.raises(HedgerowError, match=r"jan fixed\.csv holds rows"):
        add(tmp_path)


@pytest.mark.parametrize("decimals", [0, 9])
def test_a_file_written_over_with_new_rows_is_new(add, tmp_path, decimals):
    for rows in ROWS.with_columns((pl.col("n0", "n1") * 3).round(decimals)).iter_slices(400):
        rows.with_row_index("line").write_csv(tmp_path / "export.csv")
        tracker, _ = add(tmp_path / "export.csv")
    assert tracker.rows == 2400


def test_a_state_with_no_ledger_knows_its_batches(add, tmp_path):
    """As the first release wrote them: one fingerprint for all the files of a batch."""
    ROWS[:500].write_csv(tmp_path / "1.csv")
    ROWS[500:900].write_csv(tmp_path / "2.csv")
    add(tmp_path)
    ROWS[900:1500].write_csv(tmp_path / "3.csv")
    add(tmp_path / "3.csv")
    state = state_file.read_state(add.state)
    state_file.write_state(replace(state, ledger=state_file._ledger_of(state.batches)), add.state)
    ROWS[900:].write_csv(tmp_path / "3.csv")
    holds_exactly(add(tmp_path)[0], ROWS)


def test_a_moved_folder_is_the_same_folder(add, tmp_path):
    (tmp_path / "old").mkdir()
    ROWS[:800].write_csv(tmp_path / "old" / "a.csv")
    add(tmp_path / "old")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    ROWS[800:].write_csv(tmp_path / "new" / "b.csv")
    holds_exactly(add(tmp_path / "new")[0], ROWS)
