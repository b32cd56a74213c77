"""Baskets from an opened table, whatever their form, as arrays that list each one's items."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.jit import kernel
from hedgerow.model.phrases import counted
from hedgerow.tables.basket_forms import USAGE, Form
from hedgerow.tables.basket_items import Spellings
from hedgerow.tables.basket_piles import Pile, Runs, Sorter, StoredPile
from hedgerow.tables.files import Scratch
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.source import Source

_SHARD_BYTES = 64 << 20
"""Only codes are kept of each shard, so its text never weighs much."""
_LONG_COPIES, _LIST_COPIES = 16, 64
"""A shard is this many times smaller than the memory, to leave room for its tidied copies and the
lines held. An item in a list may be a few letters, yet takes as much as a whole line once read."""
_ROUNDING = 1e-9
"""Sums such as 0.1 + 0.2 - 0.3 leave a crumb of this relative size where nothing was kept."""


@dataclass(frozen=True)
class Baskets:
    """All baskets of a table: one pile in memory, or many on disk."""

    count: int
    items: list[str]
    """Those that some basket holds, in the order of their names."""
    sizes: np.ndarray
    """How many baskets hold each item."""
    places: np.ndarray
    """Each item's place in a pile's `starts`."""
    piles: list[Pile | StoredPile]
    piles_at_once: int
    """How many fit in memory together."""
    keys: list[str]
    """The columns that say what each basket is called."""
    labels: dict[str, str]
    """What items are to be shown as, where another column names them."""


@dataclass
class _LineCounts:
    """What became of the lines so far."""

    lines: int = 0
    complete: int = 0
    merged: int = 0
    """The complete lines, once repeats are added up."""
    kept: int = 0
    returns: int = 0
    baskets: int = 0
    emptied: int = 0
    """Baskets that were left out, because no item remained."""
    has_amounts: bool = False

    def notices(self) -> list[str]:
        notices = []
        if self.complete < self.lines:
            lacking = counted(self.lines - self.complete, "row")
            notices.append(f"Left out {lacking} lacking a transaction, an item or a quantity.")
        if self.merged < self.complete:
            verb = "Added up" if self.has_amounts else "Counted once"
            repeats = counted(self.complete - self.merged, "row")
            notices.append(f"{verb} {repeats} repeating an item in a basket.")
        if self.returns or self.kept < self.merged:
            notices.append(
                f"Netted {counted(self.returns, 'return')} (negative quantities) within their "
                f"baskets. Left out {counted(self.merged - self.kept, 'item')} with no quantity "
                f"remaining, and {counted(self.emptied, 'basket')} with nothing else."
            )
        return notices


def read_baskets(
    source: Source,
    form: Form,
    options: ReadOptions,
    working_bytes: int | None = None,
    scratch: Scratch | None = None,
) -> Baskets:
    """Read a source once, keeping only a few numbers for each line.

    If those outgrow `working_bytes` they go to `scratch`, which must outlive the baskets.
    """
    spellings = Spellings(source, form.items[0], options)
    sorter = Sorter(working_bytes if scratch else None, scratch or Scratch())
    shard_bytes = _SHARD_BYTES
    if working_bytes is not None:
        copies = _LONG_COPIES if form.is_long else _LIST_COPIES
        shard_bytes = min(shard_bytes, working_bytes // copies)
    _read_lines(source, form, shard_bytes, spellings, sorter)
    items, places = spellings.items(sorter.codes())

    tally, sizes, piles = _LineCounts(), np.zeros(len(items), np.int64), []
    for runs in sorter.groups():
        pile = _pile(runs, places, len(items), form.is_long, tally)
        if pile.span.stop > pile.span.start:
            sizes += np.diff(pile.starts)
            piles.append(sorter.keep(pile))
    if not tally.kept:
        raise HedgerowError(
            f"No basket holds an item with a quantity above 0. Check the columns in {USAGE}."
        )
    if form.is_long:
        source.notices += tally.notices()
    if sorter.is_on_disk:
        order = ", in another order than the table's" if form.keys else ""
        source.notices.append(
            f"Kept the baskets in {counted(len(piles), 'temporary file')}{order}, "
            "to stay within `memory`."
        )
    present = np.flatnonzero(sizes)
    return Baskets(
        count=tally.baskets,
        items=[items[at] for at in present.tolist()],
        sizes=sizes[present],
        places=present,
        piles=piles,
        piles_at_once=sorter.piles_at_once,
        keys=list(form.keys),
        labels=spellings.labels(items, places),
    )


def _read_lines(
    source: Source, form: Form, shard_bytes: int, spellings: Spellings, sorter: Sorter
) -> None:
    shards, strays = source.shards(shard_bytes), []
    for number, shard in enumerate(shards, 1):
        frame, found = shard.only(form.columns).untidied(form.untidied).read()
        strays.append(found)
        lines = form.lines(frame)
        codes = spellings.coded(lines.items, lines.labels)
        amounts = np.empty(0)
        if lines.amounts is not None:
            amounts = lines.amounts.cast(pl.Float64).to_numpy()
        sorter.add(Runs(lines.keys, lines.sizes, codes, amounts), number / len(shards))
        del frame, lines  # or two shards' text would be held while the next is read
    source.note_strays(strays)


def _pile(runs: Runs, places: np.ndarray, items: int, is_long: bool, tally: _LineCounts) -> Pile:
    """Add up each basket's lines of each item. The baskets are numbered on from the tally's."""
    owners, keys = _numbered(runs.keys, len(runs.sizes))
    order, firsts = np.argsort(owners, kind="stable"), np.cumsum(runs.sizes) - runs.sizes
    starts, members = np.zeros(items + 1, np.int64), np.empty(len(runs.codes), np.int32)
    sums, is_kept = np.empty(len(runs.amounts)), np.zeros(owners.max(initial=-1) + 1, bool)
    codes, amounts = _read_only(runs.codes), _read_only(runs.amounts)
    complete, merged = _transpose(
        order, owners, firsts, runs.sizes, codes, places, amounts, starts, members, sums, is_kept
    )
    members, sums = members[: starts[-1]], sums[: starts[-1]]
    count = len(is_kept)
    if is_long and not is_kept.all():  # in the other forms, a row with no items is still a basket
        members = (np.cumsum(is_kept, dtype=np.int32) - 1)[members]
        count, keys = int(is_kept.sum()), keys.filter(is_kept)
    span = slice(tally.baskets, tally.baskets + count)
    if span.start:
        members += span.start

    tally.lines += len(codes)
    tally.complete += complete
    tally.merged += merged
    tally.kept += len(members)
    tally.returns += int((amounts < 0).sum())
    tally.baskets += count
    tally.emptied += len(is_kept) - count
    tally.has_amounts |= len(amounts) > 0
    return Pile(span, starts, members, sums if len(amounts) else None, keys)


def _read_only(values: np.ndarray) -> np.ndarray:
    """polars gives some arrays read-only, and Numba would compile a kernel for each mixture."""
    view = values.view()
    view.flags.writeable = False
    return view


def _numbered(keys: pl.DataFrame, runs: int) -> tuple[np.ndarray, pl.DataFrame]:
    """Return each run's basket, or -1 if it lacks a key, and each basket's key."""
    owners = np.arange(runs)
    if not keys.width:
        return owners, keys
    # Renamed, because polars takes a name such as "*" for a pattern.
    plain = pl.DataFrame([cells.alias(str(at)) for at, cells in enumerate(keys)])
    distinct = plain.drop_nulls()
    first = distinct.to_series()
    is_rising = keys.width == 1 and first.is_sorted() and first.rle_id().max() == runs - 1
    if not is_rising:
        distinct = distinct.unique(maintain_order=True)
    if distinct.height < runs:
        found = plain.join(distinct.with_row_index(), plain.columns, "left", maintain_order="left")
        owners = found["index"].cast(pl.Int64).fill_null(-1).to_numpy(writable=True)
    distinct.columns = keys.columns
    return owners, distinct


@kernel
def _transpose(
    order: np.ndarray,
    owners: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
    codes: np.ndarray,
    places: np.ndarray,
    quantities: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    sums: np.ndarray,
    is_kept: np.ndarray,
) -> tuple[int, int]:
    """Sort runs of lines by item, into the last four arrays: a counting sort.

    Return how many lines were complete, and how many those are once repeats are merged.
    """
    has_amounts, room = len(quantities) > 0, np.zeros(len(starts), np.int64)
    for code in codes:
        room[places[code] + 1] += 1
    room[0] = 0
    for item in range(1, len(room)):
        room[item] += room[item - 1]
    ends, complete = room.copy(), 0
    for run in order:
        basket = owners[run]
        for line in range(firsts[run], firsts[run] + (sizes[run] if basket >= 0 else 0)):
            item, amount = places[codes[line]], quantities[line] if has_amounts else 1.0
            if item < 0 or amount != amount:
                continue
            at, complete = ends[item], complete + 1
            if at == room[item] or members[at - 1] != basket:
                members[at], ends[item] = basket, at + 1
                if has_amounts:
                    sums[at] = amount
            elif has_amounts:
                total = sums[at - 1] + amount
                sums[at - 1] = total if abs(total) > _ROUNDING * abs(amount) else 0.0

    # Close the gaps that repeats and returns have left.
    kept = merged = 0
    for item in range(len(starts) - 1):
        merged += ends[item] - room[item]
        for at in range(room[item], ends[item]):
            if not has_amounts or sums[at] > 0:
                members[kept], is_kept[members[at]] = members[at], True
                if has_amounts:
                    sums[kept] = sums[at]
                kept += 1
        starts[item + 1] = kept
    return complete, merged
