"""Bring words up to date with a batch. A first fit is an update of empty knowledge."""

from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Self

import numpy as np

from hedgerow.learning.methods import METHODS
from hedgerow.learning.naming import named_by_content, names_a_value
from hedgerow.learning.notices import news
from hedgerow.learning.orders import in_order
from hedgerow.learning.roles import MAX_CATEGORIES, categories, is_flag, why_unusable
from hedgerow.learning.survey import Sample, Survey
from hedgerow.learning.task import Fit, Memory, Settings, Task
from hedgerow.model.cells import not_numbers
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally, category_key
from hedgerow.model.words import Partition, Vocabulary, WordName, coarsened

GROWTH = 0.1
"""Unless a column shifts, words are looked at again once this share of the history is new."""
ROWS_FOR_MORE_WORDS = (50, 150)
"""Rows from which a column gets a third and a fourth word. In fewer, a word holds too few rows for
any rule about it to pass the test, and only makes the search larger."""
FINE_TERMS, ROWS_FOR_FINE_WORDS = 7, 500
"""A search for one target is small, so it affords the finer cut-offs of more words."""


@dataclass(frozen=True)
class Knowledge:
    """All that is kept of the rows so far."""

    settings: Settings
    survey: Survey = field(default_factory=Survey)
    words: Vocabulary = field(default_factory=lambda: Vocabulary({}))
    memory: dict[str, Memory] = field(default_factory=dict)
    given: frozenset[str] = frozenset()
    """Columns whose words came from the user. If they move, they keep their names."""
    insisted: frozenset[str] = frozenset()
    """Columns that the user asked for, however like an id they look."""
    rows_unseen: int = 0
    """Rows that have come since the words were last looked at."""
    watched: list[list[WordName]] | None = None
    """The history's notable rules, the conclusion last. None once they are out of date."""
    fine: bool = False
    """Whether rules may join neighbouring words, so that a column can have more of them."""

    def with_words(self, given: Mapping[str, Partition]) -> Self:
        """Put the user's words in place of those of some columns."""
        words = replace(self.words, columns=self.words.columns | dict(given))
        watched = None if given else self.watched
        return replace(self, words=words, given=self.given | set(given), watched=watched)

    def learn(self, batch: Survey, shifted: Collection[str] = (), fade: float = 1.0) -> Self:
        """Add a batch, after letting the history count `fade` times as much."""
        is_first = not self.survey.rows
        survey = batch if is_first else self.survey.faded(fade).merge(batch)
        unseen = self.rows_unseen + batch.rows
        review = not is_first and (bool(shifted) or unseen >= GROWTH * survey.remembered_rows)

        left_out = self._left_out(survey)
        used = {name: own for name, own in survey.columns.items() if name not in left_out}
        settled = {}
        for name, column in used.items():
            due = name not in self.words.columns or self._due(name, batch, review, shifted)
            if own := self._without_search(name, column, due):
                settled[name] = own
        fits = self._searched(survey, batch, used.keys() - settled.keys(), settled, bool(shifted))
        found = settled | {name: self._renamed(name, fit.partition) for name, fit in fits.items()}

        columns = {name: found[name].measured(column) for name, column in used.items()}
        waiting = {n: own for n, own in self.words.columns.items() if n not in survey.columns}
        words = Vocabulary(
            columns | waiting,
            left_out,
            summaries=used,
            convergence={n: f.convergence for n, f in fits.items() if f.convergence is not None},
            notices=tuple(news(self.words, columns, left_out, survey, self.settings)),
        )
        unseen = 0 if review or is_first else unseen
        return replace(
            self,
            survey=survey,
            words=words,
            memory=self.memory | {name: fit.memory for name, fit in fits.items() if fit.memory},
            rows_unseen=unseen,
            watched=self.watched if unseen and columns == self.words.columns else None,
        )

    def sealed(self) -> Self:
        """Return the knowledge without the cells of the columns that are left out."""
        columns = self.survey.columns
        unused = [n for n in self.words.left_out if n in columns and not is_flag(columns[n])]
        return replace(self, survey=self.survey.sealed(unused))

    def without_rows(self) -> Self:
        """Return the knowledge with no sample, and with coarse histograms for summaries."""
        words = self.words.columns
        columns = {
            name: coarsened(words[name], column) if name in words else column.sealed()
            for name, column in self.survey.columns.items()
        }
        return replace(self, survey=replace(self.survey, columns=columns, sample=Sample()))

    def _left_out(self, survey: Survey) -> dict[str, str]:
        """Return the columns that get no words, each with the reason."""
        left_out = dict(survey.unusable)
        for name, column in survey.columns.items():
            if name not in self.words.columns:
                earlier = self.words.left_out.get(name)
                if reason := why_unusable(name, column, name in self.insisted, earlier):
                    left_out[name] = reason
        return left_out

    def _without_search(self, name: str, column: Summary | Tally, due: bool) -> Partition | None:
        """Return a column's words if they stay as they are, or follow from its values alone."""
        old = self.words.columns.get(name)
        if old is not None:
            _check_kind(name, old, column)
            if old.locked or not self.survey.rows or column.distinct < 2:
                return old
        if isinstance(column, Tally):
            return _with_new_categories(old, column, name in self.given)
        if not due or len(column.values) < 2:
            return old
        chooses_count = METHODS[self.settings.method].rerun == "growth"
        if not chooses_count and len(column.values) < self.settings.terms:
            ramps = np.column_stack([column.values[:-1], column.values[1:]])
            return self._renamed(name, named_by_content(column, ramps.tolist()))
        return None

    def _searched(
        self,
        survey: Survey,
        batch: Survey,
        pending: Collection[str],
        settled: dict[str, Partition],
        shifted: bool,
    ) -> dict[str, Fit]:
        """Run the method, once for each number of words that the pending columns are to have."""
        old, fits = self.words.columns, dict[str, Fit]()
        terms_of = partial(self._terms, survey.rows)
        for terms, names in groupby(sorted(sorted(pending), key=terms_of), terms_of):
            group = list(names)
            others = [name for name in old if name in pending and name not in group]
            task = Task(
                replace(self.settings, terms=terms),
                history=_numeric(survey, group),
                batch=_numeric(batch, group),
                rng=np.random.default_rng([self.settings.seed, self.survey.rows]),
                sample=survey.sample,
                settled=settled | {name: old[name] for name in others},
                previous={n: old[n] for n in group if n in old and old[n].ramps is not None},
                memory={n: memory for n, memory in self.memory.items() if n not in self.given},
                shifted=shifted,
            )
            fits |= zip(group, METHODS[self.settings.method].fit(task), strict=True)
        return fits

    def _due(self, name: str, batch: Survey, review: bool, shifted: Collection[str]) -> bool:
        """Say whether a column that has words should be learned again."""
        rerun = METHODS[self.settings.method].rerun
        if name not in batch.columns or not batch.columns[name].distinct:
            return False
        if name in self.given:
            return name in shifted and len(self.words[name].terms) > 1
        if rerun == "growth":
            return review
        return rerun == "batch" or name in shifted

    def _terms(self, rows: int, name: str) -> int:
        """Return how many words to learn: as many as the user gave, if the method can."""
        if name in self.given and not self.settings.method.startswith("hedge"):
            return max(len([term for term in self.words[name].terms if not term.code]), 2)
        if not self.settings.by_size:
            return self.settings.terms
        if self.fine and self.settings.target not in (None, name) and rows >= ROWS_FOR_FINE_WORDS:
            return FINE_TERMS
        return min(self.settings.terms, 2 + bisect_right(ROWS_FOR_MORE_WORDS, rows))

    def _renamed(self, name: str, partition: Partition) -> Partition:
        """Carry the user's names over to new words, except those that would no longer be true."""
        if name not in self.given:
            return partition
        if len(self.words[name].terms) != len(partition.terms) or partition == self.words[name]:
            return self.words[name]
        pairs = zip(partition.terms, self.words[name].names, strict=True)
        terms = [term if names_a_value(own) else replace(term, name=own) for term, own in pairs]
        distinct = len({term.name for term in terms}) == len(terms)
        return replace(partition, terms=tuple(terms)) if distinct else partition


def _numeric(survey: Survey, names: list[str]) -> dict[str, Summary]:
    return {n: column for n in names if isinstance(column := survey.columns.get(n), Summary)}


def _check_kind(name: str, words: Partition, column: Summary | Tally) -> None:
    if column.known and not words.crisp and isinstance(column, Tally):
        raise not_numbers(name, next(iter(column.spellings.values()), ""))


def _with_new_categories(words: Partition | None, tally: Tally, given: bool) -> Partition:
    """Add words for categories that have none. An order that the user gave, or none, stands."""
    if words is None:
        return in_order(categories(tally), tally.order)
    if not words.crisp:
        return words
    cased = tally.cased or words.cased
    taken = {category_key(value, cased) for value in (*words.values, *words.names)}
    new = tuple(
        term for term in categories(tally).terms if category_key(term.name, cased) not in taken
    )
    grown = replace(words, terms=words.terms + new[: max(MAX_CATEGORIES - len(words.terms), 0)])
    if grown == words or (given and not words.ordered):
        return grown
    settled = [str(term.value) for term in words.terms if not term.code] if given else []
    return in_order(grown, tally.order, settled)
