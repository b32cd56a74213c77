"""Which words say the same thing: at two levels of a column, or in near-duplicate columns."""

from dataclasses import dataclass

import numpy as np

from hedgerow.mining.counter import Counter
from hedgerow.mining.items import ALWAYS
from hedgerow.mining.lattice import Lattice
from hedgerow.model.measures import ratio

UNRELATED, TWIN_COLUMNS, TOUCHING, TWIN_WORDS = range(4)

DUPLICATE = 0.55
"""Columns are twins if one's words explain this share of the variance of the other's. Two normal
columns pass it at a correlation of about 0.96."""

COVERED = 0.5
"""Words of twin columns are twins if this share of the rarer lies in the other."""


@dataclass(frozen=True)
class WordCounts:
    """What the first pass finds."""

    singles: np.ndarray
    squares: np.ndarray
    pairs: np.ndarray
    """In a column with levels, each word beside each other word of its level or a coarser one."""
    overlaps: np.ndarray
    coarser: np.ndarray
    """The word of the next coarser level that covers most of each word, or `ALWAYS`."""

    @classmethod
    def of(cls, counter: Counter) -> "WordCounts":
        items = counter.items
        each = np.append(np.arange(len(items) - 1), ALWAYS)
        pairs = np.array(
            [
                (fine, coarse)
                for fine in np.flatnonzero(items.level)
                for coarse in np.flatnonzero(items.is_word & (items.column == items.column[fine]))
                if items.level[coarse] <= items.level[fine] and coarse != fine
            ],
            int,
        ).reshape(-1, 2)
        alone, twice = np.column_stack([each, 0 * each + ALWAYS]), np.column_stack([each, each])
        request = counter.request(np.concatenate([alone, twice, pairs]))
        singles, squares, overlaps = np.split(
            counter.run("Counting words", request)[0], [len(each), 2 * len(each)]
        )
        coarser = np.full(len(items), ALWAYS)
        levels = items.level[pairs]
        for at in np.lexsort((overlaps, levels[:, 1], overlaps > 0)):
            if levels[at, 1] < levels[at, 0]:
                coarser[pairs[at, 0]] = pairs[at, 1]
        return cls(singles, squares, pairs, overlaps, coarser)


def likeness(lattice: Lattice, words: WordCounts) -> np.ndarray:
    """Return how alike each two places of the lattice are. The last place is padding."""
    items, order, singles = lattice.items, lattice.order, words.singles
    places, _, both = lattice.levels[2]
    rarer = np.minimum(singles[order][places[:, 0]], singles[order][places[:, 1]])
    at = np.flatnonzero(both >= 0.35 * rarer)
    at = at[items.is_word[order[places[at]]].all(axis=1)]
    first, second = order[places[at]].T
    both, in_first, in_second, known = lattice.rule_counts(2, at, 1)
    sharpness = ratio(words.squares, singles, 1.0)
    variances = [
        count * (sharpness[word] - count / known)
        for word, count in ((first, in_first), (second, in_second))
    ]
    covariance = np.maximum(both - in_first * in_second / known, 0)
    explained = ratio(covariance**2, variances[0] * variances[1], 0.0)

    names, column = np.unique(items.column, return_inverse=True)
    mass = np.bincount(column, singles * items.is_word)
    levels = np.ones(len(names))
    np.maximum.at(levels, column, items.level + 1)
    twins = np.eye(len(names), dtype=bool)
    word, other = np.append(first, second), np.append(second, first)
    keys, pair = np.unique(column[word] * len(names) + column[other], return_inverse=True)
    share = np.tile(explained, 2) * singles[word] / mass[column[word]] / levels[column[other]]
    twins.flat[keys[np.bincount(pair, share, len(keys)) >= DUPLICATE]] = True
    twins |= twins.T

    alike = np.zeros((len(order) + 1,) * 2, np.int8)
    alike[:-1, :-1] = twins[column[order]][:, column[order]]
    same = twins[column[first], column[second]] & (both >= COVERED * rarer[at]) & (covariance > 0)
    # In a column with levels, words are twins if they go together more than chance would have it.
    by_chance = singles[words.pairs].prod(axis=1) / singles[items.known[words.pairs[:, 0]]]
    for pairs, degree in (
        (words.pairs[words.overlaps > 0], TOUCHING),
        (words.pairs[words.overlaps > by_chance], TWIN_WORDS),
        (np.column_stack([first, second])[same], TWIN_WORDS),
        (np.column_stack([order, order]), TWIN_WORDS),
    ):
        one, other = lattice.place[pairs][(lattice.place[pairs] >= 0).all(axis=1)].T
        alike[one, other] = alike[other, one] = degree
    return alike
