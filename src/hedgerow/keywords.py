"""Every option, once: its name, its type and its help, for Python and for the command.

This module is light, so that `hedgerow --help` is quick. An option left out, or given as None,
takes its default.
"""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypedDict,
    get_args,
    get_origin,
)

Names = str | Sequence[str]
"""One name, or several."""
Code = str | float
Codes = Code | Sequence[Code] | Mapping[str, Code | Sequence[Code]]
Method = Literal[
    "tuned", "hedge", "hedge-single", "inc-chc", "chc", "fcm-chc", "lateral", "hong",
    "gap-clusters", "uniform", "quantile", "fcm",
]  # fmt: skip
TNorm = Literal["product", "minimum", "lukasiewicz"]

if TYPE_CHECKING:
    from typing import Protocol

    class HasWords(Protocol):
        def to_dict(self) -> dict[str, Any]: ...

    GivenWords = str | PathLike[str] | Mapping[str, Any] | HasWords
else:
    GivenWords = str | PathLike | Mapping


class Help(NamedTuple):
    """What the command calls an option's value, and what the option does."""

    metavar: str
    text: str


class ReadingKeywords(TypedDict, total=False):
    """How to read a table."""

    missing: Annotated[
        Codes | None, Help("[COL=]CODE", "A code for a missing cell, such as -200 or age=0.")
    ]
    not_missing: Annotated[Codes | None, Help("[COL=]MARK", "A mark, such as NA, that is a value.")]
    numbers: Annotated[Names | None, Help("COL", "Read a column as numbers.")]
    categories: Annotated[Names | None, Help("COL", "Read a column as categories.")]
    keep_case: Annotated[bool | None, Help("", "Keep categories such as Red and red apart.")]
    baskets: Annotated[
        Names | None, Help("FORM", "Baskets: lines, columns, no, or KEY[+KEY],ITEM[,QUANTITY].")
    ]
    item_names: Annotated[str | None, Help("COL", "The column that names the items of baskets.")]
    encoding: Annotated[str | None, Help("NAME", "The text encoding, such as cp1252.")]
    separator: Annotated[
        str | None, Help("S", "A character, or comma, semicolon, tab, bar, blanks.")
    ]
    decimal: Annotated[
        Literal["point", "comma", ".", ","] | None, Help("MARK", "The decimal mark.")
    ]
    header: Annotated[int | None, Help("LINE", "The line of the column names; 0 for none.")]
    first_row: Annotated[int | None, Help("LINE", "The line on which the data starts.")]
    footer: Annotated[int | None, Help("N", "How many last lines are not data; 0 keeps totals.")]
    sheet: Annotated[str | int | None, Help("NAME", "A workbook's sheet, by name or number.")]
    query: Annotated[Any, Help("SQL", "The query to run when the table is a database.")]


class ResourceKeywords(TypedDict, total=False):
    """What a run may use."""

    threads: Annotated[int | None, Help("N", "Threads to use (default: all cores).")]
    memory: Annotated[
        str | int | None, Help("SIZE", "Memory limit, such as 1GB (default: half of all).")
    ]
    cluster: Annotated[Any, Help("ADDRESS", "Run on the Dask scheduler at this address.")]


class TableKeywords(ReadingKeywords, ResourceKeywords, total=False):
    """How to go through a table."""


class WeightKeywords(TypedDict, total=False):
    """What a row counts for."""

    weight: Annotated[str | None, Help("COL", "The column of survey weights.")]
    count: Annotated[
        str | None, Help("COL", "The column that says how many cases a row stands for.")
    ]
    unit: Annotated[
        str | None, Help("COL", "The column that rows are repeats of, such as a customer.")
    ]
    independent: Annotated[
        bool | None, Help("", "Take rows to be independent, whatever they show.")
    ]


class ScoringKeywords(WeightKeywords, TableKeywords, total=False):
    """How to measure given rules on a table."""


