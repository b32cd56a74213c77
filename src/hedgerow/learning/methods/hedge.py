"""Tran and Nguyen 2018: words from a hedge algebra, at several granularities or in one partition.

Every level is a strong partition, so the published fitness is just the support of the frequent
terms, and each column is a problem of its own in two genes. That fitness jumps where a term
becomes frequent, so CHC gets some of its start from a scout for narrow peaks. It is flat wherever
all terms are frequent, so a second search breaks its ties by the objective of `tuned`.
"""

from itertools import pairwise

import numpy as np

from hedgerow.learning import algebra
from hedgerow.learning.algebra import HedgeAlgebra
from hedgerow.learning.chc import Problem, evolve
from hedgerow.learning.dependence import Dependence, Profile, total_worth
from hedgerow.learning.fitness import Scorer, strong_triangles
from hedgerow.learning.methods.baselines import quantile_peaks
from hedgerow.learning.naming import peaking_at
from hedgerow.learning.rounding import roundest
from hedgerow.learning.task import Fit, Task
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Term, between

BOUNDS = 0.2, 0.8
"""The range of both measures of the algebra, as in the paper."""
GENERATIONS = 100
"""With two genes and scouted starts, more generations find nothing better."""
SCOUT_CUTS, SCOUT_CELLS = (24, 3, 3, 3, 3), 64
"""Into how many parts each round of the scout cuts a cell's sides, and how many cells it keeps."""
TIE_POPULATION, TIE_GENERATIONS = 20, 10
"""The second search only chooses among words that are equally fit, so it is small."""
TIE = 2e-4
"""Fitnesses within this share of the best are tied."""
MARGIN = 3e-5
"""Added to the threshold. The best words are often only just frequent in a column's summary, and
must still be so in its rows."""
TAIL = 0.025
"""The share of the rows that the robust domain leaves to each open shoulder."""
SINGLE_TERMS = {5: 1, 9: 2, 17: 3}
"""The level of the algebra that has each number of terms."""

Levels = list[tuple[str, ...]]


def multi_level(task: Task) -> list[Fit]:
    """One partition for each level from 0."""
    return _fit(task, [algebra.level(number) for number in range(task.settings.levels + 1)])


def single_level(task: Task) -> list[Fit]:
    """One partition of all the words up to some length."""
    return _fit(task, [algebra.up_to(SINGLE_TERMS[task.settings.terms])])


def domain_of(summary: Summary, kind: str) -> np.ndarray:
    """Return the two values that the algebra's 0 and 1 stand for."""
    if kind == "range":
        return np.array([summary.low, summary.high])
    ranks = np.array([TAIL, 1 - TAIL])
    lows, near, highs = (summary.quantile(ranks + slack) for slack in (-TAIL / 3, 0, TAIL / 3))
    domain = roundest(lows, highs, near, summary.resolution)
    if domain[0] < domain[1]:
        return domain
    others = summary.part(summary.values != near[0]).quantile([0.25, 0.75])
    return np.array([min(others[0], near[0]), max(others[1], near[0])])


