"""Delimited text: find the table in the file, and sample it."""

import codecs
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, islice

from hedgerow.errors import HedgerowError
from hedgerow.model.phrases import counted
from hedgerow.tables import dialect, limits
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.grids import subheads
from hedgerow.tables.grids.layout import Body, Row
from hedgerow.tables.grids.ranges import ShortRows, TextRange
from hedgerow.tables.grids.subtotals import may_have_subtotals, without_subtotals
from hedgerow.tables.grids.windows import part_of
from hedgerow.tables.options import BLANKS, ReadOptions
from hedgerow.tables.parts import Part, name_columns, no_rows, quoted
from hedgerow.tables.text import line_too_long, lines_of

# Room for a long preamble, with enough rows below it to show what the data looks like.
_HEAD_LINES = 120
# Enough of the file's end to compare a last row with those above it.
_TAIL_BYTES, _TAIL_LINES = 1 << 16, 200
# A wide table or a long footer needs more: this much for each column and each line of footer.
_TAIL_BYTES_EACH = 256
# More lines of notes than this are more likely a part of the table.
_MOST_FOOTER_LINES = 20
# A single column is split at a character that no cell holds.
_NO_SEPARATOR = "\x1f"


def open_delimited(file: File, options: ReadOptions, scratch: Scratch, notices: list[str]) -> Part:
    """Open a UTF-8 file whose separator is not yet known."""
    lines, _ = _head(file, options)
    declared = dialect.declared_separator(lines[0]) if lines else None
    skipped = (options.header or 1) - 1
    separator = options.separator or declared or dialect.guess_separator(lines[skipped:])
    if separator == BLANKS:
        rows = (dialect.split_cells(line, BLANKS) for line in lines_of(file))
        copy = scratch.keep_rows(rows, file.name)
        # With only blanks between cells, nothing shows which cell a short row lacks.
        return open_grid(copy, options, scratch, notices, short_rows="refuse")
    part = open_grid(file, options, scratch, notices, separator or _NO_SEPARATOR)
    # Other separators are often chosen because the comma is the decimal mark.
    return part if separator in (",", None) else replace(part, decimal=None)


def open_grid(
    file: File,
    options: ReadOptions,
    scratch: Scratch,
    notices: list[str],
    separator: str = ",",
    unit: str = "line",
    short_rows: ShortRows = "report",
) -> Part:
    """Open a file of rows in which titles, names, units and totals may surround the data."""
    lines, offsets = _head(file, options)
    rows = _rows(lines, separator)
    if rows and dialect.declared_separator(lines[0]):
        rows = rows[1:]
    if not rows:
        list(dialect.records(lines, separator, file.name))  # Broken quoting may be the cause.
        raise no_rows(file.name)
    body = Body([row for row in rows if row.line >= (options.header or 0)] or rows, options.missing)
    header, first_line = _find_top(
        rows, body, options, lambda line: f"{unit} {line} of {file.name}", notices
    )
    if header is not None and first_line == header.line:
        first_line += 1 + sum(cell.count("\n") for cell in _raw_cells(lines, header, separator))
    start = offsets[min(first_line, len(offsets)) - 1]
    end, last_rows, footer = _find_end(file, start, separator, body, options, notices)

    labels = [""] * body.width if header is None else header.cells
    columns = name_columns(labels, file.name, notices)
    spaced_quote = re.compile(rf'(?:^|{re.escape(separator)}) +"')
    text = TextRange(
        file,
        separator,
        tuple(columns),
        start,
        end,
        first_line,
        unit,
        body.width,
        short_rows,
        quotes_after_blanks=any(' "' in line and spaced_quote.search(line) for line in lines),
    )
    if options.footer != 0 and (footer or may_have_subtotals(text, body, last_rows)):
        text = without_subtotals(text, body, options, scratch, notices)
    if options.footer is None and _ends_with_doubtful_total(text, body, last_rows):
        notices.append(
            f"Kept the last row of {file.name}, {quoted(last_rows[-1].filled[0])}, because its "
            "numbers are like those of other rows. Use `footer=1` to leave it out."
        )
    unnamed = frozenset(name for name, label in zip(columns, labels, strict=True) if not label)
    return replace(part_of(text), unnamed=unnamed)


def _head(file: File, options: ReadOptions) -> tuple[list[str], list[int]]:
    """Return the first lines, and the offset of each and of the line after."""
    wanted = _HEAD_LINES + max(options.header or 0, options.first_row or 0)
    raw: list[bytes] = []
    with file.unchanged(), file.path.open("rb") as stream:
        start = stream.seek(3 if stream.read(3) == codecs.BOM_UTF8 else 0)
        while wanted and (line := stream.readline(limits.MAX_LINE_BYTES)):
            raw.append(line)
            if len(line) == limits.MAX_LINE_BYTES:
                raise line_too_long(file.name, len(raw))
            if line.strip(b" \t\r\n,;") and not line.startswith(b"# "):
                wanted -= 1
            if stream.tell() > 2 * limits.MAX_LINE_BYTES:
                break
    lines = [line.decode(errors="replace").rstrip("\x1a") for line in raw]
    return lines, list(accumulate(map(len, raw), initial=start))


