"""Any table, as people really have it, turned into typed polars frames."""

from hedgerow.tables.basket_forms import form_of
from hedgerow.tables.baskets import Baskets, read_baskets
from hedgerow.tables.opening import AllSkipped, open_source
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.source import Shard, Source
from hedgerow.tables.strays import Strays

__all__ = [
    "AllSkipped",
    "Baskets",
    "ReadOptions",
    "Shard",
    "Source",
    "Strays",
    "form_of",
    "open_source",
    "read_baskets",
]
