"""Baskets that are no table: one a line, a list of lists, a sparse matrix.

Each becomes a table with a row for each basket, and a column that lists its items.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables import dialect
from hedgerow.tables.files import File, Scratch
from hedgerow.tables.frames import NAME, part_of
from hedgerow.tables.options import BLANKS, LINES, ReadOptions
from hedgerow.tables.parts import Part, name_columns
from hedgerow.tables.spool import spool
from hedgerow.tables.text import decode, lines_of
from hedgerow.tables.values import as_frame, from_values

ITEMS, QUANTITIES = "items", "quantities"
NO_TABLE = 'Use `baskets="no"` to read it as a table.'
JUDGED_LINES, _JUDGED_BYTES = 1000, 1 << 17
"""The start of a file or table, by which its form is judged: enough for items to recur."""
BATCH_LINES = 10_000
"""Lines to hold as Python text at a time: a few MB, even if baskets are long."""
_JUDGED_ITEMS = 200
"""A table of measurements shows a fraction within so many distinct cells."""
MOVING, ODD_ROWS = 0.5, 0.1
"""Rows are baskets if this share of their cells hold an item that is in several places, and no more
than that share of them repeat an item or have a gap between two."""
LEAST_NUMBERED = 5
"""Rising whole numbers in so many places, with no names above them, are numbered items."""

_REMARK = re.compile(r"[#%@]")
_NAMING = re.compile(r"@ITEM=(\d+)=(.*)")
_FRACTION = re.compile(r"-?\d*\.\d*[1-9]\d*")


def hold_baskets(rows: Sequence[Sequence[str]]) -> bool:
    """Say whether rows of cells, of which blank ones are empty, are lists of items."""
    lengths = Counter(len(row) - row.count("") for row in rows)
    if len(lengths.keys() - {0}) < 2 or lengths[max(lengths)] >= (1 - ODD_ROWS) * len(rows):
        return False
    filled = [[cell for cell in row if cell] for row in rows]
    uses = Counter(chain.from_iterable(filled))
    if any(map(_FRACTION.fullmatch, islice(uses, _JUDGED_ITEMS))):
        return False
    odd = sum(
        len(set(own)) < len(own) or not all(row[: len(own)])
        for own, row in zip(filled, rows, strict=True)
    )
    places = defaultdict(set)
    for row in filled:
        for place, cell in enumerate(row):
            places[cell].add(place)
    moving = sum(count for cell, count in uses.items() if len(places[cell]) > 1)
    return odd <= ODD_ROWS * len(filled) and moving > MOVING * uses.total()


def number_places(names: Sequence[str]) -> bool:
    """Say whether names, such as "Item 1" and "Item 2", only number the places in a basket."""
    numbered = [re.fullmatch(r"(\D*)(\d+)", name.strip()) for name in names[1:]]
    if len(names) < 3 or not all(numbered):
        return False
    steps = {(a[1] == b[1], int(b[2]) - int(a[2])) for a, b in pairwise(numbered) if a and b}
    return steps == {(True, 1)}


def open_lines(
    file: File, options: ReadOptions, scratch: Scratch, notices: list[str]
) -> Part | None:
    """Open a text file of one basket a line, if it is one or is said to be."""
    is_stated = options.baskets == (LINES,)
    if not is_stated and (options.baskets or options.header or options.first_row):
        return None
    start = file.read(0, _JUDGED_BYTES).decode(errors="replace").lstrip("\ufeff")
    if re.match(r"\s*\[\s*\[", start):
        return _from_json(file, notices)
    head = start.splitlines()
    if file.size > _JUDGED_BYTES:
        head.pop()  # which may be cut short
    head = head[:JUDGED_LINES]
    plain = [line for line in head if line.strip() and not _REMARK.match(line)]
    is_numbered = bool(plain) and all(re.fullmatch(r"[\d \t]+", line) for line in plain)
    separator = options.separator or (BLANKS if is_numbered else _separator(head))
    rows = [_cells(line, separator) for line in (plain if is_numbered else head) if line.strip()]
    has_names = not is_numbered and _has_names(rows)
    if not is_stated:
        if not (is_numbered and _are_numbered(rows)) and (has_names or not _are_lines(rows)):
            return None
        notices.append(f"Read {file.name} as one basket a line. {NO_TABLE}")
    skipped = options.first_row - 1 if options.first_row else options.header or 0
    if has_names and options.header is None and not skipped:
        skipped = 1
    lines = islice(lines_of(file), skipped, None)
    return spool(_batches(lines, separator, is_numbered), file.name, scratch, notices)


def _has_names(rows: list[list[str]]) -> bool:
    """Say whether the first row only numbers the places of the others."""
    if not rows or not number_places(rows[0]) or len(rows[0]) < max(map(len, rows)):
        return False
    return set(rows[0][1:]).isdisjoint(chain.from_iterable(rows[1:]))


def _separator(lines: Sequence[str]) -> str:
    counts = {mark: sum(mark in line for line in lines) for mark in ",;\t|"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else BLANKS


def _cells(line: str, separator: str) -> list[str]:
    is_plain = separator != BLANKS and '"' not in line
    cells = line.split(separator) if is_plain else dialect.split_cells(line, separator)
    return list(map(str.strip, cells))


def _are_lines(rows: list[list[str]]) -> bool:
    """The first row of a table names its columns, and no other row has those cells."""
    if len(rows) < 3 or not hold_baskets(rows[1:]):
        return False
    first, later = set(rows[0]) - {""}, set(chain.from_iterable(rows[1:]))
    return 2 * len(first & later) > len(first) or len(rows[0]) < max(map(len, rows))


def _are_numbered(rows: list[list[str]]) -> bool:
    """Files of the FIMI and SPMF collections list each basket's numbers in rising order."""
    rising = all(int(a) < int(b) for row in rows for a, b in pairwise(row))
    widths = set(map(len, rows))
    return rising and len(rows) > 2 and (len(widths) > 1 or max(widths) >= LEAST_NUMBERED)


