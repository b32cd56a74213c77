"""Updates: how good the words stay, how often a change is made up, and what a batch costs."""

import copy
import tempfile
from pathlib import Path

import polars as pl

import hedgerow
from benchmarks.quality import SEEDS, mutual_information
from benchmarks.timing import jittered, seconds, write_jittered


def against_a_fresh_fit(data: Path) -> None:
    print("Mutual information after 20 batches, over that of a fresh fit on all rows")
    for name in ("census.csv", "bike_hour.csv", "weather.csv"):
        frame, tracker = hedgerow.read_table(data / name), hedgerow.Tracker()
        batches = frame.iter_slices(-(-frame.height // 20))
        moves = sum(bool(tracker.update(batch).words_moved) for batch in batches)
        fresh = hedgerow.learn(frame)
        ratio = mutual_information(tracker.words, frame) / mutual_information(fresh, frame)
        print(f"  {name:14} {ratio:.3f}, with words moving in {moves} batches")


def false_alarms(data: Path) -> None:
    print(f"Seeds, of {SEEDS}, in which a batch from the same distribution reports no change")
    for name in ("census.csv", "weather.csv"):
        frame, quiet = hedgerow.read_table(data / name), {}
        for history, batch in ((500, 500), (2000, 10_000), (20_000, 3000)):
            quiet[history, batch] = 0
            for seed in range(SEEDS):
                rows, tracker = (
                    frame.sample(history + batch, shuffle=True, seed=seed),
                    hedgerow.Tracker(),
                )
                tracker.update(rows[:history])
                quiet[history, batch] += not tracker.update(rows[history:])
        print(f"  {name:12}" + "; ".join(f"{h:,} + {b:,} rows: {n}" for (h, b), n in quiet.items()))


def cost_of_a_batch(census: pl.DataFrame, folder: Path) -> None:
    for rows in (600, 5000):
        tracker, before = hedgerow.Tracker(), {}
        for number in range(1, 101):
            if number in (5, 100):
                before[number] = copy.copy(tracker)
            tracker.update(jittered(census, rows, number))
        batch = jittered(census, rows, 0)
        fifth, last = seconds(
            *(lambda t=t, b=batch: copy.copy(t).update(b) for t in before.values()), repeats=7
        )
        tracker.save(state := folder / f"{rows}.state")
        size = state.stat().st_size / 1e6
        print(
            f"Batches of {rows:,} rows: the 100th takes {last / fifth:.2f} of the 5th; state "
            f"{size:.1f} MB"
        )


def against_learning_again(census: pl.DataFrame, folder: Path) -> None:
    for suffix in (".csv", ".parquet"):
        old = write_jittered(census, 5_000_000, folder / f"old{suffix}")
        new = write_jittered(census.reverse(), 50_000, folder / f"new{suffix}")

        def learn(*tables: Path, state: str) -> None:
            tracker = hedgerow.Tracker()
            tracker.update(list(tables))
            tracker.save(folder / state, force=True)

        def update(new: Path = new) -> None:
            tracker = hedgerow.Tracker.load(folder / "old.state")
            tracker.update(new)
            tracker.save(folder / "new.state", force=True)

        learn(old, state="old.state")
        again, adding = seconds(lambda o=old, n=new: learn(o, n, state="all.state"), update)
        print(
            f"Adding 1% to 5 million rows ({suffix}): {adding:.3f} s, {again / adding:.1f} times "
            f"as fast as learning again"
        )


def main(data: Path) -> None:
    census = pl.read_csv(data / "census.csv")
    with tempfile.TemporaryDirectory() as folder:
        cost_of_a_batch(census, Path(folder))
        against_learning_again(census, Path(folder))
    against_a_fresh_fit(data)
    false_alarms(data)
