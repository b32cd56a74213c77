"""Triangles placed with no search."""

import numpy as np

from hedgerow.learning.cmeans import Clusters
from hedgerow.learning.naming import peaking_at
from hedgerow.learning.task import Fit, Task
from hedgerow.model.summary import Summary


def uniform(task: Task) -> list[Fit]:
    """Peaks at equal steps from the least value to the greatest."""
    terms = task.settings.terms
    return [Fit(peaking_at(np.linspace(low, high, terms))) for low, high in task.domains]


def quantile(task: Task) -> list[Fit]:
    """Peaks at the quantiles (i + 0.5) / K."""
    terms = task.settings.terms
    return [Fit(peaking_at(quantile_peaks(summary, terms))) for summary in task.history.values()]


def quantile_peaks(summary: Summary, count: int) -> np.ndarray:
    """A value that ties quantiles gets one peak, and the other values share out the rest."""
    peaks = summary.quantile((np.arange(count) + 0.5) / count)
    distinct, times = np.unique(peaks, return_counts=True)
    tied = distinct[times > 1]
    rest = ~np.isin(summary.values, tied)
    if not len(tied) or not rest.any():
        return distinct
    return np.union1d(tied, quantile_peaks(summary.part(rest), count - len(tied)))


def fcm(task: Task) -> list[Fit]:
    """Peaks at the centres of fuzzy c-means."""
    terms = task.settings.terms
    return [Fit(peaking_at(Clusters.of(s, terms).centres)) for s in task.history.values()]
