"""Score given rules on any table, and find the rows behind one."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import polars as pl

from hedgerow.api.names import parse_rule
from hedgerow.api.opening import load_words, opened
from hedgerow.api.options import choice, whole
from hedgerow.api.results import Explanation, Rules, Words, public
from hedgerow.errors import HedgerowError
from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import TNORMS, conjoin_rows
from hedgerow.mining.items import ALWAYS
from hedgerow.mining.likeness import COVERED, WordCounts
from hedgerow.mining.scoring import count_rules, judge_rules
from hedgerow.model.cells import encode
from hedgerow.model.explanation import Account
from hedgerow.model.membership import degrees_of
from hedgerow.model.rules import Label, RuleSet
from hedgerow.model.words import Partition, Vocabulary

ROWS = 10_000
_LEARNED = (
    "The words were learned from this table. To give them the meaning that they had in another "
    "run, use its --words, or its --target and other options."
)


def explain(
    rule: Any,
    table: Any,
    *,
    words: Any = None,
    tnorm: str = "product",
    rows: int = ROWS,
    **options: Any,
) -> Explanation:
    """Score one rule on a table, and list the strongest `rows` for it and against it.

    `rule` is text, or a record from `Rules.to_dict`. Words that are not given are learned, as
    `mine` would with the same options. The p-value is that of a rule stated in advance.

    >>> table = {"x": [0, 0, 10, 10, 10], "y": [0, 0, 10, 10, 0]}
    >>> explain("x is high => y is high", table).rows_against["index"].to_list()
    [4]
    """
    whole("rows", rows, 0)
    code, given = TNORMS.index(choice("t-norm", tnorm, TNORMS)), load_words(words)
    only: list[str] = []
    with suppress(HedgerowError):  # the given words may not be enough
        only = [label.column for label in parse_rule(rule, given)]
    with opened(table, given, options, only=only) as run:
        found = run.learn()
        labels = parse_rule(rule, found)
        columns = {label.column: found[label.column] for label in labels}
        counter = run.table.counter(columns, run.knowledge.settings.weight)
        numbered = counter.items.rules_of([labels], len(labels))
        scored = _scored(counter, np.vstack([numbered, _finer(counter, numbered[0])]), code, True)
        scored = replace(
            scored,
            words=public(Words, found, run.inputs),
            notices=(*found.notices, *[_LEARNED] * (not only)),
            settings={"tnorm": TNORMS[code], "weight": run.knowledge.settings.weight},
        )
        job = partial(_rows_of_part, labels, columns, code, rows)
        sides, counts = _strongest(run.table.each(job, "Finding rows", list(columns)), rows)
    if hasattr(table, "iloc") and not hasattr(table, "dask"):
        sides = [
            side.with_columns(index=_labels(table.index[side["index"].to_numpy()]))
            for side in sides
        ]
    rules = public(Rules, scored, run.inputs)
    account = Account(rules[:1], sides[0], sides[1], counts[0], counts[1], counts[2], rules[1:])
    return public(Explanation, account, run.inputs)


def _labels(index: Any) -> pl.Series:
    """Return a pandas index's labels."""
    return pl.Series([str(x) if isinstance(x, tuple) else x for x in index], strict=False)


def score(rules: Rules, table: Any, options: dict[str, Any]) -> Rules:
    """Return the same rules, in the same order and under the same words, measured on a table."""
    if rules.words is None:
        raise HedgerowError("These rules were mined from degrees, and have no words to score by.")
    if not len(rules):
        return rules
    numbered = np.column_stack([rules.conditions, rules.conclusions])
    used = [rules.labels[item] for item in np.unique(numbered) if item != ALWAYS]
    options = rules.reading | options
    with opened(table, rules.words, options, only={label.column for label in used}) as run:
        found = run.learn()
        counter = run.table.counter(found.columns, run.knowledge.settings.weight)
        renumbered = [counter.items.number.get(label, ALWAYS) for label in rules.labels]
        numbered = np.array([*renumbered, ALWAYS], np.int32)[numbered]
        code = TNORMS.index(rules.settings["tnorm"])
        scored = _scored(counter, numbered, code, rules.evidence is not None)
    words = public(
        Words,
        replace(
            rules.words, summaries=found.summaries, columns=rules.words.columns | found.columns
        ),
    )
    scored = replace(scored, words=words, notices=found.notices, settings=rules.settings)
    return public(Rules, replace(scored, complete=rules.complete), rules.inputs + run.inputs)


