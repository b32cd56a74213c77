"""The results that users hold: the model's values, with the things that one can do with them.

Whatever needs a heavy library imports it when it is first used.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
import polars as pl

from hedgerow.api.names import column_and_word
from hedgerow.api.options import choice, texts
from hedgerow.errors import HedgerowError, unknown
from hedgerow.mining.query import SLACK
from hedgerow.model.changes import ChangeSet
from hedgerow.model.explanation import Account
from hedgerow.model.phrases import counted
from hedgerow.model.rules import RuleSet
from hedgerow.model.words import Vocabulary
from hedgerow.report import text
from hedgerow.storage import exports
from hedgerow.storage.files import PathLike, destination, write_json
from hedgerow.storage.words_file import write_words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Result = TypeVar("Result")
SHOWN = 20
CODES = ("baskets", "missing", "not_missing")
"""The reading options that say what a table means."""


def public(kind: type[Result], value: Any, inputs: tuple[Path, ...] = ()) -> Result:
    """Return a model's value as its public class, which will not write over `inputs`."""
    return kind(**{f.name: getattr(value, f.name) for f in fields(value)} | {"inputs": inputs})


@dataclass(frozen=True, eq=False, repr=False)
class Words(Vocabulary):
    """The words of a table. `words["age"]` gives one column's."""

    inputs: tuple[Path, ...] = ()

    @classmethod
    def load(cls, words: Any) -> "Words":
        """Take words from a dict, or from a words, rules or state file."""
        from hedgerow.api.opening import load_words

        return public(cls, load_words(words))

    def degrees(self, table: Any, **options: Any) -> pl.DataFrame:
        """Return each row's degree in each word, in columns named like "age is high"."""
        from hedgerow.api.explaining import degrees

        return degrees(self, table, options)

    def save(self, path: PathLike) -> None:
        """Write a words file, which can be edited and passed back as `words`."""
        write_words(self, destination(path, self.inputs, [".json"]))

    def plot(self, *columns: Any, ax: Any = None, table: Any = None, **options: Any) -> "Figure":
        """Draw the words of some columns, or of all, over their histograms.

        The histograms are of the rows that the words were learned from, or else of `table`.
        """
        from hedgerow.api.search import learn
        from hedgerow.plots.words import plot_words

        words = self if table is None else learn(table, words=self, **options)
        return plot_words(words, _names(columns), ax)

    def plot_convergence(self, *columns: Any, ax: Any = None) -> "Figure":
        """Draw the best and the mean fitness in each generation of the search for the words."""
        from hedgerow.plots.words import plot_convergence

        return plot_convergence(self, _names(columns), ax)

    def _repr_html_(self) -> str:
        from hedgerow.report.notebook import words_html

        return words_html(self)

    def __repr__(self) -> str:
        return text.joined(iter([*text.word_lines(self, SHOWN), *self.notices]))


@dataclass(frozen=True, eq=False, repr=False)
class Rules(RuleSet):
    """Rules with their measures. Slice them like a list; iterating gives each one's record."""

    words: Words | None = None
    inputs: tuple[Path, ...] = ()

    def __getitem__(self, rules: int | str | slice | np.ndarray | list[int]) -> Self:
        """Take rules by position, id, slice or mask."""
        if isinstance(rules, str):
            if rules not in (ids := self.ids):
                raise unknown("rule with the id", rules, ids)
            rules = ids.index(rules)
        return self.take(np.atleast_1d(np.arange(len(self))[rules]))

    @property
    def reading(self) -> dict[str, Any]:
        """The options with which to read more rows of the same kind."""
        return {name: self.settings.get(name) for name in ("weight", *CODES)}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.records())

    def filter(
        self,
        *,
        mentions: str | None = None,
        condition: str | None = None,
        conclusion: str | None = None,
        **bounds: float,
    ) -> Self:
        """Keep rules by a column or "column is word", and by bounds such as `min_lift=2`.

        A bound is `min_` or `max_` with any measure, or with `length`.
        """
        every = np.column_stack([self.conditions, self.conclusions])
        kept = np.ones(len(self), bool)
        for name, items in (
            (mentions, every),
            (condition, every[:, :-1]),
            (conclusion, every[:, -1:]),
        ):
            if name is not None:
                kept &= np.isin(items, self._items(str(name))).any(axis=1)
        allowed = [
            f"{end}_{name}" for name in ("length", *self.measure_names) for end in ("min", "max")
        ]
        for name, bound in bounds.items():
            if name not in allowed:
                raise unknown("filter", name, allowed)
            if not isinstance(bound, Real):
                raise HedgerowError(f"{name} takes a number, not {bound!r}.")
            values = (every >= 0).sum(axis=1) if name[4:] == "length" else self.measure(name[4:])
            slack = 2 * SLACK * abs(bound)
            kept &= values >= bound - slack if name.startswith("min") else values <= bound + slack
        return self.take(kept)

    def _items(self, name: str) -> list[int]:
        columns = self.words.columns if self.words else {label.column for label in self.labels}
        column, word = column_and_word(name, columns)
        if word and self.words:
            word = self.words[column].names[self.words[column].index(word)]
        labels = enumerate(self.labels)
        return [at for at, label in labels if label.column == column and word in (None, label.term)]

    def sort(self, by: str = "lift", descending: bool | None = None) -> Self:
        """Order by a measure, best first unless told otherwise."""
        descending = by != "p_value" if descending is None else descending
        return self.take(np.argsort(self.measure(by) * (-1 if descending else 1), kind="stable"))

    def score(self, table: Any, **options: Any) -> "Rules":
        """Measure the same rules, under the same words, on other rows."""
        from hedgerow.api.explaining import score

        return score(self, table, options)

    def explain(self, rule: int | str, table: Any, **options: Any) -> "Explanation":
        """Explain a rule, given by its position, its id or its text, under these words."""
        from hedgerow.api.explaining import explain

        if not isinstance(rule, str) and not -len(self) <= rule < len(self):
            raise HedgerowError(f"There is no rule {rule} among {counted(len(self), 'rule')}.")
        typed = isinstance(rule, str) and rule not in self.ids
        same: dict[str, Any] = self.reading | {"tnorm": self.settings["tnorm"], "words": self.words}
        return explain(rule if typed else self[rule].records()[0], table, **same | options)

    def to_pandas(self) -> Any:
        """Return one row a rule, as a pandas frame."""
        return _to_pandas(self.to_polars())

    def save(self, path: PathLike) -> None:
        """Write a .csv, .json, .parquet or .xlsx file."""
        exports.write_rules(self, destination(path, self.inputs, exports.RULE_SUFFIXES))

    def plot(self, kind: str = "scatter", *, ax: Any = None) -> "Figure":
        """Draw the rules as a "scatter" of their measures, or a "network" of their columns."""
        from hedgerow.plots.rules import plot_network, plot_scatter

        kinds = {"scatter": plot_scatter, "network": plot_network}
        return kinds[choice("kind of plot", kind, kinds)](self, ax)

    def report(
        self, path: PathLike, *, title: str | None = None, examples: Any = None, **options: Any
    ) -> None:
        """Write one offline HTML file, for a reader who need know nothing of fuzzy sets.

        It holds no rows, unless `examples` is a table to take a few from for each finding.
        """
        from hedgerow.report import page

        count = 0 if examples is None else min(len(self), page.FINDINGS)
        found = [self.explain(n, examples, rows=page.EXAMPLE_ROWS, **options) for n in range(count)]
        inputs = [*self.inputs, *(found[0].inputs if found else ())]
        title = title or page.default_title("Patterns in", self.inputs)
        page.write_rules_page(self, destination(path, inputs, [".html"]), title, found)

    def _repr_html_(self) -> str:
        from hedgerow.report.notebook import rules_html

        return rules_html(self)

    def __repr__(self) -> str:
        return text.joined(iter([*text.rule_lines(self, SHOWN), *self.notices]))


