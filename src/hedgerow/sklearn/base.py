"""What both transformers share: X and y as a table, and rows as degrees."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from hedgerow.mining.counting import PRODUCT
from hedgerow.mining.firing import Firing
from hedgerow.model.cells import known_columns, only_columns
from hedgerow.model.conditions import Condition, word_conditions
from hedgerow.model.words import Partition
from hedgerow.run.checks import texts
from hedgerow.run.options import Options
from hedgerow.tables import ReadOptions, open_source
from hedgerow.tables.frames import to_polars

MOST_CLASSES = 20
"""A `y` of whole numbers with more values than this is a quantity."""


class WordTransformer(TransformerMixin, BaseEstimator):
    """A transformer whose features are made of words."""

    method: str
    terms: int | None
    words: Any
    random_state: Any
    options: dict[str, Any] | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: Any, reset: bool) -> np.ndarray | pl.DataFrame:
        """Return numbers as an array, and a frame that also holds other things as a frame."""
        frame = nw.from_native(X, eager_only=True, pass_through=True)
        if isinstance(frame, nw.DataFrame) and not all(
            dtype.is_numeric() for dtype in frame.schema.values()
        ):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return to_polars(X, [])
        return validate_data(
            self,
            X,
            reset=reset,
            dtype=np.float64,
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if reset else 1,
        )

    def _table(self, X: Any, y: Any, reset: bool) -> pl.DataFrame:
        """Return the rows to learn from, with `y` as one more column."""
        cells = self._checked(X, reset)
        if reset:
            # The reader tidies names, and the words go by the tidy ones.
            given = getattr(self, "feature_names_in_", None)
            given = [f"x{at}" for at in range(cells.shape[1])] if given is None else given
            self._names = to_polars({name: [] for name in given}, []).columns
            self._target: str | None = None
            reading = Options.of(self._given).reading
            self._marks: dict[str, Any] = {
                name: getattr(reading, name) for name in ("missing", "not_missing", "keep_case")
            }
        table = self._named(cells)
        if y is None or (labels := np.asarray(y)).size != np.prod(labels.shape[:1]):
            return table  # words are tuned for one target, so several are like none
        check_consistent_length(table, labels)
        column = to_polars({"y": labels.ravel()}, []).to_series()
        if reset:
            self._target, self._classes = "y", _holds_classes(column)
            while self._target.casefold() in map(str.casefold, self._names):
                self._target += "_"
            if column.dtype == pl.String:  # a class called "NA" is not a missing cell
                self._marks["not_missing"] += texts(column.drop_nulls().unique().sort())
        if self._target is None:
            return table
        return table.hstack([column.alias(self._target)])

    @property
    def _given(self) -> dict[str, Any]:
        """The keywords in `options` that are for a run."""
        return {name: value for name, value in (self.options or {}).items() if name != "half_life"}

    def _option(self, name: str) -> tuple[str, ...]:
        return texts((self.options or {}).get(name, ()))

    def _named(self, cells: np.ndarray | pl.DataFrame) -> pl.DataFrame:
        if isinstance(cells, np.ndarray):
            return pl.DataFrame(dict(zip(self._names, cells.T, strict=True)), nan_to_null=True)
        return cells.rename(dict(zip(cells.columns, self._names, strict=True)))

    def _options(self, table: pl.DataFrame, **keywords: Any) -> Options:
        """Return the options of the run. Naming the numbers keeps those that look like ids."""
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        categories = list(self._option("categories"))
        categories += [self._target] if self._target and self._classes else []
        numbers = [c.name for c in table if c.dtype.is_numeric() and c.name not in categories]
        return Options.of(
            {
                **self._given,
                **keywords,
                "words": self.words,
                **self._marks,
                "method": self.method,
                "terms": self.terms,
                "seed": seed,
                "target": self._target,
                "numbers": [*numbers, *self._option("numbers")],
                "categories": categories,
            }
        )

    def _degrees(
        self, X: Any, columns: Mapping[str, Partition], tnorm: int = PRODUCT
    ) -> np.ndarray:
        """Return rows by features, which are made of the words of `columns`."""
        cells = self._checked(X, reset=False)
        table = only_columns(self._named(cells), columns)
        has_text = isinstance(cells, pl.DataFrame) or any(own.crisp for own in columns.values())
        if has_text or self._marks["missing"]:
            # Text is read as it was in fitting, whatever these few rows look like.
            numbers = [name for name, words in columns.items() if not words.crisp]
            options = ReadOptions(numbers=texts(numbers), **self._marks)
            with open_source(table, options, known_columns(columns)) as source:
                table = source.read()
        firing = Firing(table, tnorm)
        return np.array([firing.strength(feature) for feature in self._features()]).T

    def _features(self) -> list[tuple[Condition, ...]]:
        """Return the words that each output column joins."""
        raise NotImplementedError

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return names such as "age is high"."""
        check_is_fitted(self)
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        names = dict(zip(self._names, given, strict=True))
        phrases = (
            " and ".join(f"{names[word.column]} is {word.term}" for word in feature)
            for feature in self._features()
        )
        return np.array(list(phrases), dtype=object)


def single_words(columns: Mapping[str, Partition]) -> list[tuple[Condition, ...]]:
    """Return a feature for each word."""
    return [(word,) for name, words in columns.items() for word in word_conditions(name, words)]


def _holds_classes(y: pl.Series) -> bool:
    if not y.dtype.is_numeric():
        return True
    values = y.cast(pl.Float64).drop_nans().drop_nulls().unique()
    return len(values) <= MOST_CLASSES and bool((values == values.round()).all())
