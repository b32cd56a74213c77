"""Which rows a state has seen, remembered without the rows.

Each file, query result or frame that was added leaves an `Entry`. A later table that starts or
ends with the rows of an entry has only its other rows added. If an entry's rows turn up in any
other way, they were edited or reordered, and nothing can tell the old from the new.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import islice
from zlib import crc32

import numpy as np
import polars as pl

from hedgerow.learning.fingerprint import Fingerprint, row_hashes
from hedgerow.model.cells import as_numbers

LANDMARKS = 64
"""Rows by whose hashes a table is recognised. They measure an overlap to within about a tenth."""
LEAST_DISTINCT = 16
"""A table of fewer different rows could start another table by chance."""
HEAD_ROWS, HEAD_COLUMNS = 20, 32
"""The corner of a table that shows it to be the same after a whole column has been rewritten."""
SOME, NEARLY_ALL = 0.25, 0.85
"""Shares of an entry's landmarks: more than unrelated rows would hold, and all but a few edits."""
MOST_ENTRIES, MOST_DETAILED = 10_000, 200
"""Entries that are kept, which is decades of daily files, and those that keep their landmarks."""


@dataclass(frozen=True)
class Trace:
    """What a pass learns of consecutive rows. Traces of consecutive parts combine."""

    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    landmarks: dict[int, int] = field(default_factory=dict)
    """The lowest row hashes (a bottom-k sketch), each with how many rows have it."""
    corner: dict[str, list[float]] = field(default_factory=dict)
    """The first cells of the first numeric columns."""
    sightings: dict[int, int] = field(default_factory=dict)
    """How many rows have each of the landmarks that were looked for."""

    @classmethod
    def of(cls, frame: pl.DataFrame, sought: np.ndarray) -> "Trace":
        hashes = row_hashes(frame)
        distinct, counts = np.unique(hashes >> np.uint64(16), return_counts=True)  # JSON-safe
        places = np.searchsorted(distinct, sought)
        places = places[places < len(distinct)]
        seen = places[np.isin(distinct[places], sought)]
        numeric = islice((cells for cells in frame if cells.dtype.is_numeric()), HEAD_COLUMNS)
        return cls(
            Fingerprint.of(hashes),
            dict(zip(distinct[:LANDMARKS].tolist(), counts[:LANDMARKS].tolist(), strict=True)),
            {cells.name: as_numbers(cells[:HEAD_ROWS]).tolist() for cells in numeric},
            dict(zip(distinct[seen].tolist(), counts[seen].tolist(), strict=True)),
        )

    @staticmethod
    def joined(traces: Iterable["Trace"]) -> "Trace":
        return reduce(Trace._then, traces, Trace())

    def _then(self, later: "Trace") -> "Trace":
        landmarks = sorted(_added(self.landmarks, later.landmarks).items())[:LANDMARKS]
        return Trace(
            self.fingerprint.then(later.fingerprint),
            dict(landmarks),
            {n: (self.corner.get(n, []) + own)[:HEAD_ROWS] for n, own in later.corner.items()},
            _added(self.sightings, later.sightings),
        )


def _added(ours: dict[int, int], theirs: dict[int, int]) -> dict[int, int]:
    return ours | {key: count + ours.get(key, 0) for key, count in theirs.items()}


def _head(corner: dict[str, list[float]]) -> list[int]:
    """Counters and constants start every table alike, so only unordered numbers count."""
    hashes = []
    for values in map(np.array, corner.values()):
        steps = np.diff(values[~np.isnan(values)])
        if len(np.unique(values)) > HEAD_ROWS // 2 and (steps < 0).any() and (steps > 0).any():
            hashes.append(crc32(values.astype("<f8").tobytes()))
    return hashes


