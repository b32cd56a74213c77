"""Fuzzy words for a table's columns, kept current as rows arrive, and readable rules over them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hedgerow.errors import HedgerowError
from hedgerow.process import check_address_space

__version__ = "0.1.0"
__all__ = [
    "Changes",
    "Explanation",
    "HedgerowError",
    "Itemsets",
    "Model",
    "Rules",
    "Tracker",
    "Words",
    "compare",
    "explain",
    "fit",
    "itemsets",
    "learn",
    "mine",
    "mine_degrees",
    "read_table",
]

if TYPE_CHECKING:
    from hedgerow.api.calls import (
        compare,
        explain,
        fit,
        itemsets,
        learn,
        mine,
        mine_degrees,
        read_table,
    )
    from hedgerow.api.changes import Changes
    from hedgerow.api.itemsets import Itemsets
    from hedgerow.api.model import Model
    from hedgerow.api.rules import Explanation, Rules
    from hedgerow.api.tracker import Tracker
    from hedgerow.api.words import Words
else:

    def __getattr__(name: str) -> Any:
        """Import on first use, so that `hedgerow --help` loads neither polars nor Numba."""
        if name in __all__:
            check_address_space()
            for module in ("calls", "changes", "tracker"):
                if found := getattr(import_module(f"hedgerow.api.{module}"), name, None):
                    return found
        raise AttributeError(f"module 'hedgerow' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
