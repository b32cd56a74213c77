"""The jobs that take rules or words as given: score them on a table, and find their rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import TNORMS
from hedgerow.mining.firing import Firing
from hedgerow.mining.items import ALWAYS
from hedgerow.mining.likeness import COVERED, WordCounts
from hedgerow.mining.scoring import count_rules, judge_rules
from hedgerow.model.conditions import Condition, word_conditions
from hedgerow.model.explanation import Account
from hedgerow.model.rules import RuleSet
from hedgerow.model.words import Vocabulary
from hedgerow.run.names import parse_rule
from hedgerow.run.run import Run

_LEARNED = (
    "The words were learned from this table. To give them the meaning that they had in another "
    "run, use its `words`, or its `target` and other options."
)


class RowsFound(NamedTuple):
    """The strongest rows for and against a rule, among some consecutive rows."""

    sides: list[pl.DataFrame]
    counts: np.ndarray
    """Rows for, rows against, and rows that lack a cell of the rule."""
    height: int


def columns_needed(rule: Any, given: Vocabulary) -> list[str]:
    """Return a rule's columns if the given words define it, and else none: all are then read."""
    with suppress(HedgerowError):
        return [part.column for part in parse_rule(rule, given)]
    return []


def explain(run: Run, rule: Any, most_rows: int) -> Account:
    """Score one rule, and find its strongest rows."""
    parts = parse_rule(rule, run.words)
    columns = [part.column for part in parts]
    counter = run.counter(columns)
    numbered = counter.items.rules_of([[(part.column, part.term) for part in parts]], len(parts))
    tnorm = TNORMS.index(run.options.search.tnorm)
    was_learned = not columns_needed(rule, run.options.words)
    scored = replace(
        _scored(counter, np.vstack([numbered, *_finer(counter, numbered[0])]), tnorm, tested=True),
        words=run.words,
        notices=(*run.words.notices, _LEARNED) if was_learned else run.words.notices,
        settings={"tnorm": TNORMS[tnorm], "weight": run.weight},
    )
    job = partial(_rows_of_stretch, parts, tnorm, most_rows)
    (rows_for, rows_against), counts, _ = _strongest(
        run.table.each(job, "Finding rows", columns), most_rows
    )
    count_for, count_against, count_unknown = counts.tolist()
    return Account(
        scored.take(slice(1)),
        rows_for,
        rows_against,
        count_for,
        count_against,
        count_unknown,
        finer=scored.take(slice(1, None)),
    )


def score(run: Run, rules: RuleSet) -> RuleSet:
    """Return the same rules, in the same order and under the same words, measured anew."""
    counter, words = run.counter(), run.options.words
    renumbered = [counter.items.number.get((c.column, c.term), ALWAYS) for c in rules.labels]
    numbered = np.column_stack([rules.conditions, rules.conclusions])
    numbered = np.array([*renumbered, ALWAYS], np.int32)[numbered]
    tnorm = TNORMS.index(run.options.search.tnorm)
    return replace(
        _scored(counter, numbered, tnorm, tested=rules.evidence is not None),
        words=replace(
            words, summaries=run.words.summaries, columns=words.columns | run.words.columns
        ),
        complete=rules.complete,
        notices=run.words.notices,
        settings=rules.settings,
    )


def degrees(run: Run) -> pl.DataFrame:
    """Return every row's degree in every given word, with null where the cell is missing."""
    given = run.options.words.columns
    conditions = [word for name, own in given.items() for word in word_conditions(name, own)]
    return pl.concat(
        run.table.each(partial(_degrees_of_stretch, conditions), "Reading", list(given))
    )


def _degrees_of_stretch(conditions: list[Condition], frame: pl.DataFrame, _: int) -> pl.DataFrame:
    firing = Firing(frame)
    return pl.DataFrame({str(c): firing.degrees(c) for c in conditions}, nan_to_null=True)


def _scored(counter: Counter, rules: np.ndarray, tnorm: int, tested: bool) -> RuleSet:
    evidence = None
    if tested:
        counts, evidence = judge_rules(counter, rules, tnorm)
    else:
        counts = count_rules(counter, rules, tnorm)
    labels = counter.items.labels
    return RuleSet(labels, rules[:, :-1], rules[:, -1], counts, counter.rows, evidence)


def _finer(counter: Counter, rule: np.ndarray) -> list[np.ndarray]:
    """Return the rule with each word in turn replaced by the finer words that it covers."""
    if not counter.items.level.any():
        return []
    words = WordCounts.of(counter)
    covered = words.overlaps >= COVERED * words.singles[words.pairs[:, 0]]
    finer = np.greater(*counter.items.level[words.pairs].T)
    pairs = words.pairs[finer & covered & (words.overlaps > 0)].astype(np.int32)
    return [np.where(rule == coarse, fine, rule) for fine, coarse in pairs if coarse in rule]


def _rows_of_stretch(
    parts: list[Condition], tnorm: int, most: int, frame: pl.DataFrame, _: int
) -> RowsFound:
    firing = Firing(frame, tnorm)
    known, both = firing.known(parts), firing.strength(parts)
    conditions = np.where(known, firing.strength(parts[:-1]), 0.0)
    sides, counts = [], []
    for strength in (both, conditions - both):
        rows = np.flatnonzero(strength > 1e-12)
        counts.append(len(rows))
        rows = rows[np.argsort(-strength[rows], kind="stable")[:most]]
        shown = {"index": rows, "strength": strength[rows]}
        shown |= {str(part): firing.degrees(part)[rows] for part in parts}
        cells = [c[rows].alias(f"{c.name} (cell)" if c.name in shown else c.name) for c in frame]
        sides.append(pl.DataFrame(shown).hstack(cells))
    return RowsFound(sides, np.array([*counts, np.count_nonzero(~known)]), frame.height)


def _strongest(stretches: Iterator[RowsFound], most: int) -> RowsFound:
    """Merge the stretches' rows, numbering them through the whole table from 0."""
    best = next(stretches)
    for later in stretches:
        sides = []
        for ours, theirs in zip(best.sides, later.sides, strict=True):
            theirs = theirs.with_columns(pl.col("index") + best.height)
            rows = pl.concat([ours, theirs], how="vertical_relaxed")
            sides.append(rows.sort("strength", descending=True, maintain_order=True).head(most))
        best = RowsFound(sides, best.counts + later.counts, best.height + later.height)
    return best
