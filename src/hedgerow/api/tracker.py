"""Keep words current as batches arrive, reading only the new rows."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from math import inf
from numbers import Real
from pathlib import Path
from typing import Any, Self

from hedgerow.api.drift import compare, watching
from hedgerow.api.opening import Opened, check_usable, load_words, opened
from hedgerow.api.options import Scope, settings_of, split, texts
from hedgerow.api.results import Changes, Words, public
from hedgerow.api.table import Table
from hedgerow.api.workers import Resources
from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.task import Settings
from hedgerow.model.phrases import listed
from hedgerow.model.words import Vocabulary
from hedgerow.storage.files import PathLike, destination
from hedgerow.storage.state_file import Choices, State, locked, read_state, write_state
from hedgerow.tables import ReadOptions

REMEMBERED_BATCHES = 10_000
LEAST_FADE = 1e-6
"""However short the half-life, a batch leaves the history this much weight."""


class Tracker:
    """Words that follow a growing table. The first update learns, and later ones adapt.

    `half_life` is the number of later rows after which a row counts half; by default nothing is
    forgotten. The other keywords are those of `learn`.

    >>> tracker = Tracker()
    >>> _ = tracker.update({"x": list(range(100)) * 10})
    >>> [shift.column for shift in tracker.update({"x": list(range(50, 150)) * 10}).shifted]
    ['x']
    """

    def __init__(self, *, words: Any = None, half_life: float | None = None, **options: Any):
        reading, learning, scope, using = split(options, ReadOptions, Settings, Scope, Resources)
        if half_life is not None and not (
            isinstance(half_life, Real) and 1 <= float(half_life) < inf
        ):
            raise HedgerowError(f"--half-life takes a number of rows from 1 up, not {half_life!r}.")
        self._state = State(Knowledge(settings_of(learning)), half_life and float(half_life))
        self._first = learning | scope
        self._options, self._given = reading | using, load_words(words)
        self._stored: dict[Path, str] = {}
        self._inputs: tuple[Path, ...] = ()
        self._lock = threading.Lock()

    @property
    def rows(self) -> int:
        """How many rows have been seen."""
        return self._state.knowledge.survey.rows

    @property
    def words(self) -> Words:
        """The words as they stand."""
        self._check_started()
        return public(Words, self._state.knowledge.words, (*self._inputs, *self._stored))

    def _check_started(self) -> None:
        if not self.rows:
            raise HedgerowError("The tracker has no words yet. Update it with a first batch.")

    def update(
        self, table: Any, *, words: Any = None, force: bool = False, **options: Any
    ) -> Changes:
        """Add a batch, and say what changed. If it fails, the tracker is as it was.

        `words` replaces the words of some columns, to rename, edit or lock them. A batch that was
        added before is refused, unless `force` is set.
        """
        split(options, ReadOptions, Resources)
        options = self._options | {
            key: value for key, value in options.items() if value is not None
        }
        if options.get("baskets"):
            raise HedgerowError("Baskets cannot be tracked. Mine each period's baskets instead.")
        with self._lock, self._opened(table, load_words(words), options) as (run, old):
            assert isinstance(run.table, Table)
            batch = run.table.survey(old.knowledge, fingerprinted=True)
            if (fingerprint := str(batch.fingerprint)) in old.batches and not force:
                raise HedgerowError(
                    "These rows were added before, so nothing was changed. "
                    "To count them twice, use --force."
                )
            fade = max(0.5 ** (batch.rows / (old.half_life or inf)), LEAST_FADE)
            knowledge, changes = compare(old.knowledge, batch, fade, run.resources)
            check_usable(knowledge.words)
            batches = (*old.batches, fingerprint)[-REMEMBERED_BATCHES:]
            self._state, self._inputs = (
                replace(old, knowledge=knowledge, batches=batches),
                run.inputs,
            )
        changes = replace(changes, notices=(*run.table.notices, *run.notices, *changes.notices))
        return public(Changes, changes, (*run.inputs, *self._stored))

    @contextmanager
    def _opened(
        self, table: Any, words: Vocabulary, options: dict[str, Any]
    ) -> Iterator[tuple[Opened, State]]:
        """Open a batch as the earlier ones were, and give the state with the user's latest say."""
        knowledge, choices = self._state.knowledge, self._state.choices
        codes = {
            name: list(dict.fromkeys([*getattr(choices, name), *texts(options.get(name, ()))]))
            for name in ("missing", "not_missing")
        }
        if not self.rows:
            words = replace(words, columns=self._given.columns | words.columns)
        later = {"weight": knowledge.settings.weight, "decimal": choices.decimal}
        keywords = (later if self.rows else self._first) | options | codes
        known = [*knowledge.survey.columns, *knowledge.survey.unusable, *choices.ignored]
        with opened(table, words, keywords, known=known, tracked=knowledge.words.columns) as run:
            assert isinstance(run.table, Table)
            names = run.table.view.names
            if not self.rows:
                knowledge, used = run.knowledge, set(names.values())
                choices = Choices(
                    decimal=run.reading.decimal,
                    ignored=[name for name in run.table.source.columns if name not in used],
                    only=list(names) if keywords.get("include") else [],
                )
            choices = replace(choices, missing=codes["missing"], not_missing=codes["not_missing"])
            # Words for a column that this batch lacks wait for one that has it.
            given = {name: own for name, own in words.columns.items() if choices.wants(name)}
            given.pop(knowledge.settings.weight or "", None)
            knowledge = knowledge.with_words(given)
            run.table.view = view = run.table.view.only(list(filter(choices.wants, names)))
            if self.rows and not set(view.names) & set(knowledge.words.columns):
                tracked = listed(knowledge.words.columns)
                raise HedgerowError(f"The batch has none of the tracked columns: {tracked}.")
            yield run, replace(self._state, knowledge=knowledge, choices=choices)

    def save(self, path: PathLike) -> None:
        """Write the state. It will not undo an update that someone saved there in the meantime."""
        target = destination(path, self._inputs)
        self._check_started()
        with self._lock, locked(target):
            last = self._stored.get(target.resolve())
            if last and target.exists() and read_state(target).revision != last:
                raise HedgerowError(
                    f"{target} was updated since this tracker read it, and saving would lose that "
                    "update. Load it again and repeat yours, or use Tracker.editing."
                )
            resources = Resources(**split(self._options, Resources, ReadOptions)[0])
            self._state = replace(self._state, knowledge=watching(self._state.knowledge, resources))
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

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def __repr__(self) -> str:
        return f"Tracker(method={self._state.knowledge.settings.method!r}, rows={self.rows})"
