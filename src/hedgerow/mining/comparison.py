"""Which rules differ between old rows and new ones, under the same words.

A rule's confidence must differ by more than chance, given the size of the search that found it,
and so must the tie between its two sides (the odds ratio). If one of its columns shifted, that tie
must still differ under each way of undoing the shift, so that a mere shift changes no rule.
"""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import PRODUCT
from hedgerow.mining.items import ALWAYS
from hedgerow.mining.objectives import JMeasure
from hedgerow.mining.query import Query
from hedgerow.mining.scoring import count_rules
from hedgerow.mining.selection import Search
from hedgerow.mining.significance import SHAPES_PER_WORD, bennett, log_search_size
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
WATCHED_PAIRS = 200
"""Rules of one condition that are watched, so that a tie can break without being on the list."""


class Side(NamedTuple):
    """A sample, and what each of its rows is worth as evidence."""

    counter: Counter
    worth: float

    def counts(self, rules: np.ndarray) -> Counts:
        return Counts(*np.multiply(count_rules(self.counter, rules, PRODUCT), self.worth))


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
    log_p = bennett(abs(change), pooled * (1 - pooled) * (each[0] + each[1]), np.maximum(*each))
    untuned = old.items.fuzzy[rules].sum(axis=1) * log(SHAPES_PER_WORD)
    log_p += log_search_size(old.items, query, rules) - untuned + log(2)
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
    """Return the rules that the default search would try first, and the best of one condition."""
    search = Search(counter, query, JMeasure(), Bonferroni(counter, query))
    picker, _ = search.candidates(search.first_floor(), guessing=True)
    if picker is None:
        return []
    rules = picker.candidates.rules
    pairs = np.flatnonzero((rules != ALWAYS).sum(axis=1) == 2)[:WATCHED_PAIRS]
    names = list(counter.items.number)
    notable = rules[np.union1d(pairs, picker.pick(np.ones(len(rules), bool))[0])].tolist()
    return [[names[item] for item in rule if item != ALWAYS] for rule in notable]


def _log_odds(counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """Return the log odds ratio and its variance, with Haldane's half in every cell."""
    table = cells(counts) + 0.5
    return np.array([1, -1, -1, 1]) @ np.log(table), (1 / table).sum(axis=0)
