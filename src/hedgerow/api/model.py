"""A model as users hold it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from hedgerow.api.scoring import Applicable
from hedgerow.api.words import Words
from hedgerow.errors import HedgerowError
from hedgerow.keywords import Names
from hedgerow.model.predictor import Label, Predictor
from hedgerow.report import model_text
from hedgerow.run import applying, sql
from hedgerow.run.checks import texts
from hedgerow.run.new_rows import NewRows, Premises
from hedgerow.run.options import Options, recorded_keywords
from hedgerow.storage.files import PathLike, destination, write_json
from hedgerow.storage.results_file import read_result

MODEL_SUFFIXES = (".json", ".sql")


@dataclass(frozen=True, eq=False, repr=False)
class Model(Applicable):
    """A few weighted rules. A prediction is the base, plus each rule's weight times its degree.

    For two classes that sum is the log odds of the second. For more, each class has a sum of its
    own, and a probability in proportion to its exponential.
    """

    predictor: Predictor
    inputs: tuple[Path, ...] = ()

    @classmethod
    def load(cls, source: PathLike | Mapping[str, Any]) -> "Model":
        """Take a model from the .json file that `save` wrote, or from its dict."""
        if not isinstance(found := read_result(source), Predictor):
            raise HedgerowError("That holds mined rules, and no model. Use `Rules.load`.")
        return cls(found)

    def __len__(self) -> int:
        return len(self.predictor.rules)

    @property
    def target(self) -> str:
        """The column that it predicts."""
        return self.predictor.target

    @property
    def classes(self) -> tuple[Label, ...]:
        """The target's classes, or none if it is a number."""
        return self.predictor.classes

    @property
    def words(self) -> Words:
        """The words of the columns that the rules use."""
        return Words(self.predictor.words, self.inputs)

    @property
    def score(self) -> dict[str, float]:
        """How a fit on four fifths of the rows did on the rest, beside a trivial guess."""
        return self.predictor.score

    @property
    def notices(self) -> tuple[str, ...]:
        return self.predictor.notices

    def to_dict(self) -> dict[str, Any]:
        """Return the model as it stands in a file."""
        return self.predictor.to_dict()

    def to_sql(self, table: sql.TableName, *, keep: Names = ()) -> str:
        """Return a SELECT that gives a table's predictions in SQLite, DuckDB or PostgreSQL.

        `table` is its name, or the names of its schema and itself.
        """
        return sql.model_query(self.predictor, self._options({}).reading, table, texts(keep))

    def save(self, path: PathLike) -> None:
        """Write a .json file, which holds no rows, or a .sql file."""
        target = self._destination(path, MODEL_SUFFIXES)
        if target.suffix.lower() == ".sql":
            self._write_sql(target)
        else:
            write_json(self.to_dict(), target)

    def report(self, path: PathLike, *, title: str | None = None) -> None:
        """Write one offline HTML file with the rules, their weights, the score and the words."""
        from hedgerow.report import page

        title = title or f"Predicting {self.target}"
        page.write_model_page(self.predictor, destination(path, self.inputs, [".html"]), title)

    def lines(self, most: int | None = None) -> Iterator[str]:
        return model_text.model_lines(self.predictor)

    @property
    def _premises(self) -> Premises:
        return applying.premises_of(self.predictor)

    @property
    def _rule_names(self) -> Sequence[str]:
        return [str(at + 1) for at in range(len(self))]

    def _applied(self, rows: NewRows) -> Iterator[pl.DataFrame]:
        return applying.predictions(rows, self.predictor)

    def _options(self, keywords: Mapping[str, Any]) -> Options:
        recorded = recorded_keywords(self.predictor.settings)
        return Options.of({**recorded, "words": self.predictor.words, **keywords})

    def _repr_html_(self) -> str:
        from hedgerow.report.notebook import model_html

        return model_html(self.predictor)
