"""Rules and words as an Excel workbook.

XlsxWriter makes the workbook with its headings and styles. It takes a Python call for each cell,
so the rows are written by polars, as SpreadsheetML (ECMA-376, part 1, 18.3.1), and put into it.
"""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import polars as pl
import xlsxwriter
from xlsxwriter.format import Format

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


_AT_ONCE = 20_000
"""Rows whose XML is in memory at a time."""
_LONGEST_TEXT = 32_767
"""What a cell holds."""
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_ESCAPES |= {chr(c): f"_x{c:04X}_" for c in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)}
"""What XML cannot hold is spelt as Excel spells it."""


def write_workbook(rules: RuleSet, path: Path) -> None:
    """Write the rules, their words, and how they were mined, each on a sheet."""
    if len(rules) > MOST_ROWS:
        raise HedgerowError(
            f"A sheet holds {MOST_ROWS:,} rows, and there are {len(rules):,} rules. "
            "Write a .csv or .parquet file, or raise `min_support`."
        )
    sheets = {"Rules": rules.to_polars()}
    if leads := rules.worded_leads():
        reasons = pl.Series([remark.doubt for remark in leads.remarks or ()])
        sheets["Leads"] = leads.to_polars().with_columns(reason=reasons)
    if rules.words:
        corners = ["from", "fully_from", "fully_to", "gone_at"]
        schema = dict.fromkeys(["column", "word", "meaning"], pl.String())
        numbers = dict.fromkeys(["share", *corners, "level"], pl.Float64())
        sheets["Words"] = pl.DataFrame(_word_rows(rules.words), {**schema, **numbers}, orient="row")
    settings, values = zip(*_about_rows(rules), strict=True)
    sheets["About"] = pl.DataFrame(
        {"setting": settings, "value": pl.Series(values, dtype=pl.Object)}
    )

    outline = io.BytesIO()
    with xlsxwriter.Workbook(outline, {"in_memory": True}) as book:
        formats = {code: book.add_format({"num_format": code}) for code in _FORMATS.values()}
        styles = {name: formats[code] for name, code in _FORMATS.items()}
        for name, frame in sheets.items():
            _add_sheet(book, name, frame, styles)
    parts = {f"xl/worksheets/sheet{at}.xml": own for at, own in enumerate(sheets.values(), 1)}
    with (
        replacing(path) as file,
        zipfile.ZipFile(outline) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in source.namelist():
            with archive.open(name, "w") as part:
                if name in parts:
                    _write_rows(part, source.read(name), parts[name], styles)
                else:
                    part.write(source.read(name))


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


def _add_sheet(
    book: xlsxwriter.Workbook, name: str, frame: pl.DataFrame, styles: dict[str, Format]
) -> None:
    """Add a sheet with only its headings. Giving a column a style puts that in the workbook."""
    sheet = book.add_worksheet(name)
    sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True, "bottom": 1}))
    for at, cells in enumerate(frame):
        if cells.dtype == pl.Object:
            cells = pl.Series(cells.name, [str(cell) for cell in cells])
        longest: Any = cells.str.len_chars().max() if cells.dtype == pl.String else 0
        width = max(len(cells.name) + 4, (longest or 0) + 2, NARROWEST)
        sheet.set_column(at, at, min(width, WIDEST), styles.get(cells.name))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)
    # A blank last cell makes the sheet state its whole size, which some readers go by.
    if frame.height:
        sheet.write_blank(frame.height, frame.width - 1, None, book.add_format())


def _write_rows(
    part: IO[bytes], sheet: bytes, frame: pl.DataFrame, styles: dict[str, Format]
) -> None:
    """Write a sheet with a frame's rows in place of all that follows its headings."""
    part.write(sheet[: sheet.index(b"</row>")] + b"</row>")
    for start in range(0, frame.height, _AT_ONCE):
        cells = [_cells(own, styles.get(own.name)) for own in frame[start : start + _AT_ONCE]]
        numbers = pl.int_range(pl.len()) + start + 2
        row = pl.concat_str(pl.format('<row r="{}">', numbers), pl.all(), pl.lit("</row>"))
        rows = pl.DataFrame({str(at): own for at, own in enumerate(cells)}).select(row.str.join())
        part.write(rows.item().encode())
    part.write(sheet[sheet.index(b"</sheetData>") :])


def _cells(values: pl.Series, style: Format | None) -> pl.Series:
    """Write each cell by its type, so that no text is taken for a formula, a link or a number."""
    if values.dtype == pl.Object:
        return pl.concat([_cells(pl.Series([value]), style) for value in values])
    if values.dtype == pl.String:
        text = values.str.head(_LONGEST_TEXT).str.replace_all("_(x[[:xdigit:]]{4})", "_x005F_$1")
        text = text.str.replace_many(_ESCAPES)
        cells = '<c t="inlineStr"><is><t xml:space="preserve">' + text + "</t></is></c>"
    elif values.dtype == pl.Boolean:
        cells = '<c t="b"><v>' + values.cast(pl.Int8).cast(pl.String) + "</v></c>"
    else:
        numbers = values.cast(pl.Float64)
        text = pl.select(pl.when(numbers.is_finite()).then(numbers.cast(pl.String))).to_series()
        cells = (f'<c s="{style.xf_index}"><v>' if style else "<c><v>") + text + "</v></c>"
    return cells.fill_null("<c/>")
