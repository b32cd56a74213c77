import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from papers import twins
from papers.twins import ONE, repeatable
from pytest import approx

from hedgerow.learning.fitness import OVERLAPS, Scorer, strong_triangles
from hedgerow.learning.methods import huo
from hedgerow.model.summary import Summary

DOMAIN = np.array([[0.0, 12.0]])
# Halves make rows, feet and peaks coincide often, which is where the edge cases are.
places = st.integers(0, 24).map(lambda half: half / 2)
rows = st.lists(places, min_size=1, max_size=20)
chromosomes = st.integers(2, 6).flatmap(lambda k: st.tuples(*[places] * (3 * k - 4)))
thresholds = st.sampled_from([0, 0.1, 0.3])


def decoded(genes):
    return huo.triangles(huo.repair(np.array([genes], float)), DOMAIN)


def scorer(values, threshold=0.1, *reading):
    return Scorer([Summary.of(values)], threshold, *reading, domains=DOMAIN)


@pytest.mark.parametrize(
    ("genes", "twelfths", "reach", "intersection"),
    [
        ((4, 0, 4, 8, 4, 8, 12, 8), (2, 4, 4, 2), 1, 1),
        ((6, 0, 4, 8, 4, 8, 12, 8), (3, 4, 4, 2), 13 / 18, 13 / 18),
        ((6, 2, 6, 12, 0, 6, 8, 6), (3, 5, 4, 3), 5 / 8, 5 / 4),
        ((12, 0, 6, 6, 6, 6, 12, 0), (6, 3, 3, 6), 1 / 2, 3 / 2),
    ],
)
def test_worked_values(genes, twelfths, reach, intersection):
    odd, terms = [1, 3, 5, 7, 9, 11], decoded(genes)
    assert scorer(odd).supports(terms, ONE)[0] * 12 == approx(twelfths)
    assert scorer(odd, 0.1, "reach").fitness(terms, ONE) == approx([reach])
    assert scorer(odd, 0.1, "intersection").fitness(terms, ONE) == approx([intersection])


@repeatable
@given(rows, chromosomes, thresholds, st.sampled_from(OVERLAPS), st.booleans())
def test_the_kernels_match_the_formulas(values, genes, threshold, reading, all_pairs):
    fast, terms = scorer(values, threshold, reading, all_pairs), decoded(genes)
    plain = terms[0].tolist()
    assert fast.supports(terms, ONE)[0] == approx(twins.supports(values, plain))
    slow = twins.fitness(values, plain, (0, 12), threshold, reading=reading, all_pairs=all_pairs)
    assert fast.fitness(terms, ONE) == approx([slow])


@pytest.mark.parametrize("terms", [2, 3, 4, 6])
@pytest.mark.parametrize("all_pairs", [False, True])
@pytest.mark.parametrize("values", [range(13), [0] * 9 + [5], [4, 4, 4, 8], [12]], ids=str)
def test_fitness_is_at_most_1_under_reach(terms, all_pairs, values):
    rng = np.random.default_rng(terms)
    shape = 20_000, 3 * terms - 4
    genes = np.vstack([rng.uniform(0, 12, shape), rng.choice([0.0, 4, 8, 12], shape)])
    owners = np.zeros(len(genes), int)
    shapes = huo.triangles(huo.repair(genes), DOMAIN[owners])
    scores = scorer(list(values), 0, "reach", all_pairs).fitness(shapes, owners)
    assert 0.4 < scores.max() <= 1 + 1e-9


def test_upright_edges_on_a_tied_value_do_not_count_it_twice_for_free():
    both_hold_zero = decoded((0, 0, 0, 12, 0))
    assert scorer([0] * 9 + [12]).fitness(both_hold_zero, ONE) == approx([1.9 / 2])


@repeatable
@given(rows, st.lists(places, min_size=2, max_size=6, unique=True))
def test_every_strong_partition_of_frequent_terms_scores_1(values, peaks):
    terms = strong_triangles(np.sort([peaks]))
    assert scorer(values, 0).fitness(terms, ONE) == approx([1])


def test_a_support_at_the_threshold_counts_and_one_below_does_not():
    terms, values = strong_triangles(np.array([[0.0, 12]])), [0] * 9 + [12]
    assert scorer(values, 0.1).fitness(terms, ONE) == approx([1])
    assert scorer(values, 0.11).fitness(terms, ONE) == approx([0.9])


def test_trapezoids_overlap_by_their_slopes():
    shapes = np.array([[[0, 0, 3, 9], [5, 7, 12, 12]]], float)
    assert scorer([1]).suitability(shapes, ONE) == approx([(9 - 5) / 2 - 1 + 1])


def test_each_set_is_scored_on_its_own_column():
    columns = [[1, 2, 3], [-40, -5, 0, 7, 7, 30]]
    terms = [[-50, -10, 4], [0, 2, 20]]
    found = Scorer([*map(Summary.of, columns)], 0.1).fitness(
        np.array([terms, terms], float), np.array([1, 0])
    )
    assert found == approx([twins.fitness(x, terms, (min(x), max(x))) for x in columns[::-1]])
