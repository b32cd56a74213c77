"""How far a target moved between two sets of rows, and which segments account for it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from math import sqrt

import numpy as np
import polars as pl

from hedgerow.fitting.grids import Grid
from hedgerow.fitting.segments import Decomposition
from hedgerow.fitting.sides import Sides
from hedgerow.fitting.trial import in_words
from hedgerow.learning.roles import categories
from hedgerow.learning.survey import Survey
from hedgerow.mining.intervals import Z_95
from hedgerow.model.calendar import numbered_calendar
from hedgerow.model.cells import as_numbers, encode, weights_of
from hedgerow.model.changes import Segment, TargetChange
from hedgerow.model.conditions import Condition, word_conditions
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition
from hedgerow.run.terms import typed_condition

NOTABLE = 2.8
"""Standard errors, with the rows at face value, from which a change is looked into: one steady
batch in 200. It is news if its interval, which takes the rows at their worth, leaves out 0 too."""


def target_change(
    old: Survey,
    new: Survey,
    words: Mapping[str, Partition],
    target: tuple[str, str | None],
    weight: str | None,
    ignored: Collection[str],
) -> TargetChange | None:
    """Return the change in a number's mean, or in how often a condition holds."""
    name, term = target
    columns = [survey.columns.get(name) for survey in (old, new)]
    if not all(column is not None and column.distinct for column in columns):
        return None
    before, after = (column for column in columns if column is not None)
    condition = _rate_of(name, term, words.get(name), before, after)
    moments = [_moments(column, condition) for column in (before, after)]
    variance = sum(
        spread / (column.known * survey.effective_share)
        for (_, spread), column, survey in zip(moments, (before, after), (old, new), strict=True)
    )
    inflation = max(survey.inflation.get(name, 1) for survey in (old, new))
    (first, _), (second, _), error = *moments, sqrt(variance * inflation)
    is_notable = abs(second - first) > NOTABLE * sqrt(variance)
    is_sure = is_notable and abs(second - first) > Z_95 * error
    change = TargetChange(name, condition, first, second, Z_95 * error, is_sure)
    if not is_notable:
        return change
    names = [
        n for n in sorted(words) if n != name and n not in ignored and _is_in_both(n, old, new)
    ]
    grids = [_grid(n, words[n], old.columns[n], new.columns[n]) for n in names]
    return _explained(change, grids, words, old, new, weight) if grids else change


def _rate_of(
    name: str,
    term: str | None,
    words: Partition | None,
    before: Summary | Tally,
    after: Summary | Tally,
) -> Condition | None:
    """Return what the user named or else, of categories, the one whose share rose most."""
    if isinstance(before, Summary) or isinstance(after, Summary):
        return typed_condition(name, words, term) if term and words else None
    own = categories(before.merge(after))
    if term:
        return typed_condition(name, own, term)
    conditions = word_conditions(name, own)
    if len(conditions) == 2:  # the rarer class is the news
        return conditions[1]
    return max(conditions, key=lambda each: _moments(after, each)[0] - _moments(before, each)[0])


def _moments(column: Summary | Tally, condition: Condition | None) -> tuple[float, float]:
    """Return the mean and the variance of a column's values, or of its degrees in a condition."""

    if isinstance(column, Summary):
        cells, shares = pl.Series(column.values), column.shares
    else:
        cells = pl.Series([str(column.spellings.get(key, "")) for key in column.shares])
        shares = np.array(list(column.shares.values()))
    values = condition.degrees(cells) if condition else cells.to_numpy()
    mean = float(shares @ values)
    return mean, float(shares @ (values - mean) ** 2)


def _is_in_both(name: str, old: Survey, new: Survey) -> bool:
    return all(
        name in own.sample.frame.columns and own.columns[name].distinct for own in (old, new)
    )


def _grid(name: str, words: Partition, before: Summary | Tally, after: Summary | Tally) -> Grid:
    if isinstance(before, Tally) and isinstance(after, Tally):
        return Grid.of_categories(name, words if words.ordered else categories(before.merge(after)))
    assert isinstance(before, Summary) and isinstance(after, Summary)
    if cycle := numbered_calendar(name, before):
        return Grid.of_categories(name, cycle)
    return Grid.of_numbers(name, before.merge(after))


def _explained(
    change: TargetChange,
    grids: list[Grid],
    words: Mapping[str, Partition],
    old: Survey,
    new: Survey,
    weight: str | None,
) -> TargetChange:
    """Look for segments in the two samples."""
    columns, parts = {grid.name: grid.categories or words[grid.name] for grid in grids}, []
    for frame in (old.sample.frame, new.sample.frame):
        cells, weights = frame.get_column(change.column), weights_of(frame, weight)
        outcomes = change.condition.degrees(cells) if change.condition else as_numbers(cells)
        weights = np.ones(frame.height) if weights is None else weights
        kept = ~np.isnan(outcomes) & (weights > 0)
        parts.append((encode(frame, columns)[:, kept], outcomes[kept], weights[kept]))
    if not all(len(outcomes) > 1 for _, outcomes, _ in parts):
        return change
    values, outcomes, weights = (np.concatenate(own, axis=-1) for own in zip(*parts, strict=True))
    inflation = max(s.inflation_of_sample(change.column) for s in (old, new))
    sides = Sides(values, outcomes, weights, len(parts[0][1]), inflation, change.is_sure)
    if (
        np.average(parts[1][1], weights=parts[1][2]) - np.average(parts[0][1], weights=parts[0][2])
    ) * (change.after - change.before) <= 0:
        return change  # the samples are too small to show it
    found, segments = Decomposition(grids, sides), []
    for own in found.segments():
        _, [conditions] = in_words(grids, [own.rule])
        defined = tuple(replace(part, is_word=False) for part in conditions)
        segments.append(
            Segment(defined, own.has_grown, own.part, *own.shares, *own.means, own.p_value)
        )
    return replace(change, mix=found.mix, segments=tuple(segments))
