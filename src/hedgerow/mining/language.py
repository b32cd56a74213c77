"""What the default search may say of each column, and how many ways there are to say it.

A column is an axis of the joint tables that the search counts. A condition on it is a *choice* of
its words: a span of neighbours, a set of categories, or all but a set. A column whose words have
several levels is an axis for each.
"""

from dataclasses import dataclass, field, replace
from itertools import groupby
from math import comb, log

import numpy as np

from hedgerow.mining.boxes import (
    ALL_BUT,
    CYCLE,
    FIXED,
    MOST_IN_SET,
    MOST_OUTSIDE,
    ONE_WORD,
    SETS,
    SPAN,
    SPANS,
)
from hedgerow.mining.encoding import Encoding, Lane, Mix
from hedgerow.mining.objectives import Conclusion, Objective
from hedgerow.mining.query import Query, Wanted
from hedgerow.mining.significance import shapes_of_limit
from hedgerow.model.conditions import Missing
from hedgerow.model.spans import one_of, span
from hedgerow.model.words import Partition

OPEN_SHARE = 2 / 3
"""Of a column's part of the level, for spans that reach an end of it. Most true ties are such."""
SINGLE_SHARE = 0.6
"""Likewise for single categories, beside the sets."""
MOST_ITEMS = 2000
"""Only so many of the commonest items of baskets take part. Rarer ones explain too little."""


@dataclass(frozen=True)
class Dimension:
    """One column of a joint table."""

    column: str
    offers: int
    """Which kind of choice it offers."""
    lanes: list[Lane]
    """One for each word."""
    known: Lane
    is_partition: bool
    """Whether the lanes add up to `known`, which then need not be counted."""
    scale: tuple[int, int] = (0, 0)
    """The first and the last word that a span may hold."""
    log_sizes: list[float] = field(default_factory=list)
    """By class of choice, the log of the factor that corrects a p-value. For spans the classes are
    open and closed; for sets, each size and then each size ruled out."""
    fixed: Mix | None = None
    conclusions: list[Conclusion] = field(default_factory=list)
    is_condition: bool = True
    first_word: int = 0
    """The place of the first lane's word among the column's."""

    @property
    def subject(self) -> tuple[str, bool]:
        """What it is about: a column's levels are one subject, and its gaps another."""
        return self.column, self.fixed is None

    @property
    def cells(self) -> list[Lane]:
        """The lanes that a joint table has along this axis."""
        return self.lanes if self.is_partition else [*self.lanes, self.known]

    def commonest(self, most: int) -> "Dimension":
        """Return the axis with only its first categories, which are the commonest."""
        if self.offers != SETS or len(self.lanes) <= most:
            return self
        kept = self.lanes[:most]
        return replace(self, lanes=kept, is_partition=False, conclusions=self.conclusions[:most])


@dataclass(frozen=True)
class Language:
    """The axes: those that rules must have, then the targets, then the others."""

    encoding: Encoding
    axes: list[Dimension]
    required: int
    targets: int

    @classmethod
    def of(
        cls, encoding: Encoding, query: Query, objective: Objective, single_words: bool = False
    ) -> "Language":
        required = [_required_axis(encoding, wanted) for wanted in query.required]
        targets = [
            axis
            for wanted in query.targets
            for axis in _target_axes(objective.conclusions(encoding, wanted))
        ]
        taken = {wanted.column for wanted in (*query.required, *query.targets)}
        free = [name for name in _usable(encoding) if name not in taken]
        others = []
        for name in free:
            may_conclude = (
                not targets and not encoding.words[name].is_cycle
            )  # the calendar is given
            conclusions = objective.conclusions(encoding, Wanted(name)) if may_conclude else []
            for axis in _levels(encoding, _axis(encoding, name, single_words)):
                own = conclusions[axis.first_word : axis.first_word + len(axis.lanes)]
                others.append(replace(axis, conclusions=own))
        if not single_words:
            gapped = (name for name in free if _has_gaps(encoding, name))
            others += [_fixed_axis(encoding.mix(Missing(name))) for name in gapped]
        return cls(encoding, [*required, *targets, *others], len(required), len(targets))

    def mix(self, place: int, *choice: int) -> Mix:
        """Return the condition that a choice on an axis stands for."""
        axis = self.axes[place]
        mode, places = choice[0], [axis.first_word + at for at in choice[1:] if at >= 0]
        if axis.fixed:
            return axis.fixed
        words = self.encoding.words[axis.column]
        if mode == SPAN:
            return self.encoding.mix(span(axis.column, words, *places))
        return self.encoding.mix(one_of(axis.column, words, sorted(places), mode == ALL_BUT))

    def log_size(self, conditions: int) -> float:
        """Return the log of the number of ways to choose a conclusion and so many columns."""
        free = len(self.axes) - self.required - max(self.targets, 1)
        words = sum(c.size for axis in self.axes for c in axis.conclusions)
        return log(max(words, 1) * max(comb(max(free, 0), conditions - self.required), 1))


