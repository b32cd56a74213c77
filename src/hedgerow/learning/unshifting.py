"""Two ways to undo a shift in a batch's sample, for the two things that a shift may be.

Either the values moved while the rows stayed who they were, as when a sensor drifts, or some
kinds of row became commoner, as when a season turns.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from hedgerow.learning.survey import Survey
from hedgerow.model.cells import as_numbers, encode, weights_of
from hedgerow.model.measures import ratio
from hedgerow.model.membership import degrees_of
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition

SWEEPS = 5
"""Rounds of raking. It converges geometrically, and the test needs only a rough match."""
MOST_FACTOR = 20
"""A word that has all but vanished is weighted up no further, or a few rows would be the sample."""


def mapped_back(history: Survey, batch: Survey, shifted: list[str]) -> pl.DataFrame:
    """Give each shifted value the history's value of the same rank (quantile mapping)."""
    columns = {cells.name: cells for cells in batch.sample.frame}
    for name in shifted:
        before, after = history.columns[name], batch.columns[name]
        if isinstance(before, Summary) and isinstance(after, Summary):
            values = as_numbers(columns[name])
            moved = np.where(np.isnan(values), np.nan, before.quantile(after.rank(values)))
            columns[name] = pl.Series(name, moved, nan_to_null=True)
    return pl.DataFrame(list(columns.values()))


def reweighted(
    history: Survey, batch: Survey, shifted: Mapping[str, Partition], weight: str | None
) -> np.ndarray:
    """Return row weights under which the shifted columns' words are as common as they were.

    This is raking, or iterative proportional fitting (Deming and Stephan 1940).
    """
    frame = batch.sample.frame
    given = weights_of(frame, weight)
    weights = np.ones(frame.height) if given is None else given.copy()
    usual = [
        np.array([term.share for term in words.measured(history.columns[name]).terms])
        for name, words in shifted.items()
    ]
    values = encode(frame, shifted)
    for _ in range(SWEEPS):
        for cells, words, shares in zip(values, shifted.values(), usual, strict=True):
            degrees = degrees_of(cells, words.points)
            seen = weights @ degrees
            factors = ratio(shares * seen.sum(), seen * shares.sum(), 1.0)
            weights *= ratio(degrees @ np.minimum(factors, MOST_FACTOR), degrees.sum(axis=1), 1.0)
    return weights
