import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils import estimator_checks

import hedgerow
from hedgerow.sklearn import FuzzyRuleClassifier, FuzzyRuleRegressor, RuleFeatures

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "size": np.where(RNG.random(1500) < 0.1, np.nan, RNG.uniform(0, 100, 1500)),
        "colour": pd.Categorical(RNG.choice(["red", "Red", "NA", "blue"], 1500)),
        "at": pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(9000, size=1500), "h"),
    }
)
VALUE = (
    FRAME["size"].fillna(90) / 30 + 2 * (FRAME["colour"] == "Red") + 2 * (FRAME["at"].dt.hour < 6)
)


@pytest.mark.parametrize("kind", [FuzzyRuleClassifier, FuzzyRuleRegressor])
def test_check_estimator(kind):
    estimator_checks.check_estimator(kind(), on_skip=None)


def test_categories_dates_and_gaps_need_no_preparing():
    assert cross_val_score(FuzzyRuleRegressor(), FRAME, VALUE, cv=3).min() > 0.98
    labels = np.select([VALUE < 2, VALUE < 4], ["NA", "na"], "?")
    fitted = pickle.loads(pickle.dumps(FuzzyRuleClassifier().fit(FRAME, labels)))
    assert fitted.score(FRAME, labels) > 0.95 and list(fitted.classes_) == ["?", "NA", "na"]
    assert fitted.predict(FRAME[:1]) == fitted.predict(FRAME)[0]


def test_the_estimator_is_the_model_that_fit_gives():
    ours = FuzzyRuleRegressor().fit(FRAME, VALUE)
    theirs = hedgerow.fit(FRAME.assign(y=VALUE), target="y")
    assert ours.model_.to_dict()["rules"] == theirs.to_dict()["rules"]
    np.testing.assert_allclose(ours.predict(FRAME), theirs.apply(FRAME)["prediction"])


def test_weights_move_the_probabilities():
    X, y = np.tile([[0.0], [1.0]], (300, 1)), [0, 0, 1, 1] * 150
    fitted = FuzzyRuleClassifier().fit(X, y, sample_weight=np.where(y, 0.3, 0.1))
    assert fitted.predict_proba([[0.0]])[0] == pytest.approx([0.25, 0.75], abs=1e-3)


def test_rule_features_use_the_calendar():
    fitted = RuleFeatures().fit(FRAME, VALUE > 3)
    features = dict(zip(fitted.get_feature_names_out(), fitted.transform(FRAME).T, strict=True))
    assert (features["hour of at is 00:00 to 05:00"] == (FRAME["at"].dt.hour < 6)).all()