@dataclass(frozen=True)
class Entry:
    """One file, query result or frame, as it was when it was added."""

    trace: Trace
    origin: str = ""
    """A digest of the file's path or of the query. A frame has none."""
    stamp: str = ""
    """A digest of the file's path, size and time, which spares reading it again."""
    head: Sequence[int] = ()
    """A hash of each column of the trace's corner."""

    @classmethod
    def of(cls, trace: Trace, origin: str, stamp: str) -> "Entry":
        return cls(trace, origin, stamp, _head(trace.corner))

    @property
    def rows(self) -> int:
        return self.trace.fingerprint.rows

    @property
    def is_distinctive(self) -> bool:
        """Whether its rows hardly repeat, so that meeting one again is no coincidence."""
        counts = list(self.trace.landmarks.values())
        return len(counts) >= LEAST_DISTINCT and counts.count(1) >= len(counts) - 1

    def share_in(self, trace: Trace) -> float:
        """Return the share of the landmarks that some rows hold, each at least as often."""
        found = [trace.sightings.get(key, 0) >= n for key, n in self.trace.landmarks.items()]
        return sum(found) / len(found) if found else 0.0


@dataclass(frozen=True)
class Ledger:
    """The entries, oldest first."""

    entries: tuple[Entry, ...] = ()

    @property
    def landmarks(self) -> np.ndarray:
        return np.unique(np.array([k for e in self.entries for k in e.trace.landmarks], np.uint64))

    def with_entries(self, new: Sequence[Entry]) -> "Ledger":
        """Add entries, in place of earlier ones for the same rows from the same origin."""
        new = [replace(e, trace=Trace(e.trace.fingerprint, e.trace.landmarks)) for e in new]
        latest = {(e.origin, e.trace.fingerprint): e for e in (*self.entries, *new)}
        kept = list(latest.values())[-MOST_ENTRIES:]
        brief = [
            replace(e, trace=Trace(e.trace.fingerprint), head=()) for e in kept[:-MOST_DETAILED]
        ]
        return Ledger((*brief, *kept[-MOST_DETAILED:]))

    def unseen(self, table: Entry, first: Callable[[int], Fingerprint]) -> range:
        """Return a table's rows without the known runs at its start and its end.

        `first(n)` gives the fingerprint of its first `n` rows, which may cost a read.
        """
        if any(entry.trace.fingerprint == table.trace.fingerprint for entry in self.entries):
            return range(0)
        candidates = [entry for entry in self.entries[-MOST_DETAILED:] if _may_be_in(entry, table)]
        start, stop = 0, table.rows
        while True:
            for entry in sorted(candidates, key=lambda entry: -entry.rows):
                run = entry.trace.fingerprint
                if run.rows > stop - start:
                    continue
                if first(start).then(run) == first(start + run.rows):
                    start += run.rows
                    break
                if first(stop - run.rows).then(run) == first(stop):
                    stop -= run.rows
                    break
            else:
                return range(start, stop)
            candidates.remove(entry)

    def is_altered_in(self, rest: Entry) -> bool:
        """Say whether rows that seem new are in fact known rows, edited or in another order."""
        if not rest.origin:  # frames are often drawn from one table on purpose
            return False
        own = [entry for entry in self.entries if entry.origin == rest.origin]
        if own and _is_edited(own[-1], rest):
            return True
        named = (entry for entry in self.entries if entry.origin and entry.is_distinctive)
        return any(entry.share_in(rest.trace) >= NEARLY_ALL for entry in named)


def _may_be_in(entry: Entry, table: Entry) -> bool:
    if not entry.trace.landmarks:  # only its fingerprint is known
        return entry.rows >= LEAST_DISTINCT
    same_origin = bool(entry.origin) and entry.origin == table.origin
    varied = len(entry.trace.landmarks) >= LEAST_DISTINCT
    return (same_origin or varied) and entry.share_in(table.trace) == 1


def _is_edited(earlier: Entry, now: Entry) -> bool:
    """Tell a file whose rows were edited from one that was written over with new rows."""
    head = earlier.head
    if head and len(set(head) & set(now.head)) >= len(head) / 2:
        return True
    return earlier.share_in(now.trace) >= (SOME if earlier.is_distinctive else NEARLY_ALL)
