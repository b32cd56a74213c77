"""A column of categories as counts, and when two spellings are one category."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from itertools import islice

Value = str | bool
"""A category as it is spelt."""

TALLY_CAPACITY = 20_000
"""Categories that a tally tells apart: twenty times as many as can get words."""
SEALED_CATEGORIES = 100
"""Enough for a column of a few dozen categories to show, over small batches, that they repeat."""

_SAME_TRUTH = {"1": "true", "0": "false", "true": "1", "false": "0"}


def category_key(value: Value, cased: bool = False) -> str:
    """Return the text that all spellings of a category share."""
    text = str(value).strip()
    return text if cased and isinstance(value, str) else text.lower()


def category_codes(values: Sequence[Value], cased: bool) -> dict[str, int]:
    """Map each key that means one of `values` to its place among them. 1 and 0 mean truths."""
    codes = {category_key(value, cased): code for code, value in enumerate(values)}
    return {_SAME_TRUTH[key]: code for key, code in codes.items() if key in _SAME_TRUTH} | codes


def merged_order(earlier: Sequence[str], later: Sequence[str]) -> list[str]:
    """Return one order of categories, with those that only a later one has in their places."""
    order, place = list(earlier), len(earlier)
    known = set(earlier)
    for level in reversed(later):
        if level in known:
            place = order.index(level)
        else:
            order.insert(place, level)
    return order


@dataclass(frozen=True, eq=False)
class Tally:
    """A column of categories, as the weight of the rows in each."""

    counts: dict[str, float] = field(default_factory=dict)
    """By `category_key`."""
    spellings: dict[str, Value] = field(default_factory=dict)
    """A sealed category has none."""
    known: float = 0
    missing: float = 0
    other: float = 0
    """The weight of rare categories that were dropped to stay within capacity."""
    cased: bool = False
    """Whether letter case tells categories apart."""
    order: list[str] = field(default_factory=list)
    """The levels that the column's type declares, from low to high."""

    def merge(self, other: "Tally") -> "Tally":
        """Return the tally of both sets of rows."""
        ours, theirs = self.aligned(other)
        counts = dict(ours.counts)
        for key, count in theirs.counts.items():
            counts[key] = counts.get(key, 0) + count
        both = Tally(
            counts,
            theirs.spellings | ours.spellings,
            ours.known + theirs.known,
            ours.missing + theirs.missing,
            ours.other + theirs.other,
            ours.cased,
            merged_order(ours.order, theirs.order),
        )
        return both.commonest(TALLY_CAPACITY)

    def aligned(self, later: "Tally") -> tuple["Tally", "Tally"]:
        """Return both tallies, with one key for each category that they share."""
        earlier = self
        if earlier.cased != later.cased:
            earlier, later = earlier._by_spelling(), later._by_spelling()
        if len(earlier.spellings) < len(earlier.counts):
            earlier = earlier._renamed({_seal(key): key for key in later.counts})
        elif {*earlier.counts, *later.counts} <= _SAME_TRUTH.keys():
            later = later._renamed({_SAME_TRUTH[key]: key for key in earlier.counts})
        return earlier, later

    def commonest(self, most: int) -> "Tally":
        """Return the tally with all but so many categories counted as `other`."""
        kept = list(islice(self.shares, most))
        dropped = sum(self.counts[key] for key in islice(self.shares, most, None))
        return replace(
            self,
            counts={key: self.counts[key] for key in kept},
            spellings={key: self.spellings[key] for key in kept if key in self.spellings},
            other=self.other + dropped,
        )

    def sealed(self) -> "Tally":
        """Return a tally that holds no cell, yet knows a common category if it comes again."""
        few = self.commonest(SEALED_CATEGORIES)
        digests = few._renamed({key: _seal(key) for key in few.spellings})
        return replace(digests, spellings={}, order=[])

    def faded(self, factor: float) -> "Tally":
        """Return the tally with every row counting `factor` times as much."""
        return replace(
            self,
            counts={key: count * factor for key, count in self.counts.items()},
            known=self.known * factor,
            missing=self.missing * factor,
            other=self.other * factor,
        )

    @property
    def distinct(self) -> int:
        return len(self.counts)

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each key's share of the known rows, commonest first."""
        total = sum(self.counts.values()) + self.other or 1
        commonest = sorted(self.counts, key=lambda key: (-self.counts[key], key))
        return {key: self.counts[key] / total for key in commonest}

    def _by_spelling(self) -> "Tally":
        keys = {key: category_key(value, cased=True) for key, value in self.spellings.items()}
        return replace(self._renamed(keys), cased=True)

    def _renamed(self, keys: Mapping[str, str]) -> "Tally":
        counts: dict[str, float] = {}
        for key, count in self.counts.items():
            key = keys.get(key, key)
            counts[key] = counts.get(key, 0) + count
        spellings = {keys.get(key, key): value for key, value in self.spellings.items()}
        return replace(self, counts=counts, spellings=spellings)


def _seal(key: str) -> str:
    """Return a digest of two bytes: too short to confirm a guess at an address or a name."""
    return " " + blake2b(key.encode(), digest_size=2).hexdigest()  # no real key starts with a blank
