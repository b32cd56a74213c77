"""The forms in which a table holds baskets, and how to tell them from an ordinary table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError, unknown
from hedgerow.model.cells import as_text, only_columns
from hedgerow.model.words import find_column
from hedgerow.tables.basket_lists import (
    ITEMS,
    JUDGED_LINES,
    NO_TABLE,
    QUANTITIES,
    hold_baskets,
    number_places,
)
from hedgerow.tables.options import COLUMNS, LINES, NO_BASKETS, ReadOptions
from hedgerow.tables.parts import listed
from hedgerow.tables.source import Source

USAGE = '`baskets="TRANSACTION,ITEM,QUANTITY"`'
LONG, LISTS, CELLS, PLACES, TICKS = range(5)
"""A row for each item of a basket; or for each basket, with its items in a list, in the text of one
cell, in a cell each, or ticked in a column for each item."""
LEAST_ITEMS, MOST_DENSITY = 6, 0.4
"""So many columns of yes or no, with yes this rare, are items. Fewer are facts about a row."""
_JUDGED_BYTES = 1 << 20


class Lines(NamedTuple):
    """Items in runs, each of which belongs to one basket."""

    keys: pl.DataFrame
    sizes: np.ndarray
    items: pl.Series
    amounts: pl.Series | None = None
    labels: pl.Series | None = None


@dataclass(frozen=True)
class Form:
    """Where a table's baskets are."""

    layout: int
    items: list[str]
    keys: tuple[str, ...] = ()
    quantity: str | None = None
    label: str | None = None
    separator: str = ","

    @property
    def is_long(self) -> bool:
        return self.layout == LONG

    @property
    def columns(self) -> list[str]:
        named = (*self.keys, *self.items, self.quantity, self.label)
        return list(dict.fromkeys(name for name in named if name is not None))

    @property
    def untidied(self) -> list[str]:
        """Items are tidied once each, and not once a line."""
        return [] if self.layout == TICKS else self.items

    def lines(self, frame: pl.DataFrame) -> Lines:
        keys, cells = only_columns(frame, self.keys), frame.get_column(self.items[0]).alias("")
        amounts, labels = (
            name and frame.get_column(name).alias("") for name in (self.quantity, self.label)
        )
        assert not isinstance(amounts, str) and not isinstance(labels, str)
        if self.layout == LONG:
            changes = [c.alias("").ne_missing(c.alias("").shift(1)).to_numpy() for c in keys]
            is_first = np.logical_or.reduce(changes)
            is_first[:1] = True
            sizes = np.diff(np.flatnonzero(is_first), append=frame.height)
            return Lines(keys.filter(is_first), sizes, cells, amounts, labels)
        if self.layout == TICKS:
            ticks = [frame.get_column(name).alias("") for name in self.items]
            amounts_of = np.nan_to_num(np.column_stack([_amounts(own) for own in ticks]))
            rows, places = np.nonzero(amounts_of)
            sizes, items = np.bincount(rows, minlength=frame.height), pl.Series(self.items)[places]
            return Lines(keys, sizes, items, pl.Series(amounts_of[rows, places]))
        if self.layout == PLACES:
            texts = [pl.lit(as_text(frame.get_column(name).alias(""))) for name in self.items]
            cells = pl.select(pl.concat_list(texts).list.drop_nulls()).to_series()
        elif self.layout == CELLS:
            cells = _split(as_text(cells), self.separator)
        lengths = cells.list.len().fill_null(0).cast(pl.Int64)
        amounts = None if amounts is None else amounts.filter(lengths > 0).explode()
        return Lines(keys, lengths.to_numpy(), cells.filter(lengths > 0).explode(), amounts)


