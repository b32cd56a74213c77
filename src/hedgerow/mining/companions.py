"""Candidates for a list about baskets: items that are bought together.

Every pair of common items is counted. The best pairs are then tried with a second item that has the
same companion, and with a quantity in place of an item.
"""

from collections import defaultdict
from itertools import combinations
from math import comb, log

import numpy as np

from hedgerow.arithmetic import PRODUCT
from hedgerow.mining.boxes import LEAST_ODDS
from hedgerow.mining.candidates import (
    HOPE,
    LEAD_DEVIANCE,
    LEAST_HITS,
    Candidate,
    deviance_needed,
    earlier_uses,
)
from hedgerow.mining.counter import Counter
from hedgerow.mining.items import ALWAYS
from hedgerow.mining.language import MOST_ITEMS
from hedgerow.mining.objectives import Conclusion, Objective
from hedgerow.mining.query import SLACK, Query
from hedgerow.mining.significance import log_fisher
from hedgerow.mining.testing import Test
from hedgerow.mining.worth import Worth
from hedgerow.model.conditions import PRESENT
from hedgerow.model.measures import Counts, cells, confidence, ratio

PAIRS, COMPANIONS = 3000, 6
"""So many pairs are looked into. For each conclusion, so many of its best are joined in twos."""
RANKED_AT_ONCE = 50_000
"""Pairs are ranked in slices, since each takes some 80 bytes while it is."""


def _every_pair(items: int) -> np.ndarray:
    """Return the pairs in order, in a quarter of the memory that `np.triu_indices` would need."""
    pairs, start = np.empty((comb(items, 2), 2), np.int32), 0
    for first in range(items - 1):
        stop = start + items - first - 1
        pairs[start:stop, 0], pairs[start:stop, 1] = first, np.arange(first + 1, items)
        start = stop
    return pairs


