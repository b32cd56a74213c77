"""An opened table, read whole or shard by shard."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.model.cells import as_text
from hedgerow.model.tally import merged_order
from hedgerow.tables import strays as notes
from hedgerow.tables.cells import AmbiguousNumber, ColumnPlan, Kind
from hedgerow.tables.clocks import Clock, clock_of
from hedgerow.tables.files import Scratch
from hedgerow.tables.grids.ranges import TextRows
from hedgerow.tables.marks import Marks
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.parts import Part, Piece, RawRows, cause, no_rows, quoted
from hedgerow.tables.plan import Known, Plan, Planner, check_same_columns, sampled_values
from hedgerow.tables.strays import EXAMPLES, Oddity, Stray, Strays, Tidying

# With fewer rows, starting threads takes longer than converting the columns in turn.
_THREADED_ROWS = 200_000


@dataclass(frozen=True)
class Shard:
    """Consecutive rows that any thread or process can read, any number of times."""

    table: str
    piece: Piece
    plan: Plan
    part: int
    """Which of the table's files, or other parts, the rows belong to."""

    def read(self) -> tuple[pl.DataFrame, Strays]:
        block = self.piece.load(
            {self._origin(name): own.parse_as for name, own in self.plan.items()}
        )
        convert = partial(self._convert, block)
        if block.frame.height < _THREADED_ROWS:
            converted = list(map(convert, self.plan))
        else:
            with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
                converted = list(pool.map(convert, self.plan))
        strays = [stray for _, found in converted for stray in found]
        if isinstance(block, TextRows):
            strays += block.odd_rows
        return pl.DataFrame([values for values, _ in converted]), tuple(strays)

    def only(self, columns: Sequence[str]) -> "Shard":
        """Return the same rows with fewer columns."""
        return replace(self, plan={name: self.plan[name] for name in columns})

    def untidied(self, columns: Sequence[str]) -> "Shard":
        """Return the same rows, with some columns' cells as they are stored."""
        return replace(self, plan=self.plan | dict.fromkeys(columns, ColumnPlan(Kind.UNTIDIED)))

    def _origin(self, name: str) -> str:
        choice = self.plan[name].choice
        return choice.column if choice else name

    def _convert(self, block: RawRows, name: str) -> tuple[pl.Series, Strays]:
        # Unnamed, because polars takes a name such as "*" or "^a$" for a pattern.
        cells = block.frame.get_column(self._origin(name)).alias("")
        plan = self.plan[name]
        try:
            values, found = plan.convert(cells)
        except AmbiguousNumber as error:
            raise self._ambiguous(block, name, cells, str(error)) from None
        strays: list[Stray | Tidying] = []
        if plan.codes or found.missing or found.spellings is not None:
            strays.append(Tidying.of(name, plan, found))
        masks = {
            Oddity.STRAY_CELL: found.strays,
            Oddity.BOUND: found.bounds,
            Oddity.OTHER_CHOICE: found.other_choices,
        }
        for oddity, mask in masks.items():
            if mask is not None and mask.any():
                rows = mask.arg_true()
                first = rows.head(EXAMPLES)
                examples = tuple(
                    f"{quoted(text.strip())} on {block.place(row)}"
                    for row, text in zip(first, as_text(cells.gather(first)), strict=True)
                )
                strays.append(Stray(oddity, self.table, self._origin(name), len(rows), examples))
        return values.alias(name), tuple(strays)

    def _ambiguous(self, block: RawRows, name: str, cells: pl.Series, text: str) -> HedgerowError:
        row = (as_text(cells).str.strip_chars() == text).arg_true()[0]
        return HedgerowError(
            f"{quoted(text)} in column {name!r}, {block.place(row)} of {self.table}, may "
            'have a decimal mark or a thousands mark. Give `decimal="point"` or `decimal="comma"`.'
        )


