"""A run: one table, opened under the user's options, with every name that they typed resolved."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.survey import DATES
from hedgerow.mining.counter import Counter
from hedgerow.model.calendar import VALUES, calendar_name, calendar_words, numbered_calendar
from hedgerow.model.cells import known_columns
from hedgerow.model.phrases import listed
from hedgerow.model.words import Partition, Vocabulary, find_column
from hedgerow.process import check_fork
from hedgerow.run.baskets import BasketTable
from hedgerow.run.names import column_and_word, column_list, columns_and_words
from hedgerow.run.options import Options
from hedgerow.run.table import COPIES, Table
from hedgerow.run.tracked_items import as_truths
from hedgerow.run.units import MOST_UNITS, likely_units, names_a_unit
from hedgerow.run.view import View
from hedgerow.run.workers import Workers, hired
from hedgerow.tables import Baskets, Source, form_of, open_source, read_baskets
from hedgerow.tables.files import Scratch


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
        spans: bool = False,
        kept: Collection[str] = (),
    ) -> Iterator["Run"]:
        """Open a table. `only` names the columns that must be there, and are all that is wanted.

        `spans` says that the job's conditions may join neighbouring words. `kept` columns are read
        as well, to be handed on.
        """
        check_fork()
        is_tracked, precedent = precedent is not None, precedent or Precedent()
        known = known_columns({**precedent.words, **options.words.columns})
        if options.words.baskets or len(options.reading.baskets) > 1:
            known = {}  # those words are for items, and not for the table's columns
        with ExitStack() as stack:
            resources = options.resources
            held = None if resources.cluster else resources.working_bytes // COPIES
            source = open_source(table, options.reading, known, precedent.has_file, held)
            stack.enter_context(source)
            # A state knows rows again by their order, which baskets on disk do not keep.
            scratch = None if is_tracked else stack.enter_context(closing(Scratch()))
            baskets = _baskets(source, options, not is_tracked, scratch)
            if baskets and is_tracked:
                source, baskets = stack.enter_context(_tracked(source, baskets, precedent)), None
            workers = stack.enter_context(hired(options.resources))
            spellings = [*precedent.names, *options.words.columns, *options.words.left_out]
            yield cls(source, baskets, workers, options, only, spellings, spans, kept)

    def __init__(
        self,
        source: Source,
        baskets: Baskets | None,
        workers: Workers,
        options: Options,
        only: Collection[str],
        spellings: list[str],
        spans: bool,
        kept: Collection[str],
    ):
        self.options, self.files = options, source.files
        if baskets:  # an item that no basket holds is absent, not an unknown column
            names = _spelt(baskets.items, spellings)
            names |= {name: name for name in only if not find_column(name, names)}
        else:
            names = _spelt(source.columns, spellings)

        # The calendar's columns go by the dates that they are read from.
        dates = [name for name, own in names.items() if own in source.dates]
        self._origins = {calendar_name(p, name): name for name in dates for p in VALUES}
        self._origins |= {name: name for name in names}
        settings = options.learning
        self.targets = [
            each for text in options.scope.target for each in columns_and_words(text, self._origins)
        ]
        self.required = [column_and_word(text, self._origins) for text in options.search.require]
        weight, self._unit = (
            None if name is None else column_list([str(name)], names)[0]
            for name in (settings.weight, options.repeats.unit)
        )
        needed = [self._origins[column] for column, _ in (*self.targets, *self.required)]
        needed += [weight] if weight else []
        included = [
            self._origins[name]
            for name in column_list(only or options.scope.include, self._origins)
        ]
        wanted = _wanted(names, needed, included, options.scope.exclude) - {self._unit}
        self.kept = list(dict.fromkeys(column_list(kept, baskets.keys if baskets else names)))
        wanted |= set(self.kept)
        self.notices = [] if only or kept or baskets else _absent(options.words, names)

        retyped = [*options.reading.numbers, *options.reading.categories]
        given = options.words.columns
        self.knowledge = Knowledge(
            replace(
                settings,
                target=self.targets[0][0] if self.targets else None,
                target_term=self.targets[0][1] if self.targets else None,
                weight=weight,
                count=settings.count and weight,
            ),
            insisted=frozenset(
                [*needed, *included, *(find_column(n, names) or n for n in retyped)]
            ),
            fine=spans and not baskets and len(dict(self.targets)) <= 1,
        ).with_words({n: own for n, own in given.items() if n in wanted and n != weight})
        """Empty but for the settings and the given words."""

        view = View({name: own for name, own in names.items() if name in wanted})
        self.table: Table | BasketTable
        if baskets:
            self.table = BasketTable(baskets, workers, view.names, source.notices)
        else:
            unread = [n for n in names if n not in wanted and names_a_unit(n)][:MOST_UNITS]
            ids = {n: names[n] for n in ([self._unit] if self._unit else unread)}
            self.table = Table(source, workers, options.resources.working_bytes, view, ids)

    @cached_property
    def words(self) -> Vocabulary:
        """Words for the table, with everything that there is to say so far."""
        words = self.table.learn(self.knowledge)
        check_usable(words)
        return replace(words, notices=(*self.table.notices, *self.notices, *words.notices))

    def tuned_for(self, target: str) -> Vocabulary:
        """Return the words that the same rows would give with a target."""
        assert isinstance(self.table, Table)
        settings = replace(self.knowledge.settings, target=target)
        words = replace(self.knowledge, settings=settings).learn(self.table.surveyed).words
        return replace(words, notices=self.words.notices)

    @cached_property
    def calendar(self) -> dict[str, Partition]:
        """Words for the parts of the dates, and for numbers that are hours, weekdays or months."""
        if not isinstance(self.table, Table):
            return {}
        found = {name: calendar_words(own.part) for name, own in self.table.calendar.items()}
        kept = {*self.options.words.columns, *(column for column, _ in self.targets)}
        for name, column in self.words.summaries.items():
            if name not in kept and (own := numbered_calendar(name, column)):
                found[name] = own
        return found

    def notices_with_calendar(self) -> tuple[str, ...]:
        """Return the run's notices, without calling dates left out if their calendar is in use."""
        if not isinstance(self.table, Table) or not self.table.view.among(self.table.source.dates):
            return self.words.notices
        names, clocks = self.table.view.names, self.table.source.clocks
        dates = [name for name, why in self.words.left_out.items() if why == DATES]
        doubts = [clocks[names[name]].doubt for name in dates if names[name] in clocks]
        used = {part.column for part in self.table.calendar.values()}
        unused = [name for name in dates if names[name] not in used]
        notices = [notice for notice in self.words.notices if not notice.endswith(f": {DATES}.")]
        notices += [f"Left out {listed(unused)}: {DATES}."] if unused else []
        return (*notices, *filter(None, doubts))

    @property
    def independent(self) -> bool:
        """Whether the test is to take rows at their face value."""
        stated = self.options.repeats.independent or self.knowledge.settings.count is not None
        return stated or isinstance(self.table, BasketTable)

    def counter(
        self, columns: Mapping[str, Partition], left_out: Collection[str] | None = None
    ) -> Counter:
        """Prepare passes over some words. Given the columns `left_out`, ids are read as well."""
        units: dict[str, bool] = {}
        if left_out is not None and not self.independent:
            assert isinstance(self.table, Table)
            likely = likely_units(self.table.surveyed, left_out, self.table.ids)
            units = {self._unit: True} if self._unit else {n: names_a_unit(n) for n in likely}
        return self.table.counter(columns, self.knowledge.settings, units)


