"""What a column's words keep of its dependence on other columns.

The measure is the mutual information of the fuzzy joint table of its words with each partner
column's words, summed over partners, on the sample. It is a sum over the column's own words, and
prefix sums give each word's row of those tables without touching the sample again.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedgerow.arithmetic import VECTOR, add_scaled, aligned, whole_vectors
from hedgerow.jit import lean_kernel
from hedgerow.learning.survey import Sample
from hedgerow.model.cells import encode, weights_of
from hedgerow.model.membership import fill_degrees
from hedgerow.model.words import Partition

MAX_PARTNERS = 24
"""A column of a wide table is tuned against its nearest columns, so the cost stays linear."""
MAX_PARTNER_TERMS = 12
"""A partner's rarer categories are treated as unknown."""

EVEN_BY_NOISE, EVEN_BY_SIGNAL = 30, 0.6
"""The weight of the words' own entropy, in units of the sample's noise and of the information in
an even split. It keeps words evenly spread unless the other columns give a clear reason."""


@dataclass(frozen=True)
class Profile:
    """One column against its partners' words, for limits on or between the points of a grid."""

    grid: np.ndarray
    areas: np.ndarray
    """Grid by partner words: the integral, up to each point, of the share of rows below it."""
    totals: np.ndarray
    partners: np.ndarray
    """Partner words by partners: 1 where the word belongs to the partner."""
    rows: float
    """How many rows of equal weight the sample is worth."""

    def before(self, limits: np.ndarray) -> np.ndarray:
        """Return each partner word's share of rows before some ramps (... by two)."""
        starts, ends = limits[..., 0], limits[..., 1]
        inside = np.isfinite(starts)
        at = np.interp(limits, self.grid, np.arange(len(self.grid)))
        cell = np.minimum(at.astype(int), len(self.grid) - 2)
        part = (at - cell)[..., None]
        area = self.areas[cell] * (1 - part) + self.areas[cell + 1] * part
        width = np.subtract(ends, starts, where=inside, out=np.ones(starts.shape))[..., None]
        shares = (area[..., 1, :] - area[..., 0, :]) / width
        return (shares + (starts == np.inf)[..., None] * self.totals).astype(np.float32)

    def information(self, shares: np.ndarray) -> np.ndarray:
        """Return what some words add to the total, from their `shares` of each partner word."""
        shares = np.maximum(shares, np.float32(1e-20))
        alone = shares.reshape(-1, shares.shape[-1]) @ self.partners
        given_partner = np.maximum(self.totals, 1e-20) / np.maximum(
            self.partners @ (self.totals @ self.partners), 1e-20
        )
        joint = (shares * np.log(shares / given_partner.astype(np.float32))).sum(axis=-1)
        return joint - (alone * np.log(alone)).sum(axis=-1).reshape(joint.shape)

    @property
    def noise(self) -> float:
        """About how far chance alone moves the information between two choices of words."""
        freedom = len(self.totals) - self.partners.shape[1]
        return float(np.sqrt(3 * freedom) / self.rows)

    @cached_property
    def evenness(self) -> float:
        below = np.diff(self.areas, axis=0) / np.diff(self.grid)[:, None]
        quartiles = np.searchsorted(below.sum(axis=1), self.totals.sum() * np.arange(1, 4) / 4)
        cuts = below[np.minimum(quartiles, len(below) - 1)]
        signal = self.information(np.diff(np.vstack([0 * self.totals, cuts, self.totals]), axis=0))
        return EVEN_BY_NOISE * self.noise + EVEN_BY_SIGNAL * max(float(signal.sum()), 0)


def word_worth(
    profile: Profile | None,
    shares: np.ndarray,
    joint: np.ndarray | None,
    evenness: float | None = None,
) -> np.ndarray:
    """Return what words add to the objective, from their own shares and their joint ones."""
    entropy = -shares * np.log(np.maximum(shares, 1e-12))
    if profile is None or joint is None:
        return entropy
    return profile.information(joint) + (evenness or profile.evenness) * entropy


def total_worth(
    profile: Profile | None, shares: np.ndarray, limits: np.ndarray, evenness: float | None = None
) -> np.ndarray:
    """Return the objective of whole partitions, whose ramps include the two open ends."""
    joint = np.diff(profile.before(limits), axis=-2) if profile else None
    return word_worth(profile, shares, joint, evenness).sum(axis=-1)


