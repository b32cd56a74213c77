"""A table that jobs run over, part by part: in memory, streamed from disk, or on a cluster."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

import numpy as np
import polars as pl

from hedgerow.api.workers import Workers
from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.survey import Survey
from hedgerow.mining.blocks import Block, CellBlock, spans
from hedgerow.mining.counter import Counter
from hedgerow.mining.items import Items
from hedgerow.model.cells import encode, weights_of
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.tables import Shard, Source, Strays

COPIES = 5
"""A table is held in memory if this many copies of it fit: its text, its cells and their codes."""
SHARD_BYTES = 64 << 20
SLICE_CELLS = 2_500_000
THREADED_ROWS = 20_000
"""From here on, a table of one part shares its columns among the threads."""


@dataclass(frozen=True)
class View:
    """The columns that a job sees."""

    names: dict[str, str]
    """Each column's name for the job, and its name in the source."""

    def of(self, part: Shard | pl.DataFrame) -> tuple[pl.DataFrame, Strays]:
        """Read a part's columns."""
        own = list(self.names.values())
        frame, strays = (part, ()) if isinstance(part, pl.DataFrame) else part.only(own).read()
        columns = [frame.get_column(own).alias(name) for name, own in self.names.items()]
        return pl.DataFrame(columns), strays

    def only(self, names: list[str]) -> "View":
        return View({name: self.names[name] for name in names})


@dataclass
class Table:
    """Rows, seen through a view."""

    source: Source
    workers: Workers
    working_bytes: int
    view: View
    frame: pl.DataFrame | None = field(init=False, default=None)
    surveyed: Survey = field(init=False, default_factory=Survey)

    def __post_init__(self) -> None:
        self.parts: list[Any]
        if self.workers.remote or self.source.size * COPIES > self.working_bytes:
            size = min(self.working_bytes // 32, SHARD_BYTES)
            self.parts = self.source.shards(size)
            if not self.workers.remote:
                room = max(self.working_bytes // (size * 8), 1)
                self.workers = self.workers.at_most(room)
        else:
            self.frame = self.source.read()
            size = max(SLICE_CELLS // self.frame.width, 32_768)
            self.parts = list(self.frame.iter_slices(size))

    @property
    def notices(self) -> list[str]:
        return self.source.notices

    def each(
        self, job: Callable[[pl.DataFrame, int], Any], label: str, columns: list[str] | None = None
    ) -> Iterator[Any]:
        """Run a job on each part's frame and number, and give the results in order."""
        view = self.view.only(columns) if columns else self.view
        strays = []
        for result, found in self.workers.map(
            partial(_on_frame, view, job), list(enumerate(self.parts)), label
        ):
            strays.append(found)
            yield result
        if not columns:
            self.source.note_strays(strays)

    def survey(self, knowledge: Knowledge, fingerprinted: bool = False) -> Survey:
        """Summarise and sample the rows, in one pass."""
        settings = knowledge.settings
        dates = {name for name, own in self.view.names.items() if own in self.source.dates}
        describe = partial(
            Survey.of, weight=settings.weight, dates=dates, fingerprinted=fingerprinted
        )
        if self.frame is not None and len(self.parts) == 1 and self.frame.height > THREADED_ROWS:
            describe = partial(describe, each_column=self.workers.executor.map)
        job = partial(_survey, describe, (settings.seed, knowledge.survey.rows))
        self.surveyed = reduce(Survey.merge, self.each(job, "Reading"))
        if not self.surveyed.rows:
            raise HedgerowError("The table has no rows.")
        if not self.surveyed.weight:
            raise HedgerowError(f"Every weight in {settings.weight!r} is 0.")
        return self.surveyed

    def learn(self, knowledge: Knowledge) -> Vocabulary:
        """Return the given words, and learned ones for the other columns."""
        return knowledge.learn(self.survey(knowledge)).words

    def counter(self, columns: Mapping[str, Partition], weight: str | None) -> Counter:
        """Prepare passes over the degrees of some columns. The table must have been surveyed."""
        survey = self.surveyed
        names = [*columns, *([weight] if weight else [])]
        if self.frame is not None and survey.rows * len(names) * 16 <= self.working_bytes:
            frame, _ = self.view.only(names).of(self.frame)
            return counter_in_memory(frame, columns, weights_of(frame, weight), self.workers)
        scale = survey.rows / survey.weight

        def scan(job: Callable[[Block], Any], label: str) -> Iterator[Any]:
            return self.each(partial(_on_block, dict(columns), weight, scale, job), label, names)

        gaps = [name for name in columns if survey.columns[name].missing]
        return Counter(scan, Items.of(columns, gaps), survey.rows, survey.heaviest * scale)


def counter_in_memory(
    frame: pl.DataFrame,
    columns: Mapping[str, Partition],
    weights: np.ndarray | None,
    workers: Workers,
    gaps: list[str] | None = None,
) -> Counter:
    """Encode a frame once, for any number of passes."""
    values = encode(frame, columns)
    weights = None if weights is None else weights / (weights.mean() or 1)
    blocks = [CellBlock(values, weights, span) for span in spans(frame.height)]
    gaps = [name for name in columns if frame[name].null_count()] if gaps is None else gaps
    heaviest = 1.0 if weights is None else float(weights.max())
    return Counter(workers.scan(blocks), Items.of(columns, gaps), frame.height, heaviest)


def _on_frame(view: View, job: Callable[..., Any], numbered: tuple[int, Any]) -> tuple[Any, Strays]:
    frame, strays = view.of(numbered[1])
    return job(frame, numbered[0]), strays


def _survey(
    describe: Callable[..., Survey], seed: tuple[int, int], frame: pl.DataFrame, number: int
) -> Survey:
    return describe(frame, (*seed, number))


def _on_block(
    columns: dict[str, Partition],
    weight: str | None,
    scale: float,
    job: Callable[[Block], list[np.ndarray]],
    frame: pl.DataFrame,
    _: int,
) -> list[np.ndarray]:
    weights = weights_of(frame, weight)
    return job(CellBlock(encode(frame, columns), None if weights is None else weights * scale))
