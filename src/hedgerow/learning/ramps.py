"""The places where one readable word of a column may give way to the next.

Every limit is a round number and every ramp is wide enough, so whichever ramps a search takes,
the words that it scores are the words that people will read.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

import numpy as np

from hedgerow.learning.naming import FEW_VALUES
from hedgerow.learning.rounding import round_grid, tidy
from hedgerow.model.membership import degrees_of
from hedgerow.model.summary import Summary

MIN_SHARE = 0.05
"""Of the known rows, for each word."""
RAMP_SHARE = 0.4
"""Of the known rows, divided by the number of terms, between the tops of neighbouring words."""
SPIKE_SHARE = 0.1
SPIKE_HEIGHT = 3
"""A spike holds `SPIKE_SHARE` of the rows, and is zero or this many times as common as the
values on either side."""
GRID_CELLS = 40
"""Candidate limits lie every 2.5% of the rows: half the share of the smallest word."""


@dataclass(frozen=True)
class Ramps:
    """Candidate ramps in rising order, between two that stand for the open ends."""

    limits: np.ndarray
    """Ramps by two: where each starts and ends."""
    below: np.ndarray
    """The share of the rows, by degree, that lies before each ramp."""
    forced: np.ndarray
    """The ramps that set spikes apart."""
    fits: np.ndarray
    """Whether a word may lie between two ramps."""
    spikes: list[float]

    @classmethod
    def of(cls, summary: Summary, terms: int) -> "Ramps":
        """List the ramps of a column of two or more values, for at most so many terms."""
        least = MIN_SHARE
        if summary.known < 100:  # where a row is a whole percent, count whole rows
            least = max(floor(MIN_SHARE * summary.known), 1) / summary.known
        spikes, walls = _spikes(summary, terms, least)
        free = []
        for start, stop in pairwise([0, *sorted(walls), len(summary.values)]):
            if not any(start <= spike < stop for spike in spikes):
                free += _free_ramps(summary, slice(start, stop), terms)
        forced = [_wall(summary, wall, wall in spikes) for wall in sorted(walls)]
        ramps = cls._among(summary, free, forced, least, [summary.values[s] for s in spikes])
        if len(ramps.limits) > 2:
            return ramps
        # Ties allow no two words of the least share, so part the commonest value from the rest.
        mode = int(np.argmax(summary.shares))
        sides = {mode: summary.cumulative[mode], mode + 1: 1 - summary.cumulative[mode + 1]}
        enough = min(max(sides.values()), least / 5 if terms > 2 else 1)
        tails = [wall for wall, share in sides.items() if share >= enough][: terms - 1]
        forced = [_wall(summary, at, at == mode) for at in tails if 0 < at < len(summary.values)]
        return cls._among(summary, [], forced, least, [summary.values[mode]])

    @classmethod
    def _among(
        cls,
        summary: Summary,
        free: list[tuple[float, float]],
        forced: list[tuple[float, float]],
        least: float,
        spikes: list[float],
    ) -> "Ramps":
        fixed = [(-np.inf, -np.inf), *forced, (np.inf, np.inf)]
        ordered = sorted({*fixed, *free})
        limits, is_fixed = np.array(ordered), np.array([ramp in fixed for ramp in ordered])
        shoulders = np.column_stack([np.full((len(limits) - 1, 2), -np.inf), limits[1:]])
        below = np.append(0, summary.shares @ degrees_of(summary.values, shoulders))
        fits = (limits[:, 1, None] <= limits[:, 0]) & (below - below[:, None] >= least - 1e-9)
        kept = is_fixed | (fits | fits.T)[:, is_fixed].all(axis=1)
        places = np.flatnonzero(is_fixed[kept])
        fits = fits[kept][:, kept]
        fits[places[:-1], places[1:]] = True
        return cls(limits[kept], below[kept], places[1:-1], fits, spikes)


def _spikes(summary: Summary, terms: int, least: float) -> tuple[list[int], set[int]]:
    """Return the spikes' places among the values, and the places that a wall stands before."""
    shares, before = summary.shares, summary.cumulative
    padded = np.concatenate([[0], shares, [0]])
    towering = shares >= SPIKE_HEIGHT * np.maximum(padded[:-2], padded[2:])
    towering &= shares >= 2 * np.sort(padded)[-3]  # not just one of many round numbers
    heavy = (shares >= SPIKE_SHARE) & (shares * summary.known >= 4.5)
    found = np.flatnonzero(heavy & (towering | (summary.values == 0)))
    spikes, walls = [], set[int]()
    for at in found[np.argsort(-shares[found], kind="stable")].tolist():
        # Rows on one side that are too few for a word of their own stay with the spike.
        edges = np.array([0, *walls, len(shares)])
        sides = {
            at: before[at] - before[edges[edges <= at].max()],
            at + 1: before[edges[edges > at].min()] - before[at + 1],
        }
        more = {wall for wall, share in sides.items() if share >= least - 1e-9}
        if len(walls | more) < terms:
            spikes.append(at)
            walls |= more
    return spikes, walls


def _wall(summary: Summary, wall: int, spike_follows: bool) -> tuple[float, float]:
    """Return a ramp that hugs a spike, so steep that no other value lies on it."""
    left, right = summary.values[wall - 1 : wall + 1].tolist()
    if summary.distinct <= GRID_CELLS:
        return left, right
    step = summary.resolution or 10.0 ** floor(log10(right - left) - 2)
    if spike_follows:
        return min(max(tidy(right - step), left), np.nextafter(right, left)), right
    return left, max(min(tidy(left + step), right), np.nextafter(left, right))


def _free_ramps(summary: Summary, span: slice, terms: int) -> list[tuple[float, float]]:
    """Return, from each round number in a stretch of values, the shortest ramp that is enough."""
    part = summary.part(span)
    share = float(summary.shares[span].sum())
    grid = round_grid(part, max(round(GRID_CELLS * share), GRID_CELLS // 2))
    if span.start:
        grid = np.unique(np.maximum(grid, part.low))
    if span.stop < len(summary.values):
        grid = np.unique(np.minimum(grid, part.high))
    ranks = summary.rank(grid)
    ends = np.searchsorted(ranks, ranks + RAMP_SHARE * min(1 / terms, share) - 1e-9)
    if len(part.values) <= terms or summary.distinct <= FEW_VALUES:  # no value is split
        ends = np.arange(1, len(grid) + 1)
    ramps = ((grid[start], grid[end]) for start, end in enumerate(ends) if end < len(grid))
    return [ramp for ramp in ramps if tidy(ramp[0]) < tidy(ramp[1])]  # 0.1 + 0.2 is 0.3
