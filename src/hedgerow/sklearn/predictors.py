"""Models of a few weighted rules, as a classifier and a regressor."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from hedgerow.api.model import Model
from hedgerow.errors import HedgerowError
from hedgerow.model.predictor import chances
from hedgerow.run import fitting
from hedgerow.run.applying import premises_of
from hedgerow.run.run import Run
from hedgerow.sklearn.base import TableEstimator


class _RuleModel(TableEstimator):
    def __init__(
        self, top: int = 20, *, random_state: Any = 0, options: dict[str, Any] | None = None
    ):
        self.top = top
        self.random_state = random_state
        self.options = options

    def _fit(self, X: Any, y: pl.Series, sample_weight: Any) -> Self:
        table = self._table(X, y, sample_weight, reset=True)
        options = fitting.for_a_model(self._options(table, top=self.top))
        with Run.open(table, options) as run:
            self.model_ = Model(fitting.fit(run, with_score=False, as_number=y.dtype.is_float()))
        return self

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        model = self.model_.predictor
        return model.scores(self._degrees(X, premises_of(model)))

    def _labels(self, y: Any) -> np.ndarray:
        if y is None:
            raise HedgerowError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        return column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")


class FuzzyRuleClassifier(ClassifierMixin, _RuleModel):
    """Predict classes with at most `top` weighted rules of up to three conditions.

    X may be a frame with categories, dates and missing cells. `options` holds any other keywords of
    `hedgerow.fit`. After fitting, `model_` is the `Model`: print it to read the rules.

    >>> X, y = [[0], [1], [8], [9]] * 25, ["no", "no", "yes", "yes"] * 25
    >>> FuzzyRuleClassifier().fit(X, y).predict([[0.5], [8.5]]).tolist()
    ['no', 'yes']
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose the rules, their words and their weights."""
        check_classification_targets(y := self._labels(y))
        self.classes_, places = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise HedgerowError("y holds only one class, so there is nothing to tell apart.")
        self._spellings = [str(label) for label in self.classes_.tolist()]
        labels = pl.Series(self._spellings, dtype=pl.Enum(self._spellings))
        return self._fit(X, labels.gather(places), sample_weight)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return rows by `classes_`."""
        likely = chances(self._scores(X))
        places = [self._spellings.index(str(label)) for label in self.model_.classes]
        probabilities = np.zeros((likely.shape[1], len(self.classes_)))
        probabilities[:, places] = likely.T
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's likeliest class."""
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]


class FuzzyRuleRegressor(RegressorMixin, _RuleModel):
    """Predict a number with at most `top` weighted rules of up to three conditions.

    X may be a frame with categories, dates and missing cells. `options` holds any other keywords of
    `hedgerow.fit`. After fitting, `model_` is the `Model`: print it to read the rules.

    >>> X, y = [[0], [5], [10]] * 30, [10, 20, 30] * 30
    >>> FuzzyRuleRegressor().fit(X, y).predict([[2.5]]).round(1).tolist()
    [15.0]
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose the rules, their words and their weights."""
        return self._fit(X, pl.Series(self._labels(y).astype(float)), sample_weight)

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's prediction."""
        return self._scores(X)[0]
