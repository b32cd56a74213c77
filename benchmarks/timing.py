"""How the benchmarks measure: rivals in turns, the best of a few runs, and peaks in a child."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

import numpy as np


def seconds(*rivals: Callable[[], object], repeats: int = 3) -> list[float]:
    """Return each rival's best time. They take turns, so that other load slows all alike."""
    best = [np.inf] * len(rivals)
    for _ in range(repeats):
        for at, rival in enumerate(rivals):
            start = time.perf_counter()
            rival()
            best[at] = min(best[at], time.perf_counter() - start)
    return best


def peak_megabytes(call: Callable[[], object]) -> float:
    """Return the most that Python and NumPy held during a call. polars' own memory is not seen."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


class Process(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    notices: str


def process(*arguments: object, **environment: str) -> Process:
    """Run Python in a child, and return its time, its peak memory and what it printed."""
    # A child starts with its parent's peak, so a small process in between does the measuring.
    measurer = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    line = [sys.executable, "-S", "-c", measurer, sys.executable, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise RuntimeError(done.stderr)
    output, _, last = done.stdout.rstrip().rpartition("\n")
    elapsed, peak = map(float, last.split())
    unit = 1 if sys.platform == "darwin" else 1024
    return Process(elapsed, peak * unit / 1e6, output, done.stderr)


def command(*arguments: object, **environment: str) -> Process:
    """Run hedgerow's command in a child."""
    return process("-m", "hedgerow", *arguments, **environment)
