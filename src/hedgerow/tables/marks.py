"""What means "missing" in each column: the usual marks, and the user's say on them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from hedgerow.model.words import find_column
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.spelling import parse_amount


@dataclass(frozen=True)
class Code:
    """One entry of `missing` or `not_missing`."""

    written: str
    column: str | None
    """None stands for every column."""
    mark: str
    """The cell's text, in lower case."""
    number: float | None


class Marks:
    """The entries of `missing` and `not_missing`, matched with a table's columns."""

    def __init__(self, options: ReadOptions, columns: Sequence[str]) -> None:
        self._columns = columns
        self._decimal = options.decimal or "."
        self.missing = [self._code(text) for text in options.missing]
        self.not_missing = [self._code(text) for text in options.not_missing]

    def given(self, name: str) -> tuple[Code, ...]:
        """Return a column's codes. One for every column yields to this column's `not_missing`."""
        spared = {code.mark for code in self.not_missing if code.column == name}
        return tuple(
            code
            for code in self.missing
            if code.column == name or (code.column is None and code.mark not in spared)
        )

    def kept(self, name: str) -> set[str]:
        """Return the marks that are values in a column."""
        return {code.mark for code in self.not_missing if code.column in (None, name)}

    def of(self, name: str, usual: frozenset[str]) -> frozenset[str]:
        """Return the texts that mean missing in a column, given those that usually do."""
        if not self.missing and not self.not_missing:
            return usual
        return (usual - self.kept(name)) | {code.mark for code in self.given(name)} | {""}

    def misspelt(self, known: Collection[str]) -> dict[str, str]:
        """Return a notice for each entry that seems to be meant for one of the columns.

        This is no error: a cell may hold "=", and a later batch may lack a `known` column.
        """
        names = {name.casefold(): name for name in self._columns}
        notices = {}
        for option, codes in (("missing", self.missing), ("not_missing", self.not_missing)):
            for code in codes:
                name = code.written.rpartition("=")[0].strip()
                if code.column or not name or name.casefold() in known:
                    continue
                if near := get_close_matches(name.casefold(), names, n=1):
                    notices[code.written] = (
                        f'There is no column {name!r} for `{option}="{code.written}"`. '
                        f"Did you mean {names[near[0]]!r}?"
                    )
        return notices

    def _code(self, written: str) -> Code:
        column, cell = self._split(written)
        amount = parse_amount(cell)
        if amount is None or amount.unit:
            return Code(written, column, cell.lower(), None)
        number = amount.values.get(self._decimal, next(iter(amount.values.values())))
        return Code(written, column, cell.lower(), number)

    def _split(self, written: str) -> tuple[str | None, str]:
        """Split COLUMN=CODE. Either may hold "=", so the longest name of a column wins."""
        name = written
        while name := name.rpartition("=")[0]:
            if column := find_column(name.strip(), self._columns):
                return column, written[len(name) + 1 :].strip()
        return None, written
