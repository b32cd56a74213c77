"""Which rows of a matrix of numbers total other rows. Missing cells are NaN."""

from dataclasses import dataclass

import numpy as np

# What adding in another order can change in a sum of floats.
_FLOAT_ERROR = 1e-11
# Numbers are written with at most so many decimals when they are rounded for people.
_MOST_DECIMALS = 6
# A mean shows something only if its rounding is this small beside the range of its rows.
_PRECISE_MEAN = 0.02
# A total over rows that were since filtered or edited is still near their sum, or above it.
_NEARLY = 0.9
# One or two matches may be chance, where numbers are small.
_CONVINCING_MATCHES = 3
# Real subtotals account for most rows of a table, and chance sums for a few.
_COVERED_SHARE = 2 / 3

# A sum that overflows simply matches nothing.
_quietly = np.errstate(over="ignore", invalid="ignore")


@dataclass(frozen=True)
class _Comparison:
    """For each suspected row and each column, how the cell relates to its run of rows."""

    tested: np.ndarray
    """The cell is filled, and the run has numbers enough to tell."""
    matches: np.ndarray
    """The cell is the run's sum or mean."""
    reaches: np.ndarray
    """The cell is about the run's sum, or more."""

    @classmethod
    def with_runs_above(
        cls, values: np.ndarray, rows: np.ndarray, data: np.ndarray
    ) -> "_Comparison":
        """Compare each of `rows` with the `data` since the one before."""
        own = values[rows]
        starts, data = np.append(0, rows[:-1] + 1), data[: rows[-1] + 1]
        count = np.add.reduceat(~np.isnan(data), starts, dtype=np.int64)
        terms = np.add.reduceat(np.abs(data) > 0, starts, dtype=np.int64)
        total = np.add.reduceat(np.nan_to_num(data), starts)
        spread = np.fmax.reduceat(data, starts) - np.fmin.reduceat(data, starts)

        rounding = _rounding(own)
        # Rounded terms need not add up to their rounded sum. Whole numbers are taken as exact.
        slack = np.where(own % 1 == 0, 0, rounding * np.sqrt(count + 1))
        summed = np.abs(own - total) <= slack + _FLOAT_ERROR * np.abs(total)
        averaged = np.abs(own - total / np.maximum(count, 1)) <= rounding * (1 + 1e-6)
        averaged &= rounding <= _PRECISE_MEAN * spread
        tested = ~np.isnan(own) & (terms >= 2)
        return cls(tested, tested & (summed | averaged), tested & (own >= _NEARLY * total))


