from functools import reduce

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.learning.fingerprint import Fingerprint, row_hashes
from hedgerow.learning.survey import SAMPLE_ROWS, Survey
from hedgerow.model.summary import CAPACITY, Summary

cells = st.lists(st.one_of(st.integers(-5, 5).map(float), st.just(np.nan)), max_size=30)


@given(cells, cells)
def test_merging_is_exact_while_values_fit(one, other):
    merged, whole = Summary.of(one).merge(Summary.of(other)), Summary.of(other + one)
    for name in ("values", "counts", "known", "missing", "distinct"):
        np.testing.assert_array_equal(getattr(merged, name), getattr(whole, name))


@pytest.mark.parametrize("order", ["shuffled", "sorted"])
def test_a_capped_summary_keeps_ranks_ends_and_spikes(order):
    rng = np.random.default_rng(0)
    values = np.where(rng.random(400_000) < 0.2, 3.0, rng.lognormal(size=400_000))
    values = np.sort(values) if order == "sorted" else values
    summary = reduce(Summary.merge, map(Summary.of, np.array_split(values, 100)))
    assert len(summary.values) <= CAPACITY and summary.counts.sum() == len(values)
    assert (summary.low, summary.high) == (values.min(), values.max())
    assert summary.counts[summary.values == 3] == pytest.approx((values == 3).sum(), rel=0.01)
    limits = np.quantile(values, np.linspace(0, 1, 200))
    exact = np.searchsorted(np.sort(values), limits, "right") / len(values)
    assert np.abs(summary.up_to(limits) - exact).max() < 0.002


def test_weights_count_like_repeated_rows():
    weighted = Summary.of([3, 1, np.nan, 2], np.array([2.0, 3, 5, 0]))
    assert (weighted.values.tolist(), weighted.counts.tolist()) == ([1, 3], [3, 2])


def test_merged_samples_are_fair_to_every_part():
    parts = [pl.DataFrame({"part": [float(k)] * rows}) for k, rows in enumerate([5000, 45_000])]
    survey = reduce(Survey.merge, (Survey.of(part, [k]) for k, part in enumerate(parts)))
    assert survey.sample.frame.height == SAMPLE_ROWS
    assert survey.sample.frame["part"].mean() == pytest.approx(0.9, abs=0.01)


def test_a_fingerprint_follows_the_rows_and_not_the_cuts(weather):
    def fingerprint(frame):
        return Fingerprint.of(row_hashes(frame))

    whole = fingerprint(weather)
    assert reduce(Fingerprint.then, map(fingerprint, weather.iter_slices(7000))) == whole
    assert fingerprint(weather.select(weather.columns[::-1])) == whole
    assert fingerprint(weather.reverse()) != whole
    assert fingerprint(weather.with_columns(-pl.col("temp"))) != whole
