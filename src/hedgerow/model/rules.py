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
_AT_ONCE = 16_384
"""Rules whose working figures fit in the cache."""
ID_BITS = 48
"""Among the two million rules of a long list, two share an id less than once in a hundred lists."""


class Evidence(NamedTuple):
    """What the test of each rule found."""

    p_value: np.ndarray
    confidence_low: np.ndarray
    confidence_high: np.ndarray
    without: np.ndarray
    """Rules by conditions: the confidence that is left when that condition is dropped."""
    mean: np.ndarray
    """Of the conclusion's column where the conditions hold. NaN if it is not numeric."""
    usual_mean: np.ndarray

    def take(self, rules: np.ndarray | slice) -> "Evidence":
        return Evidence(*(column[rules] for column in self))


class Remark(NamedTuple):
    """What a list says of one rule, besides its figures."""

    same_rows: tuple[Condition, ...] = ()
    """Conditions on other columns that cover the same rows as one of its sides."""
    doubt: str = ""
    """Why a lead is not confirmed."""


class Outline(NamedTuple):
    """What a list about a target comes to. Each array has an entry for each rule."""

    flagged: np.ndarray
    """The rows that it, or an earlier rule with its conclusion, covers."""
    caught: np.ndarray
    """How many of those have the conclusion."""
    rows: np.ndarray
    """The rows in which the conclusion is known."""
    cases: np.ndarray
    """How many of those have it."""
    explained: np.ndarray
    """The share of the variance of its conclusion that it and the earlier rules account for."""
    columns: dict[str, float]
    """Each column's share of all that the rules explain, the largest first."""
    of_values: bool
    """Whether the rules were picked for how high or low one number is, and not for its words."""

    def to_dict(self) -> dict[str, Any]:
        return {
            k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in self._asdict().items()
        }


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
    remarks: tuple[Remark, ...] | None = None
    outline: Outline | None = None
    """It is true of the whole list, so a part of the list has none."""
    leads: "RuleSet | None" = None
    """Rules that are striking but unconfirmed."""
    effective_rows: int | None = None
    """What the rows are worth as evidence, if a search measured it."""
    chosen_from: int | None = None
    """How many rules there were, if the user has since picked some."""
    sorted_by: str = ""

    @classmethod
    def none(cls, rows: int, width: int) -> "RuleSet":
        """Return a list of no tested rules, with room for so many conditions."""
        empty = np.empty(0)
        evidence = Evidence(empty, empty, empty, np.empty((0, width)), empty, empty)
        rules = np.empty((0, width + 1), np.int32)
        return cls(
            (), rules[:, :-1], rules[:, -1], Counts(*[empty] * 4), rows, evidence, remarks=()
        )

    def worded_leads(self) -> "RuleSet":
        """Return the leads as a list of their own, with the words and settings of this one."""
        leads = self.leads or self.take(slice(0))
        return replace(leads, words=self.words, settings=self.settings, leads=None, notices=())

    def with_evidence(self, evidence: Evidence) -> Self:
        return replace(self, evidence=evidence)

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
            remarks=self.remarks and tuple(self.remarks[at] for at in np.arange(len(self))[rules]),
            outline=None,
        )

    @staticmethod
    def joined(parts: list["RuleSet"]) -> "RuleSet":
        """Put sets of tested rules end to end, numbering only the conditions that they use."""

        def join(columns: Iterable[Any]) -> list[np.ndarray]:
            return [np.concatenate(column) for column in zip(*columns, strict=True)]

        number: dict[Condition, int] = {}
        rules = [np.column_stack([part.conditions, part.conclusions]) for part in parts]
        for part, items in zip(parts, rules, strict=True):
            used = items != NO_ITEM
            items[used] = [number.setdefault(part.labels[at], len(number)) for at in items[used]]
        return replace(
            parts[0],
            labels=tuple(number),
            conditions=np.vstack(rules)[:, :-1],
            conclusions=np.vstack(rules)[:, -1],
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

    def whole_rows(self, rule: int) -> tuple[int, int]:
        """Return a rule's hits and the rows that it covers, rounded to give its confidence."""
        both, conditions = self.counts.both[rule], self.counts.conditions[rule]
        covered = round(conditions)
        return (round(covered * min(both / conditions, 1)) if covered else 0), covered

    def ranking(self) -> np.ndarray:
        """Order by leverage to five decimals and then by id, so rounding cannot reorder ties."""
        keys = np.empty(len(self), np.uint64)
        for start in range(0, len(self), _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            steps = np.rint((1 - np.nan_to_num(leverage(self.counts.take(some)))) * 1e5)
            keys[some] = steps.astype(np.uint64) << np.uint64(44) | self._hashes(some) >> np.uint64(
                4
            )
        return np.argsort(keys)

    @property
    def measure_names(self) -> list[str]:
        tested = ["p_value", "confidence_low", "confidence_high", "mean", "usual_mean"]
        return ["support", *MEASURES, *(tested if self.evidence else [])]

    def measure(self, name: str) -> np.ndarray:
        """Return one measure of every rule."""
        if name not in self.measure_names:
            raise unknown("measure", name, self.measure_names)
        if name == "support":
            return self.counts.both / self.rows
        return MEASURES[name](self.counts) if name in MEASURES else getattr(self.evidence, name)

    @cached_property
    def _label_hashes(self) -> np.ndarray:
        names = (f"{label.column}\0{label.term}" for label in self.labels)
        digests = (blake2b(name.encode(), digest_size=16) for name in names)
        return (
            np.frombuffer(b"".join(d.digest() for d in digests) + bytes(16), "<u8")
            .reshape(-1, 2)
            .T.copy()
        )

    def _hashes(self, some: slice) -> np.ndarray:
        """Sum a hash of each label, so that no order of columns, rows or rules changes an id."""
        as_condition, as_conclusion = self._label_hashes
        total = as_conclusion.take(self.conclusions[some])
        for condition in self.conditions[some].T:
            total += as_condition.take(condition)
        return total >> np.uint64(64 - ID_BITS)

    @property
    def ids(self) -> list[str]:
        digits = self._hashes(slice(None)).astype(">u8").tobytes().hex()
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
                if record["usual_mean"] is None:
                    del record["mean"], record["usual_mean"]
        for record, remark in zip(records, self.remarks or (), strict=False):
            if remark.same_rows:
                record["same_rows"] = [condition.to_dict() for condition in remark.same_rows]
            if remark.doubt:
                record["reason"] = remark.doubt
        return records

    def header(self) -> dict[str, Any]:
        """Return all that a JSON file holds besides the rules themselves."""
        optional = {
            "effective_rows": self.effective_rows,
            "outline": self.outline and self.outline.to_dict(),
        }
        return {
            "format": FORMAT,
            "rows": self.rows,
            "complete": self.complete,
            "notices": list(self.notices),
            "settings": dict(self.settings),
            "words": (self.words or Vocabulary({})).to_dict(),
            **{key: value for key, value in optional.items() if value is not None},
            "leads": self.leads.records() if self.leads else [],
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the rules as they stand in a JSON file."""
        return self.header() | {"rules": self.records()}


def phrases(labels: tuple[Condition, ...], itemsets: np.ndarray) -> pl.Series:
    """Write each row of items as "a is low and b is high"."""
    each = pl.Series([*map(str, labels), None], dtype=pl.String)
    parts = pl.DataFrame({str(at): each.gather(items) for at, items in enumerate(itemsets.T)})
    joined = parts.select(pl.concat_str(pl.all(), separator=" and ", ignore_nulls=True))
    return joined.to_series().cast(pl.String)


def _finite(values: np.ndarray) -> list[Any]:
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()
