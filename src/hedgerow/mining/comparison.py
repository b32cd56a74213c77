"""Which rules differ between old rows and new ones, under the same words.

A rule has changed only if two tests agree. Its confidence must differ by more than chance, given
the size of the search that found it. And the tie between its two sides (the odds ratio) must still
differ once shifted columns are mapped back onto their old distribution, so that a mere shift is
not reported as a change of rule.
"""

from collections.abc import Sequence
from math import log

import numpy as np

from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import PRODUCT
from hedgerow.mining.items import ALWAYS
from hedgerow.mining.query import Query
from hedgerow.mining.scoring import count_rules
from hedgerow.mining.selection import Search
from hedgerow.mining.significance import SHAPES_PER_WORD, bennett, log_search_size
from hedgerow.model.changes import ChangedRule
from hedgerow.model.measures import Counts, base_rate, cells, confidence, ratio
from hedgerow.model.rules import Label, RuleSet

LEVEL = 0.02
LEAST_CHANGE = 0.05
"""In confidence."""
ODDS_Z = 3.0
REMNANT = 0.25
"""A rule that keeps no more than this share of its gain over the base rate is broken; one that
had no more is new."""
WATCHED_PAIRS = 200


def changed_rules(
    watched: list[list[Label]],
    arrivals: list[list[Label]],
    counters: Sequence[Counter],
    query: Query,
    worth: tuple[float, float],
) -> list[ChangedRule]:
    """Compare the notable rules of the old rows and of the new.

    The `counters` are over the old rows, the new, and last the new mapped back, if any shifted.
    `worth` is what an old and a new row count for.
    """
    old, new, realigned = counters[0], counters[1], counters[-1]
    numbered = [old.items.rules_of(some, query.max_length) for some in (watched, arrivals)]
    rules, place = np.unique(np.vstack(numbered), axis=0, return_inverse=True)
    if not len(rules):
        return []
    was_watched = np.isin(np.arange(len(rules)), place.ravel()[: len(numbered[0])])
    before = Counts(*np.multiply(count_rules(old, rules, PRODUCT), worth[0]))
    after = aligned = Counts(*np.multiply(count_rules(new, rules, PRODUCT), worth[1]))
    if realigned is not new:
        aligned = Counts(*np.multiply(count_rules(realigned, rules, PRODUCT), worth[1]))

    change = np.nan_to_num(confidence(after) - confidence(before))
    each = [ratio(np.ones(len(rules)), counts.conditions, 0.0) for counts in (before, after)]
    pooled = ratio(before.both + after.both, before.conditions + after.conditions, 0.0)
    log_p = bennett(abs(change), pooled * (1 - pooled) * (each[0] + each[1]), np.maximum(*each))
    untuned = old.items.fuzzy[rules].sum(axis=1) * log(SHAPES_PER_WORD)
    log_p += log_search_size(old.items, query, rules) - untuned + log(2)
    (odds_before, noise_before), (odds_after, noise_after) = _log_odds(before), _log_odds(aligned)
    odds_z = np.sign(change) * (odds_after - odds_before) / np.sqrt(noise_before + noise_after)
    real = (log_p <= log(LEVEL)) & (abs(change) >= LEAST_CHANGE) & (odds_z >= ODDS_Z)

    gain_before, gain_after = (confidence(c) - base_rate(c) for c in (before, aligned))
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


def notable_rules(counter: Counter, query: Query) -> list[list[Label]]:
    """Return the rules that the default search would try first, and the best of one condition."""
    search = Search(counter, query)
    picker, _ = search.candidates(search.first_floor(), guessing=True)
    if picker is None:
        return []
    rules = picker.candidates.rules
    pairs = np.flatnonzero((rules != ALWAYS).sum(axis=1) == 2)[:WATCHED_PAIRS]
    notable = rules[np.union1d(pairs, picker.pick(np.ones(len(rules), bool))[0])].tolist()
    return [[counter.items.labels[item] for item in rule if item != ALWAYS] for rule in notable]


def _log_odds(counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """Return the log odds ratio and its variance, with Haldane's half in every cell."""
    table = cells(counts) + 0.5
    return np.array([1, -1, -1, 1]) @ np.log(table), (1 / table).sum(axis=0)
