"""What an experiment gives: tables to print and save, and figures to save."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from hedgerow.errors import HedgerowError
from hedgerow.report.text import Heading, table_lines
from hedgerow.storage.exports import write_table
from hedgerow.storage.files import destination, replacing


@dataclass(frozen=True)
class PaperTable:
    """Measurements, one a row, and their layout for reading."""

    title: str
    note: str
    frame: pl.DataFrame
    shown: pl.DataFrame


@dataclass(frozen=True)
class Results:
    """Tables and figures by the stems of their files."""

    tables: dict[str, PaperTable]
    figures: dict[str, Figure]

    def lines(self) -> Iterator[str]:
        for table in self.tables.values():
            yield from (Heading(table.title), table.note, *table_lines(table.shown), "")

    def save(self, folder: Path, prefix: str, inputs: tuple[Path, ...]) -> None:
        for stem, table in self.tables.items():
            write_table(table.frame, destination(folder / f"{prefix}-{stem}.csv", inputs))
        for stem, figure in self.figures.items():
            picture = io.BytesIO()
            figure.savefig(picture, format="png", dpi=100)
            with replacing(destination(folder / f"{prefix}-{stem}.png", inputs)) as file:
                file.write(picture.getbuffer())


def folder_at(path: str) -> Path:
    """Make the folder for the results, before any work is done."""
    folder = Path(path).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HedgerowError(
            f"Cannot make the folder {folder}: {error.strerror}. Name another with --out."
        ) from None
    return folder


def spread(frame: pl.DataFrame, rows: list[str], across: str, cell: str) -> pl.DataFrame:
    """Lay measurements out as the papers do. `cell` is a format over the frame's columns."""
    laid: dict[tuple[str, ...], dict[str, str]] = {}
    for record in frame.iter_rows(named=True):
        key = tuple(str(record[name]) for name in rows)
        shown = {name: "-" if value is None else value for name, value in record.items()}
        # The blank keeps a user's column called "method" apart from the heading of the rows.
        heading = f" {record[across]}"
        laid.setdefault(key, dict(zip(rows, key, strict=True)))[heading] = cell.format(**shown)
    return pl.DataFrame(list(laid.values()))
