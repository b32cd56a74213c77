"""Dask DataFrames. No step of the user's graph runs more than once a pass."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import product
from threading import Lock
from typing import Any

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.cells import as_text
from hedgerow.tables import frames
from hedgerow.tables.files import Scratch
from hedgerow.tables.parts import Part, RawRows, Wanted, cause
from hedgerow.tables.spool import Spool
from hedgerow.tables.values import as_frame


@dataclass(frozen=True)
class DaskTask:
    """One partition that any thread or worker can compute by itself."""

    task: Any
    number: int

    def compute(self) -> tuple[pl.DataFrame, frozenset[str]]:
        with _computing(f"partition {self.number} of the Dask DataFrame"):
            computed = self.task.compute(scheduler="synchronous")
        return as_frame(frames.data_columns(computed, []))

    def load(self, wanted: Wanted) -> RawRows:
        frame = self.compute()[0][list(wanted)]
        return RawRows(frame, lambda row: f"row {row + 1} of partition {self.number}")


def open_dask(table: Any, scratch: Scratch, notices: list[str]) -> Part:
    with _computing("the Dask DataFrame"):
        partitions = table.to_delayed()
        holder = _holder(table)
        if holder is None and not _share_work(partitions):
            return _open_in_place(table, partitions, notices)
        spool = Spool(frames.NAME, scratch)
        if client := holder or _default_client():
            _fetch(client.compute(partitions), spool)
        else:
            _compute_here(partitions, spool)
    return spool.part(notices)


def _holder(table: Any) -> Any:
    """Return the client whose workers hold some of the table, as after `persist`."""
    distributed = sys.modules.get("distributed")
    futures = distributed.futures_of(table) if distributed else []
    return futures[0].client if futures else None


def _default_client() -> Any:
    with suppress(KeyError, ValueError):
        return sys.modules["distributed"].default_client()
    return None


def _share_work(partitions: Sequence[Any]) -> bool:
    """Whether one step feeds several partitions, as in a merge or a sort."""
    from dask.optimization import cull

    graph = dict(partitions[0].dask)  # They all carry the whole graph.
    taken: set[object] = set()
    for partition in partitions:
        steps, _ = cull(graph, partition.key)
        if not taken.isdisjoint(steps):
            return True
        taken.update(steps)
    return False


def _fetch(futures: Sequence[Any], spool: Spool) -> None:
    for number, future in enumerate(futures):
        spool.put(number, frames.data_columns(future.result(), []))


def _compute_here(partitions: Sequence[Any], spool: Spool) -> None:
    """Hand over each partition as soon as it is ready, so that Dask can let go of it."""
    import dask

    turn = Lock()

    def put(number: int, partition: Any) -> None:
        with turn:
            spool.put(number, frames.data_columns(partition, []))

    puts = [dask.delayed(put, pure=False)(*numbered) for numbered in enumerate(partitions)]
    dask.compute(*puts, scheduler="threads")


def _open_in_place(table: Any, partitions: Sequence[Any], notices: list[str]) -> Part:
    """Judge the table by its first, middle and last partitions."""
    from dask.dataframe.utils import make_meta

    tasks = [DaskTask(task, number) for number, task in enumerate(partitions)]
    empty = frames.data_columns(make_meta(table), notices)
    ends = dict.fromkeys((0, len(tasks) // 2, len(tasks) - 1))
    size, samples, mixed = 0, [], set[str]()
    for number in ends:
        frame, mixed_here = tasks[number].compute()
        size += frames.frame_bytes(frame) * len(tasks) // len(ends)
        samples.append(frames.thinned(frame))
        mixed |= mixed_here
    types = {}
    for name, dtype in frames.declared(samples[0]).items():
        if empty[name].dtype != pl.Null or dtype.is_nested():
            types[name] = dtype
    # Python objects may have another type in each partition, so they are judged as text.
    sample: dict[str, list[str]] = {name: [] for name in empty if name not in types}
    for name, frame in product(sample, samples):
        sample[name] += as_text(frame[name].alias("")).drop_nulls().to_list()
        if frame[name].dtype not in (pl.String, pl.Null):
            mixed.add(name)
    # Unsampled partitions may hold rows even if these do not.
    size = size or len(tasks) - len(ends)
    part = Part(frames.NAME, list(empty), sample, size, lambda _: tasks, types, typed=True)
    return replace(part, mixed=frozenset(mixed), sampled_rows=sum(map(len, samples)))


@contextmanager
def _computing(what: str) -> Iterator[None]:
    try:
        yield
    except HedgerowError:
        raise
    except Exception as error:  # The steps are the user's own code.
        raise HedgerowError(
            f"Cannot compute {what}: {cause(error)}. Check the steps that make it."
        ) from error
