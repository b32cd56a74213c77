"""Every itemset, and every rule, over the thresholds."""

from dataclasses import replace

import numpy as np
import polars as pl

from hedgerow.mining.counter import Counter
from hedgerow.mining.lattice import Lattice
from hedgerow.mining.query import ADVICE, SLACK, Query
from hedgerow.model.measures import Counts
from hedgerow.model.rules import RuleSet, phrases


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
    found: list[tuple[int, np.ndarray, int]] = []
    while lattice.can_grow:
        length = len(lattice.levels)
        if not lattice.grow(_least(counter, query)):
            notice = _stopped(length, query.size_limit)
            break
        more = [(length, _confident(lattice, length, at), at) for at in range(length)]
        if sum(len(itemsets) for _, itemsets, _ in found + more) > query.max_rules:
            notice = _stopped(length, f"the limit of {query.max_rules:,} rules (`max_rules`)")
            break
        found += more
    width = max((length for length, itemsets, _ in found if len(itemsets)), default=2)
    total, start = sum(len(at) for _, at, _ in found), 0
    rules, counts = np.empty((total, width), np.int32), np.empty((4, total))
    for length, at, position in found:
        own = slice(start, start := start + len(at))
        if len(at):
            lattice.write_rules(length, at, position, rules[own], counts[:, own])
    complete = notice is None
    notice = notice or (None if len(rules) else _why_none(lattice))
    found_rules = RuleSet(
        counter.items.labels,
        rules[:, :-1],
        rules[:, -1],
        Counts(*counts),
        counter.rows,
        complete=complete,
        notices=(notice,) if notice else (),
    )
    order = found_rules.ranking()

    def rank(column: np.ndarray) -> None:  # in place, since fresh memory costs more than ranking
        column[:] = column.take(order, axis=0)

    list(counter.in_threads(rank, (rules, *counts)))
    return found_rules


def _least(counter: Counter, query: Query) -> float:
    return query.min_support * counter.rows * (1 - SLACK)


def _start(counter: Counter, query: Query) -> Lattice:
    each = np.append(np.arange(len(counter.items) - 1), -1)[:, None]
    (singles,) = counter.run("Counting words", counter.request(each))
    return Lattice(counter, query, query.tnorm, singles, _least(counter, query))


def _confident(lattice: Lattice, length: int, position: int) -> np.ndarray:
    at = lattice.rules_at(length, position)
    both = lattice.levels[length].counts[at]
    return at[both >= lattice.query.least_confidence * lattice.without(length, at, (position,))]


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
