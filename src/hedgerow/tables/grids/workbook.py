"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Callable
from functools import partial
from typing import IO, Any
from xml.etree import ElementTree

from hedgerow.errors import HedgerowError, unknown
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.grids.delimited import open_grid
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.parts import Part, cause, listed, no_rows
from hedgerow.tables.spelling import write_cell
from hedgerow.tables.text import check_unpacked_size

Grid = list[list[Any]]
Merge = tuple[tuple[int, int], tuple[int, int]]

_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def open_workbook(file: File, options: ReadOptions, scratch: Scratch, notices: list[str]) -> Part:
    from python_calamine import CalamineError, CalamineWorkbook

    with file.unchanged(), file.path.open("rb") as stream:
        try:
            members = zipfile.ZipFile(stream).infolist() if zipfile.is_zipfile(stream) else []
            check_unpacked_size(file, sum(member.file_size for member in members))
            opendocument = any(member.filename == _CONTENT for member in members)
            stream.seek(0)
            with CalamineWorkbook.from_filelike(stream) as book:
                load = partial(book.get_sheet_by_name, load_merged_cells=not opendocument)
                sheet = _choose_sheet(book, load, file.name, options.sheet, notices)
                grid = sheet.to_python(skip_empty_area=False)
            if opendocument:
                with zipfile.ZipFile(stream).open(_CONTENT) as content:
                    merges = _opendocument_merges(content, sheet.name)
            else:
                merges = sheet.merged_cell_ranges
        except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
            raise HedgerowError(
                f"Cannot read {file.name} as a workbook: {cause(error)}. Save it again without a "
                "password or, if it is a zip archive, unpack it."
            ) from None
    _unmerge(grid, merges)
    # One row to a line, so that messages can give a row's number.
    rows = ([write_cell(cell, options.decimal) for cell in row] for row in grid)
    copy = scratch.keep_rows(rows, file.name)
    return open_grid(copy, options, scratch, notices, unit="row")


def _choose_sheet(
    book: Any, load: Callable[[str], Any], name: str, choice: str | int | None, notices: list[str]
) -> Any:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    titles = book.sheet_names
    if choice is not None:
        numbered = {str(number): title for number, title in enumerate(titles, 1)}
        title = str(choice)
        if choice not in titles:  # The text "2" may be a sheet's name, but the number 2 is a place.
            title = numbered.get(title, title)
        if title not in titles:
            raise unknown("sheet", choice, titles)
        return load(title)
    sheets = [
        load(sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in sheets if sheet.start is not None]
    if not filled:
        raise no_rows(name)
    # Cover sheets and summaries often come first, and are smaller than the data.
    largest = max(filled, key=lambda sheet: sheet.height * sheet.width)
    if others := [sheet.name for sheet in filled if sheet is not largest]:
        notices.append(
            f"Read {largest.name!r}, the largest sheet of {name}, and not {listed(others)}. "
            "Use `sheet` to change that."
        )
    return largest


def _opendocument_merges(content: IO[bytes], title: str) -> list[Merge]:
    """Return the merged cells of a sheet, which calamine does not read from OpenDocument."""

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    merges: list[Merge] = []
    top = 0
    for _, element in ElementTree.iterparse(content):
        if element.tag == f"{_TABLE}table-row":
            left = 0
            for cell in element:
                rows, columns = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if rows > 1 or columns > 1:
                    merges.append(((top, left), (top + rows - 1, left + columns - 1)))
                left += count(cell, "columns-repeated")
            top += count(element, "rows-repeated")
            element.clear()
        elif element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == title:
                break
            merges, top = [], 0
    return merges


def _unmerge(grid: Grid, merges: list[Merge]) -> None:
    """Repeat a cell merged downwards in each of its rows, and join a header of several tiers."""
    merges = sorted(
        ((top, left), (min(bottom, len(grid) - 1), min(right, len(grid[0]) - 1)))
        for (top, left), (bottom, right) in merges
        if top < len(grid) and left < len(grid[0])
    )
    tall = [
        (top, bottom) for (top, left), (bottom, right) in merges if bottom > top and left == right
    ]
    tiers = range(tall[0][0], tall[0][1] + 1) if tall else range(0)
    # In a tiered header one name spans the tiers, beside a group's name that spans columns.
    tiered = any(top in tiers and right > left for (top, left), (_, right) in merges)
    tiered = tiered and all(isinstance(cell, str) for cell in grid[tiers[0]])
    for (top, left), (bottom, right) in merges:
        if tiered and top in tiers:
            grid[top][left : right + 1] = [grid[top][left]] * (right + 1 - left)
        elif left == right:
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    if tiered:
        columns = zip(*(grid[row] for row in tiers), strict=True)
        names = [" ".join(filter(None, map(write_cell, column))) for column in columns]
        grid[tiers.start : tiers.stop] = [names] + [[] for _ in tiers[1:]]
