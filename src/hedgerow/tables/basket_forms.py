"""The forms in which a table holds baskets, and how to tell them from an ordinary table."""

from dataclasses import dataclass
from enum import Enum, auto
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
LEAST_ITEMS, MOST_DENSITY = 6, 0.4
"""So many columns of yes or no, with yes this rare, are items. Fewer are facts about a row."""
_JUDGED_BYTES = 1 << 20
"""The start of a table, by which its form is judged: quick to read, and hundreds of baskets."""
_YES, _NO = ["t", "y", "yes"], ["f", "n", "no"]


class Layout(Enum):
    """How a table lays out its baskets. In all but the first, each row is one."""

    LONG = auto()  # a row for each item of each basket
    LISTS = auto()  # the items in a column of lists
    CELLS = auto()  # in the text of one cell
    PLACES = auto()  # in a cell each
    TICKS = auto()  # ticked, in a column for each item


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

    layout: Layout
    items: list[str]
    keys: tuple[str, ...] = ()
    quantity: str | None = None
    label: str | None = None
    separator: str = ","

    @property
    def is_long(self) -> bool:
        return self.layout is Layout.LONG

    @property
    def columns(self) -> list[str]:
        named = (*self.keys, *self.items, self.quantity, self.label)
        return list(dict.fromkeys(name for name in named if name is not None))

    @property
    def untidied(self) -> list[str]:
        """Items are tidied once each, and not once a line."""
        return [] if self.layout is Layout.TICKS else self.items

    def lines(self, frame: pl.DataFrame) -> Lines:
        """Lay out some rows as a line for each item of each basket."""
        keys = only_columns(frame, self.keys)
        if self.layout is Layout.TICKS:
            ticks = np.column_stack([_amounts(_cells(frame, name)) for name in self.items])
            rows, places = np.nonzero(ticks)
            sizes, items = np.bincount(rows, minlength=frame.height), pl.Series(self.items)[places]
            return Lines(keys, sizes, items, pl.Series(ticks[rows, places]))

        cells = _cells(frame, self.items[0])
        amounts = _cells(frame, self.quantity) if self.quantity else None
        if self.layout is Layout.LONG:
            changes = [c.alias("").ne_missing(c.alias("").shift(1)).to_numpy() for c in keys]
            is_first = np.logical_or.reduce(changes)
            is_first[:1] = True
            sizes = np.diff(np.flatnonzero(is_first), append=frame.height)
            labels = _cells(frame, self.label) if self.label else None
            return Lines(keys.filter(is_first), sizes, cells, amounts, labels)

        if self.layout is Layout.PLACES:
            texts = [pl.lit(as_text(_cells(frame, name))) for name in self.items]
            cells = pl.select(pl.concat_list(texts).list.drop_nulls()).to_series()
        elif self.layout is Layout.CELLS:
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
    if lists == source.columns == [ITEMS, QUANTITIES]:
        return Form(Layout.LISTS, [ITEMS], quantity=QUANTITIES)
    if lists == source.columns and len(lists) == 1:
        return Form(Layout.LISTS, lists)
    if not (stated or is_sure or (may_guess and (lists or _may_be_baskets(source)))):
        return None

    form = _by_its_cells(source, lists, stated, is_sure)
    if form is None and is_sure:
        raise HedgerowError(f"These rules are about baskets. Say where they are: {USAGE}.")
    if form and not stated:
        how = {
            Layout.LISTS: f"listed in {form.items[0]!r}",
            Layout.TICKS: "with a column for each item",
            Layout.PLACES: "with an item in each cell",
        }
        source.notices.append(f"Read each row as a basket, {how[form.layout]}. {NO_TABLE}")
    return form


def _may_be_baskets(source: Source) -> bool:
    """Rule out most ordinary tables by their names and kinds, or by their last two columns."""
    is_wide = len(source.columns) >= LEAST_ITEMS
    if not ((is_wide and source.may_be_ticks) or number_places(source.columns)):
        return False
    before, last = (cells.alias("") for cells in _sample(source, source.columns[-2:]))
    # Of two columns, one may be a key.
    return _holds_ticks(last, False) or _holds_ticks(before, False) or _may_be_places([last])


def _may_be_places(columns: list[pl.Series]) -> bool:
    """Baskets differ in size, so most leave their last place empty. An item has no fraction."""
    floats = (cells for cells in columns if cells.dtype.is_float())
    return columns[-1].has_nulls() and not any((cells != cells.round()).any() for cells in floats)


def _sample(source: Source, columns: list[str]) -> pl.DataFrame:
    return source.shards(_JUDGED_BYTES)[0].only(columns).read()[0].head(JUDGED_LINES)


