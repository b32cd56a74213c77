"""Set a batch against the history: shifted columns, changed rules and moved words."""

from dataclasses import replace

import numpy as np
import polars as pl

from hedgerow.api.options import Thresholds
from hedgerow.api.queries import narrowed, query_of
from hedgerow.api.table import counter_in_memory
from hedgerow.api.workers import Resources, hired
from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.shifts import TOO_BLUNT, least_visible, shifts
from hedgerow.learning.survey import Survey
from hedgerow.mining.comparison import changed_rules, notable_rules
from hedgerow.mining.counter import Counter
from hedgerow.mining.query import Query
from hedgerow.model.changes import ChangedRule, ChangeSet, MovedWord
from hedgerow.model.phrases import counted, listed, percent
from hedgerow.model.rules import Label
from hedgerow.model.summary import Summary, Tally
from hedgerow.model.words import Partition, Vocabulary

SEARCH_ROWS = 4096
"""Of a sample, for finding the rules that are worth comparing on all of it."""


def _check_kinds(old: Knowledge, batch: Survey) -> None:
    """Refuse a batch in which a column has become another kind of thing."""
    for name, before in old.survey.columns.items():
        after = batch.columns.get(name)
        now = batch.unusable.get(name) or (after and after.known and _kind(after))
        if before.known and now and now != _kind(before):
            option = "--numbers" if isinstance(before, Summary) else "--categories"
            raise HedgerowError(
                f"Column {name!r} held {_kind(before)}, and in this batch it holds {now}. "
                f"Nothing was changed. Mend the batch, or read it with {option} {name!r}."
            )


def _kind(column: Summary | Tally) -> str:
    return "numbers" if isinstance(column, Summary) else "categories"


def watching(knowledge: Knowledge, resources: Resources) -> Knowledge:
    """Return the knowledge with its history's notable rules, if they are not there yet."""
    if knowledge.watched is not None:
        return knowledge
    return replace(knowledge, watched=_notable(knowledge, knowledge.survey, resources))


def compare(
    old: Knowledge, batch: Survey, fade: float, resources: Resources
) -> tuple[Knowledge, ChangeSet]:
    """Learn from a batch, and report on it."""
    history = old.survey
    if not history.rows:
        new = old.learn(batch)
        first = ChangeSet(Vocabulary({}), new.words, batch.rows, batch.rows)
        return new, replace(first, notices=new.words.notices)
    _check_kinds(old, batch)
    old = watching(old, resources)
    shared = [n for n in old.words.columns if n in batch.columns and n in history.columns]
    shifted = shifts(history, batch, shared)
    names = [shift.column for shift in shifted]
    new = old.learn(batch, names, fade)
    notices = list(new.words.notices)
    if absent := [name for name in old.words.columns if name not in batch.columns]:
        notices.append(f"The batch lacks {listed(absent)}; those cells count as missing.")
    blunt = least_visible(history, batch, len(shared))
    if blunt > TOO_BLUNT:
        smaller = "batch" if batch.rows <= history.rows else "history"
        notices.append(
            f"The {smaller} of {counted(min(batch.rows, history.rows), 'row')} is too small to "
            f"tell: a shift of up to {percent(blunt)} of a column's rows could go unseen."
        )
    return new, ChangeSet(
        old.words,
        new.words,
        batch.rows,
        new.survey.rows,
        tuple(_moved_words(old.words, new.words)),
        tuple(shifted),
        tuple(_changed_rules(old, batch, names, resources)),
        blunt > TOO_BLUNT,
        tuple(notices),
    )


def _moved_words(before: Vocabulary, after: Vocabulary) -> list[MovedWord]:
    moved = []
    for column, partition in before.columns.items():
        if not partition.crisp and column in after.columns:
            old, new = ({term.name: term for term in p.terms} for p in (partition, after[column]))
            names = [name for name in new | old if old.get(name) != new.get(name)]
            moved += [MovedWord(column, name, old.get(name), new.get(name)) for name in names]
    return moved


def _filled(knowledge: Knowledge, *surveys: Survey) -> dict[str, Partition]:
    """Return the words of the columns that have values in all of the surveys."""
    return {
        name: partition
        for name, partition in knowledge.words.columns.items()
        if all(name in survey.columns and survey.columns[name].distinct for survey in surveys)
    }


def _query(knowledge: Knowledge, counter: Counter, resources: Resources) -> Query:
    query, target = query_of(counter.items, Thresholds(), resources), knowledge.settings.target
    if target is None or target not in {label.column for label in counter.items.labels}:
        return query
    return narrowed(query, counter.items, knowledge.words, (target, None))


def _notable(knowledge: Knowledge, survey: Survey, resources: Resources) -> list[list[Label]]:
    columns, frame = _filled(knowledge, survey), survey.sample.frame
    if len(columns) < 2:
        return []
    thinned = frame.gather_every(-(-frame.height // SEARCH_ROWS))
    with hired(replace(resources, cluster=None)) as workers:
        counter = counter_in_memory(thinned, columns, knowledge.settings.weight, workers)
        return notable_rules(counter, _query(knowledge, counter, resources))


def _changed_rules(
    old: Knowledge, batch: Survey, shifted: list[str], resources: Resources
) -> list[ChangedRule]:
    """Compare the two samples under the old words."""
    columns = _filled(old, old.survey, batch)
    if len(columns) < 2:
        return []
    frames = [old.survey.sample.frame, batch.sample.frame]
    gaps = [name for name in columns if any(frame[name].null_count() for frame in frames)]
    mapped = [
        _mapped_back(frames[1][name], before, after)
        for name in shifted
        if name in columns
        and isinstance(before := old.survey.columns[name], Summary)
        and isinstance(after := batch.columns[name], Summary)
    ]
    frames += [frames[1].with_columns(mapped)] * bool(mapped)
    arrivals, weight = _notable(old, batch, resources), old.settings.weight
    with hired(replace(resources, cluster=None)) as workers:
        counters = [counter_in_memory(frame, columns, weight, workers, gaps) for frame in frames]
        query = _query(old, counters[0], resources)
        worth = old.survey.effective_share, batch.effective_share
        return changed_rules(old.watched or [], arrivals, counters, query, worth)


def _mapped_back(cells: pl.Series, before: Summary, after: Summary) -> pl.Series:
    """Give each new value the old value of the same rank."""
    values = cells.cast(pl.Float64).to_numpy()
    mapped = np.where(np.isnan(values), np.nan, before.quantile(after.rank(values)))
    return pl.Series(cells.name, mapped, nan_to_null=True)
