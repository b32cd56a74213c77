"""Who does the work: threads here, or the workers of a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

from hedgerow.errors import HedgerowError
from hedgerow.progress import track
from hedgerow.run.resources import Resources

CONNECT_SECONDS = 5
"""For a scheduler to answer. Its first worker gets six times as long, since it may be starting."""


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
        results = self._results(task, parts)
        # Arrays that came over the network cannot be added to in place.
        return iter(track(map(deepcopy, results) if self.remote else results, label, len(parts)))

    def scan(self, blocks: Sequence[Any]) -> Callable[[Callable[[Any], Any], str], Iterator[Any]]:
        """Return `map` over fixed parts."""
        return lambda task, label: self.map(task, blocks, label)

    def in_threads(self, task: Callable[..., Any], *arguments: Iterable[Any]) -> Iterator[Any]:
        """Like `map`, for tasks on what this process holds."""
        return map(task, *arguments) if self.remote else self.executor.map(task, *arguments)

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


class _OneBlasThread:
    """Keeps NumPy's own threads from competing with the workers, until the last run has ended."""

    def __init__(self) -> None:
        self._lock, self._runs = Lock(), 0

    @cached_property
    def _pools(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._runs:
                self._limit = self._pools.limit(limits=1, user_api="blas")
            self._runs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                self._limit.restore_original_limits()


ONE_BLAS_THREAD = _OneBlasThread()


@contextmanager
def hired(resources: Resources) -> Iterator[Workers]:
    """Give workers for one run. On the way out, tasks that have not started are dropped."""
    if resources.cluster is not None:
        with _cluster(resources.cluster) as workers:
            yield workers
        return
    count = resources.thread_count
    executor = ThreadPoolExecutor(count)
    try:
        with ONE_BLAS_THREAD:
            yield Workers(executor, count)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _cluster(cluster: Any) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError:
        raise HedgerowError('`cluster` needs Dask: in a clone, pip install ".[cluster]".') from None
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
