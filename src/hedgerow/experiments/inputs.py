"""The rows and settings that an experiment runs on."""

import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.roles import why_unusable
from hedgerow.learning.survey import Survey
from hedgerow.model.phrases import counted, listed
from hedgerow.model.summary import Summary
from hedgerow.run.checks import whole
from hedgerow.run.names import column_list
from hedgerow.run.options import settings_of
from hedgerow.samples import sample_bytes
from hedgerow.tables import ReadOptions, open_source

LEAST_ROWS = 40


@dataclass(frozen=True)
class Plan:
    """How often and how long to search. Run `r` has the seed `seed + r`."""

    runs: int
    seed: int
    generations: int | None

    def __post_init__(self) -> None:
        whole("runs", self.runs, 1, 1000)
        settings_of({"seed": self.seed, "generations": self.generations})

    def blank(self, run: int, survey: Survey, **settings: Any) -> Knowledge:
        """Return a learner that has seen nothing, and will take no column for an id."""
        given = settings | {"seed": self.seed + run, "generations": self.generations}
        return Knowledge(settings_of(given), insisted=frozenset(survey.columns))


@dataclass(frozen=True)
class Data:
    """Numeric columns, with their rows in the table's own order."""

    name: str
    frame: pl.DataFrame
    files: tuple[Path, ...] = ()
    notices: tuple[str, ...] = ()

    @classmethod
    def sample(cls, name: str) -> "Data":
        return cls(name, pl.read_csv(io.BytesIO(sample_bytes(name)), infer_schema_length=None))

    @classmethod
    def read(cls, table: str, **reading: Any) -> "Data":
        if reading.get("baskets"):
            raise HedgerowError("The papers' experiments need numeric columns. Drop --baskets.")
        with open_source(table, ReadOptions(**reading)) as source:
            return cls("table", source.read(), source.files, tuple(source.notices))

    def chosen(self, names: tuple[str, ...], most: int, values: int) -> "Data":
        """Keep the named columns, or else the first that are numbers with enough `values`."""
        if self.frame.height < LEAST_ROWS:
            raise HedgerowError(
                f"The table has {counted(self.frame.height, 'row')}, too few for the experiment. "
                f"Give one with at least {LEAST_ROWS}."
            )
        named = list(dict.fromkeys(column_list(names, self.frame.columns)))
        survey = Survey.of(self.frame[named or self.frame.columns], [0])
        usable = [
            name
            for name, column in survey.columns.items()
            if isinstance(column, Summary)
            and len(column.values) >= values
            and not why_unusable(name, column, bool(named))
        ]
        if unfit := [name for name in named if name not in usable]:
            raise HedgerowError(
                f"The experiment needs numbers with at least {values} different values, unlike "
                f"{listed(unfit)}. Name others with --columns."
            )
        if not usable:
            raise HedgerowError(
                f"The table has no numeric column with at least {values} different values. "
                "If one was taken for text or an id, name it with --numbers and --columns."
            )
        kept = named or usable[:most]
        notices = self.notices
        if kept != usable:
            notices += (f"Using {listed(kept, most)}. --columns names others.",)
        return replace(self, frame=self.frame[kept], notices=notices)

    def survey(self, start: int = 0, stop: int | None = None) -> Survey:
        return Survey.of(self.frame[start:stop], [start])
