"""Slow, obvious versions of what the kernels compute."""

from functools import reduce
from itertools import combinations

import numpy as np

TNORMS = {
    "product": np.multiply,
    "minimum": np.minimum,
    "lukasiewicz": lambda a, b: np.maximum(a + b - 1, 0),
}


def membership(x, points):
    a, b, c, d = points
    if b <= x <= c:
        return 1.0
    if a < x < b:
        return (x - a) / (b - a)
    return (d - x) / (d - c) if c < x < d else 0.0


def count(degrees, itemset, tnorm, weights=1.0):
    return (reduce(TNORMS[tnorm], (degrees[:, item] for item in itemset)) * weights).sum()


def rules(degrees, columns, min_support, min_confidence, max_length, tnorm, weights=None):
    """Map (conditions, conclusion) to support, confidence and base rate. NaN is unknown."""
    weights = np.ones(len(degrees)) if weights is None else weights
    found = {}
    for length in range(2, max_length + 1):
        for itemset in combinations(range(len(columns)), length):
            if len({columns[item] for item in itemset}) < length:
                continue
            known = ~np.isnan(degrees[:, itemset]).any(axis=1)
            rows, weight = degrees[known], weights[known]
            both = count(rows, itemset, tnorm, weight)
            if both < min_support * weights.sum() * (1 - 1e-9):
                continue
            for conclusion in itemset:
                conditions = tuple(item for item in itemset if item != conclusion)
                confidence = both / count(rows, conditions, tnorm, weight)
                if confidence >= min_confidence * (1 - 1e-9):
                    base_rate = count(rows, [conclusion], tnorm, weight) / weight.sum()
                    found[conditions, conclusion] = both / weights.sum(), confidence, base_rate
    return found


def mutual_information(one, other):
    joint = one.T @ other
    joint /= joint.sum()
    expected, seen = np.outer(joint.sum(axis=1), joint.sum(axis=0)), joint > 0
    return (joint[seen] * np.log(joint[seen] / expected[seen])).sum()


def definition(part, words):
    """A condition of a rules file, with its word's definition if it has none of its own."""
    if {"points", "values", "missing"} & part.keys():
        return part
    return next(t for t in words["columns"][part["column"]]["terms"] if t["name"] == part["term"])


def points_of(part, words):
    ends = (-np.inf, -np.inf, np.inf, np.inf)
    points = definition(part, words)["points"]
    return [end if point is None else point for point, end in zip(points, ends, strict=True)]


def degrees(part, words, frame):
    """Each row's degree in a condition of a rules file, or NaN."""
    kind, _, source = part["column"].partition(" of ")
    if part["column"] in frame.columns:
        cells = frame[part["column"]].to_list()
    else:
        pattern = {"hour": "%H", "weekday": "%A", "month": "%B"}[kind]
        cells = [moment.strftime(pattern).removeprefix("0") for moment in frame[source]]
    own = definition(part, words)
    if own.get("missing"):
        return np.array([cell is None for cell in cells], float)
    if "points" in own:
        points = points_of(part, words)
        return np.array([np.nan if x is None else membership(x, points) for x in cells])
    values = {str(value).lower() for value in own.get("values") or [own["value"]]}
    wanted = not own.get("not")
    return np.array([np.nan if x is None else (str(x).lower() in values) == wanted for x in cells])
