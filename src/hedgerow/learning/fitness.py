"""The published fitness of a set of triangles (Huo 2017, equations 4 to 7).

A triangle is its left foot, peak and right foot. Sets of them are arrays of sets by terms by 3,
sorted by peak. With prefix sums, a triangle's exact support costs three binary searches.
"""

from collections.abc import Sequence

import numpy as np

from hedgerow.jit import inner_kernel, lean_kernel
from hedgerow.model.summary import Summary

OVERLAPS = ("reach", "intersection")
"""The two readings of equation 6. Under the first, which is the usual one, fitness is at most 1."""


class Scorer:
    """Scores sets of triangles on some columns. `owners` gives the column of each set."""

    def __init__(
        self,
        summaries: Sequence[Summary],
        min_support: float,
        overlap: str = "reach",
        all_pairs: bool = False,
        domains: np.ndarray | None = None,
    ):
        self.min_support, self.overlap, self.all_pairs = min_support, overlap, all_pairs
        own = np.array([(summary.low, summary.high) for summary in summaries])
        self.domains = own if domains is None else domains
        self.sizes = np.array([len(summary.values) for summary in summaries])
        self.tables = np.zeros((len(summaries), 3, self.sizes.max() + 1))
        for table, summary, size in zip(self.tables, summaries, self.sizes, strict=True):
            table[0, :size], table[1, : size + 1] = summary.values, summary.cumulative
            table[2, 1 : size + 1] = np.cumsum(summary.shares * (summary.values - summary.low))

    def supports(self, triangles: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Return each triangle's mean degree. An infinite foot is an open shoulder."""
        out = np.empty(triangles.shape[:2])
        _supports(self.tables, self.sizes, np.ascontiguousarray(triangles), owners, out)
        return out

    def frequent_support(self, triangles: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Return the sum of the supports that reach the threshold."""
        supports = self.supports(triangles, owners)
        return (supports * self.is_frequent(supports)).sum(axis=1)

    def is_frequent(self, supports: np.ndarray) -> np.ndarray:
        return supports >= self.min_support - 1e-12

    def suitability(self, shapes: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Return the overlap plus the coverage factor of triangles or trapezoids: 1 at best."""
        out, nested = np.empty(len(shapes)), self.overlap == "intersection"
        columns = self.tables, self.sizes, self.domains
        _suitability(*columns, np.ascontiguousarray(shapes), owners, nested, self.all_pairs, out)
        return out

    def fitness(self, triangles: np.ndarray, owners: np.ndarray) -> np.ndarray:
        return self.frequent_support(triangles, owners) / self.suitability(triangles, owners)


def strong_triangles(peaks: np.ndarray) -> np.ndarray:
    """Return the strong partitions, with open shoulders, that peak along the last axis."""
    ends = np.full((*peaks.shape[:-1], 1), np.inf)
    feet = np.concatenate([-ends, peaks, ends], axis=-1)
    return np.stack([feet[..., :-2], peaks, feet[..., 2:]], axis=-1)


@inner_kernel
def _before(values: np.ndarray, size: int, limit: float) -> int:
    """Count the values below a limit, without a branch that could be mispredicted."""
    first = 0
    while size > 1:
        half = size >> 1
        first += half if values[np.uint64(first + half - 1)] < limit else 0
        size -= half
    return first + (values[first] < limit)


@lean_kernel
def _supports(
    tables: np.ndarray,
    sizes: np.ndarray,
    triangles: np.ndarray,
    owners: np.ndarray,
    out: np.ndarray,
) -> None:
    for at in range(len(triangles)):
        table, size = tables[owners[at]], sizes[owners[at]]
        values, shares, moments = table[0], table[1], table[2]
        for term in range(triangles.shape[1]):
            a, b, c = triangles[at, term, 0], triangles[at, term, 1], triangles[at, term, 2]
            left, peak = _before(values, size, a), _before(values, size, b)
            past = peak + (peak < size and values[peak] == b)
            right = max(_before(values, size, c), past)
            rising, falling = shares[peak] - shares[left], shares[right] - shares[past]
            if a > -np.inf and rising > 0:
                area = moments[peak] - moments[left] - (a - values[0]) * rising
                rising = min(max(area / (b - a), 0.0), rising)
            if c < np.inf and falling > 0:
                area = (c - values[0]) * falling - (moments[right] - moments[past])
                falling = min(max(area / (c - b), 0.0), falling)
            out[at, term] = rising + shares[past] - shares[peak] + falling


@lean_kernel
def _suitability(
    tables: np.ndarray,
    sizes: np.ndarray,
    domains: np.ndarray,
    shapes: np.ndarray,
    owners: np.ndarray,
    nested: bool,
    all_pairs: bool,
    out: np.ndarray,
) -> None:
    count = shapes.shape[1]
    for at in range(len(shapes)):
        terms, owner, overlap = shapes[at], owners[at], 0.0
        for i in range(count - 1):
            for j in range(i + 1, count if all_pairs else i + 2):
                length = terms[i, -1] - terms[j, 0]
                if nested:
                    length = min(terms[i, -1], terms[j, -1]) - max(terms[i, 0], terms[j, 0])
                span = min(terms[i, -1] - terms[i, -2], terms[j, 1] - terms[j, 0])
                if length > span:
                    overlap += length / span - 1
                elif length == 0 and terms[i, -2] == terms[j, 1]:
                    # Upright edges that meet on a value both count its rows in full. They pay
                    # what two steep edges would, or ties could lift the fitness above 1.
                    place = _before(tables[owner, 0], sizes[owner], terms[j, 1])
                    overlap += place < sizes[owner] and tables[owner, 0, place] == terms[j, 1]

        # Walk the union of the supports from the left. Each step ends on a right foot.
        low, high = domains[owner, 0], domains[owner, 1]
        reached, covered = low, 0.0
        for _ in range(count):
            start, stop = high, high
            for i in range(count):
                if terms[i, -1] > reached and terms[i, 0] < start:
                    start, stop = terms[i, 0], min(terms[i, -1], high)
            covered += stop - max(start, reached)
            reached = stop
        out[at] = overlap + (high - low) / covered
