"""How rows differ from earlier ones, as users hold it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hedgerow.api.result import Result, column_names
from hedgerow.keywords import Names
from hedgerow.model.changes import ChangedRule, ChangeSet, MovedWord, Shift, TargetChange
from hedgerow.report import change_text
from hedgerow.storage.files import PathLike, write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Changes(Result):
    """What an update or a comparison found. It is true if anything changed."""

    change_set: ChangeSet
    inputs: tuple[Path, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.change_set)

    @property
    def rows(self) -> int:
        """How many rows were added, or are in the second table."""
        return self.change_set.rows

    @property
    def total_rows(self) -> int:
        """How many rows have been seen in all."""
        return self.change_set.total_rows

    @property
    def headline(self) -> str:
        """The largest news, in one sentence."""
        return change_text.headline(self.change_set)

    @property
    def target(self) -> TargetChange | None:
        """The target's mean or rate `before` and `after`, and the `segments` behind the change."""
        return self.change_set.target

    @property
    def shifted(self) -> tuple[Shift, ...]:
        """The columns whose new rows are spread differently from the old, the largest first."""
        return self.change_set.shifted

    @property
    def rules_changed(self) -> tuple[ChangedRule, ...]:
        """The rules that are new, stronger, weaker or broken, under the old words."""
        return self.change_set.rules_changed

    @property
    def words_moved(self) -> tuple[MovedWord, ...]:
        """The words whose limits are different now."""
        return self.change_set.words_moved

    @property
    def too_small(self) -> bool:
        """Whether the batch could hide a large shift."""
        return self.change_set.too_small

    @property
    def notices(self) -> tuple[str, ...]:
        return self.change_set.notices

    def to_dict(self) -> dict[str, Any]:
        """Return the changes as they stand in a JSON file."""
        return self.change_set.to_dict()

    def save(self, path: PathLike) -> None:
        """Write the changes as JSON."""
        write_json(self.to_dict(), self._destination(path, [".json"]))

    def plot(self, *columns: Names, ax: Any = None) -> "Figure":
        """Draw some columns, or those that changed, in the earlier rows and in the new."""
        from hedgerow.plots.words import plot_changes

        return plot_changes(self.change_set, column_names(columns), ax)

    def report(self, path: PathLike, *, title: str | None = None) -> None:
        """Write one offline HTML file that shows what changed."""
        from hedgerow.report.page import write_changes_page

        target = self._destination(path, [".html"])
        write_changes_page(self.change_set, target, title or "What changed")

    def lines(self, most: int | None = None) -> Iterator[str]:
        return change_text.change_lines(self.change_set)

    def _repr_html_(self) -> str:
        from hedgerow.report.notebook import changes_html

        return changes_html(self.change_set)
