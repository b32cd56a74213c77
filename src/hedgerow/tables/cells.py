"""Converting a column's cells, once its kind and spelling are decided."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import polars as pl

from hedgerow.model.cells import as_text
from hedgerow.tables.spelling import CURRENCY, TRUTHS, parse_amount


class Kind(Enum):
    NUMBER = auto()
    BOOLEAN = auto()
    CATEGORY = auto()
    DATE = auto()
    """A date or time written as text, which stays text."""
    KEY = auto()
    """Text that identifies a row or a transaction, and keeps its letter case."""
    EMPTY = auto()
    OTHER = auto()
    """A declared type that passes through."""


class AmbiguousNumber(Exception):
    """A cell, such as 9.471, whose value depends on a decimal mark that nothing settles."""


@dataclass(frozen=True)
class Column:
    """How to read one column of one part."""

    kind: Kind
    marks: frozenset[str] = frozenset()
    """Texts that mean missing, in lower case."""
    codes: tuple[float, ...] = ()
    """Numbers that mean missing."""
    decimal: str | None = "."
    unit: str = ""
    parse_as: type[pl.DataType] = pl.String
    """A type to try straight from the file, because the sampled cells are all plain."""

    def convert(self, cells: pl.Series) -> tuple[pl.Series, pl.Series | None]:
        """Return the values and, unless all cells fit, a mask of the strays."""
        if self.kind is Kind.NUMBER:
            return self._numbers(cells)
        if self.kind is Kind.BOOLEAN:
            return self._booleans(cells)
        if self.kind is Kind.EMPTY or (self.kind is Kind.OTHER and cells.dtype == pl.String):
            return pl.Series(cells.name, dtype=pl.Null).extend_constant(None, len(cells)), None
        if self.kind is Kind.OTHER:
            return cells, None
        text = as_text(cells)
        return self.respell(text) if self.kind is Kind.CATEGORY else self._verbatim(text), None

    def _numbers(self, cells: pl.Series) -> tuple[pl.Series, pl.Series | None]:
        values, strays = cells, None
        if cells.dtype.is_decimal() or cells.dtype in (pl.Boolean, pl.Null, pl.Float16):
            values = cells.cast(pl.Float64)
        elif not cells.dtype.is_numeric():
            values, strays = self._parse_numbers(as_text(cells))
        if values.dtype.is_float() and not math.isfinite(values.sum()):
            infinite = values.is_infinite().fill_null(False)
            strays = infinite if strays is None else strays | infinite
            values = values.set(~values.is_finite().fill_null(True), None)
        for code in self.codes:
            exact = values if values.dtype.is_float() else values.cast(pl.Float64)
            values = values.set((exact == code).fill_null(False), None)
        return values, strays

    def _parse_numbers(self, text: pl.Series) -> tuple[pl.Series, pl.Series | None]:
        """Let polars parse the plain cells, and read each distinct other cell in Python."""
        plain = text.str.strip_chars()
        values = plain.cast(pl.Int64, strict=False)
        if values.null_count() == text.null_count():
            return values, None
        whole = values
        if self.decimal == ",":
            plain = plain.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        values = (plain if self.decimal else whole).cast(pl.Float64, strict=False)
        rest = values.is_null() & text.is_not_null()
        strays = None
        if rest.any():
            odd = text.filter(rest).unique(maintain_order=True).to_list()
            read = {cell: self._read_number(cell.strip()) for cell in odd}
            found = text.replace_strict(read, default=None, return_dtype=pl.Float64)
            values = values.zip_with(~rest, found)
            unread = [cell for cell, value in read.items() if value is None]
            strays = text.is_in([c for c in unread if c.strip().lower() not in self.marks])
            strays = strays.fill_null(False)
        # Missing marks alone do not turn whole numbers into floats.
        return whole if whole.null_count() == values.null_count() else values, strays

    def _read_number(self, cell: str) -> float | None:
        amount = None if cell.lower() in self.marks else parse_amount(cell)
        if amount is None:
            return None
        if amount.unit not in ("", self.unit) and (
            self.unit or not CURRENCY.fullmatch(amount.unit)
        ):
            return None
        if self.decimal is not None:
            return amount.values.get(self.decimal)
        if amount.ambiguous:
            raise AmbiguousNumber(cell)
        return next(iter(amount.values.values()))

    def _booleans(self, cells: pl.Series) -> tuple[pl.Series, pl.Series | None]:
        if cells.dtype == pl.Boolean:
            return cells, None
        text = as_text(cells)
        words = {cell: cell.strip().lower() for cell in text.drop_nulls().unique()}
        true, false = (
            text.is_in([cell for cell, word in words.items() if TRUTHS.get(word) is truth])
            for truth in (True, False)
        )
        strays = [c for c, word in words.items() if word not in TRUTHS and word not in self.marks]
        values = true.set(~(true | false).fill_null(True), None)
        return values, text.is_in(strays).fill_null(False) if strays else None

    def respell(self, text: pl.Series) -> pl.Series:
        """Give each category its most common spelling. The work is done on distinct cells."""
        written = text.unique().drop_nulls()
        tidy = self._verbatim(written).str.normalize("NFC")
        keys = tidy.str.to_lowercase()
        if keys.drop_nulls().n_unique() < keys.count():
            counts = text.rename("written").value_counts()
            spellings = pl.DataFrame({"written": written, "tidy": tidy, "key": keys})
            spellings = spellings.join(counts, "written")
            spellings = spellings.with_columns(pl.col("count").sum().over("tidy"))
            usual = pl.col("tidy").sort_by("count", "tidy", descending=[True, False]).first()
            written, tidy = spellings.select("written", usual.over("key"))
        changed = written.ne_missing(tidy)
        return (
            text.replace(written.filter(changed), tidy.filter(changed)) if changed.any() else text
        )

    def _verbatim(self, text: pl.Series) -> pl.Series:
        text = text.str.strip_chars()
        longest = max((len(mark.encode()) for mark in self.marks), default=0)
        short = text.filter(text.str.len_bytes() <= longest).unique()
        marked = short.str.to_lowercase().is_in(list(self.marks))
        if self.codes:
            marked |= short.cast(pl.Float64, strict=False).is_in(self.codes).fill_null(False)
        if not marked.any():
            return text
        return text.set(text.is_in(short.filter(marked).to_list()).fill_null(False), None)
