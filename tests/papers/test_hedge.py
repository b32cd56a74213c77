import numpy as np
import pytest
from pytest import approx

import hedgerow
from hedgerow.learning import algebra
from hedgerow.learning.fitness import Scorer
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.methods import hedge
from hedgerow.learning.survey import Survey
from hedgerow.learning.task import Settings

LEVELS = [algebra.level(number) for number in range(3)]
AGES = np.random.default_rng(0).normal(45, 12, 2000).round()


def shares(partition):
    return np.array([term.share for term in partition.terms])


@pytest.mark.parametrize(
    ("domain", "frequent"), [("range", 0.1), ("range", 0.8), ("robust", 0.1), ("robust", 0.2)]
)
def test_the_words_come_within_a_thousandth_of_a_grids_best(census, domain, frequent):
    survey = Survey.of(census, [0])
    words = Knowledge(Settings("hedge", frequent=frequent, domain=domain)).learn(survey).words
    side = np.linspace(0.2, 0.8, 201)
    grid = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    assert len(words.columns) == 10
    for name, partition in words.columns.items():
        ends = np.array([partition.parameters["domain"]])
        scorer = Scorer([survey.columns[name]], frequent, domains=ends)
        best = hedge.frequent_support(scorer, LEVELS, grid, np.zeros(len(grid), int)).max()
        found = shares(partition)
        assert found[found >= frequent].sum() >= 0.999 * best, name


def test_the_words_are_those_of_their_parameters():
    partition = hedgerow.learn({"age": AGES}, method="hedge", domain="range")["age"]
    alpha, w, domain = (partition.parameters[key] for key in ("alpha", "w", "domain"))
    assert 0.2 <= min(alpha, w) <= max(alpha, w) <= 0.8
    assert domain == [AGES.min(), AGES.max()]
    assert [term.level for term in partition.terms] == [0] * 3 + [1] * 4 + [2] * 6
    very_low = partition.terms[partition.index("very low")]
    assert very_low.points[1] == approx(AGES.min() + np.ptp(AGES) * (1 - alpha) ** 2 * w)


@pytest.mark.parametrize(("terms", "middle"), [(5, "low"), (9, "slightly low")])
def test_a_single_partition_has_no_levels(terms, middle):
    partition = hedgerow.learn({"age": AGES}, method="hedge-single", terms=terms)["age"]
    assert len(partition.terms) == terms and partition.ramps is not None
    assert {term.level for term in partition.terms} == {None}
    assert partition.names[terms // 2 - 1 : terms // 2 + 1] == [middle, "medium"]


@pytest.mark.parametrize("outlier", [1e7, -1e7])
def test_one_outlier_ruins_the_published_scaling_but_not_the_default(outlier):
    table = {"age": np.append(AGES, outlier)}
    clean = hedgerow.learn({"age": AGES}, method="hedge")["age"]
    robust = hedgerow.learn(table, method="hedge")["age"]
    assert shares(robust) == approx(shares(clean), abs=0.03)
    assert shares(robust).max() < 0.7
    assert shares(hedgerow.learn(table, method="hedge", domain="range")["age"]).max() > 0.99


@pytest.mark.parametrize("others", [[1, 2, 50, 900], [-900, -50, -2, -1], [-3, -1, 2, 8]], ids=str)
def test_a_column_of_nearly_one_value_still_gets_ordered_words(others):
    partition = hedgerow.learn({"x": [0] * 1000 + others}, method="hedge", levels=5)["x"]
    for level in range(6):
        terms = [term for term in partition.terms if term.level == level]
        assert sum(term.share for term in terms) == approx(1)
        assert (np.diff([term.points[1] for term in terms]) > 0).all()


def test_ties_are_broken_by_what_the_words_tell_of_another_column():
    x = np.random.default_rng(0).uniform(0, 100, 4000)

    def medium(step):
        words = hedgerow.learn({"x": x, "y": x > step}, method="hedge", frequent=0, target="y")
        return words["x"].parameters["w"]

    assert medium(25) + 0.2 < medium(75)