def _scored(counter: Counter, rules: np.ndarray, tnorm: int, tested: bool) -> RuleSet:
    counts, evidence = (
        judge_rules(counter, rules, tnorm) if tested else (count_rules(counter, rules, tnorm), None)
    )
    return RuleSet(
        counter.items.labels, rules[:, :-1], rules[:, -1], counts, counter.rows, evidence
    )


def _finer(counter: Counter, rule: np.ndarray) -> np.ndarray:
    """Return the rule with each word in turn replaced by the finer words that it covers."""
    versions = []
    if counter.items.level.any():
        words = WordCounts.of(counter)
        covered = words.overlaps >= COVERED * words.singles[words.pairs[:, 0]]
        finer = np.greater(*counter.items.level[words.pairs].T)
        for fine, coarse in words.pairs[finer & covered & (words.overlaps > 0)]:
            versions += [np.where(rule == coarse, fine, rule)] * bool(coarse in rule)
    return np.array(versions, np.int32).reshape(-1, len(rule))


def _rows_of_part(
    labels: list[Label],
    columns: dict[str, Partition],
    tnorm: int,
    most: int,
    frame: pl.DataFrame,
    _: int,
) -> tuple[list[pl.DataFrame], list[int], int]:
    """Return one part's strongest rows for and against, the three counts, and its size."""
    values = encode(frame, columns)
    known = ~np.isnan(values).any(axis=0)
    degrees = [
        degrees_of(cells, partition.points[[partition.index(label.term)]], np.float64).ravel()
        for label, cells, partition in zip(labels, values, columns.values(), strict=True)
    ]
    conjunction = partial(conjoin_rows, tnorm)
    conditions = reduce(conjunction, degrees[:-1]) * known
    both = conjunction(conditions, degrees[-1])
    sides, counts = [], []
    for strength in (both, conditions - both):
        rows = np.flatnonzero(strength > 1e-12)
        counts.append(len(rows))
        rows = rows[np.argsort(-strength[rows], kind="stable")[:most]]
        shown = {"index": rows, "strength": strength[rows]}
        shown |= {str(label): degree[rows] for label, degree in zip(labels, degrees, strict=True)}
        cells = [c[rows].alias(f"{c.name} (cell)" if c.name in shown else c.name) for c in frame]
        sides.append(pl.DataFrame(shown).hstack(cells))
    return sides, [*counts, int((~known).sum())], frame.height


def _strongest(parts: Iterable[Any], most: int) -> tuple[list[pl.DataFrame], list[int]]:
    """Merge the parts' rows, numbering them through the whole table from 0."""
    best: list[list[pl.DataFrame]] = [[], []]
    totals, offset = np.zeros(3, int), 0
    for sides, counts, height in parts:
        for kept, side in zip(best, sides, strict=True):
            rows = pl.concat(
                [*kept, side.with_columns(pl.col("index") + offset)], how="vertical_relaxed"
            )
            kept[:] = [rows.sort("strength", descending=True, maintain_order=True).head(most)]
        totals, offset = totals + counts, offset + height
    return [kept[0] for kept in best], totals.tolist()


def degrees(words: Vocabulary, table: Any, options: dict[str, Any]) -> pl.DataFrame:
    """Return every row's degree in every word, with null where the cell is missing."""
    with opened(table, words, options, only=list(words.columns)) as run:
        job = partial(_degrees_of_part, words.columns)
        return pl.concat(run.table.each(job, "Reading", list(words.columns)))


def _degrees_of_part(columns: dict[str, Partition], frame: pl.DataFrame, _: int) -> pl.DataFrame:
    found: dict[str, np.ndarray] = {}
    for (name, partition), cells in zip(columns.items(), encode(frame, columns), strict=True):
        matrix = degrees_of(cells, partition.points, np.float64)
        matrix[np.isnan(cells)] = np.nan
        found |= {str(Label(name, n)): d for n, d in zip(partition.names, matrix.T, strict=True)}
    return pl.DataFrame(found, nan_to_null=True)
