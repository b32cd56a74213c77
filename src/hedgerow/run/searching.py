"""The jobs that search: the best rules, every rule, and every frequent set of words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hedgerow.errors import HedgerowError
from hedgerow.mining.blocks import DegreeBlock, spans
from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import TNORMS
from hedgerow.mining.exhaustive import all_rules, frequent_itemsets
from hedgerow.mining.items import Items
from hedgerow.mining.objectives import JMeasure
from hedgerow.mining.query import Query
from hedgerow.mining.selection import best_rules
from hedgerow.mining.testing import Bonferroni
from hedgerow.model.itemsets import FrequentSets
from hedgerow.model.phrases import counted
from hedgerow.model.rules import RuleSet
from hedgerow.process import check_fork
from hedgerow.run.options import Options
from hedgerow.run.queries import narrowed, query_of
from hedgerow.run.run import Run
from hedgerow.run.workers import hired


def mine(run: Run) -> RuleSet:
    """Return the rules that the run's options ask for."""
    options, counter = run.options, run.counter()
    query = query_of(counter.items, options.search, options.resources)
    query = narrowed(query, counter.items, run.words, run.target, run.required)
    if options.search.all_rules:
        rules = all_rules(counter, query)
    else:
        rules = best_rules(counter, query, JMeasure(), Bonferroni(counter, query))
    target = options.learning.target
    settings = {
        "method": options.learning.method,
        "target": target if target is None else str(target),
        "weight": run.weight,
        "seed": options.learning.seed,
        "require": list(options.search.require),
    }
    return replace(
        rules,
        words=run.words,
        notices=(*run.words.notices, *run.table.passes(counter), *rules.notices),
        settings=settings | options.meanings() | _thresholds(query, options.search.all_rules),
    )


def itemsets(run: Run, max_length: int | None) -> FrequentSets:
    """Return the frequent sets of words. Unlike a rule, one may hold a single word."""
    counter = run.counter()
    query = query_of(counter.items, run.options.search, run.options.resources)
    sets, cut = frequent_itemsets(
        counter, replace(query, max_length=max_length or query.max_length)
    )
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
    query = query_of(items, options.search, options.resources)
    with hired(options.resources) as workers:
        blocks = [DegreeBlock(matrix, span) for span in spans(len(matrix))]
        rules = all_rules(Counter(workers.scan(blocks), items, len(matrix)), query)
    return replace(rules, settings=_thresholds(query, all_rules=True))


def _thresholds(query: Query, all_rules: bool) -> dict[str, Any]:
    return {
        "top": None if all_rules else query.top,
        "min_support": query.min_support,
        "min_confidence": query.min_confidence,
        "max_length": query.max_length,
        "tnorm": TNORMS[query.tnorm],
    }
