"""Columns of a form's answers: boxes that are ticked or blank, and lists of ticked choices."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import polars as pl

_JOINT = " - "
"""Between a question and one of its choices, in the name of that choice's column."""
_SEPARATORS = ";|,"
"""In the order in which they are tried: a choice is likeliest to hold a comma itself."""
_LEAST_CHOICES, _MOST_CHOICES = 3, 40
"""Two may be the halves of a name, and no form offers more than the most."""
_SEVERAL_SHARE = 0.1
"""If fewer answers list more than one choice, the separator is mere punctuation."""
_LISTS_PER_CHOICE = 1.5
"""Choices combine freely, so there are more different answers than choices."""
_RECURRING_SHARE = 0.8
"""The rest of what the answers list may be typed in under "Other"."""

_TICKS = frozenset(["x", "y", "yes", "checked", "selected", "on", "✓", "✔"])


@dataclass(frozen=True)
class Choice:
    """One of the things that the cells of a column list."""

    column: str
    separators: str
    text: str
    offered: tuple[str, ...] = ()
    """All of the question's choices. Only the first has them, so that others are reported once."""

    @property
    def name(self) -> str:
        return f"{self.column}{_JOINT}{self.text}"

    def is_listed(self, cells: pl.Series) -> pl.Series:
        """Say whether each answer lists this choice. No answer at all stays missing."""
        edge, text = f"[{self.separators}]", pl.escape_regex(self.text)
        return cells.str.contains(rf"(?i)(^|{edge})\s*{text}\s*($|{edge})")

    def lists_others(self, cells: pl.Series) -> pl.Series:
        """Say whether each answer lists something that is not offered, and so has no column."""
        offered = "|".join(map(pl.escape_regex, self.offered))
        item = rf"\s*(?:{offered})?\s*"
        is_usual = cells.str.contains(rf"(?i)^{item}(?:[{self.separators}]{item})*$")
        return ~is_usual.fill_null(True)


def is_tick_box(name: str, answers: Counter[str]) -> bool:
    """Say whether a column's only text is a tick, or the choice that it is named for."""
    texts = set(map(str.lower, answers))
    if len(texts) != 1:
        return False
    [text] = texts
    return text in _TICKS or bool(re.search(rf"(^|\W){re.escape(text)}\W*$", name.lower()))


def known_choices(name: str, known: Collection[str]) -> list[str]:
    """Return a question's choices that already have words."""
    start = name.casefold() + _JOINT
    return [own.removeprefix(start) for own in known if own.startswith(start)]


def choices_of(name: str, answers: Counter[str], earlier: Sequence[str]) -> list[Choice]:
    """Return the choices in cells such as "Bus;Bicycle", and then those known from earlier rows."""
    for separator in _SEPARATORS:
        if _are_lists(answers, separator):
            return _question(name, separator, [*_repeated_choices(answers, separator), *earlier])
    # A few answers may each list one choice, but earlier ones showed what the column is.
    if not earlier:
        return []
    # Known names are case-folded, and "strasse" would not match "Straße".
    written = (own for answer in answers for mark in _SEPARATORS for own in _split(answer, mark))
    spellings = {own.casefold(): own for own in written}
    return _question(name, _SEPARATORS, [spellings.get(own, own) for own in earlier])


def _question(name: str, separators: str, texts: Sequence[str]) -> list[Choice]:
    first = Choice(name, separators, texts[0], offered=tuple(texts))
    return [first, *(Choice(name, separators, text) for text in texts[1:])]


def _are_lists(answers: Counter[str], separator: str) -> bool:
    """Choices come in any number and any company, unlike the halves of "Paris, France"."""
    several = sum(count for answer, count in answers.items() if separator in answer)
    if several < _SEVERAL_SHARE * answers.total():
        return False
    lists = [_split(answer, separator) for answer in answers]
    uses = Counter(chain.from_iterable(lists))
    recurring = {choice: count for choice, count in uses.items() if count > 1}
    choices = len(set(map(str.lower, recurring)))
    return (
        _LEAST_CHOICES <= choices <= _MOST_CHOICES
        and len(set(map(len, lists))) > 1
        and len(lists) > _LISTS_PER_CHOICE * choices
        and sum(recurring.values()) > _RECURRING_SHARE * uses.total()
    )


def _repeated_choices(answers: Counter[str], separator: str) -> list[str]:
    """Return the choices that more than one row lists, each in its most common spelling."""
    rows: Counter[str] = Counter()
    for answer, count in answers.items():
        rows.update(dict.fromkeys(_split(answer, separator), count))
    spellings: dict[str, str] = {}
    for choice, count in rows.most_common():
        if count > 1:
            spellings.setdefault(choice.lower(), choice)
    return sorted(islice(spellings.values(), _MOST_CHOICES))


def _split(answer: str, separator: str) -> list[str]:
    """Return an answer's choices, tidied as categories are."""
    answer = unicodedata.normalize("NFC", answer).replace("\xa0", " ")
    return [choice.strip() for choice in answer.split(separator) if choice.strip()]
