"""Splitting text into records, and finding the separator that does it best."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from hedgerow.errors import HedgerowError
from hedgerow.tables.limits import MAX_LINE_BYTES
from hedgerow.tables.options import BLANKS
from hedgerow.tables.spelling import parse_amount

# Between equals the earlier wins: commas and blanks often occur inside cells, tabs hardly ever.
_CANDIDATES = ("\t", ";", "|", ",", BLANKS)
# Cells often hold blanks, so blanks are not tried once another mark fits this share of lines.
_GOOD_FIT = 0.8
_DECLARED = re.compile(r'"?sep=(.)"?\W*$', re.I)

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


def split_lines(text: str) -> list[str]:
    """Split at line feeds alone, as polars does, keeping them."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def records(
    lines: Sequence[str], separator: str, name: str | None = None, first_line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record with the line on which it starts.

    Broken quoting is an error in the file `name`. Without a name the lines are a mere excerpt,
    which may begin or end inside a quoted cell, and broken records are passed over.
    """
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while (start := reader.line_num) < len(lines):
        try:
            yield first_line + start, next(reader)
        except csv.Error:
            line = lines[start].rstrip("\r\n")
            if reader.line_num == start + 1 and line.count('"') % 2 == 0 and "\r" not in line:
                yield first_line + start, split_cells(line, separator)  # As in: "Big" Joe
            elif name is not None:
                raise HedgerowError(
                    f"The row on line {first_line + start} of {name} has an unclosed quote or a "
                    "stray carriage return. Mend it: a quote inside a quoted cell is written twice."
                ) from None


def split_cells(line: str, separator: str) -> list[str]:
    """Split one line, forgiving misplaced quotes."""
    if separator == BLANKS:
        line = line.replace("\t", " ").strip()
    line = line.rstrip("\r\n").replace("\r", " ")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def declared_separator(first_line: str) -> str | None:
    """Return the separator from Excel's `sep=;` line."""
    match = _DECLARED.match(first_line)
    return match[1] if match and match[1].isascii() and match[1] not in '"\r' else None


def guess_separator(lines: Sequence[str]) -> str | None:
    """Return the separator that gives most rows the same width, or None for a single column."""
    filled = [line for line in lines if line.strip()]
    filled = [line for line in filled if not line.startswith("# ")] or filled
    present = [mark for mark in _CANDIDATES if any(mark in line for line in filled)]
    if not filled or _is_column_of_numbers(filled):
        return None
    best, best_score = None, 0
    for mark in present:
        if mark == BLANKS and best_score > _GOOD_FIT * len(filled):
            break
        if (score := _regular_rows(filled, mark)) > best_score:
            best, best_score = mark, score
    if best == "," and BLANKS in present and "," not in filled[0]:
        # Blanks between numbers with decimal commas.
        return BLANKS if _regular_rows(filled, BLANKS) > best_score else best
    return best


def _is_column_of_numbers(lines: Sequence[str]) -> bool:
    """Under a single name, "1,5" and "1 500" are not two cells."""
    if len(lines) < 2 or any(mark in lines[0] for mark in "\t;|,"):
        return False
    words = lines[0].split()
    if len(words) > 1 and all(len(line.split()) == len(words) for line in lines[1:]):
        return False
    return all(parse_amount(line.strip()) for line in lines[1:])


def _regular_rows(lines: Sequence[str], separator: str) -> int:
    if separator == BLANKS:
        rows = [split_cells(line, BLANKS) for line in lines]
        # Words are separated by blanks too, so ask for numbers.
        if sum(any(map(parse_amount, row)) for row in rows) < len(rows) / 2:
            return 0
        if any(cell.endswith((",", ";", "|")) for cell in rows[len(rows) // 2]):
            return 0
    else:
        rows = [cells for _, cells in records(lines, separator)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or (2 * widths.total() <= len(rows) and len(rows[0]) < 2):
        return 0
    regular = max(widths.values())
    # Lines swallowed by quoted cells count for the separator under which the quotes make sense.
    return regular + (len(lines) - len(rows)) * regular // len(rows)
