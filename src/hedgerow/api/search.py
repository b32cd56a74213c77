"""Learn words, and mine rules or itemsets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from hedgerow.api.opening import Opened, opened
from hedgerow.api.options import Thresholds, split
from hedgerow.api.queries import narrowed, query_of
from hedgerow.api.results import CODES, Itemsets, Rules, Words, public
from hedgerow.api.table import Table
from hedgerow.api.workers import Resources, hired
from hedgerow.errors import HedgerowError
from hedgerow.mining.blocks import DegreeBlock, spans
from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import TNORMS
from hedgerow.mining.exhaustive import all_rules as every_rule
from hedgerow.mining.exhaustive import frequent_itemsets
from hedgerow.mining.items import Items
from hedgerow.mining.query import Query
from hedgerow.mining.selection import best_rules
from hedgerow.model.phrases import counted
from hedgerow.tables import ReadOptions, open_source


def read_table(table: Any, **options: Any) -> pl.DataFrame:
    """Return the polars frame that the commands see. The keywords are the reading options."""
    with open_source(table, ReadOptions(**split(options, ReadOptions)[0])) as source:
        return source.read()


def learn(
    table: Any,
    *,
    method: str | None = None,
    terms: int | None = None,
    target: str | None = None,
    words: Any = None,
    **options: Any,
) -> Words:
    """Learn words for a table's columns.

    `table` is a path or several, a pandas, polars, Arrow or NumPy table, or a database. `words`
    fixes the words of some columns, and `target` tunes the others for what they tell about it.
    The other keywords are the options of `hedgerow learn`.

    >>> learn({"x": [0] * 45 + [2, 3, 8, 20, 60]}, terms=3)["x"].names
    ['zero', 'low', 'high']
    """
    with opened(
        table, words, options | {"method": method, "terms": terms, "target": target}
    ) as run:
        return public(Words, run.learn(), run.inputs)


def mine(
    table: Any,
    *,
    target: str | None = None,
    words: Any = None,
    top: int | None = None,
    all_rules: bool = False,
    min_support: float | None = None,
    min_confidence: float | None = None,
    max_length: int | None = None,
    tnorm: str = "product",
    require: str | Sequence[str] = (),
    max_rules: int = Thresholds.max_rules,
    **options: Any,
) -> Rules:
    """Learn words and mine rules: the best 20 that pass a test, or with `all_rules` every one.

    `target` is the column, or "column is word", that rules conclude; `require` names conditions
    that they must have. The other keywords are those of `learn`.

    >>> table = {"a": [0, 0, 10, 10] * 25, "b": [0, 10] * 50, "y": [0, 0, 10, 10] * 25}
    >>> mine(table, target="y").sentences()
    ['a is high => y is high', 'a is low => y is low']
    """
    wanted = Thresholds(
        all_rules,
        top,
        min_support,
        min_confidence,
        max_length,
        tnorm,
        max_rules,
        require,  # type: ignore[arg-type]
    )
    with opened(table, words, options | {"target": target}, wanted.require) as run:
        found = run.learn()
        counter = run.table.counter(found.columns, run.knowledge.settings.weight)
        query = query_of(counter.items, wanted, run.resources)
        query = narrowed(query, counter.items, found, run.target, run.required)
        rules = (every_rule if all_rules else best_rules)(counter, query)
        learning = run.knowledge.settings
        settings = {
            "method": learning.method,
            "target": target if target is None else str(target),
            "weight": learning.weight,
            "seed": learning.seed,
            "require": list(wanted.require),
        }
        settings |= {name: list(value) for name in CODES if (value := getattr(run.reading, name))}
        rules = replace(
            rules,
            words=public(Words, found, run.inputs),
            notices=(*found.notices, *_passes(run, counter), *rules.notices),
            settings=settings | _settings(query, all_rules),
        )
        return public(Rules, rules, run.inputs)


def mine_degrees(
    degrees: Any,
    columns: Sequence[Any] | np.ndarray,
    min_support: float = 0.1,
    min_confidence: float = 0.8,
    max_length: int = 4,
    tnorm: str = "product",
    *,
    max_rules: int = Thresholds.max_rules,
    threads: int | None = None,
    memory: str | int | None = None,
) -> Rules:
    """Return every rule over ready-made degrees (rows by items).

    `columns[i]` is the column of item `i`; a rule holds at most one item of a column.

    >>> mine_degrees([[1, 0.9], [1, 0.8], [0, 1]], ["a", "b"]).sentences()
    ['a is 0 => b is 1']
    """
    wanted = Thresholds(True, None, min_support, min_confidence, max_length, tnorm, max_rules)
    resources = Resources(threads, memory)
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
    query = query_of(items, wanted, resources)
    with hired(resources) as workers:
        blocks = [DegreeBlock(matrix, span) for span in spans(len(matrix))]
        rules = every_rule(Counter(workers.scan(blocks), items, len(matrix)), query)
    return public(Rules, replace(rules, settings=_settings(query, True)))


def itemsets(
    table: Any,
    *,
    words: Any = None,
    min_support: float | None = None,
    max_length: int | None = None,
    tnorm: str = "product",
    **options: Any,
) -> Itemsets:
    """Return every set of words, one a column, whose support is at least `min_support` (0.1)."""
    wanted = Thresholds(
        True, None, min_support, None, None if max_length == 1 else max_length, tnorm
    )
    with opened(table, words, options) as run:
        found = run.learn()
        counter = run.table.counter(found.columns, run.knowledge.settings.weight)
        query = query_of(counter.items, wanted, run.resources)
        query = replace(query, max_length=max_length or query.max_length)
        sets, cut = frequent_itemsets(counter, query)
        notices = (*found.notices, *_passes(run, counter), *([cut] if cut else []))
        return Itemsets(sets, public(Words, found, run.inputs), not cut, notices, run.inputs)


def _passes(run: Opened, counter: Counter) -> list[str]:
    table = run.table
    if not isinstance(table, Table) or table.frame is not None:
        return []
    shards = counted(len(table.parts), "shard")
    return [f"Read the table in {counter.passes + 1} passes over {shards}."]


def _settings(query: Query, all_rules: bool) -> dict[str, Any]:
    return {
        "top": None if all_rules else query.top,
        "min_support": query.min_support,
        "min_confidence": query.min_confidence,
        "max_length": query.max_length,
        "tnorm": TNORMS[query.tnorm],
    }