def form_of(
    source: Source, options: ReadOptions, may_guess: bool, is_sure: bool = False
) -> Form | None:
    """Return the form that is stated or plain. `is_sure` says that it holds baskets somehow."""
    stated, types = options.baskets, source.parts[0].types
    if stated == (NO_BASKETS,):
        return None
    if stated and stated not in ((LINES,), (COLUMNS,)):
        return _named(source, options)
    lists = [name for name in source.columns if isinstance(types.get(name), pl.List)]
    if lists == source.columns and (len(lists) == 1 or lists == [ITEMS, QUANTITIES]):
        return Form(LISTS, lists[:1], quantity=next(iter(lists[1:]), None))
    could_be = len(source.columns) >= LEAST_ITEMS and source.may_be_ticks
    if not (
        stated or is_sure or (may_guess and (could_be or lists or number_places(source.columns)))
    ):
        return None

    sample = source.shards(_JUDGED_BYTES)[0].read()[0].head(JUDGED_LINES)
    ticks = [cells.name for cells in sample if _holds_ticks(cells.alias(""), bool(stated))]
    others = [name for name in source.columns if name not in ticks and name not in lists]
    keys = tuple(name for name in others[:1] if sample.get_column(name).alias("").is_unique().all())
    if len(lists) == 1 and len(source.columns) == 1 + len(keys):
        form, how = Form(LISTS, lists, keys), f"listed in {lists[0]!r}"
    elif stated == (COLUMNS,) or (not stated and len(ticks) + len(keys) == len(source.columns)):
        if len(ticks) + len(keys) < len(source.columns):
            raise HedgerowError(
                f'With `baskets="columns"`, each column is a yes or no for one item, unlike '
                f"{listed(name for name in others if name not in keys)}."
            )
        density = np.mean(
            [np.nan_to_num(_amounts(sample.get_column(n).alias(""))) > 0 for n in ticks]
        )
        if not (stated or is_sure) and (len(ticks) < LEAST_ITEMS or density > MOST_DENSITY):
            return None
        form, how = Form(TICKS, ticks, keys), "with a column for each item"
    else:
        first = source.columns[0]
        keys = (first,) if keys == (first,) and not number_places(["", *source.columns]) else ()
        form, how = Form(PLACES, source.columns[len(keys) :], keys), "with an item in each cell"
        rows = pl.DataFrame(
            [as_text(sample.get_column(n).alias("")).fill_null("").alias(n) for n in form.items]
        ).rows()
        if not stated and not hold_baskets(rows):
            if is_sure:
                raise HedgerowError(f"These rules are about baskets. Say where they are: {USAGE}.")
            return None
    if not stated:
        source.notices.append(f"Read each row as a basket, {how}. {NO_TABLE}")
    return form


def _named(source: Source, options: ReadOptions) -> Form:
    def column(name: str) -> str:
        if (found := find_column(name, source.columns)) is None:
            raise unknown("column", name, source.columns)
        return found

    keys, item, quantity = options.basket_columns(source.columns)
    keys, item = tuple(map(column, keys)), column(item)
    quantity, label = (name and column(name) for name in (quantity, options.item_names))
    if isinstance(source.parts[0].types.get(item), pl.List):
        return Form(LISTS, [item], keys, quantity)
    cells = pl.Series(source.parts[0].sample.get(item, []), dtype=pl.String)
    separator = max(",;|", key=lambda mark: cells.str.contains(mark, literal=True).sum())
    pieces = _split(cells, separator).explode().str.strip_chars().drop_nulls()
    # Names may hold a comma too, but their pieces do not recur in other company.
    holds_lists = pieces.n_unique() < cells.n_unique() or cells.str.contains(r"^\[.*\]$").all()
    if not keys or (
        len(cells)
        and not quantity
        and (holds_lists or _is_once_each(source, keys, cells, separator))
    ):
        return Form(CELLS, [item], keys, separator=separator)
    return Form(LONG, [item], keys, quantity, label)


def _is_once_each(source: Source, keys: tuple[str, ...], cells: pl.Series, separator: str) -> bool:
    """Say whether no key comes twice, so that only cells of several items can make a basket."""
    if not cells.str.contains(separator, literal=True).any():
        return False
    return bool(source.shards(_JUDGED_BYTES)[0].only(keys).read()[0].is_unique().all())


def _split(cells: pl.Series, separator: str) -> pl.Series:
    """Split text such as `tea, jam`, or `["tea", "jam"]` as JSON and Python write a list."""
    if len(cells) > cells.null_count() and cells.str.contains(r"^\s*[\[{(].*[\]})]\s*$").all():
        quoted = cells.str.extract_all(r""""[^"]*"|'[^']*'|[^\s,\[\]{}()][^,\[\]{}()]*""")
        return quoted.list.eval(pl.element().str.strip_chars("\"'"))
    return cells.str.split(separator)


def _amounts(cells: pl.Series) -> np.ndarray:
    if cells.dtype == pl.String:
        cells = cells.str.to_lowercase().is_in(["t", "y", "yes"])
    return cells.cast(pl.Float64).to_numpy()


def _holds_ticks(cells: pl.Series, may_count: bool) -> bool:
    if cells.dtype == pl.String:
        return may_count and bool(
            cells.str.to_lowercase().is_in(["t", "f", "y", "n", "yes", "no"]).all()
        )
    if not cells.dtype.is_numeric():
        return cells.dtype in (pl.Boolean, pl.Null)
    is_key = len(cells) > 2 and cells.is_unique().all()
    return bool(cells.cast(pl.Float64).is_in([0.0, 1.0]).all()) or (may_count and not is_key)