@dataclass(frozen=True, eq=False, repr=False)
class Changes(ChangeSet):
    """What an update found. It is true if anything changed."""

    inputs: tuple[Path, ...] = ()

    def save(self, path: PathLike) -> None:
        """Write the changes as JSON."""
        write_json(self.to_dict(), destination(path, self.inputs, [".json"]))

    def plot(self, *columns: Any, ax: Any = None) -> "Figure":
        """Draw some columns, or those that changed, before and after the update."""
        from hedgerow.plots.words import plot_changes

        return plot_changes(self, _names(columns), ax)

    def report(self, path: PathLike, *, title: str | None = None) -> None:
        """Write one offline HTML file that shows the three kinds of change."""
        from hedgerow.report.page import write_changes_page

        target = destination(path, self.inputs, [".html"])
        write_changes_page(self, target, title or "What the new rows changed")

    def _repr_html_(self) -> str:
        from hedgerow.report.notebook import changes_html

        return changes_html(self)

    def __repr__(self) -> str:
        return text.joined(iter([*text.change_lines(self), *self.notices]))


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Account):
    """One rule on one table. Its measures are attributes too: `explanation.confidence`."""

    rule: Rules
    finer: Rules
    inputs: tuple[Path, ...] = ()

    def __getattr__(self, name: str) -> float:
        if name == "rule" or name not in self.rule.measure_names:
            raise AttributeError(name)
        return float(self.rule.measure(name)[0])

    def plot(self, *, ax: Any = None) -> "Figure":
        """Draw the rule's words, what each condition adds, and the rows for and against."""
        from hedgerow.plots.explanation import plot_explanation

        return plot_explanation(self, ax)

    def _repr_html_(self) -> str:
        from hedgerow.report.notebook import account_html

        return account_html(self)

    def __repr__(self) -> str:
        return text.joined(text.account_lines(self))


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets:
    """Frequent sets of words: shortest first, and then commonest first."""

    frame: pl.DataFrame
    words: Words
    complete: bool
    notices: tuple[str, ...]
    inputs: tuple[Path, ...] = ()

    def __len__(self) -> int:
        return self.frame.height

    def to_polars(self) -> pl.DataFrame:
        """Return the columns itemset, length and support."""
        return self.frame

    def to_pandas(self) -> Any:
        return _to_pandas(self.frame)

    def save(self, path: PathLike) -> None:
        """Write a .csv or .parquet file."""
        exports.write_table(self.frame, destination(path, self.inputs, exports.TABLE_SUFFIXES))

    def lines(self, most: int | None = None) -> Iterator[str]:
        yield text.Heading(
            counted(len(self), "itemset") + ("" if self.complete else " (incomplete)")
        )
        for itemset, _, support in self.frame[:most].iter_rows():
            yield f"{support:7.2%}  {itemset}"
        if most is not None and len(self) > most:
            yield f"... and {len(self) - most:,} more"

    def __repr__(self) -> str:
        return text.joined(iter([*self.lines(SHOWN), *self.notices]))


def _names(columns: tuple[Any, ...]) -> list[str]:
    """Take names one by one, or as a list."""
    return [name for each in columns for name in texts(each)]


def _to_pandas(frame: pl.DataFrame) -> Any:
    """Convert through NumPy, which needs no pyarrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in frame})