@_quietly
def labelled_totals(values: np.ndarray, suspects: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Return those of the `suspects`, rows with one kind of label, that are totals.

    `labelled` masks the rows with any such label, which no total includes.
    """
    data = np.where(labelled[:, None], np.nan, values)
    outsize = values[suspects] > np.fmax.reduce(data)
    # Totals stand below their rows, or above them as in a pivot table.
    last = len(values) - 1
    for step, rows in ((1, suspects), (-1, last - suspects[::-1])):
        runs = _Comparison.with_runs_above(values[::step], rows, data[::step])
        fits = (runs.matches | (runs.reaches & outsize[::step]))[::step]
        tested = runs.tested[::step]
        if (columns := _convincing_columns(runs, fits[::step])).any():
            # A product called "Total Care" may stand among real totals.
            ordinary = tested[:, columns].any(axis=1) & ~(fits | outsize)[:, columns].any(axis=1)
            return suspects[~ordinary]
    return suspects if _add_up_to_the_rest(values[suspects], data[~labelled]) else suspects[:0]


@_quietly
def unlabelled_totals(values: np.ndarray, suspects: np.ndarray) -> np.ndarray:
    """Return those of the `suspects`, rows with a gap in the same column, that are totals."""
    data = values.copy()
    data[suspects] = np.nan
    runs = _Comparison.with_runs_above(values, suspects, data)
    columns = _convincing_columns(runs, runs.matches)
    matching = runs.matches[:, columns].any(axis=1)
    if matching.sum() < 2:
        return suspects[:0]
    # A grand total, or that of a single row, has nothing to be tested on.
    untested = ~runs.tested[:, columns].any(axis=1) & ~np.isnan(values[suspects]).all(axis=1)
    return suspects[matching | untested]


@_quietly
def sums_of_runs(values: np.ndarray) -> np.ndarray:
    """Return the rows that are totals by their numbers alone, at any level."""
    rows = np.arange(len(values))
    totals = rows[:0]
    summed_columns = 0
    while True:
        left = np.nan_to_num(values[rows])
        found = [_chained_sums(column) for column in left.T if column.min() >= 0]
        found = [column for column in found if len(column)]
        level, votes = np.unique(np.concatenate([rows[:0], *found]), return_counts=True)
        summed_columns = max(summed_columns, len(found))
        level = level[2 * votes > summed_columns]
        if len(totals):  # A total of subtotals stands right below one.
            level = level[np.isin(rows[level] - 1, totals)]
        elif len(level) < 2 or len(level) * len(found) < max(_CONVINCING_MATCHES, values.shape[1]):
            level = level[:0]
        if not len(level):
            return totals
        totals = np.append(totals, rows[level])
        rows = np.delete(rows, level)


def _chained_sums(column: np.ndarray) -> np.ndarray:
    """Return the rows that sum the run just above, if such runs follow on and fill the column."""
    after = np.cumsum(column)
    before = after - column
    error = _FLOAT_ERROR * column + np.finfo(float).eps * after * np.sqrt(len(column))
    starts = np.searchsorted(before, before - column - error)
    rows = np.flatnonzero((column > 0) & (np.abs(before - before[starts] - column) <= error))
    starts = starts[rows]

    chained = np.isin(starts, np.append(0, rows + 1)) | np.isin(rows + 1, starts)
    rows, starts = rows[chained], starts[chained]
    # A match within the run of a later one is chance.
    later_start = np.minimum.accumulate(np.append(starts, len(column))[::-1])[::-1][1:]
    rows, starts = rows[rows < later_start], starts[rows < later_start]
    # A row that only repeats one number proves nothing.
    terms = np.append(0, np.cumsum(column > 0))
    covered = (rows + 1 - starts)[terms[rows] - terms[starts] >= 2].sum()
    return rows if covered > _COVERED_SHARE * len(column) else rows[:0]


def _convincing_columns(runs: _Comparison, fits: np.ndarray) -> np.ndarray:
    """Mask the columns in which most rows fit, unless that may be chance.

    It is not if the rows are several, or if they match exactly in half of the columns.
    """
    tested = runs.tested.sum(axis=0)
    columns = 2 * fits.sum(axis=0) > tested
    often = fits.sum(axis=0)[columns].max(initial=0) >= _CONVINCING_MATCHES
    exact = np.count_nonzero(2 * runs.matches.sum(axis=0) > tested)
    widely = exact > 0 and 2 * exact >= np.count_nonzero(tested)
    return columns if often or widely else np.zeros_like(columns)


def _add_up_to_the_rest(own: np.ndarray, rest: np.ndarray) -> bool:
    """Whether some rows, wherever they stand, have the same sum as twice as many others."""
    if len(own) < _CONVINCING_MATCHES or len(rest) < 2 * len(own):
        return False
    own_sum, rest_sum = np.nansum(own, axis=0), np.nansum(rest, axis=0)
    same = np.isclose(own_sum, rest_sum, rtol=_FLOAT_ERROR, atol=0) & (own_sum != 0)
    return bool(same.any()) and 2 * same.sum() >= np.count_nonzero(own_sum)


def _rounding(numbers: np.ndarray) -> np.ndarray:
    """Return half a unit of each number's last decimal."""
    rounding = np.full(numbers.shape, 0.5 / 10**_MOST_DECIMALS)
    for decimals in reversed(range(_MOST_DECIMALS)):
        rounding[numbers.round(decimals) == numbers] = 0.5 / 10**decimals
    return rounding
