"""How some rows differ from earlier ones: in a target, in columns, in rules and in words."""

from dataclasses import asdict, dataclass, field
from typing import Any

from hedgerow.model.conditions import Condition
from hedgerow.model.words import FORMAT, Term, Vocabulary


def _fields(value: object, without: tuple[str, ...]) -> dict[str, Any]:
    return {name: own for name, own in vars(value).items() if name not in without}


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
    """The shift in a phrase, such as "mean 40 -> 52"."""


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
    cause: str
    """It is "tie" if its sides go together differently, and "shift" if its columns only moved."""
    shifted: tuple[str, ...]
    """Those of its columns that moved."""
    alike: int
    """How many other rules tell of the same change."""

    def __str__(self) -> str:
        return f"{' and '.join(map(str, self.conditions))} => {self.conclusion}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "if": [part.to_dict() for part in self.conditions],
            "then": self.conclusion.to_dict(),
            **_fields(self, without=("conditions", "conclusion")),
            "shifted": list(self.shifted),
        }


@dataclass(frozen=True)
class Segment:
    """A group of rows that accounts for a part of a target's change."""

    conditions: tuple[Condition, ...]
    has_grown: bool
    """Whether it does so by its size. Otherwise the target changed within it."""
    part: float
    share_before: float
    share_after: float
    before: float
    """The target within it."""
    after: float
    p_value: float

    def to_dict(self) -> dict[str, Any]:
        return {
            "if": [part.to_dict() for part in self.conditions],
            "cause": "mix" if self.has_grown else "change",
            **_fields(self, without=("conditions", "has_grown")),
        }


@dataclass(frozen=True)
class TargetChange:
    """A number's mean, or the rate of a condition, before and after."""

    column: str
    condition: Condition | None
    before: float
    after: float
    margin: float
    """Half of the 95% interval of the difference."""
    is_sure: bool
    mix: float | None = None
    """The share of it that shifts in the other columns account for, if that was looked into."""
    segments: tuple[Segment, ...] = ()

    def part_left(self, of_mix: bool) -> float:
        """Return the share of the change, of mix or within like rows, that no segment has."""
        if self.mix is None:
            return 0.0
        whole = self.mix if of_mix else 1 - self.mix
        return whole - sum(own.part for own in self.segments if own.has_grown == of_mix)

    def to_dict(self) -> dict[str, Any]:
        step = self.after - self.before
        return {
            "column": self.column,
            **({"term": self.condition.term} if self.condition else {}),
            "before": self.before,
            "after": self.after,
            "change_low": step - self.margin,
            "change_high": step + self.margin,
            "is_sure": self.is_sure,
            "mix": self.mix,
            "segments": [segment.to_dict() for segment in self.segments],
        }


@dataclass(frozen=True, repr=False)
class ChangeSet:
    """The result of an update or a comparison."""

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
    batch: Vocabulary = field(default_factory=lambda: Vocabulary({}))
    """The earlier words, beside the new rows alone."""
    drifting: tuple[Shift, ...] = ()
    """Columns that moved, but no more than they swing within either set of rows."""
    target: TargetChange | None = None
    names: tuple[str, str] = ("earlier rows", "new rows")
    is_update: bool = True
    is_first: bool = False

    def __bool__(self) -> bool:
        has_moved = self.target is not None and self.target.is_sure
        return has_moved or bool(self.words_moved or self.shifted or self.rules_changed)

    def to_dict(self) -> dict[str, Any]:
        """Return the changes as they stand in a JSON file."""
        return {
            "format": FORMAT,
            "rows": self.rows,
            "total_rows": self.total_rows,
            "names": list(self.names),
            **({"target": self.target.to_dict()} if self.target else {}),
            "too_small": self.too_small,
            "notices": list(self.notices),
            "words_moved": [word.to_dict() for word in self.words_moved],
            "shifted": [asdict(shift) for shift in self.shifted],
            "drifting": [asdict(shift) for shift in self.drifting],
            "rules_changed": [rule.to_dict() for rule in self.rules_changed],
        }
