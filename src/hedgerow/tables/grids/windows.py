"""A sample of delimited text: many short windows, since a sorted file differs along its length."""

import re
from collections.abc import Sequence
from itertools import islice, zip_longest

from hedgerow.tables import dialect
from hedgerow.tables.grids.ranges import TextRange
from hedgerow.tables.parts import Part

# Some 64 KiB in all, or more if a window would hold too few whole lines.
_WINDOWS, _WINDOW_BYTES, _WINDOW_LINES = 32, 1 << 11, 4
# So many bytes for each column hold a whole line of most tables.
_LONG_CELL_BYTES = 64
# polars stores a number in 8 bytes, and a text in 16, which have room for 12 of its own.
_NUMBER_BYTES, _TEXT_BYTES, _INLINE_BYTES = 8, 16, 12
# Cells enough to tell a column's size roughly.
_MEASURED_CELLS = 8


def part_of(text: TextRange) -> Part:
    """Sample evenly spaced windows, the very first and last rows among them."""
    length, names = text.end - text.start, list(text.columns)
    start = text.file.read(text.start, _LONG_CELL_BYTES * len(names))
    window = max(_WINDOW_BYTES, _WINDOW_LINES * max(map(len, start.split(b"\n"))))
    whole = length <= _WINDOWS * window
    rows, sampled_bytes = _rows(text, 1, length) if whole else _rows(text, _WINDOWS, window)
    columns = islice(zip_longest(names, *rows, fillvalue=""), len(names))
    sample = {name: cells for name, *cells in columns}
    row_bytes = sum(map(_cell_bytes, sample.values()))
    growth = row_bytes * len(rows) / sampled_bytes if rows else 1.0

    def cut(size: int | None) -> list[TextRange]:
        # The text is in memory too while it is parsed, so it must not dwarf its frame.
        return list(text.cut(length if size is None else max(1, int(size / max(growth, 1.0)))))

    size = int(length * growth) + 1 if length else 0
    return Part(
        text.file.name, names, sample, size, cut, sampled_whole=whole, sampled_rows=len(rows)
    )


def _rows(text: TextRange, windows: int, window: int) -> tuple[list[list[str]], int]:
    """Return the rows of data in some windows, and the length of their text."""
    names, slack = list(text.columns), text.end - text.start - window
    rows, length = [], 0
    offsets = (text.start + slack * number // max(windows - 1, 1) for number in range(windows))
    for number, data in enumerate(text.file.read_each(offsets, window)):
        lines = dialect.split_lines(data.decode(errors="replace"))
        if number > 0:  # A window cuts through a line at each end, except at the data's own ends.
            lines = lines[1:]
        if number < windows - 1:
            lines = lines[:-1]
        length += sum(map(len, lines))
        for _, cells in dialect.records(lines, text.separator):
            # A window may open inside a quoted cell, which shows as rows of the wrong width.
            is_row = number == 0 or len(cells) >= len(names)
            if is_row and cells[: len(names)] != names:
                rows.append(cells)
    return rows, length


def _cell_bytes(cells: Sequence[str]) -> float:
    """Estimate the size of a column's cell in polars."""
    some = [cell for cell in cells[:: 1 + len(cells) // _MEASURED_CELLS] if cell]
    if all(re.fullmatch(r"[-+\d.,eE ]+", cell) for cell in some):
        return _NUMBER_BYTES
    return _TEXT_BYTES + sum(len(cell) for cell in some if len(cell) > _INLINE_BYTES) / len(some)