class Companions:
    """The search's passes over baskets, whose items are crisp."""

    def __init__(self, counter: Counter, query: Query, objective: Objective, test: Test):
        self.counter, self.query, self.objective, self.test = counter, query, objective, test
        self.worth, self.cut = Worth(), None
        labels, words = counter.items.labels, counter.encoding.words
        shares = [term.share or 0 for name in sorted(words) for term in words[name].terms]
        self.singles = np.round(np.array([*shares, 1]) * counter.rows)
        present = np.array(
            [at for at, label in enumerate(labels) if label.term == PRESENT], np.int32
        )
        least = max(query.min_support * counter.rows * (1 - SLACK), LEAST_HITS)
        ranked = present[np.argsort(self.singles[present], kind="stable")][-MOST_ITEMS:]
        self.order = ranked[self.singles[ranked] >= least]
        self._found: list[tuple[np.ndarray, ...]] = []
        pairs = self._pairs(least)
        if len(pairs):
            self._quantities(pairs)
        if len(pairs) and query.max_length > 2:
            self._triples(pairs)

    def best(self, count: int) -> list[Candidate]:
        """Return the most promising candidates. One whose items are in many counts less."""
        rules, priorities, log_sizes, coverage, is_hopeful = map(
            np.concatenate, zip(*self._found, strict=True)
        )
        order = np.argsort(-priorities, kind="stable")
        items = np.where(rules == ALWAYS, rules[:, :1], rules)
        priorities[order] /= 1 + earlier_uses(self.counter.items.column[items[order]])
        candidates = []
        for at in np.lexsort((-priorities, ~is_hopeful))[:count].tolist():
            items = rules[at][rules[at] != ALWAYS]
            *conditions, then = (
                self.counter.encoding.mix(self.counter.items.labels[own]) for own in items
            )
            usual = self.singles[items[-1]] / self.counter.rows
            figures = log_sizes[at], coverage[at], usual, bool(is_hopeful[at])
            candidates.append(Candidate(tuple(conditions), Conclusion(then, 1.0, 1.0), *figures))
        return candidates

    def _pairs(self, least: float) -> np.ndarray:
        """Keep the best rules between two items, and return them."""
        pairs, rows = _every_pair(len(self.order)), self.counter.rows
        both = self.counter.count(pairs, self.order, PRODUCT)
        best = np.empty(0, np.int64)
        for start in range(0, len(pairs), RANKED_AT_ONCE):
            frequent = start + np.flatnonzero(both[start : start + RANKED_AT_ONCE] >= least)
            best = np.concatenate([best, frequent])
            if len(best) > PAIRS:
                one, other = self.singles[self.order[pairs[best]]].T
                excess = both[best] - one * other / rows
                ties = ratio(excess * abs(excess), one * other * (rows - one) * (rows - other), 0.0)
                best = np.sort(best[np.argpartition(-ties, PAIRS)[:PAIRS]])
        pairs, both = self.order[pairs[best]], both[best]
        one, other = self.singles[pairs].T
        # The rarer item comes first, and is the surer sign of the other.
        rules = np.insert(pairs, 1, ALWAYS, axis=1)
        counts = Counts(both, one, other, np.full(len(rules), float(rows)))
        return self._keep(rules, [counts], 0, log(max(comb(len(self.order), 2), 1)))

    def _quantities(self, pairs: np.ndarray) -> None:
        """Try a pair with more of the first item, and then of both. Each must add something."""
        column = self.counter.items.column
        more = np.where(column[pairs + 1] == column[pairs], pairs + 1, ALWAYS)
        more[:, 1] = ALWAYS
        size = 2 * log(len(self.order))
        for raised in ([0], [0, 2]):
            able = (more[:, raised] != ALWAYS).all(axis=1)
            plain, rules = pairs[able], pairs[able].copy()
            rules[:, raised] = more[able][:, raised]
            if not len(rules):
                continue
            # Among the baskets of the plain rule's items, the greater quantities must go together.
            given = plain.copy()
            given[:, 2] = plain[:, 2] if 2 in raised else ALWAYS
            left, right = given.copy(), plain.copy()
            left[:, 0], right[:, 2] = rules[:, 0], rules[:, 2]
            both, *sides = self._counted(np.stack([rules, left, right, given]))
            adds = log_fisher(*cells(Counts(both, *sides))) <= log(self.test.level) - size
            adds &= both * sides[2] >= LEAST_ODDS * sides[0] * sides[1]
            rows = np.full(adds.sum(), float(self.counter.rows))
            counts = Counts(
                both[adds], self.singles[rules[adds, 0]], self.singles[rules[adds, 2]], rows
            )
            self._keep(rules[adds], [counts], 0, size + log(4))

    def _triples(self, pairs: np.ndarray) -> None:
        companions = defaultdict(list)
        for one, _, other in pairs.tolist():
            companions[other].append(one)
            companions[one].append(other)
        triples = [
            (*sorted(two), y)
            for y, own in companions.items()
            for two in combinations(own[:COMPANIONS], 2)
        ]
        if not triples:
            return
        rules = np.array(triples[: 4 * PAIRS], np.int32)
        parts = np.repeat(rules[None], 4, axis=0)
        parts[1, :, 2] = parts[2, :, 0] = parts[3, :, 1] = ALWAYS
        both, conditions, *without = self._counted(parts)
        tables = [
            Counts(both, conditions, hits, self.singles[rules[:, 1 - at]])
            for at, hits in enumerate(without)
        ]
        self._keep(rules, tables, 1, log(3 * comb(len(self.order), 3)))

    def _counted(self, itemsets: np.ndarray) -> np.ndarray:
        return self.counter.run("Counting sets of items", self.counter.request(itemsets))[0]

    def _keep(
        self, rules: np.ndarray, tables: list[Counts], layer: int, log_choices: float
    ) -> np.ndarray:
        """Keep the rules in which each condition, set against its absence in a table, may pass."""
        log_size = self.test.log_factor(log_choices, layer, min(self.query.max_length - 1, 2))
        novelty, deviance = np.full((2, len(rules)), np.inf)
        for table in tables:
            seen = cells(table)
            expected = seen[[0, 0, 2, 2]] + seen[[1, 1, 3, 3]]
            expected *= ratio(
                seen[[0, 1, 0, 1]] + seen[[2, 3, 2, 3]], np.tile(table.known, (4, 1)), 0.0
            )
            own = 2 * (seen * np.log(np.maximum(ratio(seen, expected, 1.0), 1e-300))).sum(axis=0)
            raises_odds = seen[0] * seen[3] > LEAST_ODDS * seen[1] * seen[2]
            deviance = np.minimum(deviance, np.where(raises_odds, own, 0))
            novelty = np.minimum(
                novelty, ratio((seen[0] - expected[0]) ** 2, table.conditions, 0.0)
            )
        is_hopeful = deviance >= HOPE * deviance_needed(log_size, self.test.level)
        kept = is_hopeful | (deviance >= (np.inf if layer else LEAD_DEVIANCE))
        kept &= confidence(tables[0]) >= self.query.least_confidence
        coverage, usual = (
            own / self.counter.rows for own in (tables[0].conditions, self.singles[rules[:, 2]])
        )
        priorities = novelty * self.objective.interest(coverage, usual, layer + 1)
        found = rules, priorities, np.full(len(rules), log_size), coverage, is_hopeful
        self._found.append(tuple(each[kept] for each in found))
        return rules[np.argsort(-priorities, kind="stable")]
