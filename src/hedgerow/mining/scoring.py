"""Count and test given rules, mined or typed, in one pass.

Here a rule is a row of items: its conditions, padded with `ALWAYS`, and then its conclusion.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from hedgerow.arithmetic import PRODUCT
from hedgerow.mining.blocks import Block
from hedgerow.mining.counter import Counter, Request, distinct_rows
from hedgerow.mining.counting import add_strip_counts
from hedgerow.mining.encoding import Encoding, Lane, Mix
from hedgerow.mining.intervals import Z_95, reach_after_selection, wilson
from hedgerow.mining.items import ALWAYS
from hedgerow.mining.significance import (
    Moments,
    add_moments,
    correlation,
    log_p_value,
)
from hedgerow.mining.steps import Steps
from hedgerow.mining.strips import WEIGHTS, Roster, Strips
from hedgerow.mining.worth import Worth
from hedgerow.model.conditions import Condition
from hedgerow.model.measures import Counts, confidence, ratio
from hedgerow.model.rules import Evidence, RuleSet


class Claim(NamedTuple):
    """A rule to be measured."""

    conditions: tuple[Mix, ...]
    conclusion: Mix
    outcome: Mix
    """What its conditions are tested on: the conclusion, or the values that it stands for."""


class Hearing(NamedTuple):
    """Measured rules, and for each what the test of its weakest condition found."""

    rules: RuleSet
    """Their p-values and intervals are those of rules stated in advance."""
    log_p: np.ndarray
    log_p_if_independent: np.ndarray
    correlation: np.ndarray
    effective_rows: np.ndarray
    """What the rows that meet the conditions are worth."""
    order: np.ndarray
    ids: np.ndarray
    """The design effects."""

    def picked(self, log_sizes: np.ndarray, level: float) -> RuleSet:
        """Return the rules as those of a search, whose size each p-value is multiplied by."""
        assert self.rules.evidence is not None
        log_levels = np.log(level) - log_sizes
        reach = list(map(reach_after_selection, self.log_p.tolist(), log_levels.tolist()))
        low, high = wilson(confidence(self.rules.counts), self.effective_rows, np.array(reach))
        # Luck can have made a condition seem to add, but no more than that.
        unlucky = np.minimum(
            self.rules.evidence.confidence_low, np.fmax.reduce(self.rules.evidence.without, axis=1)
        )
        low, p_value = np.fmax(low, unlucky), np.exp(np.minimum(self.log_p + log_sizes, 0))
        evidence = self.rules.evidence._replace(
            p_value=p_value, confidence_low=low, confidence_high=high
        )
        return self.rules.with_evidence(evidence)


def count_rules(counter: Counter, rules: np.ndarray, tnorm: int) -> Counts:
    """Return the four counts of each rule."""
    request = counter.request(_four_itemsets(counter.items.known, rules), tnorm)
    return Counts(*counter.run("Scoring rules", request)[0])


def try_claims(
    counter: Counter, claims: Sequence[Claim], tnorm: int, worth: Worth, width: int
) -> Hearing:
    """Count rules of up to `width` conditions, and test each condition against its absence."""
    concluded = [(c.conclusion.condition.column, c.conclusion.known) for c in claims]
    halves = {own: _halves(counter.encoding, *own) for own in dict.fromkeys(concluded)}
    mixes = [mix for c in claims for mix in (*c.conditions, c.conclusion, c.outcome)]
    items = Roster([*mixes, *(mix for own in halves.values() for mix, _ in own)])
    number = items.number
    conditions = items.numbered((claim.conditions for claim in claims), width)
    rules = np.column_stack([conditions, items.numbered(([c.conclusion] for c in claims), 1)])

    # Each rule without each of its conditions in turn, and then whole.
    variants = np.repeat(rules[None], width + 1, axis=0)
    for dropped in range(width):
        variants[dropped, :, dropped] = items.known[rules[:, dropped]]
    owner, slot = np.nonzero(rules[:, :-1] != ALWAYS)
    outcomes = np.array([number[claim.outcome] for claim in claims])[owner]
    context = variants[slot, owner]
    context[:, -1] = items.known[context[:, -1]]
    subjects = np.array([worth.subject(label) for label in items.labels])
    effects = worth.of_ties(subjects[rules[owner, slot]], subjects[outcomes])
    comparisons = np.column_stack([rules[owner, slot], outcomes, context])

    # A mean is worked out from how far values lie above their median, and below it.
    sides = np.repeat(rules[None], 3, axis=0)
    scales = np.full((3, len(claims)), np.nan)
    for at, own in enumerate(concluded):
        for side, (mix, scale) in enumerate(halves[own]):
            sides[side, at, -1], scales[side, at] = number[mix], scale

    joined = _Itemsets.of(_four_itemsets(items.known, variants))
    multiplied = _Itemsets.of(_four_itemsets(items.known, sides)[[0, 2]])
    tally = _Tally(
        items.strips,
        joined.distinct,
        tnorm,
        multiplied.distinct,
        comparisons,
        counter.rows,
        counter.encoding.counted,
        with_steps=bool((effects.order > 1).any()),
    )
    (totals,) = counter.run("Testing rules", Request(tally.add_up))
    counted, by_side = totals.joined[joined.places], totals.multiplied[multiplied.places]
    counts, moments = Counts(*counted[:, -1]), Moments(*totals.moments)
    means = ratio((by_side * scales).sum(axis=1), by_side[:, 0])
    without = np.where(rules[:, :-1] == ALWAYS, np.nan, confidence(Counts(*counted[:, :-1])).T)

    inflations = np.stack([np.ones(len(slot)), effects.apart_from_order, effects.total])
    if_independent, if_unordered, log_p = log_p_value(moments, inflations)
    # Columns that also rise and fall together from row to row are tied, however they drift.
    log_p = np.minimum(log_p, np.maximum(totals.steps.log_p(), if_unordered))

    def greatest(values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, np.flatnonzero(slot == 0))

    inflation = _interval_effect(worth, subjects[rules[:, -1]], greatest(effects.total), counts)
    effective_rows = ratio(moments.a**2, moments.aa_2, 0.0)[slot == 0] / inflation
    interval = wilson(confidence(counts), effective_rows, Z_95)
    evidence = Evidence(np.exp(greatest(log_p)), *interval, without, *means)
    return Hearing(
        RuleSet(items.labels, rules[:, :-1], rules[:, -1], counts, counter.rows, evidence),
        greatest(log_p),
        greatest(if_independent),
        -greatest(-correlation(moments)),
        effective_rows,
        greatest(effects.order),
        greatest(effects.ids),
    )


class _Itemsets(NamedTuple):
    """Itemsets, each once, and where each of those that were asked for is among them."""

    distinct: np.ndarray
    places: np.ndarray

    @classmethod
    def of(cls, itemsets: np.ndarray) -> "_Itemsets":
        flat = -np.sort(-itemsets.reshape(-1, itemsets.shape[-1]), axis=1)
        distinct, places = distinct_rows(flat)
        return cls(distinct, places.reshape(itemsets.shape[:-1]))


@dataclass
class _Totals:
    joined: np.ndarray
    multiplied: np.ndarray
    moments: np.ndarray
    steps: Steps

    def __iadd__(self, later: "_Totals") -> "_Totals":
        self.joined += later.joined
        self.multiplied += later.multiplied
        self.moments += later.moments
        self.steps += later.steps
        return self


class _Tally(NamedTuple):
    """All the sums of a hearing, over one set of strips."""

    strips: Strips
    joined: np.ndarray
    """Itemsets to be counted under `tnorm`."""
    tnorm: int
    multiplied: np.ndarray
    comparisons: np.ndarray
    rows: int
    counted: bool
    with_steps: bool

    def add_up(self, block: Block) -> _Totals:
        totals = _Totals(
            np.zeros(len(self.joined)),
            np.zeros(len(self.multiplied)),
            np.zeros((len(Moments._fields), len(self.comparisons))),
            Steps.none(len(self.comparisons), block.offset, self.rows),
        )
        for strips in self.strips.of(block):
            weights, each = strips[WEIGHTS], strips[ALWAYS if self.counted else WEIGHTS]
            add_strip_counts(strips, weights, self.joined, self.tnorm, totals.joined)
            add_strip_counts(strips, weights, self.multiplied, PRODUCT, totals.multiplied)
            add_moments(strips, weights, each, self.comparisons, totals.moments)
            if self.with_steps:
                totals.steps.add(strips, self.comparisons)
        return totals


def _interval_effect(
    worth: Worth, conclusions: np.ndarray, of_tie: np.ndarray, counts: Counts
) -> np.ndarray:
    """The more rows a rule covers, the more its confidence varies as the base rate does."""
    coverage = ratio(counts.conditions, counts.known, 0.0)
    of_share = np.where(of_tie > worth.copies, worth.of_shares(conclusions).total, of_tie)
    return np.maximum(of_tie, (1 - coverage) * of_tie + coverage * of_share)


def _halves(encoding: Encoding, name: str, known: Lane) -> list[tuple[Mix, float]]:
    """Return lanes that add up to a column's values, each with its factor. Categories have none."""
    summary = encoding.numbers(name)
    if summary is None or known != encoding.known(name):
        return []
    place, median = encoding.place[name], float(summary.quantile(0.5))
    lanes = {
        "median": (known, median),
        "above": (Lane(place, (median, summary.high, inf, inf)), summary.high - median),
        "below": (Lane(place, (-inf, -inf, summary.low, median)), summary.low - median),
    }
    return [
        (Mix(Condition(name, part), ((lane, 1.0),), known), scale)
        for part, (lane, scale) in lanes.items()
    ]


def _four_itemsets(known_items: np.ndarray, rules: np.ndarray) -> np.ndarray:
    """Return the itemsets behind `Counts`, along a new first axis."""
    known, concludes = known_items[rules], np.arange(rules.shape[-1]) == rules.shape[-1] - 1
    return np.stack(
        [rules, np.where(concludes, known, rules), np.where(concludes, rules, known), known]
    )
