"""Set a batch against the history: shifted columns, changed rules and moved words."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.roles import CONSTANT, EMPTY, categories
from hedgerow.learning.shifts import TOO_BLUNT, least_visible, shifts
from hedgerow.learning.survey import Survey
from hedgerow.learning.unshifting import mapped_back, reweighted
from hedgerow.mining.blocks import CellBlock, spans
from hedgerow.mining.comparison import Comparison, Side, changed_rules, notable_rules
from hedgerow.mining.counter import Counter
from hedgerow.mining.encoding import Encoding
from hedgerow.mining.items import Items
from hedgerow.mining.query import Query, Wanted
from hedgerow.mining.worth import worth_request
from hedgerow.model.calendar import must_move
from hedgerow.model.cells import encode, weights_of
from hedgerow.model.changes import ChangedRule, ChangeSet, MovedWord, Shift
from hedgerow.model.phrases import counted, percent
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition, Vocabulary, WordName
from hedgerow.run.options import Thresholds
from hedgerow.run.queries import query_of
from hedgerow.run.resources import Resources
from hedgerow.run.run import Run
from hedgerow.run.targets import target_change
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


def with_inflation(run: Run, batch: Survey, words: Vocabulary) -> Survey:
    """Measure, in one more pass, what the batch's rows are worth as evidence of a shift."""
    filled = [name for name, own in batch.columns.items() if own.known and name in words.columns]
    if run.independent or not filled:
        return batch
    counter = run.counter({n: words[n].measured(batch.columns[n]) for n in filled}, words.left_out)
    (worth,) = counter.run("Comparing neighbouring rows", worth_request(counter))
    inflation: dict[str, float] = {}
    effects = worth.of_shares(np.array(list(worth.place.values()), int)).total
    for (name, _), effect in zip(worth.place, effects.tolist(), strict=True):
        if effect > inflation.get(name, 1):
            inflation[name] = effect
    return replace(batch, inflation=inflation)


def absorb(
    old: Knowledge, batch: Survey, fade: float, resources: Resources
) -> tuple[Knowledge, ChangeSet]:
    """Learn from a batch, and report on it."""
    if not old.survey.rows:
        new = old.learn(batch)
        first = ChangeSet(Vocabulary({}), new.words, batch.rows, batch.rows, is_first=True)
        return new, replace(first, notices=new.words.notices)
    old = watching(old, resources)
    changes, moved = differences(old, batch, resources)
    new = old.learn(batch, moved, fade)
    clocks = _clocks(old.survey, batch)
    words_moved = tuple(w for w in _moved_words(old.words, new.words) if w.column not in clocks)
    notices = (*new.words.notices, *changes.notices)
    return new, replace(changes, after=new.words, words_moved=words_moved, notices=notices)


def differences(old: Knowledge, batch: Survey, resources: Resources) -> tuple[ChangeSet, list[str]]:
    """Return how some rows differ from the known ones, and the columns whose words may be stale."""
    history, settings, clocks = old.survey, old.settings, _clocks(old.survey, batch)
    plain = {name for name, why in old.words.left_out.items() if why in (CONSTANT, EMPTY)}
    tracked = [name for name in history.columns if name in old.words.summaries or name in plain]
    shared = [name for name in tracked if name in batch.columns]
    shifted = shifts(history, batch, shared)
    moved = [shift.column for shift in shifted]
    at_face_value = shifted
    if history.inflation or batch.inflation:
        at_face_value = shifts(replace(history, inflation={}), replace(batch, inflation={}), shared)
    drifting = [shift for shift in at_face_value if shift.column not in {*moved, *clocks}]
    news = [shift for shift in shifted if shift.column not in clocks] + _come_or_gone(
        history, batch, tracked
    )

    notices: list[str] = []
    blunt = least_visible(history, batch, len(shared))
    if blunt > TOO_BLUNT:
        smaller = "batch" if batch.rows <= history.rows else "history"
        notices.append(
            f"The {smaller} of {counted(min(batch.rows, history.rows), 'row')} is too small to "
            f"tell: a shift of up to {percent(blunt)} of a column's rows could go unseen."
        )
    target = None
    if settings.target:
        aim = settings.target, settings.target_term
        target = target_change(history, batch, old.words.columns, aim, settings.weight, clocks)
    beside = _beside(old.words, batch)
    unsettled = [shift.column for shift in at_face_value]
    rules = _changed_rules(watching(old, resources), batch, unsettled, clocks, resources)
    changes = ChangeSet(
        old.words,
        beside,
        batch.rows,
        history.rows + batch.rows,
        shifted=tuple(sorted(news, key=lambda shift: -shift.distance)),
        rules_changed=tuple(rules),
        too_small=blunt > TOO_BLUNT,
        notices=tuple(notices),
        batch=beside,
        drifting=tuple(drifting),
        target=target,
    )
    return changes, moved


def _clocks(history: Survey, batch: Survey) -> set[str]:
    """Return the columns that must move: parts of the calendar, and counters that only rise."""

    def is_counter(name: str) -> bool:
        old, new = history.columns[name], batch.columns.get(name)
        if not (isinstance(old, Summary) and isinstance(new, Summary)):
            return False
        if len(old.values) < 3 or not len(new.values) or new.low < old.high:
            return False
        frames = (own.sample.frame for own in (history, batch))
        return all(
            name in f.columns and f.get_column(name).drop_nulls().is_sorted() for f in frames
        )

    return {name for name in history.columns if must_move(name) or is_counter(name)}


def _come_or_gone(history: Survey, batch: Survey, tracked: list[str]) -> list[Shift]:
    """A column that some earlier batch lacked too is no news."""
    rows = {name: own.known + own.missing for name, own in history.columns.items()}
    gone = [
        n for n in tracked if n not in batch.columns and rows[n] >= 0.999 * history.remembered_rows
    ]
    come = [
        n for n, own in batch.columns.items() if own.known and n not in {*rows, *history.unusable}
    ]
    phrases = dict.fromkeys(gone, "the column is gone") | dict.fromkeys(come, "the column is new")
    for name in come:  # such as an item of baskets
        if isinstance(own := batch.columns[name], Tally) and own.shares.keys() == {"false", "true"}:
            phrases[name] = f"new, and true in {percent(own.shares['true'])} of the rows"
    return [Shift(name, 1.0, 0.0, phrase) for name, phrase in phrases.items()]


def _beside(words: Vocabulary, batch: Survey) -> Vocabulary:
    """Return the words with their shares of other rows, and a word for each new category."""
    columns, summaries = {}, {}
    for name, own in words.columns.items():
        summary = batch.columns.get(name)
        if summary is not None and summary.known:
            if isinstance(summary, Tally):
                fresh = (t for t in categories(summary).terms if own.code_of(t.name) is None)
                own = replace(own, terms=(*own.terms, *fresh))
            columns[name], summaries[name] = own.measured(summary), summary
    return Vocabulary(columns, summaries=summaries)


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
    columns = {n: own for n, own in _filled(knowledge, survey).items() if not must_move(n)}
    frame = survey.sample.frame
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
    old: Knowledge, batch: Survey, shifted: list[str], clocks: set[str], resources: Resources
) -> list[ChangedRule]:
    """Compare the two samples under the old words."""
    columns = {n: own for n, own in _filled(old, old.survey, batch).items() if n not in clocks}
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
            # A short batch cannot show how slowly a column moves, so either side speaks for both.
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
