"""Every itemset, and every rule, over the thresholds."""

import numpy as np
import polars as pl

from hedgerow.mining.counter import Counter
from hedgerow.mining.lattice import Lattice
from hedgerow.mining.query import ADVICE, SLACK, Query
from hedgerow.model.measures import Counts
from hedgerow.model.rules import RuleSet, phrases


def frequent_itemsets(counter: Counter, query: Query) -> tuple[pl.DataFrame, str | None]:
    """Return each itemset's words, length and support, and a notice if a limit cut them short."""
    lattice, notice = _start(counter, query), None
    while lattice.can_grow and not notice:
        if not lattice.grow(_least(counter, query)):
            notice = _stopped(len(lattice.levels), query.size_limit)
    frames = []
    for length, level in enumerate(lattice.levels[1:], 1):
        level = level.take(counter.items.is_word[lattice.order][level.places].all(axis=1))
        words = phrases(counter.items.labels, np.sort(lattice.order[level.places], axis=1))
        support = level.counts / counter.rows
        frame = pl.DataFrame({"itemset": words, "length": length, "support": support})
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
    found = [part for part in found if len(part[1])]
    rules = np.concatenate(
        [np.empty((0, width), np.int32), *(lattice.rule_items(*part, width) for part in found)]
    )
    counts = np.hstack([np.empty((4, 0)), *(lattice.rule_counts(*part) for part in found)])
    complete = notice is None
    notice = notice or (None if len(rules) else _why_none(lattice))
    return RuleSet(
        counter.items.labels,
        rules[:, :-1],
        rules[:, -1],
        Counts(*counts),
        counter.rows,
        complete=complete,
        notices=(notice,) if notice else (),
    ).ranked()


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
