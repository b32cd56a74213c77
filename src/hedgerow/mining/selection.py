"""The default search: the best few rules that are true, different and not chance.

It is a branch and bound. A rule's support bounds its score, so the score of the last rule on the
list sets a support below which nothing need be counted. The search guesses that floor, and runs
again with a lower one if the finished list does not bear it out.
"""

from dataclasses import replace
from math import factorial

import numpy as np

from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import MINIMUM, PRODUCT
from hedgerow.mining.diversity import Picker
from hedgerow.mining.exhaustive import ADVICE, too_rare
from hedgerow.mining.lattice import Lattice
from hedgerow.mining.likeness import WordCounts, likeness
from hedgerow.mining.objectives import Objective
from hedgerow.mining.query import SLACK, Query
from hedgerow.mining.screening import Candidates, Screen
from hedgerow.mining.testing import Test
from hedgerow.model.measures import Counts, confidence, ratio
from hedgerow.model.phrases import counted
from hedgerow.model.rules import Evidence, RuleSet

MIN_ROWS = 5
"""No test passes a rule that fewer rows bear out."""
FIRST_WORDS = 2000
"""The first attempt leaves out words that are rarer than this many others."""


def best_rules(counter: Counter, query: Query, objective: Objective, test: Test) -> RuleSet:
    """Return the top rules, in the order in which they were picked."""
    search = Search(counter, query, objective, test)
    floor, guessing = search.first_floor(), True
    while True:
        picker, floor = search.candidates(floor, guessing)
        rules, cutoff = search.verified(picker) if picker else (search.nothing(), 0.0)
        if cutoff >= floor or search.cut:
            break
        floor, guessing = 0.9 * cutoff, False
    notices = [search.cut] if search.cut else []
    notices += [] if len(rules) else [search.why_none()]
    return replace(rules, complete=not search.cut, notices=tuple(notices))


