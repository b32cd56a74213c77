"""Large tables: peak memory, growth with rows, the cost of streaming, and a second worker."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from distributed import Client, LocalCluster

import hedgerow
from benchmarks.timing import Process, process, seconds, write_jittered


def mined(*arguments: object) -> Process:
    return process("-m", "hedgerow", "mine", *arguments)


def report(label: str, run: Process) -> None:
    notes = [
        line for line in run.output.splitlines() if line.startswith(("Read the", "Incomplete"))
    ]
    print(f"{label}: {run.seconds:.1f} s, peak {run.megabytes:.0f} MB.", *notes)


def streaming(census: pl.DataFrame, folder: Path) -> None:
    for suffix, rows in ((".parquet", 50_000_000), (".csv", 30_000_000)):
        small, large = (
            write_jittered(census, n, folder / f"{n}{suffix}") for n in (rows // 10, rows)
        )
        runs = [mined(path, "--memory", "1GB") for path in (small, large)]
        report(
            f"{rows:,} rows, {large.stat().st_size / 1e9:.1f} GB {suffix}, --memory 1GB", runs[1]
        )
        large.unlink()
        whole = mined(small, "--memory", "8GB")
        print(
            f"  That is {runs[1].seconds / runs[0].seconds:.1f} times the time of a tenth of the "
            f"rows, which "
            f"streamed take {runs[0].seconds / whole.seconds:.2f} times their {whole.seconds:.1f} "
            f"s in memory"
        )


def workers(path: Path) -> None:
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
            times += seconds(partial(hedgerow.mine, path, cluster=client), repeats=2)
            started = time.process_time()
            notice = hedgerow.mine(path, cluster=client).notices[-1]
            driving = time.process_time() - started
    print(f"{notice} The driver and the scheduler used {driving:.1f} s of CPU")
    print(
        f"20,000,000 rows on one worker: {times[0]:.1f} s; two are {times[0] / times[1]:.2f} "
        f"times as fast"
    )


def wide_and_sparse(data: Path, folder: Path) -> None:
    values = np.random.default_rng(0).normal(size=(10_000, 1000)).round(3)
    values[:, 1::2] += values[:, ::2]
    pl.DataFrame(values).write_parquet(wide := folder / "wide.parquet")
    report("10,000 rows of 1,000 columns, --memory 1GB", mined(wide, "--memory", "1GB"))

    retail = pl.read_parquet(data / "online_retail.parquet")["InvoiceNo", "StockCode", "Quantity"]
    copies = (retail.with_columns(pl.col("InvoiceNo") + f"-{k}") for k in range(10))
    pl.concat(copies).write_parquet(tenfold := folder / "retail.parquet")
    for label, path in (
        ("online_retail", data / "online_retail.parquet"),
        ("Ten times its baskets", tenfold),
    ):
        report(label, mined(path, "--baskets", ",".join(retail.columns)))


def main(data: Path) -> None:
    census = pl.read_csv(data / "census.csv")
    with tempfile.TemporaryDirectory() as name:
        wide_and_sparse(data, folder := Path(name))
        streaming(census, folder)
        workers(write_jittered(census, 20_000_000, folder / "cluster.parquet"))
