from itertools import product

import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.arithmetic import TNORMS
from hedgerow.mining.blocks import CellBlock, Shapes
from hedgerow.mining.candidates import earlier_uses
from hedgerow.mining.counter import Counter
from hedgerow.mining.counting import add_strip_counts
from hedgerow.mining.crossing import Crossing
from hedgerow.mining.intervals import wilson
from hedgerow.mining.items import ALWAYS, Items
from hedgerow.mining.significance import Moments, add_moments, log_fisher
from hedgerow.mining.steps import Steps
from hedgerow.model.membership import degrees_of, fill_degrees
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
    st.sampled_from([1, 63, 65, 700, 9000]),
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


@given(st.integers(0, 2**32), st.sampled_from([1, 40, 9000]), st.integers(1, 3), st.booleans())
def test_joint_counts_match_the_twin(seed, rows, length, weighted):
    rng = np.random.default_rng(seed)
    first_lanes = np.cumsum([0, *rng.integers(1, 5, 7)])
    degrees = random_degrees(rng, rows, first_lanes[-1], rng.choice([0.05, 0.4, 1]))
    weights = rng.random(rows) * 2 if weighted else None
    stems = np.unique(np.sort(rng.integers(7, size=(6, length))), axis=0)
    starts = 8 * rng.integers(-(-first_lanes[-1] // 8), size=len(stems))
    shapes = counter_over(degrees).items.shapes.take(np.arange(first_lanes[-1]))
    block = CellBlock(np.ascontiguousarray(degrees.T), weights)
    counts = Crossing(shapes, first_lanes, stems, starts).counts_in(block)

    padded, expected = np.pad(degrees, ((0, 0), (0, -first_lanes[-1] % 8))), []
    for stem, start in zip(stems, starts, strict=True):
        for cell in product(*(range(*first_lanes[group : group + 2]) for group in stem)):
            inside = degrees[:, cell].prod(axis=1) * (1 if weights is None else weights)
            expected += list(inside @ padded[:, start:])
    np.testing.assert_allclose(counts, expected, atol=1e-6 * rows)


@given(st.lists(st.lists(st.integers(0, 5), min_size=3, max_size=3), min_size=1, max_size=30))
def test_earlier_uses_match_the_twin(rules):
    expected = [
        min(sum(subject in earlier for earlier in rules[:at]) for subject in rule)
        for at, rule in enumerate(rules)
    ]
    assert earlier_uses(np.array(rules)).tolist() == expected


@pytest.mark.parametrize("degree", [0.1, 0.7, 0.9, 0.999])
def test_long_sums_of_one_degree_do_not_drift(degree):
    counter = counter_over(np.full((200_000, 2), degree))
    (counts,) = counter.run("", counter.request(np.array([[0, ALWAYS], [0, 1]])))
    np.testing.assert_allclose(counts / 200_000, [degree, degree**2], rtol=1e-6)


@pytest.mark.parametrize("tnorm", TNORMS)
def test_counts_over_strips_match_the_twin(tnorm):
    rng = np.random.default_rng(0)
    degrees, weights = random_degrees(rng, 700, 6, 0.7), rng.random(700, np.float32)
    itemsets, counts = (
        np.array([[4, 2, 0], [5, 1, ALWAYS], [3, ALWAYS, ALWAYS]], np.int32),
        np.zeros(3),
    )
    strips = np.ascontiguousarray(degrees.T, np.float32)
    add_strip_counts(strips, weights, itemsets, TNORMS.index(tnorm), counts)
    expected = [twins.count(degrees, items[items >= 0], tnorm, weights) for items in itemsets]
    np.testing.assert_allclose(counts, expected, rtol=1e-5)


def test_moments_match_the_twin():
    rng = np.random.default_rng(0)
    strips = np.ascontiguousarray(random_degrees(rng, 3000, 5, 0.7).T, np.float32)
    sums, (a, y, one, other, weights) = np.zeros((len(Moments._fields), 1)), strips
    add_moments(strips, weights, weights, np.array([[0, 1, 2, 3]], np.int32), sums)
    context = one * other
    u, v = context * weights, (context * weights) ** 2
    plain = [u * term for term in (1, a, y, a * y, a * a, y * y, a**3, y**3)]
    squared = [v * term for term in (1, a, y, a * a, y * y)]
    np.testing.assert_allclose(sums[:, 0], np.sum([*plain, *squared], axis=1), rtol=1e-4)


@given(st.lists(st.integers(1, 1279), max_size=5, unique=True).map(sorted))
def test_steps_match_the_twin_wherever_the_rows_are_cut(cuts):
    strips = np.random.default_rng(0).random((3, 1280), np.float32)
    total = None
    for start, piece in zip([0, *cuts], np.split(strips, cuts, axis=1), strict=True):
        steps = Steps.none(1, start, 1280)
        for half in np.array_split(piece, min(2, piece.shape[1]), axis=1):
            steps.add(half.copy(), np.array([[0, 1, 2]], np.int32))
        total = steps if total is None else total.__iadd__(steps)
    a, y, context = strips.reshape(3, 128, 10)
    runs = (np.diff(a) * np.diff(y) * context[:, 1:] * context[:, :-1]).sum(axis=1)
    np.testing.assert_allclose(total.sums[0, :128], runs, atol=1e-5)


@given(st.integers(1, 300), st.integers(1, 30))
def test_degrees_by_rows_are_those_by_strips(rows, items):
    rng = np.random.default_rng(rows)
    values, points = rng.random((4, 310)), np.sort(rng.random((items, 4)))
    columns, out = rng.integers(4, size=items), np.full((rows, items + 3), 7, np.float32)
    fill_degrees(values, 10, columns, points, out)
    for item, column in enumerate(columns):
        expected = degrees_of(values[column, 10 : 10 + rows], points[item : item + 1])
        assert (out[:, item] == expected.ravel()).all()
    assert (out[:, items:] == 7).all()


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


@given(st.integers(4, 4000), st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_fishers_p_value_is_scipys(rows, left, right):
    from scipy.stats import hypergeom

    left, right = int(left * (rows - 1)) + 1, int(right * (rows - 1)) + 1
    both = np.arange(left * right // rows + 1, min(left, right) + 1)[:200]
    ours = log_fisher(both * 1.0, left - both, right - both, rows - left - right + both)
    np.testing.assert_allclose(ours, hypergeom.logsf(both - 1, rows, left, right), atol=1e-4)


def test_wilson_interval():
    low, high = wilson(np.array([0.8]), np.array([50.0]))
    assert (low[0], high[0]) == pytest.approx((0.6696, 0.8876), abs=1e-4)
