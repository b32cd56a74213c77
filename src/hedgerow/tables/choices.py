"""Columns of a form's answers: boxes that are ticked or blank, and lists of ticked choices."""

import re
from collections import Counter
from collections.abc import Collection

import polars as pl

JOINT = " - "
"""Between a question and one of its choices, in the name of that choice's column."""
MOST_CHOICES = 40
SEVERAL = 0.1
"""The share of the answers that must list more than one choice."""

_TICKS = frozenset(["x", "y", "yes", "checked", "selected", "on", "✓", "✔"])


def is_tick_box(name: str, answers: Counter[str]) -> bool:
    """Say whether a column's only text is a tick, or the choice that it is named for."""
    texts = set(map(str.lower, answers))
    if len(texts) != 1:
        return False
    [text] = texts
    return text in _TICKS or bool(re.search(rf"(^|\W){re.escape(text)}\W*$", name.lower()))


def choices_in(answers: Counter[str]) -> tuple[str, list[str]] | None:
    """Return the separator and the choices of cells such as "Bus;Bicycle", if they are such."""
    for separator in ";|,":
        if (
            sum(count for cell, count in answers.items() if separator in cell)
            < SEVERAL * answers.total()
        ):
            continue
        lists = [[own.strip() for own in cell.split(separator) if own.strip()] for cell in answers]
        uses = Counter(choice for own in lists for choice in own)
        spelt = {
            choice.lower(): choice for choice, _ in uses.most_common()[::-1] if uses[choice] > 1
        }
        # Choices come in any number and any company, unlike the halves of "Paris, France".
        is_varied = len(set(map(len, lists))) > 1 and len(lists) > 1.5 * len(spelt)
        recurring = sum(count for count in uses.values() if count > 1) > 0.8 * uses.total()
        if is_varied and recurring and 2 < len(spelt) <= MOST_CHOICES:
            return separator, sorted(spelt.values())
    return None


def known_choices(name: str, known: Collection[str]) -> list[str]:
    """Return a question's choices that already have words."""
    start = name.casefold() + JOINT
    return [own.removeprefix(start) for own in known if own.startswith(start)]


def has_choice(cells: pl.Series, separators: str, choice: str) -> pl.Series:
    """Say whether each answer lists a choice. No answer at all stays missing."""
    edge = f"[{separators}]"
    return cells.str.contains(rf"(?i)(^|{edge})\s*{pl.escape_regex(choice)}\s*($|{edge})")
