"""Results to standard output; notices and progress to standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import click

from hedgerow import progress
from hedgerow.cli.flags import with_flags
from hedgerow.model.phrases import printable

PATIENCE = 0.7
"""Seconds of one step after which it gets a progress bar."""


def show(lines: Iterator[str]) -> None:
    """Print a result."""
    from hedgerow.report.text import Heading

    def styled(line: str) -> str:
        if isinstance(line, Heading):
            return click.style(printable(line), bold=True)
        return printable(line)

    while some := list(islice(lines, 1000)):
        click.echo("\n".join(map(styled, some)))


def notify(*notices: str) -> None:
    for notice in notices:
        click.echo(printable(with_flags(notice)), err=True)


@contextmanager
def watching() -> Iterator[None]:
    """Announce a first compile, and draw bars for long steps on a terminal."""
    from numba.core import event

    class FirstCompile(event.Listener):
        told = False

        def on_start(self, _: Any) -> None:
            if not self.told:
                self.told = True
                notify("Compiling kernels for this machine. It takes some seconds, once.")

        def on_end(self, _: Any) -> None:
            """Nothing more is worth saying."""

    if sys.stderr.isatty():
        progress.watcher.set(_with_bar)
    with event.install_listener("numba:compile", FirstCompile()):
        yield


def _with_bar(steps: Iterable[Any], label: str, total: int) -> Iterator[Any]:
    started, remaining = time.monotonic(), iter(steps)
    for done, step in enumerate(remaining, 1):
        yield step
        if time.monotonic() - started > PATIENCE and done < total:
            from rich.console import Console
            from rich.progress import track

            console = Console(stderr=True)
            progress.watcher.set(lambda inner, *_: inner)  # one bar at a time
            try:
                yield from track(remaining, label, total, done, console=console, transient=True)
            finally:
                progress.watcher.set(_with_bar)
