"""Candidates for a list: the rules that the joint tables hold, length by length.

Every set of columns is searched while the query's limit allows. Past it, only the sets behind the
best shorter rules are extended (a beam search).
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from math import comb, log
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hedgerow.arithmetic import MINIMUM, PRODUCT
from hedgerow.mining import boxes
from hedgerow.mining.counter import Counter, distinct_rows
from hedgerow.mining.encoding import Mix
from hedgerow.mining.joint import SLOT_WIDTH, Found, JointTables, Stems
from hedgerow.mining.language import Language
from hedgerow.mining.objectives import Conclusion, Means, Objective
from hedgerow.mining.query import ADVICE, SLACK, Query
from hedgerow.mining.testing import Test
from hedgerow.mining.worth import Worth, worth_request
from hedgerow.model.calendar import is_calendar
from hedgerow.model.words import WordName

LEAST_HITS = 3
"""No test passes a rule that fewer rows bear out."""
MOST_CATEGORIES = 24
"""Of a column, for rules of several conditions. Rarer ones leave too few rows in a cell."""
BEAM_SHARE = 0.1
"""Of the limit on counts, for a beam. Its best few hundred stems find nearly all that it can."""
CROWDED, CROWDED_STEMS = 40, 16
"""With no target, ties between so many pairs of columns fill a list, and a longer rule has little
room in it. Only so many of the strongest pairs are then extended."""
SIFTED = 6
"""So many times the candidates that are wanted are looked through for varied ones."""
LEAD_DEVIANCE = 7.0
"""A rule of one condition is kept from a p-value of about 0.004, since it may be a lead."""
HOPE = 0.6
"""A rule is tested if the deviance of its counts is this share of what it needs. Counts take
degrees for crisp, and so overstate their noise."""


class Candidate(NamedTuple):
    """A rule that its joint table speaks for."""

    conditions: tuple[Mix, ...]
    conclusion: Conclusion
    log_size: float
    """Of the search, for its p-value."""
    coverage: float
    base_rate: float
    is_hopeful: bool
    """Whether it may pass the test. Otherwise it can only be a lead."""


class _Layer(NamedTuple):
    """The rules of one length."""

    found: Found
    log_sizes: np.ndarray
    priorities: np.ndarray
    is_hopeful: np.ndarray


@dataclass
class Gathering:
    """The search's passes over joint tables."""

    counter: Counter
    query: Query
    language: Language
    objective: Objective
    test: Test
    independent: bool = False

    def __post_init__(self) -> None:
        self.worth = Worth()
        self.cut: str | None = None
        """A notice, if a limit kept some sets of columns from being searched."""
        self._layers: list[_Layer] = []
        self._is_beam = False
        self._mix = cache(self.language.mix)
        axes, shortest = self.language.axes, max(self.language.required + 1, 2)
        words = self.language.encoding.words
        self._is_calendar = np.array([is_calendar(a.column, words[a.column]) for a in axes], bool)
        subjects: dict[tuple[str, bool], int] = {}
        self._subjects = np.array([subjects.setdefault(a.subject, len(subjects)) for a in axes])
        columns = len({axis.column for axis in axes if axis.is_condition})
        longest = min(self.query.max_length, columns + min(self.language.targets, 1))
        self._lengths = range(shortest, longest + 1)
        for length in self._lengths:
            if length <= shortest + 1:
                tables = JointTables(
                    axes if length == 2 else [a.commonest(MOST_CATEGORIES) for a in axes]
                )
            if not len((stems := self._stems(tables, length)).axes):
                break
            self._search(tables, stems, length)

    def best(self, count: int) -> list[Candidate]:
        """Return the most promising candidates."""
        return [self._candidate(layer, at) for layer, at in self._ranked(count)]

    def best_in_words(self, count: int, length: int) -> list[list[WordName]]:
        """Name the hopeful among the best rules, if all are in single words: conclusion last."""
        axes, rules = self.language.axes, []
        names = [self.language.encoding.words[a.column].names[a.first_word :] for a in axes]
        for layer, at in self._ranked(count, length):
            if layer.is_hopeful[at]:
                concluding, *slots, conclusion = layer.found.rules[at].tolist()
                chosen = zip(slots[::SLOT_WIDTH], slots[2::SLOT_WIDTH], strict=True)
                conditions = sorted((axes[axis].column, names[axis][word]) for axis, word in chosen)
                concluded = axes[concluding].conclusions[conclusion].mix.condition
                rules.append([*conditions, (concluded.column, concluded.term)])
        return rules

    def _ranked(self, count: int, length: int | None = None) -> list[tuple[_Layer, int]]:
        """Return the places of the most promising rules, of any length or of one.

        One whose columns are in many others counts less.
        """
        wanted = [
            (number, layer)
            for number, layer in enumerate(self._layers)
            if length in (None, self._lengths[number])
        ]
        if not wanted:
            return []
        layers, places, uses = [], [], []
        for number, layer in wanted:
            best = np.argsort(-layer.priorities, kind="stable")[: SIFTED * count]
            layers.append(np.full(len(best), number))
            places.append(best)
            subjects = self._subjects[layer.found.axes[best]]
            uses.append(np.pad(subjects, ((0, 0), (0, len(self._layers) - number - 1)), "edge"))
        each = [(layer, at) for (_, layer), at in zip(wanted, places, strict=True)]
        is_lead = np.concatenate([~layer.is_hopeful[at] for layer, at in each])
        priorities = np.concatenate([layer.priorities[at] for layer, at in each]).astype(float)
        numbers, place = np.concatenate(layers), np.concatenate(places)

        def ranking() -> np.ndarray:  # of equals, the last concludes the highest word
            return np.lexsort((-place, numbers, -priorities, is_lead))

        order = ranking()
        discounts = 1 + earlier_uses(np.vstack(uses)[order])
        if self.query.targets:  # one column's tie to a target is always wanted
            discounts[numbers[order] == 0] = 1
        priorities[order] /= discounts
        order = ranking()
        restates = np.concatenate([self._restates_calendar(layer, at) for layer, at in each])
        order = order[~restates[order]][:count]
        ranked = zip(numbers[order].tolist(), place[order].tolist(), strict=True)
        return [(self._layers[number], at) for number, at in ranked]

    def _restates_calendar(self, layer: _Layer, places: np.ndarray) -> np.ndarray:
        of_calendar = self._is_calendar[layer.found.take(places).axes]
        return of_calendar[:, 0] & of_calendar[:, 1:].any(axis=1)

    def _candidate(self, layer: _Layer, at: int) -> Candidate:
        concluding, *slots, conclusion = layer.found.rules[at].tolist()
        starts = range(0, len(slots), SLOT_WIDTH)
        conditions = [self._mix(*slots[start : start + SLOT_WIDTH]) for start in starts]
        conditions.sort(key=attrgetter("condition.column"))
        figures = layer.found.figures[at].tolist()
        return Candidate(
            tuple(conditions),
            self.language.axes[concluding].conclusions[conclusion],
            layer.log_sizes.item(at),
            figures[boxes.COVERAGE],
            figures[boxes.BASE_RATE],
            layer.is_hopeful.item(at),
        )

    def _search(self, tables: JointTables, stems: Stems, length: int) -> None:
        layer, layers = len(self._layers), len(self._lengths)
        log_size = self.test.log_factor(self.language.log_size(length - 1), layer, layers)
        least_deviance = HOPE * deviance_needed(log_size, self.test.level)
        if not layer:
            least_deviance = np.minimum(least_deviance, LEAD_DEVIANCE)
        also = [] if layer or self.independent else [worth_request(self.counter)]
        found, answers = tables.search(
            self.counter, stems, self._limits(float(least_deviance)), *also
        )
        if also:
            self.worth = answers[0]
        # A beam reaches one table from several stems, with its axes in another order.
        found = _distinct(found) if self._is_beam else found
        novelty, deviance, log_choices, coverage, base_rate = found.figures.T
        log_sizes = log_size + log_choices
        if length == 2 and not self.query.targets:
            # Between two columns of two words, a rule's negation and its reverse are the same test.
            is_binary = np.array([a.is_partition and len(a.lanes) == 2 for a in self.language.axes])
            log_sizes[is_binary[found.rules[:, :2]].all(axis=1)] -= log(
                2 if self.query.required else 4
            )
        # Rounded, so that the order in which blocks were summed cannot reorder ties.
        priorities = (novelty * self.objective.interest(coverage, base_rate, length - 1)).astype(
            np.float32
        )
        priorities = (priorities.view(np.int32) + 64 & ~127).view(np.float32)
        is_hopeful = deviance >= HOPE * deviance_needed(log_sizes, self.test.level)
        if layer:
            found, log_sizes, priorities, is_hopeful = (
                found.take(is_hopeful),
                *(each[is_hopeful] for each in (log_sizes, priorities, is_hopeful)),
            )
        self._layers.append(_Layer(found, log_sizes, priorities, is_hopeful))

    def _limits(self, least_deviance: float) -> np.ndarray:
        """The tables multiply degrees, so under another t-norm only some thresholds carry over."""
        query, support, sure = self.query, 0.0, 0.0
        if not isinstance(self.objective, Means):
            # A product of k degrees is at least their minimum to the k.
            support = query.min_support ** (query.max_length if query.tnorm == MINIMUM else 1)
            sure = query.least_confidence if query.tnorm == PRODUCT else 0.0
        hits = max(support * self.counter.rows * (1 - SLACK), LEAST_HITS)
        return np.array([0.0, least_deviance, hits, sure, bool(query.targets)])

    def _stems(self, tables: JointTables, length: int) -> Stems:
        """Return stems for every set of so many axes, or else for the best within the limit."""
        language, limit = self.language, self.query.max_candidates
        free = len(language.axes) - language.required
        if not self._layers:
            return _every_stem(language, length)
        last = self._layers[-1]
        order = np.argsort(-last.priorities, kind="stable")
        sets = np.sort(last.found.axes[order])
        firsts = _first_of_each(np.sort(self._subjects[sets]))
        first, count = language.required + language.targets, len(firsts)
        beam = Stems(
            sets[firsts].astype(np.int64), np.full(count, first), np.full(count, len(language.axes))
        )
        beam = beam.take(np.cumsum(tables.sizes(beam)) <= BEAM_SHARE * limit)

        scale = max(self.query.top / Query.top, 1)
        others = comb(free, length - 1 - language.required - min(language.targets, 1))
        is_crowded = last.is_hopeful[order[firsts]].sum() >= CROWDED * scale
        if is_crowded and not language.targets and others > 3 * CROWDED_STEMS * scale:
            self._is_beam = True
            return beam.take(slice(int(CROWDED_STEMS * scale)))
        if not self._is_beam and others < limit / 100:
            stems = _every_stem(language, length)
            if tables.sizes(stems).sum() <= limit:
                return stems
        if not self._is_beam:
            self.cut = (
                f"Incomplete: rules of length {length} and over were sought only by adding a "
                f"condition to the best shorter ones, to stay within {self.query.size_limit}. "
                f"{ADVICE}"
            )
        self._is_beam = True
        return beam


