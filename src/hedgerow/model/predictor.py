"""A model: a base, plus each rule's weight times its degree."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hedgerow.model.conditions import Condition
from hedgerow.model.words import FORMAT, Vocabulary

Label = str | bool | int | float
"""A class, as the target's column has it."""


def label_text(label: object) -> str:
    """Write a class or a category. A truth is in lower case, as in a file."""
    return str(label).lower() if isinstance(label, bool) else str(label)


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Weighted rules. A number, or two classes, has one output; more classes have one each."""

    target: str
    classes: tuple[Label, ...]
    """Empty if the target is a number. Of two, the output is the log odds of the second."""
    rules: tuple[tuple[Condition, ...], ...]
    intercept: np.ndarray
    weights: np.ndarray
    """Outputs by rules."""
    shares: np.ndarray
    """The share of the rows that each rule covered."""
    words: Vocabulary
    rows: int
    score: dict[str, float] = field(default_factory=dict)
    """How such a model did on rows that it was not fitted on, and how a trivial guess did."""
    settings: dict[str, Any] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    def scores(self, degrees: np.ndarray) -> np.ndarray:
        """Return outputs by rows, from rules by rows. A rule that cannot be judged is not met."""
        return self.intercept[:, None] + self.weights @ np.nan_to_num(degrees)

    def to_dict(self) -> dict[str, Any]:
        """Return the model as it stands in a file."""

        def plain(outputs: np.ndarray) -> float | list[float]:
            return outputs.tolist() if len(outputs) > 1 else outputs.item()

        rules = zip(self.rules, self.weights.T, self.shares.tolist(), strict=True)
        return {
            "format": FORMAT,
            "rows": self.rows,
            "target": self.target,
            **({"classes": list(self.classes)} if self.classes else {}),
            "intercept": plain(self.intercept),
            "rules": [
                {"if": [part.to_dict() for part in rule], "weight": plain(weight), "share": share}
                for rule, weight, share in rules
            ],
            "score": dict(self.score),
            "settings": dict(self.settings),
            "notices": list(self.notices),
            "words": self.words.to_dict(),
        }


def chances(scores: np.ndarray) -> np.ndarray:
    """Turn scores (outputs by rows) into each class's probability. One score is a log odds."""
    if len(scores) == 1:
        odds = np.exp(np.clip(scores[0], -700, 700))  # beyond that, a float overflows
        first = 1 / (1 + odds)
        return np.array([first, odds * first])
    raised = np.exp(scores - scores.max(axis=0))
    return raised / raised.sum(axis=0)
