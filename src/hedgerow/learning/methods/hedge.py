"""Tran and Nguyen 2018: words from a hedge algebra, at several granularities or in one partition.

Every level is a strong partition, so the published fitness is just the support of the frequent
terms, and each column is a problem of its own in two genes. That fitness is flat wherever all
terms are frequent, so a second search breaks its ties by the objective of `tuned`.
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
GENERATIONS = 120
TIE_POPULATION, TIE_GENERATIONS = 20, 10
TIE = 2e-4
"""Fitnesses within this share of the best are tied."""
TAIL = 0.025
"""The share of the rows that the robust domain leaves to each open shoulder."""
SINGLE_TERMS = {5: 1, 9: 2, 17: 3}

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
    peaks = (_peaks(words, genes, scorer.domains[owners]) for words in levels)
    return scorer.frequent_support(np.hstack([*map(strong_triangles, peaks)]), owners)


def _peaks(words: tuple[str, ...], genes: np.ndarray, domains: np.ndarray) -> np.ndarray:
    unit = HedgeAlgebra(*genes.T).peaks(words)
    return domains[..., :1] * (1 - unit) + domains[..., 1:] * unit


def _fit(task: Task, levels: Levels) -> list[Fit]:
    settings, summaries = task.settings, list(task.history.values())
    domains = np.array([domain_of(summary, settings.domain) for summary in summaries])
    scorer = Scorer(summaries, settings.frequent, domains=domains)
    lower, upper = (np.full((len(summaries), 2), bound) for bound in BOUNDS)
    published = Problem(lambda *given: frequent_support(scorer, levels, *given), lower, upper)
    population = published.random(settings.population, task.rng)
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
    return [
        Fit(_words(levels, genes, domain, settings.domain == "robust"), None, trace)
        for genes, domain, trace in zip(best, domains, evolution.fitness, strict=True)
    ]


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


def _words(levels: Levels, genes: np.ndarray, domain: np.ndarray, rounded: bool) -> Partition:
    terms = []
    for number, words in enumerate(levels):
        peaks = _peaks(words, genes, domain)
        if rounded:
            gaps = np.diff(peaks)
            slack = 0.002 * np.minimum(np.append(gaps, 0), np.append(0, gaps))
            peaks = roundest(peaks - slack, peaks + slack, peaks, 0)
        for word, points in zip(words, between(list(pairwise(peaks))), strict=True):
            if len(levels) > 1:
                terms.append(Term(algebra.plain_name(word, number), points, level=number))
            else:
                terms.append(Term(algebra.plain_name(word, 2), points))
    alpha, w = genes.tolist()
    return Partition(tuple(terms), parameters={"alpha": alpha, "w": w, "domain": domain.tolist()})
