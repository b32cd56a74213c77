"""Which rules differ between old rows and new ones, under the same words.

A rule's confidence must differ by more than chance, given the size of the search that found it,
and so must the tie between its two sides (the odds ratio). If one of its columns shifted, that tie
must still differ under each way of undoing the shift, or the shift is the cause. Such a
rule, and one whose rows are worth too little to be sure, is listed only if it has collapsed.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import comb, log
from typing import NamedTuple

import numpy as np

from hedgerow.arithmetic import PRODUCT
from hedgerow.mining.candidates import Gathering
from hedgerow.mining.counter import Counter, distinct_rows
from hedgerow.mining.items import ALWAYS
from hedgerow.mining.language import Language
from hedgerow.mining.objectives import Ties
from hedgerow.mining.query import Query
from hedgerow.mining.scoring import count_rules
from hedgerow.mining.testing import Bonferroni
from hedgerow.model.changes import ChangedRule
from hedgerow.model.measures import Counts, base_rate, cells, confidence, ratio
from hedgerow.model.rules import RuleSet
from hedgerow.model.words import WordName

LEVEL = 0.02
"""The chance of a false change of rule. With the shifts' 1%, an update stays well under 5%."""
LEAST_CHANGE = 0.05
"""A confidence that moves by less is not worth reporting, however sure the change is."""
ODDS_Z = 3.0
"""Standard errors by which the odds ratio must move. It only confirms, so it is not corrected."""
REMNANT = 0.25
"""A rule that keeps no more than this share of its gain over the base rate is broken; one that
had no more is new."""
COLLAPSE = 0.3
"""A broken rule that has lost so much confidence is not to be relied on, whatever the cause."""
WATCHED = {2: 200, 3: 30}
"""By length, how many of the best rules are watched: far more than a list shows."""


class Side(NamedTuple):
    """A sample, and what each of its rows is worth as evidence about each item."""

    counter: Counter
    worth: np.ndarray

    def counts(self, rules: np.ndarray) -> Counts:
        return Counts(
            *np.multiply(count_rules(self.counter, rules, PRODUCT), self.worth[rules].min(axis=1))
        )


class Comparison(NamedTuple):
    """Old rows and new, and the new again with the shift of some columns undone."""

    old: Side
    new: Side
    unshifted: Sequence[Side]
    shifted: set[str]


def changed_rules(
    watched: list[list[WordName]], arrivals: list[list[WordName]], sides: Comparison, query: Query
) -> list[ChangedRule]:
    """Compare the notable rules of the old rows and of the new."""
    old = sides.old.counter
    numbered = [old.items.rules_of(some, query.max_length) for some in (watched, arrivals)]
    rules, place = distinct_rows(np.vstack(numbered))
    if not len(rules):
        return []
    was_watched = np.isin(np.arange(len(rules)), place[: len(numbered[0])])
    before, after = sides.old.counts(rules), sides.new.counts(rules)
    moved = np.isin(
        rules, [n for (column, _), n in old.items.number.items() if column in sides.shifted]
    )
    readings = [
        Counts(*np.where(moved.any(axis=1), side.counts(rules), after)) for side in sides.unshifted
    ] or [after]

    change = np.nan_to_num(confidence(after) - confidence(before))
    log_size = _log_search_size(old, query, rules) + log(2)  # for a change either way
    log_p = _log_p_of_change(before, after) + log_size
    real = (log_p <= log(LEVEL)) & (abs(change) >= LEAST_CHANGE)
    odds, noise = _log_odds(before)
    for new_odds, new_noise in map(_log_odds, readings):
        real &= np.sign(change) * (new_odds - odds) >= ODDS_Z * np.sqrt(noise + new_noise)

    # The square root of a design effect stands for the smaller one of a tie within some rows.
    nearly = [
        Counts(*np.divide(own, np.sqrt(side.worth[rules].min(axis=1))))
        for own, side in ((before, sides.old), (after, sides.new))
    ]
    log_p_nearly = _log_p_of_change(*nearly) + log(max(was_watched.sum(), 1))
    lost = -change >= np.maximum(COLLAPSE, (1 - REMNANT) * (confidence(before) - base_rate(before)))
    has_collapsed = was_watched & lost & (log_p_nearly <= log(LEVEL / 10)) & ~real
    log_p = np.where(has_collapsed, log_p_nearly, log_p)

    gain_before, gain_after = (confidence(c) - base_rate(c) for c in (before, readings[0]))
    kinds = np.where(
        change > 0,
        np.where(gain_before <= REMNANT * gain_after, "new", "stronger"),
        np.where(gain_after <= REMNANT * gain_before, "broken", "weaker"),
    )
    kinds[has_collapsed] = "broken"
    found = np.flatnonzero((real & ((change > 0) | was_watched)) | has_collapsed)
    if not len(found):
        return []
    labels = old.items.labels
    figures = np.column_stack(
        [*map(confidence, (before, after)), *map(base_rate, (before, after)), np.exp(log_p)]
    )
    # The rule that speaks for a change is one that held on one side, rather than its opposite.
    held = np.fmax(gain_before, gain_after).clip(0)
    sizes = np.round(abs(change) * held * np.sqrt(before.conditions / before.known.clip(1e-9)), 6)
    changed = []
    found = found[np.lexsort((-rules[found, -1], -sizes[found], has_collapsed[found]))]
    ids = RuleSet(labels, rules[found, :-1], rules[found, -1], before.take(found), old.rows).ids
    for at, name in zip(found, ids, strict=True):
        *conditions, conclusion = parts = [labels[item] for item in rules[at] if item != ALWAYS]
        shifted = tuple(part.column for part in parts if part.column in sides.shifted)
        cause = "shift" if has_collapsed[at] and shifted else "tie"
        kind, (a, b, c, d, p_value) = str(kinds[at]), figures[at].tolist()
        changed.append(
            ChangedRule(
                name, tuple(conditions), conclusion, kind, a, b, c, d, p_value, cause, shifted, 0
            )
        )
    return _one_each(changed)


