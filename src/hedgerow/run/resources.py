"""How many threads and how much memory a run may use."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from hedgerow.errors import HedgerowError
from hedgerow.process import LEAST_ADDRESS_SPACE, address_space
from hedgerow.run.checks import whole

PROCESS_BYTES = 350 << 20
"""What Python takes, with polars and the kernels loaded, before any row is read."""

_UNITS = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
_UNITS |= {"ki": 2**10, "mi": 2**20, "gi": 2**30, "ti": 2**40}
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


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
    def thread_count(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.threads or cores or 1

    @property
    def working_bytes(self) -> int:
        """The memory left for rows and itemsets."""
        limit = int(self.memory or default_memory())
        return max(limit - PROCESS_BYTES, limit // 4)


def _bytes(size: str | int) -> int:
    match = re.fullmatch(r"(\d+\.?\d*) *([kmgt]i?|)b?", str(size).strip().lower())
    if not match or (count := float(match[1]) * _UNITS[match[2]]) < 1e5:
        raise HedgerowError(f"`memory` takes a size such as 800MB or 4GB, not {size!r}.")
    return int(count)


@cache
def default_memory() -> int:
    """Return half of the machine's memory, or of what a container, Slurm or systemd allows."""
    import psutil

    limits = [psutil.virtual_memory().total]
    if addressable := address_space():
        limits.append(max(addressable - LEAST_ADDRESS_SPACE, PROCESS_BYTES))
    for path in _limit_files():
        with suppress(OSError, ValueError):  # a group without a limit says "max"
            limits.append(int(path.read_text()))
    return min(limits) // 2


def _limit_files() -> Iterator[Path]:
    """Give the limits of the process's own control group and of those above it: cgroups(7)."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        own = PurePosixPath(path.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                yield from (_GROUPS / group / name for name in ("memory.max", "memory.high"))
            elif "memory" in controllers.split(","):
                yield _GROUPS / "memory" / group / "memory.limit_in_bytes"
