import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.mining.blocks import CellBlock, Shapes
from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import TNORMS
from hedgerow.mining.items import ALWAYS, Items
from hedgerow.mining.significance import Moments, bennett, chernoff, moments_request, wilson
from hedgerow.model.measures import Counts
from hedgerow.model.membership import degrees_of
from hedgerow.model.words import Partition, Term

ITSELF = Partition((Term("itself", (0.0, 1.0, np.inf, np.inf)),))


def counter_over(degrees, weights=None):
    items = Items.of({f"{at:04}": ITSELF for at in range(degrees.shape[1])}, ())
    values, half = np.ascontiguousarray(degrees.T), len(degrees) // 2
    blocks = [CellBlock(values, weights, span) for span in (slice(half), slice(half, None))]
    return Counter(lambda job, _: map(job, blocks), items, len(degrees))


def random_degrees(rng, rows, items, density):
    return np.minimum(2 * rng.random((rows, items)), 1) * (rng.random((rows, items)) < density)


@given(
    st.integers(0, 2**32),
    st.sampled_from([1, 63, 65, 700]),
    st.sampled_from([2, 15, 17, 130]),
    st.integers(1, 5),
    st.sampled_from(TNORMS),
    st.booleans(),
)
def test_counts_match_the_twin(seed, rows, items, length, tnorm, weighted):
    rng = np.random.default_rng(seed)
    degrees = random_degrees(rng, rows, items, rng.choice([0.05, 0.6, 1]))
    weights = rng.random(rows) * 2 if weighted else None
    itemsets = rng.integers(-1, items, (300, length))
    itemsets[:items, :-1], itemsets[:items, -1] = 0, np.arange(items)  # one long run of rights
    counter = counter_over(degrees, weights)
    (counts,) = counter.run("", counter.request(itemsets, TNORMS.index(tnorm)))
    padded = np.column_stack([degrees, np.ones(rows)])
    expected = [twins.count(padded, s, tnorm, 1 if weights is None else weights) for s in itemsets]
    np.testing.assert_allclose(counts, expected, atol=1e-6 * rows)


@pytest.mark.parametrize("degree", [0.1, 0.7, 0.9, 0.999])
def test_long_sums_of_one_degree_do_not_drift(degree):
    counter = counter_over(np.full((200_000, 2), degree))
    (counts,) = counter.run("", counter.request(np.array([[0, ALWAYS], [0, 1]])))
    np.testing.assert_allclose(counts / 200_000, [degree, degree**2], rtol=1e-6)


def test_moments_match_the_twin():
    rng = np.random.default_rng(0)
    degrees, weights = random_degrees(rng, 3000, 5, 0.7), rng.random(3000)
    counter = counter_over(degrees, weights)
    given = [0], [1], [[2, ALWAYS]], [[3, 4]]
    (sums,) = counter.run("", moments_request(counter.items, *map(np.array, given)))
    u, y = weights * degrees[:, 2], degrees[:, 3] * degrees[:, 4]
    f, g = u * degrees[:, 0], u * degrees[:, 1]
    h = u * np.maximum(f, g)
    expected = Moments(f, g, f * y, g * y, f * f, f * g, g * g, h, h * y, h * y * y)
    np.testing.assert_allclose(sums[:, 0], np.sum(expected, axis=1), rtol=1e-6)


@given(
    st.lists(st.integers(-5, 5), min_size=4, max_size=4).map(sorted),
    st.booleans(),
    st.booleans(),
)
def test_degrees_match_the_twin(points, open_left, open_right):
    left = [-np.inf] * 2 if open_left else points[:2]
    points = np.array([left + ([np.inf] * 2 if open_right else points[2:])], float)
    values = np.append(np.arange(-6, 6.1, 0.04).round(2), np.nan)
    expected = [twins.membership(x, points[0]) for x in values]
    np.testing.assert_allclose(degrees_of(values, points, np.float64)[:, 0], expected, atol=1e-12)


def test_an_empty_block_gives_no_chunks():
    shapes = Shapes(np.zeros(1, int), ITSELF.points)
    assert not list(CellBlock(np.empty((1, 0)), None).chunks(shapes))


@pytest.mark.parametrize(("rows", "share"), [(20, 0.5), (300, 0.01), (2000, 0.1)])
def test_bennett_bounds_the_binomial_tail(rows, share):
    from scipy.stats import binom

    hits = np.arange(int(rows * share) + 1, min(rows, int(rows * share) + 100))
    variance, reach = np.full(len(hits), rows * share * (1 - share)), np.full(len(hits), 1 - share)
    bound, exact = bennett(hits - rows * share, variance, reach), binom.logsf(hits - 1, rows, share)
    assert (bound >= exact).all()
    assert bound[-1] < exact[-1] / 2


@given(st.integers(4, 400), st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_chernoff_bounds_fishers_p_value(rows, left, right):
    from scipy.stats import hypergeom

    left, right = int(left * (rows - 1)) + 1, int(right * (rows - 1)) + 1
    both = np.arange(max(left + right - rows, 0), min(left, right) + 1)
    bound = chernoff(Counts(*np.broadcast_arrays(both * 1.0, left, right, rows)))
    exact = hypergeom.logsf(both - 1, rows, left, right)
    assert (bound >= exact - 1e-9).all() and bound[-1] <= exact[-1] + 2 * np.log(rows)


def test_wilson_interval():
    low, high = wilson(np.array([0.8]), np.array([50.0]))
    assert (low[0], high[0]) == pytest.approx((0.6696, 0.8876), abs=1e-4)
