"""The jobs that search: the best rules, every rule, and every frequent set of words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hedgerow.arithmetic import TNORMS
from hedgerow.errors import HedgerowError
from hedgerow.mining.blocks import DegreeBlock, spans
from hedgerow.mining.counter import Counter
from hedgerow.mining.exhaustive import all_rules, frequent_itemsets
from hedgerow.mining.items import Items
from hedgerow.mining.objectives import objective_for
from hedgerow.mining.query import Query
from hedgerow.mining.selection import best_rules
from hedgerow.mining.testing import Bonferroni
from hedgerow.model.conditions import Between
from hedgerow.model.itemsets import FrequentSets
from hedgerow.model.phrases import counted
from hedgerow.model.rules import RuleSet
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.process import check_fork
from hedgerow.run.names import Lexicon
from hedgerow.run.options import Options
from hedgerow.run.queries import narrowed, query_of
from hedgerow.run.run import Run
from hedgerow.run.workers import hired


def mine(run: Run) -> RuleSet:
    """Return the rules that the run's options ask for."""
    options, words = run.options, run.words
    is_every = options.search.all_rules
    lexicon = Lexicon(words.columns, words.left_out, {} if is_every else run.calendar)
    query = query_of(len({*words.columns, *lexicon.calendar}), options.search, options.resources)
    query = narrowed(query, lexicon, run.targets, run.required)
    asked = [c for wanted in (*query.targets, *query.required) for c in wanted.conditions]
    if is_every:
        if unusual := [str(condition) for condition in asked if not condition.is_word]:
            raise HedgerowError(f"`all_rules=True` keeps to single words, unlike {unusual[0]!r}.")
        counter, notices = run.counter(_frequent(words, query)), words.notices
        rules = all_rules(counter, query)
    else:
        on_numbers = {condition.column for condition in asked if isinstance(condition, Between)}
        calendar = {name: own for name, own in run.calendar.items() if name not in on_numbers}
        counter, notices = (
            run.counter(words.columns | calendar, words.left_out),
            run.notices_with_calendar(),
        )
        objective = objective_for(counter.encoding, query.targets)
        rules = best_rules(counter, query, objective, Bonferroni(), run.independent)
    targets, learning = options.scope.target, run.knowledge.settings
    settings = {
        "method": learning.method,
        "target": list(targets) if len(targets) > 1 else next(iter(targets), None),
        "weight": None if learning.count else learning.weight,
        "seed": learning.seed,
        "require": list(options.search.require),
    }
    return replace(
        rules,
        words=words,
        notices=(*notices, *rules.notices, *run.table.passes(counter)),
        settings=settings | options.meanings() | _thresholds(query, is_every),
    )


def _frequent(words: Vocabulary, query: Query) -> dict[str, Partition]:
    """Leave out the items of baskets that are too rare to count, which are most of them."""
    if not words.baskets:
        return words.columns
    shares = {
        name: max(term.share or 0 for term in own.terms) for name, own in words.columns.items()
    }
    least = min(query.min_support * (1 - 1e-4), max(shares.values()))
    asked = {wanted.column for wanted in (*query.targets, *query.required)}
    return {n: own for n, own in words.columns.items() if shares[n] >= least or n in asked}


def itemsets(run: Run, max_length: int | None, only: str | None) -> FrequentSets:
    """Return the frequent sets of words. Unlike a rule, one may hold a single word."""
    query = query_of(len(run.words.columns), run.options.search, run.options.resources)
    counter = run.counter(_frequent(run.words, query))
    length = max_length or (len(run.words.columns) if only else query.max_length)
    sets, cut = frequent_itemsets(counter, replace(query, max_length=length), only)
    notices = (*run.words.notices, *run.table.passes(counter), *([cut] if cut else []))
    return FrequentSets(sets, run.words, not cut, notices)


def mine_degrees(degrees: Any, columns: Sequence[Any] | np.ndarray, options: Options) -> RuleSet:
    """Return every rule over a ready-made matrix."""
    check_fork()
    try:
        matrix, columns = np.asarray(degrees), list(columns)
        if matrix.dtype not in (np.float32, np.float64, np.bool_):
            matrix = matrix.astype(float)
    except (TypeError, ValueError) as error:
        raise HedgerowError(f"Give a matrix of numbers, and a list of columns: {error}.") from None
    if matrix.ndim != 2 or not matrix.size or matrix.shape[1] != len(columns):
        raise HedgerowError(
            f"The degrees must be rows by items, with one entry of `columns` for each item. Their "
            f"shape is {matrix.shape}, and `columns` has {counted(len(columns), 'item')}."
        )
    items = Items.of_degrees([str(column) for column in columns])
    query = query_of(len(np.unique(items.column)) - 1, options.search, options.resources)
    with hired(options.resources) as workers:
        blocks = [DegreeBlock(matrix, span) for span in spans(len(matrix))]
        counter = Counter(workers.scan(blocks), items, len(matrix), in_threads=workers.in_threads)
        rules = all_rules(counter, query)
    return replace(rules, settings=_thresholds(query, all_rules=True))


def _thresholds(query: Query, all_rules: bool) -> dict[str, Any]:
    return {
        "top": None if all_rules else query.top,
        "min_support": query.min_support,
        "min_confidence": query.min_confidence,
        "max_length": query.max_length,
        "tnorm": TNORMS[query.tnorm],
    }
