"""Choose a model's rules: add the one that saves most, then try to better each in turn.

A rule grows a factor at a time, from nothing or from a part of a rule in the model, much as in MARS
(Friedman 1991 and 1993). Since every factor is chosen anew with the others in place, this also
tunes the words: their limits are the ramps that the rules end up with.
"""

from collections.abc import Sequence
from itertools import permutations
from math import ceil, comb
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from hedgerow.fitting.losses import EXACTLY, Loss, penalties, solved
from hedgerow.fitting.rows import PlacedRows, Rule, factor_of, ramps_of
from hedgerow.fitting.scanning import TRIES_A_COLUMN, UP, VECTOR, Terms

PER_FACTOR = 14.0
"""What each factor after a rule's first must save, in units of what one parameter saves by chance.
It is the best of thousands, tried with each of many rules."""
LEVEL = 0.05
"""The first rule must pass a test at this level, allowing for every column. The more rules have
passed, the likelier the next is to be true, and the less is allowed for."""
PER_TURN = 9.0
"""What a ramp must save, in the same units, if it runs against another on its column: three
standard errors. Noise makes such zigzags easily, and a reader takes them for a finding."""
FRESH_STARTS, OLD_STARTS = 2, 3
"""A new rule is grown from so many of the best single factors, and parts of the model's rules."""
RIVAL = 0.7
"""A new rule is polished only if it gains this share of what the one that it may replace does."""
SKETCHED = 0.6
"""The share of the rules that are first chosen with no regard to each other's words."""
MOST_HALVES = 200
"""Columns that are tried in pairs, whose cost grows with their number squared."""


class Offer(NamedTuple):
    """A rule, and what it would save beyond its price."""

    gain: float
    rule: Rule


NO_RULE = Offer(0.0, ())


