"""Set a batch against the history: shifted columns, changed rules and moved words."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import GROWTH, Knowledge
from hedgerow.learning.roles import CONSTANT, EMPTY, categories
from hedgerow.learning.shifts import TOO_BLUNT, least_visible, shifts
from hedgerow.learning.survey import Survey
from hedgerow.mining.worth import NEGLIGIBLE, worth_request
from hedgerow.model.calendar import must_move
from hedgerow.model.changes import ChangedRule, ChangeSet, MovedWord, Shift
from hedgerow.model.phrases import counted, percent
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.run.run import Run
from hedgerow.run.targets import target_change
from hedgerow.run.watching import RuleWatch, watching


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


def absorb(run: Run, old: Knowledge, batch: Survey, fade: float) -> tuple[Knowledge, ChangeSet]:
    """Learn from a run's batch, and report on it."""
    if not old.survey.rows:
        new = old.learn(batch)
        new = replace(new, survey=with_inflation(run, batch, new.words))
        first = ChangeSet(Vocabulary({}), new.words, batch.rows, batch.rows, is_first=True)
        return new, replace(first, notices=new.words.notices)
    old = watching(old, run.options.resources)
    changes, batch, moved = differences(run, old, batch)
    new = old.learn(batch, moved, fade)
    clocks = _clocks(old.survey, batch)
    words_moved = tuple(w for w in _moved_words(old.words, new.words) if w.column not in clocks)
    notices = (*new.words.notices, *changes.notices)
    return new, replace(changes, after=new.words, words_moved=words_moved, notices=notices)


class Differences(NamedTuple):
    """How some rows differ from the known ones."""

    changes: ChangeSet
    batch: Survey
    """Their survey, which now says what they are worth."""
    moved: list[str]
    """The columns whose words may be stale."""


def differences(run: Run, old: Knowledge, batch: Survey) -> Differences:
    """Set the rows that a run has surveyed against the known ones."""
    history, settings, clocks = old.survey, old.settings, _clocks(old.survey, batch)
    plain = {name for name, why in old.words.left_out.items() if why in (CONSTANT, EMPTY)}
    tracked = [name for name in history.columns if name in old.words.summaries or name in plain]
    shared = [name for name in tracked if name in batch.columns]
    shifted = at_face_value = shifts(replace(history, inflation={}), batch, shared)
    watch = RuleWatch(old, batch, clocks, run.options.resources)

    # Dependence can only explain a change away, so a batch that shows none is spared a pass.
    rules: list[ChangedRule] = []
    if _needs_weighing(old, batch) or at_face_value or watch.changes([], {}):
        batch = with_inflation(run, batch, old.words)
        rules = watch.changes([shift.column for shift in at_face_value], batch.inflation)
    if history.inflation or batch.inflation:
        shifted = shifts(history, batch, shared)
    moved = [shift.column for shift in shifted]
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
    return Differences(changes, batch, moved)


def _needs_weighing(old: Knowledge, batch: Survey) -> bool:
    """Say whether a batch's worth matters even if nothing changed.

    A target's interval rests on it. So does the history's own worth, unless its rows are
    independent and the batch is a small part of them.
    """
    is_small = batch.rows < GROWTH * old.survey.remembered_rows
    is_independent = max(old.survey.inflation.values(), default=1) < NEGLIGIBLE
    return bool(old.settings.target) or not (is_small and is_independent)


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
