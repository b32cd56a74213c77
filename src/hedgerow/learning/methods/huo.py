"""Huo, Qu and Zhang 2017: Inc-CHC, and the two batch methods that the paper sets against it.

A chromosome of k terms has 3k - 4 genes: the first term's right foot, three for each inner
triangle, and the last term's left foot. The outer terms peak at the ends of the domain.
"""

from collections.abc import Sequence

import numpy as np

from hedgerow.learning.chc import HUO, Evolution, Problem, evolve
from hedgerow.learning.cmeans import Clusters
from hedgerow.learning.fitness import Scorer
from hedgerow.learning.naming import named
from hedgerow.learning.task import Fit, Task
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition

GENERATIONS = 500
"""As in the paper."""


def inc_chc(task: Task) -> list[Fit]:
    """Phase 1 for a new column, and phase 2, which scores the new rows alone, for a known one.

    The paper stops at one update. For any number, each run adds its records to the archive, which
    keeps the latest half population of them.
    """
    size, domains = task.settings.population, task.domains
    clusters, archives = [], []
    for name, batch in task.batch.items():
        if memory := task.memory.get(name):
            carried = Clusters(np.array(memory["centres"]), np.array(memory["weights"]))
            clusters.append(carried.absorb(batch))
        else:
            clusters.append(Clusters.of(task.history[name], task.settings.terms))
        archives.append(memory["archive"] if memory else [])
    population = start_population(_inner_peaks(clusters, size), domains, task.rng)
    for members, archive, domain in zip(population, archives, domains, strict=True):
        if archive:
            members[: len(archive)] = np.clip(archive[::-1], *domain)
    rows = [task.batch[n] if n in task.memory else task.history[n] for n in task.history]
    evolution = _search(task, rows, population)
    fits = _fits(task, evolution)
    for at, (centres, weights) in enumerate(clusters):
        records = evolution.records(at).tolist()
        archive = [genes for genes in archives[at] if genes not in records] + records
        memory = {"centres": centres.tolist(), "weights": weights.tolist()}
        fits[at] = fits[at]._replace(memory=memory | {"archive": archive[-(size // 2) :]})
    return fits


def batch_fcm_chc(task: Task) -> list[Fit]:
    """B-FCM-CHC: phase 1 on all rows."""
    clusters = [Clusters.of(summary, task.settings.terms) for summary in task.history.values()]
    return _batch(task, _inner_peaks(clusters, task.settings.population))


def batch_chc(task: Task) -> list[Fit]:
    """B-CHC: phase 1 on all rows, from random peaks."""
    low, high = task.domains.T[:, :, None, None]
    shape = len(low), task.settings.population, task.settings.terms - 2
    return _batch(task, np.sort(task.rng.uniform(low, high, shape), axis=2))


def _batch(task: Task, peaks: np.ndarray) -> list[Fit]:
    population = start_population(peaks, task.domains, task.rng)
    return _fits(task, _search(task, list(task.history.values()), population))


def _inner_peaks(clusters: Sequence[Clusters], size: int) -> np.ndarray:
    return np.repeat(np.array([centres[1:-1] for centres, _ in clusters])[:, None], size, axis=1)


def start_population(
    inner_peaks: np.ndarray, domains: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw feet around given peaks (columns by members by k - 2), each in order with the last."""
    columns, size, inner = inner_peaks.shape
    terms = np.empty((columns, size, inner + 2, 3))
    terms[:, :, 0], terms[:, :, -1] = domains.T[:, :, None, None]
    terms[:, :, 1:-1, 1] = np.clip(inner_peaks, *domains.T[:, :, None, None])
    feet, peaks, toes = np.moveaxis(terms, (3, 2), (0, 1))
    for i in range(1, inner + 2):
        feet[i] = rng.uniform(feet[i - 1], peaks[i])
    for i in range(inner, -1, -1):
        toes[i] = rng.uniform(peaks[i], toes[i + 1])
    return terms.reshape(columns, size, -1)[:, :, 2:-2]


def repair(genes: np.ndarray) -> np.ndarray:
    """Sort each inner triangle, and exchange neighbouring peaks until they too are in order."""
    inner = np.sort(genes[:, 1:-1].reshape(len(genes), -1, 3), axis=2)
    while (inner[:, :-1, 1] > inner[:, 1:, 1]).any():
        for i in range(inner.shape[1] - 1):
            inner[:, i : i + 2, 1].sort(axis=1)
            inner.sort(axis=2)
    return np.hstack([genes[:, :1], inner.reshape(len(genes), -1), genes[:, -1:]])


def triangles(genes: np.ndarray, domains: np.ndarray) -> np.ndarray:
    """Decode chromosomes, each with its own domain."""
    low, high = domains[:, :1], domains[:, 1:]
    return np.hstack([low, low, genes, high, high]).reshape(len(genes), -1, 3)


def _search(task: Task, rows: Sequence[Summary], population: np.ndarray) -> Evolution:
    settings, domains = task.settings, task.domains
    scorer = Scorer(rows, settings.frequent, settings.overlap, domains=domains)
    lower, upper = np.repeat(domains.T[:, :, None], population.shape[2], axis=2)
    # The paper's genes are whole numbers, with as many bits as the greatest needs.
    steps = [
        (s.high - s.low) / s.resolution if s.resolution else 1e6 for s in task.history.values()
    ]
    problem = Problem(
        lambda genes, owners: scorer.fitness(triangles(genes, domains[owners]), owners),
        lower,
        upper,
        bits=np.clip(np.ceil(np.log2(np.add(steps, 1))), 4, 30),
        repair=repair,
    )
    return evolve(problem, population, task.generations(GENERATIONS), task.rng, HUO)


def _fits(task: Task, evolution: Evolution) -> list[Fit]:
    best = triangles(evolution.best, task.domains)
    return [Fit(_words(t), None, trace) for t, trace in zip(best, evolution.fitness, strict=True)]


def _words(terms: np.ndarray) -> Partition:
    """A value outside the domain counts as the nearest end, so the outer terms are shoulders."""
    points = terms[:, [0, 1, 1, 2]]
    points[0, :2], points[-1, 2:] = -np.inf, np.inf
    return named([tuple(term) for term in points.tolist()])
