"""Which columns are worth words, and the words of those that need no learning."""

import re
from itertools import islice

from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition, Term

MAX_CATEGORIES = 1000
"""Categories of a column that get words. Rarer ones hold too few rows for a rule."""
MOST = 0.9
"""The share of a column's rows that is as good as all of them, allowing for slips."""
LEAST_NUMBERED = 20
"""Fewer consecutive whole numbers than this may well be a measurement."""
MOST_NAMED_CODES = 50
"""A column with a name like `store_id` and no more values than this is used."""
LONGEST_FLAG = 10_000
"""A constant below this is a flag, a code or a year, and identifies no one."""

ID, FREE_TEXT, CONSTANT, EMPTY = "an id", "an id or free text", "constant", "empty"

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z]I[dD]$")


def why_unusable(
    name: str, column: Summary | Tally, insisted: bool = False, earlier: str | None = None
) -> str | None:
    """Return the reason to leave a column out, if any. A column the user named is no id."""
    if earlier == ID and not insisted and isinstance(column, Summary) and _is_unique(column):
        return ID
    if column.distinct < 2 or (isinstance(column, Summary) and len(column.values) < 2):
        return CONSTANT if column.distinct else EMPTY
    if isinstance(column, Tally) and not column.spellings:  # sealed, and no cell has come since
        return earlier
    if insisted:
        return None
    if isinstance(column, Tally):
        return _why_no_categories(column)
    return ID if _is_id(name, column) else None


def _why_no_categories(column: Tally) -> str | None:
    seldom_repeats = column.distinct > max(column.known / 2, 5)
    never_repeats = column.known > 2 and column.distinct == column.known
    if seldom_repeats or never_repeats or column.other > sum(column.counts.values()):
        return FREE_TEXT
    if sum(islice(column.shares.values(), MAX_CATEGORIES)) < MOST:
        return "too many categories"
    return None


def has_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def _is_id(name: str, column: Summary) -> bool:
    if column.resolution != 1:
        return False
    unique = column.distinct >= column.known
    if has_id_name(name) and (unique or column.distinct > MOST_NAMED_CODES):
        return True
    consecutive = column.high - column.low + 1 == column.known
    return unique and consecutive and column.known >= LEAST_NUMBERED


def _is_unique(column: Summary) -> bool:
    return column.resolution == 1 and column.distinct >= MOST * column.known


def is_flag(column: Summary | Tally) -> bool:
    """Say whether a column holds at most one value, which says nothing about anyone."""
    if column.distinct > 1:
        return False
    if isinstance(column, Summary):
        return bool((abs(column.values) < LONGEST_FLAG).all())
    return all(isinstance(value, bool) for value in column.spellings.values())


def categories(tally: Tally) -> Partition:
    """Give each of the commonest categories a crisp word."""
    spelt = (tally.spellings[key] for key in tally.shares if key in tally.spellings)
    values = list(islice(spelt, MAX_CATEGORIES))
    names = [str(value).lower() if isinstance(value, bool) else value for value in values]
    return Partition(tuple(Term(n, value=v) for n, v in zip(names, values, strict=True)))
