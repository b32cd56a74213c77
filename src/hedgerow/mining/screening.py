"""Candidates for the best rules: those of a level that pass every check that counts can settle."""

from math import log
from typing import NamedTuple

import numpy as np

from hedgerow.mining.counting import PRODUCT
from hedgerow.mining.lattice import Lattice
from hedgerow.mining.query import SLACK
from hedgerow.mining.significance import LEVEL, log_p_from_counts, log_search_size

ODDS_ALONE, ODDS_TOGETHER = 1.2, 1.5
"""How much a condition must raise the odds of the conclusion: as the only one, and as one of
several. On a large table, significance alone would pass differences that no one cares about."""

STEP, FACTOR = 0.1, 1.5
"""One of several conditions must also add this much to the confidence, or multiply it by this."""

SPAN = 1 << 16


class Candidates(NamedTuple):
    """Rules as rows of items, the conclusion last."""

    rules: np.ndarray
    scores: np.ndarray
    log_p_floor: np.ndarray
    base_rates: np.ndarray
    confidences: np.ndarray
    leverages: np.ndarray

    def take(self, kept: np.ndarray) -> "Candidates":
        return Candidates(*(column[kept] for column in self))

    @staticmethod
    def joined(parts: list["Candidates"]) -> "Candidates":
        return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def information(coverage: np.ndarray, confidence: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Return the J-measure: what a rule tells about its conclusion, in nats a row."""
    misses = np.maximum(1 - confidence, 1e-12)
    return coverage * (
        confidence * np.log(confidence / usual) + misses * np.log(misses / (1 - usual))
    )


def screen(lattice: Lattice, length: int, base_rates: np.ndarray, floor: float) -> Candidates:
    """Return the rules of one length that could be shown and score at least `floor`."""
    size = len(lattice.levels[length].counts)
    return Candidates.joined(
        [
            _screen(lattice, length, position, slice(start, start + SPAN), base_rates, floor)
            for position in range(length)
            for start in range(0, max(size, 1), SPAN)
        ]
    )


def _screen(
    lattice: Lattice, length: int, position: int, span: slice, base_rates: np.ndarray, floor: float
) -> Candidates:
    query, level, rows = lattice.query, lattice.levels[length], lattice.counter.rows
    odds = ODDS_ALONE if length == 2 else ODDS_TOGETHER
    others = [other for other in range(length) if other != position]

    at = lattice.rules_at(length, position, span)
    both, overall = level.counts[at], base_rates[lattice.order][level.places[:, position][at]]
    # A score is at most support times log lift, and lift at most 1 over the base rate.
    kept = both * -np.log(overall) >= floor * rows
    at, both, overall = at[kept], both[kept], overall[kept]
    covered = lattice.without(length, at, (position,))
    confidence = np.minimum(both / covered, 1)
    kept = _raises_odds(confidence, overall, ODDS_ALONE)
    kept &= both * np.log(confidence / overall) >= floor * rows
    if query.tnorm == PRODUCT:
        kept &= confidence >= query.least_confidence
    at, covered, confidence, overall = (x[kept] for x in (at, covered, confidence, overall))

    comparisons: list[np.ndarray] = []
    for other in others:
        general = lattice.without(length, at, (other, position))
        usual = lattice.without(length, at, (other,)) / general
        kept = _raises_odds(confidence, usual, odds)
        if length > 2:
            kept &= confidence >= np.minimum(usual + STEP, usual * FACTOR)
        at, covered, confidence, overall, *comparisons = (
            x[kept] for x in (at, covered, confidence, overall, *comparisons, usual, general)
        )

    rules = lattice.rule_items(length, at, position, query.max_length)
    fuzzy_words = lattice.items.fuzzy[rules].sum(axis=1)
    log_p = np.max(
        [
            log_p_from_counts(confidence - usual, usual, covered, general, fuzzy_words)
            for usual, general in zip(comparisons[::2], comparisons[1::2], strict=True)
        ],
        axis=0,
    )
    kept = log_p + log_search_size(lattice.items, query, rules) <= log(LEVEL)
    counts = lattice.rule_counts(length, at[kept], position)
    # Taking the higher base rate keeps a score within the bound that prunes the search.
    usual = np.clip(counts.conclusion / counts.known, overall[kept], 1 - 1e-9)
    scores = information(covered[kept] / rows, confidence[kept], usual)
    leverages = covered[kept] * (confidence[kept] - usual)
    found = Candidates(rules[kept], scores, log_p[kept], usual, confidence[kept], leverages)
    return found.take((scores >= floor) & (confidence[kept] > usual))


def _raises_odds(confidence: np.ndarray, usual: np.ndarray, factor: float) -> np.ndarray:
    return (confidence * (1 - usual) >= factor * usual * (1 - confidence)) & (usual < 1 - SLACK)
