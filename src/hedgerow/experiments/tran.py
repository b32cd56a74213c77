"""The experiments of Tran and Nguyen 2018: how many itemsets are frequent under each partition.

The paper's counts can hardly come from one set of words, so words are learned anew for each
minimum support, with that support as the fitness's threshold.
"""

from itertools import product
from typing import Any

import polars as pl
from matplotlib.figure import Figure

from hedgerow.api.calls import itemsets
from hedgerow.errors import HedgerowError
from hedgerow.experiments.curves import plot_curves
from hedgerow.experiments.inputs import Data, Plan
from hedgerow.experiments.outputs import PaperTable, Results, spread
from hedgerow.learning import algebra
from hedgerow.learning.methods.hedge import terms_at
from hedgerow.model.phrases import counted
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.plots.words import plot_words
from hedgerow.progress import track

NAME = "tran"
SAMPLES: dict[str, tuple[str, ...]] = {"census": ()}
"""All of its columns."""
COLUMNS, LEAST_VALUES = 10, 9
LEVELS, LONGEST = 3, 5
SUPPORTS = (20, 30, 40, 50, 60, 70, 80, 90)
"""In percent. Table 1 leaves out the last."""
RIVALS = (("hedge-single", 5), ("hedge-single", 9), ("lateral", 9))

Record = tuple[Any, int, float]
"""What was counted, the minimum support, and the count."""


def rerun(data: Data, plan: Plan) -> Results:
    """Run Tables 1 and 2, and Figures 4, 5, 7 and 8."""
    survey, runs = data.survey(), list(product(range(plan.runs), SUPPORTS))
    sizes: list[Record] = []
    singles: list[Record] = []
    learned = []

    def learn(run: int, support: int, **settings: Any) -> Vocabulary:
        blank = plan.blank(run, survey, frequent=support / 100, domain="range", **settings)
        return blank.learn(survey).words

    for run, support in track(runs, f"Tran 2018 ({data.name})", len(runs)):
        words = learn(run, support, method="hedge")
        learned.append(words)
        found = _frequent(data, words, support, LONGEST)
        if support != SUPPORTS[-1]:
            sizes += [(n, support, found.filter(length=n).height) for n in range(1, LONGEST + 1)]
        singles += _by_level(words, found.filter(length=1)["itemset"], support)
        for method, terms in RIVALS:
            found = _frequent(data, learn(run, support, method=method, terms=terms), support, 1)
            singles.append((f"{method}, {terms} terms", support, len(found)))

    rows = f"{data.name}, {counted(data.frame.width, 'column')}, {survey.rows:,} rows"
    tables = {
        "table-1": _table(f"Table 1. Frequent itemsets of hedge ({rows})", "size", sizes, plan),
        "table-2": _table(f"Table 2. Frequent words ({rows})", "method", singles, plan),
    }
    short = tables["table-1"].frame.filter(pl.col("size") <= 2)
    methods = tables["table-2"].frame.filter(~pl.col("method").str.contains(r"level \d"))
    drawn = {
        "figure-4": _even_algebra(),
        "figure-5": _counts("Frequent itemsets of hedge", short, "{}-itemsets"),
        "figure-7": _counts("Frequent words", methods, "{}"),
        "figure-8": plot_words(learned[0], [], None),
    }
    return Results(tables, drawn)


def _frequent(data: Data, words: Vocabulary, support: int, longest: int) -> pl.DataFrame:
    found = itemsets(
        data.frame, words=words, min_support=support / 100, max_length=longest, tnorm="minimum"
    )
    if not found.complete:
        raise HedgerowError(
            f"At a support of {support}% the itemsets are too many to count in memory. "
            "Name fewer columns with --columns."
        )
    return found.to_polars()


def _by_level(words: Vocabulary, frequent: pl.Series, support: int) -> list[Record]:
    """Count the frequent words: in all, at each level, and at the mean level."""
    level_of = {
        f"{column} is {term.name}": term.level
        for column, partition in words.columns.items()
        for term in partition.terms
    }
    levels = [level_of[word] for word in frequent]
    return [
        ("hedge", support, len(levels)),
        *((f"hedge, level {n}", support, levels.count(n)) for n in range(LEVELS)),
        ("hedge, mean level", support, len(levels) / LEVELS),
    ]


def _table(title: str, kind: str, records: list[Record], plan: Plan) -> PaperTable:
    frame = (
        pl.DataFrame(records, [kind, "min_support", "count"], orient="row")
        .group_by(kind, "min_support", maintain_order=True)
        .agg(pl.col("count").mean().round(1))
    )
    note = f"By minimum support in percent. Means of {counted(plan.runs, 'run')}."
    return PaperTable(title, note, frame, spread(frame, [kind], "min_support", "{count:,.10g}"))


def _even_algebra() -> Figure:
    levels = [algebra.level(number) for number in range(LEVELS)]
    terms = terms_at(levels, [algebra.HedgeAlgebra(0.5, 0.5).peaks(words) for words in levels])
    return plot_words(Vocabulary({"alpha = w = 0.5": Partition(terms)}), [], None)


def _counts(title: str, frame: pl.DataFrame, label: str) -> Figure:
    curves = {
        label.format(group.item(0, 0)): (group["min_support"].to_numpy(), group["count"].to_numpy())
        for group in frame.partition_by(frame.columns[0])
    }
    return plot_curves({title: curves}, "minimum support (%)", "count", (6, 3.4))
