import numpy as np
import pytest
from papers import twins
from pytest import approx

from hedgerow.learning.cmeans import Clusters, settle
from hedgerow.model.summary import Summary


def test_one_step_worked_by_hand():
    centres, weights = settle([0, 1, 3, 4], [2, 1, 1, 1], [0.5, 3.5], steps=1)
    assert centres == approx([0.326841, 3.506053], abs=1e-6)
    assert weights == approx([2.98, 2.02])


@pytest.mark.parametrize("count", [2, 4, 7])
def test_steps_match_the_formulas(count):
    rng = np.random.default_rng(count)
    points, weights = rng.lognormal(size=60), rng.uniform(0.5, 9, 60)
    centres = start = np.linspace(0.1, 5, count)
    for _ in range(5):
        centres, masses = twins.cmeans_step(points, weights, centres)
    found = settle(points, weights, start, steps=5)
    assert found.centres == approx(centres)
    assert found.weights == approx(masses)


def test_a_point_on_a_centre_belongs_to_it_alone():
    centres, weights = settle([0, 5], [3, 7], [0, 5])
    assert centres == approx([0, 5])
    assert weights == approx([3, 7])


def test_a_single_pass_weighs_every_point_and_finds_the_groups():
    rng = np.random.default_rng(0)
    rows = rng.choice([0, 10, 30], 3000, p=[0.5, 0.3, 0.2]) + rng.normal(0, 0.5, 3000)
    first, *later = map(Summary.of, np.split(rows, 6))
    clusters = Clusters.of(first, 3)
    for chunks, chunk in enumerate(later, 2):
        clusters = clusters.absorb(chunk)
        assert clusters.weights.sum() == approx(500 * chunks)
    assert clusters.centres == approx([0, 10, 30], abs=0.1)
    assert clusters.weights / 3000 == approx([0.5, 0.3, 0.2], abs=0.03)


def test_tied_quantiles_still_give_different_centres():
    centres, _ = Clusters.of(Summary.of([0] * 90 + list(range(1, 11))), 4)
    assert np.diff(centres).min() > 1


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_centres_do_not_depend_on_the_unit(unit):
    rows = np.random.default_rng(0).gamma(2, size=300)
    plain, scaled = (Clusters.of(Summary.of(x), 4).centres for x in (rows, rows * unit))
    assert scaled / unit == approx(plain)
