"""The words of a table, as users hold them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl

from hedgerow.api.result import Result, column_names
from hedgerow.api.signatures import spelt_out
from hedgerow.keywords import GivenWords, Names, ScoringKeywords
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.report import text
from hedgerow.run import explaining
from hedgerow.run.options import Options
from hedgerow.run.run import Run
from hedgerow.storage.any_words import load_words
from hedgerow.storage.files import PathLike, destination
from hedgerow.storage.words_file import check_replaceable, write_words

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Words(Result):
    """The words of a table. `words["age"]` gives one column's, with `.names` and `.terms`."""

    vocabulary: Vocabulary
    inputs: tuple[Path, ...] = field(default=(), compare=False)

    @classmethod
    def load(cls, words: GivenWords) -> "Words":
        """Take words from a dict, or from a words, rules or state file."""
        return cls(load_words(words))

    def __getitem__(self, column: str) -> Partition:
        return self.vocabulary[column]

    @property
    def columns(self) -> dict[str, Partition]:
        """Each column's words."""
        return self.vocabulary.columns

    @property
    def left_out(self) -> dict[str, str]:
        """The columns that have no words, each with the reason."""
        return self.vocabulary.left_out

    @property
    def summaries(self) -> dict[str, Summary | Tally]:
        """The values of the columns that the words were learned from. They are not saved."""
        return self.vocabulary.summaries

    @property
    def convergence(self) -> dict[str, np.ndarray]:
        """Each searched column's best and mean fitness in each generation."""
        return self.vocabulary.convergence

    @property
    def notices(self) -> tuple[str, ...]:
        return self.vocabulary.notices

    @spelt_out
    def degrees(self, table: object, **options: Unpack[ScoringKeywords]) -> pl.DataFrame:
        """Return each row's degree in each word, in columns named like "age is high"."""
        with Run.open(table, self._options(options), only=list(self.columns)) as run:
            return explaining.degrees(run)

    def to_dict(self) -> dict[str, Any]:
        """Return the words as they stand in a words file."""
        return self.vocabulary.to_dict()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write a words file, which can be edited and passed back as `words`.

        Locked or edited words that the file holds, and these do not, are lost only with `force`.
        """
        target = destination(path, self.inputs, [".json"])
        if not force:
            remedy = "Give it as `words` to keep them, or name another file."
            check_replaceable(target, self.vocabulary, remedy)
        write_words(self.vocabulary, target)

    @spelt_out
    def plot(
        self,
        *columns: Names,
        ax: Any = None,
        table: object = None,
        **options: Unpack[ScoringKeywords],
    ) -> "Figure":
        """Draw the words of some columns, or of all, over their histograms.

        The histograms are of the rows that the words were learned from, or else of `table`.
        """
        from hedgerow.plots.words import plot_words

        if table is None:
            return plot_words(self.vocabulary, column_names(columns), ax)
        with Run.open(table, self._options(options)) as run:
            return plot_words(run.words, column_names(columns), ax)

    def plot_convergence(self, *columns: Names, ax: Any = None) -> "Figure":
        """Draw the best and the mean fitness in each generation of the search for the words."""
        from hedgerow.plots.words import plot_convergence

        return plot_convergence(self.vocabulary, column_names(columns), ax)

    def lines(self, most: int | None = None) -> Iterator[str]:
        return text.word_lines(self.vocabulary, most)

    def _options(self, keywords: ScoringKeywords) -> Options:
        return replace(Options.of(keywords), words=self.vocabulary)

    def _repr_html_(self) -> str:
        from hedgerow.report.notebook import words_html

        return words_html(self.vocabulary)
