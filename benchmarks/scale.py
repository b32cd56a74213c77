"""Large tables: peak memory, growth with rows, the cost of streaming, and a second worker."""

import time
from functools import partial

import numpy as np
import polars as pl

import hedgerow
from benchmarks.baskets import retail
from benchmarks.bench import Bench, installed
from benchmarks.drawing import write_jittered
from benchmarks.timing import Process, command, seconds


def report(label: str, run: Process) -> None:
    lines = f"{run.output}\n{run.notices}".splitlines()
    notes = [line for line in lines if line.startswith(("Read the", "Incomplete"))]
    print(f"{label}: {run.seconds:.1f} s, peak {run.megabytes:.0f} MB.", *notes)


def streaming(bench: Bench) -> None:
    census = bench.table("census")
    sizes = bench.size({".parquet": 50_000_000, ".csv": 30_000_000}, {".csv": 20_000})
    for suffix, rows in sizes.items():
        small = write_jittered(census, rows // 10, bench.scratch / f"small{suffix}")
        large = write_jittered(census, rows, bench.scratch / f"large{suffix}")
        tenth, run = (command("mine", path, "--memory", "1GB") for path in (small, large))
        report(f"{rows:,} rows, {large.stat().st_size / 1e9:.1f} GB {suffix}, --memory 1GB", run)
        large.unlink()
        whole = command("mine", small, "--memory", "8GB")
        print(
            f"  That is {run.seconds / tenth.seconds:.1f} times the time of a tenth of the rows, "
            f"which streamed take {tenth.seconds / whole.seconds:.2f} times their "
            f"{whole.seconds:.1f} s in memory"
        )


def workers(bench: Bench) -> None:
    from distributed import Client, LocalCluster

    rows = bench.size(20_000_000, 20_000)
    path = write_jittered(bench.table("census"), rows, bench.scratch / "cluster.parquet")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    times = []
    for count in (1, 2):
        with (
            LocalCluster(
                n_workers=count,
                threads_per_worker=1,
                env={"POLARS_MAX_THREADS": "1"},
                scheduler_kwargs={"dashboard": False},
                silence_logs=40,
                **loopback,
            ) as cluster,
            Client(cluster) as client,
        ):
            mine = partial(hedgerow.mine, path, cluster=client)
            notice = mine().notices[-1]  # and the workers are warm
            started = time.process_time()
            times += seconds(mine, repeats=1)
            driving = time.process_time() - started
    print(f"{notice} The driver and the scheduler used {driving:.1f} s of CPU")
    print(f"{rows:,} rows on one worker: {times[0]:.1f} s; two are x{times[0] / times[1]:.2f}")


def wide_and_sparse(bench: Bench) -> None:
    rows, columns = bench.size((10_000, 1000), (500, 20))
    values = np.random.default_rng(0).normal(size=(rows, columns)).round(3)
    values[:, 1::2] += values[:, ::2]
    run = command("mine", bench.written(pl.DataFrame(values), "wide.parquet"), "--memory", "1GB")
    report(f"{rows:,} rows of {columns:,} columns, --memory 1GB", run)

    name, lines = retail(bench)
    copies = (lines.with_columns(pl.col("basket").cast(str) + f"-{k}") for k in range(10))
    for label, table in ((name, lines), ("Ten times its baskets", pl.concat(copies))):
        path = bench.written(table, "retail.parquet")
        report(label, command("mine", path, "--baskets", "basket,item,quantity"))


def main(bench: Bench) -> None:
    wide_and_sparse(bench)
    streaming(bench)
    if installed("distributed"):
        workers(bench)
