"""Which columns are worth words, and the words of those that need no learning."""

import re
from itertools import islice

from hedgerow.model.summary import Summary, Tally
from hedgerow.model.words import Partition, Term

MAX_CATEGORIES = 1000

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z]I[dD]$")


def why_unusable(
    name: str, column: Summary | Tally, insisted: bool = False, earlier: str | None = None
) -> str | None:
    """Return the reason to leave a column out, if any. A column the user named is no id."""
    if column.distinct < 2 or (isinstance(column, Summary) and len(column.values) < 2):
        return "constant" if column.distinct else "empty"
    if insisted:
        return None
    if isinstance(column, Tally):
        seldom = column.distinct > max(column.known / 2, 5) or column.distinct == column.known > 2
        if seldom or column.other > sum(column.counts.values()):
            return "an id or free text"
        commonest = sum(islice(column.shares.values(), MAX_CATEGORIES))
        return "too many categories" if commonest < 0.9 else None
    if column.resolution != 1:
        return None
    unique = column.distinct >= column.known
    numbers_the_rows = unique and column.high - column.low + 1 == column.known >= 20
    still_an_id = earlier == "an id" and column.distinct >= 0.9 * column.known
    if (
        numbers_the_rows
        or still_an_id
        or (_ID_NAME.search(name) and (unique or column.distinct > 50))
    ):
        return "an id"
    return None


def categories(tally: Tally) -> Partition:
    """Give each of the commonest categories a crisp word."""
    values = [tally.spellings[key] for key in islice(tally.shares, MAX_CATEGORIES)]
    names = [str(value).lower() if isinstance(value, bool) else value for value in values]
    return Partition(tuple(Term(n, value=v) for n, v in zip(names, values, strict=True)))
