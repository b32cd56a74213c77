"""Lateral tuning, Hong's genetic algorithm and the gap clusters."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from papers import twins
from papers.twins import repeatable, task_of, triangles_of
from pytest import approx

import hedgerow
from hedgerow.learning.methods import gap_clusters, hong, lateral

RNG = np.random.default_rng(0)
TABLE = {"narrow": RNG.beta(2, 5, 200), "wide": RNG.gamma(2, 30_000, 200)}
GROUPS = np.array([0.0, 1, 2, 20, 22, 50, 51, 55, 90, 91])


@repeatable
@given(st.lists(st.floats(-0.5, 0.5), min_size=2, max_size=9), st.floats(0.01, 1e5))
def test_laterals_closed_form_is_the_general_overlap(shifts, step):
    terms = [step * (at + shift + np.array([-1, 0, 1])) for at, shift in enumerate(shifts)]
    assert lateral.overlap(np.array(shifts)) == approx(twins.overlap([], terms), abs=1e-9)


def test_lateral_slides_whole_triangles_and_scores_all_columns_together():
    words = hedgerow.learn(TABLE, method="lateral", terms=5, generations=15, frequent=0.2)
    support = overlap = 0
    for name, rows in TABLE.items():
        terms, step = triangles_of(words[name]), np.ptp(rows) / 4
        shifts = (np.array(terms)[:, 1] - rows.min()) / step - np.arange(5)
        assert np.diff(terms) == approx(np.full((5, 2), step))
        assert np.abs(shifts).max() <= 0.5 + 1e-9
        assert twins.coverage(terms, rows.min(), rows.max()) == approx(1)
        support += sum(s for s in twins.supports(rows, terms) if s >= 0.2)
        overlap += twins.overlap(rows, terms)
    assert words.convergence["wide"][-1, 0] == approx(support / (overlap + 2))


def test_lateral_starts_with_the_uniform_partition_and_improves_on_it():
    rows = TABLE["wide"]
    peaks, step = np.linspace(rows.min(), rows.max(), 4, retstep=True)
    uniform = twins.fitness(rows, [(b - step, b, b + step) for b in peaks], peaks[[0, -1]])
    words = hedgerow.learn({"x": rows}, method="lateral", population=4)
    first, last = words.convergence["x"][[0, -1], 0]
    assert uniform - 1e-9 <= first < last <= 1 + 1e-9


def test_mma_gives_two_blends_the_minimum_and_the_maximum():
    first, second = np.array([[[[[0, 30], [100, 10]]]], [[[[20, 10], [80, 50]]]]], float)
    assert hong.mma(first, second)[0, 0].reshape(4, 4) == approx(
        np.array([[13, 17, 87, 36], [7, 23, 93, 24], [0, 10, 80, 10], [20, 30, 100, 50]])
    )


@pytest.mark.parametrize("name", TABLE)
def test_hong_evolves_isosceles_terms_that_pay_for_every_overlap(name):
    rows = TABLE[name]
    (fit,) = hong.fit(task_of(rows))
    terms, best = np.array(triangles_of(fit.partition)), fit.convergence[:, 0]
    assert terms[:, 1] - terms[:, 0] == approx(terms[:, 2] - terms[:, 1])
    assert (np.diff(terms[:, 1]) >= 0).all() and (np.diff(terms) > 0).all()
    slow = twins.fitness(rows, terms.tolist(), (rows.min(), rows.max()), all_pairs=True)
    assert best[-1] == approx(slow)
    assert (np.diff(best) >= 0).all() and best[0] < best[-1] <= 1


def clustered(*batches):
    memory = None
    for count in range(len(batches)):
        (fit,) = gap_clusters.fit(task_of(*batches[: count + 1], memory=memory))
        memory = fit.memory
    return fit


@pytest.mark.parametrize(
    ("later", "peaks", "reclusterings"),
    [
        ([], [0, 21, 52, 91], 0),
        ([[21, 25, 52], [-3, 95]], [-3, 22, 52, 95], 0),
        ([[300]], [0, 52, 90.5, 300], 1),
        ([[300], [54]], [0, 52.5, 90.5, 300], 1),
    ],
    ids=["first", "absorbed", "reclustered", "absorbed after that"],
)
def test_gap_clusters_absorb_or_cluster_again(later, peaks, reclusterings):
    fit = clustered(GROUPS, *later)
    assert [*fit.partition.points[:-1, 2], fit.partition.points[-1, 1]] == approx(peaks)
    assert fit.memory["reclusterings"] == reclusterings


@repeatable
@given(st.integers(0, 10**6))
def test_absorbing_gives_the_words_that_clustering_all_rows_would(seed):
    rng = np.random.default_rng(seed)
    batches = [rng.choice([0, 20, 40, 60], 12) + rng.normal(0, 3, 12) for _ in range(4)]
    at_once = clustered(np.concatenate(batches))
    assert clustered(*batches).partition.points == approx(at_once.partition.points)