class Dependence:
    """The sample under every column's present words."""

    def __init__(
        self,
        sample: Sample,
        partitions: Mapping[str, Partition],
        target: str | None = None,
        weight: str | None = None,
    ):
        sampled = set(sample.frame.columns)
        self.partitions = {name: own for name, own in partitions.items() if name in sampled}
        self.names = tuple(self.partitions)
        self.place = {name: at for at, name in enumerate(self.partitions)}
        self.values = encode(sample.frame, self.partitions)
        weights = weights_of(sample.frame, weight) if self.partitions else None
        weights = np.ones(sample.frame.height) if weights is None else weights
        self.weights = weights / (weights.sum() or 1)
        self.target = target if target in self.place else None
        self.closeness = self._closeness() if len(self.place) > MAX_PARTNERS + 1 else None
        self._degrees: dict[str | None, tuple[np.ndarray, dict[str, range]]] = {}

    def replace(self, name: str, partition: Partition) -> None:
        self.partitions[name] = partition
        self._degrees.clear()

    def partners(self, name: str) -> list[str]:
        """Return the columns that one column's words are tuned against."""
        if name not in self.place:
            return []
        if self.target not in (None, name):
            return [str(self.target)]
        names = self.names
        if self.closeness is not None:
            own = self.closeness[self.place[name]]
            close = np.flatnonzero(own >= np.partition(own, -MAX_PARTNERS - 1)[-MAX_PARTNERS - 1])
            nearest = close[np.argsort(-own[close], kind="stable")[: MAX_PARTNERS + 1]]
            names = tuple(names[at] for at in np.sort(nearest))
        return [other for other in names if other != name]

    def profile(self, name: str, grid: np.ndarray) -> Profile | None:
        """Set a column against its partners, if it has any."""
        names = self.partners(name)
        if not names:
            return None
        lone = names[0] if len(names) == 1 else None
        if lone not in self._degrees:
            self._degrees[lone] = self._degrees_of(self.names if lone is None else (lone,))
        degrees, slots = self._degrees[lone]
        sizes = [len(slots[partner]) for partner in names]
        # The kernel adds whole vectors, so it takes those that hold any partner's word.
        vectors, lanes = np.divmod([word for partner in names for word in slots[partner]], VECTOR)
        vectors, places = np.unique(vectors, return_inverse=True)
        sums = aligned((2, len(grid) + 1, len(vectors) * VECTOR), float, np.zeros)
        values, cells = self.values[self.place[name]], np.zeros(len(degrees), np.int32)
        _add_by_cell(values, grid, cells, self.weights, degrees, vectors, sums)
        shares, shortfalls = sums[:, :, places * VECTOR + lanes]
        through = np.cumsum(shares, axis=0)
        steps = through[:-2] * np.diff(grid)[:, None] + shortfalls[1:-1]
        areas = np.vstack([np.zeros_like(through[:1]), np.cumsum(steps, axis=0)])
        partners = np.repeat(np.eye(len(names), dtype=np.float32), sizes, axis=0)
        return Profile(grid, areas, through[-1], partners, 1 / ((self.weights**2).sum() or 1))

    def _degrees_of(self, names: tuple[str, ...]) -> tuple[np.ndarray, dict[str, range]]:
        """Return rows by the finest words of some columns, and where each column's words are."""
        points, slots, count = [], {}, 0
        for name in names:
            own = self.partitions[name]
            finest = max(term.level or 0 for term in own.terms)
            chosen = [at for at, term in enumerate(own.terms) if (term.level or 0) == finest]
            points.append(own.points[chosen[: MAX_PARTNER_TERMS if own.crisp else None]])
            slots[name] = range(count, count + len(points[-1]))
            count += len(points[-1])
        columns = np.repeat([self.place[name] for name in names], list(map(len, points)))
        degrees = np.empty((len(self.weights), whole_vectors(count)), np.float32)
        degrees[:, count:] = 0
        fill_degrees(self.values, 0, columns, np.concatenate(points), degrees)
        return degrees, slots

    def _closeness(self) -> np.ndarray:
        """Return how strongly each two columns' words correlate, in order or from the middle."""
        scores = np.zeros((2, len(self.place), len(self.weights)), np.float32)
        for name, at in self.place.items():
            degrees, slots = self._degrees_of((name,))
            degrees = degrees[:, : len(slots[name])]
            order = np.linspace(-1, 1, degrees.shape[1], dtype=np.float32)
            known = degrees.sum(axis=1)
            for side, steps in zip(scores, (order, np.abs(order)), strict=True):
                centred = degrees @ steps
                centred -= known * (centred.sum() / max(known.sum(), 1))
                side[at] = centred / max(np.linalg.norm(centred), 1e-6)
        across = (scores[0] @ scores[1].T) ** 2
        return (scores[0] @ scores[0].T) ** 2 + across + across.T


@lean_kernel
def _add_by_cell(
    values: np.ndarray,
    grid: np.ndarray,
    cells: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    vectors: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Sum some vectors of degrees by cell of the grid: plain, and times the way to its end."""
    for point in range(len(grid)):  # in vectors, which beats a bisection's wrong guesses
        limit = grid[point]
        for row in range(len(values)):
            cells[row] += limit < values[row]
    for row in range(len(values)):
        value, cell = values[row], cells[row]
        if value != value:
            continue
        shortfall = grid[cell] - value if 0 < cell < len(grid) else 0.0
        weight, short = weights[row], weights[row] * shortfall
        for at in range(len(vectors)):
            source = row * degrees.shape[1] + vectors[at] * VECTOR
            target = cell * sums.shape[2] + at * VECTOR
            add_scaled(degrees, source, weight, VECTOR, sums[0], target)  # type: ignore[call-arg]
            add_scaled(degrees, source, short, VECTOR, sums[1], target)
