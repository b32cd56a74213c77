"""Baskets from an opened table, whatever their form, as arrays that list each one's items."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import methodcaller

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.jit import kernel
from hedgerow.model.cells import as_text
from hedgerow.model.phrases import counted
from hedgerow.tables import limits
from hedgerow.tables.basket_forms import USAGE, Form, Lines
from hedgerow.tables.cells import ColumnPlan, Findings, Kind
from hedgerow.tables.marks import Marks
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.source import Source
from hedgerow.tables.spelling import MISSING
from hedgerow.tables.strays import merge_notice

# Only codes are kept of each shard, so its text never weighs much.
_SHARD_BYTES = 64 << 20
# Sums such as 0.1 + 0.2 - 0.3 leave a crumb where nothing was kept.
_ROUNDING = 1e-9
_THREADED_LINES = 200_000


@dataclass(frozen=True)
class Baskets:
    """Sparse baskets, by item: each item's baskets lie from its start to the next one's."""

    count: int
    items: list[str]
    """In the order of their names."""
    starts: np.ndarray
    baskets: np.ndarray
    """Numbered from 0 in order of first appearance, and rising for each item."""
    amounts: np.ndarray | None
    """Quantities above 0, if there are any."""
    keys: pl.DataFrame
    """What the table calls each basket. It has no columns if each row is one."""
    labels: dict[str, str]
    """What items are to be shown as, where another column names them."""


def read_baskets(
    source: Source, form: Form, options: ReadOptions, shard_bytes: int | None = None
) -> Baskets:
    """Read a source, keeping only a few numbers for each line."""
    spellings = pl.Categories.random()
    runs, keys, amounts, labels = [], [], [], []
    codes: list[pl.Series] = []
    for lines in _lines(source, form, min(shard_bytes or _SHARD_BYTES, _SHARD_BYTES)):
        runs.append(lines.sizes)
        keys.append(lines.keys)
        cells = lines.items if lines.items.dtype == pl.String else as_text(lines.items)
        codes += _coded(cells, spellings)
        if lines.amounts is not None:
            amounts.append(lines.amounts.cast(pl.Float64).to_numpy())
        if lines.labels is not None:
            named = pl.DataFrame({"item": cells, "label": as_text(lines.labels)})
            labels.append(named.drop_nulls().group_by("item", "label").len())
    written, lines_of = (
        spellings.to_series(),
        pl.concat(codes).to_physical().reinterpret(signed=True).fill_null(-1).to_numpy(),
    )
    items, places = _tidied(written, lines_of, source, form, options)
    owners, distinct = _numbered(pl.concat(keys, how="vertical_relaxed"), sum(map(len, runs)))
    quantities = np.concatenate([np.empty(0), *amounts])
    baskets = _by_item(
        owners, np.concatenate(runs), lines_of, places, quantities, items, form, source.notices
    )
    count, is_kept, starts, members, sums = baskets
    spelt = (
        dict(zip(written, (items[at] if at >= 0 else None for at in places), strict=False))
        if labels
        else {}
    )
    present = np.flatnonzero(np.diff(starts))
    return Baskets(
        count,
        [items[at] for at in present.tolist()],
        np.append(starts[present], starts[-1]),
        members,
        sums if len(quantities) else None,
        distinct.filter(is_kept) if distinct.width else distinct,
        _commonest_labels(labels, spelt),
    )


def _lines(source: Source, form: Form, shard_bytes: int) -> Iterator[Lines]:
    strays = []
    for shard in source.shards(shard_bytes):
        frame, found = shard.only(form.columns).untidied(form.untidied).read()
        strays.append(found)
        yield form.lines(frame)
    source.note_strays(strays)


def _coded(cells: pl.Series, spellings: pl.Categories) -> list[pl.Series]:
    code = methodcaller("cast", pl.Categorical(spellings))
    if len(cells) < _THREADED_LINES:
        return [code(cells)]
    size = -(-len(cells) // pl.thread_pool_size())
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(code, (cells[at : at + size] for at in range(0, len(cells), size))))


def _tidied(
    written: pl.Series, codes: np.ndarray, source: Source, form: Form, options: ReadOptions
) -> tuple[list[str], np.ndarray]:
    """Return the items, each in its commonest spelling, and each code's place among them or -1."""
    marks = Marks(options, source.columns).of(form.items[0], MISSING)
    tidy = ColumnPlan(Kind.CATEGORY, marks).tidied(written.alias(""), Findings())
    is_cased = options.keep_case or form.items[0] in source.cased
    spellings = pl.DataFrame({"tidy": tidy, "key": tidy if is_cased else tidy.str.to_lowercase()})
    if spellings["key"].n_unique() < tidy.n_unique():
        source.notices.append(merge_notice(form.items[:1]))
        uses = pl.lit(pl.Series(np.bincount(codes[codes >= 0], minlength=len(written))))
        spellings = spellings.with_columns(uses=uses).with_columns(
            pl.col("uses").sum().over("tidy")
        )
        usual = pl.col("tidy").sort_by("uses", "tidy", descending=[True, False]).first()
        tidy = spellings.select(usual.over("key")).to_series()
    items = tidy.drop_nulls().unique().sort()
    if len(items) > limits.MAX_ITEMS:
        raise HedgerowError(
            f"Column {form.items[0]!r} holds {len(items):,} different items, and the limit is "
            f"{limits.MAX_ITEMS:,}. Check the order in {USAGE}."
        )
    places = (tidy.rank("dense").cast(pl.Int32) - 1).fill_null(-1)
    return items.to_list(), np.append(places.to_numpy(), np.int32(-1))


