"""Hong, Chen, Lee and Wu 2008: a genetic algorithm for each column (divide and conquer).

A term is an isosceles triangle, held as its centre and half-width, and every two terms pay for
their overlap. Parents are drawn by rank and crossed with max-min-arithmetical (MMA) crossover.
"""

import numpy as np

from hedgerow.learning.chc import Evolution, fittest
from hedgerow.learning.fitness import Scorer
from hedgerow.learning.naming import named
from hedgerow.learning.task import Fit, Task

CROSSOVER, MUTATION, BLEND = 0.8, 0.01, 0.35
"""The published rates, and the weight of one parent in max-min-arithmetical crossover."""
GENERATIONS = 125
"""About 10,000 evaluations of a column, for a population of 50."""


def fit(task: Task) -> list[Fit]:
    settings, rng, size = task.settings, task.rng, task.settings.population
    scorer = Scorer(list(task.history.values()), settings.frequent, settings.overlap, True)
    low, high = task.domains.T[:, :, None, None]
    shape = len(low), size, settings.terms

    def score(members: np.ndarray) -> np.ndarray:
        owners = np.repeat(np.arange(len(members)), members.shape[1])
        flat = triangles(members).reshape(len(owners), -1, 3)
        return scorer.fitness(flat, owners).reshape(members.shape[:2])

    centres, widths = rng.uniform(low, high, shape), rng.uniform(0, (high - low) / 2, shape)
    population = _by_centre(np.stack([centres, widths], axis=-1))
    population, scores = fittest(population, score(population), size)
    odds, history = np.linspace(1.25, 0.75, size) / size, [(population[:, 0], scores)]
    for _ in range(task.generations(GENERATIONS)):
        pairs = max(rng.binomial(size // 2, CROSSOVER), 1)
        mates = rng.choice(size, (2, pairs), p=odds)
        brood = mma(population[:, mates[0]], population[:, mates[1]])
        brood = brood.reshape(len(low), -1, settings.terms, 2)
        twins, twin_scores = fittest(
            brood.reshape(-1, 4, settings.terms, 2), score(brood).reshape(-1, 4), 2
        )
        members = [population, twins.reshape(len(low), -1, settings.terms, 2)]
        all_scores = [scores, twin_scores.reshape(len(low), -1)]
        if (mutating := rng.random(size) < MUTATION).any():
            members.append(_mutants(population[:, mutating], rng))
            all_scores.append(score(members[-1]))
        population, scores = fittest(np.hstack(members), np.hstack(all_scores), size)
        history.append((population[:, 0], scores))
    evolution = Evolution.of(history)
    shapes = [[(a, b, b, c) for a, b, c in column] for column in triangles(evolution.best).tolist()]
    return [Fit(named(s), None, trace) for s, trace in zip(shapes, evolution.fitness, strict=True)]


def triangles(members: np.ndarray) -> np.ndarray:
    return members[..., :1] + members[..., 1:] * [-1, 0, 1]


def mma(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the four candidates of each pair, along a new third axis."""
    blends = [share * first + (1 - share) * second for share in (BLEND, 1 - BLEND)]
    return np.stack([*blends, np.minimum(first, second), np.maximum(first, second)], axis=2)


def _mutants(members: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move one term's centre or half-width by up to that half-width."""
    column, member = np.indices(members.shape[:2])
    term, gene = (rng.integers(count, size=column.shape) for count in members.shape[2:])
    moves = members[column, member, term, 1] * rng.uniform(-1, 1, column.shape)
    members[column, member, term, gene] += moves
    return _by_centre(members)


def _by_centre(members: np.ndarray) -> np.ndarray:
    return np.take_along_axis(members, np.argsort(members[..., :1], axis=-2), axis=-2)