def _batches(
    lines: Iterator[str], separator: str, is_numbered: bool
) -> Iterator[dict[str, pl.Series]]:
    """Split lines into items. A file of numbers may hold remarks, and SPMF's names for them."""
    names: dict[str, str] = {}
    while batch := list(islice(lines, BATCH_LINES)):
        text = pl.Series(batch)
        if is_numbered:
            remarks = text.str.contains(f"^{_REMARK.pattern}")
            names |= {own[1]: own[2] for own in map(_NAMING.match, text.filter(remarks)) if own}
            text = text.filter(~remarks)
        text = text.filter(text.str.strip_chars(f" \t{separator}") != "")
        if text.str.contains('"', literal=True).any():
            items = pl.Series([_cells(line, separator) for line in text], dtype=pl.List(pl.String))
        elif separator == BLANKS:
            items = text.str.extract_all(r"\S+")
        else:
            items = text.str.extract_all(f"[^{pl.escape_regex(separator)}]+")
        yield {ITEMS: items.list.eval(pl.element().replace(names)) if names else items}


def _from_json(file: File, notices: list[str]) -> Part:
    try:
        rows = json.loads(decode(file.read(0, file.size), file.name, 1).lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise HedgerowError(f"{file.name} is not valid JSON: {error}.") from None
    return open_lists(rows, ReadOptions(baskets=(LINES,)), notices, file.name)


def are_lists(table: Any) -> bool:
    """Say whether a table is a list of baskets, rather than of paths."""
    kinds = (list, tuple, set, frozenset, np.ndarray)
    return isinstance(table, list | tuple) and bool(table) and isinstance(table[0], kinds)


def open_lists(
    rows: Sequence[Any], options: ReadOptions, notices: list[str], name: str = NAME
) -> Part:
    """Open a list of baskets, each a list or a set of items."""
    if any(isinstance(row, str | bytes) or not hasattr(row, "__len__") for row in rows):
        raise HedgerowError("Each basket in a list must be a list or a set of items.")
    sizes = np.fromiter(map(len, rows), np.int64, len(rows))
    frame, _ = as_frame({ITEMS: from_values(list(chain.from_iterable(rows)))})
    is_grid = np.ptp(sizes) == 0 and isinstance(rows[0], list | tuple | np.ndarray)
    is_text = all(isinstance(cell, str) for cell in rows[0])
    if is_grid and not is_text and options.baskets != (LINES,):
        raise HedgerowError(
            "These lists are all of one length, and hold numbers. If they are baskets, use "
            '`baskets="lines"`. Give a table as a dict of columns, a NumPy array or a frame.'
        )
    return _listing(sizes, frame, name)


def is_sparse(table: Any) -> bool:
    """Know a SciPy matrix, or a pandas frame of sparse counts, without importing either."""
    if type(table).__module__.startswith("pandas") and type(table).__name__ == "DataFrame":
        kinds = set(map(str, table.dtypes))
        return bool(kinds) and all(
            re.match(r"Sparse\[(bool|u?int\d+), (0|False)\]", k) for k in kinds
        )
    return type(table).__module__.startswith("scipy.sparse")


def open_sparse(table: Any, notices: list[str]) -> Part:
    """Open a SciPy matrix, or a pandas frame of sparse columns, of baskets by items."""
    if hasattr(table, "iloc"):
        labels, arrays = list(table.columns), [cells.array for _, cells in table.items()]
        rows = np.concatenate([own.sp_index.indices for own in arrays])
        places = np.repeat(np.arange(len(arrays)), [own.npoints for own in arrays])
        amounts = np.concatenate([own.sp_values for own in arrays])
        names = pl.Series(name_columns(labels, NAME, notices))
    else:
        matrix = table.tocoo()
        rows, places, amounts = matrix.row, matrix.col, matrix.data
        names = "x" + pl.Series(np.arange(table.shape[1])).cast(pl.String)
    order = np.argsort(rows, kind="stable")
    lines = pl.DataFrame({ITEMS: names.gather(places[order]), QUANTITIES: amounts[order] * 1.0})
    notices.append("Read the sparse table as baskets, with a column for each item.")
    return _listing(np.bincount(rows, minlength=table.shape[0]), lines, NAME)


def _listing(sizes: np.ndarray, lines: pl.DataFrame, name: str) -> Part:
    """Cut the columns of consecutive lines into lists of some sizes."""
    owners = pl.Series("basket", np.repeat(np.arange(len(sizes)), sizes)).set_sorted()
    lists = lines.hstack([owners]).group_by("basket", maintain_order=True).agg(pl.all())
    # An empty basket has no group, and gets a null.
    places = pl.Series(np.cumsum(sizes > 0) - 1).set(pl.Series(sizes == 0), None)
    frame = pl.DataFrame([cells.gather(places) for cells in lists.drop("basket")])
    return replace(part_of(frame, name), in_memory=True)
