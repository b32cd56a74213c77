"""The search's passes, against the rows themselves."""

from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from tabletop import noise

from hedgerow.mining.candidates import Gathering
from hedgerow.mining.firing import Firing
from hedgerow.mining.language import Language
from hedgerow.mining.objectives import Shares
from hedgerow.mining.overlaps import Overlaps
from hedgerow.mining.query import Query, Wanted
from hedgerow.mining.testing import Bonferroni
from hedgerow.mining.worth import worth_request
from hedgerow.model.conditions import word_condition
from hedgerow.model.spans import one_of, span
from hedgerow.run.options import Options
from hedgerow.run.run import Run


@pytest.fixture(params=range(4))
def search(request):
    rng = np.random.default_rng(request.param)
    table = noise(6000, 2, request.param).with_columns(kind=rng.choice(list("pqrstu"), 6000))
    chosen = pl.col("kind").is_in(rng.choice(list("pqrstu"), 2, replace=False).tolist())
    risk = 0.1 + 0.6 * (chosen & (pl.col("n0") > rng.uniform(-0.7, 0.5))) + 0.1 * (pl.col("n1") > 0)
    table = table.with_columns(y=pl.Series(rng.random(6000)) < risk)
    table = table.with_columns(n1=pl.when(pl.Series(rng.random(6000)) > 0.1).then("n1"))
    with Run.open(table, Options.of({"target": "y"})) as run:
        counter = run.counter(run.words.columns)
        query = Query((Wanted("y", (word_condition("y", run.words["y"], "true"),)),), max_length=3)
        language = Language.of(counter.encoding, query, Shares())
        found = Gathering(counter, query, language, Shares(), Bonferroni()).best(200)
        yield table, counter, found


def conditions_of(candidate):
    return [mix.condition for mix in candidate.conditions]


def test_coverage_and_base_rate_are_those_of_the_rows(search):
    table, _, candidates = search
    firing = Firing(table)
    assert len(candidates) > 5
    for candidate in candidates:
        known = firing.known(parts := conditions_of(candidate))
        assert candidate.coverage == pytest.approx(firing.strength(parts)[known].mean(), rel=1e-4)
        assert candidate.base_rate == pytest.approx(table["y"].to_numpy()[known].mean(), rel=1e-4)


def test_the_best_box_is_that_of_trying_every_one(search):
    table, counter, candidates = search
    firing, words, y = Firing(table), counter.encoding.words, table["y"].to_numpy()
    spans = [span("n0", words["n0"], a, b) for a in range(4) for b in range(a, 4)]
    places = (some for size in (1, 2, 3) for some in combinations(range(6), size))
    sets = [one_of("kind", words["kind"], some, False) for some in places]

    def excess(parts):
        return firing.strength(parts) @ (y - y.mean())

    best = max(map(excess, product(spans, sets)))
    assert max(excess(conditions_of(each)) for each in candidates) >= 0.999 * best


def test_overlaps_are_the_correlations_of_the_rows(search):
    table, counter, candidates = search
    whole = [c for c in candidates if all(part.column != "n1" for part in conditions_of(c))]
    overlaps, firing = Overlaps(counter, whole, True), Firing(table)
    sides = [*(firing.strength(conditions_of(c)) for c in whole), table["y"].to_numpy()]
    places = [*overlaps.left[: len(whole)], overlaps.right[0]]
    ours = overlaps.correlations[np.ix_(places, places)]
    np.testing.assert_allclose(ours, np.corrcoef(sides), atol=1e-4)


def test_the_spectrum_is_that_of_the_haar_contrasts():
    rows = 2**13
    steps = np.random.default_rng(0).normal(size=(2, rows))
    table = pl.DataFrame({"up": np.sin(steps[0].cumsum() / 9) > 0, "any": steps[1] > 0})
    with Run.open(table, Options()) as run:
        counter = run.counter(run.words.columns)
        [worth] = counter.run("", worth_request(counter))
    for name in table.columns:
        sums, expected = table[name].to_numpy() * 1.0, []
        while len(sums) > 1:
            expected.append(((sums[::2] - sums[1::2]) ** 2).mean() / (2 * rows // len(sums)))
            sums = sums[::2] + sums[1::2]
        spectrum = worth.spectra[worth.place[name, False]]
        np.testing.assert_allclose(spectrum, np.divide(expected, table[name].var()), rtol=1e-3)
