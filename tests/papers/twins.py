"""Slow, obvious versions of the published formulas, and a way to call a method directly."""

from itertools import combinations, pairwise
from math import inf

import numpy as np
from hypothesis import settings
from twins import membership

from hedgerow.learning.task import Settings, Task
from hedgerow.model.summary import Summary

repeatable = settings(derandomize=True, deadline=None, database=None, max_examples=150)
ONE = np.zeros(1, int)
"""The owners of one set of triangles on one column."""


def supports(rows, terms):
    return [sum(membership(x, (a, b, b, c)) for x in rows) / len(rows) for a, b, c in terms]


def overlap(rows, terms, reading="reach", all_pairs=False):
    total = 0.0
    for (a, b, c), (d, e, f) in combinations(terms, 2) if all_pairs else pairwise(terms):
        length = c - d if reading == "reach" else min(c, f) - max(a, d)
        span = min(c - b, e - d)
        if span:
            total += max(length / span, 1) - 1
        elif length > 0:
            return inf
        else:
            total += length == 0 and b == e and b in rows
    return total


def coverage(terms, low, high):
    cuts = sorted({low, high, *np.clip(terms, low, high).ravel()})
    inside = [y - x for x, y in pairwise(cuts) if any(a <= x and y <= c for a, _, c in terms)]
    return (high - low) / sum(inside) if inside else inf


def fitness(rows, terms, domain, threshold=0.1, **reading):
    frequent = sum(s for s in supports(rows, terms) if s >= threshold - 1e-12)
    return frequent / (overlap(rows, terms, **reading) + coverage(terms, *domain))


def cmeans_step(points, weights, centres):
    distances = np.abs(np.subtract.outer(centres, points))
    degrees = 1 / ((distances[:, None] / distances[None]) ** 2).sum(axis=1)
    pulls = weights * degrees**2
    return pulls @ points / pulls.sum(axis=1), degrees @ weights


def triangles_of(partition, low=None, high=None):
    """Return learned words as triangles, with open shoulders closed at the domain's ends."""
    points = partition.points[:, [0, 1, 3]]
    if low is not None:
        points[0, :2], points[-1, 2] = low, high
    return points.tolist()


def task_of(*batches, memory=None, seed=0, **options):
    """Return the task of one column, "x", that has had these batches."""
    return Task(
        Settings(**options),
        {"x": Summary.of(np.concatenate(batches))},
        {"x": Summary.of(batches[-1])},
        np.random.default_rng(seed),
        memory={"x": memory} if memory else {},
    )
