from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from tabletop import noise

import hedgerow
from hedgerow.learning.dependence import Dependence
from hedgerow.learning.methods import tuned
from hedgerow.learning.naming import scale
from hedgerow.learning.ramps import Ramps
from hedgerow.learning.survey import Survey
from hedgerow.model.membership import degrees_of
from hedgerow.model.summary import Summary


def degrees(words, table, column):
    return degrees_of(table[column].cast(float).to_numpy(), words[column].points, np.float64)


def information(words, table):
    each = [degrees(words, table, name) for name, p in words.columns.items() if not p.crisp]
    return np.mean([twins.mutual_information(*pair) for pair in combinations(each, 2)])


def test_a_spike_gets_its_own_word():
    words = hedgerow.learn({"x": [0] * 45 + [2, 3, 8, 20, 60]}, terms=3)
    assert words["x"].names == ["zero", "low", "high"]
    assert words.degrees({"x": [0, 2, 60]}).rows() == [(1, 0, 0), (0, 1, 0), (0, 0, 1)]


@pytest.mark.parametrize(
    ("spike", "names"),
    [
        (-200, ["-200", "low", "medium-low", "medium-high", "high"]),
        (-50, ["-50", "low", "medium-low", "medium-high", "high"]),
        (99, ["low", "medium-low", "medium-high", "high", "99"]),
    ],
)
def test_a_spike_that_lies_apart_is_a_code(spike, names):
    values = np.append(np.random.default_rng(0).normal(40, 9, 700), [spike] * 300)
    words = hedgerow.learn({"x": values})
    assert words["x"].names == names
    assert words.degrees({"x": values})[f"x is {spike}"].to_list() == [0] * 700 + [1] * 300


def test_the_usual_amount_divides_the_scale():
    hours = np.append(np.random.default_rng(0).integers(1, 70, 500), [40] * 500)
    assert hedgerow.learn({"x": hours}, terms=3)["x"].names == ["low", "40", "high"]


def test_two_thin_tails_both_leave_the_spike():
    values = np.concatenate([np.zeros(1880), np.arange(-60, 0), np.arange(1, 61)])
    assert hedgerow.learn({"x": values})["x"].names == ["negative", "zero", "positive"]


def test_zero_in_the_middle(census):
    assert hedgerow.learn(census)["federal_tax"].names == ["negative", "zero", "low", "high"]


def test_few_values_get_few_words():
    words = hedgerow.learn({"x": [4] * 6 + [9] * 7}, terms=5)
    assert words["x"].names == ["low", "high"]
    assert "Too few different values for 5 words: x (2)" in words.notices[0]
    assert not hedgerow.learn({"x": [4] * 600 + [9] * 700}).notices


def test_one_column_gets_evenly_spread_words():
    words = hedgerow.learn({"x": np.random.default_rng(0).lognormal(size=5000)})
    assert [term.share for term in words["x"].terms] == pytest.approx([0.25] * 4, abs=0.03)


def test_values_beyond_the_data_are_fully_the_outer_words():
    words = hedgerow.learn({"x": np.arange(10.5, 31)})
    found = words.degrees({"x": [-50, 20.37, 500]}).to_numpy()
    assert found.sum(axis=1) == pytest.approx([1, 1, 1], abs=1e-12)
    assert found[0, 0] == found[2, -1] == 1


@pytest.mark.parametrize("terms", [3, 4, 5])
def test_words_are_readable(census, weather, terms):
    for table in (census, weather.drop("time_hour", "origin")):
        words = hedgerow.learn(table, terms=terms)
        for name, partition in words.columns.items():
            known = np.sort(table[name].drop_nulls().to_numpy())
            assert degrees(words, table.drop_nulls(name), name).mean(axis=0).min() >= 0.0495
            for start, end in partition.ramps[1:-1]:
                assert (
                    max(len(f"{abs(x):g}".replace(".", "").strip("0")) for x in (start, end)) <= 5
                )
                on_ramp = ((known >= start) & (known <= end)).mean()
                assert on_ramp >= 0.4 / terms - 0.001 or name == "visib"


