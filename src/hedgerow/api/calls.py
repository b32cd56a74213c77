"""The functions of the package."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, Unpack

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from hedgerow.api.changes import Changes
from hedgerow.api.itemsets import Itemsets
from hedgerow.api.model import Model
from hedgerow.api.rules import ROWS, Explanation, Rules, explanation_of
from hedgerow.api.signatures import spelt_out
from hedgerow.api.words import Words
from hedgerow.errors import HedgerowError
from hedgerow.keywords import (
    Code,
    ExplainingKeywords,
    FittingKeywords,
    LearningKeywords,
    MiningKeywords,
    ReadingKeywords,
    TNorm,
)
from hedgerow.process import check_fork
from hedgerow.run import comparing, fitting, searching
from hedgerow.run.checks import texts, whole
from hedgerow.run.options import Options
from hedgerow.run.run import Run
from hedgerow.tables import open_source


@spelt_out
def read_table(table: object, **options: Unpack[ReadingKeywords]) -> pl.DataFrame:
    """Return the polars frame that every other call sees, to check how a table was read.

    `table` is a path, a folder or a list of paths; a pandas, polars, Arrow, Dask or NumPy table;
    a dict of columns; or a database, with `query`.

    >>> read_table({"price": ["$5", "$7.50", "?"]})["price"].to_list()
    [5.0, 7.5, None]
    """
    check_fork()
    with open_source(table, Options.of(options).reading, held_bytes=inf) as source:
        return source.read()


@spelt_out
def learn(table: object, **options: Unpack[LearningKeywords]) -> Words:
    """Learn words, such as "low" and "high", for a table's columns.

    A word is fuzzy: a value belongs to it to a degree from 0 to 1, so no row falls off the edge of
    a bin. By default the words are placed to keep what each column tells about the others, or
    about the `target`. `table` is anything that `read_table` takes.

    >>> learn({"x": [0] * 45 + [2, 3, 8, 20, 60]}, terms=3)["x"].names
    ['zero', 'low', 'high']

    The methods "inc-chc" (Huo 2017) and "hedge" (Tran and Nguyen 2018) are as published.
    """
    with Run.open(table, Options.of(options)) as run:
        return Words(run.words, run.files)


@spelt_out
def mine(table: object, **options: Unpack[MiningKeywords]) -> Rules:
    """Find the rules that a table holds, such as "age is high => children is zero".

    It learns words for the columns, and returns up to 20 rules that pass a test against chance,
    each of which adds to those before it. Name a `target` to learn what goes with one column or
    outcome. `all_rules=True` lists every rule over the thresholds instead, as Apriori would
    (Agrawal and Srikant 1994). `table` is anything that `read_table` takes.

    >>> table = {"a": [0, 0, 10, 10] * 25, "b": [0, 10] * 50, "y": [0, 0, 10, 10] * 25}
    >>> mine(table, target="y").sentences()
    ['a is high => y is high', 'a is low => y is low']
    """
    with Run.open(table, Options.of(options), spans=not options.get("all_rules")) as run:
        return Rules(searching.mine(run), run.files)


@spelt_out
def fit(table: object, **options: Unpack[FittingKeywords]) -> Model:
    """Fit a model of at most 20 weighted rules that predicts the `target`: a number or a class.

    A prediction is a base, plus each rule's weight times the row's degree in it, so anyone can
    check it by hand. The words are tuned for the model, and it stops when no rule adds enough.
    `table` is anything that `read_table` takes.

    >>> model = fit({"size": [0, 5, 10] * 30, "price": [100, 200, 300] * 30}, target="price")
    >>> len(model), model.apply({"size": [2.5]})["prediction"].round().to_list()
    (1, [150.0])
    """
    with Run.open(table, fitting.for_a_model(Options.of(options))) as run:
        return Model(fitting.fit(run), run.files)


@spelt_out
def compare(
    before: object,
    after: object = None,
    *,
    by: str | None = None,
    groups: Code | Sequence[Code] = (),
    **options: Unpack[LearningKeywords],
) -> Changes:
    """Say how one table differs from another, the largest change first.

    Or give one table, and the column `by` which its rows fall into groups. If it has more than two
    values, `groups` names two, or one to set against the rest. With a `target`, the result says how
    far its mean or rate moved, and which segments of the rows account for that.

    >>> compare({"x": [1, 2, 3] * 50}, {"x": [11, 12, 13] * 50}).headline
    'x changed most: mean 2.00 -> 12.0, median 2 -> 12.'
    """
    if (after is None) == (by is None):
        raise HedgerowError("Give two tables, or one table and the column of its groups as `by`.")
    if by is None:
        return Changes(*comparing.compare_tables(before, after, Options.of(options)))
    return Changes(*comparing.compare_groups(before, by, texts(groups), Options.of(options)))


@spelt_out
def explain(
    rule: str | Mapping[str, Any],
    table: object,
    *,
    rows: int = ROWS,
    **options: Unpack[ExplainingKeywords],
) -> Explanation:
    """Score one rule on a table, and list the strongest `rows` for it and against it.

    `rule` is text, or a record from `Rules.to_dict`. Words that are not given are learned, as
    `mine` would with the same options. The p-value is that of a rule stated in advance.

    >>> table = {"x": [0, 0, 10, 10, 10], "y": [0, 0, 10, 10, 0]}
    >>> explain("x is high => y is high", table).rows_against["index"].to_list()
    [4]
    """
    return explanation_of(rule, table, rows, Options.of(options))


@spelt_out
def itemsets(
    table: object,
    *,
    min_support: float | None = None,
    max_length: int | None = None,
    closed: bool = False,
    maximal: bool = False,
    **options: Unpack[ExplainingKeywords],
) -> Itemsets:
    """List the sets of words, one a column, that often hold together.

    A set's support, its mean degree over the rows, must be `min_support` (0.1) or more, and it has
    at most `max_length` (4) words. `closed` keeps the sets, of any length, that lose support by any
    further word, and `maximal` those that no further word leaves frequent.

    >>> itemsets({"a": [0, 0, 0, 9], "b": [0, 0, 9, 9]}, min_support=0.7).to_polars().rows()
    [('a is low', 1, 0.75)]
    """
    whole("max_length", max_length, 1, 1000)
    only = None
    if maximal:  # every maximal set is closed too
        only = "maximal"
    elif closed:
        only = "closed"
    every = Options.of({**options, "all_rules": True, "min_support": min_support})
    with Run.open(table, every) as run:
        return Itemsets(searching.itemsets(run, max_length, only), run.files)


def mine_degrees(
    degrees: ArrayLike,
    columns: Sequence[Any] | np.ndarray,
    min_support: float = 0.1,
    min_confidence: float = 0.8,
    max_length: int = 4,
    tnorm: TNorm = "product",
    *,
    max_rules: int | None = None,
    threads: int | None = None,
    memory: str | int | None = None,
) -> Rules:
    """Return every rule over degrees that you made yourself, as a matrix of rows by items.

    `columns[i]` is the column of item `i`; a rule holds at most one item of a column. The other
    options are those of `mine`.

    >>> mine_degrees([[1, 0.9], [1, 0.8], [0, 1]], ["a", "b"]).sentences()
    ['a is 0 => b is 1']
    """
    keywords = MiningKeywords(
        all_rules=True,
        min_support=min_support,
        min_confidence=min_confidence,
        max_length=max_length,
        tnorm=tnorm,
        max_rules=max_rules,
        threads=threads,
        memory=memory,
    )
    return Rules(searching.mine_degrees(degrees, columns, Options.of(keywords)))
