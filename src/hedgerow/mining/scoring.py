"""Count and test given rules, mined or typed, in one pass.

Here a rule is a row of items: its conditions, padded with `ALWAYS`, and then its conclusion.
"""

from typing import NamedTuple

import numpy as np

from hedgerow.mining.counter import Counter
from hedgerow.mining.items import ALWAYS, Items
from hedgerow.mining.significance import Moments, log_p_value, moments_request, wilson
from hedgerow.model.measures import Counts, confidence, ratio
from hedgerow.model.rules import Evidence


class Verdicts(NamedTuple):
    """Tested rules. The p-value of a rule is that of its weakest word."""

    counts: Counts
    evidence: Evidence


def count_rules(counter: Counter, rules: np.ndarray, tnorm: int) -> Counts:
    """Return the four counts of each rule."""
    request = counter.request(_four_itemsets(counter.items, rules), tnorm)
    return Counts(*counter.run("Scoring rules", request)[0])


def judge_rules(
    counter: Counter, rules: np.ndarray, tnorm: int, coarser: np.ndarray | None = None
) -> Verdicts:
    """Count rules, and test each condition against none and each word against its `coarser`."""
    items, size = counter.items, rules.shape[1] - 1
    variants = np.repeat(rules[None], size + 1, axis=0)
    for dropped in range(size):
        variants[dropped, :, dropped] = items.known[rules[:, dropped]]

    owner, position = np.nonzero(rules[:, :-1] != ALWAYS)
    general, n_conditions = items.known[rules[owner, position]], len(owner)
    if coarser is not None:
        fine_owner, fine_position = np.nonzero(coarser[rules] != ALWAYS)
        general = np.append(general, coarser[rules[fine_owner, fine_position]])
        owner, position = np.append(owner, fine_owner), np.append(position, fine_position)
    # A condition should pick out the conclusion, and a finer conclusion the conditions.
    rest, concluding = rules[owner], (position == size)[:, None]
    rest[np.arange(len(owner)), position] = ALWAYS
    is_outcome = concluding | (np.arange(size + 1) == size)
    context, outcome = (
        np.where(is_outcome, items.known[rest], rest),
        np.where(is_outcome, rest, ALWAYS),
    )

    counted, sums = counter.run(
        "Testing rules",
        counter.request(_four_itemsets(items, variants), tnorm),
        moments_request(items, rules[owner, position], general, context, outcome),
    )
    moments, log_p = Moments(*sums), np.full(len(rules), -np.inf)
    nested = np.arange(len(owner)) < n_conditions
    np.maximum.at(log_p, owner, log_p_value(moments, nested, counter.heaviest))
    first = np.flatnonzero(nested & (position == 0))
    effective_rows = ratio(moments.word[first] ** 2, moments.word_word[first], 0.0)
    counts = Counts(*counted[:, -1])
    without = np.where(rules[:, :-1] == ALWAYS, np.nan, confidence(Counts(*counted[:, :-1])).T)
    interval = wilson(confidence(counts), effective_rows)
    return Verdicts(counts, Evidence(np.exp(log_p), *interval, without))


def _four_itemsets(items: Items, rules: np.ndarray) -> np.ndarray:
    """Return the itemsets behind `Counts`, along a new first axis."""
    known, concludes = items.known[rules], np.arange(rules.shape[-1]) == rules.shape[-1] - 1
    return np.stack(
        [rules, np.where(concludes, known, rules), np.where(concludes, rules, known), known]
    )