def test_one_outlier_moves_nothing(weather):
    wild = weather.with_columns(weather["temp"].scatter(weather["temp"].arg_max(), 1e12))
    assert hedgerow.learn(wild).columns == hedgerow.learn(weather).columns


def test_tuned_words_keep_more_dependence_than_quantiles(census, weather):
    for table in (census, weather):
        seen, unseen = table[::2], table[1::2]
        ours, plain = (hedgerow.learn(seen, method=method) for method in ("tuned", "quantile"))
        assert information(ours, unseen) >= 1.1 * information(plain, unseen)


def test_words_find_the_threshold_that_matters_to_the_target():
    table = noise(4000, 3).with_columns(y=pl.col("n0") > 1.2)
    ramps = hedgerow.learn(table, target="y", terms=2)["n0"].ramps
    assert ramps[1, 0] < 1.2 < ramps[1, 1]


def test_the_profile_matches_the_twin(weather):
    table = weather["temp", "wind_gust", "origin"][:5000]
    words = hedgerow.learn(table)
    limits = words["temp"].ramps
    grid = np.union1d(limits[1:-1], [20.5, 41])
    profile = Dependence(Survey.of(table, [0]).sample, words.columns).profile("temp", grid)
    ours = profile.information(np.diff(profile.before(limits), axis=0)).sum()
    every = words.degrees(table).fill_null(0)
    temp, *partners = (every.select(pl.col(f"^{name} is .*$")).to_numpy() for name in table.columns)
    expected = sum(twins.mutual_information(temp, other) * other.sum() / 5000 for other in partners)
    assert ours == pytest.approx(expected, abs=1e-5)


def test_the_search_finds_the_best_ramps(census, monkeypatch):
    gaps, search = [], tuned._search

    def checked(group, profiles, task):
        search(group, profiles, task)
        for column, profile in zip(group, profiles, strict=True):
            if column.free == 3:
                table = tuned.worth_table(column.ramps, profile)
                table[~column.ramps.fits] = -np.inf
                every = product([0], *[range(len(table))] * 3, [-1])
                paths = np.array([*every, (0, *column.chosen, -1)])
                worths = table[paths[:, :-1], paths[:, 1:]].sum(axis=1)
                gaps.append(1 - worths[-1] / worths.max())

    monkeypatch.setattr(tuned, "_search", checked)
    hedgerow.learn(census)
    assert gaps and max(gaps) < 0.005


columns = st.one_of(
    st.lists(st.integers(-3, 3), min_size=2, max_size=200),
    st.lists(st.floats(-1e12, 1e12), min_size=2, max_size=200),
    st.lists(st.sampled_from([0, 0, 0, 0, 1e-9, 0.1, 0.3, 7, 1e15]), min_size=2, max_size=200),
).filter(lambda values: len(set(values)) > 1)


@given(columns, st.integers(2, 7))
def test_any_column_gets_a_strong_partition(values, terms):
    table = pl.DataFrame({"x": np.array(values, float), "y": np.array(values[::-1], float)})
    words = hedgerow.learn(table, terms=terms, include=["x", "y"])
    partition = words["x"]
    assert len(partition.terms) == len(set(partition.names))
    assert 2 <= len([term for term in partition.terms if not term.code]) <= terms
    assert partition.ramps is not None
    assert min(term.share for term in partition.terms) > 0
    assert hedgerow.Words.load(words.to_dict()).columns == words.columns


def test_ramps_leave_every_word_its_share():
    ramps = Ramps.of(Summary.of(np.random.default_rng(0).exponential(size=2000)), 4)
    first, second = np.nonzero(ramps.fits)
    assert (ramps.below[second] - ramps.below[first]).min() >= 0.05 - 1e-9


def test_names_are_distinct_for_any_count():
    assert all(len(set(scale(count))) == count for count in range(1, 26))