def _by_its_cells(
    source: Source, lists: list[str], stated: tuple[str, ...], is_sure: bool
) -> Form | None:
    """Tell a column of lists, ticks and places apart. Any of them may have one column of keys."""
    sample, width = _sample(source, source.columns), len(source.columns)
    ticks = [name for name in source.columns if _holds_ticks(_cells(sample, name), bool(stated))]
    taken = {*ticks, *lists}
    others = [name for name in source.columns if name not in taken]
    keys = tuple(name for name in others[:1] if _cells(sample, name).is_unique().all())
    if len(lists) == 1 and width == 1 + len(keys):
        return Form(Layout.LISTS, lists, keys)

    are_ticks = width == len(ticks) + len(keys)
    if stated == (COLUMNS,) and not are_ticks:
        raise HedgerowError(
            f'With `baskets="columns"`, each column is a yes or no for one item, unlike '
            f"{listed(name for name in others if name not in keys)}."
        )
    if are_ticks and stated != (LINES,):
        if stated or is_sure or _are_items(sample, ticks):
            return Form(Layout.TICKS, ticks, keys)
        return None

    if keys != (source.columns[0],) or number_places(["", *source.columns]):
        keys = ()
    places = source.columns[len(keys) :]
    columns = [_cells(sample, name) for name in places]
    if stated or (places and _may_be_places(columns) and hold_baskets(_as_rows(columns))):
        return Form(Layout.PLACES, places, keys)
    return None


def _are_items(sample: pl.DataFrame, ticks: list[str]) -> bool:
    if len(ticks) < LEAST_ITEMS:
        return False
    return bool(np.mean([_amounts(_cells(sample, name)) > 0 for name in ticks]) <= MOST_DENSITY)


def _as_rows(columns: list[pl.Series]) -> list[tuple[str, ...]]:
    texts = [as_text(cells).fill_null("").to_list() for cells in columns]
    return list(zip(*texts, strict=True))


def _named(source: Source, options: ReadOptions) -> Form:
    """Return the form of the columns that the user names."""

    def column(name: str) -> str:
        if (found := find_column(name, source.columns)) is None:
            raise unknown("column", name, source.columns)
        return found

    keys, item, quantity = options.basket_columns(source.columns)
    keys, item = tuple(map(column, keys)), column(item)
    quantity = column(quantity) if quantity else None
    label = column(options.item_names) if options.item_names else None
    if isinstance(source.parts[0].types.get(item), pl.List):
        return Form(Layout.LISTS, [item], keys, quantity)
    cells = pl.Series(source.parts[0].sample.get(item, []), dtype=pl.String)
    separator = max(",;|", key=lambda mark: cells.str.contains(mark, literal=True).sum())
    if not keys:
        is_long = False
    elif quantity or cells.is_empty():
        is_long = True
    else:
        is_long = not (
            _are_lists(cells, separator) or _is_once_each(source, keys, cells, separator)
        )
    if is_long:
        return Form(Layout.LONG, [item], keys, quantity, label)
    return Form(Layout.CELLS, [item], keys, separator=separator)


def _are_lists(cells: pl.Series, separator: str) -> bool:
    """Names may hold a comma too, but their pieces do not recur in other company."""
    pieces = _split(cells, separator).explode().str.strip_chars().drop_nulls()
    return pieces.n_unique() < cells.n_unique() or bool(cells.str.contains(r"^\[.*\]$").all())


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


def _cells(frame: pl.DataFrame, name: str) -> pl.Series:
    """Unnamed, because polars takes a name such as "*" for a pattern."""
    return frame.get_column(name).alias("")


def _amounts(ticks: pl.Series) -> np.ndarray:
    """Return ticks or counts as numbers, with 0 for a blank."""
    if ticks.dtype == pl.String:
        ticks = ticks.str.to_lowercase().is_in(_YES)
    return np.nan_to_num(ticks.cast(pl.Float64).to_numpy())


def _holds_ticks(cells: pl.Series, is_stated: bool) -> bool:
    """Words for yes and no, and counts, are ticks only in a table that is said to hold baskets."""
    if cells.dtype == pl.String:
        return is_stated and bool(cells.str.to_lowercase().is_in([*_YES, *_NO]).all())
    if not cells.dtype.is_numeric():
        return cells.dtype in (pl.Boolean, pl.Null)
    numbers = _amounts(cells)
    if ((numbers == 0) | (numbers == 1)).all():
        return True
    return is_stated and not (len(cells) > 2 and cells.is_unique().all())  # unless it is a key
