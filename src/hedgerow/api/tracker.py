"""Keep words current as batches arrive, adding only the new rows."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, Unpack

from hedgerow.api.changes import Changes
from hedgerow.api.signatures import spelt_out
from hedgerow.api.words import Words
from hedgerow.errors import HedgerowError
from hedgerow.keywords import GivenWords, LearningKeywords, TableKeywords
from hedgerow.run import updating
from hedgerow.run.options import Options
from hedgerow.run.watching import watching
from hedgerow.storage.files import PathLike, destination
from hedgerow.storage.state_file import locked, read_state, write_state


class Tracker:
    """Words that follow a growing table. The first update learns, and later ones adapt.

    >>> tracker = Tracker()
    >>> _ = tracker.update({"x": list(range(100)) * 10})
    >>> [shift.column for shift in tracker.update({"x": list(range(50, 150)) * 10}).shifted]
    ['x']
    """

    @spelt_out
    def __init__(self, *, half_life: float | None = None, **options: Unpack[LearningKeywords]):
        """Start with no rows. The options say how every batch is read and learned from.

        `half_life` is the number of later rows after which a row counts half. By default nothing
        is forgotten.
        """
        self._options = Options.of(options)
        self._state = updating.empty_state(self._options, half_life)
        self._stored: dict[Path, str] = {}
        """The state files that were read or written, each with its revision then."""
        self._inputs: tuple[Path, ...] = ()
        self._lock = threading.Lock()

    @property
    def rows(self) -> int:
        """How many rows have been added."""
        return self._state.knowledge.survey.rows

    @property
    def words(self) -> Words:
        """The words as they stand."""
        self._check_started()
        return Words(self._state.knowledge.words, (*self._inputs, *self._stored))

    @spelt_out
    def update(
        self,
        table: object,
        *,
        words: GivenWords | None = None,
        force: bool = False,
        **options: Unpack[TableKeywords],
    ) -> Changes:
        """Add a table's unseen rows, and say what changed. If it fails, nothing is changed.

        The table may be the same folder, growing file or query as last time: rows that were added
        before are skipped. With `force`, every row is added. `words` replaces the words of some
        columns, to rename, edit or lock them.
        """
        with self._lock:
            given = self._options.for_batch(options, words, is_first=not self.rows)
            self._state, changes, self._inputs = updating.update(self._state, table, given, force)
        return Changes(changes, (*self._inputs, *self._stored))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the state. Only `force` replaces another file, or an update saved meanwhile."""
        target = destination(path, self._inputs)
        self._check_started()
        with self._lock, locked(target):
            if not force and target.exists() and target.stat().st_size:
                self._check_own(target)
            knowledge = watching(self._state.knowledge, self._options.resources)
            self._state = replace(self._state, knowledge=knowledge)
            write_state(self._state, target)
            self._stored[target.resolve()] = self._state.revision

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a state file."""
        tracker, source = cls(), Path(path).expanduser()
        tracker._state = read_state(source)
        tracker._stored[source.resolve()] = tracker._state.revision
        return tracker

    @classmethod
    @contextmanager
    def editing(cls, path: PathLike) -> Iterator[Self]:
        """Load a state file and save it afterwards, while other editors wait their turn."""
        source = Path(path).expanduser()
        with locked(source) if source.is_file() else nullcontext():
            tracker = cls.load(source)
            yield tracker
            tracker.save(source)

    def _check_started(self) -> None:
        if not self.rows:
            raise HedgerowError("The tracker has no words yet. Update it with a first batch.")

    def _check_own(self, target: Path) -> None:
        if (revision := self._stored.get(target.resolve())) is None:
            raise HedgerowError(
                f"{target} exists, and this tracker did not come from it. Add rows to it with "
                "Tracker.editing, or replace it with `force=True`."
            )
        if read_state(target).revision != revision:
            raise HedgerowError(
                f"{target} was updated since this tracker read it, and saving would lose that "
                "update. Load it again and repeat yours, or use Tracker.editing."
            )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def __repr__(self) -> str:
        return f"Tracker(method={self._state.knowledge.settings.method!r}, rows={self.rows})"
