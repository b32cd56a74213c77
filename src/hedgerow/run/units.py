"""Which columns may say what rows are repeats of: a customer, a patient, an order."""

import re
from collections.abc import Collection

from hedgerow.learning.roles import MOST, has_id_name
from hedgerow.learning.survey import Survey
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally

MOST_UNITS = 4
"""Each costs a column's reading in every pass."""
LEAST_UNITS = 10
"""A column of fewer values is an attribute of rows, such as their shop, whatever it is called."""
LEAST_CODES = 20
"""So many categories that differ only in a number, as C0017 does, are ids. Grades such as B2 and
C4 are not."""

_ONE_OF_MANY = re.compile(
    r"(customer|client|user|member|account|person|patient|subject|participant|respondent|student"
    r"|employee|household|family|device|order|invoice|session|player|firm|company)"
    r"[-_ ]?(id|no|nr|num|number|code|key|name|ref)?",
    re.IGNORECASE,
)


def names_a_unit(name: str) -> bool:
    return has_id_name(name) or bool(_ONE_OF_MANY.fullmatch(name))


def likely_units(survey: Survey, left_out: Collection[str], unread: Collection[str]) -> list[str]:
    """Return the columns of ids that repeat, and those `unread` ones that are named like ids."""
    repeating = [
        name
        for name, column in survey.columns.items()
        if LEAST_UNITS <= column.distinct < MOST * column.known
        if name in left_out or names_a_unit(name) or _holds_codes(column)
    ]
    return sorted([*repeating, *unread], key=lambda name: not names_a_unit(name))[:MOST_UNITS]


def _holds_codes(column: Summary | Tally) -> bool:
    if not isinstance(column, Tally) or column.distinct < LEAST_CODES:
        return False
    stems = {re.sub(r"[\da-f-]{8,}|\d+", "0", key) for key in column.counts}
    return len(stems) == 1
