"""The results that users hold: the model's values, with the things that one can do with them.

Whatever needs a heavy library imports it when it is first used.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from hedgerow.api.names import column_and_word
from hedgerow.errors import unknown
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

Result = TypeVar("Result")
SHOWN = 20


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

    def __repr__(self) -> str:
        return text.as_text(text.word_lines(self, SHOWN))


@dataclass(frozen=True, eq=False, repr=False)
class Rules(RuleSet):
    """Rules with their measures. Slice them like a list; iterating gives each one's record."""

    words: Words | None = None
    inputs: tuple[Path, ...] = ()

    def __getitem__(self, rules: int | slice | np.ndarray | list[int]) -> Self:
        return self.take(rules if isinstance(rules, slice) else np.atleast_1d(rules))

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
                kept &= np.isin(items, self._items(name)).any(axis=1)
        allowed = [
            f"{end}_{name}" for name in ("length", *self.measure_names) for end in ("min", "max")
        ]
        for name, bound in bounds.items():
            if name not in allowed:
                raise unknown("filter", name, allowed)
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

        if isinstance(rule, str) and rule in (ids := self.ids):
            rule = ids.index(rule)
        stated = rule if isinstance(rule, str) else self[rule].records()[0]
        same = {name: self.settings.get(name) for name in ("tnorm", "weight")}
        return explain(stated, table, words=self.words, **same | options)

    def to_pandas(self) -> Any:
        """Return one row a rule, as a pandas frame."""
        return _to_pandas(self.to_polars())

    def save(self, path: PathLike) -> None:
        """Write a .csv, .json, .parquet or .xlsx file."""
        exports.write_rules(self, destination(path, self.inputs, exports.RULE_SUFFIXES))

    def __repr__(self) -> str:
        return text.as_text(iter([*text.rule_lines(self, SHOWN), *self.notices]))


@dataclass(frozen=True, eq=False, repr=False)
class Changes(ChangeSet):
    """What an update found. It is true if anything changed."""

    inputs: tuple[Path, ...] = ()

    def save(self, path: PathLike) -> None:
        """Write the changes as JSON."""
        write_json(self.to_dict(), destination(path, self.inputs, [".json"]))

    def __repr__(self) -> str:
        return text.as_text(iter([*text.change_lines(self), *self.notices]))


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

    def __repr__(self) -> str:
        return text.as_text(text.account_lines(self))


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
        return text.as_text(iter([*self.lines(SHOWN), *self.notices]))


def _to_pandas(frame: pl.DataFrame) -> Any:
    """Convert through NumPy, which needs no pyarrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in frame})
