"""Long work announces its steps here, and whoever watches draws them."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Step = TypeVar("Step")

watcher: ContextVar[Callable[[Iterable[Any], str, int], Iterable[Any]]] = ContextVar("watcher")


def track(steps: Iterable[Step], label: str, total: int) -> Iterable[Step]:
    """Pass `steps` through the current watcher, if there is one."""
    watch = watcher.get(None)
    return watch(steps, label, total) if watch else steps
