"""Which rows are the table: titles, names and units above it, totals and notes below."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median_high, mode

from hedgerow.tables.spelling import INFINITE, MISSING_NUMBER, REMARKS, UNIT, parse_amount

_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|合计|合計|итого)"
    r"( ?\(.*\)| général)?:?",
    re.I,
)
_RULE = re.compile(r"[-=_+:]+")
_SUMMING = re.compile(r"\b(totals?|sum|all|overall)\b", re.I)
_NO_WORDS = MISSING_NUMBER | INFINITE
_JUDGED_ROWS = 20
_SUMMED_COLUMNS = 9


@dataclass(frozen=True)
class Row:
    """A record that is not blank, with its cells stripped."""

    line: int
    cells: list[str]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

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
        data = [row for row in rows[1:] if not row.is_remark] or list(rows)
        self.width = mode(len(row.cells) for row in data)
        data = data[:-1] if len(data) > 3 else data  # The very last may be a total or a note.
        data = data[len(data) // 3 :][-_JUDGED_ROWS if self.width < 100 else -5 :]
        self.fill = median_high(len(row.filled) for row in data)
        self.numeric = []
        for column in range(self.width):
            numbers, words = self._sort([row.cell(column) for row in data])
            if len(numbers) > len(words):
                self.numeric.append(column)

    def find_header(self) -> Row | None:
        """Return the fullest row of names above the first full row of data."""
        if not self.numeric:
            return self._header_among_words()
        best = None
        for above, row in pairwise([self.rows[0], *self.rows]):
            if self._names_columns(row):
                after_gap = row.line > above.line + 1
                if best is None or self._rank(row) + after_gap / 2 > self._rank(best):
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
        """Whether the row under the names gives units, or only underlines them."""
        numbers, words = self._numeric_cells(row)
        if all(_RULE.fullmatch(cell) for cell in row.filled):
            return True
        if len(words) <= len(numbers):
            return False
        others = set(range(self.width)) - set(self.numeric)
        if any(self._recurs(row, column) for column in others):
            return False
        unlabelled = bool(others) and not any(map(row.cell, others))
        return unlabelled or len(set(words)) > 1 or bool(UNIT.fullmatch(words[0]))

    def is_footer(self, row: Row, above: Sequence[Row]) -> bool:
        """Whether the last row is a total or a note, given the rows just above it."""
        label = row.filled[0]
        if _TOTAL.fullmatch(label):
            column = row.cells.index(label)
            repeated = any(other.cell(column) == label for other in above)
            return bool(self.numeric) and not repeated
        if (
            len(row.filled) == 1
            and self.fill > 1
            and (row.is_remark or re.search(r"[^\W\d]{2}", label))
        ):
            apart = row.line > above[-1].line + 1
            worded = " " in label and (len(row.cells) == 1 or ":" in label or 0 in self.numeric)
            return apart or worded or row.is_remark
        labels = self._sort(row.cells)[1]
        if len(above) < 10 or not all(map(_SUMMING.search, labels)):
            return False
        if len(self.numeric) < 2 and len(row.filled) == self.width and not labels:
            return False  # A lone large number is more likely an outlier.
        # The nearest rows settle the usual case cheaply.
        return self._adds_up(row, above[-10:]) and self._adds_up(row, above)

    def _adds_up(self, row: Row, above: Sequence[Row]) -> bool:
        """Whether most of the row's numbers are at least the sum of the rows above."""
        columns = self.numeric[:_SUMMED_COLUMNS]
        sums = 0
        for column in columns:
            own, _ = self._sort([row.cell(column)])
            others, _ = self._sort([other.cell(column) for other in above])
            sums += bool(own and others) and 1.001 * own[0] >= sum(others) > 2 * max(others) > 0
        return sums > len(columns) / 2

    def _header_among_words(self) -> Row | None:
        rows = [row for row in self.rows if not self.is_aside(row) or self._spans(row)]
        first = (rows or self.rows)[0]
        recurring = all(self._recurs(first, column) for column in range(self.width))
        return None if recurring and self.width > 1 else first

    def _names_columns(self, row: Row) -> bool:
        if self.is_aside(row) and not self._spans(row):
            return False
        numbers, words = self._numeric_cells(row)
        if len(words) > len(numbers) or (words and len(words) == len(numbers) and row.line == 1):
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

    def _rank(self, row: Row) -> float:
        overhang = sum(map(bool, row.cells[self.width :]))
        return len(row.filled) - 2 * overhang - self.is_aside(row) / 4

    def _recurs(self, row: Row, column: int) -> bool:
        cell = row.cell(column)
        return bool(cell) and any(o.cell(column) == cell for o in self.rows if o.line > row.line)

    def _numeric_cells(self, row: Row) -> tuple[list[float], list[str]]:
        return self._sort([row.cell(column) for column in self.numeric])

    def _sort(self, cells: Sequence[str]) -> tuple[list[float], list[str]]:
        """Return the numbers and the words among some cells."""
        numbers, words = [], []
        for cell in cells:
            if amount := parse_amount(cell):
                numbers.append(min(amount.values.values(), key=abs))
            elif cell.lower() not in self._no_words:
                words.append(cell)
        return numbers, words


def _are_labels(numbers: Sequence[float], beside_names: bool) -> bool:
    """Whether numbers read as column names: years, or an even run such as 0, 1, 2."""
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if all(number % 1 == 0 and 1900 <= number <= 2100 for number in numbers):
        return 0 not in steps and (beside_names or bool(steps))
    return len(steps) == 1 and 0 not in steps and (beside_names or numbers[:3] == [0, 1, 2])