class Pursuit:
    """A model in the making."""

    def __init__(self, rows: PlacedRows, loss: Loss, rising: bool = False):
        """`rising` allows only rules that raise the prediction."""
        self.rows, self.loss, self.rising = rows, loss, rising
        self.rules: list[Rule] = []
        self.features = np.ones((1, rows.count))
        self.solution = solved(loss, self.features, np.zeros((loss.outputs, 1)), 0, EXACTLY)
        self._set_prices(0)
        self._may_hold_pairs = True
        self.promise: dict[Rule, float] = {}
        """What each start of a rule gave when it was last grown."""

    def run(self, most_rules: int, sweeps: int) -> None:
        """Fill the model. Each sweep then tries to better every rule, and fills it again."""
        self._sketch(int(SKETCHED * most_rules))
        self._fill(most_rules)
        for _ in range(sweeps):
            for rule in list(self.rules):
                self._improve(rule)
            self._fill(most_rules)
        weights = self._turn_to_rarer_sides(self._drop_weak_turns())
        self.solution = solved(self.loss, self.features, weights, self.ridge, EXACTLY)

    def _fill(self, most_rules: int) -> None:
        while len(self.rules) < most_rules:
            if not (self._improve(None) or self._try_pairs()):
                return

    def _drop_weak_turns(self) -> np.ndarray:
        """Drop, the weakest first, ramps that partly undo others. Return the weights that are left.

        What a rule saves, and the weights without it, follow from their covariance alone (Hassibi
        and Stork 1993), so no row is read.
        """
        weights, _, gram = self.solution
        covariance = np.linalg.inv(gram + np.diag(penalties(self.ridge, len(gram))))
        kept = dict(enumerate(self.rules, 1))
        while turns := _turns(kept, weights):
            saved, at = min(((weights[:, at] ** 2).sum() / covariance[at, at], at) for at in turns)
            if saved >= PER_TURN * self.noise:
                break
            knock_on = covariance[at] / covariance[at, at]
            weights = weights - np.outer(weights[:, at], knock_on)
            covariance = covariance - np.outer(covariance[at], knock_on)
            del kept[at]
        self.rules, self.features = list(kept.values()), self.features[[0, *kept]]
        return weights[:, [0, *kept]]

    def _turn_to_rarer_sides(self, weights: np.ndarray) -> np.ndarray:
        """State each rule for the fewer rows, so that the base is that of a usual row."""
        for at, rule in enumerate(self.rules, 1):
            if opposite := self.rows.rarer_opposite(rule):
                self.rules[at - 1], self.features[at] = opposite, self.rows.degrees(opposite)
                weights[:, 0] += weights[:, at]
                weights[:, at] *= -1
        return weights

    def best_rule(self) -> Rule:
        """Return the one rule that saves most, which is empty if none pays its price."""
        self._improve(None)
        return next(iter(self.rules), ())

    def _sketch(self, count: int) -> None:
        """Begin with rules whose ramps may overlap, and keep those with the narrowest that do not.

        Otherwise the first rule would take a column's whole range, and leave no room for a bend.
        """
        while len(self.rules) < count and self._improve(None, may_overlap=True):
            pass
        kept: list[Rule] = []
        for rule in sorted(self.rules, key=_widest_ramp):
            if self.rows.has_room_for(ramps_of([*kept, rule])):
                kept.append(rule)
        self.rules, self.promise = kept, {}
        self.features = np.array([self.rows.degrees(rule) for rule in [(), *kept]], float)
        start = np.zeros((self.loss.outputs, len(self.features)))
        self.solution = solved(self.loss, self.features, start, self.ridge)

    def price(self, rule: Rule) -> float:
        if not rule:
            return 0.0
        return self.noise * (self._entry + PER_FACTOR * (len(rule) - 1))

    def _set_prices(self, others: int) -> None:
        level = LEVEL * comb(others + 2, 2) / (TRIES_A_COLUMN * len(self.rows.grids))
        self._entry = NormalDist().inv_cdf(min(level, LEVEL) / 2) ** 2
        self.noise = self.loss.noise(self.solution.slope.loss)
        self.ridge = self.noise * self.loss.ridge
        self.terms = Terms(self.loss.outputs, self.ridge, self.noise, self.rising)

    def _try_pairs(self) -> bool:
        """Two columns may matter only together, so grow a rule from each column cut in two."""
        if not self._may_hold_pairs:
            return False
        halves = [(grid.half(at),) for at, grid in enumerate(self.rows.grids[:MOST_HALVES])]
        self._may_hold_pairs = self._improve(None, halves)
        return self._may_hold_pairs

    def _promising_starts(self) -> list[Rule]:
        """Return rules, or rules less one factor, that are untried or gave most when last tried."""
        starts = {own[:at] + own[at + 1 :] for own in self.rules for at in range(len(own) + 1)}
        ranked = sorted(starts - {()}, key=lambda own: (-self.promise.get(own, np.inf), own))
        return ranked[:OLD_STARTS]

    def _improve(
        self, old: Rule | None, halves: Sequence[Rule] = (), may_overlap: bool = False
    ) -> bool:
        """Add a rule, or put a better one or none in the place of an `old` one."""
        kept = [0, *(at + 1 for at, rule in enumerate(self.rules) if rule != old)]
        others = [rule for rule in self.rules if rule != old]
        self._set_prices(len(others))
        growth = _Growth(self, kept, set() if may_overlap else ramps_of(others))
        if old:
            new = growth.in_place_of(old)
        elif halves:
            new = growth.from_halves(halves)
        else:
            starts = {start: growth.grown(start) for start in self._promising_starts()}
            self.promise |= {start: offer.gain for start, offer in starts.items()}
            new = growth.polished(max(NO_RULE, *growth.fresh(FRESH_STARTS), *starts.values()))
        if new.rule == (old or ()) or new.rule in others:
            return False

        others += [new.rule] if new.rule else []
        features = np.empty((len(others) + 1, self.rows.count))
        self.features.take(kept, axis=0, out=features[: len(kept)], mode="clip")
        features[len(kept) :] = self.rows.degrees(new.rule)
        guess = np.zeros((self.loss.outputs, len(features)))
        guess[:, : len(kept)] = growth.weights[:, kept]
        solution = solved(self.loss, features, guess, self.ridge)
        saved = self.solution.cost(self.ridge) - solution.cost(self.ridge)
        if saved <= self.price(new.rule) - self.price(old or ()):
            return False
        self.rules, self.features, self.solution = others, features, solution
        return True


