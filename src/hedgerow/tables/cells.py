"""Converting a column's cells, once its kind and spelling are decided."""

import math
from dataclasses import dataclass, field
from enum import Enum, auto

import polars as pl

from hedgerow.model.cells import as_text
from hedgerow.tables.choices import Choice
from hedgerow.tables.epochs import Epoch
from hedgerow.tables.marks import Code
from hedgerow.tables.spelling import CURRENCY, TRUTHS, bound_fits, parse_amount, parse_bound


class Kind(Enum):
    NUMBER = auto()
    BOOLEAN = auto()
    CATEGORY = auto()
    DATE = auto()
    """A date or time. Text stays text, and a number becomes a Datetime."""
    KEY = auto()
    """Text that identifies a row or a transaction, and keeps its letter case."""
    EMPTY = auto()
    UNTIDIED = auto()
    """Cells that their reader tidies itself."""
    OTHER = auto()
    """A declared type that passes through."""


class AmbiguousNumber(Exception):
    """A cell, such as 9.471, whose value depends on a decimal mark that nothing settles."""


@dataclass
class Findings:
    """What turned up while some cells were converted."""

    strays: pl.Series | None = None
    """A mask of the cells that fit neither the column's kind nor a mark."""
    bounds: pl.Series | None = None
    """A mask of the cells such as 65+."""
    other_choices: pl.Series | None = None
    """A mask of the answers that list something which has no column."""
    missing: set[str | float] = field(default_factory=set)
    """The marks, as written, and the numbers that were read as missing."""
    spellings: pl.Series | None = None
    """The distinct categories before any were merged by letter case."""
    merged: bool = False


