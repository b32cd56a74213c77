import json
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from papers import twins
from papers.twins import repeatable, task_of, triangles_of
from pytest import approx

import hedgerow
from hedgerow.learning.cmeans import Clusters
from hedgerow.learning.methods import huo
from hedgerow.model.summary import Summary

DOMAIN = np.array([[0.0, 100.0]])


def batch(seed, low=0, high=100):
    return np.append(np.random.default_rng(seed).integers(low, high, 300), [low, high]) * 1.0


def inc_chc(*batches, memory=None, **options):
    (fit,) = huo.inc_chc(task_of(*batches, memory=memory, **{"generations": 60} | options))
    return fit._replace(memory=json.loads(json.dumps(fit.memory)))


def score(genes, rows):
    return twins.fitness(rows, huo.triangles(np.array([genes]), DOMAIN)[0].tolist(), (0, 100))


def test_a_chromosome_of_four_terms_has_eight_genes():
    terms = huo.triangles(np.array([[30, 10, 35, 60, 40, 65, 90, 70]]), DOMAIN)
    assert terms[0].tolist() == [[0, 0, 30], [10, 35, 60], [40, 65, 90], [70, 100, 100]]


@pytest.mark.parametrize("peaks", [[], [50], [20, 70], [10, 20, 30, 90]], ids=str)
def test_the_start_population_has_the_given_peaks_and_ordered_feet(peaks):
    inner = np.tile(np.array(peaks, float), (1, 500, 1))
    genes = huo.start_population(inner, DOMAIN, np.random.default_rng(0))[0]
    terms = huo.triangles(genes, DOMAIN.repeat(500, axis=0))
    assert (terms[:, :, 1] == [0, *peaks, 100]).all()
    assert (np.diff(terms, axis=1) >= 0).all() and (np.diff(terms, axis=2) >= 0).all()
    assert terms[:, 1, 0].mean() == approx([*peaks, 100][0] / 2, rel=0.1)


def test_repair_exchanges_peaks_and_leaves_the_outer_genes():
    mended = huo.repair(np.array([[9.0, 8, 5, 7, 3, 1, 4, 0]]))
    assert mended.tolist() == [[9, 3, 4, 8, 1, 5, 7, 0]]


@repeatable
@given(st.integers(0, 5).flatmap(lambda inner: st.tuples(*[st.integers(0, 9)] * (3 * inner + 2))))
def test_repair_matches_the_papers_steps(genes):
    terms = [sorted(genes[at : at + 3]) for at in range(1, len(genes) - 1, 3)]
    while [term[1] for term in terms] != sorted(term[1] for term in terms):
        for left, right in pairwise(terms):
            if left[1] > right[1]:
                left[1], right[1] = right[1], left[1]
                left.sort()
                right.sort()
    expected = [genes[0], *(gene for term in terms for gene in term), genes[-1]]
    assert huo.repair(np.array([genes], float)).tolist() == [expected]


@pytest.mark.parametrize("method", [huo.batch_chc, huo.batch_fcm_chc, huo.inc_chc])
def test_the_search_nears_the_bound_and_returns_its_best(method):
    rows = batch(0)
    (fit,) = method(task_of(rows))
    best = fit.convergence[-1, 0]
    assert 0.9 < best <= 1 + 1e-9
    assert twins.fitness(rows, triangles_of(fit.partition, 0, 100), (0, 100)) == approx(best)


def test_only_the_intersection_reading_passes_1():
    (fit,) = huo.batch_fcm_chc(task_of(batch(0), overlap="intersection"))
    assert fit.convergence[-1, 0] > 1.1


def test_phase_1_starts_from_the_inner_centres():
    fit = inc_chc(batch(0), generations=0)
    assert fit.partition.points[1:-1, 1] == approx(
        Clusters.of(Summary.of(batch(0)), 4).centres[1:3]
    )


@pytest.mark.parametrize("population", [6, 200])
def test_phase_1_archives_the_latest_records(population):
    fit = inc_chc(batch(0), population=population)
    records = sorted(set(fit.convergence[:, 0]))[-population // 2 :]
    assert [score(genes, batch(0)) for genes in fit.memory["archive"]] == approx(records)


def test_phase_2_starts_from_the_archive():
    first = inc_chc(batch(0), generations=300)
    warm = inc_chc(batch(0), batch(1), memory=first.memory, generations=0)
    cold = inc_chc(batch(0), batch(1), memory=first.memory | {"archive": []}, generations=0)
    assert warm.convergence[0, 0] == approx(
        max(score(g, batch(1)) for g in first.memory["archive"])
    )
    assert warm.convergence[0, 0] > cold.convergence[0, 0] + 0.1


def test_every_batch_carries_the_centres_and_is_scored_alone():
    batches = [batch(0), batch(1, 0, 30), batch(2, 60, 150), batch(3, -50, 20), np.array([7.0])]
    fit, clusters = inc_chc(batches[0]), Clusters.of(Summary.of(batches[0]), 4)
    for count, rows in enumerate(batches[1:], 2):
        fit = inc_chc(*batches[:count], memory=fit.memory)
        seen, clusters = np.concatenate(batches[:count]), clusters.absorb(Summary.of(rows))
        domain = seen.min(), seen.max()
        terms = triangles_of(fit.partition, *domain)
        assert fit.memory["centres"] == approx(clusters.centres)
        assert sum(fit.memory["weights"]) == approx(len(seen))
        assert fit.convergence[-1, 0] == approx(twins.fitness(rows, terms, domain))
        assert fit.convergence[-1, 0] != approx(twins.fitness(seen, terms, domain))
        assert fit.memory["archive"][-1] == np.ravel(terms)[2:-2].tolist()
        assert len(fit.memory["archive"]) <= 25


def test_a_saved_tracker_carries_on_as_an_unsaved_one(tmp_path):
    kept = hedgerow.Tracker(method="inc-chc", generations=30)
    kept.update({"x": batch(0), "y": batch(1)})
    kept.save(tmp_path / "state")
    loaded = hedgerow.Tracker.load(tmp_path / "state")
    before = kept.words.to_dict()
    for tracker in (kept, loaded):
        tracker.update({"x": batch(2, 0, 40)})
        tracker.update({"x": batch(3), "y": batch(4, 50, 200)})
    assert loaded.words.to_dict() == kept.words.to_dict() != before