def frequent_support(
    scorer: Scorer, levels: Levels, genes: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """Return the published fitness of (alpha, w) pairs."""
    return scorer.frequent_support(_triangles(levels, genes, scorer.domains[owners]), owners)


def _triangles(levels: Levels, genes: np.ndarray, domains: np.ndarray) -> np.ndarray:
    return np.hstack([strong_triangles(_peaks(words, genes, domains)) for words in levels])


def _peaks(words: tuple[str, ...], genes: np.ndarray, domains: np.ndarray) -> np.ndarray:
    unit = HedgeAlgebra(*genes.T).peaks(words)
    return domains[..., :1] * (1 - unit) + domains[..., 1:] * unit


def _scout(scorer: Scorer, levels: Levels, owner: int) -> np.ndarray:
    """Return the best pair from each of some ever finer grids.

    The best pairs often lie in a sliver where several terms are only just frequent, which random
    pairs miss. So a cell is judged as if every term that is frequent at one corner were so at all.
    """
    cells, side, found = np.full((1, 2), BOUNDS[0]), BOUNDS[1] - BOUNDS[0], []
    for cuts in SCOUT_CUTS:
        side /= cuts
        grids = cells[:, None, None] + side * np.moveaxis(np.indices((cuts + 1,) * 2), 0, -1)
        genes = grids.reshape(-1, 2).clip(*BOUNDS)
        triangles = _triangles(levels, genes, scorer.domains[owner])
        supports = scorer.supports(triangles, np.full(len(genes), owner))
        found.append(genes[np.vecdot(supports, scorer.is_frequent(supports)).argmax()])
        supports = supports.reshape(*grids.shape[:3], -1)
        corners = np.stack([supports[:, i : i + cuts, j : j + cuts] for i, j in np.ndindex(2, 2)])
        highest = corners.max(axis=0) + side / 10  # a support can peak between the corners
        hopes = np.vecdot(corners, scorer.is_frequent(highest)).max(axis=0)
        cells = grids[:, :-1, :-1].reshape(-1, 2)[np.argsort(-hopes, None, "stable")[:SCOUT_CELLS]]
    return np.array(found)


def _fit(task: Task, levels: Levels) -> list[Fit]:
    settings, summaries = task.settings, list(task.history.values())
    domains = np.array([domain_of(summary, settings.domain) for summary in summaries])
    scorer = Scorer(summaries, settings.frequent + MARGIN, domains=domains)
    lower, upper = (np.full((len(summaries), 2), bound) for bound in BOUNDS)
    published = Problem(lambda *given: frequent_support(scorer, levels, *given), lower, upper)
    population = published.random(settings.population, task.rng)
    scouted = np.array([_scout(scorer, levels, owner) for owner in range(len(summaries))])
    population = np.hstack([scouted, population])[:, : settings.population]
    evolution = evolve(published, population, task.generations(GENERATIONS), task.rng)

    enough = evolution.fitness[:, -1, 0] * (1 - TIE)
    profiles = _profiles(task, domains)

    def tie_break(genes: np.ndarray, owners: np.ndarray) -> np.ndarray:
        scores = np.minimum(published.fitness(genes, owners) - enough[owners], 0)
        peaks = _peaks(levels[-1], genes, domains[owners])
        tied = scores == 0
        for owner in np.unique(owners[tied]):
            own = np.flatnonzero(tied & (owners == owner))
            scores[own] = _worth(scorer, owner, profiles[owner], peaks[own])
        return scores

    ties = Problem(tie_break, lower, upper)
    population = ties.random(TIE_POPULATION, task.rng)
    population[:, 0] = evolution.best
    best = evolve(ties, population, TIE_GENERATIONS, task.rng).best
    fits = []
    for owner, (genes, domain) in enumerate(zip(best, domains, strict=True)):
        peaks = [_peaks(words, genes, domain) for words in levels]
        if settings.domain == "robust":
            peaks = [_rounded(scorer, owner, exact) for exact in peaks]
        parameters = {"alpha": float(genes[0]), "w": float(genes[1]), "domain": domain.tolist()}
        words = Partition(terms_at(levels, peaks), parameters=parameters)
        fits.append(Fit(words, None, evolution.fitness[owner]))
    return fits


def _profiles(task: Task, domains: np.ndarray) -> list[Profile | None]:
    plain = {name: peaking_at(quantile_peaks(s, 4)) for name, s in task.history.items()}
    settings = task.settings
    dependence = Dependence(task.sample, task.settled | plain, settings.target, settings.weight)
    grids = (low + (high - low) * np.linspace(0, 1, 129) ** 2 for low, high in domains)
    return [dependence.profile(name, np.unique(g)) for name, g in zip(plain, grids, strict=True)]


def _worth(scorer: Scorer, owner: int, profile: Profile | None, peaks: np.ndarray) -> np.ndarray:
    shares = scorer.supports(strong_triangles(peaks), np.full(len(peaks), owner))
    ends = np.full((len(peaks), 1), np.inf)
    limits = np.stack(
        [np.hstack([-ends, peaks[:, :-1], ends]), np.hstack([-ends, peaks[:, 1:], ends])], -1
    )
    return np.maximum(total_worth(profile, shares, limits), 0)


def _rounded(scorer: Scorer, owner: int, peaks: np.ndarray) -> np.ndarray:
    """Return the roundest peaks nearby that keep the level's fitness."""
    gaps = np.diff(peaks)
    room = np.minimum(np.append(gaps, 0), np.append(0, gaps))
    for share in (2e-3, 2e-4, 2e-5):
        rounded = roundest(peaks - share * room, peaks + share * room, peaks, 0)
        both = strong_triangles(np.array([peaks, rounded]))
        before, after = scorer.frequent_support(both, np.full(2, owner))
        if after >= before * (1 - TIE):
            return rounded
    return peaks


def terms_at(levels: Levels, peaks: list[np.ndarray]) -> tuple[Term, ...]:
    """Return the named terms of some levels, given where each level's words peak."""
    several = len(levels) > 1
    return tuple(
        Term(algebra.plain_name(word, at if several else 2), points, level=at if several else None)
        for at, words in enumerate(levels)
        for word, points in zip(words, between(list(pairwise(peaks[at]))), strict=True)
    )
