import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import twins
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import estimator_checks

import hedgerow
from hedgerow.learning.methods import METHODS
from hedgerow.sklearn import FuzzyDiscretizer, RuleFeatures

pytestmark = pytest.mark.filterwarnings("ignore:No rule passed")
both = pytest.mark.parametrize("kind", [FuzzyDiscretizer, RuleFeatures])

X = np.random.default_rng(0).uniform(0, 100, (1200, 3))
IN_BAND = (X[:, 0] > 60) & (X[:, 0] < 80)
FRAME = pd.DataFrame(
    {
        "size": np.where(X[:, 2] < 5, np.nan, X[:, 0]),
        "y": X[:, 1],
        "colour": np.where(IN_BAND, "red", np.where(X[:, 1] > 50, "blue", "07")),
        "day": pd.date_range("2020-01-01", periods=1200),
    }
)


@both
def test_check_estimator(kind):
    estimator_checks.check_estimator(kind(), on_skip=None)


@both
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_names_and_frames(kind, check):
    check(kind.__name__, kind())


@both
def test_grid_search_finds_a_band_that_a_line_cannot(kind):
    pipeline = Pipeline([("words", kind()), ("model", LogisticRegression())])
    search = GridSearchCV(pipeline, {"words__terms": [2, 3]}, cv=3, scoring="roc_auc")
    search.fit(X, IN_BAND)
    assert search.best_params_ == {"words__terms": 3}
    assert search.best_score_ > 0.97


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_the_degrees_of_its_words(method):
    fitted = FuzzyDiscretizer(method, options={"generations": 2}).fit(X[:200], IN_BAND[:200])
    expected = fitted.words_.degrees(X)
    assert fitted.get_feature_names_out().tolist() == expected.columns
    assert np.array_equal(fitted.transform(X), expected.to_numpy())


def test_without_y_the_words_are_those_of_learn():
    assert FuzzyDiscretizer().fit(X).words_.columns == hedgerow.learn(X).columns


@pytest.mark.parametrize(
    "y", [IN_BAND, np.where(IN_BAND, "NA", "EU"), IN_BAND * 2.5 + X[:, 1] / 99]
)
def test_y_tunes_the_words(y):
    tuned, plain = (FuzzyDiscretizer(terms=3).fit_transform(X, given)[:, 1] for given in (y, None))
    assert np.corrcoef(tuned, IN_BAND)[0, 1] > np.corrcoef(plain, IN_BAND)[0, 1] + 0.3


def test_a_mixed_frame_with_missing_and_unseen_values():
    fitted = FuzzyDiscretizer(terms=3).set_output(transform="pandas").fit(FRAME, IN_BAND)
    assert list(fitted.words_.columns) == ["size", "y", "colour"]
    rows = FRAME[:3].assign(size=[np.nan, 1e9, -1e9], colour=["green", None, "RED"])
    degrees = fitted.transform(rows)
    assert degrees.filter(like="size is").to_numpy().tolist() == [[0, 0, 0], [0, 0, 1], [1, 0, 0]]
    assert degrees.filter(like="colour is").sum(axis=1).tolist() == [0, 0, 1]


@both
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_a_row_alone_gets_the_same_features(kind, convert):
    frame = FRAME.drop(columns="day")
    frame.loc[0] = [np.nan, np.nan, None]
    fitted = kind().fit(convert(frame), X[:, 1] > 50)
    alone = [fitted.transform(convert(frame[row : row + 1]))[0] for row in range(12)]
    assert np.array_equal(alone, fitted.transform(convert(frame))[:12])


def test_a_code_for_missing_holds_in_transform_too():
    coded = np.where(X < 10, -200, X)
    degrees = FuzzyDiscretizer(options={"missing": -200}).fit(coded).transform(coded)
    assert degrees.sum(axis=1) == pytest.approx((X >= 10).sum(axis=1))


def test_a_column_that_looks_like_an_id_is_kept():
    fitted = FuzzyDiscretizer().fit(pd.DataFrame({"id": np.arange(100), "same": 1}))
    assert (list(fitted.words_.columns), fitted.words_.left_out) == (["id"], {"same": "constant"})


def test_partial_fit_moves_the_words_and_keeps_the_features():
    first = FRAME.assign(flat=0.0)
    later = first.assign(size=first["size"] + 500, colour="green", flat=X[:, 2])
    fitted = FuzzyDiscretizer().partial_fit(first, IN_BAND)
    before = fitted.transform(later)
    fitted = pickle.loads(pickle.dumps(fitted))
    after = fitted.partial_fit(later, IN_BAND).partial_fit(later).transform(later)
    assert after.shape == before.shape
    assert before[:, :3].max() == 0 < after[:, :3].max()


@pytest.mark.parametrize(("tnorm", "join"), [("product", np.prod), ("minimum", np.min)])
def test_rule_features_join_the_conditions(tnorm, join):
    fitted = RuleFeatures(tnorm=tnorm).fit(X, (X[:, 0] > 50) ^ (X[:, 1] > 50))
    points = {
        f"{part['column']} is {part['term']}": (
            int(part["column"][1]),
            twins.points_of(part, words),
        )
        for words in [fitted.rules_.words.to_dict()]
        for rule in fitted.rules_
        for part in rule["if"]
    }
    names = fitted.get_feature_names_out()
    assert any(" and " in name for name in names)
    for name, feature in zip(names, fitted.transform(X).T, strict=True):
        parts = [points[part] for part in name.split(" and ")]
        degrees = [[twins.membership(row[at], shape) for at, shape in parts] for row in X]
        assert feature == pytest.approx(join(degrees, axis=1))


def test_without_y_a_feature_is_a_whole_rule():
    table = np.column_stack([X[:, 0], X[:, 0] + X[:, 1] / 10])
    fitted = RuleFeatures().fit(table)
    supports = set(fitted.rules_.measure("support").round(4))
    assert set(fitted.transform(table).mean(axis=0).round(4)) == supports


def test_no_rules_fall_back_to_words():
    with pytest.warns(UserWarning, match="No rule passed"):
        fitted = RuleFeatures(terms=2).fit(X[:100])
    assert fitted.transform(X).shape == (1200, 6)


@both
@pytest.mark.parametrize(("first", "later"), [(bool, int), (bool, float), (int, bool)])
def test_truths_may_come_as_ones_and_zeros(kind, first, later):
    frame = pd.DataFrame({"flag": IN_BAND, "size": X[:, 1]})
    fitted = kind().fit(frame.astype({"flag": first}), IN_BAND)
    expected = fitted.transform(frame.astype({"flag": first}))
    assert expected[:, 0].any()
    assert np.array_equal(fitted.transform(frame.astype({"flag": later})), expected)
    if kind is FuzzyDiscretizer:
        fitted.partial_fit(frame.astype({"flag": later}), IN_BAND)
        assert np.array_equal(fitted.transform(frame)[:, :2], expected[:, :2])
