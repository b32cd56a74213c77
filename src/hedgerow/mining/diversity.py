"""Pick rules one at a time, each the best of those that do not repeat the ones before it."""

from itertools import combinations

import numpy as np

from hedgerow.jit import kernel
from hedgerow.mining.lattice import Lattice
from hedgerow.mining.likeness import TOUCHING, TWIN_WORDS
from hedgerow.mining.screening import Candidates

ORDINARY, RESTATING, COMMONPLACE, PADDED = range(4)
"""Kinds of rule. One is restating if a condition's column is a near-duplicate of its conclusion's,
padded if two conditions' columns are, and commonplace if its conclusion mostly holds anyway."""

COMMON = 0.7
"""A conclusion with a higher base rate is commonplace."""
PER_THEME = (3, 2, 1, 0)
"""By kind, how many rules are shown for one set of columns, or as variations of one rule."""
SURER, BROADER_AROUND, BROADER_BESIDE = 0.2, 1.5, 0.5
"""A rule is shown in both a fine and a coarse word if neither is just an echo of the other: the
fine one has this much more confidence, and the coarse one, which lies around or beside it, this
many times its leverage."""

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
        self.fixed = sum(bool(query.conditions[group[0]]) for group in query.required)
        self.targeted = len(query.required) > self.fixed
        padded = np.zeros(len(places), bool)
        for one, other in combinations(places.T[:-1], 2):
            padded |= alike[one, other] > 0
        restating = alike[places[:, :-1], places[:, -1:]].any(axis=1)
        commonplace = (self.candidates.base_rates > COMMON) & (query.conclusions.sum() > 1)
        self.kinds = np.select([padded, restating, commonplace], [PADDED, RESTATING, COMMONPLACE])

    def pick(self, allowed: np.ndarray) -> tuple[np.ndarray, float]:
        """Return the list, and the score that another candidate would need to get on it."""
        few = max(self.top // 5, 2)
        # A near-duplicate of the target is the best clue to it. Otherwise it is old news.
        quotas = np.array([self.top, 2 * few if self.targeted else few, few, 0])
        picked = np.empty(self.top, np.int64)
        scores = self.candidates.scores.astype(np.float32)
        penalties = np.where(allowed, 0.0, np.inf)
        if not self.targeted:
            penalties[self.kinds == RESTATING] += NEAR_PENALTY
        size, cutoff = _pick(
            self.places,
            scores,
            self.candidates.confidences,
            self.candidates.leverages,
            self.kinds,
            quotas,
            self.alike,
            self.fixed,
            penalties,
            picked,
        )
        return picked[:size], cutoff if size == self.top else 0.0


@kernel
def _pick(
    places: np.ndarray,
    scores: np.ndarray,
    confidences: np.ndarray,
    leverages: np.ndarray,
    kinds: np.ndarray,
    quotas: np.ndarray,
    alike: np.ndarray,
    fixed: int,
    penalties: np.ndarray,
    picked: np.ndarray,
) -> tuple[int, float]:
    """Scores fall down the list and penalties only grow, so few candidates are ever compared."""
    compared, siblings, best = np.zeros(len(scores), np.int64), np.zeros(len(scores), np.int64), 0.0
    for size in range(len(picked)):
        choice, best = -1, 0.0
        for at in range(len(scores)):
            if scores[at] <= best:
                break
            if quotas[kinds[at]] == 0:
                continue
            while compared[at] < size and scores[at] / (1 + penalties[at]) > best:
                shown = picked[compared[at]]
                fine, coarse = (at, shown) if confidences[at] > confidences[shown] else (shown, at)
                surer = confidences[fine] >= confidences[coarse] + SURER
                breadth = leverages[coarse] / leverages[fine] if surer else 0.0
                penalty, sibling = _penalty(places[at], places[shown], alike, fixed, breadth)
                compared[at], siblings[at] = compared[at] + 1, siblings[at] + sibling
                penalties[at] += penalty if siblings[at] < PER_THEME[kinds[at]] else np.inf
            if scores[at] / (1 + penalties[at]) > best:
                choice, best = at, scores[at] / (1 + penalties[at])
        if choice < 0:
            return size, 0.0
        picked[size], penalties[choice] = choice, np.inf
        quotas[kinds[choice]] -= 1
    return len(picked), best


@kernel
def _penalty(
    rule: np.ndarray, shown: np.ndarray, alike: np.ndarray, fixed: int, breadth: float
) -> tuple[float, bool]:
    """Return what a shown rule costs another, and whether they are variations on one theme.

    Every rule has the `fixed` conditions that the user requires, so those make no two alike.
    """
    length = shown_length = columns = touching = twins = equal = 0
    for one in range(len(rule)):
        if shown[one] >= 0:
            shown_length += 1
        if rule[one] < 0:
            continue
        length += 1
        nearest = 0
        for other in range(len(shown)):
            nearest = max(nearest, alike[rule[one], shown[other]])
            if rule[one] == shown[other]:
                equal += 1
        if nearest > 0:
            columns += 1
        if nearest >= TOUCHING:
            touching += 1
        if nearest == TWIN_WORDS:
            twins += 1

    # The same words again are a repeat, unless they refine a rule that is shown.
    shorter, concludes_alike = min(length, shown_length), rule[-1] == shown[-1]
    if length == shown_length:
        refines = breadth >= (BROADER_AROUND if twins == length else BROADER_BESIDE)
    else:
        refines = length > shown_length and equal == shown_length
    is_repeat = touching >= shorter and not refines if concludes_alike else twins >= shorter
    if is_repeat:
        return np.inf, False

    penalty = 0.0
    if columns > fixed:
        penalty = NEAR_PENALTY if columns > 1 + fixed else FAR_PENALTY
    if concludes_alike and equal >= 2 + fixed:
        return 2 * penalty, True
    return penalty, columns == length and length == shown_length