def _usable(encoding: Encoding) -> list[str]:
    """Return the columns by name, so that no order of columns changes a result."""
    names = sorted(encoding.words)
    if encoding.baskets and len(names) > MOST_ITEMS:
        commonest = sorted(
            names, key=lambda name: -sum(term.share or 0 for term in encoding.words[name].terms)
        )
        return sorted(commonest[:MOST_ITEMS])
    return names


def _axis(encoding: Encoding, name: str, single_words: bool = False) -> Dimension:
    words, lanes, known = encoding.words[name], encoding.lanes(name), encoding.known(name)
    count, shapes = len(lanes), shapes_of_limit(words)
    if words.crisp:
        is_partition = words.is_cycle or sum(term.share or 0 for term in words.terms) > 1 - 1e-9
        is_scale = words.ordered
    else:
        is_partition = words.ramps is not None
        is_scale = np.array_equal(words.points[:-1, 2:], words.points[1:, :2])
    axis = Dimension(name, ONE_WORD, lanes, known, is_partition, log_sizes=[log(count * shapes)])
    if single_words or count == 1 or (count == 2 and is_partition):
        return axis
    if words.is_cycle:
        return replace(axis, offers=CYCLE, log_sizes=[log(count * (count - 1))])
    if is_scale and words.scale:
        steps = len(words.scale) - 1
        open_spans = max(2 * steps, 1) * shapes / OPEN_SHARE
        closed = max(comb(steps, 2) * shapes**2 + count - len(words.scale), 1) / (1 - OPEN_SHARE)
        scale = words.scale[0], words.scale[-1]
        return replace(axis, offers=SPANS, scale=scale, log_sizes=[log(open_spans), log(closed)])
    if words.crisp:
        sizes = [*range(2, MOST_IN_SET + 1), *range(1, MOST_OUTSIDE + 1)]
        sets = [max(comb(count, size), 1) * len(sizes) / (1 - SINGLE_SHARE) for size in sizes]
        return replace(axis, offers=SETS, log_sizes=list(map(log, [count / SINGLE_SHARE, *sets])))
    return axis


def _levels(encoding: Encoding, axis: Dimension) -> list[Dimension]:
    """Split an axis by its words' levels. A row has few words of one, so tables stay sparse."""
    words = encoding.words[axis.column]
    levels = [tuple(terms) for _, terms in groupby(words.terms, lambda term: term.level)]
    if len(levels) == 1 or axis.offers != ONE_WORD:
        return [axis]
    axes, first = [], 0
    for terms in levels:
        lanes, is_partition = (
            axis.lanes[first : first + len(terms)],
            Partition(terms).ramps is not None,
        )
        sizes = [log(len(terms) * shapes_of_limit(words))]
        axes.append(
            replace(axis, lanes=lanes, is_partition=is_partition, log_sizes=sizes, first_word=first)
        )
        first += len(terms)
    return axes


def _has_gaps(encoding: Encoding, name: str) -> bool:
    return name in encoding.gaps and name in encoding.summaries


def _fixed_axis(mix: Mix) -> Dimension:
    """Return an axis that offers one condition."""
    return replace(_axis_over([mix]), offers=FIXED, fixed=mix)


def _axis_over(mixes: list[Mix]) -> Dimension:
    known = mixes[0].known
    lanes = dict.fromkeys(lane for mix in mixes for lane, _ in mix.lanes if lane != known)
    return Dimension(
        mixes[0].condition.column, ONE_WORD, list(lanes), known, False, log_sizes=[0.0]
    )


def _required_axis(encoding: Encoding, wanted: Wanted) -> Dimension:
    if wanted.conditions:
        return _fixed_axis(encoding.mix(wanted.conditions[0]))
    return _axis(encoding, wanted.column)


def _target_axes(conclusions: list[Conclusion]) -> list[Dimension]:
    """Return an axis for the conclusions on a column, and another if one is that it is missing."""
    groups: dict[Lane, list[Conclusion]] = {}
    for conclusion in conclusions:
        groups.setdefault(conclusion.mix.known, []).append(conclusion)
    return [
        replace(_axis_over([c.mix for c in group]), conclusions=group, is_condition=False)
        for group in groups.values()
    ]
