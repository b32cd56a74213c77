"""Rules as users hold them, and the explanation of one, which holds rules in turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
import polars as pl

from hedgerow.api import filters
from hedgerow.api.filters import Bounds, Measure
from hedgerow.api.result import Result, as_pandas
from hedgerow.api.scoring import Applicable
from hedgerow.api.signatures import spelt_out
from hedgerow.api.words import Words
from hedgerow.errors import HedgerowError, unknown
from hedgerow.keywords import ExplainingKeywords, Names, ScoringKeywords
from hedgerow.model.explanation import Account
from hedgerow.model.phrases import counted
from hedgerow.model.rules import RuleSet
from hedgerow.model.words import Vocabulary
from hedgerow.report import text
from hedgerow.run import applying, explaining, sql
from hedgerow.run.checks import choice, texts, whole
from hedgerow.run.new_rows import NewRows, Premises
from hedgerow.run.options import Options, recorded_keywords
from hedgerow.run.run import Run
from hedgerow.storage import exports
from hedgerow.storage.files import PathLike, destination
from hedgerow.storage.results_file import read_result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROWS = 10_000
"""Rows listed on each side of an explanation: more than anyone reads, and little memory."""


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Applicable):
    """Rules with their measures. Slice them like a list; iterating gives each one's record."""

    rule_set: RuleSet
    inputs: tuple[Path, ...] = ()

    @classmethod
    def load(cls, source: PathLike | Mapping[str, Any]) -> "Rules":
        """Take rules from the .json file that `save` wrote, or from their dict."""
        if not isinstance(found := read_result(source), RuleSet):
            raise HedgerowError("That holds a model, and no mined rules. Use `Model.load`.")
        return cls(found)

    def __len__(self) -> int:
        return len(self.rule_set)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.records())

    def __getitem__(self, rules: int | str | slice | np.ndarray | Sequence[int]) -> "Rules":
        """Take rules by position, id, slice or mask."""
        if isinstance(rules, str):
            if rules not in (ids := self.ids):
                raise unknown("rule with the id", rules, ids)
            rules = ids.index(rules)
        return self._take(np.atleast_1d(np.arange(len(self))[rules]))

    @property
    def words(self) -> Words:
        """The words that the rules are made of. Rules from `mine_degrees` have none."""
        return Words(self.rule_set.words or Vocabulary({}), self.inputs)

    @property
    def leads(self) -> "Rules":
        """Rules that are striking but unconfirmed, each with its `reason`. They are no findings."""
        return Rules(self.rule_set.worded_leads(), self.inputs)

    @property
    def effective_rows(self) -> int:
        """What the rows are worth as evidence: fewer, if they depend on each other."""
        return self.rule_set.effective_rows or self.rows

    @property
    def rows(self) -> int:
        """How many rows the rules were measured on."""
        return self.rule_set.rows

    @property
    def complete(self) -> bool:
        """False if a limit cut the search short. A notice then names it."""
        return self.rule_set.complete

    @property
    def ids(self) -> list[str]:
        """Each rule's id, which depends only on the names of its columns and words."""
        return self.rule_set.ids

    @property
    def settings(self) -> dict[str, Any]:
        """How the rules were mined."""
        return self.rule_set.settings

    @property
    def notices(self) -> tuple[str, ...]:
        return self.rule_set.notices

    def sentences(self) -> list[str]:
        """Return each rule as text, in the form that `explain` reads."""
        return self.rule_set.sentences()

    def records(self) -> list[dict[str, Any]]:
        """Return one dict a rule, as in a rules file."""
        return self.rule_set.records()

    def measure(self, name: Measure) -> np.ndarray:
        """Return one measure of every rule."""
        return self.rule_set.measure(name)

    def filter(
        self,
        *,
        mentions: Names | None = None,
        condition: Names | None = None,
        conclusion: Names | None = None,
        **bounds: Unpack[Bounds],
    ) -> "Rules":
        """Keep rules by a column or "column is word", or any of several, and by bounds.

        A bound is `min_` or `max_` with any measure, or with `length`, as in `min_lift=2`.
        """
        rules = self.rule_set
        every = np.column_stack([rules.conditions, rules.conclusions])
        kept = filters.within(rules, bounds)
        places = (mentions, every), (condition, every[:, :-1]), (conclusion, every[:, -1:])
        for name, items in places:
            if name is not None:
                kept &= filters.naming(rules, items, texts(name))
        return self._take(kept)

    def sort(self, by: Measure = "lift", descending: bool | None = None) -> "Rules":
        """Order by a measure, best first unless told otherwise."""
        if descending is None:
            descending = by != "p_value"
        values = self.measure(by)
        return self._take(np.argsort(-values if descending else values, kind="stable"), by)

    @spelt_out
    def score(self, table: object, **options: Unpack[ScoringKeywords]) -> "Rules":
        """Measure the same rules, under the same words, on other rows: do they still hold?"""
        same = self._options(options)
        if not len(self):
            return self
        with Run.open(table, same, only=self.rule_set.columns) as run:
            return Rules(explaining.score(run, self.rule_set), self.inputs + run.files)

    @spelt_out
    def explain(
        self,
        rule: int | str | Mapping[str, Any],
        table: object,
        *,
        rows: int = ROWS,
        **options: Unpack[ExplainingKeywords],
    ) -> "Explanation":
        """Explain a rule, given by its position, its id, its record or its text, in these words."""
        return explanation_of(self._stated(rule), table, rows, self._options(options))

    def to_polars(self) -> pl.DataFrame:
        """Return one row a rule: id, conditions, conclusion and the measures."""
        return self.rule_set.to_polars()

    def to_pandas(self) -> Any:
        """Return one row a rule, as a pandas frame."""
        return as_pandas(self.to_polars())

    def to_dict(self) -> dict[str, Any]:
        """Return the rules, their words and their settings, as they stand in a JSON file."""
        return self.rule_set.to_dict()

    def to_sql(self, table: sql.TableName, *, keep: Names = ()) -> str:
        """Return a SELECT that gives the columns of `degrees` in SQLite, DuckDB or PostgreSQL.

        `table` is its name, or the names of its schema and itself.
        """
        return sql.rules_query(self.rule_set, self._options({}).reading, table, texts(keep))

    def where(self) -> list[str]:
        """Return a crisp SQL test for each rule: that every condition is at least half true."""
        return sql.crisp_tests(self.rule_set, self._options({}).reading)

    def save(self, path: PathLike) -> None:
        """Write a .csv, .json, .parquet, .sql or .xlsx file. `load` reads the .json one."""
        target = self._destination(path, exports.RULE_SUFFIXES)
        if target.suffix.lower() == ".sql":
            self._write_sql(target)
        else:
            exports.write_rules(self.rule_set, target)

    def plot(self, kind: Literal["scatter", "network"] = "scatter", *, ax: Any = None) -> "Figure":
        """Draw the rules as a "scatter" of their measures, or a "network" of their columns."""
        from hedgerow.plots.rules import plot_network, plot_scatter

        kinds = {"scatter": plot_scatter, "network": plot_network}
        return kinds[choice("kind of plot", kind, kinds)](self.rule_set, ax)

    @spelt_out
    def report(
        self,
        path: PathLike,
        *,
        title: str | None = None,
        examples: object = None,
        **options: Unpack[ScoringKeywords],
    ) -> None:
        """Write one offline HTML file, for a reader who need know nothing of fuzzy sets.

        It holds no rows, unless `examples` is a table to take a few from for each finding.
        """
        from hedgerow.report import page

        inputs, accounts = list(self.inputs), []
        if examples is not None:
            for number in range(min(len(self), page.FINDINGS)):
                found = self.explain(number, examples, rows=page.EXAMPLE_ROWS, **options)
                inputs += found.inputs
                accounts.append(found.account)
        target = destination(path, inputs, [".html"])
        title = title or page.default_title("Patterns in", self.inputs)
        page.write_rules_page(self.rule_set, target, title, accounts)

    def lines(self, most: int | None = None) -> Iterator[str]:
        return text.rule_lines(self.rule_set, most)

    @property
    def _premises(self) -> Premises:
        return applying.premises_of(self.rule_set)

    @property
    def _rule_names(self) -> Sequence[str]:
        return self.ids

    def _applied(self, rows: NewRows) -> Iterator[pl.DataFrame]:
        job = applying.suggestions if rows.premises.words.baskets else applying.strongest_rules
        return job(rows, self.rule_set)

    def _stated(self, rule: int | str | Mapping[str, Any]) -> str | Mapping[str, Any]:
        """Turn a position or an id into its record, and leave a record or text as it is."""
        if isinstance(rule, Mapping):
            return rule
        if isinstance(rule, str):
            return self[rule].records()[0] if rule in self.ids else rule
        if not isinstance(rule, Integral) or not -len(self) <= rule < len(self):
            raise HedgerowError(f"There is no rule {rule!r} among {counted(len(self), 'rule')}.")
        return self[rule].records()[0]

    def _take(self, rules: np.ndarray, sorted_by: str = "") -> "Rules":
        own = self.rule_set
        taken = replace(own.take(rules), chosen_from=own.chosen_from or len(own))
        return Rules(replace(taken, sorted_by=sorted_by or own.sorted_by), self.inputs)

    def _options(self, keywords: Mapping[str, Any]) -> Options:
        if self.rule_set.words is None:
            raise HedgerowError(
                "These rules were mined from degrees, and have no words to score by."
            )
        return Options.of({**recorded_keywords(self.settings), "words": self.words, **keywords})

    def _repr_html_(self) -> str:
        from hedgerow.report.notebook import rules_html

        return rules_html(self.rule_set)


