"""Keep words current as batches arrive, reading only the new rows."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from hedgerow.api.drift import check_kinds, compare, watching
from hedgerow.api.opening import check_usable, load_words, opened
from hedgerow.api.options import Scope, settings_of, split, texts
from hedgerow.api.results import Changes, Words, public
from hedgerow.api.table import Table
from hedgerow.api.workers import Resources
from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.task import Settings
from hedgerow.model.phrases import listed
from hedgerow.storage.files import PathLike, destination
from hedgerow.storage.state_file import State, locked, read_state, write_state
from hedgerow.tables import ReadOptions

REMEMBERED_BATCHES = 10_000
_LASTING = ("missing", "not_missing")
"""Reading options that say what the data means, and so hold for every later batch."""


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
            isinstance(half_life, int | float) and 1 <= half_life < 1e300
        ):
            raise HedgerowError(f"--half-life takes a number of rows from 1 up, not {half_life!r}.")
        self._state = State(Knowledge(settings_of(learning)), half_life)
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
        if not self.rows:
            raise HedgerowError("The tracker has no words yet. Update it with a first batch.")
        return public(Words, self._state.knowledge.words, (*self._inputs, *self._stored))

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
        with self._lock:
            state, changes, inputs = self._updated(table, load_words(words), force, options)
            self._state, self._inputs = state, inputs
        return public(Changes, changes, (*inputs, *self._stored))

    def _updated(self, table: Any, words: Any, force: bool, options: dict[str, Any]) -> tuple:
        state, old = self._state, self._state.knowledge
        lasting = {
            name: list(dict.fromkeys([*state.options.get(name, ()), *texts(options.get(name, ()))]))
            for name in _LASTING
        }
        if self.rows:
            keywords = {"weight": old.settings.weight}
            known = [*old.survey.columns, *old.survey.unusable, *state.options["ignored"]]
        else:
            keywords, known = self._first, []
            words = replace(words, columns=self._given.columns | words.columns)
        with opened(table, words, keywords | options | lasting, known=known) as run:
            assert isinstance(run.table, Table)
            view, given = run.table.view, run.knowledge.words.columns
            if self.rows:
                old = old.with_words(given)
                remembered = {name: state.options[name] for name in ("ignored", "only", "text")}
                only, ignored = remembered["only"], remembered["ignored"]
                view = view.only(
                    [n for n in view.names if n not in ignored and (n in only or not only)]
                )
                run.table.view = replace(view, text=view.text | set(remembered["text"]))
                if not set(view.names) & set(old.words.columns):
                    raise HedgerowError(
                        f"The batch has none of the tracked columns: {listed(old.words.columns)}."
                    )
            else:
                old, seen = run.knowledge, set(view.names.values())
                remembered = {
                    "ignored": [name for name in run.table.source.columns if name not in seen],
                    "only": list(view.names) if keywords.get("include") else [],
                    "text": sorted({*view.text, *texts(options.get("categories", ()))}),
                }
            batch = run.table.survey(old, fingerprinted=True)
            if (fingerprint := str(batch.fingerprint)) in state.batches and not force:
                raise HedgerowError(
                    "These rows were added before, so nothing was changed. "
                    "To count them twice, use --force."
                )
            check_kinds(old, batch)
            fade = max(0.5 ** (batch.rows / (state.half_life or float("inf"))), 1e-6)
            new, changes = compare(old, batch, fade, run.resources)
            check_usable(new.words)
            notices = (*run.table.notices, *run.notices, *changes.notices)
        batches = (*state.batches, fingerprint)[-REMEMBERED_BATCHES:]
        state = State(new, state.half_life, lasting | remembered, batches)
        return state, replace(changes, notices=notices), run.inputs

    def save(self, path: PathLike) -> None:
        """Write the state. It will not undo an update that someone saved there in the meantime."""
        target = destination(path, self.words.inputs[: len(self._inputs)])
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
