"""Weighted and single-pass fuzzy c-means in one dimension, with the fuzzifier m = 2.

Huo 2017, equations 1 to 3. A summary's counts are the weights, so no row is touched.
"""

from typing import NamedTuple

import numpy as np

from hedgerow.jit import lean_kernel
from hedgerow.model.summary import Summary

TOLERANCE = 1e-6
"""A centre has settled when it moves less than this share of the distance between the outer two."""
MAX_STEPS = 300
"""A guard only: in one dimension the centres settle in a few dozen steps."""


class Clusters(NamedTuple):
    """Sorted centres, each with the weight of the points that it stands for."""

    centres: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, chunk: Summary, count: int) -> "Clusters":
        """Cluster a first chunk, starting from its quantiles."""
        ranks = (np.arange(count) + 0.5) / count
        start = chunk.quantile(ranks)
        if len(np.unique(start)) < count:  # equal centres would never part
            start = np.quantile(chunk.values, ranks)
        return settle(chunk.values, chunk.counts, start)

    def absorb(self, chunk: Summary) -> "Clusters":
        """Cluster a later chunk together with these centres, which stand for all earlier rows."""
        points = np.concatenate([chunk.values, self.centres])
        return settle(points, np.concatenate([chunk.counts, self.weights]), self.centres)


def settle(
    points: np.ndarray, weights: np.ndarray, start: np.ndarray, steps: int = MAX_STEPS
) -> Clusters:
    """Run weighted c-means from some centres."""
    centres, masses = np.array(start, float), np.empty(len(start))
    spare = np.empty((3, len(start)))
    _settle(np.array(points, float), np.array(weights, float), centres, masses, steps, spare)
    order = np.argsort(centres)
    return Clusters(centres[order], masses[order])


@lean_kernel
def _settle(
    points: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    masses: np.ndarray,
    steps: int,
    spare: np.ndarray,
) -> None:
    count = len(centres)
    nearness, pulls, moments = spare[0], spare[1], spare[2]
    spread = abs(centres[-1] - centres[0])
    for _ in range(steps):
        for i in range(count):
            masses[i] = pulls[i] = moments[i] = 0
        for j in range(len(points)):
            total = 0.0
            for i in range(count):
                distance = (points[j] - centres[i]) / (spread + 1e-300)
                nearness[i] = 1 / (distance * distance + 1e-100)
                total += nearness[i]
            for i in range(count):
                membership = nearness[i] / total
                pull = weights[j] * membership * membership
                masses[i] += weights[j] * membership
                pulls[i], moments[i] = pulls[i] + pull, moments[i] + pull * points[j]
        settled = True
        for i in range(count):
            moved = moments[i] / pulls[i] if pulls[i] > 0 else centres[i]
            settled &= abs(moved - centres[i]) <= TOLERANCE * spread
            centres[i] = moved
        if settled:
            return
