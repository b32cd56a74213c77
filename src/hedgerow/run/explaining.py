"""The jobs that take rules or words as given: score them on a table, and find their rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hedgerow.arithmetic import TNORMS
from hedgerow.errors import HedgerowError
from hedgerow.mining.firing import Firing
from hedgerow.mining.items import ALWAYS
from hedgerow.mining.scoring import Claim, count_rules, try_claims
from hedgerow.mining.worth import Worth, worth_request
from hedgerow.model.conditions import Among, Condition, word_conditions
from hedgerow.model.explanation import Account
from hedgerow.model.membership import ANY_VALUE, degrees_of
from hedgerow.model.rules import RuleSet
from hedgerow.model.spans import cut_off
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Term, Vocabulary
from hedgerow.run.names import Lexicon, concluded_column, parse_rule
from hedgerow.run.run import Run

COVERED = 0.5
"""A finer word is a version of a coarser one if this share of it lies there."""
ROUNDING = 1e-12
"""A strength this small is what is left of subtracting two equal ones."""
_LEARNED = (
    "The words were learned from this table. To give them the meaning that they had in another "
    "run, use its `words`, or its `target` and other options."
)


class RowsFound(NamedTuple):
    """The strongest rows for and against a rule, among some consecutive rows."""

    sides: list[pl.DataFrame]
    height: int


def columns_needed(rule: Any, given: Vocabulary) -> list[str]:
    """Return a rule's columns if the given words define it, and else none: all are then read."""
    with suppress(HedgerowError):
        return [part.column for part, _ in parse_rule(rule, Lexicon(given.columns, {}, {}))]
    return []


def explain(run: Run, rule: Any, most_rows: int) -> Account:
    """Score one rule, and find its strongest rows."""
    words, parts, notices = _understood(run, rule)
    tnorm = TNORMS.index(run.options.search.tnorm)
    scored = replace(
        _tried(run, words, [parts, *_finer(words, parts)], tnorm),
        words=words,
        notices=(*words.notices, *notices),
        settings={"tnorm": TNORMS[tnorm], "weight": run.knowledge.settings.weight},
    )
    job = partial(_rows_of_stretch, parts, tnorm, most_rows)
    found = run.table.each(job, "Finding rows", [part.column for part in parts])
    (rows_for, rows_against), _ = _strongest(found, most_rows)
    return Account(scored.take(slice(1)), rows_for, rows_against, scored.take(slice(1, None)))


def _understood(run: Run, rule: Any) -> tuple[Vocabulary, list[Condition], list[str]]:
    """Read a rule. If it was printed with cut-offs, they show whether it had a target."""

    def read(words: Vocabulary) -> tuple[list[Condition], bool]:
        clauses = parse_rule(rule, Lexicon(words.columns, words.left_out, run.calendar))
        fits = all(printed in ("", cut_off(part, words)) for part, printed in clauses)
        return [part for part, _ in clauses], fits

    words, given = run.words, run.options.words.columns
    may_retune = not run.targets and not words.baskets
    try:
        parts, fits = read(words)
    except HedgerowError:  # the finer words of a targeted search have more names
        target = concluded_column(rule, words.columns) if may_retune else None
        if target is None:
            raise
        words, may_retune = run.tuned_for(target), False
        parts, fits = read(words)
    if not fits and may_retune:
        retuned = run.tuned_for(parts[-1].column)
        with suppress(HedgerowError):
            retuned_parts, fits = read(retuned)
            if fits:
                words, parts = retuned, retuned_parts
    learned = [part for part in parts if part.column not in given and cut_off(part, words)]
    is_proven = fits and all(f"({cut_off(part, words)})" in str(rule) for part in learned)
    return words, parts, [] if is_proven else [_LEARNED]


