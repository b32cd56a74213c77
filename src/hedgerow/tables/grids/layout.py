"""Which rows are the table: titles, names and units above it, totals and notes below."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median_high, mode

from hedgerow.tables.spelling import (
    DATE_OR_TIME,
    INFINITE,
    MISSING_NUMBER,
    REMARKS,
    SUM_WORD,
    UNIT,
    amount_in,
    parse_bound,
)

_SUM_LABEL = re.compile(rf"(?:{SUM_WORD})(?: ?\(.*\)| général)?:?", re.I)
_MEAN_LABEL = re.compile(r"(?:grand )?(?:average|mean)(?: ?\(.*\))?:?", re.I)
_RULE = re.compile(r"[-=_+:]+")
_SUMMING = re.compile(r"\b(totals?|sum|all|overall)\b", re.I)
_NO_WORDS = MISSING_NUMBER | INFINITE

# Enough rows for a majority to mean something. Fewer do in a wide table, where they cost more.
_JUDGED_ROWS, _JUDGED_WIDE_ROWS, _WIDE = 20, 5, 100
# A total shows in the first columns of numbers as well as in all.
_SUMMED_COLUMNS = 9
# An ordinary row may well be as large as fewer rows together.
_SUMMED_ROWS = 10
# A total may be rounded down by this factor.
_ROUNDED = 1.001
# No ordinary row is this many times the largest of the others, and a sum of two mostly is.
_OUTSIZE = 1.5
# Whole numbers that may be the names of columns.
_YEARS = range(1900, 2101)


@dataclass(frozen=True)
class Row:
    """A record that is not blank, with its cells stripped."""

    line: int
    cells: list[str]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def next_line(self) -> int:
        return self.line + 1 + sum(cell.count("\n") for cell in self.cells)

    @property
    def is_remark(self) -> bool:
        return self.filled[0].startswith(REMARKS) and self.filled[0].lower() not in _NO_WORDS

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Body:
    """What the table's ordinary rows look like, judged from the last of its first rows."""

    def __init__(self, rows: Sequence[Row], missing: Sequence[str]) -> None:
        self.rows = rows
        self._no_words = _NO_WORDS | {code.lower() for code in missing}
        self._no_words |= {code.rpartition("=")[2].lower() for code in missing}
        data = [row for row in rows[1:] if not row.is_remark and row.cells != rows[0].cells]
        data = data or list(rows)
        self.width = mode(len(row.cells) for row in data)
        data = data[:-1] if len(data) > 3 else data  # The very last may be a total or a note.
        data = data[len(data) // 3 :]
        data = data[-(_JUDGED_ROWS if self.width < _WIDE else _JUDGED_WIDE_ROWS) :]
        self.fill = median_high(len(row.filled) for row in data)
        self.numeric: list[int] = []
        self.dated: list[int] = []
        for column in range(self.width):
            numbers, words = self._sort([row.cell(column) for row in data])
            if len(numbers) > len(words):
                self.numeric.append(column)
            elif words and all(map(DATE_OR_TIME.fullmatch, words[-_JUDGED_WIDE_ROWS:])):
                self.dated.append(column)

    def find_header(self) -> Row | None:
        """Return the fullest row of names above the first full row of data."""
        if not self.numeric:
            return self._header_among_words()
        best = None
        for above, row in pairwise([self.rows[0], *self.rows]):
            if self._names_columns(row, first=best is None):
                if best is None or self._rank(row, row.line > above.next_line) > self._rank(best):
                    best = row
            elif len(row.filled) >= self.fill and not self.is_aside(row):
                break
        return best

    def is_aside(self, row: Row) -> bool:
        """Whether a row above the data is a title or a note."""
        if row.is_remark or row.filled[0].endswith(":"):
            return True
        return 2 * len(row.filled) <= self.fill and not self._numeric_cells(row)[0]

    def holds_units(self, row: Row) -> bool:
        """Whether a row under the names gives units or descriptions, or only underlines them."""
        if all(_RULE.fullmatch(cell) for cell in row.filled):
            return True
        numbers, words = self._numeric_cells(row)
        if len(words) <= len(numbers):
            return False
        others = set(range(self.width)) - set(self.numeric)
        if any(self.recurs(row, column) for column in others):
            return False
        unlabelled = bool(others) and not any(map(row.cell, others))
        return unlabelled or len(set(words)) > 1 or bool(UNIT.fullmatch(words[0]))

    def holds_values(self, row: Row) -> bool:
        """Whether a row has a number or a date in a column of them."""
        dates = (DATE_OR_TIME.fullmatch(row.cell(column)) for column in self.dated)
        return bool(self._numeric_cells(row)[0]) or any(dates)

    def is_footer(self, row: Row, above: Sequence[Row]) -> bool:
        """Whether the last row is a total or a note, given the rows just above it."""
        if self.has_label_of_total(row, above):
            return not self._is_ordinary(row, above)
        label = row.filled[0]
        if len(row.filled) == 1 and self.fill > 1:
            if row.is_remark:
                return True
            if re.search(r"[^\W\d]{2}", label):
                apart = row.line > above[-1].line + 1
                out_of_place = len(row.cells) == 1 or ":" in label or 0 in self.numeric
                return apart or (" " in label and out_of_place)
        labels = self._sort(row.cells)[1]
        if len(above) < _SUMMED_ROWS or not all(map(_SUMMING.search, labels)):
            return False
        if len(self.numeric) < 2 and len(row.filled) == self.width and not labels:
            return False  # A lone large number is more likely an outlier.
        # The nearest rows settle the usual case cheaply.
        return self._adds_up(row, above[-_SUMMED_ROWS:]) and self._adds_up(row, above)

    def has_label_of_total(self, row: Row, above: Sequence[Row]) -> bool:
        """Whether a row of numbers starts with a word such as "Total" that none above it has."""
        label = row.filled[0]
        if not self.numeric or not (_SUM_LABEL.fullmatch(label) or _MEAN_LABEL.fullmatch(label)):
            return False
        column = row.cells.index(label)
        return all(other.cell(column) != label for other in above)

    def _is_ordinary(self, row: Row, above: Sequence[Row]) -> bool:
        """Whether a row called "Total" is filled like the others, with numbers of their size."""
        label = row.filled[0]
        if _MEAN_LABEL.fullmatch(label) or row.cells.index(label) in self.numeric:
            return False
        if len(row.filled) < self.fill:
            return False
        columns = self._beside(row, above)
        return all(abs(own) < _OUTSIZE * max(map(abs, rest)) or not own for own, rest in columns)

    def _adds_up(self, row: Row, above: Sequence[Row]) -> bool:
        """Whether most of the row's numbers are at least the sum of the rows above."""
        sums = 0
        for own, others in self._beside(row, above):
            total, largest = sum(others), max(others)
            if largest > 0 and total > 2 * largest and _ROUNDED * own >= total:
                sums += 1
        return sums > len(self.numeric[:_SUMMED_COLUMNS]) / 2

    def _beside(self, row: Row, above: Sequence[Row]) -> Iterator[tuple[float, list[float]]]:
        """Yield the row's first numbers, each with the numbers above it."""
        for column in self.numeric[:_SUMMED_COLUMNS]:
            own, _ = self._sort([row.cell(column)])
            others, _ = self._sort([other.cell(column) for other in above])
            if own and others:
                yield own[0], others

    def _header_among_words(self) -> Row | None:
        rows = [row for row in self.rows if not self.is_aside(row) or self._spans(row)]
        first = (rows or self.rows)[0]
        recurring = all(self.recurs(first, column) for column in range(self.width))
        return None if recurring and self.width > 1 else first

    def _names_columns(self, row: Row, first: bool) -> bool:
        if self.is_aside(row) and not self._spans(row):
            return False
        numbers, words = self._numeric_cells(row)
        # "65+" may be a name, as in "18-64,65+", though below the names it is a number.
        bounds = [cell for cell in map(row.cell, self.numeric) if parse_bound(cell)]
        if first and len(bounds) == len(numbers):
            numbers, words = [], words + bounds
        if len(words) > len(numbers):
            return True
        if words and len(words) == len(numbers) and row.line == 1:
            return True
        if not numbers:  # Such as a name left blank over the only column of numbers.
            return row.line == 1 and not any(row.cell(column) for column in self.numeric)
        below = self._numeric_cells(self.rows[-1])[0]
        return _are_labels(numbers, bool(words)) and not _are_labels(below, bool(words))

    def _spans(self, row: Row) -> bool:
        """Whether a row that could be an aside has the shape of names: "# x,y" or ",x"."""
        if len(row.cells) != self.width:
            return False
        return len(row.filled) >= max(self.fill, 2) or (self.fill == 2 and not row.cells[0])

    def _rank(self, row: Row, after_gap: bool = False) -> tuple[int, bool, bool]:
        """Prefer the fuller row of names, then one below a blank line, then one that is no note."""
        beyond_table = len([cell for cell in row.cells[self.width :] if cell])
        within_table = len(row.filled) - beyond_table
        return within_table - beyond_table, after_gap, not self.is_aside(row)

    def recurs(self, row: Row, column: int) -> bool:
        cell = row.cell(column)
        return bool(cell) and any(o.cell(column) == cell for o in self.rows if o.line > row.line)

    def _numeric_cells(self, row: Row) -> tuple[list[float], list[str]]:
        return self._sort([row.cell(column) for column in self.numeric])

    def _sort(self, cells: Sequence[str]) -> tuple[list[float], list[str]]:
        """Return the numbers and the words among some cells."""
        numbers, words = [], []
        for cell in cells:
            if (number := amount_in(cell)) is not None:
                numbers.append(number)
            elif bound := parse_bound(cell):
                numbers.append(min(bound.values.values()))
            elif cell.lower() not in self._no_words:
                words.append(cell)
        return numbers, words


def _are_labels(numbers: Sequence[float], beside_names: bool) -> bool:
    """Whether numbers read as column names: years, or an even run such as 0, 1, 2."""
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if all(number in _YEARS for number in numbers):
        return 0 not in steps and (beside_names or bool(steps))
    return len(steps) == 1 and 0 not in steps and (beside_names or numbers[:3] == [0, 1, 2])
