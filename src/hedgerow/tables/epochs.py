"""Dates that are stored as numbers: a spreadsheet's serials, and Unix time."""

import re
from dataclasses import dataclass
from datetime import date

import polars as pl

_DAY_MS = 86_400_000
_UNIX_START = date(1970, 1, 1)

# A name is matched in lower case, with a blank between its words.
_DATE_NAME = re.compile(
    r"(?<!\bto )(?<!up)(?<!man)(?<!i)date\b|\b(?:datetime|timestamp|dob|birthday|fecha)\b|datum\b"
)
_TIME_NAME = re.compile(
    r"\b(?:time|ts|dt|day|epoch|unix\w*|created|updated|modified)\b|ed (?:at|on)$"
)
# A date may be a birth. A "time" may as well be a duration, so it must lie near the present.
_DATE_YEARS, _TIME_YEARS = (1930, 2065), (2000, 2040)


@dataclass(frozen=True)
class Epoch:
    """A way to count time."""

    description: str
    start: date
    unit_ms: int
    least: float
    """Smaller numbers are ordinary amounts, even if they would be plausible dates."""

    def dates(self, numbers: pl.Series) -> pl.Series:
        since_start = (numbers.cast(pl.Float64) * self.unit_ms).round()
        since_1970 = since_start + (self.start - _UNIX_START).days * _DAY_MS
        # A serial has few decimals, and 45000.4166 stands for 10:00, not 09:59:54.
        step = 60_000 if self.unit_ms == _DAY_MS else 1
        rounded = (since_1970 / step).round() * step
        return rounded.cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))

    def new_year(self, year: int) -> float:
        """Return the number that stands for the start of a year."""
        return (date(year, 1, 1) - self.start).days * _DAY_MS / self.unit_ms


_EPOCHS = (
    Epoch("a spreadsheet's count of days", date(1899, 12, 30), _DAY_MS, 1e4),
    Epoch("seconds since 1970, in UTC", _UNIX_START, 1000, 1e8),
    Epoch("milliseconds since 1970, in UTC", _UNIX_START, 1, 1e11),
)


def plausible_years(name: str) -> tuple[int, int] | None:
    """Return the years that a column's dates may span, if its name says that it holds dates."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", name).lower().strip()
    if _DATE_NAME.search(words):
        return _DATE_YEARS
    return _TIME_YEARS if _TIME_NAME.search(words) else None


def epoch_of(numbers: pl.Series, years: tuple[int, int]) -> Epoch | None:
    """Return the way of counting under which all the numbers lie within some years."""
    if not numbers.count():
        return None
    for epoch in _EPOCHS:
        first, last = map(epoch.new_year, years)
        if numbers.is_between(max(first, epoch.least), last).all():
            return epoch
    return None
