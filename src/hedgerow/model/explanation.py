"""One rule, and the rows that speak for and against it."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from hedgerow.model.rules import RuleSet


@dataclass(frozen=True, eq=False, repr=False)
class Account:
    """A scored rule with its rows.

    Each table of rows has the row's `index` in the source, its `strength`, the degree of each of
    the rule's words, and their columns' cells. The strongest rows come first.
    """

    rule: RuleSet
    rows_for: pl.DataFrame
    """Rows where the conditions and the conclusion hold, as strongly as both do."""
    rows_against: pl.DataFrame
    """Rows where the conditions hold, as strongly as they do without the conclusion."""
    finer: RuleSet
    """The rule with one word at a time replaced by a finer one, if the words have levels."""

    @property
    def count_for(self) -> int:
        """The rule's hits. A row counts as far as it meets the rule, as in its confidence."""
        return self.rule.whole_rows(0)[0]

    @property
    def count_against(self) -> int:
        return self.rule.whole_rows(0)[1] - self.count_for

    @property
    def count_unknown(self) -> int:
        """Rows that lack a value in one of the rule's columns."""
        return round(self.rule.rows - self.rule.counts.known[0])

    def to_dict(self) -> dict[str, Any]:
        """Return the rule's record, with the counts, the rows and the finer versions."""
        return self.rule.records()[0] | {
            "count_for": self.count_for,
            "count_against": self.count_against,
            "count_unknown": self.count_unknown,
            "rows_for": _plain(self.rows_for),
            "rows_against": _plain(self.rows_against),
            "finer": self.finer.records(),
        }


def _plain(rows: pl.DataFrame) -> list[dict[str, Any]]:
    return rows.with_columns(pl.selectors.temporal().dt.to_string()).to_dicts()
