"""The hedge algebra of Tran and Nguyen 2018, on the unit interval.

It has the generators Low and High, and the hedges Little and Very. A word is written outermost
hedge first, with "-" for Low and "+" for High: "VL-" is Very Little Low. Two parameters fix every
word's meaning: alpha, the measure of Little, and w, that of Low. They may be arrays.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

CONSTANTS = ("0", "W", "1")

_SIDES = {"-": "low", "+": "high"}
_HEDGES = {"V": "very", "L": "slightly"}
_COMPOUNDS = {"LV": "quite", "LL": "somewhat"}
_ENDS = [
    ("on the low side", "on the high side"),
    ("near the bottom", "near the top"),
    ("extremely low", "extremely high"),
    ("lowest", "highest"),
]


def sign(word: str) -> int:
    """Return +1 if the word lies above the word that its outermost hedge modifies."""
    return (1 if word[-1] == "+" else -1) * (-1) ** word.count("L")


@dataclass(frozen=True)
class HedgeAlgebra:
    alpha: Any
    w: Any

    def measure(self, word: str) -> Any:
        """Return the fuzziness measure, which is the length of the word's interval."""
        if word in CONSTANTS:
            return 0 * self.w
        generator = self.w if word[-1] == "-" else 1 - self.w
        return generator * self.alpha ** word.count("L") * (1 - self.alpha) ** word.count("V")

    def value(self, word: str) -> Any:
        """Return the quantifying mapping: where the word's interval splits between its hedges."""
        if word in CONSTANTS:
            return self.w if word == "W" else 0 * self.w + float(word)
        return self.value(word[1:] or "W") + sign(word) * self.alpha * self.measure(word)

    def interval(self, word: str) -> tuple[Any, Any]:
        """Return the fuzziness interval. It starts at the value of the word that it modifies."""
        if word in CONSTANTS:
            return self.value(word), self.value(word)
        near = self.value(word[1:] or "W")
        far = near + sign(word) * self.measure(word)
        return (near, far) if sign(word) > 0 else (far, near)

    def peaks(self, words: tuple[str, ...]) -> np.ndarray:
        """Return the words' values along a new last axis."""
        return np.stack([self.value(word) for word in words], axis=-1)


def _in_order(words: list[str]) -> tuple[str, ...]:
    return tuple(sorted(words, key=HedgeAlgebra(0.5, 0.5).value))


@cache
def level(number: int) -> tuple[str, ...]:
    """Return the words of one granularity in order: those of that length, between 0 and 1."""
    words = ["-", "+"]
    for _ in range(number - 1):
        words = [hedge + word for word in words for hedge in "VL"]
    return _in_order(["0", *words, "1"]) if number else CONSTANTS


def up_to(length: int) -> tuple[str, ...]:
    """Return all words of at most some length in order, as one partition uses them."""
    return _in_order(list({word for number in range(length + 1) for word in level(number)}))


def plain_name(word: str, level_number: int) -> str:
    """Name a word in plain English. Each level's two ends have names of their own."""
    if word == "W":
        return "medium"
    if word in CONSTANTS:
        name = _ENDS[min(level_number, len(_ENDS) - 1)][int(word)]
        return "very " * max(level_number - len(_ENDS) + 1, 0) + name
    outer, inner = word[:-3], word[-3:-1]
    hedges = [_COMPOUNDS[inner]] if inner in _COMPOUNDS else [_HEDGES[hedge] for hedge in inner]
    return " ".join([*(_HEDGES[hedge] for hedge in outer), *hedges, _SIDES[word[-1]]])
