"""Set a batch against the history: shifted columns, changed rules and moved words."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.shifts import TOO_BLUNT, least_visible, shifts
from hedgerow.learning.survey import Survey
from hedgerow.learning.unshifting import mapped_back, reweighted
from hedgerow.mining.blocks import CellBlock, spans
from hedgerow.mining.comparison import Comparison, Side, changed_rules, notable_rules
from hedgerow.mining.counter import Counter
from hedgerow.mining.encoding import Encoding
from hedgerow.mining.items import Items
from hedgerow.mining.query import Query, Wanted
from hedgerow.model.cells import encode, weights_of
from hedgerow.model.changes import ChangedRule, ChangeSet, MovedWord
from hedgerow.model.phrases import counted, listed, percent
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition, Vocabulary, WordName
from hedgerow.run.options import Thresholds
from hedgerow.run.queries import query_of
from hedgerow.run.resources import Resources
from hedgerow.run.workers import Workers, hired

SEARCH_ROWS = 4096
"""Of a sample, for finding the rules that are worth comparing on all of it."""


def check_kinds(old: Knowledge, batch: Survey) -> None:
    """Refuse a batch in which a column has become another kind of thing."""
    for name, words in old.words.columns.items():
        after = batch.columns.get(name)
        if isinstance(after, Tally) and after.known:
            now = "numbers" if words.crisp and _became_numbers(words, after) else "categories"
        else:
            now = batch.unusable.get(name, "")
        if now not in ("", held := "categories" if words.crisp else "numbers"):
            raise HedgerowError(
                f"Column {name!r} held {held}, and in this batch it holds {now}. "
                "Nothing was changed. Mend the batch, or leave the column out of it."
            )


def _became_numbers(words: Partition, batch: Tally) -> bool:
    if any(words.code_of(cell) is not None for cell in batch.spellings.values()):
        return False
    return _all_numbers(batch.counts) and not _all_numbers(map(str, words.values))


def _all_numbers(texts: Iterable[str]) -> bool:
    return not pl.Series(list(texts)).cast(pl.Float64, strict=False).null_count()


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
    old = watching(old, resources)
    shared = [n for n in old.words.columns if n in batch.columns and n in old.words.summaries]
    shifted = shifts(history, batch, shared)
    names = [shift.column for shift in shifted]
    new = old.learn(batch, names, fade)
    notices = list(new.words.notices)
    if absent := [name for name in old.words.columns if name not in batch.columns]:
        notices.append(f"The batch lacks {listed(absent)}, whose words stay as they are.")
    at_face_value = shifts(replace(history, inflation={}), replace(batch, inflation={}), shared)
    if drifting := [shift for shift in at_face_value if shift.column not in names]:
        moves = listed((f"{shift.column} ({shift.summary})" for shift in drifting), 5)
        notices.append(
            f"These columns moved, but no more than they do within a batch: {moves}. "
            "Rows that follow each other in time, or repeat an id, are worth fewer."
        )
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
        if all(_has_values(survey, name) for survey in surveys)
    }


def _has_values(survey: Survey, name: str) -> bool:
    return name in survey.sample.frame.columns and survey.columns[name].distinct > 0


def _query(knowledge: Knowledge, counter: Counter, resources: Resources) -> Query:
    columns, target = counter.encoding.words, knowledge.settings.target
    query = query_of(len(columns), Thresholds(), resources)
    return replace(query, targets=(Wanted(str(target)),)) if target in columns else query


def _counter(
    frame: pl.DataFrame, encoding: Encoding, weights: np.ndarray | None, workers: Workers
) -> Counter:
    """Prepare passes over a sample."""
    values = encode(frame, encoding.words)
    weights = None if weights is None else weights / (weights.mean() or 1)
    scan = workers.scan([CellBlock(values, weights, span) for span in spans(frame.height)])
    return Counter(scan, Items.of(encoding.words, encoding.gaps), frame.height, encoding)


def _with_gaps(columns: Iterable[str], *frames: pl.DataFrame) -> list[str]:
    return [name for name in columns if any(f.get_column(name).null_count() for f in frames)]


def _notable(knowledge: Knowledge, survey: Survey, resources: Resources) -> list[list[WordName]]:
    columns, frame = _filled(knowledge, survey), survey.sample.frame
    if len(columns) < 2:
        return []
    thinned = frame[np.arange(0, frame.height, -(-frame.height // SEARCH_ROWS))]
    summaries = {name: survey.columns[name] for name in columns}
    measured = {name: own.measured(summaries[name]) for name, own in columns.items()}
    encoding = Encoding(measured, _with_gaps(columns, thinned), summaries)
    with hired(replace(resources, cluster=None)) as workers:
        counter = _counter(
            thinned, encoding, weights_of(thinned, knowledge.settings.weight), workers
        )
        return notable_rules(counter, _query(knowledge, counter, resources))


def _changed_rules(
    old: Knowledge, batch: Survey, shifted: list[str], resources: Resources
) -> list[ChangedRule]:
    """Compare the two samples under the old words."""
    columns = _filled(old, old.survey, batch)
    if len(columns) < 2:
        return []
    frames = [old.survey.sample.frame, batch.sample.frame]
    encoding = Encoding(columns, _with_gaps(columns, *frames))
    arrivals, weight = _notable(old, batch, resources), old.settings.weight
    moved = {name: columns[name] for name in shifted if name in columns}
    with hired(replace(resources, cluster=None)) as workers:

        def side(survey: Survey, frame: pl.DataFrame, weights: np.ndarray | None) -> Side:
            counter = _counter(frame, encoding, weights, workers)
            worth = 1.0 if weights is None else weights.mean() ** 2 / ((weights**2).mean() or 1)
            # A thin sample of rows that depend on each other is nearly independent.
            inflation = np.ones(len(counter.items))
            for item, label in enumerate(counter.items.labels):
                of_all = max(s.inflation.get(label.column, 1) for s in (old.survey, batch))
                inflation[item] += (of_all - 1) * frame.height / survey.rows
            return Side(counter, worth / inflation)

        before = side(old.survey, frames[0], weights_of(frames[0], weight))
        after = side(batch, frames[1], weights_of(frames[1], weight))
        unshifted = []
        if moved:
            unshifted = [
                side(
                    batch,
                    mapped_back(old.survey, batch, list(moved)),
                    weights_of(frames[1], weight),
                ),
                side(batch, frames[1], reweighted(old.survey, batch, moved, weight)),
            ]
        query = _query(old, before.counter, resources)
        comparison = Comparison(before, after, unshifted, set(moved))
        return changed_rules(old.watched or [], arrivals, comparison, query)
