"""The job that fits a model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hedgerow.errors import HedgerowError
from hedgerow.fitting.examples import Draw, Examples
from hedgerow.fitting.grids import Grid
from hedgerow.fitting.trial import fitted, in_words, score_of
from hedgerow.learning.naming import FEW_VALUES
from hedgerow.learning.roles import categories
from hedgerow.model.conditions import Among, Condition
from hedgerow.model.phrases import counted
from hedgerow.model.predictor import Label, Predictor
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition, Term, Vocabulary
from hedgerow.run.options import Options
from hedgerow.run.run import Run
from hedgerow.run.terms import typed_condition
from hedgerow.run.workers import ONE_BLAS_THREAD

RULES, MOST_RULES = 20, 100
"""By default, what fits a screen. Every added rule is refitted with all the others."""
MOST_CLASSES = 50
"""Each class has a weight in every rule. A column with more is likely a name or an id."""
SWEEPS, SWEEPS_FOR_SCORE = 2, 1
"""The second sweep gains so little that the fit which is only scored can do without it."""
LEAST_HELD_OUT = 5
"""A score on fewer rows would say nothing."""


class Aim(NamedTuple):
    """What is to be predicted."""

    column: str
    words: Partition
    """Those by which its column is encoded."""
    labels: tuple[Label, ...] = ()
    classes: np.ndarray | None = None
    """By code, the place of its class. The last entry is for any other code."""
    shares: np.ndarray = np.ones(1)


def for_a_model(options: Options) -> Options:
    """A model tunes its own words, so the run's need only say what kind each column is."""
    if not options.scope.target:
        raise HedgerowError("Name the column to predict with `target`.")
    if (options.search.top or 0) > MOST_RULES:
        raise HedgerowError(f"A model has {MOST_RULES} rules at most. Lower `top`.")
    return replace(options, learning=replace(options.learning, method="uniform", terms=2))


def fit(run: Run, with_score: bool = True, as_number: bool = False) -> Predictor:
    """Fit on all rows, and meanwhile on most of them, to see how that does on the rest."""
    if run.words.baskets:
        raise HedgerowError("A model needs a table with a target column, and not baskets.")
    aim, words, options = _aim(run, as_number), run.words, run.options
    columns = words.columns | run.calendar
    columns = {name: columns[name] for name in sorted(columns) if name != aim.column}
    if not columns:
        raise HedgerowError(f"No column is left to predict {aim.column!r} from.")
    grids = [_grid(name, own, words) for name, own in columns.items()]
    counter = run.counter(columns | {aim.column: aim.words}, words.left_out if with_score else None)
    draw = Draw.even(counter, aim.classes, aim.shares, options.learning.seed)
    examples, top = draw.examples(counter), options.search.top or RULES
    with ThreadPoolExecutor(min(options.resources.thread_count, 2)) as pool, ONE_BLAS_THREAD:
        whole = pool.submit(fitted, grids, examples.part(1.0), draw.chances, top, SWEEPS)
        score = {}
        if with_score:
            score = pool.submit(_score, grids, examples, draw.chances, top).result()
    rules, weights, shares = whole.result()

    used, conditions = in_words(grids, rules)
    summaries = {name: words.summaries[name] for name in used if not used[name].is_cycle}
    measured = {name: used[name].measured(summary) for name, summary in summaries.items()}
    notices = [*run.notices_with_calendar(), *run.table.passes(counter)]
    if unknown := round(words.summaries[aim.column].missing):
        notices.append(f"Left out {counted(unknown, 'row')} in which {aim.column} is missing.")
    if not (aim.labels or as_number) and _may_be_codes(words.summaries[aim.column]):
        notices.append(
            f"{aim.column} is predicted as an amount. If its numbers stand for classes, name it in "
            "`categories`."
        )
    return Predictor(
        aim.column,
        aim.labels,
        conditions,
        weights[:, 0],
        weights[:, 1:],
        shares,
        Vocabulary(measured, summaries=summaries),
        counter.rows - unknown,
        score,
        options.meanings(),
        tuple(notices),
    )


def _aim(run: Run, as_number: bool) -> Aim:
    """A column of two numbers holds classes, unless it is to be taken `as_number`."""
    if len(run.targets) > 1:
        raise HedgerowError("A model predicts one column. Give one `target`.")
    [(column, term)] = run.targets
    if why := run.words.left_out.get(column):
        raise HedgerowError(
            f"Cannot predict {column!r} ({why}): it needs more than one class or amount."
        )
    words, summary = run.words[column], run.words.summaries[column]
    if isinstance(summary, Summary) and (summary.distinct > 2 or as_number):
        if term:
            raise HedgerowError(f"{column!r} holds numbers, so give it alone as the `target`.")
        return Aim(column, words)
    return _aim_at_classes(column, term, summary)


def _may_be_codes(summary: Summary | Tally) -> bool:
    """Classes are often numbered from 0 or from 1, and so are counts and ratings."""
    if not isinstance(summary, Summary) or summary.distinct > FEW_VALUES:
        return False
    return summary.low in (0, 1) and bool((np.diff(summary.values) == 1).all())


def _aim_at_classes(column: str, term: str | None, summary: Summary | Tally) -> Aim:
    """Tell every class apart, or those that a `term` names from the rest."""
    labels: list[Label]
    if isinstance(summary, Summary):
        labels = [int(value) if value % 1 == 0 else value for value in summary.values.tolist()]
        words = Partition(tuple(Term(str(label), value=str(label)) for label in labels))
        shares = summary.shares
    else:
        words = categories(summary).measured(summary)
        labels, shares = list(words.values), np.array([word.share for word in words.terms])

    if term:
        classes, ordered = _two_sides(typed_condition(column, words, term), words, labels)
    elif len(labels) > MOST_CLASSES:
        raise HedgerowError(
            f"{column!r} has {summary.distinct:,} classes, and a model tells {MOST_CLASSES} apart "
            f'at most. Name one, as in `target="{column} is {labels[0]}"`.'
        )
    else:
        order = np.argsort(np.array(labels), kind="stable")
        classes, ordered = np.argsort(order), tuple(labels[at] for at in order)
    return Aim(column, words, ordered, np.append(classes, 0), np.bincount(classes, shares, 2))


def _two_sides(
    wanted: Condition, words: Partition, labels: list[Label]
) -> tuple[np.ndarray, tuple[Label, ...]]:
    """Return 1 for each label that meets a condition and else 0, and the names of both sides."""
    if not isinstance(wanted, Among):
        raise HedgerowError(f"A model predicts values of {wanted.column!r}, and not {wanted.term}.")
    is_named = np.array([label in wanted.values for label in words.values])
    classes = (is_named != wanted.negated).astype(int)
    if len(labels) == 2:
        return classes, tuple(labels[at] for at in np.argsort(classes))
    return classes, (f"not {wanted.term}", wanted.term)


def _grid(name: str, own: Partition, words: Vocabulary) -> Grid:
    if own.crisp:
        return Grid.of_categories(name, own)
    summary = words.summaries[name]
    assert isinstance(summary, Summary)
    return Grid.of_numbers(name, summary)


def _score(
    grids: Sequence[Grid], examples: Examples, drawn: np.ndarray, top: int
) -> dict[str, float]:
    seen, unseen = examples.part(1 - examples.held), examples.part(examples.held)
    if min(seen.cases.sum(), unseen.cases.sum()) < LEAST_HELD_OUT:
        return {}
    model = fitted(grids, seen, drawn, top, SWEEPS_FOR_SCORE)
    return score_of(model, grids, seen, unseen, len(drawn))
