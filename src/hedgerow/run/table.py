"""A table that jobs run over in stretches: in memory, streamed from disk, or on a cluster."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.survey import Survey
from hedgerow.mining.blocks import Block, CellBlock, spans
from hedgerow.mining.counter import Counter
from hedgerow.mining.items import Items
from hedgerow.model.cells import encode, weights_of
from hedgerow.model.phrases import counted
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.run.workers import Workers
from hedgerow.tables import Shard, Source, Strays

COPIES = 5
"""A table is held in memory if this many copies of it fit: its text, its cells and their codes."""
SHARD_BYTES = 64 << 20
"""Large enough that a cluster's cost for each task is small beside the work."""
SLICE_CELLS, LEAST_SLICE_ROWS = 2_500_000, 32_768
"""A table in memory is surveyed in slices of about 20 MB, each longer than its sample."""
THREADED_ROWS = 20_000
"""From here on, a table of one stretch shares its columns among the threads."""


class Stretch(NamedTuple):
    """Consecutive rows: some of a shard's, or of a frame's."""

    rows: Shard | pl.DataFrame
    kept: slice = slice(None)


@dataclass(frozen=True)
class View:
    """The columns that a job sees."""

    names: dict[str, str]
    """Each column's name for the job, and its name in the source."""

    def of(self, stretch: Stretch) -> tuple[pl.DataFrame, Strays]:
        """Read a stretch's columns."""
        if isinstance(stretch.rows, pl.DataFrame):
            frame, strays = stretch.rows, Strays()
        else:
            frame, strays = stretch.rows.only(list(self.names.values())).read()
        columns = [frame.get_column(own).alias(name) for name, own in self.names.items()]
        return pl.DataFrame(columns)[stretch.kept], strays

    def only(self, names: Iterable[str]) -> "View":
        return View({name: self.names[name] for name in names})

    def among(self, columns: Collection[str]) -> set[str]:
        """Return the job's names for some of the source's columns."""
        return {name for name, own in self.names.items() if own in columns}


class Table:
    """Rows, seen through a view. They are held in `frame` if they fit, and else read each pass."""

    def __init__(self, source: Source, workers: Workers, working_bytes: int, view: View):
        self.source, self.workers, self.working_bytes = source, workers, working_bytes
        self.view = view
        self.surveyed = Survey()
        self.frame: pl.DataFrame | None = None
        if workers.remote or source.size * COPIES > working_bytes:
            size = min(working_bytes // 32, SHARD_BYTES)
            self.stretches = list(map(Stretch, source.shards(size)))
            if not workers.remote:
                self.workers = workers.at_most(max(working_bytes // (size * 8), 1))
        else:
            self.frame = source.read(list(view.names.values()))
            self.stretches = _slices(self.frame)

    @property
    def notices(self) -> list[str]:
        return self.source.notices

    def each(
        self,
        job: Callable[[pl.DataFrame, int], Any],
        label: str,
        columns: list[str] | None = None,
        stretches: list[Stretch] | None = None,
    ) -> Iterator[Any]:
        """Run a job on each stretch's frame and number, and give the results in order."""
        view = self.view.only(columns) if columns else self.view
        numbered = list(enumerate(self.stretches if stretches is None else stretches))
        strays = []
        for result, found in self.workers.map(partial(_on_frame, view, job), numbered, label):
            strays.append(found)
            yield result
        if columns is None:
            self.source.note_strays(strays)

    def by_part(self) -> list[list[Stretch]]:
        """Return the stretches of each of the table's files, or other parts."""
        if self.frame is not None:
            ends = pairwise(accumulate(self.source.heights, initial=0))
            return [_slices(self.frame[start:stop]) for start, stop in ends]
        parts: list[list[Stretch]] = [[] for _ in self.source.parts]
        for stretch in self.stretches:
            assert isinstance(stretch.rows, Shard)
            parts[stretch.rows.part].append(stretch)
        return parts

    def keep(self, stretches: list[Stretch]) -> None:
        """Leave out all other rows."""
        self.stretches = stretches
        if self.frame is not None:
            frames = (p.rows[p.kept] for p in stretches if isinstance(p.rows, pl.DataFrame))
            self.frame = pl.concat(frames)
            self.stretches = _slices(self.frame)

    def survey(self, knowledge: Knowledge) -> Survey:
        """Summarise and sample the rows, in one pass."""
        settings = knowledge.settings
        describe = partial(
            Survey.of,
            weight=settings.weight,
            dates=self.view.among(self.source.dates),
            cased=self.view.among(self.source.cased),
        )
        if (
            self.frame is not None
            and len(self.stretches) == 1
            and self.frame.height > THREADED_ROWS
        ):
            describe = partial(describe, each_column=self.workers.executor.map)
        job = partial(_survey, describe, (settings.seed, knowledge.survey.rows))
        declared = self.source.orders
        orders = {name: declared[own] for name, own in self.view.names.items() if own in declared}
        self.surveyed = reduce(Survey.merge, self.each(job, "Reading")).with_orders(orders)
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
            frame, _ = self.view.only(names).of(Stretch(self.frame))
            return counter_in_memory(frame, columns, weights_of(frame, weight), self.workers)
        scale = survey.rows / survey.weight

        def scan(job: Callable[[Block], Any], label: str) -> Iterator[Any]:
            return self.each(partial(_on_block, dict(columns), weight, scale, job), label, names)

        gaps = [name for name in columns if survey.columns[name].missing]
        return Counter(scan, Items.of(columns, gaps), survey.rows, survey.heaviest * scale)

    def passes(self, counter: Counter) -> list[str]:
        """Return a notice of how often the table was read, if it was not held in memory."""
        if self.frame is not None:
            return []
        shards = counted(len(self.stretches), "shard")
        return [f"Read the table in {counter.passes + 1} passes over {shards}."]


def _slices(frame: pl.DataFrame) -> list[Stretch]:
    return list(map(Stretch, frame.iter_slices(max(SLICE_CELLS // frame.width, LEAST_SLICE_ROWS))))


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
    gaps = (
        [name for name in columns if frame.get_column(name).null_count()] if gaps is None else gaps
    )
    heaviest = 1.0 if weights is None else float(weights.max())
    return Counter(workers.scan(blocks), Items.of(columns, gaps), frame.height, heaviest)


def _on_frame(
    view: View, job: Callable[..., Any], numbered: tuple[int, Stretch]
) -> tuple[Any, Strays]:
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
