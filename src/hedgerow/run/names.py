"""Columns, words and rules as people type them."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from hedgerow.errors import HedgerowError, unknown
from hedgerow.model.conditions import Condition, word_condition
from hedgerow.model.words import Partition, Vocabulary, find_column

ColumnOrWord = tuple[str, str | None]
"""A column, and perhaps one of its words."""

_IS = re.compile(r"\s+is\s+|\s*=\s*", re.IGNORECASE)
_AND = re.compile(r"\s+(?:and|&)\s+", re.IGNORECASE)
_THEN = re.compile(r"\s*(?:=>|⇒|->)\s*|\s+then\s+", re.IGNORECASE)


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
    """Read "COLUMN", "COLUMN is WORD" or "COLUMN=WORD"."""
    if column := find_column(text, columns):
        return column, None
    for name, word in _cuts(_IS, text):
        if column := find_column(name, columns):
            return column, word.strip()
    raise unknown("column", _IS.split(text)[0].strip(), columns)


def _cuts(mark: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    """Give every way to cut text at a mark, since names may hold such marks themselves."""
    return ((text[: match.start()], text[match.end() :]) for match in mark.finditer(text))


def parse_rule(rule: Any, words: Vocabulary) -> list[Condition]:
    """Return a rule's conditions and then its conclusion, from its text or its record."""
    if isinstance(rule, dict) and isinstance(rule.get("if"), list):
        parts = [*rule["if"], rule["then"]]
        labels = [_label(f"{part['column']} is {part['term']}", words) for part in parts]
    else:
        labels = _parse_text(str(rule).strip(), words)
    if len({label.column for label in labels}) < len(labels):
        raise HedgerowError("A rule has at most one word of each column, and this one has two.")
    return labels


def _parse_text(text: str, words: Vocabulary) -> list[Condition]:
    failure = HedgerowError(
        f"Cannot read the rule {text!r}. Write it like "
        '"age is high and children is zero => income is low".'
    )
    for left, right in _cuts(_THEN, text):
        for conditions in dict.fromkeys([re.sub(r"(?i)^'|^if\s+", "", left), left]):
            try:
                return [*_conditions(conditions, words), _label(right, words)]
            except HedgerowError as error:
                failure = error
    raise failure


def _conditions(text: str, words: Vocabulary) -> list[Condition]:
    failure = None
    for first, rest in [*_cuts(_AND, text), (text, "")]:
        try:
            label = _label(first, words)
        except HedgerowError as error:
            failure = failure or error
            continue
        return [label, *_conditions(rest, words)] if rest else [label]
    raise failure or HedgerowError("A rule needs a condition.")


def _label(text: str, words: Vocabulary) -> Condition:
    column, word = column_and_word(text, [*words.columns, *words.left_out])
    if word is None:
        raise HedgerowError(f'Say which word of {column} is meant, as in "{column} is high".')
    return label_of(column, word, words)


def label_of(column: str, word: str, words: Vocabulary) -> Condition:
    """Return a word of a column in its own spelling."""
    partition = usable(column, words)
    return word_condition(column, partition, word)


def usable(column: str, words: Vocabulary) -> Partition:
    """Return a column's words, or say why it has none."""
    if column not in words.columns and column in words.left_out:
        raise HedgerowError(
            f"{column!r} is left out ({words.left_out[column]}), so it has no words."
        )
    return words[column]
