"""How often an update makes up a change."""

import hedgerow
from benchmarks.bench import Bench


def main(bench: Bench) -> None:
    seeds = bench.size(100, 2)
    sizes = bench.size([(500, 500), (2000, 10_000), (20_000, 3000)], [(500, 500)])
    print(f"Seeds, of {seeds}, in which a batch from the same distribution reports no change")
    for name in ("census", "weather"):
        frame = bench.table(name)
        for history, batch in sizes:
            quiet = 0
            for seed in range(seeds):
                rows = frame.sample(history + batch, shuffle=True, seed=seed)
                tracker = hedgerow.Tracker()
                tracker.update(rows[:history])
                quiet += not tracker.update(rows[history:])
            print(f"  {name:8}{history:7,} + {batch:6,} rows: {quiet}")