class _MeasureOfRule:
    """A measure of an explanation's rule, as an attribute."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, explanation: "Explanation", owner: type | None = None) -> float:
        if explanation is None:
            return self  # as `help` looks at the class
        return float(explanation.account.rule.measure(self.name)[0])


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """One rule on one table: its measures, such as `confidence`, and the rows behind them."""

    account: Account
    inputs: tuple[Path, ...] = ()

    support = _MeasureOfRule()
    confidence = _MeasureOfRule()
    base_rate = _MeasureOfRule()
    lift = _MeasureOfRule()
    leverage = _MeasureOfRule()
    conviction = _MeasureOfRule()
    certainty_factor = _MeasureOfRule()
    netconf = _MeasureOfRule()
    yules_q = _MeasureOfRule()
    covered = _MeasureOfRule()
    hits = _MeasureOfRule()
    p_value = _MeasureOfRule()
    confidence_low = _MeasureOfRule()
    confidence_high = _MeasureOfRule()
    mean = _MeasureOfRule()
    usual_mean = _MeasureOfRule()

    @property
    def rule(self) -> Rules:
        """The rule, as a list of one."""
        return Rules(self.account.rule, self.inputs)

    @property
    def finer(self) -> Rules:
        """The rule with one word at a time replaced by a finer one, if the words have levels."""
        return Rules(self.account.finer, self.inputs)

    @property
    def rows_for(self) -> pl.DataFrame:
        """Rows where the conditions and the conclusion hold, the strongest first."""
        return self.account.rows_for

    @property
    def rows_against(self) -> pl.DataFrame:
        """Rows where the conditions hold and the conclusion does not, the strongest first."""
        return self.account.rows_against

    @property
    def count_for(self) -> int:
        """How many rows speak for the rule. One that half meets it counts half."""
        return self.account.count_for

    @property
    def count_against(self) -> int:
        """How many rows speak against it."""
        return self.account.count_against

    @property
    def count_unknown(self) -> int:
        """How many rows lack a value in one of the rule's columns."""
        return self.account.count_unknown

    @property
    def notices(self) -> tuple[str, ...]:
        return self.account.rule.notices

    def to_dict(self) -> dict[str, Any]:
        """Return the rule's record, with the counts, the rows and the finer versions."""
        return self.account.to_dict()

    def plot(self, *, ax: Any = None) -> "Figure":
        """Draw the rule's words, what each condition adds, and the rows for and against."""
        from hedgerow.plots.explanation import plot_explanation

        return plot_explanation(self.account, ax)

    def lines(self, most: int | None = None) -> Iterator[str]:
        return text.account_lines(self.account, most)

    def _repr_html_(self) -> str:
        from hedgerow.report.notebook import account_html

        return account_html(self.account)


def explanation_of(rule: Any, table: Any, rows: int, options: Options) -> Explanation:
    """Explain a rule. The rows of a pandas frame keep the labels of its index."""
    whole("rows", rows, 0)
    only = explaining.columns_needed(rule, options.words)
    with Run.open(table, options, only, spans=True) as run:
        account = explaining.explain(run, rule, rows)
    if hasattr(table, "iloc") and not hasattr(table, "dask"):
        account = replace(
            account,
            rows_for=_with_index(account.rows_for, table.index),
            rows_against=_with_index(account.rows_against, table.index),
        )
    return Explanation(account, run.files)


def _with_index(rows: pl.DataFrame, index: Any) -> pl.DataFrame:
    labels = [str(x) if isinstance(x, tuple) else x for x in index[rows["index"].to_numpy()]]
    return rows.with_columns(index=pl.Series(labels, strict=False))
