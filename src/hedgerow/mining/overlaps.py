"""One pass that finds how the candidates' conditions and conclusions go together."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hedgerow.arithmetic import multiply
from hedgerow.jit import summing_kernel
from hedgerow.mining.blocks import Block
from hedgerow.mining.candidates import Candidate
from hedgerow.mining.counter import Counter, Request
from hedgerow.mining.encoding import Encoding, Mix
from hedgerow.mining.strips import WEIGHTS, Roster, Strips
from hedgerow.model.conditions import Condition
from hedgerow.model.measures import ratio

SAME_ROWS = 0.98
"""Conditions with this correlation cover the same rows."""
MOST_TRENDS = 40
"""Columns, of the best candidates, whose trends are followed. Later ones are seldom shown."""

Side = tuple[Mix, ...]
"""Conditions that hold together."""


class Overlaps:
    """The correlations of sides, and the *ties* between them: the candidates, and then trends."""

    def __init__(self, counter: Counter, candidates: Sequence[Candidate], targeted: bool):
        self.candidates, self.targeted, self.rows = candidates, targeted, counter.rows
        parts = [(*c.conditions, c.conclusion.mix) for c in candidates]
        names = dict.fromkeys(mix.condition.column for own in parts for mix in own)
        self._column = {name: at for at, name in enumerate(names)}
        self.columns = np.zeros((len(candidates), len(names)), bool)
        """Candidates by the columns that they use."""
        for row, own in zip(self.columns, parts, strict=True):
            row[[self._column[mix.condition.column] for mix in own]] = True
        self.concluding = [self._column[own[-1].condition.column] for own in parts]
        topics: dict[tuple[int, Mix], int] = {}
        self.calendar_topics = np.full(len(candidates), -1)
        """Equal for candidates from the same part of the calendar to the same conclusion. The hours
        of two columns are one part, since a table often tells the time twice."""
        for at, (first, *_, conclusion) in enumerate(parts):
            if (words := counter.encoding.words[first.condition.column]).is_cycle:
                topic = len(words.terms), conclusion
                self.calendar_topics[at] = topics.setdefault(topic, len(topics))

        usual: dict[Side, float] = {(c.conclusion.mix,): c.base_rate for c in candidates}
        for candidate in candidates:
            usual.setdefault(candidate.conditions, candidate.coverage)
            usual |= {(word,): 0.0 for word in candidate.conclusion.words}
        trends = {
            name: _trends(counter.encoding, name, targeted) for name in list(names)[:MOST_TRENDS]
        }
        usual |= {(mix,): mean for own in trends.values() for mix, mean in own.items()}
        ties = [(own[:-1], own[-1:]) for own in parts]
        place_of_trend: dict[tuple[Side, Side], int] = {}
        self.trends = [
            [
                len(ties) + place_of_trend.setdefault(tie, len(place_of_trend))
                for tie in self._trend_ties(own, trends)
            ]
            for own in parts
        ]
        """For each candidate, the ties by which its conclusion follows its columns throughout."""

        self.place = {side: at for at, side in enumerate(usual)}
        self.left, self.right = np.array(
            [[self.place[side] for side in tie] for tie in [*ties, *place_of_trend]]
        ).T
        (covariances,) = counter.run("Comparing rules", _covariance_request(usual))
        self.variances = np.maximum(np.diag(covariances), 0)
        self.correlations = ratio(
            covariances, np.sqrt(np.outer(self.variances, self.variances)), 0.0
        )
        self.strengths = self.correlations[self.left, self.right][: len(candidates)]
        self._singles = {
            at: side[0].condition
            for side, at in self.place.items()
            if len(side) == 1 and type(side[0].condition) is not Condition  # which a trend has
        }

    def _trend_ties(
        self, parts: Side, trends: dict[str, dict[Mix, float]]
    ) -> list[tuple[Side, Side]]:
        *conditions, conclusion = (
            [mix for mix in trends.get(p.condition.column, ()) if mix.known == p.known]
            for p in parts
        )
        if self.targeted:
            return [((trend,), parts[-1:]) for own in conditions for trend in own]
        if len(conditions) == 1 and conditions[0] and conclusion:
            return [((conditions[0][0],), (conclusion[0],))]
        return []

    def stated(self, candidate: Candidate) -> Mix:
        """Return a candidate's conclusion as a word: the one that its conditions go with most."""
        own = self.correlations[self.place[candidate.conditions]]
        words = candidate.conclusion.words or [candidate.conclusion.mix]
        return max(words, key=lambda word: own[self.place[word,]])

    def explained(self, shown: Sequence[int]) -> np.ndarray:
        """Return R squared for each rule's conclusion, on its conditions and the earlier rules'."""
        shares = np.zeros(len(shown))
        for count, at in enumerate(shown):
            alike = (k for k in shown[: count + 1] if self.concluding[k] == self.concluding[at])
            sides = self.left[list(alike)]
            ties = self.correlations[sides, self.right[at]]
            shares[count] = (
                ties @ np.linalg.lstsq(self.correlations[np.ix_(sides, sides)], ties, 1e-6)[0]
            )
        return np.clip(shares, 0, 1)

    def columns_like(self, at: int, closeness: float) -> list[int]:
        """Return the columns that have a word close to a side of a candidate."""
        return [self._column[condition.column] for condition in self._like(at, closeness)]

    def same_rows(self, at: int) -> tuple[Condition, ...]:
        """Return other columns' conditions that cover the same rows as a side of a candidate."""
        others = (
            c for c in self._like(at, SAME_ROWS) if not self.columns[at, self._column[c.column]]
        )
        by_column = {condition.column: condition for condition in reversed(list(others))}
        return tuple(by_column[name] for name in sorted(by_column))

    def _like(self, at: int, closeness: float) -> list[Condition]:
        nearest = np.maximum(self.correlations[self.left[at]], self.correlations[self.right[at]])
        close = np.flatnonzero(nearest >= closeness).tolist()
        return [self._singles[side] for side in close if side in self._singles]


