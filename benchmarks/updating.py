"""Updates: how good the words stay, and what a batch costs."""

import copy
from functools import partial
from pathlib import Path

import polars as pl

import hedgerow
from benchmarks.bench import Bench
from benchmarks.drawing import jittered, write_jittered
from benchmarks.quality import mutual_information
from benchmarks.timing import seconds


def against_a_fresh_fit(bench: Bench) -> None:
    print("Mutual information after 20 batches, over that of a fresh fit on all rows")
    for name in bench.some(["census", "bike", "weather"]):
        frame, tracker = bench.table(name), hedgerow.Tracker()
        batches = frame.iter_slices(-(-frame.height // 20))
        moves = sum(bool(tracker.update(batch).words_moved) for batch in batches)
        fresh = hedgerow.learn(frame)
        ratio = mutual_information(tracker.words, frame) / mutual_information(fresh, frame)
        print(f"  {bench.label(name):14} {ratio:.3f}, with words moving in {moves} batches")


def cost_of_a_batch(bench: Bench) -> None:
    census, late = bench.table("census"), bench.size(100, 6)
    for rows in bench.size((600, 5000), (600,)):
        tracker, before = hedgerow.Tracker(), {}
        for number in range(1, late + 1):
            if number in (5, late):
                before[number] = copy.copy(tracker)
            tracker.update(jittered(census, rows, number))
        batch = jittered(census, rows, 0)
        fifth, last = seconds(
            *(lambda t=t, b=batch: copy.copy(t).update(b) for t in before.values()), repeats=7
        )
        tracker.save(state := bench.scratch / f"{rows}.state")
        size = state.stat().st_size / 1e6
        print(
            f"Batches of {rows:,} rows: the {late}th takes {last / fifth:.2f} of the 5th; state "
            f"{size:.1f} MB"
        )


def against_learning_again(bench: Bench) -> None:
    census, folder, rows = bench.table("census"), bench.scratch, bench.size(5_000_000, 20_000)
    shifted = census.with_columns(pl.col("age_head") + 10)
    for suffix in (".csv", ".parquet"):
        old = write_jittered(census, rows, folder / f"old{suffix}")
        new = write_jittered(census.reverse(), rows // 100, folder / f"new{suffix}")
        moved = write_jittered(shifted, rows // 100, folder / f"moved{suffix}")

        def learn(*tables: Path, state: str) -> None:
            tracker = hedgerow.Tracker()
            tracker.update(list(tables))
            tracker.save(folder / state, force=True)

        def update(batch: Path) -> None:
            tracker = hedgerow.Tracker.load(folder / "old.state")
            tracker.update(batch)
            tracker.save(folder / "new.state", force=True)

        learn(old, state="old.state")
        learn_again = partial(learn, old, new, state="all.state")
        updates = partial(update, new), partial(update, moved)
        again, alike, unlike = seconds(learn_again, *updates, repeats=bench.size(15, 1))
        print(
            f"Adding 1% to {rows:,} rows ({suffix}): {alike:.3f} s, {again / alike:.1f} times as "
            f"fast as learning again; {again / unlike:.1f} if a column shifts and its words move"
        )


def main(bench: Bench) -> None:
    cost_of_a_batch(bench)
    against_learning_again(bench)
    against_a_fresh_fit(bench)
