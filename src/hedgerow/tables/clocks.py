"""The hour, weekday and month of dates and times, however they are spelt."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from hedgerow.model.cells import distinct_texts
from hedgerow.tables.parts import quoted

# Enough cells to show every spelling in use, and a day past the 12th if there are such days.
_JUDGED_CELLS = 5_000
# A column has a part if this share of its cells give it. Lap times such as 45:30 give no hour.
_READABLE_SHARE = 0.8
# Spreadsheets write midnight as a bare date. Of readings every six hours, one in four is bare.
_BARE_SHARE = 0.3

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH_NUMBERS = {name: str(at) for at, name in enumerate(_MONTHS, 1)}
_MONTH_NUMBERS |= {"mai": "5", "okt": "10", "dez": "12"}

# These patterns take apart what `spelling.DATE_OR_TIME` recognises, once it is in lower case.
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
_DOTTED = r"\d\d\.\d\d\.\d\d\b"
_TIME = rf"(?:(?:^|[ t])(?:\d\d?:\d\d|\d\d? ?[ap]\.?m\b)|[ t]{_DOTTED}|t\d{{4}}).*"
_TIME_OR_DOTTED = rf"{_TIME}|^{_DOTTED}.*"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>\d\d?)"
_NAME = r"(?P<month>[a-z]{3})[a-z]*"
_YEAR = r"(?P<year>\d{4})"
_ANY_YEAR = r"(?P<year>\d\d(?:\d\d)?)"
_GAP = r"[-/., ]*"
_SPELLINGS = (
    (rf"{_YEAR}[-/.年]{_MONTH}[-/.月]{_DAY}日?",),
    (rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",),
    *(
        (rf"{_DAY}{mark}{_MONTH}{mark}{_ANY_YEAR}", rf"{_MONTH}{mark}{_DAY}{mark}{_ANY_YEAR}")
        for mark in ("/", "-", r"\. ?")
    ),
    (rf"{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}",),
    (rf"{_NAME}{_GAP}{_DAY},? {_YEAR}",),
    (rf"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",),
    (rf"{_YEAR}[-/年]{_MONTH}月?",),
    (rf"{_MONTH}/{_YEAR}",),
    (rf"{_NAME}{_GAP}{_ANY_YEAR}",),
    (rf"{_YEAR}{_GAP}{_NAME}\.?",),
    (rf"{_DAY}{_GAP}{_NAME}\.?",),
)
"""Each way to write a date, with its rival readings."""


@dataclass(frozen=True)
class Clock:
    """How to read the calendar in one column."""

    parts: tuple[str, ...]
    """Those of "hour", "weekday" and "month" that the column has."""
    doubt: str | None = None
    """Why it gives no weekday and no month, if that is because they cannot be told."""
    date_patterns: tuple[str, ...] = ()
    time_pattern: str = _TIME
    bare_is_midnight: bool = False

    def read(self, cells: pl.Series) -> dict[str, pl.Series]:
        """Return each part, from 0 for midnight, Monday and January, or null if unreadable."""
        cells = cells.alias("")
        if cells.dtype.is_temporal():
            return {part: _typed_part(cells, part).alias(part) for part in self.parts}
        found = _by_distinct(self._read_text, cells.cast(pl.String))
        return {part: found[part] for part in self.parts}

    def _read_text(self, text: pl.Series) -> pl.DataFrame:
        dates, times = _split(text, self.time_pattern)
        days = _by_distinct(partial(_days, self.date_patterns), dates)
        hours = _by_distinct(_hours, times)["hour"]
        if self.bare_is_midnight:
            hours = hours.set(times.is_null() & days["month"].is_not_null(), 0)
        return days.with_columns(hours)


def clock_of(cells: pl.Series) -> Clock | None:
    """Decide how to read a column from some of its cells. None if they hold no date or time."""
    name, cells = cells.name, cells.alias("").drop_nulls()
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Date, pl.Datetime, pl.Time):
        return None
    if len(cells) > _JUDGED_CELLS:
        cells = cells.sample(_JUDGED_CELLS, seed=0)
    text = cells.cast(pl.String).alias(name)
    # 18.00.00 is a time and 18.01.04 a date. Only the whole column shows which it holds.
    as_dates, dates_read = _judged(text, _TIME)
    if not text.alias("").str.contains(f"^ *{_DOTTED}").any():
        return as_dates
    as_times, times_read = _judged(text, _TIME_OR_DOTTED)
    return as_times if times_read > dates_read else as_dates


def _judged(text: pl.Series, time_pattern: str) -> tuple[Clock | None, int]:
    """Return the clock under one pattern for times, and how many cells it can read."""
    dates, times = _split(text.alias(""), time_pattern)
    patterns, doubtful = _date_patterns(dates.unique())
    days = _by_distinct(partial(_days, patterns), dates)
    hours = _by_distinct(_hours, times)["hour"]
    dated = days["month"].is_not_null()
    parts = []
    if (hours > 0).any() and hours.count() >= _READABLE_SHARE * times.count():
        parts.append("hour")
    doubt = None
    if doubtful is not None:
        doubt = (
            f"Cannot tell the day from the month in {quoted(text.name)}, as in {quoted(doubtful)}, "
            "so it gives no weekday and no month. Write its dates like 2024-01-31."
        )
    else:
        parts += [part for part in days.columns if days[part].count()]
    read = int((dated | hours.is_not_null()).sum())
    if not (parts or doubt):
        return None, read
    few_bare = (dated & times.is_null()).sum() <= _BARE_SHARE * len(text)
    midnight_written = times.str.contains(r"^[ t]?(?:00?[:.]00|12:00(?::00)? ?am)").any()
    bare_is_midnight = few_bare and not midnight_written
    return Clock(tuple(parts), doubt, patterns, time_pattern, bare_is_midnight), read


def _date_patterns(dates: pl.Series) -> tuple[tuple[str, ...], str | None]:
    """Return the reading of each spelling in use, and a date whose reading is in doubt, if any."""
    patterns, doubtful = [], []
    for rivals in _SPELLINGS:
        if not dates.str.contains(_whole(rivals[0])).any():
            continue
        first = _days(rivals[:1], dates)["month"]
        last = _days(rivals[1:], dates)["month"] if rivals[1:] else first
        if not (first.count() or last.count()):
            continue
        patterns.append(rivals[0] if first.count() >= last.count() else rivals[-1])
        # A reading wins if only it fits some dates. If each or neither does, nothing settles it.
        only_first = (first.is_not_null() & last.is_null()).any()
        only_last = (last.is_not_null() & first.is_null()).any()
        if only_first == only_last:
            doubtful += dates.filter(first != last).to_list()
        if first.count() == dates.count():
            break
    return tuple(patterns), min(doubtful, default=None)


def _whole(pattern: str) -> str:
    return rf"^{pattern},?(?: at)? *$"


def _split(text: pl.Series, time_pattern: str) -> tuple[pl.Series, pl.Series]:
    """Return the date and the time in each cell."""
    cell = pl.col("cell").str.strip_chars().str.to_lowercase().str.replace(_WEEKDAY, "")
    # Or the end of oct2024 would be taken for the time 20:24.
    cells = text.to_frame("cell").select(cell.str.replace(r"([a-z]t)(\d)", "$1 $2")).to_series()
    dates = cells.str.replace(time_pattern, "")
    return dates, cells.str.strip_prefix(dates).replace("", None)


def _days(patterns: tuple[str, ...], dates: pl.Series) -> pl.DataFrame:
    """Return the weekday and month of each date, under the first pattern that fits it."""
    unread = pl.Series(dtype=pl.Int8).extend_constant(None, len(dates))
    days = pl.DataFrame({"weekday": unread, "month": unread})
    for pattern in reversed(patterns):
        fields = dates.str.extract_groups(_whole(pattern)).struct.unnest()
        read = fields.select(_date(fields.columns)).to_series()
        weekdays = _typed_part(read, "weekday") if {"year", "day"} <= {*fields.columns} else unread
        found = {"weekday": weekdays, "month": _typed_part(read, "month")}
        days = pl.DataFrame({part: own.fill_null(days[part]) for part, own in found.items()})
    return days


def _date(fields: list[str]) -> pl.Expr:
    """A leap year stands in for a missing one. As in POSIX, 69 to 99 are of the last century."""
    year = pl.col("year") if "year" in fields else pl.lit("2000")
    year = year.str.replace(r"^(?:69|[7-9]\d)$", "19$0").str.replace(r"^\d\d$", "20$0")
    day = pl.col("day") if "day" in fields else pl.lit("1")
    written = pl.concat_str(year, pl.col("month").replace(_MONTH_NUMBERS), day, separator="-")
    return written.str.to_date("%Y-%m-%d", strict=False)


def _hours(times: pl.Series) -> pl.DataFrame:
    time = pl.col("time")
    written = time.str.extract(r"\d\d?", 0).cast(pl.Int8, strict=False)
    half = time.str.extract(r"([ap])\.?m\b")
    hour = (
        pl.when(half == "a")
        .then(written % 12)
        .when(half == "p")
        .then(written % 12 + 12)
        .otherwise(written % 24)
    )
    return times.to_frame("time").select(hour=pl.when(written <= 24).then(hour))


def _typed_part(cells: pl.Series, part: str) -> pl.Series:
    if part == "hour":
        return cells.dt.hour()
    return (cells.dt.weekday() if part == "weekday" else cells.dt.month()) - 1


def _by_distinct(read: Callable[[pl.Series], pl.DataFrame], text: pl.Series) -> pl.DataFrame:
    """Read each distinct cell once, and return a row for every cell."""
    distinct, places = distinct_texts(text)
    return pl.DataFrame([column.gather(places) for column in read(distinct)])
