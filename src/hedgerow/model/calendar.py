"""The hour, weekday and month as columns, whose words come round again."""

import re

from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition, Term

_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS = "January February March April May June July August September October November December"
VALUES = {
    "hour": [str(hour) for hour in range(24)],
    "weekday": _WEEKDAYS.split(),
    "month": _MONTHS.split(),
}
"""The cells of each part of the calendar."""

_NAMES = {
    "hour": r"hr|hour|hour_?of_?day|(?!.*per[_ ]).+[_ ]hour",
    "weekday": r"dow|wday|weekday|day_?of_?(the_?)?week",
    "month": r"mo|mon|mnth|month",
}
_OTHER_NAMES = r"y(ea)?r|season|quarter|week|day|minute|(is_?)?(weekend|work(ing)?_?day|holiday)"
_PERIODS = r"y(ea)?r|season|quarter|period|date|day(_?of_?(month|year))?|week(_?(no|of_?year))?"
_ANY_NAME = re.compile("|".join([*_NAMES.values(), _OTHER_NAMES]), re.IGNORECASE)


def calendar_name(part: str, column: str) -> str:
    return f"{part} of {column}"


def calendar_source(name: str) -> tuple[str, str | None]:
    """Return the column of dates and the part that a name stands for, or else the name and None."""
    part, mark, column = name.partition(" of ")
    return (column, part) if mark and part in VALUES else (name, None)


def calendar_words(part: str, values: list[str] | None = None) -> Partition:
    """Return a word for each value of a part of the calendar."""
    values = values or VALUES[part]
    names = [f"{int(value):02}:00" for value in values] if part == "hour" else values
    terms = (Term(name, value=value) for name, value in zip(names, values, strict=True))
    return Partition(tuple(terms), parameters={"cycle": True})


def numbered_calendar(name: str, column: Summary | Tally) -> Partition | None:
    """Return such words for a column that holds a part of the calendar as numbers from 0 or 1."""
    if not isinstance(column, Summary) or not len(column.values) or column.resolution != 1:
        return None
    for part, pattern in _NAMES.items():
        length = len(VALUES[part])
        first = 0 if part != "month" and column.high < length else min(int(column.low), 1)
        fits = first >= 0 and first <= column.low and column.high < first + length
        if fits and column.distinct > length / 2 and re.fullmatch(pattern, name, re.IGNORECASE):
            return calendar_words(part, [str(first + step) for step in range(length)])
    return None


def must_move(name: str) -> bool:
    """Say whether a column is named for a part of the calendar that differs between periods."""
    return bool(re.fullmatch(f"{_PERIODS}|{_NAMES['month']}", name, re.IGNORECASE))


def is_calendar(name: str, words: Partition) -> bool:
    """Say whether a column only tells when a row is from."""
    return words.is_cycle or bool(_ANY_NAME.fullmatch(name))
