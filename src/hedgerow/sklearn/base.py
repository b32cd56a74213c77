"""What all estimators share: X, y and the weights as a table, and rows as degrees."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from hedgerow.errors import HedgerowError
from hedgerow.model.conditions import Condition, word_conditions
from hedgerow.model.words import Partition
from hedgerow.run.checks import texts
from hedgerow.run.new_rows import NewRows, Premises
from hedgerow.run.options import Options
from hedgerow.tables.frames import to_polars
from hedgerow.tables.options import NO_BASKETS

MOST_CLASSES = 20
"""A `y` of whole numbers with more values than this is a quantity."""
MOST_COPIES = 100_000
"""Whole weights that add up to more are taken for survey weights."""


class TableEstimator(BaseEstimator):
    """An estimator that hands its rows to a run."""

    random_state: Any
    options: dict[str, Any] | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: Any, reset: bool) -> np.ndarray | pl.DataFrame:
        """Return numbers as an array, and a frame that also holds other things as a frame."""
        frame = nw.from_native(X, eager_only=True, pass_through=True)
        kinds = frame.schema.values() if isinstance(frame, nw.DataFrame) else ()
        if not all(kind.is_numeric() for kind in kinds):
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

    def _table(self, X: Any, y: pl.Series | None, sample_weight: Any, reset: bool) -> pl.DataFrame:
        """Return the rows to learn from, with `y` and the weights as further columns."""
        cells = self._checked(X, reset)
        weights = _weights(sample_weight)
        check_consistent_length(cells, y, weights)
        if reset:
            self._begin(cells.shape[1], y, weights)
        table = self._named(cells)
        if self._target:
            outcomes = pl.Series([None] * table.height) if y is None else y
            table = table.hstack([outcomes.alias(self._target)])
        if not self._weighing:
            if weights is not None:
                raise HedgerowError(
                    "The first batch had no sample_weight, so a later one has none."
                )
            return table
        return self._weighed(table, np.ones(table.height) if weights is None else weights)

    def _weighed(self, table: pl.DataFrame, weights: np.ndarray) -> pl.DataFrame:
        [name] = self._weighing.values()
        return table.hstack([pl.Series(name, weights)]).filter(weights > 0)

    def _kind_of(self, weights: np.ndarray) -> str:
        """Whole weights stand for repeated rows, as scikit-learn has it."""
        return "weight" if (weights % 1).any() else "count"

    def _begin(self, width: int, y: pl.Series | None, weights: np.ndarray | None) -> None:
        """Settle what the columns are called, and how their cells are read."""
        # The reader tidies names, and the words go by the tidy ones.
        given = getattr(self, "feature_names_in_", None)
        given = [f"x{at}" for at in range(width)] if given is None else given
        self._names = to_polars({name: [] for name in given}, []).columns
        self._target = None if y is None else self._unused("y")
        self._classes = y is not None and self._holds_classes(y)
        self._weighing = {}
        if weights is not None:
            self._weighing = {self._kind_of(weights): self._unused("weight")}
        reading = Options.of(self._given).reading
        self._marks: dict[str, Any] = {
            name: getattr(reading, name) for name in ("missing", "not_missing", "keep_case")
        }
        if y is not None and y.dtype == pl.String:  # a class called "NA" is not a missing cell
            labels = y.drop_nulls().unique().sort()
            self._marks["not_missing"] += texts(f"{self._target}={label}" for label in labels)

    def _unused(self, name: str) -> str:
        while name.casefold() in map(str.casefold, self._names):
            name += "_"
        return name

    def _holds_classes(self, y: pl.Series) -> bool:
        return not y.dtype.is_numeric()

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
                "baskets": NO_BASKETS,
                **self._given,
                **keywords,
                **self._marks,
                **self._weighing,
                "seed": seed,
                "target": self._target,
                "numbers": [*numbers, *self._option("numbers")],
                "categories": categories,
            }
        )

    def _degrees(self, X: Any, premises: Premises) -> np.ndarray:
        """Return rules by rows. One that needs a missing cell is not met."""
        cells = self._checked(X, reset=False)
        table, words = self._named(cells), premises.words.columns
        is_plain = all(name in words and not words[name].crisp for name in premises.columns)
        if is_plain and isinstance(cells, np.ndarray) and not self._marks["missing"]:
            return np.nan_to_num(premises.degrees(table))
        # Text is read as it was in fitting, whatever these few rows look like.
        numbers = [name for name, own in words.items() if name in self._names and not own.crisp]
        options = Options.of({**self._marks, "numbers": numbers, "words": premises.words})
        with NewRows.open(table, options, premises) as rows:
            return np.nan_to_num(np.hstack(list(rows.each(premises.degrees))))


class WordTransformer(TransformerMixin, TableEstimator):
    """A transformer whose features are made of words."""

    method: str
    terms: int | None
    words: Any

    def _options(self, table: pl.DataFrame, **keywords: Any) -> Options:
        own = {"words": self.words, "method": self.method, "terms": self.terms}
        return super()._options(table, **keywords, **own)

    def _kind_of(self, weights: np.ndarray) -> str:
        return "weight"

    def _weighed(self, table: pl.DataFrame, weights: np.ndarray) -> pl.DataFrame:
        """The test for rules sees through copies, so only real ones give the same features."""
        if (weights % 1).any() or weights.sum() > max(MOST_COPIES, table.height):
            return super()._weighed(table, weights)
        copies = table[np.repeat(np.arange(table.height), weights.astype(int))]
        return super()._weighed(copies, np.ones(copies.height))

    def _one_target(self, y: Any) -> pl.Series | None:
        """Words are tuned for one target, so several are like none."""
        if y is None:
            return None
        labels = np.asarray(y)
        if labels.size != np.prod(labels.shape[:1]):
            return None
        return to_polars({"y": labels.ravel()}, []).to_series()

    def _holds_classes(self, y: pl.Series) -> bool:
        if not y.dtype.is_numeric():
            return True
        values = y.cast(pl.Float64).drop_nans().drop_nulls().unique()
        return len(values) <= MOST_CLASSES and bool((values == values.round()).all())

    def _premises(self) -> Premises:
        """Return the conditions that each output column joins."""
        raise NotImplementedError

    def transform(self, X: Any) -> np.ndarray:
        """Return each row's degree in each feature."""
        check_is_fitted(self)
        return self._degrees(X, self._premises()).T

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return names such as "age is high"."""
        check_is_fitted(self)
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        names = dict(zip(self._names, given, strict=True))
        phrases = (
            " and ".join(
                f"{names.get(part.column, part.column)} is {part.term}" for part in feature
            )
            for feature in self._premises().rules
        )
        return np.array(list(phrases), dtype=object)


def single_words(columns: Mapping[str, Partition]) -> list[tuple[Condition, ...]]:
    """Return a feature for each word."""
    return [(word,) for name, words in columns.items() for word in word_conditions(name, words)]


def _weights(sample_weight: Any) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.ndim != 1 or (weights < 0).any() or not weights.any():
        raise HedgerowError("sample_weight needs a weight of 0 or more for each row, not all zero.")
    return weights
