"""Alcala-Fdez, Alcala, Gacto and Herrera 2009: lateral tuning with 2-tuples.

Each triangle of a uniform partition slides by up to half a step. One chromosome holds the shifts
of all columns. Such shifts open no gap, and their overlap factor has a closed form.
"""

import numpy as np

from hedgerow.learning.chc import Problem, evolve
from hedgerow.learning.fitness import Scorer
from hedgerow.learning.naming import named
from hedgerow.learning.task import Fit, Task

GENERATIONS = 200
"""At most the published 10,000 evaluations, for a population of 50."""


def overlap(shifts: np.ndarray) -> np.ndarray:
    """Return the overlap factor of the shifts, in steps, along the last axis."""
    return np.maximum(-np.diff(shifts), 0).sum(axis=-1)


def fit(task: Task) -> list[Fit]:
    terms, domains = task.settings.terms, task.domains
    scorer = Scorer(list(task.history.values()), task.settings.frequent)
    low, step = domains[:, :1, None], np.diff(domains)[:, :, None] / (terms - 1)

    def triangles(shifts: np.ndarray) -> np.ndarray:
        return low + step * ((np.arange(terms) + shifts)[..., None] + [-1, 0, 1])

    def fitness(genes: np.ndarray, _: np.ndarray) -> np.ndarray:
        shifts = genes.reshape(len(genes), len(domains), terms)
        owners = np.tile(np.arange(len(domains)), len(genes))
        support = scorer.frequent_support(triangles(shifts).reshape(-1, terms, 3), owners)
        return support.reshape(len(genes), -1).sum(axis=1) / (overlap(shifts) + 1).sum(axis=1)

    bound = np.full((1, len(domains) * terms), 0.5)
    problem = Problem(fitness, -bound, bound)
    population = problem.random(task.settings.population, task.rng)
    population[0, 0] = 0
    evolution = evolve(problem, population, task.generations(GENERATIONS), task.rng)
    best = triangles(evolution.best.reshape(len(domains), terms)).tolist()
    shapes = [[(a, b, b, c) for a, b, c in column] for column in best]
    return [Fit(named(column), None, evolution.fitness[0]) for column in shapes]