def _every_stem(language: Language, length: int) -> Stems:
    """List the sets of axes in rising order. Each has the required ones, and any target's."""
    required, count = tuple(range(language.required)), len(language.axes)
    first_free = language.required + language.targets
    heads = [(*required, target) for target in range(language.required, first_free)] or [required]
    if len(heads[0]) == length:
        stems = Stems(np.array([required]), np.array([len(required)]), np.array([first_free]))
    else:
        rest = list(combinations(range(first_free, count - 1), length - 1 - len(heads[0])))
        axes = np.array([(*head, *more) for head in heads for more in rest], np.int64)
        axes = axes.reshape(-1, length - 1)
        stems = Stems(axes, np.maximum(axes[:, -1] + 1, first_free), np.full(len(axes), count))
    return stems.take(stems.start < stems.stop)


def _distinct(found: Found) -> Found:
    count, width = found.rules.shape
    slots = found.rules[:, 1:-1].reshape(count, width // SLOT_WIDTH, SLOT_WIDTH)
    order = np.argsort(slots[:, :, :1], axis=1)
    rules = found.rules.copy()
    rules[:, 1:-1] = np.take_along_axis(slots, order, axis=1).reshape(count, width - 2)
    kept = _first_of_each(rules)
    return Found(rules[kept], found.figures[kept])


def _first_of_each(rows: np.ndarray) -> np.ndarray:
    """Return, in order, the places of the rows that equal no earlier one."""
    return np.sort(np.unique(distinct_rows(rows)[1], return_index=True)[1])


def earlier_uses(rules: np.ndarray) -> np.ndarray:
    """For each row of subjects, count the earlier rows that hold its least used one."""
    subjects = np.sort(rules, axis=1)
    is_repeat = np.zeros(rules.shape, bool)
    is_repeat[:, 1:] = subjects[:, 1:] == subjects[:, :-1]
    flat = subjects[~is_repeat]
    order = np.argsort(flat, kind="stable")
    earlier = np.empty(len(flat), np.int64)
    earlier[order] = np.arange(len(flat)) - np.searchsorted(flat[order], flat[order])
    uses = np.full(rules.shape, len(rules))
    uses[~is_repeat] = earlier
    return uses.min(axis=1)


def deviance_needed(log_size: np.ndarray | float, level: float) -> np.ndarray:
    """Return about the square of the normal deviate at which a rule passes."""
    twice = 2 * np.maximum(np.asarray(log_size) - log(level), 1)
    return twice - np.log(2 * np.pi * twice)
