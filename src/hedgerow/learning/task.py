"""What every method is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hedgerow.learning.survey import Sample
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition

Memory = dict[str, Any]
"""What a method keeps of one column for the next batch. It is stored as JSON."""


@dataclass(frozen=True)
class Settings:
    """How to learn. The defaults of the searches are those of the two papers."""

    method: str = "tuned"
    terms: int = 4
    target: str | None = None
    weight: str | None = None
    seed: int = 0
    frequent: float = 0.1
    """The support at which the published fitness counts a term."""
    population: int = 50
    generations: int | None = None
    """By default, the method's own budget."""
    overlap: str = "reach"
    levels: int = 2
    """The finest level of a hedge algebra."""
    domain: str = "robust"
    """What a hedge algebra spans: the bulk of the rows, or the whole "range" as published."""
    count: str | None = None
    """The column that says how many rows each row stands for. It is then the `weight` too."""
    target_term: str | None = None
    """What the target is said to be, if the user named one of its words."""
    by_size: bool = False
    """Whether a short table gets fewer than `terms` words, as it does by default."""


@dataclass(frozen=True)
class Task:
    """Some numeric columns to learn words for. A first fit has no previous words or memory."""

    settings: Settings
    history: dict[str, Summary]
    """Each column over all rows so far, the new ones included."""
    batch: dict[str, Summary]
    rng: np.random.Generator
    sample: Sample = field(default_factory=Sample)
    settled: dict[str, Partition] = field(default_factory=dict)
    """The words of the table's other columns."""
    previous: dict[str, Partition] = field(default_factory=dict)
    """The words in use, where they are one strong partition."""
    memory: dict[str, Memory] = field(default_factory=dict)
    shifted: bool = False
    """Whether any column of the batch differs from its history."""

    @property
    def domains(self) -> np.ndarray:
        """Columns by two: the least and greatest value."""
        return np.array([(summary.low, summary.high) for summary in self.history.values()])

    def generations(self, budget: int) -> int:
        return budget if self.settings.generations is None else self.settings.generations


class Fit(NamedTuple):
    """One column's result."""

    partition: Partition
    memory: Memory | None = None
    convergence: np.ndarray | None = None
    """Generations by two: the best fitness and the mean."""
