"""Columns to the degrees of their words."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.utils.validation import check_is_fitted

from hedgerow.api.results import Words
from hedgerow.api.tracker import Tracker
from hedgerow.errors import HedgerowError
from hedgerow.model.rules import Label
from hedgerow.sklearn.base import WordTransformer, labels_of


class FuzzyDiscretizer(WordTransformer):
    """Replace each column by its degrees in a few learned words: bins with soft edges.

    `method`, `terms` and `words` are those of `hedgerow.learn`, and `options` holds any of its
    other keywords. If `y` is given, the default method tunes the words for it. A missing cell has
    degree 0 in every word. After fitting, `words_` holds the words.

    >>> X = [[0.0], [0.0], [10.0], [10.0]]
    >>> FuzzyDiscretizer(terms=2).fit(X).transform([[2.5], [np.nan]]).tolist()
    [[0.75, 0.25], [0.0, 0.0]]
    """

    def __init__(
        self,
        method: str = "tuned",
        terms: int | None = None,
        *,
        words: Any = None,
        random_state: Any = 0,
        options: dict[str, Any] | None = None,
    ):
        self.method = method
        self.terms = terms
        self.words = words
        self.random_state = random_state
        self.options = options

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn words from these rows alone."""
        table = self._table(X, y, reset=True)
        tracker = Tracker(words=self.words, **self._keywords(table))
        tracker.update(table)
        columns = {n: words for n, words in tracker.words.columns.items() if n != self._target}
        if not columns:
            raise HedgerowError("No column of X varies, so none has words. Give more rows.")
        self._tracker = tracker
        self.words_: Words = replace(tracker.words, columns=columns)
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Adapt the words to more rows.

        The next step of a pipeline needs the same features every time, so the first batch fixes
        the columns, their categories and how many words each has.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y)
        table = self._table(X, y, reset=False)
        if self._target and self._target not in table.columns:
            table = table.with_columns(pl.lit(None).alias(self._target))
        self._tracker.update(table, force=True)
        latest, columns = self._tracker.words, dict(self.words_.columns)
        for name, old in columns.items():
            if len(latest[name].terms) == len(old.terms):
                columns[name] = latest[name]
        self.words_ = replace(latest, columns=columns)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return each row's degree in each word."""
        check_is_fitted(self)
        return self._degrees(X, self.words_.columns)

    def _features(self) -> list[tuple[Label, ...]]:
        return [(label,) for label in labels_of(self.words_.columns)]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "words_")