def score(run: Run, rules: RuleSet) -> RuleSet:
    """Return the same rules, in the same order and under the same words, measured anew."""
    given, tnorm = run.options.words, TNORMS.index(run.options.search.tnorm)
    words = replace(given, summaries=run.words.summaries, columns=given.columns | run.words.columns)
    if rules.evidence is not None:
        scored = _tried(run, run.words, list(map(rules.parts_of, range(len(rules)))), tnorm)
    else:
        counter = run.counter(run.words.columns)
        renumbered = [counter.items.number.get((c.column, c.term), ALWAYS) for c in rules.labels]
        numbered = np.column_stack([rules.conditions, rules.conclusions])
        numbered = np.array([*renumbered, ALWAYS], np.int32)[numbered]
        counts = count_rules(counter, numbered, tnorm)
        scored = RuleSet(
            counter.items.labels, numbered[:, :-1], numbered[:, -1], counts, counter.rows
        )
    notices, settings = run.words.notices, rules.settings
    return replace(scored, words=words, complete=rules.complete, notices=notices, settings=settings)


def _tried(run: Run, words: Vocabulary, rules: list[list[Condition]], tnorm: int) -> RuleSet:
    """Measure and test rules that were stated in advance."""
    columns: dict[str, Partition] = {}
    for part in (part for rule in rules for part in rule):
        so_far = columns.get(part.column) or words.columns.get(part.column)
        columns[part.column] = _encoding_for(part, so_far)
    counter, worth = run.counter(columns, words.left_out), Worth()
    if not run.independent:
        (worth,) = counter.run("Comparing neighbouring rows", worth_request(counter))
    mixes = ([counter.encoding.mix(part) for part in rule] for rule in rules)
    claims = [Claim(tuple(conditions), then, then) for *conditions, then in mixes]
    return try_claims(counter, claims, tnorm, worth, max(map(len, rules)) - 1).rules


def _encoding_for(condition: Condition, words: Partition | None) -> Partition:
    """Return a column's words, with one for each of a condition's categories that has none."""
    if not isinstance(condition, Among):
        return words or Partition((Term("", ANY_VALUE),))
    if words is None or not words.crisp:
        return Partition(tuple(Term(str(value), value=value) for value in condition.values))
    new = [Term(str(v), value=v) for v in condition.values if words.code_of(v) is None]
    return replace(words, terms=(*words.terms, *new))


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


def _finer(words: Vocabulary, rule: list[Condition]) -> list[list[Condition]]:
    """Return the rule with each word in turn replaced by the finer words that it covers."""
    versions = []
    for at, part in enumerate(rule):
        own, summary = words.columns.get(part.column), words.summaries.get(part.column)
        if own is None or not part.is_word or not isinstance(summary, Summary):
            continue
        coarse, degrees = own.index(part.term), degrees_of(summary.values, own.points)
        shares, overlaps = summary.shares @ degrees, (summary.shares * degrees[:, coarse]) @ degrees
        for fine, word in enumerate(word_conditions(part.column, own)):
            is_finer = (own.terms[fine].level or 0) > (own.terms[coarse].level or 0)
            if is_finer and overlaps[fine] >= COVERED * shares[fine] > 0:
                versions.append([*rule[:at], word, *rule[at + 1 :]])
    return versions


def _rows_of_stretch(
    parts: list[Condition], tnorm: int, most: int, frame: pl.DataFrame, _: int
) -> RowsFound:
    firing = Firing(frame, tnorm)
    known, both = firing.known(parts), firing.strength(parts)
    conditions = np.where(known, firing.strength(parts[:-1]), 0.0)
    sides = []
    for strength in (both, conditions - both):
        rows = np.flatnonzero(strength > ROUNDING)
        rows = rows[np.argsort(-strength[rows], kind="stable")[:most]]
        shown = {"index": rows, "strength": strength[rows]}
        shown |= {str(part): firing.degrees(part)[rows] for part in parts}
        cells = [c[rows].alias(f"{c.name} (cell)" if c.name in shown else c.name) for c in frame]
        sides.append(pl.DataFrame(shown).hstack(cells))
    return RowsFound(sides, frame.height)


def _strongest(stretches: Iterator[RowsFound], most: int) -> RowsFound:
    """Merge the stretches' rows, numbering them through the whole table from 0."""
    best = next(stretches)
    for later in stretches:
        sides = []
        for ours, theirs in zip(best.sides, later.sides, strict=True):
            theirs = theirs.with_columns(pl.col("index") + best.height)
            rows = pl.concat([ours, theirs], how="vertical_relaxed")
            sides.append(rows.sort("strength", descending=True, maintain_order=True).head(most))
        best = RowsFound(sides, best.height + later.height)
    return best
