"""Columns and rules as people type them."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from hedgerow.errors import HedgerowError, unknown
from hedgerow.model.conditions import PRESENT, Between, Condition
from hedgerow.model.words import Partition, find_column
from hedgerow.run.terms import typed_condition
from hedgerow.storage.results_file import defined_condition

ColumnOrWord = tuple[str, str | None]
"""A column, and perhaps what it is to be."""

_IS = re.compile(r"\s+is\s+|\s*(?:==?|(?=[<>≤≥≠]|!=))\s*", re.IGNORECASE)
_AND = re.compile(r"\s+(?:and|&)\s+", re.IGNORECASE)
_THEN = re.compile(r"\s*(?:=>|⇒|->)\s*|,?\s+then\s+", re.IGNORECASE)
_OPENING = re.compile(r"^(?:'|\d+\.\s+|(?:if|when)\s+)", re.IGNORECASE)
_CUT_OFF = re.compile(r"(.+) \(([^()]*\d[^()]*)\)")


class Lexicon(NamedTuple):
    """The words in which a rule may be written."""

    words: Mapping[str, Partition]
    left_out: Mapping[str, str]
    calendar: Mapping[str, Partition]
    """A column of numbered hours has both these words and its own."""

    def condition(self, column: str, term: str) -> Condition:
        """Return what a column is said to be, or say why it has no words."""
        if column in self.calendar:
            try:
                return typed_condition(column, self.calendar[column], term)
            except HedgerowError:
                if column not in self.words:
                    raise
        return typed_condition(column, self.of(column), term)

    def of(self, column: str) -> Partition:
        if own := self.words.get(column) or self.calendar.get(column):
            return own
        if column in self.left_out:
            raise HedgerowError(
                f"{column!r} is left out ({self.left_out[column]}), so it has no words."
            )
        raise unknown("column with words called", column, [*self.words, *self.calendar])


class Clause(NamedTuple):
    """A condition or a conclusion of a typed rule."""

    condition: Condition
    cut_off: str = ""
    """As it was printed beside the word, if it was."""


def column_list(names: Iterable[str], columns: Collection[str]) -> list[str]:
    """Resolve names, any of which may be several with commas between them."""
    found = []
    for text in names:
        for name in [text] if find_column(text, columns) else text.split(","):
            if (column := find_column(name, columns)) is None:
                raise unknown("column", name.strip(), columns)
            found.append(column)
    return found


def column_and_word(text: str, columns: Collection[str]) -> ColumnOrWord:
    """Read "COLUMN", "COLUMN is WORD", "COLUMN=WORD" or "COLUMN > 5"."""
    if column := find_column(text, columns):
        return column, None
    for name, word in _cuts(_IS, text):
        if column := find_column(name, columns):
            return column, word.strip()
    raise unknown("column", _IS.split(text)[0].strip(), columns)


def columns_and_words(text: str, columns: Collection[str]) -> list[ColumnOrWord]:
    """Read one such, or several columns with commas between them."""
    if "," in text and all(find_column(name, columns) for name in text.split(",")):
        return [(name, None) for name in column_list([text], columns)]
    return [column_and_word(text, columns)]


def _cuts(mark: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    """Give every way to cut text at a mark, since names may hold such marks themselves."""
    return ((text[: match.start()], text[match.end() :]) for match in mark.finditer(text))


def parse_rule(rule: Any, lexicon: Lexicon) -> list[Clause]:
    """Return a rule's conditions and then its conclusion, from its text or its record."""
    if isinstance(rule, Mapping) and isinstance(rule.get("if"), list):
        parts = [
            Clause(
                defined_condition(part)
                or _part(f"{part['column']} is {part['term']}", lexicon).condition
            )
            for part in (*rule["if"], rule["then"])
        ]
    else:
        *conditions, conclusion = _parse_text(str(rule).strip(), lexicon)
        parts = [*_with_ranges_joined(conditions), conclusion]
    if len({part.condition.column for part in parts}) < len(parts):
        raise HedgerowError("A rule has at most one word of each column, and this one has two.")
    return parts


def concluded_column(rule: Any, columns: Collection[str]) -> str | None:
    """Return the column that a typed rule concludes, whether or not its words can be read."""
    for _, right in _cuts(_THEN, str(rule)):
        with suppress(HedgerowError):
            return column_and_word(right, columns)[0]
    return None


def _parse_text(text: str, lexicon: Lexicon) -> list[Clause]:
    failure = HedgerowError(
        f"Cannot read the rule {text!r}. Write it like "
        '"age is high and children > 2 => income is low".'
    )
    for left, right in _cuts(_THEN, text):
        for conditions in dict.fromkeys([left, _OPENING.sub("", left)]):
            try:
                return [*_conditions(conditions, lexicon), _part(right, lexicon)]
            except HedgerowError as error:
                failure = error
    raise failure


def _conditions(text: str, lexicon: Lexicon) -> list[Clause]:
    failure = None
    for first, rest in [*_cuts(_AND, text), (text, "")]:
        try:
            part = _part(first, lexicon)
        except HedgerowError as error:
            failure = failure or error
            continue
        return [part, *_conditions(rest, lexicon)] if rest else [part]
    raise failure or HedgerowError("A rule needs a condition.")


def _part(text: str, lexicon: Lexicon) -> Clause:
    if item := _item(text, lexicon):
        return Clause(item)
    column, term = column_and_word(text, {**lexicon.left_out, **lexicon.calendar, **lexicon.words})
    if term is None:
        raise HedgerowError(f'Say which word of {column} is meant, as in "{column} is high".')
    words, printed = lexicon.of(column), _CUT_OFF.fullmatch(term)
    if printed and not words.crisp and term not in words.names:
        return Clause(lexicon.condition(column, printed[1]), printed[2])
    return Clause(lexicon.condition(column, term))


def _item(text: str, lexicon: Lexicon) -> Condition | None:
    """Read "bread" or "bread (6 or more)", by a basket item's name or its label."""
    items = {
        name: column
        for column, own in lexicon.words.items()
        if own.label or own.terms[0].name == PRESENT
        for name in (column, own.label or column)
    }
    name, _, term = text.strip().rpartition(" (")
    for shown, word in ((text, PRESENT), (name, term.removesuffix(")"))):
        if items and (found := find_column(shown, items)):
            return lexicon.condition(items[found], word)
    return None


def _with_ranges_joined(parts: list[Clause]) -> list[Clause]:
    """Make one condition of "x > 3 and x < 9"."""
    joined: list[Clause] = []
    for part in parts:
        new = part.condition
        for at, (old, _) in enumerate(joined):
            if old.column == new.column and _is_threshold(old) and _is_threshold(new):
                assert isinstance(old, Between) and isinstance(new, Between)
                low, high = max(old.points[0], new.points[0]), min(old.points[3], new.points[3])
                if low > high:
                    raise HedgerowError(f"No value of {old.column} is {old.term} and {new.term}.")
                term = f"{old.term} and {new}"
                joined[at] = Clause(
                    Between(old.column, term, (low, low, high, high), is_word=False)
                )
                break
        else:
            joined.append(part)
    return joined


def _is_threshold(condition: Condition) -> bool:
    if not isinstance(condition, Between) or condition.is_word:
        return False
    a, b, c, d = condition.points
    return a == b and c == d