@dataclass(frozen=True)
class ColumnPlan:
    """How to read one column of one part."""

    kind: Kind
    marks: frozenset[str] = frozenset()
    """Texts that mean missing, in lower case."""
    codes: tuple[Code, ...] = ()
    """The user's codes for missing. Their texts are among the marks too."""
    decimal: str | None = "."
    unit: str = ""
    keep_case: bool = False
    parse_as: type[pl.DataType] = pl.String
    """A type to try straight from the file, because the sampled cells are all plain."""
    epoch: Epoch | None = None
    """How to turn the numbers into dates, if they stand for dates."""
    choice: Choice | None = None
    """What this column says yes to, if it is made from a column of lists."""
    is_tick: bool = False
    """Whether any text means yes, and a blank no."""

    def convert(self, cells: pl.Series) -> tuple[pl.Series, Findings]:
        found = Findings()
        if self.kind is Kind.UNTIDIED:
            values = cells
        elif self.choice:
            values = self._listed(self.choice, as_text(cells), found)
        elif self.is_tick:
            values = self._verbatim(as_text(cells), found).is_not_null()
        elif self.kind is Kind.NUMBER:
            values = self._numbers(cells, found)
        elif self.epoch:
            values = self.epoch.dates(self._numbers(cells, found))
        elif self.kind is Kind.BOOLEAN:
            values = self._booleans(cells, found)
        elif self.kind is Kind.CATEGORY:
            values = self._categories(as_text(cells), found)
        elif self.kind in (Kind.DATE, Kind.KEY):
            values = self._verbatim(as_text(cells), found)
        elif self.kind is Kind.OTHER and cells.dtype != pl.String:
            values = cells
        else:
            if cells.dtype == pl.String:
                self._verbatim(cells, found)  # The marks may be why the column is empty.
            values = pl.Series(cells.name, dtype=pl.Null).extend_constant(None, len(cells))
        return values, found

    @property
    def _missing_numbers(self) -> list[float]:
        return [code.number for code in self.codes if code.number is not None]

    def _numbers(self, cells: pl.Series, found: Findings) -> pl.Series:
        values = cells
        if cells.dtype.is_decimal() or cells.dtype in (pl.Boolean, pl.Null, pl.Float16):
            values = cells.cast(pl.Float64)
        elif not cells.dtype.is_numeric():
            values = self._parse_numbers(as_text(cells), found)
        if values.dtype.is_float() and not math.isfinite(values.sum()):
            infinite = values.is_infinite().fill_null(False)
            found.strays = infinite if found.strays is None else found.strays | infinite
            values = values.set(~values.is_finite().fill_null(True), None)
        for number in self._missing_numbers:
            exact = values if values.dtype.is_float() else values.cast(pl.Float64)
            coded = (exact == number).fill_null(False)
            if coded.any():
                found.missing.add(number)
                values = values.set(coded, None)
        return values

    def _parse_numbers(self, text: pl.Series, found: Findings) -> pl.Series:
        """Let polars parse the plain cells, and read each distinct other cell in Python."""
        plain = text.str.strip_chars()
        whole = plain.cast(pl.Int64, strict=False)
        if whole.null_count() == text.null_count():
            return whole
        if self.decimal == ",":
            plain = plain.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        values = (plain if self.decimal else whole).cast(pl.Float64, strict=False)
        rest = values.is_null() & text.is_not_null()
        if rest.any():
            odd = text.filter(rest).unique(maintain_order=True).to_list()
            marked = {cell for cell in odd if cell.strip().lower() in self.marks}
            read = {cell: self._read_number(cell.strip()) for cell in odd if cell not in marked}
            numbers = {cell: value for cell, value in read.items() if value is not None}
            if numbers:
                others = text.replace_strict(numbers, default=None, return_dtype=pl.Float64)
                values = values.zip_with(~rest, others)
            found.missing.update(cell.strip() for cell in marked)
            found.strays = _mask(text, [cell for cell in read if cell not in numbers])
            found.bounds = _mask(text, [cell for cell in numbers if parse_bound(cell.strip())])
        # Missing marks alone do not turn whole numbers into floats.
        return whole if whole.null_count() == values.null_count() else values

    def _read_number(self, cell: str) -> float | None:
        if amount := parse_bound(cell):
            fits = bound_fits(amount, self.unit)
        elif amount := parse_amount(cell):
            fits = self._takes_unit(amount.unit)
        if amount is None or not fits:
            return None
        if self.decimal is not None:
            return amount.values.get(self.decimal)
        if amount.ambiguous:
            raise AmbiguousNumber(cell)
        return next(iter(amount.values.values()))

    def _takes_unit(self, unit: str) -> bool:
        if unit in ("", self.unit):
            return True
        return not self.unit and bool(CURRENCY.fullmatch(unit))

    def _listed(self, choice: Choice, text: pl.Series, found: Findings) -> pl.Series:
        answers = self.tidied(text, found)
        if choice.offered:
            found.other_choices = choice.lists_others(answers)
        return choice.is_listed(answers)

    def _booleans(self, cells: pl.Series, found: Findings) -> pl.Series:
        if cells.dtype == pl.Boolean:
            return cells
        text = as_text(cells)
        truths, strays = {}, []
        for cell in text.drop_nulls().unique():
            word = cell.strip().lower()
            if word in self.marks:
                found.missing.add(cell.strip())
            elif word in TRUTHS:
                truths[cell] = TRUTHS[word]
            else:
                strays.append(cell)
        found.strays = _mask(text, strays)
        true = text.is_in([cell for cell, truth in truths.items() if truth])
        return true.set(~text.is_in(list(truths)).fill_null(False), None)

    def _categories(self, text: pl.Series, found: Findings) -> pl.Series:
        """Give each category its most common spelling. The work is done on distinct cells."""
        written = text.unique().drop_nulls()
        tidy = self.tidied(written, found)
        if not self.keep_case:
            found.spellings = tidy.drop_nulls().unique()
            found.merged = found.spellings.str.to_lowercase().n_unique() < len(found.spellings)
        if found.merged:
            counts = text.rename("written").value_counts()
            spellings = pl.DataFrame({"written": written, "tidy": tidy}).join(counts, "written")
            spellings = spellings.with_columns(
                pl.col("count").sum().over("tidy"), key=pl.col("tidy").str.to_lowercase()
            )
            usual = pl.col("tidy").sort_by("count", "tidy", descending=[True, False]).first()
            written, tidy = spellings.select("written", usual.over("key"))
        changed = written.ne_missing(tidy)
        if not changed.any():
            return text
        return text.replace(written.filter(changed), tidy.filter(changed))

    def tidied(self, text: pl.Series, found: Findings) -> pl.Series:
        """Return categories without their marks, outer blanks and differences that none can see."""
        tidy = self._verbatim(text, found).str.normalize("NFC")
        return tidy.str.replace_all("\xa0", " ", literal=True)

    def _verbatim(self, text: pl.Series, found: Findings) -> pl.Series:
        text = text.str.strip_chars()
        longest = max((len(mark.encode()) for mark in self.marks), default=0)
        short = text.filter(text.str.len_bytes() <= longest).unique()
        marked = short.filter(short.str.to_lowercase().is_in(list(self.marks))).to_list()
        found.missing.update(marked)
        if marked:
            text = text.set(text.is_in(marked).fill_null(False), None)
        if self._missing_numbers:
            numbers = text.cast(pl.Float64, strict=False)
            coded = numbers.is_in(self._missing_numbers).fill_null(False)
            found.missing.update(numbers.filter(coded).unique())
            text = text.set(coded, None)
        return text


def _mask(text: pl.Series, cells: list[str]) -> pl.Series | None:
    return text.is_in(cells).fill_null(False) if cells else None
