"""Has a column's distribution shifted? A test between two summaries."""

from collections.abc import Iterator
from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np

from hedgerow.learning.survey import Survey
from hedgerow.model.changes import Shift
from hedgerow.model.measures import student_tail
from hedgerow.model.phrases import listed, number, percent, rounded
from hedgerow.model.predictor import label_text
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally

LEVEL = 0.01
"""The chance, at most, that a batch like its history reports a shift in any column."""
TESTS_A_COLUMN = 2
"""One of its gaps and one of its values, for Bonferroni's correction."""
LEAST_DISTANCE = 0.02
"""A shift of fewer of the rows than this is not worth reporting, however sure it is."""
TOO_BLUNT = 0.2
"""A batch is too small to tell if it could hide a shift of this share of the rows."""
FEW_RUNS, FREEDOM = 10, 15
"""From such a design effect the means are compared too. It was measured from so many contrasts."""
TELLING = 0.3
"""A mean tells of a shift if it moves this share of what moving every value would give."""
LEAST_EXPECTED = 5
"""Cochran's rule: Pearson's test pools the categories in which fewer rows are expected."""


class Difference(NamedTuple):
    p_value: float
    distance: float
    phrase: str


def shifts(history: Survey, batch: Survey, names: list[str]) -> list[Shift]:
    """Return those of some columns whose values, or whose share of gaps, differ in the batch."""
    found = []
    for name in names:
        large = (own for own in _tests(history, batch, name) if own.distance >= LEAST_DISTANCE)
        p_value, distance, phrase = min(large, default=Difference(1, 0, ""))
        p_value *= TESTS_A_COLUMN * len(names)
        if p_value <= LEVEL:
            found.append(Shift(name, distance, p_value, phrase))
    return sorted(found, key=lambda shift: -shift.distance)


def _tests(history: Survey, batch: Survey, name: str) -> Iterator[Difference]:
    old, new = history.columns[name], batch.columns[name]
    # A short batch cannot show how slowly its column moves, so the history speaks for it too.
    inflation = max(survey.inflation.get(name, 1) for survey in (history, batch))
    sizes = old.known + old.missing, new.known + new.missing
    rows = _pooled(history, batch, *sizes) / inflation
    yield _in_gaps(old.missing / sizes[0], new.missing / sizes[1], rows)
    if _holds_values(old) and _holds_values(new):
        rows = _pooled(history, batch, old.known, new.known) / inflation
        if isinstance(old, Summary) and isinstance(new, Summary):
            yield _in_values(old, new, rows, inflation > FEW_RUNS)
        elif isinstance(old, Tally) and isinstance(new, Tally):
            yield _in_categories(*old.aligned(new), rows)


def _in_gaps(before: float, after: float, rows: float) -> Difference:
    distance, phrase = abs(after - before), f"missing {percent(before)} -> {percent(after)}"
    return Difference(_dkw(distance, rows), distance, phrase)


def _holds_values(column: Summary | Tally) -> bool:
    return bool(len(column.values) if isinstance(column, Summary) else column.counts)


def least_visible(history: Survey, batch: Survey, columns: int) -> float:
    """Return the smallest shift, as a share of the rows, that the test could report."""
    rows = _pooled(history, batch, history.rows, batch.rows)
    return min(sqrt(log(2 * TESTS_A_COLUMN * max(columns, 1) / LEVEL) / (2 * rows)), 1.0)


def _pooled(history: Survey, batch: Survey, old: float, new: float) -> float:
    return 1 / (1 / (old * history.effective_share) + 1 / (new * batch.effective_share))


def _dkw(distance: float, rows: float) -> float:
    """Bound the chance of so wide a gap between two distributions (Dvoretzky-Kiefer-Wolfowitz)."""
    return 2 * exp(-2 * rows * distance**2)


def _in_values(old: Summary, new: Summary, rows: float, is_serial: bool) -> Difference:
    """Kolmogorov and Smirnov's test. Rows that are worth very few can still show a large step."""
    limits = np.concatenate([old.values, new.values])
    before = np.concatenate([old.cumulative[1:], old.up_to(new.values)])
    after = np.concatenate([new.up_to(old.values), new.cumulative[1:]])
    at = int(np.argmax(np.abs(after - before)))
    distance = float(abs(after[at] - before[at]))
    if distance < LEAST_DISTANCE:
        return Difference(1, distance, "")
    above = (
        f"rows above {number(limits[at])}: {percent(1 - before[at])} -> {percent(1 - after[at])}"
    )
    p_value = _dkw(distance, rows)
    if is_serial:
        variance = max(_variance(old), _variance(new)) or 1
        step = abs(_mean(new) - _mean(old)) * sqrt(rows / variance)
        p_value = min(p_value, 2 * student_tail(step, FREEDOM))
    return Difference(p_value, distance, _in_units(old, new, distance) or above)


def _mean(column: Summary) -> float:
    return float(column.shares @ column.values)


def _variance(column: Summary) -> float:
    return float(column.shares @ (column.values - _mean(column)) ** 2)


def _in_units(old: Summary, new: Summary, distance: float) -> str | None:
    """Give the mean and the median, if they tell the story. A change of spread moves neither."""
    means = _mean(old), _mean(new)
    medians = [float(own.quantile(0.5)) for own in (old, new)]
    spread = min(np.ptp(own.quantile([0.1, 0.9])) for own in (old, new))
    told, least = [], TELLING * distance * spread
    if abs(step := means[1] - means[0]) > least:
        told.append("mean {} -> {}".format(*(rounded(mean, step) for mean in means)))
    if abs(medians[1] - medians[0]) > least and max(old.distinct, new.distinct) > 2:
        told.append("median {} -> {}".format(*map(number, medians)))
    return ", ".join(told) or None


def _in_categories(old: Tally, new: Tally, rows: float) -> Difference:
    """Pearson's test, with the rare categories as one, and Chernoff's bound on its tail."""
    keys = sorted(old.shares | new.shares)
    shares = np.array([[tally.shares.get(key, 0) for key in keys] for tally in (old, new)])
    usual = np.average(shares, axis=0, weights=[old.known, new.known])
    common = usual * rows >= LEAST_EXPECTED
    change = np.append(np.diff(shares[:, common], axis=0), np.diff(shares[:, ~common].sum(axis=1)))
    spread = np.maximum(np.append(usual[common], usual[~common].sum()), LEAST_EXPECTED / rows)
    freedom = max(len(change) - 1, 1)
    excess = max(rows * (change**2 / spread).sum() / freedom, 1)
    p_value = exp(freedom / 2 * (log(excess) + 1 - excess))
    moved_most = keys[int(np.abs(shares[1] - shares[0]).argmax())]
    if keys == ["false", "true"]:  # both move as far
        moved_most = "true"
    return Difference(p_value, float(np.abs(change).sum() / 2), _in_shares(old, new, moved_most))


def _in_shares(old: Tally, new: Tally, key: str) -> str:
    """Give one category's shares, and name any that are new."""
    spelling = label_text((new.spellings | old.spellings).get(key, "an earlier value"))
    phrase = f"{spelling}: {percent(old.shares.get(key, 0))} -> {percent(new.shares.get(key, 0))}"
    if fresh := [own for own in new.shares if own not in old.shares and own in new.spellings]:
        share = percent(sum(new.shares[own] for own in fresh))
        phrase += f"; new: {listed((str(new.spellings[own]) for own in fresh), 4)} ({share})"
    return phrase
