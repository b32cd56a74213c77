"""A table that jobs run over in stretches: in memory, streamed from disk, or on a cluster."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.survey import Survey
from hedgerow.learning.task import Settings
from hedgerow.mining.blocks import Block, CellBlock, spans
from hedgerow.mining.counter import Counter
from hedgerow.mining.encoding import Encoding
from hedgerow.mining.items import Items
from hedgerow.model.calendar import calendar_name
from hedgerow.model.cells import as_text, encode, weights_of
from hedgerow.model.phrases import counted
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.run.view import CalendarPart, Stretch, View
from hedgerow.run.workers import Workers
from hedgerow.tables import Shard, Source, Strays

COPIES = 5
"""A table is held in memory if this many copies of it fit: its text, its cells and their codes."""
SHARD_BYTES = 64 << 20
"""Large enough that a cluster's cost for each task is small beside the work."""
SLICE_CELLS, LEAST_SLICE_ROWS = 2_500_000, 32_768
"""A table in memory is surveyed in slices of about 20 MB, each longer than its sample."""
THREADED_ROWS = 20_000
"""From here on, work on a whole table in memory shares its columns among the threads."""


class Table:
    """Rows, seen through a view. They are held in `frame` if they fit, and else read each pass."""

    def __init__(
        self, source: Source, workers: Workers, working_bytes: int, view: View, ids: dict[str, str]
    ):
        """`ids` are further columns, which get no words and may say what rows are repeats of."""
        self.source, self.workers, self.working_bytes = source, workers, working_bytes
        self.view, self.ids = view, ids
        self.surveyed = Survey()
        self._offsets: list[int] = []
        self.frame: pl.DataFrame | None = None
        if workers.remote or source.size * COPIES > working_bytes:
            size = min(working_bytes // 32, SHARD_BYTES)
            self.stretches = list(map(Stretch, source.shards(size)))
            if not workers.remote:
                self.workers = workers.at_most(max(working_bytes // (size * 8), 1))
        else:
            self.frame = source.read(View(view.names | ids).sources)
            self.stretches = _slices(self.frame)

    @property
    def notices(self) -> list[str]:
        return self.source.notices

    @cached_property
    def calendar(self) -> dict[str, CalendarPart]:
        """The columns that the dates in view give."""
        dates = {name: own for name, own in self.view.names.items() if own in self.source.dates}
        clocks = self.source.clocks if dates else {}
        parts = {
            calendar_name(part, name): CalendarPart(own, clocks[own], part)
            for name, own in dates.items()
            for part in (clocks[own].parts if own in clocks else ())
        }
        return {name: part for name, part in parts.items() if name not in self.view.names}

    def each(
        self,
        job: Callable[[pl.DataFrame, int], Any],
        label: str,
        columns: list[str] | None = None,
        is_first_look: bool = False,
        stretches: list[Stretch] | None = None,
    ) -> Iterator[Any]:
        """Run a job on each stretch's frame and number, and give the results in order."""
        view = self._only(columns) if columns else self.view
        numbered = list(enumerate(self.stretches if stretches is None else stretches))
        strays = []
        for result, found in self.workers.map(partial(_on_frame, view, job), numbered, label):
            strays.append(found)
            yield result
        if columns is None or is_first_look:
            self.source.note_strays(strays)

    @property
    def _each_column(self) -> Callable[..., Any]:
        is_long = self.frame is not None and self.frame.height > THREADED_ROWS
        return self.workers.in_threads if is_long else map

    def _only(self, columns: list[str]) -> View:
        names = self.view.names | self.ids
        calendar = {} if names.keys() >= set(columns) else self.calendar
        return View(names, calendar, self.view.where).only(columns)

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
        if len(self.stretches) == 1:
            describe = partial(describe, each_column=self._each_column)
        job = partial(_survey, describe, settings.count, (settings.seed, knowledge.survey.rows))
        declared = self.source.orders
        orders = {name: declared[own] for name, own in self.view.names.items() if own in declared}
        surveyed, self._offsets = Survey(), []
        for number, survey in enumerate(self.each(job, "Reading")):
            self._offsets.append(surveyed.rows)
            surveyed = surveyed.merge(survey) if number else survey
        self.surveyed = surveyed.with_orders(orders)
        if settings.weight and not self.surveyed.weight:
            raise HedgerowError(f"Every weight in {settings.weight!r} is 0.")
        if not self.surveyed.rows:
            raise HedgerowError("The table has no rows.")
        return self.surveyed

    def learn(self, knowledge: Knowledge) -> Vocabulary:
        """Return the given words, and learned ones for the other columns."""
        return knowledge.learn(self.survey(knowledge)).words

    def counter(
        self, columns: Mapping[str, Partition], settings: Settings, units: Mapping[str, bool]
    ) -> Counter:
        """Prepare passes over the degrees of some columns. The table must have been surveyed."""
        survey, weight = self.surveyed, settings.weight
        names = list(dict.fromkeys([*columns, *units, *([weight] if weight else [])]))
        summaries = {name: survey.columns[name] for name in columns if name in survey.columns}
        gaps = [name for name in columns if name not in summaries or summaries[name].missing]
        encoding = Encoding(columns, gaps, summaries, units, counted=settings.count is not None)
        # Without the summaries, which a cluster need not be sent.
        bare = replace(encoding, summaries={})
        encode_rows = partial(blocks_of, bare, weight, survey.rows / survey.weight)
        if self.frame is not None and self.frame.height * len(names) * 16 <= self.working_bytes:
            frame, _ = self._only(names).of(Stretch(self.frame))
            blocks = encode_rows(frame, spans(frame.height), each_column=self._each_column)
            scan = self.workers.scan(blocks)
        else:

            def scan(job: Callable[[Block], Any], label: str) -> Iterator[Any]:
                return self.each(partial(_on_block, encode_rows, self._offsets, job), label, names)

        return Counter(
            scan, Items.of(columns, gaps), survey.rows, encoding, self.workers.in_threads
        )

    def passes(self, counter: Counter) -> list[str]:
        """Return a notice of how often the table was read, if it was not held in memory."""
        if self.frame is not None:
            return []
        shards = counted(len(self.stretches), "shard")
        return [f"Read the table in {counter.passes + 1} passes over {shards}."]


def _slices(frame: pl.DataFrame) -> list[Stretch]:
    return list(map(Stretch, frame.iter_slices(max(SLICE_CELLS // frame.width, LEAST_SLICE_ROWS))))


def blocks_of(
    encoding: Encoding,
    weight: str | None,
    scale: float,
    frame: pl.DataFrame,
    cuts: Sequence[slice] = (slice(None),),
    offset: int = 0,
    each_column: Callable[..., Any] = map,
) -> list[Block]:
    """Encode a frame once, for any number of passes. Its weights are multiplied by `scale`."""
    values, weights = encode(frame, encoding.words, each_column), weights_of(frame, weight)
    weights = None if weights is None else weights * scale
    units = np.zeros((len(encoding.units), frame.height), np.uint64)
    for hashes, name in zip(units, encoding.units, strict=True):
        cells = frame.get_column(name).alias("")
        cells = cells.cast(pl.Float64) if cells.dtype.is_numeric() else as_text(cells)
        hashes[:] = np.where(cells.is_null().to_numpy(), np.uint64(0), cells.hash().to_numpy())
    return [CellBlock(values, weights, cut, units, offset) for cut in cuts]


def _on_frame(
    view: View, job: Callable[..., Any], numbered: tuple[int, Stretch]
) -> tuple[Any, Strays]:
    frame, strays = view.of(numbered[1])
    return job(frame, numbered[0]), strays


def _survey(
    describe: Callable[..., Survey],
    count: str | None,
    seed: tuple[int, int],
    frame: pl.DataFrame,
    number: int,
) -> Survey:
    survey = describe(frame, (*seed, number))
    return survey.of_cases(frame, count) if count else survey


def _on_block(
    encode_rows: Callable[..., list[Block]],
    offsets: list[int],
    job: Callable[[Block], list[np.ndarray]],
    frame: pl.DataFrame,
    number: int,
) -> list[np.ndarray]:
    return job(encode_rows(frame, offset=offsets[number])[0])
