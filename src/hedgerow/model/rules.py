"""A set of rules, held as columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from hedgerow.errors import unknown
from hedgerow.model.conditions import Condition
from hedgerow.model.measures import MEASURES, Counts, leverage
from hedgerow.model.words import FORMAT, Vocabulary

NO_ITEM = -1
ID_BITS = 48
"""Among the two million rules of a long list, two share an id less than once in a hundred lists."""


class Evidence(NamedTuple):
    """What the test of each rule found."""

    p_value: np.ndarray
    confidence_low: np.ndarray
    confidence_high: np.ndarray
    without: np.ndarray
    """Rules by conditions: the confidence that is left when that condition is dropped."""

    def take(self, rules: np.ndarray | slice) -> "Evidence":
        return Evidence(*(column[rules] for column in self))


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet:
    """Rules over numbered items. `labels` says what each number means."""

    labels: tuple[Condition, ...]
    conditions: np.ndarray
    """Rules by conditions, with `NO_ITEM` after the last."""
    conclusions: np.ndarray
    counts: Counts
    rows: int
    evidence: Evidence | None = None
    words: Vocabulary | None = None
    complete: bool = True
    notices: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.conclusions)

    def take(self, rules: np.ndarray | slice) -> Self:
        """Return some of the rules, by position or mask."""
        return replace(
            self,
            conditions=self.conditions[rules],
            conclusions=self.conclusions[rules],
            counts=self.counts.take(rules),
            evidence=self.evidence and self.evidence.take(rules),
        )

    @staticmethod
    def joined(parts: list["RuleSet"]) -> "RuleSet":
        """Put sets of tested rules over the same items end to end."""

        def join(columns: Iterable[Any]) -> list[np.ndarray]:
            return [np.concatenate(column) for column in zip(*columns, strict=True)]

        conditions, conclusions = join((part.conditions, part.conclusions) for part in parts)
        return replace(
            parts[0],
            conditions=conditions,
            conclusions=conclusions,
            counts=Counts(*join(part.counts for part in parts)),
            evidence=Evidence(*join(part.evidence for part in parts)),
        )

    @property
    def columns(self) -> list[str]:
        """The columns that the rules use."""
        used = np.setdiff1d(np.append(self.conditions, self.conclusions), NO_ITEM)
        return list(dict.fromkeys(self.labels[item].column for item in used))

    def parts_of(self, rule: int) -> list[Condition]:
        """Return one rule's conditions, and then its conclusion."""
        items = (*self.conditions[rule], self.conclusions[rule])
        return [self.labels[item] for item in items if item != NO_ITEM]

    def ranked(self) -> Self:
        """Order by leverage to five decimals and then by id, so rounding cannot reorder ties."""
        steps = np.rint((1 - np.nan_to_num(leverage(self.counts))) * 1e5).astype(np.uint64)
        return self.take(np.argsort(steps << np.uint64(44) | self._hashes >> np.uint64(4)))

    @property
    def measure_names(self) -> list[str]:
        tested = ["p_value", "confidence_low", "confidence_high"] if self.evidence else []
        return ["support", *MEASURES, *tested]

    def measure(self, name: str) -> np.ndarray:
        """Return one measure of every rule."""
        if name not in self.measure_names:
            raise unknown("measure", name, self.measure_names)
        if name == "support":
            return self.counts.both / self.rows
        return MEASURES[name](self.counts) if name in MEASURES else getattr(self.evidence, name)

    @cached_property
    def _hashes(self) -> np.ndarray:
        """Sum a hash of each label, so that no order of columns, rows or rules changes an id."""
        names = (f"{label.column}\0{label.term}" for label in self.labels)
        digests = (blake2b(name.encode(), digest_size=16) for name in names)
        table = np.frombuffer(b"".join(d.digest() for d in digests) + bytes(16), "<u8")
        total = table[1::2][self.conclusions]
        for condition in self.conditions.T:
            total += table[0::2][condition]
        return total >> np.uint64(64 - ID_BITS)

    @property
    def ids(self) -> list[str]:
        digits = self._hashes.astype(">u8").tobytes().hex()
        return [digits[end - ID_BITS // 4 : end] for end in range(16, len(digits) + 1, 16)]

    def to_polars(self) -> pl.DataFrame:
        """Return one row a rule: id, conditions, conclusion and the measures."""
        text = {
            "id": pl.Series(self.ids, dtype=pl.String),
            "if": phrases(self.labels, self.conditions),
            "then": phrases(self.labels, self.conclusions[:, None]),
        }
        measures = {name: self.measure(name) for name in self.measure_names}
        return pl.DataFrame(text | measures, nan_to_null=True)

    def sentences(self) -> list[str]:
        """Return each rule as text, in the form that `explain` reads."""
        frame = self.to_polars()
        return (frame["if"] + " => " + frame["then"]).to_list()

    def records(self) -> list[dict[str, Any]]:
        """Return one dict a rule. An infinite or undefined measure is None, as JSON needs."""
        names, labels = self.measure_names, [label.to_dict() for label in self.labels]
        columns = [_finite(self.measure(name)) for name in names]
        records = [
            {
                "id": rule_id,
                "if": [labels[item].copy() for item in conditions if item != NO_ITEM],
                "then": labels[conclusion].copy(),
                **dict(zip(names, measures, strict=True)),
            }
            for rule_id, conditions, conclusion, *measures in zip(
                self.ids, self.conditions.tolist(), self.conclusions.tolist(), *columns, strict=True
            )
        ]
        if self.evidence:
            for record, without in zip(records, _finite(self.evidence.without), strict=True):
                record["confidence_without"] = without[: len(record["if"])]
        return records

    def to_dict(self) -> dict[str, Any]:
        """Return the rules as they stand in a JSON file."""
        return {
            "format": FORMAT,
            "rows": self.rows,
            "complete": self.complete,
            "notices": list(self.notices),
            "settings": dict(self.settings),
            "words": (self.words or Vocabulary({})).to_dict(),
            "rules": self.records(),
        }


def phrases(labels: tuple[Condition, ...], itemsets: np.ndarray) -> pl.Series:
    """Write each row of items as "a is low and b is high"."""
    each = pl.Series([*map(str, labels), None], dtype=pl.String)
    parts = pl.DataFrame({str(at): each.gather(items) for at, items in enumerate(itemsets.T)})
    return parts.select(pl.concat_str(pl.all(), separator=" and ", ignore_nulls=True)).to_series()


def _finite(values: np.ndarray) -> list[Any]:
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()
