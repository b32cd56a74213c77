"""Who does the work, and in how much memory: threads here, or the workers of a Dask cluster."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from hedgerow.api.options import whole
from hedgerow.errors import HedgerowError
from hedgerow.progress import track

PROCESS_BYTES = 350 << 20
"""What Python takes, with polars and the kernels loaded, before any row is read."""
CONNECT_SECONDS = 5

_UNITS = {
    "": 1,
    "k": 1e3,
    "m": 1e6,
    "g": 1e9,
    "t": 1e12,
    "ki": 2**10,
    "mi": 2**20,
    "gi": 2**30,
    "ti": 2**40,
}
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Resources:
    """What a run may use."""

    threads: int | None = None
    memory: str | int | None = None
    cluster: Any = None
    """A Dask scheduler's address, or a `distributed.Client`."""

    def __post_init__(self) -> None:
        whole("threads", self.threads, 1, 1024)
        if self.memory is not None:
            object.__setattr__(self, "memory", _bytes(self.memory))

    @property
    def working_bytes(self) -> int:
        """The memory left for rows and itemsets."""
        limit = int(self.memory or _default_memory())
        return max(limit - PROCESS_BYTES, limit // 4)


def _bytes(size: str | int) -> int:
    match = re.fullmatch(r"(\d+\.?\d*) *([kmgt]i?|)b?", str(size).strip().lower())
    if not match or (count := float(match[1]) * _UNITS[match[2]]) < 1e5:
        raise HedgerowError(f"--memory takes a size such as 800MB or 4GB, not {size!r}.")
    return int(count)


@cache
def _default_memory() -> int:
    """Return half of the machine's memory, or of its container's."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits) // 2


@dataclass(frozen=True)
class Workers:
    """An executor, and how many tasks it runs at once."""

    executor: Executor
    count: int
    remote: bool = False
    queued: int = 1
    """Tasks that wait for each worker, so that it is never idle."""

    def map(self, task: Callable[[Any], Any], parts: Sequence[Any], label: str) -> Iterator[Any]:
        """Give each part's result in order, with only a few in memory at a time."""
        return iter(track(self._results(task, parts), label, len(parts)))

    def scan(self, blocks: Sequence[Any]) -> Callable[[Callable[[Any], Any], str], Iterator[Any]]:
        """Return `map` over fixed parts."""
        return lambda task, label: self.map(task, blocks, label)

    def at_most(self, count: int) -> "Workers":
        """Return the same workers, with no more than so many at work at once."""
        return replace(self, count=count, queued=0) if count < self.count else self

    def _results(self, task: Callable[[Any], Any], parts: Sequence[Any]) -> Iterator[Any]:
        if len(parts) == 1 and not self.remote:
            yield task(parts[0])
            return
        waiting: deque[Future[Any]] = deque()
        for part in parts:
            waiting.append(self.executor.submit(partial(task, part)))
            if len(waiting) >= (1 + self.queued) * self.count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def hired(resources: Resources) -> Iterator[Workers]:
    """Give workers for one run. On the way out, tasks that have not started are dropped."""
    if resources.cluster is not None:
        with _cluster(resources.cluster) as workers:
            yield workers
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = resources.threads or cores or 1
    executor = ThreadPoolExecutor(count)
    try:
        yield Workers(executor, count)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _cluster(cluster: Any) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError:
        raise HedgerowError("--cluster needs Dask: install hedgerow's `cluster` extra.") from None
    lost = distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError
    with ExitStack() as stack:
        try:
            client = cluster
            if not isinstance(cluster, distributed.Client):
                client = distributed.Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)
                stack.callback(client.close)
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise HedgerowError(
                f"Cannot reach a Dask scheduler with workers at {cluster}: {error}. Check the "
                "address, and that `dask scheduler` and `dask worker` are running."
            ) from None
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)
        try:
            yield Workers(executor, sum(client.nthreads().values()), remote=True, queued=3)
        except (*lost, CancelledError) as error:
            raise HedgerowError(
                f"The cluster at {cluster} stopped before the work was done: {error!r}. "
                "Check its scheduler and its workers' memory, and run again."
            ) from None
