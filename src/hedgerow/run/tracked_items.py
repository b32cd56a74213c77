"""Baskets as `update` and `compare` see them: a table with a yes or no for each item followed.

Rules are compared on a sample, which is shorter for a wider table. Following every item would so
hide changes too, and only those are followed in which a change could be reported.
"""

from collections.abc import Collection
from math import inf, sqrt

import numpy as np
import polars as pl

from hedgerow.arithmetic import PRODUCT
from hedgerow.learning.shifts import LEAST_DISTANCE
from hedgerow.mining.blocks import Shapes
from hedgerow.mining.comparison import COLLAPSE
from hedgerow.mining.sparse import BasketBlock
from hedgerow.model.phrases import counted, listed, percent
from hedgerow.tables import Baskets
from hedgerow.tables.basket_piles import Pile

COMMONEST = 200
"""So many items are always followed. They leave a sample of 10,000 baskets."""
MOST_ITEMS = 1000
"""No rarer item is looked at. With so many, the sample is at its shortest."""
PAIRED = 100
"""Further items, for the rules between them: more than a list of rules shows."""
LEAST_BASKETS = 10
"""Fewer bear out neither a pair nor a newcomer."""
CLEAR_RISE, CHANCE_ERRORS = 1.5, 6
"""Items near the line of those followed cross it by chance. A newcomer must be so many times as
common, and so many standard errors above it: enough for the noise of two batches and many items."""


def as_truths(baskets: Baskets, tracked: Collection[str], notices: list[str]) -> pl.DataFrame:
    """Say whether each basket holds each item that is `tracked`, or is worth following from now."""
    (pile,) = (stored.load() for stored in baskets.piles)
    ranked = np.argsort(-baskets.sizes, kind="stable")
    numbers = _numbers(baskets.items, tracked)
    if tracked:
        fresh = _newcomers(baskets, ranked[~np.isin(ranked, list(numbers.values()))])
        if fresh:
            notices.append(
                "Now following items that were absent or rare before: "
                f"{listed(_with_share(baskets, at) for at in fresh)}."
            )
    else:
        fresh = _first_choice(baskets, pile, ranked[:MOST_ITEMS])
    numbers |= {baskets.items[at]: at for at in sorted(fresh)}
    left_out = ranked[~np.isin(ranked, list(numbers.values()))]
    if len(left_out):
        notices.append(
            f"Followed {counted(len(numbers), 'item')}, and left out {len(left_out):,} rarer or "
            f"newer ones, of which the commonest is {_with_share(baskets, left_out[0])}. "
            "A change in those, or in their rules, is not reported."
        )

    places = np.append(baskets.places, -1)[list(numbers.values())]
    columns = []
    for name, (start, stop) in zip(numbers, pile.bounds(places).tolist(), strict=True):
        held = np.zeros(baskets.count, bool)
        held[pile.baskets[start:stop]] = True
        columns.append(pl.Series(name, held))
    return pl.DataFrame(columns)


def _numbers(items: list[str], names: Collection[str]) -> dict[str, int]:
    """Find each name among the items, or else in another letter case. -1 says that it is absent."""
    exact, known = {item: at for at, item in enumerate(items)}, set(names)
    folded = {item.casefold(): at for item, at in exact.items() if item not in known}
    return {name: exact.get(name, folded.get(name.casefold(), -1)) for name in names}


def _first_choice(baskets: Baskets, pile: Pile, ranked: np.ndarray) -> list[int]:
    """Choose the commonest items, all whose fall would be a shift, and those of the best pairs."""
    may_shift = int((baskets.sizes[ranked] >= LEAST_DISTANCE * baskets.count).sum())
    chosen = set(ranked[: max(COMMONEST, may_shift)].tolist())
    if len(chosen) < len(ranked):
        most = len(chosen) + PAIRED
        for pair in _strong_pairs(baskets, pile, ranked[::-1]).tolist():
            if len(chosen) >= most:
                break
            chosen.update(pair)
    return list(chosen)


def _strong_pairs(baskets: Baskets, pile: Pile, rising: np.ndarray) -> np.ndarray:
    """Return the pairs whose rule has confidence enough to collapse, the most telling first."""
    block = BasketBlock(pile.span, pile.bounds(baskets.places[rising]), pile.baskets, None)
    present = Shapes(np.arange(len(rising)), np.tile([0, 1, inf, inf], (len(rising), 1)))
    pairs = np.column_stack(np.triu_indices(len(rising), 1)).astype(np.int32)
    both = block.count(present, pairs, PRODUCT)
    is_seen = both >= LEAST_BASKETS
    pairs, both = rising[pairs[is_seen]], both[is_seen]
    rarer, commoner = baskets.sizes[pairs].T
    gain = both / rarer - commoner / baskets.count
    order = np.argsort(-rarer * gain**2, kind="stable")
    return pairs[order[gain[order] >= COLLAPSE]]


def _newcomers(baskets: Baskets, others: np.ndarray) -> list[int]:
    """Choose the items that are now far too common to have been left out of the first choice."""
    shift, line = LEAST_DISTANCE * baskets.count, 0.0
    if len(baskets.items) > COMMONEST:
        sizes = np.sort(baskets.sizes)[::-1].tolist()
        line = min(sizes[COMMONEST], shift)
        if len(sizes) > MOST_ITEMS:
            line = max(line, sizes[MOST_ITEMS])
    least = max(shift, LEAST_BASKETS, CLEAR_RISE * line, line + CHANCE_ERRORS * sqrt(line))
    return others[baskets.sizes[others] >= least][:COMMONEST].tolist()


def _with_share(baskets: Baskets, number: int) -> str:
    item, share = baskets.items[number], baskets.sizes[number] / baskets.count
    return f"{baskets.labels.get(item, item)!r} ({percent(share)} of baskets)"
