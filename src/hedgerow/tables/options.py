"""The overrides for everything that reading would otherwise guess."""

import io
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from hedgerow.errors import HedgerowError
from hedgerow.model.words import find_column

BLANKS = " "
LINES, COLUMNS, NO_BASKETS = "lines", "columns", "no"
"""What `baskets` takes besides the names of columns."""
SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", BLANKS: "blanks"}
_SEPARATORS = {name: mark for mark, name in SEPARATOR_NAMES.items()}
_SEPARATORS |= {"\\t": "\t", "pipe": "|", "space": BLANKS}
_DECIMALS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. Whatever is left out is worked out from the table itself."""

    encoding: str | None = None
    """The text encoding, such as cp1252."""
    separator: str | None = None
    """One character, or comma, semicolon, tab, bar or blanks."""
    decimal: str | None = None
    """The decimal mark: point or comma."""
    header: int | None = None
    """The line or row that holds the column names, or 0 for none."""
    first_row: int | None = None
    """The line or row on which the data starts."""
    footer: int | None = None
    """How many filled lines at the end are not data. 0 keeps subtotals within the table too."""
    sheet: str | int | None = None
    """A workbook's sheet, by name or by number from 1."""
    missing: tuple[str, ...] = ()
    """Further codes for a missing cell, such as -200, or glucose=0 for one column."""
    not_missing: tuple[str, ...] = ()
    """Usual marks for a missing cell that are real values here, such as NA or region=NA."""
    numbers: tuple[str, ...] = ()
    """Columns to read as numbers."""
    categories: tuple[str, ...] = ()
    """Columns to read as categories."""
    keep_case: bool = False
    """Whether categories that differ only in letter case stay apart."""
    query: str | None = None
    """The SQL query to run when the table is a database."""
    baskets: tuple[str, ...] = ()
    """A form, or the columns TRANSACTION, ITEM and QUANTITY, of which ITEM may stand alone."""
    item_names: str | None = None
    """The column that says what each item of a basket is called."""
    keys: tuple[str, ...] = ()
    """Columns that are only handed on, so no cell of them is tidied or taken for a mark."""

    def __post_init__(self) -> None:
        baskets = _texts(NO_BASKETS if self.baskets is False else self.baskets)
        tidy: dict[str, Any] = {
            "separator": _separator(self.separator),
            "decimal": _decimal(self.decimal),
            "header": _count("header", self.header, least=0),
            "first_row": _count("first_row", self.first_row, least=1),
            "footer": _count("footer", self.footer, least=0),
            "baskets": _texts(baskets[0].split(",")) if len(baskets) == 1 else baskets,
            "missing": _codes(self.missing),
            "not_missing": _codes(self.not_missing),
            "numbers": _texts(self.numbers),
            "categories": _texts(self.categories),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        if self.encoding is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), self.encoding)
            except (LookupError, TypeError, ValueError):
                raise HedgerowError(
                    f"There is no encoding {self.encoding!r}. "
                    "Give `encoding` a name such as utf-8, utf-16 or cp1252."
                ) from None
        if self.header and self.first_row and self.first_row <= self.header:
            raise HedgerowError("The data starts below the names: make `first_row` > `header`.")
        if both := set(self.numbers) & set(self.categories):
            raise HedgerowError(f"{min(both)!r} is in both `numbers` and `categories`. Choose one.")
        if len(self.baskets) > 3 or len(set(self.baskets)) < len(self.baskets):
            raise HedgerowError(
                "`baskets` takes lines, columns, or different columns: TRANSACTION,ITEM[,QUANTITY]."
            )
        if self.item_names is not None and not self.names_basket_columns:
            raise HedgerowError('`item_names` goes with `baskets="TRANSACTION,ITEM"`.')

    @property
    def names_basket_columns(self) -> bool:
        """Whether `baskets` gives a transaction and an item, not just a form or an item."""
        return len(self.baskets) > 1

    def basket_columns(self, columns: Collection[str]) -> tuple[tuple[str, ...], str, str | None]:
        """Return the names of the keys, the items and any quantities. A + joins several keys."""
        if len(self.baskets) == 1:
            return (), self.baskets[0], None
        key, item, *quantity = self.baskets
        keys = (key,) if find_column(key, columns) else tuple(key.split("+"))
        return keys, item, next(iter(quantity), None)


def _texts(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(str(one).strip() for one in values)


def _codes(value: object) -> tuple[str, ...]:
    """Take codes as they are, or a mapping from columns to their codes."""
    if isinstance(value, Mapping):
        return tuple(f"{name}={code}" for name, codes in value.items() for code in _texts(codes))
    return _texts(value)


def _separator(value: object) -> str | None:
    if value is None:
        return None
    mark = _SEPARATORS.get(str(value).lower(), str(value))
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n':
        raise HedgerowError(
            f"{value!r} cannot separate cells. Give `separator` one punctuation mark, "
            "or one of: comma, semicolon, tab, bar, blanks."
        )
    return mark


def _decimal(value: object) -> str | None:
    if value is not None and str(value).lower() not in _DECIMALS:
        raise HedgerowError(f"{value!r} is not a decimal mark. Give `decimal` as point or comma.")
    return _DECIMALS.get(str(value).lower())


def _count(option: str, value: object, least: int) -> int | None:
    if value is None:
        return None
    text = str(int(value) if isinstance(value, bool) else value)
    if not text.isdecimal() or int(text) < least:
        raise HedgerowError(f"`{option}` takes a whole number from {least} up, not {value!r}.")
    return int(text)