def _trends(encoding: Encoding, name: str, with_values: bool) -> dict[Mix, float]:
    """Return the place of a row's word on a column's scale, and its value, each with its mean."""
    words, known, ramp = encoding.words[name], encoding.known(name), encoding.ramp(name)
    if words.ramps is None or len(words.scale) < 3:
        return {}
    steps = {at: step / len(words.scale) for step, at in enumerate(words.scale) if step}
    lanes, nameless = encoding.lanes(name), Condition(name, "")
    rank = Mix(nameless, tuple((lanes[at], step) for at, step in steps.items()), known)
    trends = {rank: sum(step * (words.terms[at].share or 0) for at, step in steps.items())}
    if with_values and ramp:
        trends[Mix(nameless, ((ramp, 1.0),), known)] = encoding.moments(ramp)[0]
    return trends


def _covariance_request(sides: dict[Side, float]) -> Request:
    """Ask for the sides' covariances. Where a side is unknown, it has its usual degree."""
    items = Roster(mix for side in sides for mix in side)
    parts = items.numbered(sides, max(map(len, sides)))
    usual = np.array(list(sides.values()), np.float32)

    def read(products: np.ndarray) -> np.ndarray:
        means = products[-1, :-1] / products[-1, -1]
        return products[:-1, :-1] / products[-1, -1] - np.outer(means, means)

    return Request(partial(_products, items.strips, parts, items.known[parts], usual), read)


def _products(
    strips: Strips, parts: np.ndarray, known: np.ndarray, usual: np.ndarray, block: Block
) -> np.ndarray:
    products = np.zeros((len(parts) + 1,) * 2)
    for degrees in strips.of(block):
        sides = np.empty((len(parts) + 1, degrees.shape[1]), np.float32)
        sides[-1] = np.sqrt(degrees[WEIGHTS])
        _fill_sides(degrees, parts, known, usual, sides)
        products += sides @ sides.T
    return products


@summing_kernel
def _fill_sides(
    degrees: np.ndarray, parts: np.ndarray, known: np.ndarray, usual: np.ndarray, sides: np.ndarray
) -> None:
    """Write each side's degrees less its usual one, times the last row of `sides`."""
    rows, scale = degrees.shape[1], sides[-1]
    for at in range(len(parts)):
        side, first = sides[at], degrees[parts[at, 0]]
        for row in range(rows):
            side[row] = first[row]
        multiply(side, degrees, parts[at, 1:])
        for row in range(rows):
            side[row] = (side[row] - usual[at]) * scale[row]
        multiply(side, degrees, known[at])
