"""Has a column's distribution shifted? A Kolmogorov-Smirnov test between two summaries."""

from math import exp, log, sqrt

import numpy as np

from hedgerow.learning.survey import Survey
from hedgerow.model.changes import Shift
from hedgerow.model.phrases import number, percent
from hedgerow.model.summary import Summary, Tally

LEVEL = 0.01
"""The chance, at most, that a batch like its history reports a shift in any column."""
LEAST_DISTANCE = 0.02
"""A shift of fewer of the rows than this is not worth reporting, however sure it is."""
TOO_BLUNT = 0.2
"""A batch is too small to tell if it could hide a shift of this share of the rows."""


def shifts(history: Survey, batch: Survey, names: list[str]) -> list[Shift]:
    """Return those of some columns whose values, or whose share of gaps, differ in the batch."""
    found = []
    for name in names:
        old, new = history.columns[name], batch.columns[name]
        sizes = [column.known + column.missing for column in (old, new)]
        gaps = old.missing / sizes[0], new.missing / sizes[1]
        phrase = f"missing {percent(gaps[0])} -> {percent(gaps[1])}"
        tests = [(abs(gaps[0] - gaps[1]), _pooled(history, batch, *sizes), phrase)]
        if old.distinct and new.distinct:
            distance, phrase = _difference(old, new)
            tests.append((distance, _pooled(history, batch, old.known, new.known), phrase))
        # Each column has two tests, and each test two tails.
        p_value, distance, phrase = min(
            (
                4 * len(names) * exp(-2 * rows * distance**2) if distance >= LEAST_DISTANCE else 1,
                distance,
                phrase,
            )
            for distance, rows, phrase in tests
        )
        if p_value <= LEVEL:
            found.append(Shift(name, distance, p_value, phrase))
    return found


def least_visible(history: Survey, batch: Survey, columns: int) -> float:
    """Return the smallest shift, as a share of the rows, that the test could report."""
    rows = _pooled(history, batch, history.rows, batch.rows)
    return min(sqrt(log(4 * max(columns, 1) / LEVEL) / (2 * rows)), 1.0)


def _pooled(history: Survey, batch: Survey, old: float, new: float) -> float:
    return 1 / (1 / (old * history.effective_share) + 1 / (new * batch.effective_share))


def _difference(old: Summary | Tally, new: Summary | Tally) -> tuple[float, str]:
    """Return the widest gap between two distributions, and say where it is."""
    if isinstance(old, Summary) and isinstance(new, Summary):
        limits = np.concatenate([old.values, new.values])
        before, after = old.up_to(limits), new.up_to(limits)
        at = int(np.argmax(np.abs(after - before)))
        where, distance = f"rows above {number(limits[at])}", abs(after[at] - before[at])
        return float(distance), f"{where}: {percent(1 - before[at])} -> {percent(1 - after[at])}"
    assert isinstance(old, Tally) and isinstance(new, Tally)
    keys = sorted(old.shares | new.shares)
    before, after = (np.array([tally.shares.get(key, 0) for key in keys]) for tally in (old, new))
    at = int(np.argmax(np.abs(after - before)))
    distance = max(np.abs(np.cumsum(after - before)).max(), abs(after[at] - before[at]))
    spelling = (new.spellings | old.spellings)[keys[at]]
    return float(distance), f"{spelling}: {percent(before[at])} -> {percent(after[at])}"
