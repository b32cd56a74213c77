"""What one pass over the rows leaves for learning: a summary of each column, and a sample."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import log
from typing import Any

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.cells import only_columns, weights_of
from hedgerow.model.summary import Summary
from hedgerow.model.tally import TALLY_CAPACITY, Tally, Value, category_key

DATES = "dates or times"
SAMPLE_ROWS = 16_384
"""Enough to measure the share of any pair of words to within one percent of the rows."""
SAMPLE_CELLS = 2_000_000
"""A wide table has a shorter sample, down to an eighth of `SAMPLE_ROWS`."""


@dataclass(frozen=True)
class Sample:
    """The rows that drew the lowest random keys, so that two samples merge into a fair one."""

    frame: pl.DataFrame = field(default_factory=pl.DataFrame)
    keys: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def lowest(cls, frame: pl.DataFrame, keys: np.ndarray) -> "Sample":
        size = min(max(SAMPLE_CELLS // max(frame.width, 1), SAMPLE_ROWS // 8), SAMPLE_ROWS)
        if len(keys) <= size:
            return cls(frame.rechunk(), keys)
        kept = np.sort(np.argpartition(keys, size)[:size])
        return cls(frame[kept], keys[kept])

    def merge(self, other: "Sample") -> "Sample":
        if not (self.frame.width and other.frame.width):
            return self if self.frame.width else other
        # Under plain names, since polars takes one such as "^a.*$" for a pattern.
        names = list(dict.fromkeys(self.frame.columns + other.frame.columns))
        plain = {name: str(at) for at, name in enumerate(names)}
        sides = [pl.DataFrame([c.alias(plain[c.name]) for c in s.frame]) for s in (self, other)]
        frame = pl.concat(sides, how="diagonal_relaxed")
        frame.columns = names
        return Sample.lowest(frame, np.concatenate([self.keys, other.keys]))

    def without(self, columns: Collection[str]) -> "Sample":
        kept = [name for name in self.frame.columns if name not in columns]
        if len(kept) == self.frame.width:
            return self
        return Sample(only_columns(self.frame, kept), self.keys)


@dataclass(frozen=True)
class Survey:
    """Mergeable knowledge of some rows. The empty survey knows of none."""

    rows: int = 0
    columns: dict[str, Summary | Tally] = field(default_factory=dict)
    unusable: dict[str, str] = field(default_factory=dict)
    """Columns whose type rules them out, with the reason."""
    sample: Sample = field(default_factory=Sample)
    weight: float = 0.0
    """The sum of the rows' weights."""
    squared_weight: float = 0.0
    heaviest: float = 0.0
    inflation: dict[str, float] = field(default_factory=dict)
    """By column, how many rows are worth one independent row, where that is more than one."""

    @classmethod
    def of(
        cls,
        frame: pl.DataFrame,
        seed: Sequence[int],
        weight: str | None = None,
        dates: Collection[str] = (),
        cased: Collection[str] = (),
        each_column: Callable[..., Any] = map,
    ) -> "Survey":
        """Survey one frame. Frames that will be merged need different seeds."""
        weights, usable, unusable = weights_of(frame, weight), {}, {}
        for cells in frame.iter_columns():
            if cells.name == weight:
                unusable[cells.name] = "the weights"
            elif cells.name in dates or cells.dtype.is_temporal():
                unusable[cells.name] = DATES
            elif cells.dtype.is_numeric() or cells.dtype in (pl.Null, pl.String, pl.Boolean):
                usable[cells.name] = cells
            else:
                unusable[cells.name] = "neither numbers nor categories"
        summaries = each_column(partial(_summarise, weights, cased), usable.values())
        kept = [name for name in frame.columns if name in usable or name == weight]
        keys = np.log(np.random.default_rng(seed).standard_exponential(frame.height))
        each = np.ones(frame.height) if weights is None else weights
        totals = float(each.sum()), float((each * each).sum()), float(each.max(initial=0))
        sample = Sample.lowest(only_columns(frame, kept), keys)
        columns = dict(zip(usable, summaries, strict=True))  # last, since threads may be at them
        return cls(frame.height, columns, unusable, sample, *totals)

    def merge(self, other: "Survey") -> "Survey":
        """Return the survey of both sets of rows. A column keeps the kind that it first had."""
        columns, retyped = dict(self.columns), []
        for name, theirs in other.columns.items():
            ours = columns.get(name, Tally())
            if type(ours) is type(theirs):
                columns[name] = ours.merge(theirs)  # type: ignore[arg-type]
            else:
                kept, lost = (ours, theirs) if ours.known else (theirs, ours)
                columns[name] = replace(kept, missing=kept.missing + lost.known + lost.missing)
                if lost.known:
                    retyped.append(name)
        unusable = self.unusable | other.unusable
        columns = {name: c for name, c in columns.items() if c.known or name not in unusable}
        return Survey(
            self.rows + other.rows,
            columns,
            {name: reason for name, reason in unusable.items() if name not in columns},
            self.sample.merge(other.sample.without(retyped)),
            self.weight + other.weight,
            self.squared_weight + other.squared_weight,
            max(self.heaviest, other.heaviest),
            self._mean_inflation(other),
        )

    def of_cases(self, frame: pl.DataFrame, count: str) -> "Survey":
        """Return the survey of a frame in which each row stands for `count` separate cases."""
        counts = weights_of(frame, count)
        assert counts is not None
        if (counts % 1).any():
            raise HedgerowError(f"The counts in {count!r} must be whole. For others, use `weight`.")
        columns = {}
        for name, column in self.columns.items():
            missing = float(counts[frame.get_column(name).is_null().to_numpy()].sum())
            columns[name] = replace(column, known=self.weight - missing, missing=missing)
        unusable = self.unusable | {count: "the counts"}
        return replace(
            self,
            rows=int(self.weight),
            columns=columns,
            unusable=unusable,
            squared_weight=self.weight,
        )

    def with_orders(self, orders: dict[str, list[str]]) -> "Survey":
        """Return the survey with the declared order of some columns' categories."""
        ordered = {
            name: replace(column, order=orders[name])
            for name, column in self.columns.items()
            if name in orders and isinstance(column, Tally)
        }
        return replace(self, columns=self.columns | ordered)

    def inflation_of_sample(self, name: str) -> float:
        """A thin sample of rows that depend on each other is nearly independent."""
        return 1 + (self.inflation.get(name, 1) - 1) * min(self.sample.frame.height / self.rows, 1)

    def _mean_inflation(self, other: "Survey") -> dict[str, float]:
        share = other.weight / (self.weight + other.weight or 1)
        return {
            name: (1 - share) * self.inflation.get(name, 1) + share * other.inflation.get(name, 1)
            for name in self.inflation | other.inflation
        }

    def faded(self, factor: float) -> "Survey":
        """Let every row count `factor` times as much, and so be likelier to leave the sample."""
        if factor == 1:
            return self
        return replace(
            self,
            columns={name: column.faded(factor) for name, column in self.columns.items()},
            sample=Sample(self.sample.frame, self.sample.keys - log(factor)),
            weight=self.weight * factor,
            squared_weight=self.squared_weight * factor**2,
        )

    def sealed(self, names: Collection[str]) -> "Survey":
        """Return the survey with no cell of some columns."""
        sealed = {name: self.columns[name].sealed() for name in names}
        return replace(self, columns=self.columns | sealed, sample=self.sample.without(names))

    @property
    def remembered_rows(self) -> float:
        """How many rows still count, once old ones have faded."""
        return max((c.known + c.missing for c in self.columns.values()), default=0)

    @property
    def effective_share(self) -> float:
        """What a row is worth as evidence, which uneven weights make less than 1 (Kish)."""
        rows = self.remembered_rows or 1
        return min(self.weight**2 / (self.squared_weight or 1) / rows, 1.0)


def _summarise(
    weights: np.ndarray | None, cased: Collection[str], cells: pl.Series
) -> Summary | Tally:
    if cells.dtype not in (pl.String, pl.Boolean):
        return Summary.of(cells.cast(pl.Float64).to_numpy(), weights)
    each = np.ones(len(cells)) if weights is None else weights
    known = pl.DataFrame({"value": cells, "weight": each})
    totals = known.drop_nulls().group_by("value").sum()
    commonest = totals.top_k(TALLY_CAPACITY, by=["weight", "value"]).sort("value")
    other = float(totals["weight"].bottom_k(len(totals) - len(commonest)).sum())
    counts: dict[str, float] = {}
    spellings: dict[str, Value] = {}
    keeps_case = cells.name in cased
    for value, weight in commonest.iter_rows():
        key = category_key(value, keeps_case)
        counts[key] = counts.get(key, 0) + weight
        spellings.setdefault(key, value)
    missing = cells.null_count()
    return Tally(counts, spellings, len(cells) - missing, missing, other, keeps_case)
