"""The numbered items that a search runs over."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedgerow.mining.blocks import Shapes
from hedgerow.model.conditions import Condition, word_conditions
from hedgerow.model.membership import ANY_VALUE
from hedgerow.model.rules import NO_ITEM
from hedgerow.model.words import Partition, WordName

ALWAYS = NO_ITEM
"""The last item has degree 1 in every row, so an itemset padded with it keeps its count."""


@dataclass(frozen=True)
class Items:
    """The words, then one "is known" item for each column with gaps, then `ALWAYS`.

    Counting an itemset with a word replaced by its column's "is known" item gives the count
    without that word, over the rows where the word could have been judged.
    """

    labels: tuple[Condition, ...]
    """The words, or other conditions, alone."""
    shapes: Shapes
    column: np.ndarray
    """Equal for items that may not meet in a rule."""
    known: np.ndarray
    """Each item's "is known" item, or `ALWAYS`."""

    @classmethod
    def of(cls, columns: Mapping[str, Partition], gaps: Collection[str]) -> "Items":
        """Number the words by column name, so that no order of columns changes a result."""
        place = {name: at for at, name in enumerate(columns)}
        names = sorted(columns)
        gapped = [name for name in names if name in gaps]
        terms = [(name, term) for name in names for term in columns[name].terms]
        owners = [name for name, _ in terms] + gapped
        known = {name: len(terms) + at for at, name in enumerate(gapped)}
        column = np.array([*(place[name] for name in owners), -1])
        points = [
            *(columns[name].points for name in names),
            np.tile(ANY_VALUE, (len(gapped) + 1, 1)),
        ]
        return cls(
            tuple(word for name in names for word in word_conditions(name, columns[name])),
            Shapes(column, np.concatenate(points)),
            column,
            np.array([*(known.get(name, ALWAYS) for name in owners), ALWAYS], np.int32),
        )

    @classmethod
    def of_degrees(cls, columns: list[str]) -> "Items":
        """Number the items of a ready-made matrix by their place in it."""
        count = len(columns)
        return cls(
            tuple(Condition(column, str(item)) for item, column in enumerate(columns)),
            Shapes(np.append(np.arange(count), -1), np.empty((count + 1, 0))),
            np.append(np.unique(columns, return_inverse=True)[1], -1),
            np.full(count + 1, ALWAYS, np.int32),
        )

    def __len__(self) -> int:
        return len(self.column)

    @cached_property
    def is_word(self) -> np.ndarray:
        return np.arange(len(self)) < len(self.labels)

    @cached_property
    def number(self) -> dict[WordName, int]:
        return {(label.column, label.term): item for item, label in enumerate(self.labels)}

    def rules_of(self, rules: list[list[WordName]], width: int) -> np.ndarray:
        """Return those rules whose words are all here as rows of items, the conclusion last."""
        number, padded = self.number.get, []
        for rule in rules:
            *conditions, conclusion = items = list(map(number, rule))
            if None not in items:
                padded += [*conditions, *[ALWAYS] * (width - len(rule)), conclusion]
        return np.array(padded, np.int32).reshape(-1, width)
