"""Bring words up to date with a batch. A first fit is an update of empty knowledge."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from hedgerow.errors import HedgerowError
from hedgerow.learning.methods import METHODS
from hedgerow.learning.naming import named_by_content, names_a_value
from hedgerow.learning.roles import MAX_CATEGORIES, categories, why_unusable
from hedgerow.learning.survey import Survey
from hedgerow.learning.task import Memory, Settings, Task
from hedgerow.model.phrases import counted, listed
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
        history = max((c.known + c.missing for c in survey.columns.values()), default=0)
        unseen = self.rows_unseen + batch.rows
        review = bool(self.survey.rows) and (bool(shifted) or unseen >= GROWTH * history)

        settled: dict[str, Partition] = {}
        pending: dict[str, Summary] = {}
        left_out = dict(survey.unusable)
        for name, column in survey.columns.items():
            if name in old:
                _check_kind(name, old[name], column)
            elif reason := why_unusable(name, column, name in self.insisted):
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
                settled[name] = named_by_content(column, ramps.tolist())
            else:
                pending[name] = column

        pending = dict(sorted(pending.items()))
        task = Task(
            self.settings,
            pending,
            {name: new for name in pending if isinstance(new := batch.columns.get(name), Summary)},
            np.random.default_rng([self.settings.seed, self.survey.rows]),
            survey.sample,
            settled,
            {name: old[name] for name in pending if name in old and old[name].ramps is not None},
            self.memory,
            bool(shifted),
        )
        fits = dict(zip(pending, method.fit(task), strict=True)) if pending else {}
        found = settled | {name: self._renamed(name, fit.partition) for name, fit in fits.items()}
        columns = {n: found[n].measured(c) for n, c in survey.columns.items() if n in found}
        words = Vocabulary(
            columns,
            left_out,
            summaries={name: survey.columns[name] for name in columns},
            convergence={n: f.convergence for n, f in fits.items() if f.convergence is not None},
            notices=tuple(self._notices(columns, left_out, survey)),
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
        if rerun == "growth" and self.words[name].ramps is not None:
            return review
        return name in shifted or (rerun == "batch" and name not in self.given)

    def _renamed(self, name: str, partition: Partition) -> Partition:
        """Carry the user's names over to new words, except those that would no longer be true."""
        if partition == self.words.columns.get(name):
            return partition
        if name not in self.given or len(self.words[name].terms) != len(partition.terms):
            return partition
        pairs = zip(partition.terms, self.words[name].names, strict=True)
        terms = [term if names_a_value(own) else replace(term, name=own) for term, own in pairs]
        distinct = len({term.name for term in terms}) == len(terms)
        return replace(partition, terms=tuple(terms)) if distinct else partition

    def _notices(
        self, columns: dict[str, Partition], left_out: dict[str, str], survey: Survey
    ) -> list[str]:
        """Say what is unexpected about the columns that have just come, or come into use."""
        before, notices = self.words, []
        fresh = {name: why for name, why in left_out.items() if before.left_out.get(name) != why}
        fresh.pop(self.settings.weight or "", None)
        for reason in dict.fromkeys(fresh.values()):
            names = listed([name for name, why in fresh.items() if why == reason])
            remedy = " --numbers or --categories would keep it." * reason.startswith("an id")
            notices.append(f"Left out {names}: {reason}.{remedy}")
        new = {name: words for name, words in columns.items() if name not in before.columns}
        if self.survey.rows and new:
            notices.append(f"Now in use: {listed(new)}.")
        if few := [
            f"{name} ({len(words.terms)})"
            for name, words in new.items()
            if not words.crisp and survey.columns[name].distinct < self.settings.terms
        ]:
            wanted = counted(self.settings.terms, "word")
            notices.append(f"Too few different values for {wanted}: {listed(few)}.")
        if cut := [
            n for n, w in new.items() if w.crisp and survey.columns[n].distinct > len(w.terms)
        ]:
            notices.append(
                f"Only the {MAX_CATEGORIES:,} commonest categories count: {listed(cut)}."
            )
        for name, words in columns.items():
            if name in before.columns and words.crisp:
                added = words.names[len(before[name].terms) :]
                notices += [f"New categories of {name}: {listed(added)}."] * bool(added)
        return notices


def _check_kind(name: str, words: Partition, column: Summary | Tally) -> None:
    if column.known and not words.crisp and isinstance(column, Tally):
        example = next(iter(column.spellings.values()), "")
        raise HedgerowError(
            f"The words of {name!r} are for numbers, but it holds values such as {example!r}. "
            "Read it with --numbers, or give it other words."
        )


def _with_new_categories(words: Partition | None, tally: Tally) -> Partition:
    if words is None or not words.crisp:
        return words or categories(tally)
    taken = {term.key for term in words.terms} | {name.lower() for name in words.names}
    new = tuple(term for term in categories(tally).terms if term.key not in taken)
    return replace(words, terms=words.terms + new[: max(MAX_CATEGORIES - len(words.terms), 0)])