def _turns(rules: dict[int, Rule], weights: np.ndarray) -> set[int]:
    """Return the places of the lone ramps whose slope is opposite to another's on their column."""
    ramps = {at: rule[0] for at, rule in rules.items() if len(rule) == 1 and rule[0].is_ramp}
    slopes = {at: weights[:, at] * (1 if own.mode == UP else -1) for at, own in ramps.items()}
    return {
        one
        for one, other in permutations(ramps, 2)
        if ramps[one].column == ramps[other].column and slopes[one] @ slopes[other] < 0
    }


def _widest_ramp(rule: Rule) -> int:
    return max((end - start for _, start, end in ramps_of([rule])), default=0)


class _Growth:
    """Grows rules beside some features, on a quadratic likeness of the loss."""

    def __init__(self, model: Pursuit, kept: list[int], taken: set[tuple[int, ...]]):
        self.model, self.taken, features = model, taken, model.features
        weights, (_, residuals, curvature), gram = model.solution
        # The basis makes the kept features orthonormal. It has no part of any other.
        own = gram[np.ix_(kept, kept)] + np.diag(penalties(model.ridge, len(kept)))
        basis = np.zeros((len(kept), len(features)))
        basis[:, kept] = np.linalg.inv(np.linalg.cholesky(own))
        self.weights = (residuals @ features.T + weights @ gram) @ basis.T @ basis
        """The best without the other features."""
        outputs = len(weights)
        width = ceil((outputs + len(kept) + 1) / VECTOR) * VECTOR
        mixture = np.zeros((width, len(features)))
        mixture[:outputs], mixture[outputs : outputs + len(kept)] = weights - self.weights, basis
        mixture[-1, 0] = 1
        self.figures = (features.T @ mixture.T).astype(np.float32)
        self.figures *= curvature[:, None].astype(np.float32)
        self.figures[:, :outputs] += residuals.T
        self._scans: dict[Rule, list[Offer]] = {}

    def longer(self, rule: Rule) -> list[Offer]:
        """Return the best few rules that have one factor more, each on another column."""
        if rule not in self._scans:
            self._scans[rule] = self._scanned(rule) or [Offer(-np.inf, ())]
        return self._scans[rule]

    def _scanned(self, rule: Rule) -> list[Offer]:
        model, offers = self.model, []
        gains, choices = model.rows.best_factors(rule, self.taken, self.figures, model.terms)
        for column in np.argsort(-gains, kind="stable")[:FRESH_STARTS].tolist():
            if gains[column]:
                longer = tuple(sorted([*rule, factor_of(column, choices[column])]))
                offers.append(Offer(gains[column] - model.price(longer), longer))
        return offers

    def in_place_of(self, old: Rule) -> Offer:
        """Return an old rule polished, or a fresh one, or none, whichever gains most."""
        rival = max(NO_RULE, *self.fresh(1))
        kept = self.polished(Offer(-np.inf, old))
        return max(kept, self.polished(rival)) if rival.gain > RIVAL * kept.gain else kept

    def from_halves(self, halves: Sequence[Rule]) -> Offer:
        """A half may overlap a ramp in use, so only the factor that it finds is kept as a start."""
        (_, rule), half = max((self.longer(own)[0], own) for own in halves)
        start = tuple(factor for factor in rule if factor not in half)
        return max(NO_RULE, self.polished(self.grown(start)))

    def fresh(self, count: int) -> list[Offer]:
        return [max(first, self.grown(first.rule)) for first in self.longer(())[:count]]

    def grown(self, start: Rule) -> Offer:
        """Add factors while each pays its price."""
        best = self.longer(start)[0]
        while (following := self.longer(best.rule)[0]).gain > best.gain:
            best = following
        return best

    def polished(self, offer: Offer) -> Offer:
        """Choose each factor anew, with the others in place."""
        for factor in offer.rule:
            if factor in offer.rule:
                rest = tuple(other for other in offer.rule if other != factor)
                offer = max(offer, self.longer(rest)[0])
        return max(offer, self.grown(offer.rule)) if offer.rule else offer