class ScopeKeywords(TypedDict, total=False):
    """Which columns take part."""

    include: Annotated[Names | None, Help("COLS", "Use only these columns.")]
    exclude: Annotated[Names | None, Help("COLS", "Leave these columns out.")]
    seed: Annotated[int | None, Help("N", "The random seed (default 0).")]


class ModelKeywords(TypedDict, total=False):
    """Which model is wanted."""

    target: Annotated[str, Help("COL", 'The column to predict, or "COL is CLASS" for one class.')]
    top: Annotated[int | None, Help("N", "Most rules, from 1 to 100 (default 20).")]


class FittingKeywords(ModelKeywords, ScopeKeywords, ScoringKeywords, total=False):
    """How to read a table and fit a model."""


class WordKeywords(TypedDict, total=False):
    """How columns get words."""

    target: Annotated[Names | None, Help("COL", 'A column, or "COL is WORD", that rules conclude.')]
    words: Annotated[GivenWords | None, Help("FILE", "Use these words; other columns are learned.")]
    method: Annotated[Method | None, Help("M", "How to learn words (default tuned).")]
    terms: Annotated[int | None, Help("K", "Most words a column, from 2 to 25 (default 4).")]


class PaperKeywords(TypedDict, total=False):
    """The settings of the published methods."""

    levels: Annotated[int | None, Help("N", "hedge: the finest level, from 1 to 5 (default 2).")]
    domain: Annotated[
        Literal["robust", "range"] | None,
        Help("D", "hedge: span the bulk of the rows (default), or their range as published."),
    ]
    frequent: Annotated[float | None, Help("S", "The fitness's minimum support (default 0.1).")]
    population: Annotated[int | None, Help("N", "The published searches' size (default 50).")]
    generations: Annotated[int | None, Help("N", "The search's length.")]
    overlap: Annotated[
        Literal["reach", "intersection"] | None, Help("O", "The fitness's overlap (default reach).")
    ]


class LearningKeywords(WordKeywords, ScopeKeywords, ScoringKeywords, PaperKeywords, total=False):
    """How to read a table and learn its words."""


class ConjunctionKeywords(TypedDict, total=False):
    """How degrees are joined."""

    tnorm: Annotated[TNorm | None, Help("T", 'What "and" does with degrees (default product).')]


class ExplainingKeywords(ConjunctionKeywords, LearningKeywords, total=False):
    """How to learn words and measure one rule."""


class SearchKeywords(ConjunctionKeywords, total=False):
    """Which rules are wanted."""

    top: Annotated[int | None, Help("N", "How many of the best rules to show (default 20).")]
    all_rules: Annotated[bool | None, Help("", "Every rule over the thresholds, untested.")]
    require: Annotated[Names | None, Help("COND", 'A condition to have: COL or "COL is WORD".')]
    min_support: Annotated[float | None, Help("S", "None by default; 0.1 with `all_rules=True`.")]
    min_confidence: Annotated[
        float | None, Help("C", "None by default; 0.8 with `all_rules=True`.")
    ]
    max_length: Annotated[
        int | None, Help("L", "Most words in a rule: 3, or 4 with `all_rules=True`.")
    ]
    max_rules: Annotated[int | None, Help("N", "Where `all_rules=True` stops (default 2,000,000).")]


class MiningKeywords(SearchKeywords, LearningKeywords, total=False):
    """How to learn words and mine rules."""


class Keyword(NamedTuple):
    """One option."""

    name: str
    type: Any
    help: Help

    @property
    def kinds(self) -> tuple[Any, ...]:
        """The types that its value may have."""
        return tuple(kind for kind in get_args(self.type) or [self.type] if kind is not type(None))

    @property
    def description(self) -> str:
        """Its help, with its choices if it has any."""
        literals = (kind for kind in self.kinds if get_origin(kind) is Literal)
        choices = [choice for kind in literals for choice in get_args(kind) if choice[0].isalpha()]
        return self.help.text + (f" One of: {', '.join(choices)}." if choices else "")


def keywords_of(group: type) -> Iterator[Keyword]:
    for name, annotation in group.__annotations__.items():
        yield Keyword(name, *get_args(annotation))
