"""Real-coded CHC (Eshelman 1991), as Huo 2017 sets it out. It knows nothing of fuzziness.

Each generation shuffles and pairs the population, crosses the pairs that differ enough (incest
prevention) with PCBLX, and keeps the best of parents and children. There is no mutation: when
the population has converged, it restarts around its best member.

Independent problems, one a column, run side by side along the first axis of every array.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Fitness = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Score chromosomes (some by genes), given the problem that each belongs to."""


@dataclass(frozen=True)
class Problem:
    """What to maximise, and over which genes (problems by genes)."""

    fitness: Fitness
    lower: np.ndarray
    upper: np.ndarray
    bits: np.ndarray | int = 30
    """Each problem's bits a gene, for the Hamming distance and the restart."""
    repair: Callable[[np.ndarray], np.ndarray] = np.asarray

    def score(self, population: np.ndarray) -> np.ndarray:
        """Score whole populations."""
        problems, size, genes = population.shape
        owners = np.repeat(np.arange(problems), size)
        return self.fitness(population.reshape(-1, genes), owners).reshape(problems, size)

    def random(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Draw populations uniformly within the bounds."""
        shape = len(self.lower), size, self.lower.shape[1]
        return rng.uniform(self.lower[:, None], self.upper[:, None], shape)


class Variant(NamedTuple):
    """The points on which published descriptions of CHC differ."""

    gray: bool
    flip: float
    """The share of the best member's bits that a restart flips. One half is a random restart."""
    needs_survivor: bool
    """Whether the incest threshold falls when no child survives, or only when none is born."""


HUO = Variant(gray=False, flip=0.35, needs_survivor=False)
ESHELMAN = Variant(gray=True, flip=0.5, needs_survivor=True)


class Evolution(NamedTuple):
    """A finished search. Generation 0 is the start population."""

    champions: np.ndarray
    """Problems by generations by genes: the best chromosome of each."""
    fitness: np.ndarray
    """Problems by generations by two: the best fitness and the mean."""

    @property
    def best(self) -> np.ndarray:
        return self.champions[:, -1]

    def records(self, problem: int) -> np.ndarray:
        """Return the chromosomes that each beat all before them, the best last."""
        best = self.fitness[problem, :, 0]
        return self.champions[problem, np.diff(best, prepend=-np.inf) > 0]

    @classmethod
    def of(cls, generations: list[tuple[np.ndarray, np.ndarray]]) -> "Evolution":
        """Gather each generation's champions and scores."""
        champions, scores = (np.stack(part, axis=1) for part in zip(*generations, strict=True))
        return cls(champions, np.stack([scores.max(axis=2), scores.mean(axis=2)], axis=2))


def fittest(population: np.ndarray, scores: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Keep the best of each population, best first. Earlier members win ties."""
    order = np.argsort(-scores, axis=1, kind="stable")[:, :size]
    problems = np.arange(len(scores))[:, None]
    return population[problems, order], scores[problems, order]


def evolve(
    problem: Problem,
    population: np.ndarray,
    generations: int,
    rng: np.random.Generator,
    variant: Variant = ESHELMAN,
) -> Evolution:
    """Run CHC from start populations (problems by members by genes)."""
    n_problems, size, n_genes = population.shape
    code = _Code(problem, variant.gray)
    first_threshold = (problem.upper > problem.lower).sum(axis=1) * code.bits / 4
    stalls = np.zeros(n_problems, int)
    population, scores = fittest(population, problem.score(population), size)
    history = [(population[:, 0].copy(), scores)]
    for _ in range(generations):
        mates = rng.permutation(size)[: size - size % 2].reshape(2, -1)
        codes = code.encode(population)
        distance = np.bitwise_count(codes[:, mates[0]] ^ codes[:, mates[1]]).sum(axis=2)
        owners, pairs = np.nonzero(distance / 2 > (first_threshold * (1 - stalls / 10))[:, None])
        fertile = np.zeros(n_problems, bool)
        if len(owners):
            owners, slots = np.tile(owners, 2), mates[:, pairs].ravel()
            parents = population[owners, slots]
            partners = np.roll(parents, len(pairs), axis=0)
            born = pcblx(parents, partners, problem.lower[owners], problem.upper[owners], rng)
            children, child_scores = np.empty_like(population), np.full_like(scores, -np.inf)
            children[owners, slots] = born = problem.repair(born)
            child_scores[owners, slots] = problem.fitness(born, owners)
            fertile = child_scores.max(axis=1) > (
                scores[:, -1] if variant.needs_survivor else -np.inf
            )
            population, scores = fittest(
                np.hstack([population, children]), np.hstack([scores, child_scores]), size
            )
        stalls += ~fertile  # each stall lowers the threshold by a tenth of its first value
        if len(spent := np.flatnonzero(stalls > 10)):
            owners = np.repeat(spent, size - 1)
            fresh = problem.repair(code.scrambled(population[:, :1], owners, variant.flip, rng))
            population, scores, stalls[spent] = population.copy(), scores.copy(), 0
            population[spent, 1:] = fresh.reshape(len(spent), -1, n_genes)
            scores[spent, 1:] = problem.fitness(fresh, owners).reshape(len(spent), -1)
            population, scores = fittest(population, scores, size)
        history.append((population[:, 0].copy(), scores))
    return Evolution.of(history)


def pcblx(
    parents: np.ndarray,
    partners: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw each gene around its parent's, as far away as the partner's is (alpha = 1)."""
    reach = np.abs(parents - partners)
    low, high = np.maximum(lower, parents - reach), np.minimum(upper, parents + reach)
    return low + (high - low) * rng.random(parents.shape)


class _Code:
    """Genes as bit strings that span their bounds."""

    def __init__(self, problem: Problem, gray: bool):
        self.gray, self.bits = gray, np.broadcast_to(problem.bits, len(problem.lower))
        self.lower, self.span = problem.lower[:, None], (problem.upper - problem.lower)[:, None]
        self.top = (2.0**self.bits - 1)[:, None, None]
        self.scale = self.top / np.where(self.span > 0, self.span, np.inf)

    def encode(self, population: np.ndarray) -> np.ndarray:
        codes = ((population - self.lower) * self.scale + 0.5).astype(np.uint32)
        return codes ^ (codes >> 1) if self.gray else codes

    def scrambled(
        self, best: np.ndarray, owners: np.ndarray, flip: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Return, for each owner, its best chromosome with a share of the bits flipped."""
        codes = self.encode(best)[owners, 0]
        flips = rng.random((*codes.shape, 32), np.float32) < flip
        codes ^= np.packbits(flips, axis=2).view("<u4")[..., 0] & self.top[owners, 0].astype("u4")
        for shift in (1, 2, 4, 8, 16) if self.gray else ():
            codes ^= codes >> shift
        return self.lower[owners, 0] + codes / self.top[owners, 0] * self.span[owners, 0]