def _baskets(
    source: Source, options: Options, may_guess: bool, scratch: Scratch | None
) -> Baskets | None:
    """Read baskets, if the table holds them. Any sign that it is meant as a table stops a guess."""
    scope, words = options.scope, options.words
    is_table = scope.target or options.learning.weight or options.repeats.unit or words.columns
    form = form_of(source, options.reading, may_guess and not is_table, words.baskets)
    if form is None:
        return None
    if options.learning.weight or options.resources.cluster or options.repeats.unit:
        raise HedgerowError(
            "`baskets` works on one machine, and without `weight`, `count` or `unit`."
        )
    return read_baskets(source, form, options.reading, options.resources.working_bytes, scratch)


def _tracked(source: Source, baskets: Baskets, precedent: Precedent) -> Source:
    """Open baskets as a table of truths, which takes over their source's notices and files."""
    truths = open_source(as_truths(baskets, precedent.names, source.notices))
    truths.notices, truths.files = source.notices, source.files
    return truths


def _wanted(
    names: Collection[str], needed: list[str], included: list[str], exclude: Collection[str]
) -> set[str]:
    excluded = set(column_list(exclude, names))
    if clash := excluded.intersection(needed):
        raise HedgerowError(f"{min(clash)!r} is both needed and excluded. Choose one.")
    wanted = {*needed, *(included or names)} - excluded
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
    present, by_case = set(columns), defaultdict(list)
    for own in columns if known else ():
        by_case[own.casefold()].append(own)
    alike = {name: by_case[name.strip().casefold()] for name in known if name not in present}
    spellings = {own[0]: name for name, own in alike.items() if len(own) == 1}
    taken = set(known)
    return {own if own in taken else spellings.get(own, own): own for own in columns}