class Source:
    """An opened table. Close it, or use it in a `with` block, to remove temporary files."""

    def __init__(
        self,
        parts: Sequence[Part],
        options: ReadOptions,
        files: Sequence[Path],
        scratch: Scratch,
        notices: list[str],
        known: Known,
    ) -> None:
        self._name = parts[0].name
        self.parts = [part for part in parts if part.size]
        if not self.parts:
            raise no_rows(self._name)
        check_same_columns(self.parts)
        marks = Marks(options, self.parts[0].columns)
        self._plans = Planner(self.parts, options, marks, known).plan(notices)
        self._misspelt = marks.misspelt(known)
        self._known = known
        notices += self._misspelt.values()
        if not self._plans[0]:
            raise no_rows(self._name)
        self._scratch = scratch
        self.columns = list(self._plans[0])
        temporal = {name for part in parts for name, t in part.types.items() if t.is_temporal()}
        self.dates = frozenset(
            name
            for name, column in self._plans[0].items()
            if column.kind is Kind.DATE or (column.kind is Kind.OTHER and name in temporal)
        )
        self.cased = frozenset(name for name, column in self._plans[0].items() if column.keep_case)
        """The columns in which categories that differ only in letter case stay apart."""
        self.heights = [0] * len(self.parts)
        """The rows of each part, once the whole table has been read."""
        self.files = tuple(files)
        self.size = sum(part.size for part in self.parts if not part.in_memory)
        self.notices = notices

    @property
    def may_be_ticks(self) -> bool:
        """Whether all columns but one may hold only yes and no, by their kinds and samples."""
        plan, sample = self._plans[0], self.parts[0].sample
        if any(column.choice or column.is_tick for column in plan.values()):
            return False  # A form's answers, in which a no is a fact too.

        def may_be_tick(name: str) -> bool:
            if plan[name].kind is Kind.NUMBER:
                return set(sample.get(name, ())) <= {"0", "1", "0.0", "1.0", ""}
            return plan[name].kind is Kind.BOOLEAN

        return sum(not may_be_tick(name) for name in plan) <= 1

    @cached_property
    def clocks(self) -> dict[str, Clock]:
        """How to read the calendar in each column of dates that has one. Ask before closing."""
        clocks = {}
        for name in filter(self.dates.__contains__, self.columns):
            samples = sampled_values(name, self.parts, self._plans)
            if len({cells.dtype for cells in samples}) > 1:
                samples = list(map(as_text, samples))
            if clock := clock_of(pl.concat(samples).alias(name)):
                clocks[name] = clock
        return clocks

    @cached_property
    def orders(self) -> dict[str, list[str]]:
        """The levels of each column of ordered categories, from low to high."""
        orders: dict[str, list[str]] = {}
        for part, plan in zip(self.parts, self._plans, strict=True):
            for name, dtype in part.types.items():
                if isinstance(dtype, pl.Enum) and name in plan and plan[name].kind is Kind.CATEGORY:
                    levels, _ = plan[name].convert(dtype.categories.alias(""))
                    distinct = levels.drop_nulls().unique(maintain_order=True).to_list()
                    orders[name] = merged_order(orders.get(name, []), distinct)
        return orders

    def read(self, columns: Sequence[str] = ()) -> pl.DataFrame:
        """Return some columns, or all, and add notices about what their cells held."""
        shards = [shard.only(columns) if columns else shard for shard in self._cut(None)]
        frames, strays = zip(*(shard.read() for shard in shards), strict=True)
        self.heights = [0] * len(self.parts)
        for shard, frame in zip(shards, frames, strict=True):
            self.heights[shard.part] += frame.height
        self.note_strays(list(strays))
        frame = frames[0] if len(frames) == 1 else self._join(frames)
        if frame.is_empty():
            raise no_rows(self._name)
        return frame

    def shards(self, shard_bytes: int) -> list[Shard]:
        """Return the table in row order, in shards of about `shard_bytes` once read."""
        return self._cut(shard_bytes)

    def note_strays(self, strays: list[Strays]) -> None:
        """Add the notices that `read` would, given what each shard reported, in order."""
        found = [one for shard in strays for one in shard]
        tidyings = [one for one in found if isinstance(one, Tidying)]
        notices = notes.describe_marks(tidyings, self.columns)
        if not self._known:  # Otherwise the codes are remembered, and a batch may lack them.
            notices += notes.describe_unmatched(tidyings, self._misspelt)
        if merged := notes.merged_columns(tidyings, self._known):
            notices.append(notes.merge_notice(name for name in self.columns if name in merged))
        odd = [one for one in found if isinstance(one, Stray)]
        notices += notes.describe_strays(odd, self.columns)
        self.notices += [notice for notice in notices if notice not in self.notices]

    def close(self) -> None:
        self._scratch.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _cut(self, size: int | None) -> list[Shard]:
        return [
            Shard(part.name, piece, plan, number)
            for number, (part, plan) in enumerate(zip(self.parts, self._plans, strict=True))
            for piece in part.cut(size)
        ]

    def _join(self, frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
        try:
            frame = pl.concat(frames, how="vertical_relaxed")
        except pl.exceptions.PolarsError as error:
            raise HedgerowError(
                f"{self._name} and the files given with it differ in the type of a column: "
                f"{cause(error)}. Save them with the same types."
            ) from None
        # Each part chose its own spelling of a category.
        for name, column in self._plans[0].items():
            if column.kind is Kind.CATEGORY and not column.keep_case and name in frame.columns:
                cells, _ = ColumnPlan(Kind.CATEGORY).convert(frame.get_column(name).alias(""))
                frame.replace_column(frame.get_column_index(name), cells.alias(name))
        return frame