def _numbered(keys: pl.DataFrame, runs: int) -> tuple[np.ndarray, pl.DataFrame]:
    """Return each run's basket, or -1 if it lacks a key, and each basket's key."""
    if not keys.width:
        return np.arange(runs), keys
    names, keys.columns = keys.columns, list(map(str, range(keys.width)))
    distinct = keys.drop_nulls()
    if keys.width > 1 or not (
        distinct.to_series().is_sorted() and distinct.to_series().rle_id().max() == runs - 1
    ):
        distinct = distinct.unique(maintain_order=True)
    owners = np.arange(runs)
    if distinct.height < runs:
        found = keys.join(distinct.with_row_index(), keys.columns, "left", maintain_order="left")
        owners = found["index"].cast(pl.Int64).fill_null(-1).to_numpy()
    distinct.columns = names
    return owners, distinct


def _by_item(
    owners: np.ndarray,
    sizes: np.ndarray,
    codes: np.ndarray,
    places: np.ndarray,
    quantities: np.ndarray,
    items: list[str],
    form: Form,
    notices: list[str],
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Add up each basket's lines of each item, and say what that changed."""
    order, firsts = np.argsort(owners, kind="stable"), np.cumsum(sizes) - sizes
    starts, members = np.zeros(len(items) + 1, np.int64), np.empty(len(codes), np.int32)
    sums, is_kept = np.empty(len(quantities)), np.zeros(owners.max(initial=0) + 1, bool)
    complete, merged = _transpose(
        order, owners, firsts, sizes, codes, places, quantities, starts, members, sums, is_kept
    )
    members, sums = members[: starts[-1]], sums[: starts[-1]]
    if not len(members):
        raise HedgerowError(
            f"No basket holds an item with a quantity above 0. Check the columns in {USAGE}."
        )
    if form.is_long and complete < len(codes):
        lacking = counted(len(codes) - complete, "row")
        notices.append(f"Left out {lacking} lacking a transaction, an item or a quantity.")
    if form.is_long and merged < complete:
        verb = "Added up" if len(quantities) else "Counted once"
        notices.append(f"{verb} {counted(complete - merged, 'row')} repeating an item in a basket.")
    if not form.is_long:  # a row with no items is still a basket
        return len(is_kept), np.ones_like(is_kept), starts, members, sums
    if (returns := int((quantities < 0).sum())) or len(members) < merged:
        notices.append(
            f"Netted {counted(returns, 'return')} (negative quantities) within their baskets. Left "
            f"out {counted(merged - len(members), 'item')} with no quantity remaining, and "
            f"{counted(int((~is_kept).sum()), 'basket')} with nothing else."
        )
    if not is_kept.all():
        members = (np.cumsum(is_kept, dtype=np.int32) - 1)[members]
    return int(is_kept.sum()), is_kept, starts, members, sums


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
    """Sort runs of lines by item. Return how many were complete, and how many once merged."""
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


def _commonest_labels(counts: list[pl.DataFrame], spelt: dict[str, str | None]) -> dict[str, str]:
    """Name each item as most of its lines do. Items that share a name keep their codes too."""
    if not counts:
        return {}
    named = pl.concat(counts).with_columns(
        pl.col("item").replace_strict(spelt, return_dtype=pl.String),
        pl.col("label").str.strip_chars(),
    )
    ranked = (
        named.drop_nulls()
        .group_by("item", "label")
        .sum()
        .sort("len", "label", descending=[True, False])
    )
    best, label = ranked.unique("item", keep="first"), pl.col("label")
    shown = pl.when(label.str.to_lowercase().is_duplicated()).then(
        pl.format("{} [{}]", label, "item")
    )
    return dict(best.select("item", shown.otherwise(label)).rows())