def _one_each(rules: list[ChangedRule]) -> list[ChangedRule]:
    """Let the first rule that weakened, and the first that strengthened, speak for its tie.

    Rules tell of one change if they share two columns, or if one shifted conclusion broke them.
    """
    kept: list[ChangedRule] = []
    for rule in rules:
        for at, first in enumerate(kept):
            shared = {p.column for p in (*rule.conditions, rule.conclusion)} & {
                p.column for p in (*first.conditions, first.conclusion)
            }
            by_shift = (
                rule.cause == first.cause == "shift"
                and rule.conclusion.column == first.conclusion.column
            )
            same_way = (rule.confidence_after > rule.confidence_before) == (
                first.confidence_after > first.confidence_before
            )
            if same_way and (len(shared) >= 2 or by_shift):
                kept[at] = replace(first, alike=first.alike + 1)
                break
        else:
            kept.append(rule)
    return kept


def _log_p_of_change(before: Counts, after: Counts) -> np.ndarray:
    change = np.nan_to_num(confidence(after) - confidence(before))
    each = [ratio(np.ones(len(change)), counts.conditions, 0.0) for counts in (before, after)]
    pooled = ratio(before.both + after.both, before.conditions + after.conditions, 0.0)
    return _bennett(abs(change), pooled * (1 - pooled) * (each[0] + each[1]), np.maximum(*each))


def notable_rules(counter: Counter, query: Query) -> list[list[WordName]]:
    """Return the best rules in single words that may well be true, the conclusion last."""
    language = Language.of(counter.encoding, query, Ties(), single_words=True)
    gathering = Gathering(counter, query, language, Ties(), Bonferroni(), independent=True)
    return [
        rule for length, most in WATCHED.items() for rule in gathering.best_in_words(most, length)
    ]


def _log_search_size(counter: Counter, query: Query, rules: np.ndarray) -> np.ndarray:
    """Bonferroni's factor: each length has an equal part of the level, shared among its rules."""
    labels, targets = counter.items.labels, {wanted.column for wanted in query.targets}
    conclusions = sum(label.column in targets for label in labels)
    sizes = [max(comb(len(labels) - conclusions, size), 1) for size in range(rules.shape[1])]
    conditions = (rules[:, :-1] != ALWAYS).sum(axis=1)
    return np.log(
        np.array(sizes, float)[conditions] * (conclusions or len(labels)) * (query.max_length - 1)
    )


def _bennett(excess: np.ndarray, variance: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Bound the log chance that centred terms, none above `reach`, add up to `excess` (1962)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        t = excess * reach / variance
        exponent = variance / reach**2 * ((1 + t) * np.log1p(t) - t)
    return np.where((excess > 1e-6) & (variance > 0) & (reach > 0), -exponent, 0.0)


def _log_odds(counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """Return the log odds ratio and its variance, with Haldane's half in every cell."""
    table = cells(counts) + 0.5
    return np.array([1, -1, -1, 1]) @ np.log(table), (1 / table).sum(axis=0)
