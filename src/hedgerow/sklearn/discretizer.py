"""Columns to the degrees of their words."""

from dataclasses import replace
from typing import Any, Self

from hedgerow.api.words import Words
from hedgerow.errors import HedgerowError
from hedgerow.learning.ledger import Ledger
from hedgerow.model.words import Partition
from hedgerow.run import updating
from hedgerow.run.new_rows import Premises
from hedgerow.run.options import Repeats
from hedgerow.sklearn.base import WordTransformer, single_words


class FuzzyDiscretizer(WordTransformer):
    """Replace each column by its degrees in a few learned words: bins with soft edges.

    `method`, `terms` and `words` are those of `hedgerow.learn`, and `options` holds any of its
    other keywords. If `y` is given, the default method tunes the words for it. A missing cell has
    degree 0 in every word. After fitting, `words_` holds the words.

    >>> X = [[0.0], [0.0], [10.0], [10.0]]
    >>> FuzzyDiscretizer(terms=2).fit(X).transform([[2.5], [float("nan")]]).tolist()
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

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn words from these rows alone."""
        table = self._table(X, self._one_target(y), sample_weight, reset=True)
        # No alarm is read here, so there is no need to measure how rows repeat.
        options = replace(self._options(table), repeats=Repeats(independent=True))
        empty = updating.empty_state(options, (self.options or {}).get("half_life"))
        state, *_ = updating.update(empty, table, options, force=True)
        columns = {n: own for n, own in state.knowledge.words.columns.items() if n != self._target}
        if not columns:
            raise HedgerowError("No column of X varies, so none has words. Give more rows.")
        self._state, self._later = state, options.for_batch({}, None, is_first=False)
        self._keep(columns)
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Adapt the words to more rows.

        The next step of a pipeline needs the same features every time, so the first batch fixes
        the columns, their categories and how many words each has.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight)
        table = self._table(X, self._one_target(y), sample_weight, reset=False)
        self._state, *_ = updating.update(self._state, table, self._later, force=True)
        latest, columns = self._state.knowledge.words, dict(self.words_.columns)
        for name, old in columns.items():
            if len(latest[name].terms) == len(old.terms):
                columns[name] = latest[name]
        self._keep(columns)
        return self

    def _keep(self, columns: dict[str, Partition]) -> None:
        self.words_ = Words(replace(self._state.knowledge.words, columns=columns))

    def _premises(self) -> Premises:
        return Premises(single_words(self.words_.columns), self.words_.vocabulary)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is handed on, so it holds no row. `partial_fit` goes on from histograms."""
        attributes = dict(super().__getstate__())
        if self.__sklearn_is_fitted__():
            knowledge = self._state.knowledge.without_rows()
            attributes["_state"] = replace(self._state, knowledge=knowledge, ledger=Ledger())
        return attributes

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "words_")