def _rows(lines: Sequence[str], separator: str) -> list[Row]:
    found = dialect.records(lines, separator)
    rows = (Row(line, [cell.strip() for cell in cells]) for line, cells in found)
    return [row for row in rows if any(row.cells)]


def _raw_cells(lines: Sequence[str], row: Row, separator: str) -> list[str]:
    return next(dialect.records(lines[row.line - 1 :], separator))[1]


def _find_top(
    rows: list[Row], body: Body, options: ReadOptions, at: Callable[[int], str], notices: list[str]
) -> tuple[Row | None, int]:
    """Return the header and the first line of data, or the header's own if that comes next."""
    if options.header is None:
        header = subheads.find_header(body) or body.find_header()
        if header is not None and options.first_row and header.line >= options.first_row:
            header = None
        if header is not None and header is not rows[0]:
            notices.append(
                f"Took {at(header.line)} as the column names and left out what is above. "
                "Use `header` to change that."
            )
    else:
        header = next((row for row in rows if row.line == options.header), None)
        if header is None and options.header:
            raise HedgerowError(f"There are no names on {at(options.header)}. Check `header`.")
    if header is None:
        first = options.first_row or next((r for r in rows if not body.is_aside(r)), rows[0]).line
        if options.header is None:
            notices.append(
                f"Found no column names, so the data starts on {at(first)} and the columns are "
                "column_1, column_2 and so on. Use `header` to give the line of the names."
            )
        return None, first
    below = [row for row in rows if row.line > header.line]
    described = subheads.describing_rows(body, header, below)
    if described and options.first_row in (None, below[len(described)].line):
        header = subheads.with_choices(header, described[0])
    if described and options.first_row is None:
        notices.append(
            f"Left out {counted(len(described), 'row')} of units or descriptions, starting on "
            f"{at(described[0].line)}. Use `first_row={described[0].line}` to read from there."
        )
        return header, below[len(described)].line
    return header, options.first_row or header.line


def _find_end(
    file: File, start: int, separator: str, body: Body, options: ReadOptions, notices: list[str]
) -> tuple[int, list[Row], list[Row]]:
    """Return the offset at which the data ends, its last rows, and the totals and notes below."""
    length = max(_TAIL_BYTES, _TAIL_BYTES_EACH * (body.width + (options.footer or 0)))
    offset = max(start, file.size - length)
    lines = file.read(offset, length).rstrip(b"\x1a\r\n").split(b"\n")
    line_starts = list(accumulate((len(line) + 1 for line in lines), initial=offset))
    is_whole = offset == start
    wanted = _TAIL_LINES + (options.footer or 0)
    rows = _last_rows(lines, separator, wanted, first=0 if is_whole else 1)
    if not rows:
        return (start if is_whole else file.size), [], []

    if options.footer is not None:
        kept = len(rows) - options.footer
    else:
        kept = _rows_above_footer(rows, lines, body)
        if kept < len(rows):
            notices.append(
                f"Left out the last {counted(len(rows) - kept, 'row')} of {file.name} as totals or "
                f"notes, starting at {quoted(rows[kept].filled[0])}. Use `footer=0` to keep all."
            )
    if kept <= 0:
        return start, [], rows
    last = rows[kept - 1].line
    return line_starts[last] + len(lines[last].rstrip(b"\r")), rows[:kept], rows[kept:]


def _last_rows(lines: list[bytes], separator: str, wanted: int, first: int) -> list[Row]:
    """Split the last filled lines from `first` on. A row's `line` is its place in `lines`."""
    filler = b" \t\r" + separator.encode()
    filled = (n for n in reversed(range(first, len(lines))) if lines[n].strip(filler))
    rows = []
    for number in sorted(islice(filled, wanted)):
        line = lines[number].decode(errors="replace")
        cells = [cell.strip() for cell in dialect.split_cells(line, separator)]
        if any(cells) or line.count('"') % 2:
            rows.append(Row(number, cells))
    return rows


def _rows_above_footer(rows: list[Row], lines: list[bytes], body: Body) -> int:
    kept = len(rows)
    while kept > max(1, len(rows) - _MOST_FOOTER_LINES):
        last = rows[kept - 1]
        ends_quoted_cell = lines[last.line].count(b'"') % 2
        if ends_quoted_cell or not body.is_footer(last, rows[: kept - 1]):
            break
        kept -= 1
    return kept


def _ends_with_doubtful_total(text: TextRange, body: Body, last_rows: list[Row]) -> bool:
    if len(last_rows) < 2 or not body.has_label_of_total(last_rows[-1], last_rows[:-1]):
        return False
    return text.file.read(text.end - 1, 1) != b"\n"  # A subtotal has become a blank line.
