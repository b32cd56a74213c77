import numpy as np
import pytest
from pytest import approx

from hedgerow.learning.chc import ESHELMAN, HUO, Problem, evolve, pcblx

variants = pytest.mark.parametrize("variant", [HUO, ESHELMAN], ids=["huo", "eshelman"])


def bowls(optima, **options):
    optima = np.array(optima, float)
    return Problem(
        lambda genes, owners: -((genes - optima[owners]) ** 2).sum(axis=1),
        np.full(optima.shape, -5.0),
        np.full(optima.shape, 5.0),
        **options,
    )


def search(problem, generations, variant=ESHELMAN, size=30, seed=0):
    rng = np.random.default_rng(seed)
    return evolve(problem, problem.random(size, rng), generations, rng, variant)


def test_pcblx_is_uniform_around_the_parent_within_the_bounds():
    parents, partners = (np.tile(genes, (20_000, 1)) for genes in ([5.0, 1, 9, 3], [7.0, 4, 5, 3]))
    children = pcblx(parents, partners, np.zeros(4), np.full(4, 10), np.random.default_rng(0))
    # Clipping after the draw would pile the second and third genes up on a bound.
    expected = [[3, 0, 5, 3], [4, 1, 6.25, 3], [5, 2, 7.5, 3], [7, 4, 10, 3]]
    assert np.quantile(children, [0, 0.25, 0.5, 1], axis=0) == approx(np.array(expected), abs=0.06)


@variants
def test_problems_side_by_side_each_reach_their_own_optimum(variant):
    evolution = search(bowls([[1, -2, 3], [-4, 0, 9]], bits=12), 250, variant)
    assert evolution.best == approx(np.array([[1, -2, 3], [-4, 0, 5]]), abs=0.03)
    assert (np.diff(evolution.fitness[:, :, 0]) >= 0).all()


def test_it_finds_the_best_of_a_hundred_peaks():
    def rastrigin(genes, _):
        return (10 * np.cos(2 * np.pi * genes) - genes**2).sum(axis=1)

    problem = Problem(rastrigin, np.full((5, 2), -5.0), np.full((5, 2), 5.0))
    assert search(problem, 200, size=50).best == approx(np.zeros((5, 2)), abs=0.01)


@variants
def test_clones_do_not_mate_and_restart_once_the_threshold_is_spent(variant):
    clones = np.full((1, 10, 2), 4.0)
    evolution = evolve(bowls([[0, 0]]), clones, 11, np.random.default_rng(0), variant)
    assert (evolution.fitness[0, :11] == -32).all()
    assert evolution.fitness[0, 11, 0] > -32


def test_a_restart_keeps_the_best_and_flips_35_percent_of_the_bits():
    scored = []

    def fewest_ones(genes, _):
        scored.append(genes)
        return -genes.sum(axis=1)

    problem = Problem(fewest_ones, np.zeros((1, 8)), np.full((1, 8), 255.0), bits=8)
    evolution = evolve(problem, np.zeros((1, 200, 8)), 11, np.random.default_rng(0), HUO)
    assert [len(genes) for genes in scored] == [200, 199]
    assert np.unpackbits(scored[1].round().astype(np.uint8)).mean() == approx(0.35, abs=0.02)
    assert not evolution.best.any()


@variants
def test_only_repaired_children_within_the_bounds_are_scored(variant):
    scored = []

    def fitness(genes, _):
        scored.append(genes)
        return genes[:, 0] - genes[:, 1]

    problem = Problem(fitness, np.zeros((2, 3)), np.ones((2, 3)), 6, lambda genes: np.sort(genes))
    search(problem, 80, variant, size=7)
    children = np.vstack(scored[1:])
    assert (np.diff(children) >= 0).all()
    assert children.min() >= 0 and children.max() <= 1


def test_records_are_the_chain_of_improvements():
    problem = bowls([[1, 2]])
    evolution = search(problem, 40)
    records = evolution.records(0)
    scores = problem.fitness(records, np.zeros(len(records), int))
    assert scores.tolist() == sorted(set(evolution.fitness[0, :, 0]))
    assert 1 < len(records) < 41
