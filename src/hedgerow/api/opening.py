"""From what the user passed to an opened table, with every name that they typed resolved."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from hedgerow.api.baskets import BasketTable
from hedgerow.api.names import Choice, column_and_word, column_list
from hedgerow.api.options import Scope, settings_of, split
from hedgerow.api.table import Table, View
from hedgerow.api.workers import Resources, hired
from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.task import Settings
from hedgerow.model.cells import known_columns
from hedgerow.model.phrases import listed
from hedgerow.model.words import Partition, Vocabulary, find_column
from hedgerow.storage.words_file import parse_words, read_words
from hedgerow.tables import ReadOptions, open_source, read_baskets


@dataclass
class Opened:
    """A table that is ready to be learned from."""

    table: Table | BasketTable
    knowledge: Knowledge
    """Empty but for the settings and the given words."""
    target: Choice | None
    required: list[Choice]
    reading: ReadOptions
    resources: Resources
    inputs: tuple[Path, ...]
    notices: list[str]

    def learn(self) -> Vocabulary:
        """Return words for the table, with everything that there is to say so far."""
        words = self.table.learn(self.knowledge)
        check_usable(words)
        return replace(words, notices=(*self.table.notices, *self.notices, *words.notices))


def check_usable(words: Vocabulary) -> None:
    if not words.columns:
        reasons = listed(f"{name} ({why})" for name, why in words.left_out.items())
        raise HedgerowError(
            f"No column can be used: {reasons}. Rules need numbers or categories that vary; "
            "--numbers or --categories keeps a column that was taken for an id."
        )


def load_words(words: Any) -> Vocabulary:
    """Take words as an object, a dict, or the path of a words, rules or state file."""
    if words is None or isinstance(words, Vocabulary):
        return words or Vocabulary({})
    if not isinstance(words, str | PathLike):
        return parse_words(words)
    from zipfile import is_zipfile

    if is_zipfile(path := Path(words).expanduser()):
        from hedgerow.storage.state_file import read_state

        return read_state(path).knowledge.words
    return read_words(path)


@contextmanager
def opened(
    table: Any,
    words: Any,
    keywords: dict[str, Any],
    require: Collection[str] = (),
    only: Collection[str] = (),
    known: Collection[str] = (),
    tracked: Mapping[str, Partition] | None = None,
) -> Iterator[Opened]:
    """Open a table for one run.

    `only` names the columns that must be there and are the only ones wanted. A column that has
    given words, or is among the `known`, takes that spelling of its name. One with
    given or `tracked` categories is read as categories.
    """
    reading, learning, scoping, using = split(keywords, ReadOptions, Settings, Scope, Resources)
    options, scope, resources = ReadOptions(**reading), Scope(**scoping), Resources(**using)
    settings, given = settings_of(learning, bool(options.baskets)), load_words(words)
    if options.baskets and (settings.weight or resources.cluster):
        raise HedgerowError("--baskets works on one machine, and without --weight.")
    categories = {} if options.baskets else known_columns({**(tracked or {}), **given.columns})
    with open_source(table, options, categories) as source, hired(resources) as workers:
        baskets = read_baskets(source, options) if options.baskets else None
        if baskets:  # an item that no basket holds is absent, not an unknown column
            items = baskets.frame["item"].unique().sort().to_list()
            names = _spelt(items, [*known, *given.columns]) | {n: n for n in only if n not in items}
        else:
            names = _spelt(source.columns, [*known, *given.columns])

        target = None if settings.target is None else column_and_word(str(settings.target), names)
        required = [column_and_word(text, names) for text in require]
        weight = column_list([str(settings.weight)], names)[0] if settings.weight else None
        needed = [choice[0] for choice in (target, *required, weight and (weight,)) if choice]
        included = column_list(only or scope.include, names)
        excluded = column_list(scope.exclude, names)
        if clash := set(needed) & set(excluded):
            raise HedgerowError(f"{min(clash)!r} is both needed and excluded. Choose one.")
        wanted = {*needed, *(included or names)} - set(excluded)
        if not wanted:
            raise HedgerowError("Every column is excluded.")

        notices = []
        if absent := [name for name in given.columns if name not in names and not only]:
            if len(absent) == len(given.columns):
                raise HedgerowError(
                    f"The words are for columns that the table lacks: {listed(absent)}. "
                    f"It has {listed(names)}."
                )
            notices.append(f"The table lacks these columns, which have words: {listed(absent)}.")
        columns = {n: p for n, p in given.columns.items() if n in wanted and n != weight}
        view = View({name: own for name, own in names.items() if name in wanted})
        knowledge = Knowledge(
            replace(settings, target=target[0] if target else None, weight=weight),
            insisted=frozenset([*needed, *included, *options.numbers, *options.categories]),
        ).with_words(columns)
        yield Opened(
            BasketTable(baskets, workers, list(view.names), source.notices)
            if baskets
            else Table(source, workers, resources.working_bytes, view),
            knowledge,
            target,
            required,
            options,
            resources,
            source.files,
            notices,
        )


def _spelt(columns: list[str], known: list[str]) -> dict[str, str]:
    """Map each column's name, in its known spelling if it has one, to its name in the source."""
    present = set(columns)
    spellings = {find_column(name, present): name for name in known if name not in present}
    taken = set(known)
    return {own if own in taken else spellings.get(own, own): own for own in columns}
