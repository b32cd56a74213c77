"""Which rules differ between old rows and new ones, under the same words.

A rule's confidence must differ by more than chance, given the size of the search that found it,
and so must the tie between its two sides (the odds ratio). If one of its columns shifted, that tie
must still differ under each way of undoing the shift, so that a mere shift changes no rule.
"""

from collections.abc import Sequence
from math import comb, log
from typing import NamedTuple

import numpy as np

from hedgerow.mining.candidates import Gathering
from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import PRODUCT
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
    rules, place = np.unique(np.vstack(numbered), axis=0, return_inverse=True)
    if not len(rules):
        return []
    was_watched = np.isin(np.arange(len(rules)), place.ravel()[: len(numbered[0])])
    before, after = sides.old.counts(rules), sides.new.counts(rules)
    moved = np.isin(
        rules, [n for (column, _), n in old.items.number.items() if column in sides.shifted]
    )
    readings = [
        Counts(*np.where(moved.any(axis=1), side.counts(rules), after)) for side in sides.unshifted
    ] or [after]

    change = np.nan_to_num(confidence(after) - confidence(before))
    each = [ratio(np.ones(len(rules)), counts.conditions, 0.0) for counts in (before, after)]
    pooled = ratio(before.both + after.both, before.conditions + after.conditions, 0.0)
    log_p = _bennett(abs(change), pooled * (1 - pooled) * (each[0] + each[1]), np.maximum(*each))
    log_p += _log_search_size(old, query, rules) + log(2)  # for a change either way
    real = (log_p <= log(LEVEL)) & (abs(change) >= LEAST_CHANGE)
    odds, noise = _log_odds(before)
    for new_odds, new_noise in map(_log_odds, readings):
        real &= np.sign(change) * (new_odds - odds) >= ODDS_Z * np.sqrt(noise + new_noise)

    gain_before, gain_after = (confidence(c) - base_rate(c) for c in (before, readings[0]))
    kinds = np.where(
        change > 0,
        np.where(gain_before <= REMNANT * gain_after, "new", "stronger"),
        np.where(gain_after <= REMNANT * gain_before, "broken", "weaker"),
    )
    found = np.flatnonzero(real & ((change > 0) | was_watched))
    labels = old.items.labels
    ids = RuleSet(labels, rules[:, :-1], rules[:, -1], before, old.rows).ids
    figures = np.column_stack(
        [*map(confidence, (before, after)), *map(base_rate, (before, after)), np.exp(log_p)]
    )
    return [
        ChangedRule(
            ids[at],
            tuple(labels[item] for item in rules[at, :-1] if item != ALWAYS),
            labels[rules[at, -1]],
            str(kinds[at]),
            *figures[at].tolist(),
        )
        for at in found[np.argsort(log_p[found], kind="stable")]
    ]


def notable_rules(counter: Counter, query: Query) -> list[list[WordName]]:
    """Return the best rules in single words that may well be true, the conclusion last."""
    language = Language.of(counter.encoding, query, Ties(), single_words=True)
    gathering = Gathering(counter, query, language, Ties(), Bonferroni(), independent=True)
    rules = [
        [(mix.condition.column, mix.condition.term) for mix in (*c.conditions, c.conclusion.mix)]
        for c in gathering.best(2 * sum(WATCHED.values()))
        if c.is_hopeful
    ]
    return [
        rule
        for length, most in WATCHED.items()
        for rule in [r for r in rules if len(r) == length][:most]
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
