"""Fuzzy words for a table's columns, kept current as rows arrive, and readable rules over them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hedgerow.errors import HedgerowError

if TYPE_CHECKING:
    from hedgerow.api.explaining import explain
    from hedgerow.api.results import Changes, Explanation, Itemsets, Rules, Words
    from hedgerow.api.search import itemsets, learn, mine, mine_degrees, read_table
    from hedgerow.api.tracker import Tracker

__version__ = "0.1.0"
__all__ = [
    "Changes",
    "Explanation",
    "HedgerowError",
    "Itemsets",
    "Rules",
    "Tracker",
    "Words",
    "explain",
    "itemsets",
    "learn",
    "mine",
    "mine_degrees",
    "read_table",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `hedgerow --help` loads neither polars nor Numba."""
    if name in __all__:
        for module in ("search", "results", "explaining", "tracker"):
            if found := getattr(import_module(f"hedgerow.api.{module}"), name, None):
                return found
    raise AttributeError(f"module 'hedgerow' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
