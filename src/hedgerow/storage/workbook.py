"""Rules and words as an Excel workbook."""

import io
from collections.abc import Iterable, Iterator, Sequence
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import xlsxwriter

from hedgerow.errors import HedgerowError
from hedgerow.model.rules import RuleSet
from hedgerow.model.words import Vocabulary
from hedgerow.storage.files import replacing

MOST_ROWS = 1_048_575
"""What a sheet holds under its heading."""
NARROWEST, WIDEST = 11, 80
_SHARES = ("support", "confidence", "base_rate", "confidence_low", "confidence_high", "share")
_FORMATS = dict.fromkeys(_SHARES, "0.0%") | {"support": "0.00%", "leverage": "0.0000"}
_FORMATS |= dict.fromkeys(("lift", "conviction", "certainty_factor", "netconf", "yules_q"), "0.00")
_FORMATS |= {"p_value": "0.0E+00", "covered": "#,##0", "hits": "#,##0"}


class Sheet(NamedTuple):
    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[Any]]


def write_workbook(rules: RuleSet, path: Path) -> None:
    """Write the rules, their words, and how they were mined, each on a sheet."""
    if len(rules) > MOST_ROWS:
        raise HedgerowError(
            f"A sheet holds {MOST_ROWS:,} rows, and there are {len(rules):,} rules. "
            "Write a .csv or .parquet file, or raise `min_support`."
        )
    frame = rules.to_polars()
    sheets = [Sheet("Rules", frame.columns, frame.iter_rows())]
    if leads := rules.worded_leads():
        reasons = pl.Series([remark.doubt for remark in leads.remarks or ()])
        frame = leads.to_polars().with_columns(reason=reasons)
        sheets.append(Sheet("Leads", frame.columns, frame.iter_rows()))
    if rules.words:
        corners = ["from", "fully_from", "fully_to", "gone_at"]
        headings = ["column", "word", "meaning", "share", *corners, "level"]
        sheets.append(Sheet("Words", headings, _word_rows(rules.words)))
    sheets.append(Sheet("About", ["setting", "value"], _about_rows(rules)))
    content = io.BytesIO()  # so that a full disk is Python's OSError
    with replacing(path) as file:
        with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
            for sheet in sheets:
                _write_sheet(book, sheet)
        file.write(content.getbuffer())


def _word_rows(words: Vocabulary) -> Iterator[list[Any]]:
    for column, partition in words.columns.items():
        for term in partition.terms:
            corners = term.points or [None] * 4
            yield [column, term.name, term.meaning(), term.share, *corners, term.level]


def _about_rows(rules: RuleSet) -> Iterator[tuple[str, Any]]:
    yield from {"rows": rules.rows, "complete": rules.complete}.items()
    for name, value in rules.settings.items():
        yield name, "; ".join(value) if isinstance(value, list) else value
    yield from (("notice", notice) for notice in rules.notices)


def _write_sheet(book: xlsxwriter.Workbook, content: Sheet) -> None:
    """Write each cell by its type, so that no text is taken for a formula, a link or a number."""
    sheet = book.add_worksheet(content.name)
    styles = [book.add_format({"num_format": _FORMATS.get(n, "General")}) for n in content.headings]
    widths = [max(len(heading) + 4, NARROWEST) for heading in content.headings]
    sheet.write_row(0, 0, content.headings, book.add_format({"bold": True, "bottom": 1}))
    row = 0
    for row, cells in enumerate(content.rows, 1):
        for at, cell in enumerate(cells):
            if isinstance(cell, str):
                _write_text(sheet, row, at, cell)
                widths[at] = max(widths[at], len(cell) + 2)
            elif isinstance(cell, bool):
                sheet.write_boolean(row, at, cell)
            elif cell is not None and isfinite(cell):
                sheet.write_number(row, at, cell, styles[at])
    for at, width in enumerate(widths):
        sheet.set_column(at, at, min(width, WIDEST))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row, len(widths) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such text for its own markup, and would not escape it whole.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
