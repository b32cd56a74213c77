"""Rows to the degrees of mined rules."""

import warnings
from typing import Any, Self

import numpy as np

from hedgerow.api.rules import Rules
from hedgerow.model.rules import NO_ITEM
from hedgerow.run import searching
from hedgerow.run.new_rows import Premises
from hedgerow.run.run import Run
from hedgerow.sklearn.base import WordTransformer, single_words


class RuleFeatures(WordTransformer):
    """Mine the best rules, and give the degree to which each row meets each of them.

    With `y`, the rules conclude it and a feature is a rule's conditions. Without, a feature joins
    all of a rule's words. Rules that would give the same feature give it once. The parameters are
    those of `hedgerow.mine`, and `options` holds any of its other keywords. After fitting,
    `rules_` holds the rules.

    >>> X, y = [[0, 0], [0, 10], [10, 0], [10, 10]] * 25, ["no", "no", "yes", "yes"] * 25
    >>> sorted(RuleFeatures().fit(X, y).get_feature_names_out())
    ['x0 is high', 'x0 is low']
    """

    def __init__(
        self,
        top: int = 50,
        *,
        max_length: int = 3,
        min_support: float | None = None,
        min_confidence: float | None = None,
        tnorm: str = "product",
        method: str = "tuned",
        terms: int | None = None,
        words: Any = None,
        random_state: Any = 0,
        options: dict[str, Any] | None = None,
    ):
        self.top = top
        self.max_length = max_length
        self.min_support = min_support
        self.min_confidence = min_confidence
        self.tnorm = tnorm
        self.method = method
        self.terms = terms
        self.words = words
        self.random_state = random_state
        self.options = options

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn words and mine rules."""
        table = self._table(X, self._one_target(y), sample_weight, reset=True)
        options = self._options(
            table,
            top=self.top,
            max_length=self.max_length,
            min_support=self.min_support,
            min_confidence=self.min_confidence,
            tnorm=self.tnorm,
        )
        with Run.open(table, options, spans=True) as run:
            rules = searching.mine(run)
        assert rules.words is not None
        columns = {n: words for n, words in rules.words.columns.items() if n != self._target}
        items = rules.conditions
        if self._target is None:
            items = np.column_stack([items, rules.conclusions])
        features = [
            tuple(rules.labels[item] for item in row if item != NO_ITEM) for row in np.sort(items)
        ]
        if not features:  # the next step of a pipeline cannot fit on no columns
            warnings.warn(
                "No rule passed the test, so the features are single words.", stacklevel=2
            )
            features = single_words(columns)
        self._joined = list(dict.fromkeys(features))
        self.rules_ = Rules(rules)
        return self

    def _premises(self) -> Premises:
        return Premises(self._joined, self.rules_.words.vocabulary, self.rules_.settings["tnorm"])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "rules_")
