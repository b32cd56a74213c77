"""Subtotal rows within a text table. A label or a gap raises the suspicion, and numbers decide."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from statistics import median

import numpy as np
import polars as pl

from hedgerow.model.phrases import counted
from hedgerow.tables.cells import ColumnPlan, Kind
from hedgerow.tables.files import Scratch
from hedgerow.tables.grids import arithmetic
from hedgerow.tables.grids.layout import Body, Row
from hedgerow.tables.grids.ranges import TextRange
from hedgerow.tables.kinds import ColumnSample
from hedgerow.tables.marks import Marks
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.spelling import MISSING_NUMBER, TOTAL_WORD, amount_in
from hedgerow.tables.strays import EXAMPLES, some_of

# Rows are judged in pieces of this size, whatever the shards are. It holds a long group of rows.
_PIECE_BYTES = 4 << 20
# With these, a single total in the next piece is as sure as those in this one.
_CARRIED_GROUPS = 4
# Labels are sought in this much of a file's start, which takes no noticeable time.
_SEARCHED_BYTES = 1 << 20
# Totals show in the first columns of each kind, and a wide table should cost no more.
_JUDGED_COLUMNS = 20
# Fewer do for the first glance, which every file gets.
_GLANCED_COLUMNS = 6
# Sampled cells enough to show a decimal mark.
_SAMPLED_CELLS = 100
# A group too long to show among the first rows has a sum far more than this times a usual cell.
_OUTSIZE = 10
# The rows that show what a usual cell is.
_NEARBY_ROWS = 20
# The total's word starts or ends a label, as in "Total North" and "North total (net):".
_LABEL = rf"(?i)^\W*({TOTAL_WORD})(?:$|\W)|(?:\W|\p{{Han}})({TOTAL_WORD})(?:\W*\(.*\))?\W*$"
_WORD_IN_TEXT = rf"(?i)(?:^|[^a-z])(?:{TOTAL_WORD})(?:$|[^a-z])"


def may_have_subtotals(text: TextRange, body: Body, last_rows: Sequence[Row]) -> bool:
    """Judge cheaply from both ends of a file, since its last group has a subtotal like the rest."""
    if not body.numeric or not last_rows:
        return False
    start = text.file.read(text.start, min(_SEARCHED_BYTES, text.end - text.start))
    letters = start.translate(None, b"0123456789")  # Most of a table, and no part of a label.
    ends = [letters.decode(errors="replace"), *("\t".join(row.cells) for row in last_rows)]
    if _stands_out(body, last_rows) or pl.Series(ends).str.contains(_WORD_IN_TEXT).any():
        return True
    rows = [row for row in body.rows if row.line >= text.first_line]
    columns = body.numeric[:_GLANCED_COLUMNS]
    values = np.array([[amount_in(row.cell(column)) for column in columns] for row in rows], float)
    return bool(rows) and len(arithmetic.sums_of_runs(values)) > 0


def _stands_out(body: Body, last_rows: Sequence[Row]) -> bool:
    """Whether the very last row lacks a label, or has huge numbers, unlike the rows near it."""
    *above, last = last_rows[-_NEARBY_ROWS:]
    labels = sorted({0} | (set(range(body.width)) - set(body.numeric)))
    for column in labels[:_JUDGED_COLUMNS]:
        filled = [row for row in above if row.cell(column)]
        if not last.cell(column) and 2 * len(filled) > len(above):
            return True
    huge = []
    for column in body.numeric[:_GLANCED_COLUMNS]:
        sizes = [abs(number) for row in above if (number := amount_in(row.cell(column)))]
        if sizes and (own := amount_in(last.cell(column))):
            huge.append(abs(own) > _OUTSIZE * median(sizes))
    return any(huge) and 2 * huge.count(True) >= len(huge)


def without_subtotals(
    text: TextRange, body: Body, options: ReadOptions, scratch: Scratch, notices: list[str]
) -> TextRange:
    """Return a copy in which subtotals are blank, so that every line keeps its number."""
    totals = list(_Finder(text, body, options).totals())
    if not totals:
        return text
    examples = [f"{text.unit} {lines.start}" for lines in totals[:EXAMPLES]]
    notices.append(
        f"Left out {counted(len(totals), 'row')} of {text.file.name} as totals of other rows "
        f"({some_of(examples, len(totals))}). Use `footer=0` to keep all."
    )
    above = b"\n" * (text.first_line - 1)
    rows = _blanked(text, set(chain.from_iterable(totals)))
    copy = scratch.keep_bytes(chain([above], rows), text.file.name)
    return replace(text, file=copy, start=len(above), end=copy.size)


def _blanked(text: TextRange, blank: set[int]) -> Iterator[bytes]:
    for piece in text.cut(_PIECE_BYTES):
        lines = io.BytesIO(text.file.read(piece.start, piece.end - piece.start))
        for number, line in enumerate(lines, piece.first_line):
            yield b"\n" if number in blank else line


class _Finder:
    def __init__(self, text: TextRange, body: Body, options: ReadOptions) -> None:
        self._text = text
        numeric = {text.columns[at]: at for at in body.numeric if at < len(text.columns)}
        self._numeric = list(numeric)[:_JUDGED_COLUMNS]
        self._others = [name for name in text.columns if name not in numeric][:_JUDGED_COLUMNS]
        self._marks = Marks(options, text.columns)
        cells = (row.cell(numeric[name]) for row in body.rows for name in self._numeric)
        self._decimal = options.decimal or ColumnSample(cells, MISSING_NUMBER).decimal or "."

    def totals(self) -> Iterator[range]:
        """Yield the lines of each row that is a total."""
        if not self._numeric:
            return
        wanted = dict.fromkeys([*self._numeric, *self._others], pl.String)
        carried = pl.DataFrame(schema=wanted)
        for number, piece in enumerate(self._text.cut(_PIECE_BYTES)):
            block = piece.load(wanted)
            frame = pl.concat([carried, block.frame[list(wanted)]])
            rows = self._totals_in(frame) if frame.height else []
            new = [row - carried.height for row in rows if row >= carried.height]
            if not new and number == 0:
                return
            yield from map(block.lines, new)
            # The next piece ends the last group, and may need those before it as evidence.
            start = rows[-_CARRIED_GROUPS] + 1 if len(rows) >= _CARRIED_GROUPS else 0
            carried = frame.slice(start) if new else block.frame[list(wanted)]

    def _totals_in(self, frame: pl.DataFrame) -> list[int]:
        cells = {column.name: column.alias("").str.strip_chars() for column in frame}
        numbers = {name: self._numbers(name, cells[name]) for name in self._numeric}
        values = np.column_stack([column.to_numpy() for column in numbers.values()])
        found = [arithmetic.sums_of_runs(values)]

        texts = [cells[name] for name in self._others]
        texts += [cells[name].set(numbers[name].is_not_null(), None) for name in numbers]
        families = [rows for column in texts for rows in _alike_labels(column)]
        labelled = np.zeros(frame.height, bool)
        for rows in families:
            labelled[rows] = True
        found += [arithmetic.labelled_totals(values, rows, labelled) for rows in families]

        for column in cells.values():
            gaps = (column.fill_null("") == "").arg_true().to_numpy().astype(np.int64)
            if gaps.size and 2 * gaps.size < frame.height:
                found.append(arithmetic.unlabelled_totals(values, gaps))
        return np.unique(np.concatenate(found)).tolist()

    def _numbers(self, name: str, cells: pl.Series) -> pl.Series:
        sample = ColumnSample(cells.drop_nulls().head(_SAMPLED_CELLS), MISSING_NUMBER)
        plan = ColumnPlan(
            Kind.NUMBER, codes=self._marks.given(name), decimal=self._decimal, unit=sample.unit
        )
        return plan.convert(cells)[0].cast(pl.Float64)


def _alike_labels(cells: pl.Series) -> list[np.ndarray]:
    """Group the rows that have a total's label, by its word and by where the word stands."""
    rows = cells.str.contains(_LABEL).fill_null(False).arg_true()
    labels = cells.gather(rows).str.to_lowercase()
    forms = pl.DataFrame(
        {
            "row": rows.cast(pl.Int64),
            "words": labels.str.extract_groups(_LABEL),
            "alone": labels.str.contains(rf"^\W*(?:{TOTAL_WORD})\W*$"),
        }
    )
    return [form["row"].to_numpy() for form in forms.partition_by("words", "alone")]
