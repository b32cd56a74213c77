"""Every itemset, and every rule, over the thresholds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from hedgerow.mining.counter import Counter
from hedgerow.mining.lattice import Lattice
from hedgerow.mining.query import ADVICE, SLACK, Query
from hedgerow.model.measures import Counts
from hedgerow.model.rules import RuleSet, phrases


class _Kind(NamedTuple):
    """The itemsets of one length that make a rule with their conclusion at one position."""

    length: int
    itemsets: np.ndarray
    position: int


def frequent_itemsets(
    counter: Counter, query: Query, only: str | None
) -> tuple[pl.DataFrame, str | None]:
    """Return each itemset's words, length and support, and a notice if a limit cut them short.

    `only` keeps the "closed" ones, which no further word leaves as common, or the "maximal" ones,
    which none leaves frequent.
    """
    longest = query.max_length
    lattice, notice = _start(counter, replace(query, max_length=longest + bool(only))), None
    while lattice.can_grow and not notice:
        if not lattice.grow(_least(counter, query)):
            notice = _stopped(len(lattice.levels) - bool(only), query.size_limit)
            longest = len(lattice.levels) - 1 - bool(only)
    is_word, frames = counter.items.is_word[lattice.order], []
    for length, level in enumerate(lattice.levels[1 : max(longest, 1) + 1], 1):
        kept = is_word[level.places].all(axis=1)
        for longer in lattice.levels[length + 1 : length + 2] if only else ():
            longer = longer.take(is_word[longer.places].all(axis=1))
            as_common = level.counts[longer.subsets] * (1 - SLACK / 10) <= longer.counts[:, None]
            kept[longer.subsets[as_common | (only == "maximal")]] = False
        level = level.take(kept)
        words = phrases(counter.items.labels, np.sort(lattice.order[level.places], axis=1))
        support = level.counts / counter.rows
        frame = pl.DataFrame(
            {"itemset": words, "length": np.full(len(words), length), "support": support}
        )
        frames.append(frame[np.argsort(-support.round(6), kind="stable")])
    return pl.concat(frames), notice


def all_rules(counter: Counter, query: Query) -> RuleSet:
    """Return every rule over the thresholds, or all up to the length at which a limit bit."""
    lattice, notice = _start(counter, query), None
    found: list[_Kind] = []
    while lattice.can_grow:
        length = len(lattice.levels)
        if not lattice.grow(_least(counter, query)):
            notice = _stopped(length, query.size_limit)
            break
        more = [_confident(lattice, length, position) for position in range(length)]
        if sum(len(kind.itemsets) for kind in found + more) > query.max_rules:
            notice = _stopped(length, f"the limit of {query.max_rules:,} rules (`max_rules`)")
            break
        found += [kind for kind in more if len(kind.itemsets)]
    rules = _ranked(lattice, found)
    if notice:
        return replace(rules, complete=False, notices=(notice,))
    return rules if found else replace(rules, notices=(_why_none(lattice),))


def _ranked(lattice: Lattice, found: list[_Kind]) -> RuleSet:
    """Write the rules and put them in order: in place, since fresh memory is slow to come by."""
    counter, bounds = lattice.counter, np.cumsum([0, *(len(kind.itemsets) for kind in found)])
    rules = np.empty((bounds[-1], max((kind.length for kind in found), default=2)), np.int32)
    counts = np.empty((4, bounds[-1]))

    def write(kind: _Kind, start: int, stop: int) -> None:
        lattice.write_rules(*kind, rules[start:stop], counts[:, start:stop])

    def reorder(column: np.ndarray) -> None:
        column[:] = column.take(order, axis=0)

    list(counter.in_threads(write, found, bounds, bounds[1:]))
    labels = counter.items.labels
    written = RuleSet(labels, rules[:, :-1], rules[:, -1], Counts(*counts), counter.rows)
    order = written.ranking()
    list(counter.in_threads(reorder, (rules, *counts)))
    return written


def _least(counter: Counter, query: Query) -> float:
    return query.min_support * counter.rows * (1 - SLACK)


def _start(counter: Counter, query: Query) -> Lattice:
    each = np.append(np.arange(len(counter.items) - 1), -1)[:, None]
    (singles,) = counter.run("Counting words", counter.request(each))
    return Lattice(counter, query, query.tnorm, singles, _least(counter, query))


def _confident(lattice: Lattice, length: int, position: int) -> _Kind:
    at = lattice.rules_at(length, position)
    both = lattice.levels[length].counts[at]
    is_sure = both >= lattice.query.least_confidence * lattice.without(length, at, (position,))
    return _Kind(length, at[is_sure], position)


def _stopped(length: int, limit: str) -> str:
    return f"Incomplete: length {length} and over is left out, as it would pass {limit}. {ADVICE}"


def _why_none(lattice: Lattice) -> str:
    counter, query = lattice.counter, lattice.query
    best = [
        (lattice.levels[length].counts[at] / lattice.without(length, at, (position,))).max()
        for length in range(2, len(lattice.levels))
        for position in range(length)
        if len(at := lattice.rules_at(length, position))
    ]
    if best:
        return (
            f"No rule reaches a confidence of {query.min_confidence:g}: the best confidence is "
            f"{max(best):.3g}. Lower `min_confidence`."
        )
    singles = lattice.singles[lattice.conclusions | lattice.conditions]
    return query.too_rare(singles.max() / counter.rows)
