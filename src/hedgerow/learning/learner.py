"""Bring words up to date with a batch. A first fit is an update of empty knowledge."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Self

import numpy as np

from hedgerow.learning.methods import METHODS
from hedgerow.learning.naming import named_by_content, names_a_value
from hedgerow.learning.notices import news
from hedgerow.learning.roles import MAX_CATEGORIES, categories, why_unusable
from hedgerow.learning.survey import Survey
from hedgerow.learning.task import Fit, Memory, Settings, Task
from hedgerow.model.cells import not_numbers
from hedgerow.model.rules import Label
from hedgerow.model.summary import Summary, Tally
from hedgerow.model.words import Partition, Vocabulary

GROWTH = 0.1
"""Unless a column shifts, words are looked at again once this share of the history is new."""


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
    watched: list[list[Label]] | None = None
    """The history's notable rules, the conclusion last. None once they are out of date."""

    def with_words(self, given: Mapping[str, Partition]) -> Self:
        """Put the user's words in place of those of some columns."""
        words = replace(self.words, columns=self.words.columns | dict(given))
        watched = None if given else self.watched
        return replace(self, words=words, given=self.given | set(given), watched=watched)

    def learn(self, batch: Survey, shifted: Collection[str] = (), fade: float = 1.0) -> Self:
        """Add a batch, after letting the history count `fade` times as much."""
        survey = self.survey.faded(fade).merge(batch) if self.survey.rows else batch
        method, old = METHODS[self.settings.method], self.words.columns
        unseen = self.rows_unseen + batch.rows
        review = bool(self.survey.rows) and (
            bool(shifted) or unseen >= GROWTH * survey.remembered_rows
        )

        settled: dict[str, Partition] = {}
        pending: dict[str, Summary] = {}
        left_out = dict(survey.unusable)
        for name, column in survey.columns.items():
            if name in old:
                _check_kind(name, old[name], column)
            elif reason := why_unusable(
                name, column, name in self.insisted, self.words.left_out.get(name)
            ):
                left_out[name] = reason
                continue
            if name in old and (old[name].locked or not self.survey.rows or column.distinct < 2):
                settled[name] = old[name]
            elif isinstance(column, Tally):
                settled[name] = _with_new_categories(old.get(name), column)
            elif name in old and not self._due(name, batch, review, shifted):
                settled[name] = old[name]
            elif method.rerun != "growth" and len(column.values) < self.settings.terms:
                ramps = np.column_stack([column.values[:-1], column.values[1:]])
                settled[name] = self._renamed(name, named_by_content(column, ramps.tolist()))
            else:
                pending[name] = column

        fits: dict[str, Fit] = {}
        for terms, names in groupby(sorted(sorted(pending), key=self._terms), self._terms):
            group = {name: pending[name] for name in names}
            task = Task(
                replace(self.settings, terms=terms),
                group,
                {n: new for n in group if isinstance(new := batch.columns.get(n), Summary)},
                np.random.default_rng([self.settings.seed, self.survey.rows]),
                survey.sample,
                settled | {n: old[n] for n in pending if n in old and n not in group},
                {n: old[n] for n in group if n in old and old[n].ramps is not None},
                {n: memory for n, memory in self.memory.items() if n not in self.given},
                bool(shifted),
            )
            fits |= zip(group, method.fit(task), strict=True)
        found = settled | {name: self._renamed(name, fit.partition) for name, fit in fits.items()}
        columns = {n: found[n].measured(c) for n, c in survey.columns.items() if n in found}
        words = Vocabulary(
            columns | {name: own for name, own in old.items() if name not in survey.columns},
            left_out,
            summaries={name: survey.columns[name] for name in columns},
            convergence={n: f.convergence for n, f in fits.items() if f.convergence is not None},
            notices=tuple(news(self.words, columns, left_out, survey, self.settings)),
        )
        memory = self.memory | {name: fit.memory for name, fit in fits.items() if fit.memory}
        unseen = 0 if review or not self.survey.rows else unseen
        watched = self.watched if unseen and columns == old else None
        return replace(
            self, survey=survey, words=words, memory=memory, rows_unseen=unseen, watched=watched
        )

    def _due(self, name: str, batch: Survey, review: bool, shifted: Collection[str]) -> bool:
        """Say whether a column that has words should be learned again."""
        rerun = METHODS[self.settings.method].rerun
        if name not in batch.columns or not batch.columns[name].distinct:
            return False
        if name in self.given:
            return name in shifted and len(self.words[name].terms) > 1
        return review if rerun == "growth" else rerun == "batch" or name in shifted

    def _terms(self, name: str) -> int:
        """Return how many words to learn: as many as the user gave, if the method can."""
        if name in self.given and not self.settings.method.startswith("hedge"):
            return len(self.words[name].terms)
        return self.settings.terms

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


def _check_kind(name: str, words: Partition, column: Summary | Tally) -> None:
    if column.known and not words.crisp and isinstance(column, Tally):
        raise not_numbers(name, next(iter(column.spellings.values()), ""))


def _with_new_categories(words: Partition | None, tally: Tally) -> Partition:
    if words is None or not words.crisp:
        return words or categories(tally)
    taken = {term.key for term in words.terms} | {name.lower() for name in words.names}
    new = tuple(term for term in categories(tally).terms if term.key not in taken)
    return replace(words, terms=words.terms + new[: max(MAX_CATEGORIES - len(words.terms), 0)])
