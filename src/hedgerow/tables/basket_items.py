"""The items of baskets: a code for each spelling as it is read, and then one name for each item."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from operator import methodcaller

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.cells import as_text
from hedgerow.tables import limits
from hedgerow.tables.basket_forms import USAGE
from hedgerow.tables.cells import ColumnPlan, Findings, Kind
from hedgerow.tables.marks import Marks
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.source import Source
from hedgerow.tables.spelling import MISSING
from hedgerow.tables.strays import merge_notice

_THREADED_LINES = 200_000
"""With fewer lines, starting threads takes longer than coding them in turn."""


class Spellings:
    """The items of one column as they are written, and what another column calls them."""

    def __init__(self, source: Source, column: str, options: ReadOptions) -> None:
        self._source, self._column, self._options = source, column, options
        self._categories = pl.Categories.random()
        # polars forgets the categories once no series has their type.
        self._anchor = pl.Series(dtype=pl.Categorical(self._categories))
        self._labels = pl.DataFrame(schema={"item": pl.String, "label": pl.String, "len": pl.Int64})

    def coded(self, items: pl.Series, labels: pl.Series | None) -> np.ndarray:
        """Return a code for each line's spelling, or -1 for none."""
        cells = items if items.dtype == pl.String else as_text(items)
        if labels is not None:
            named = pl.DataFrame({"item": cells, "label": as_text(labels)})
            counts = named.drop_nulls().group_by("item", "label").len()
            both = pl.concat([self._labels, counts], how="vertical_relaxed")
            self._labels = both.group_by("item", "label").sum()
        code = methodcaller("cast", self._anchor.dtype)
        if len(cells) < _THREADED_LINES:
            codes = code(cells)
        else:
            size = -(-len(cells) // pl.thread_pool_size())
            pieces = (cells[at : at + size] for at in range(0, len(cells), size))
            with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
                codes = pl.concat(pool.map(code, pieces))
        return codes.to_physical().reinterpret(signed=True).fill_null(-1).to_numpy()

    def items(self, codes: Iterable[np.ndarray]) -> tuple[list[str], np.ndarray]:
        """Return the items in order, and each code's place among them or -1.

        The `codes` of all lines are read only if an item has several spellings.
        """
        marks = Marks(self._options, self._source.columns).of(self._column, MISSING)
        written = self._categories.to_series().alias("")
        tidy = ColumnPlan(Kind.CATEGORY, marks).tidied(written, Findings())
        is_cased = self._options.keep_case or self._column in self._source.cased
        if not is_cased and tidy.str.to_lowercase().n_unique() < tidy.n_unique():
            self._source.notices.append(merge_notice([self._column]))
            tidy = _in_commonest_case(tidy, codes)
        items = tidy.drop_nulls().unique().sort()
        if len(items) > limits.MAX_ITEMS:
            raise HedgerowError(
                f"Column {self._column!r} holds {len(items):,} different items, and the limit is "
                f"{limits.MAX_ITEMS:,}. Check the order in {USAGE}."
            )
        places = (tidy.rank("dense").cast(pl.Int32) - 1).fill_null(-1)
        return items.to_list(), np.append(places.to_numpy(), np.int32(-1))

    def labels(self, items: list[str], places: np.ndarray) -> dict[str, str]:
        """Name each item as most of its lines do. Items that share a name keep their codes too."""
        if self._labels.is_empty():
            return {}
        meant = [items[at] if at >= 0 else None for at in places[:-1].tolist()]
        label = pl.col("label")
        named = self._labels.with_columns(
            pl.col("item").replace_strict(
                self._categories.to_series(), meant, return_dtype=pl.String
            ),
            label.str.strip_chars(),
        )
        counts = named.drop_nulls().group_by("item", "label").sum()
        best = counts.sort("len", "label", descending=[True, False]).unique("item", keep="first")
        is_shared = label.str.to_lowercase().is_duplicated()
        shown = pl.when(is_shared).then(pl.format("{} [{}]", label, "item")).otherwise(label)
        return dict(best.select("item", shown).rows())


def _in_commonest_case(spellings: pl.Series, codes: Iterable[np.ndarray]) -> pl.Series:
    uses = np.zeros(len(spellings), np.int64)
    for some in codes:
        uses += np.bincount(some + 1, minlength=len(uses) + 1)[1:]
    table = pl.DataFrame({"text": spellings, "key": spellings.str.to_lowercase(), "uses": uses})
    table = table.with_columns(pl.col("uses").sum().over("text"))
    commonest = pl.col("text").sort_by("uses", "text", descending=[True, False]).first()
    return table.select(commonest.over("key")).to_series()
