"""Two kinds of process in which the libraries would crash or hang, and get a message instead."""

import os
import sys
from threading import Thread

from hedgerow.errors import HedgerowError

PATIENCE = 2.0
"""Seconds for a task that takes a millisecond, unless its threads are gone."""

LEAST_ADDRESS_SPACE = 1_500_000_000
"""Bytes that polars, NumPy and Numba reserve for their code and threads, though they use few."""

_unproven = False


def address_space() -> int | None:
    """Return the limit that `ulimit -v` sets, if there is one."""
    if sys.platform == "win32":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit


def check_address_space() -> None:
    if (limit := address_space()) is not None and limit < LEAST_ADDRESS_SPACE:
        raise HedgerowError(
            f"This process may address only {limit / 1e9:.1f} GB (ulimit -v), and the libraries "
            f"reserve {LEAST_ADDRESS_SPACE / 1e9:.1f} GB. Raise it, and set `memory` instead."
        )


def _note_fork() -> None:
    global _unproven
    _unproven = "polars" in sys.modules


def check_fork() -> None:
    """A fork lacks the threads that polars started in its parent, and would wait for them."""
    global _unproven
    if not _unproven:
        return
    probe = Thread(target=_use_polars_threads, daemon=True)
    probe.start()
    probe.join(PATIENCE)
    if probe.is_alive():
        raise HedgerowError(
            "This process was forked from one that had used polars, which cannot work here. "
            'Start workers by spawn, as in multiprocessing.get_context("spawn").Pool().'
        )
    _unproven = False


def _use_polars_threads() -> None:
    import polars as pl

    pl.LazyFrame({"a": [1, 2, 1]}).group_by("a").len().collect()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
