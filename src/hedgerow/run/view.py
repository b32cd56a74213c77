"""The columns that a job sees of a stretch of rows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from hedgerow.model.calendar import VALUES
from hedgerow.model.conditions import Condition
from hedgerow.tables import Shard, Strays
from hedgerow.tables.clocks import Clock


class Stretch(NamedTuple):
    """Consecutive rows: some of a shard's, or of a frame's."""

    rows: Shard | pl.DataFrame
    kept: slice = slice(None)


class CalendarPart(NamedTuple):
    """The hour, weekday or month of a source's column."""

    column: str
    clock: Clock
    part: str


@dataclass(frozen=True)
class View:
    """Each column's name for the job, and where it comes from."""

    names: dict[str, str]
    """The source's columns."""
    calendar: dict[str, CalendarPart] = field(default_factory=dict)
    where: Condition | None = None
    """A crisp condition on a column of the source, if only some rows are seen."""

    @property
    def sources(self) -> list[str]:
        needed = [*self.names.values(), *(part.column for part in self.calendar.values())]
        return list(dict.fromkeys(needed + ([self.where.column] if self.where else [])))

    def of(self, stretch: Stretch) -> tuple[pl.DataFrame, Strays]:
        """Read a stretch's columns."""
        if isinstance(stretch.rows, pl.DataFrame):
            frame, strays = stretch.rows, Strays()
        else:
            frame, strays = stretch.rows.only(self.sources).read()
        if self.where:
            frame = frame.filter(self.where.degrees(frame.get_column(self.where.column)) == 1)
        columns = [frame.get_column(own).alias(name) for name, own in self.names.items()]
        read: dict[str, dict[str, pl.Series]] = {}
        for name, (column, clock, part) in self.calendar.items():
            if column not in read:
                read[column] = clock.read(frame.get_column(column))
            cells = pl.Series(name, VALUES[part], pl.Enum(VALUES[part]))
            columns.append(cells.gather(read[column][part]))
        return pl.DataFrame(columns)[stretch.kept], strays

    def only(self, names: Iterable[str]) -> "View":
        names = list(names)
        return View(
            {name: self.names[name] for name in names if name not in self.calendar},
            {name: self.calendar[name] for name in names if name in self.calendar},
            self.where,
        )

    def among(self, columns: Collection[str]) -> set[str]:
        """Return the job's names for some of the source's columns."""
        return {name for name, own in self.names.items() if own in columns}
