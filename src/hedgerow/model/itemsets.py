"""Frequent sets of words."""

from dataclasses import dataclass

import polars as pl

from hedgerow.model.words import Vocabulary


@dataclass(frozen=True, eq=False)
class FrequentSets:
    """Sets of words: shortest first, and then commonest first."""

    frame: pl.DataFrame
    """The columns itemset, length and support."""
    words: Vocabulary
    complete: bool
    notices: tuple[str, ...]
