"""A run: one table, opened under the user's options, with every name that they typed resolved."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.mining.counter import Counter
from hedgerow.model.cells import known_columns
from hedgerow.model.phrases import listed
from hedgerow.model.words import Partition, Vocabulary, find_column
from hedgerow.process import check_fork
from hedgerow.run.baskets import BasketTable
from hedgerow.run.names import ColumnOrWord, column_and_word, column_list
from hedgerow.run.options import Options
from hedgerow.run.table import Table, View
from hedgerow.run.workers import Workers, hired
from hedgerow.tables import Source, open_source, read_baskets


@dataclass(frozen=True)
class Precedent:
    """What earlier batches settled about a table."""

    names: Collection[str] = ()
    """Columns whose names keep this spelling."""
    words: Mapping[str, Partition] = field(default_factory=dict)
    """Columns that keep their kind."""
    has_file: Callable[[Path], bool] = field(default=lambda _: False)
    """Whether a file need not be read again."""


class Run:
    """The table, its words and its counter. Each job takes one, and returns model values."""

    @classmethod
    @contextmanager
    def open(
        cls,
        table: object,
        options: Options,
        only: Collection[str] = (),
        precedent: Precedent | None = None,
    ) -> Iterator["Run"]:
        """Open a table. `only` names the columns that must be there, and are all that is wanted."""
        check_fork()
        precedent = precedent or Precedent()
        known = known_columns({**precedent.words, **options.words.columns})
        reading = options.reading
        with (
            open_source(
                table, reading, {} if reading.baskets else known, precedent.has_file
            ) as source,
            hired(options.resources) as workers,
        ):
            yield cls(source, workers, options, only, [*precedent.names, *options.words.columns])

    def __init__(
        self,
        source: Source,
        workers: Workers,
        options: Options,
        only: Collection[str],
        spellings: list[str],
    ):
        self.options, self.files = options, source.files
        baskets = read_baskets(source, options.reading) if options.reading.baskets else None
        if baskets:  # an item that no basket holds is absent, not an unknown column
            items = baskets.frame["item"].unique().sort().to_list()
            names = _spelt(items, spellings) | {name: name for name in only if name not in items}
        else:
            names = _spelt(source.columns, spellings)

        settings = options.learning
        self.target: ColumnOrWord | None = None
        if settings.target is not None:
            self.target = column_and_word(str(settings.target), names)
        self.required = [column_and_word(text, names) for text in options.search.require]
        self.weight = column_list([str(settings.weight)], names)[0] if settings.weight else None
        included = column_list(only or options.scope.include, names)
        wanted = self._wanted(names, included)
        self.notices = [] if only else _absent(options.words, names)

        retyped = [*options.reading.numbers, *options.reading.categories]
        given = options.words.columns
        self.knowledge = Knowledge(
            replace(settings, target=self.target and self.target[0], weight=self.weight),
            insisted=frozenset(
                [*self._needed, *included, *(find_column(n, names) or n for n in retyped)]
            ),
        ).with_words({n: own for n, own in given.items() if n in wanted and n != self.weight})
        """Empty but for the settings and the given words."""

        view = View({name: own for name, own in names.items() if name in wanted})
        self.table: Table | BasketTable
        if baskets:
            self.table = BasketTable(baskets, workers, list(view.names), source.notices)
        else:
            self.table = Table(source, workers, options.resources.working_bytes, view)

    @cached_property
    def words(self) -> Vocabulary:
        """Words for the table, with everything that there is to say so far."""
        words = self.table.learn(self.knowledge)
        check_usable(words)
        return replace(words, notices=(*self.table.notices, *self.notices, *words.notices))

    def counter(self, columns: Collection[str] = ()) -> Counter:
        """Prepare passes over the words of some columns, or of all."""
        words = {name: self.words[name] for name in columns} or self.words.columns
        return self.table.counter(words, self.weight)

    @property
    def _needed(self) -> list[str]:
        named = [choice[0] for choice in (self.target, *self.required) if choice]
        return [*named, self.weight] if self.weight else named

    def _wanted(self, names: Collection[str], included: list[str]) -> set[str]:
        excluded = set(column_list(self.options.scope.exclude, names))
        if clash := excluded.intersection(self._needed):
            raise HedgerowError(f"{min(clash)!r} is both needed and excluded. Choose one.")
        wanted = {*self._needed, *(included or names)} - excluded
        if not wanted:
            raise HedgerowError("Every column is excluded.")
        return wanted


def check_usable(words: Vocabulary) -> None:
    if not words.columns:
        reasons = listed(f"{name} ({why})" for name, why in words.left_out.items())
        raise HedgerowError(
            f"No column can be used: {reasons}. Rules need numbers or categories that vary; "
            "`numbers` or `categories` keeps a column that was taken for an id."
        )


def _absent(given: Vocabulary, names: Collection[str]) -> list[str]:
    """Return a notice of the columns that have words and are not in the table."""
    absent = [name for name in given.columns if name not in names]
    if not absent:
        return []
    if len(absent) == len(given.columns):
        raise HedgerowError(
            f"The words are for columns that the table lacks: {listed(absent)}. "
            f"It has {listed(names)}."
        )
    return [f"The table lacks these columns, which have words: {listed(absent)}."]


def _spelt(columns: list[str], known: list[str]) -> dict[str, str]:
    """Map each column's name, in its known spelling if it has one, to its name in the source."""
    present = set(columns)
    spellings = {find_column(name, present): name for name in known if name not in present}
    taken = set(known)
    return {own if own in taken else spellings.get(own, own): own for own in columns}
