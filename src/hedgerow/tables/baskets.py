"""Baskets in long form: a row for each item of each transaction."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.phrases import counted
from hedgerow.model.words import find_column
from hedgerow.tables import limits
from hedgerow.tables.cells import ColumnPlan, Kind
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.source import Source
from hedgerow.tables.strays import merge_notice

# Only codes are kept of each shard, so its text never weighs much.
_SHARD_BYTES = 32 << 20
# Sums such as 0.1 + 0.2 - 0.3 leave a crumb where nothing was kept.
_ROUNDING = 1e-9
_USAGE = '`baskets="TRANSACTION,ITEM,QUANTITY"`'


@dataclass(frozen=True)
class Baskets:
    """Sparse baskets: an item that a basket lacks has no row."""

    count: int
    frame: pl.DataFrame
    """The columns basket (0 to count - 1, sorted), item and quantity (above 0)."""


def read_baskets(source: Source, options: ReadOptions) -> Baskets:
    """Read the columns that `options.baskets` names from a source opened with those options."""
    if not options.baskets:
        raise HedgerowError(f"Name the columns of the baskets: {_USAGE}.")
    columns = tuple(find_column(name, source.columns) or name for name in options.baskets)
    lines = _complete_lines(source, columns)
    if columns[1] not in source.cased:  # Each shard chose its own spelling of an item.
        spelt, found = ColumnPlan(Kind.CATEGORY).convert(lines["item"])
        lines = lines.with_columns(spelt.cast(lines.schema["item"]))
        if found.merged and (notice := merge_notice([columns[1]])) not in source.notices:
            source.notices.append(notice)
    if (items := lines["item"].n_unique()) > limits.MAX_ITEMS:
        raise HedgerowError(
            f"Column {columns[1]!r} holds {items:,} different items, and the limit is "
            f"{limits.MAX_ITEMS:,}. Check the order in {_USAGE}."
        )
    pairs = lines if lines.is_empty() else _summed(lines)
    kept = pairs.filter(pl.col("quantity") > 0)
    if kept.is_empty():
        raise HedgerowError(
            f"No basket holds an item with a quantity above 0. Check the columns in {_USAGE}."
        )
    count = kept["basket"].n_unique()
    if repeats := lines.height - pairs.height:
        source.notices.append(f"Added up {counted(repeats, 'row')} repeating an item in a basket.")
    if (returns := int((lines["quantity"] < 0).sum())) or kept.height < pairs.height:
        emptied = pairs["basket"].n_unique() - count
        source.notices.append(
            f"Netted {counted(returns, 'return')} (negative quantities) within their baskets. Left "
            f"out {counted(pairs.height - kept.height, 'item')} with no quantity remaining, and "
            f"{counted(emptied, 'basket')} with nothing else."
        )
    number = pl.col("basket").rle_id().cast(pl.UInt32)
    return Baskets(count, kept.with_columns(number, pl.col("item").cast(pl.String)))


def _summed(lines: pl.DataFrame) -> pl.DataFrame:
    """Give each item of a basket one row, with baskets and items in order of first appearance.

    Sorting and adding up runs takes a fraction of the memory that grouping by pairs would.
    """
    basket, item = (_order_of_appearance(lines[name]) for name in ("basket", "item"))
    pair = basket.astype(np.uint64) << 32 | item
    order = np.argsort(pair, kind="stable")
    pair, quantities = pair[order], lines["quantity"].to_numpy()[order]
    starts = np.flatnonzero(np.append(True, pair[1:] != pair[:-1]))
    sums = np.add.reduceat(quantities, starts)
    sums[sums <= _ROUNDING * np.maximum.reduceat(quantities, starts)] = 0
    rows = order[starts]
    return pl.DataFrame({"basket": basket[rows], "item": lines["item"][rows], "quantity": sums})


def _order_of_appearance(names: pl.Series) -> np.ndarray:
    codes = names.to_physical()
    seen = codes.unique(maintain_order=True).to_numpy()
    order = np.zeros(seen.max() + 1, np.uint32)
    order[seen] = np.arange(len(seen))
    return order[codes.to_numpy()]


def _complete_lines(source: Source, columns: tuple[str, ...]) -> pl.DataFrame:
    frames, strays, incomplete = [], [], 0
    coded = {name: pl.Categorical(pl.Categories.random()) for name in ("basket", "item")}
    for shard in source.shards(_SHARD_BYTES):
        frame, found = shard.only(columns).read()
        frame.columns = ["basket", "item", "quantity"][: len(columns)]
        quantity = pl.col("quantity") if len(columns) == 3 else pl.lit(1)
        frame = frame.with_columns(
            *(pl.col(name).cast(dtype) for name, dtype in coded.items()),
            quantity=quantity.cast(pl.Float64),
        )
        frames.append(frame.drop_nulls())
        incomplete += frame.height - frames[-1].height
        strays.append(found)
    source.note_strays(strays)
    if incomplete:
        source.notices.append(
            f"Left out {counted(incomplete, 'row')} lacking a transaction, an item or a quantity."
        )
    return pl.concat(frames)
