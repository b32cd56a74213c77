"""Baskets in long form: a row for each item of each transaction."""

from dataclasses import dataclass

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables import limits
from hedgerow.tables.cells import Column, Kind
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.parts import counted
from hedgerow.tables.source import Source

_SHARD_BYTES = 64 << 20
# Sums such as 0.1 + 0.2 - 0.3 leave a crumb where nothing was kept.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Baskets:
    """Sparse baskets: an item that a basket lacks has no row."""

    count: int
    frame: pl.DataFrame
    """The columns basket (0 to count - 1, sorted), item and quantity (above 0)."""


def read_baskets(source: Source, options: ReadOptions) -> Baskets:
    """Read the columns that `options.baskets` names from a source opened with those options."""
    if not options.baskets:
        raise HedgerowError("Name the columns of the baskets: --baskets TRANSACTION,ITEM,QUANTITY.")
    lines = _complete_lines(source, options.baskets)
    lines = lines.with_columns(Column(Kind.CATEGORY).respell(lines["item"]))
    if (items := lines["item"].n_unique()) > limits.MAX_ITEMS:
        raise HedgerowError(
            f"Column {options.baskets[1]!r} holds {items:,} different items, and the limit is "
            f"{limits.MAX_ITEMS:,}. Check the order in --baskets TRANSACTION,ITEM,QUANTITY."
        )
    quantity = pl.col("quantity")
    pairs = lines.group_by("basket", "item", maintain_order=True).agg(
        quantity.sum(), largest=quantity.max()
    )
    kept = pairs.filter(quantity > _ROUNDING * pl.col("largest").abs()).drop("largest")
    if kept.is_empty():
        raise HedgerowError(
            "No basket holds an item with a quantity above 0. "
            "Check the columns in --baskets TRANSACTION,ITEM,QUANTITY."
        )
    numbered = kept.select("basket").unique(maintain_order=True).with_row_index("number")
    if repeats := lines.height - pairs.height:
        source.notices.append(f"Added up {counted(repeats, 'row')} repeating an item in a basket.")
    if (returns := int((lines["quantity"] < 0).sum())) or kept.height < pairs.height:
        emptied = pairs["basket"].n_unique() - numbered.height
        source.notices.append(
            f"Netted {counted(returns, 'return')} (negative quantities) within their baskets. Left "
            f"out {counted(pairs.height - kept.height, 'item')} with no quantity remaining, and "
            f"{counted(emptied, 'basket')} with nothing else."
        )
    frame = kept.join(numbered, "basket", maintain_order="left").select(
        pl.col("number").cast(pl.UInt32).alias("basket"), "item", "quantity"
    )
    return Baskets(numbered.height, frame.sort("basket", maintain_order=True))


def _complete_lines(source: Source, columns: tuple[str, ...]) -> pl.DataFrame:
    frames, strays, incomplete = [], [], 0
    for shard in source.shards(_SHARD_BYTES):
        frame, found = shard.only(columns).read()
        frame.columns = ["basket", "item", "quantity"][: len(columns)]
        quantity = pl.col("quantity") if len(columns) == 3 else pl.lit(1)
        frames.append(frame.with_columns(quantity=quantity.cast(pl.Float64)).drop_nulls())
        incomplete += frame.height - frames[-1].height
        strays.append(found)
    source.note_strays(strays)
    if incomplete:
        source.notices.append(
            f"Left out {counted(incomplete, 'row')} lacking a transaction, an item or a quantity."
        )
    return pl.concat(frames)
