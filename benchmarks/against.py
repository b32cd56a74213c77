"""This tree against an earlier commit, in processes that take turns."""

import io
import json
import os
import pickle
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import polars as pl

from benchmarks import drawing, plain
from benchmarks.baskets import retail
from benchmarks.bench import Bench
from benchmarks.jobs import JOBS
from benchmarks.timing import process

ROOT = Path(__file__).resolve().parent.parent
LISTED = ["census", "weather", "adult", "bike", "diamonds", "flights", "loans", "spambase", "wine"]


def unpacked(commit: str, folder: Path) -> Path:
    """Return the source folder of a commit."""
    line = ["git", "archive", "--format=zip", "--end-of-options", commit, "src"]
    done = subprocess.run(line, cwd=ROOT, capture_output=True)
    if done.returncode:
        raise SystemExit(f"Cannot unpack {commit}: {done.stderr.decode().strip()}")
    zipfile.ZipFile(io.BytesIO(done.stdout)).extractall(folder)
    return folder / "src"


def inputs(bench: Bench, job: str) -> Iterator[tuple[str, pl.DataFrame | tuple[Any, ...]]]:
    """Give each of a job's labels, with a table or the arguments of `mine_degrees`."""
    if job == "mine_degrees":
        for case in bench.some(plain.CASES):
            degrees = plain.degrees_of(bench.table(case.table), case.levels)
            label = f"{bench.label(case.table)} {case.levels} {case.tnorm}"
            yield label, (*degrees, *case.thresholds)
    elif job == "wide":
        columns = bench.size(500, 20)
        yield f"{columns} columns of 500 rows", drawing.table(500, columns)[:, :columns]
    elif job == "workbook":
        yield "census", bench.table("census")
    elif job == "baskets":
        yield retail(bench)
    else:
        names = LISTED if job == "list" else ["census", "flights", "loans"]
        for name in bench.size(names, names[:1]):
            yield bench.label(name), bench.table(name)
        if job == "list" and not bench.quick:
            yield "a million rows like census's", drawing.jittered(bench.table("census"), 10**6, 0)


def stored(bench: Bench, given: pl.DataFrame | tuple[Any, ...], number: int) -> Path:
    if isinstance(given, pl.DataFrame):
        return bench.written(given, f"{number}.parquet")
    (path := bench.scratch / f"{number}.pickle").write_bytes(pickle.dumps(given))
    return path


def run(source: Path, job: str, files: list[Path]) -> list[dict[str, Any]]:
    """Return the figures for each file. The peak is that of the whole process."""
    path = os.pathsep.join(map(str, (source, ROOT)))
    done = process("-m", "benchmarks.jobs", job, *files, PYTHONPATH=path)
    printed = json.loads(done.output)
    assert Path(printed["source"]).is_relative_to(source), printed["source"]
    return [figures | {"megabytes": done.megabytes} for figures in printed["found"]]


def best(turns: list[list[dict[str, Any]]]) -> list[dict[str, Any]]:
    """Keep each file's least time and memory, since the first turn may have had to compile."""
    return [
        own[0] | {name: min(each[name] for each in own) for name in ("seconds", "megabytes")}
        for own in zip(*turns, strict=True)
    ]


def described(side: dict[str, Any]) -> str:
    return f"{side['seconds']:7.3f} s {side['rules']:8,} rules{' ' if side['complete'] else '*'}"


def main(bench: Bench) -> None:
    if not bench.against:
        print("Skipped, since --against names no commit.")
        return
    sources = unpacked(bench.against, bench.scratch), ROOT / "src"
    print(f"{bench.against}, this tree, and how many times as fast it is. * is incomplete.")
    for job in filter(bench.wants, JOBS):
        files = {
            label: stored(bench, given, at) for at, (label, given) in enumerate(inputs(bench, job))
        }
        turns = [
            [run(source, job, [*files.values()]) for source in sources]
            for _ in range(bench.size(2, 1))
        ]
        before, now = map(best, zip(*turns, strict=True))
        ratios = [old["seconds"] / new["seconds"] for old, new in zip(before, now, strict=True)]
        print(
            f"{job}: x{geometric_mean(ratios):.2f} (geometric mean). "
            f"Peak {before[0]['megabytes']:.0f} MB, now {now[0]['megabytes']:.0f} MB"
        )
        for label, old, new, ratio in zip(files, before, now, ratios, strict=True):
            print(f"  {label:36}{described(old)}{described(new)} x{ratio:.2f}")