class Search:
    """The steps of `best_rules`, around what its first pass found."""

    def __init__(self, counter: Counter, query: Query, objective: Objective, test: Test):
        self.counter, self.query, self.items = counter, query, counter.items
        self.objective, self.test = objective, test
        self.words = WordCounts.of(counter)
        singles = self.words.singles
        self.base_rates = ratio(singles, singles[self.items.known], 1.0)
        self.cut: str | None = None
        self.supports = np.geomspace(0.5 / counter.rows, 1, 400)
        rarest = self.base_rates[query.conclusions].min()
        bounds = objective.bound(self.supports, 1 / np.maximum(self.supports, rarest))
        self.best_scores = np.maximum.accumulate(bounds)
        """The most that a rule with each of those supports, or less, can score."""

    def first_floor(self) -> float:
        usable = np.sort(self.words.singles[self.query.conditions | self.query.conclusions])
        if len(usable) <= FIRST_WORDS:
            return 0.0
        support = usable[-FIRST_WORDS] / self.counter.rows
        return float(np.interp(support, self.supports, self.best_scores)) if support < 0.02 else 0.0

    def least_count(self, floor: float) -> float:
        """Return the count below which no rule scores `floor` or meets the user's support."""
        hopeless = self.supports[self.best_scores < floor].max(initial=0)
        # The search multiplies degrees, and a product of k is at least their minimum to the k.
        power = self.query.max_length if self.query.tnorm == MINIMUM else 1
        support = max(hopeless, self.query.min_support**power)
        return max(support * self.counter.rows, MIN_ROWS) * (1 - SLACK)

    def candidates(self, floor: float, guessing: bool) -> tuple[Picker | None, float]:
        """Return the candidates that score `floor`, which is raised on the way if `guessing`."""
        least = self.least_count(floor)
        lattice = Lattice(self.counter, self.query, PRODUCT, self.words.singles, least)
        picker, found = None, []
        while lattice.can_grow:
            if guessing and picker:
                floor = max(floor, picker.pick(np.ones(len(picker.kinds), bool))[1] / 2)
            if not self._grow(lattice, self.least_count(floor), picker):
                break
            alike = picker.alike if picker else likeness(lattice, self.words)
            screen = Screen(lattice, self.objective, self.test, self.base_rates, floor)
            found.append(screen.of_length(len(lattice.levels) - 1))
            picker = Picker(lattice, alike, Candidates.joined(found))
        return picker, floor

    def _grow(self, lattice: Lattice, least: float, picker: Picker | None) -> bool:
        """Add a level. If it is too large, keep to the words of the best rules so far."""
        if lattice.grow(least):
            return True
        length, order = len(lattice.levels), lattice.order
        promise = self.words.singles / self.counter.rows * 1e-9
        if picker:
            np.maximum.at(promise, picker.candidates.rules, picker.candidates.scores[:, None])
        for essential in (~self.items.is_word, *self.query.required):
            promise[essential] = np.inf
        fitting = int((lattice.room / 2 * factorial(length)) ** (1 / length))
        kept = np.zeros(len(order), bool)
        kept[np.argsort(-promise[order], kind="stable")[:fitting]] = True
        kept |= ~self.items.is_word[order]
        self.cut = self.cut or (
            f"Incomplete: rules of length {length} and over were sought among {kept.sum():,} of "
            f"{len(order):,} words, to stay within {self.query.size_limit}. {ADVICE}"
        )
        return lattice.grow(least, kept[lattice.levels[-1].places].all(axis=1))

    def verified(self, picker: Picker) -> tuple[RuleSet, float]:
        """Pick, test the picks on the rows, and pick again until every pick has passed."""
        allowed, batch = np.ones(len(picker.kinds), bool), self.query.top
        tested_at, tested = np.full(len(allowed), -1), [self.nothing()]
        while True:
            picked, cutoff = picker.pick(allowed)
            fresh = picked[tested_at[picked] < 0]
            if not len(fresh):
                break
            if len(tested) > 1:  # some picks failed, so test their likely successors as well
                fresh = np.union1d(fresh, np.flatnonzero(tested_at < 0)[:batch])
                batch *= 2
            rules = self._judged(picker.candidates.take(fresh))
            tested_at[fresh] = sum(map(len, tested)) + np.arange(len(fresh))
            allowed[fresh] = self._passes(rules)
            tested.append(rules)
        return RuleSet.joined(tested).take(tested_at[picked]), cutoff

    def _judged(self, candidates: Candidates) -> RuleSet:
        verdicts = self.test.judge(candidates.rules, candidates.hopes, self.words.coarser)
        return self._rule_set(candidates.rules, *verdicts)

    def _passes(self, rules: RuleSet) -> np.ndarray:
        assert rules.evidence is not None
        sure = confidence(rules.counts)
        return (
            self.test.passes(rules.evidence.p_value)
            & (rules.measure("support") >= self.query.min_support * (1 - SLACK))
            & (sure >= self.query.least_confidence)
            & ~(rules.evidence.without >= sure[:, None]).any(axis=1)
        )

    def _rule_set(self, rules: np.ndarray, counts: Counts, evidence: Evidence) -> RuleSet:
        labels, rows = self.items.labels, self.counter.rows
        return RuleSet(labels, rules[:, :-1], rules[:, -1], counts, rows, evidence)

    def nothing(self) -> RuleSet:
        rules, none = np.empty((0, self.query.max_length), np.int32), np.empty(0)
        evidence = Evidence(none, none, none, np.empty(rules[:, 1:].shape))
        return self._rule_set(rules, Counts(none, none, none, none), evidence)

    def why_none(self) -> str:
        query, rows = self.query, self.counter.rows
        commonest = self.words.singles[query.conditions | query.conclusions].max() / rows
        if commonest < query.min_support:
            return too_rare(query, commonest)
        if len(np.unique(self.items.column[query.conditions | query.conclusions])) < 2:
            return "A rule needs two columns, and only one is in use."
        limited = query.min_support or query.min_confidence
        return (
            f"No rule{' over your thresholds' if limited else ''} stands out from chance in "
            f"{counted(rows, 'row')}, given how many were tried. A `target` or fewer columns make "
            "the test more sensitive, as do more rows; `all_rules=True` lists rules untested."
        )
