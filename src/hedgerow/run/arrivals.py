"""Find the rows of a batch that a state has not seen."""

from dataclasses import dataclass, field, replace
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.learning.fingerprint import Fingerprint
from hedgerow.learning.ledger import Entry, Ledger, Trace
from hedgerow.model.phrases import counted, listed
from hedgerow.run.table import Table
from hedgerow.run.view import Stretch
from hedgerow.tables import ReadOptions
from hedgerow.tables.parts import Part


def nothing_new() -> HedgerowError:
    return HedgerowError(
        "These rows were added before, so nothing was changed. "
        "To count them twice, use `force=True`."
    )


@dataclass
class Arrivals:
    """One batch, set against the ledger of those before it."""

    ledger: Ledger
    reading: ReadOptions
    skipped: list[str] = field(default_factory=list)
    """The files that hold no new row."""
    partly_seen: list[str] = field(default_factory=list)
    stamps: dict[Path, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._known_stamps = {entry.stamp for entry in self.ledger.entries}

    def has_file(self, path: Path) -> bool:
        """Say whether a file is, by its size and time, just as it was when it was added."""
        # A database's write-ahead log changes its rows and leaves its file alone.
        if self.reading.query is not None or not path.is_file():
            return False
        status = path.stat()
        self.stamps[path] = _digest(self._origin(path), status.st_size, status.st_mtime_ns)
        if is_known := self.stamps[path] in self._known_stamps:
            self.skipped.append(str(path))
        return is_known

    def keep_unseen(self, table: Table, old_columns: list[str]) -> tuple[list[Entry], Fingerprint]:
        """Narrow a table to its unseen rows. Return an entry for each part, and those rows' print.

        Rows are recognised by `old_columns`, so that a file may gain a column.
        """
        parts = table.by_part()
        every_column = list(table.view.names)
        tracer = _Tracer(table, old_columns or every_column, self.ledger.landmarks)
        traces = tracer.of_parts(parts)
        entries = list(map(self._entry, table.source.parts, traces))
        whole_batches = self._in_earlier_batches([entry.trace.fingerprint for entry in entries])
        kept, fresh = [], []
        for at, (part, entry) in enumerate(zip(table.source.parts, entries, strict=True)):
            rows = _PartRows(parts[at], traces[at], tracer)
            unseen = range(0)
            if at not in whole_batches:
                unseen = self.ledger.unseen(entry, cache(rows.first))
            if not unseen:
                self.skipped.append(part.name)
                continue
            rest = entry
            if len(unseen) < entry.rows:
                rest = Entry.of(rows.trace(unseen), entry.origin, "")
            if self.ledger.is_altered_in(rest):
                raise _altered(part.name)
            if rest.rows < entry.rows:
                self.partly_seen.append(f"{counted(entry.rows - rest.rows, 'row')} of {part.name}")
            kept += rows.stretches_of(unseen)
            fresh.append(rest.trace)
        if not kept:
            raise nothing_new()
        if old_columns and old_columns != every_column:
            traces = replace(tracer, columns=every_column).of_parts(parts)
            entries = list(map(self._entry, table.source.parts, traces))
        if self.skipped or self.partly_seen:
            table.keep(kept)
        return entries, Trace.joined(fresh).fingerprint

    @property
    def notices(self) -> list[str]:
        seen = [*self.partly_seen, *self.skipped]
        return [f"Skipped what the state already holds: {listed(seen, 5)}."] if seen else []

    def _entry(self, part: Part, traces: list[Trace]) -> Entry:
        stamp = self.stamps.get(part.path, "") if part.path else ""
        return Entry.of(Trace.joined(traces), self._origin(part.path), stamp)

    def _origin(self, path: Path | None) -> str:
        """Another sheet of a workbook, or another query, is another table."""
        sheet, query = self.reading.sheet, self.reading.query
        if query is not None:
            return _digest(query)
        return _digest(path.resolve(), sheet) if path else ""

    def _in_earlier_batches(self, parts: list[Fingerprint]) -> set[int]:
        """Find runs of parts that are known only together, as a batch that has no other trace."""
        bare = {
            entry.trace.fingerprint for entry in self.ledger.entries if not entry.trace.landmarks
        }
        longest, found = max((batch.rows for batch in bare), default=0), set[int]()
        for start in range(len(parts)):
            run = Fingerprint()
            for end in range(start, len(parts)):
                run = run.then(parts[end])
                if run.rows > longest:
                    break
                if run in bare:
                    found.update(range(start, end + 1))
        return found


@dataclass(frozen=True)
class _Tracer:
    """Passes that trace some columns of a table, and look out for known landmarks."""

    table: Table
    columns: list[str]
    sought: np.ndarray

    def of(self, stretches: list[Stretch]) -> list[Trace]:
        job = partial(_trace, self.sought)
        return list(
            self.table.each(job, "Looking for known rows", self.columns, stretches=stretches)
        )

    def of_parts(self, parts: list[list[Stretch]]) -> list[list[Trace]]:
        traces = iter(self.of([stretch for part in parts for stretch in part]))
        return [[next(traces) for _ in part] for part in parts]


@dataclass(frozen=True)
class _PartRows:
    """The rows of one part, by their numbers."""

    stretches: list[Stretch]
    traces: list[Trace]
    tracer: _Tracer

    def first(self, count: int) -> Fingerprint:
        return self.trace(range(count)).fingerprint

    def trace(self, rows: range) -> Trace:
        """Trace some rows, reading again only the stretches that they share with others."""
        traces = []
        for stretch, whole in self._overlapping(rows):
            if stretch.kept == slice(None):
                traces.append(whole)
            else:
                traces += self.tracer.of([stretch])
        return Trace.joined(traces)

    def stretches_of(self, rows: range) -> list[Stretch]:
        return [stretch for stretch, _ in self._overlapping(rows)]

    def _overlapping(self, rows: range) -> list[tuple[Stretch, Trace]]:
        found, offset = [], 0
        for stretch, trace in zip(self.stretches, self.traces, strict=True):
            height = trace.fingerprint.rows
            start, stop = max(rows.start - offset, 0), min(rows.stop - offset, height)
            if start < stop:
                kept = slice(None) if stop - start == height else slice(start, stop)
                found.append((Stretch(stretch.rows, kept), trace))
            offset += height
        return found


def _trace(sought: np.ndarray, frame: pl.DataFrame, _: int) -> Trace:
    return Trace.of(frame, sought)


def _digest(*facts: object) -> str:
    """A state needs to know a path or a query again, not to tell anyone what it was."""
    text = "\0".join(map(str, facts))
    return blake2b(text.encode(errors="backslashreplace"), digest_size=8).hexdigest()


def _altered(name: str) -> HedgerowError:
    return HedgerowError(
        f"{name} holds rows that were added before, but changed, removed or in another order, so "
        "its new rows cannot be told from the old. Nothing was changed. Give only the new rows, "
        "or learn again from the whole table. If all of its rows are new, use `force=True`."
    )
