"""Pick rules one at a time, each the best of those that do not repeat the ones before it."""

import numpy as np

from hedgerow.jit import kernel
from hedgerow.mining.lattice import Lattice
from hedgerow.mining.likeness import TWIN_WORDS
from hedgerow.mining.screening import Candidates

ORDINARY, RESTATING, COMMONPLACE, PADDED = range(4)
"""Kinds of rule. One is restating if it links two near-duplicate columns, padded if it does so
beside a third word, and commonplace if its conclusion holds in most rows anyway."""

COMMON = 0.7
PER_COLUMNS, PER_TWIN_COLUMNS = 3, 2
"""Rules shown for one set of columns, and for one group of near-duplicates."""

NEAR_PENALTY, FAR_PENALTY = 1.0, 0.25
"""A score is divided by 1 plus a penalty for each rule shown that shares columns, or one."""


class Picker:
    """Orders candidates into a diverse list."""

    def __init__(self, lattice: Lattice, alike: np.ndarray, candidates: Candidates):
        self.top, self.alike, query = lattice.query.top, alike, lattice.query
        # Ties go to the later word, so that "high => high" comes before "low => low".
        ranking = np.lexsort((*(-candidates.rules.T), -candidates.scores.astype(np.float32)))
        self.candidates = candidates.take(ranking)
        self.places = places = lattice.place[self.candidates.rules]
        twins = np.zeros(len(places), bool)
        for one in range(places.shape[1]):
            for other in range(one):
                twins |= alike[places[:, one], places[:, other]] > 0
        common = self.candidates.base_rates > COMMON
        self.kinds = np.select(
            [
                twins & ((places >= 0).sum(axis=1) > 2),
                twins,
                common & (query.conclusions.sum() > 1),
            ],
            [PADDED, RESTATING, COMMONPLACE],
        )

    def pick(self, allowed: np.ndarray) -> tuple[np.ndarray, float]:
        """Return the list, and the score that another candidate would need to get on it."""
        few = max(self.top // 5, 2)
        quotas, picked = np.array([self.top, few, few, 0]), np.empty(self.top, np.int64)
        scores = self.candidates.scores.astype(np.float32)
        penalties = np.where(allowed, 0.0, np.inf)
        state = np.zeros((2, len(scores)), np.int32)
        size, cutoff = _pick(
            self.places, scores, self.kinds, quotas, self.alike, penalties, state, picked
        )
        return picked[:size], cutoff if size == self.top else 0.0


@kernel
def _pick(
    places: np.ndarray,
    scores: np.ndarray,
    kinds: np.ndarray,
    quotas: np.ndarray,
    alike: np.ndarray,
    penalties: np.ndarray,
    state: np.ndarray,
    picked: np.ndarray,
) -> tuple[int, float]:
    """Scores fall down the list and penalties only grow, so few candidates are ever compared."""
    compared, siblings, best = state[0], state[1], 0.0
    for size in range(len(picked)):
        choice, best = -1, 0.0
        for at in range(len(scores)):
            if scores[at] <= best:
                break
            if quotas[kinds[at]] == 0:
                continue
            most = PER_TWIN_COLUMNS if kinds[at] == RESTATING else PER_COLUMNS
            while compared[at] < size and scores[at] / (1 + penalties[at]) > best:
                penalty, sibling = _penalty(places[at], places[picked[compared[at]]], alike)
                compared[at], siblings[at] = compared[at] + 1, siblings[at] + sibling
                penalties[at] += penalty if siblings[at] < most else np.inf
            if scores[at] / (1 + penalties[at]) > best:
                choice, best = at, scores[at] / (1 + penalties[at])
        if choice < 0:
            return size, 0.0
        picked[size], penalties[choice] = choice, np.inf
        quotas[kinds[choice]] -= 1
    return len(picked), best


@kernel
def _penalty(rule: np.ndarray, shown: np.ndarray, alike: np.ndarray) -> tuple[float, bool]:
    """Return what a shown rule costs another, and whether they are about the same columns."""
    length = shown_length = columns = twins = equal = 0
    for one in range(len(rule)):
        length, shown_length = length + (rule[one] >= 0), shown_length + (shown[one] >= 0)
        nearest = 0
        for other in range(len(shown)):
            likeness = alike[rule[one], shown[other]]
            nearest = likeness if likeness > nearest else nearest
            equal += rule[one] >= 0 and rule[one] == shown[other]
        columns, twins = columns + (nearest > 0), twins + (nearest == TWIN_WORDS)
    shorter = length if length < shown_length else shown_length
    # The same words again are a repeat, unless one rule is the other with a condition added.
    refines = length != shown_length and equal == shorter and rule[-1] == shown[-1]
    if twins >= shorter and not refines:
        return np.inf, False
    penalty = NEAR_PENALTY if columns > 1 else FAR_PENALTY * columns
    return penalty * (2 if refines else 1), columns == length == shown_length
