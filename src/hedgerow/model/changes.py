"""What an update found: three kinds of change, kept apart."""

from dataclasses import asdict, dataclass
from typing import Any

from hedgerow.model.conditions import Condition
from hedgerow.model.words import FORMAT, Term, Vocabulary


@dataclass(frozen=True)
class MovedWord:
    """A word whose meaning moved. It is new if there is no `before`, and gone if no `after`."""

    column: str
    term: str
    before: Term | None
    after: Term | None

    def to_dict(self) -> dict[str, Any]:
        sides = {"before": self.before, "after": self.after}
        shapes = {side: term and term.to_dict() for side, term in sides.items()}
        return {"column": self.column, "term": self.term} | shapes


@dataclass(frozen=True)
class Shift:
    """A column whose new rows are distributed differently from its history."""

    column: str
    distance: float
    """The share of the rows that would have to move, at least, to undo it."""
    p_value: float
    summary: str
    """The shift in a phrase, such as "median 40 -> 52"."""


@dataclass(frozen=True)
class ChangedRule:
    """A rule that is new, stronger, weaker or broken in the new rows, under the old words."""

    id: str
    conditions: tuple[Condition, ...]
    conclusion: Condition
    change: str
    confidence_before: float
    confidence_after: float
    base_rate_before: float
    base_rate_after: float
    p_value: float

    def __str__(self) -> str:
        return f"{' and '.join(map(str, self.conditions))} => {self.conclusion}"

    def to_dict(self) -> dict[str, Any]:
        fields = vars(self).copy()
        sides = {
            "if": [label.to_dict() for label in fields.pop("conditions")],
            "then": fields.pop("conclusion").to_dict(),
        }
        return {"id": self.id} | sides | fields


@dataclass(frozen=True, repr=False)
class ChangeSet:
    """The result of one update."""

    before: Vocabulary
    """The words before the update, beside the history. Empty for the first batch."""
    after: Vocabulary
    rows: int
    """Rows in this batch."""
    total_rows: int
    words_moved: tuple[MovedWord, ...] = ()
    shifted: tuple[Shift, ...] = ()
    rules_changed: tuple[ChangedRule, ...] = ()
    too_small: bool = False
    """Whether the batch could hide a large shift."""
    notices: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.words_moved or self.shifted or self.rules_changed)

    def to_dict(self) -> dict[str, Any]:
        """Return the changes as they stand in a JSON file."""
        return {
            "format": FORMAT,
            "rows": self.rows,
            "total_rows": self.total_rows,
            "too_small": self.too_small,
            "notices": list(self.notices),
            "words_moved": [word.to_dict() for word in self.words_moved],
            "shifted": [asdict(shift) for shift in self.shifted],
            "rules_changed": [rule.to_dict() for rule in self.rules_changed],
        }
