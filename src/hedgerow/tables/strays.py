"""Cells and rows that did not fit the table, counted shard by shard and reported once."""

from collections.abc import Iterable
from dataclasses import dataclass

from hedgerow.model.phrases import counted

EXAMPLES = 3
_MOST_NOTICES = 10


@dataclass(frozen=True)
class Stray:
    """The misfits of one column or, when `column` is None, the rows that are too short."""

    table: str
    column: str | None
    count: int
    examples: tuple[str, ...]


Strays = tuple[Stray, ...]


def describe(strays: Iterable[Strays], columns: list[str]) -> list[str]:
    """Return notices that do not depend on where the table was cut."""
    groups: dict[tuple[str | None, str], list[Stray]] = {}
    for shard in strays:
        for stray in shard:
            groups.setdefault((stray.column, stray.table), []).append(stray)
    order = {name: position for position, name in enumerate([None, *columns])}
    notices = []
    for (column, table), group in sorted(groups.items(), key=lambda item: order[item[0][0]]):
        count = sum(stray.count for stray in group)
        examples = [example for stray in group for example in stray.examples][:EXAMPLES]
        shown = ", ".join(examples) + (", ..." if count > len(examples) else "")
        if column is None:
            notices.append(
                f"Found too few cells in {counted(count, 'row')} of {table} ({shown}). "
                "The last columns are missing there."
            )
        else:
            notices.append(
                f"Read {counted(count, 'stray cell')} in column {column!r} of {table} as missing "
                f"({shown}). Use --missing for codes, or --categories to keep the column as text."
            )
    if len(notices) > _MOST_NOTICES:
        notices[_MOST_NOTICES:] = [
            f"Stray cells are missing in {counted(len(notices) - _MOST_NOTICES, 'more column')}."
        ]
    return notices
