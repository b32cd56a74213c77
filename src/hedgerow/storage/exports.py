"""Rules and itemsets as files for other programs."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory

import polars as pl

from hedgerow.model.rules import RuleSet
from hedgerow.storage.files import replacing

TABLE_SUFFIXES = (".csv", ".parquet")
RULE_SUFFIXES = (".csv", ".json", ".parquet", ".sql", ".xlsx")
_AT_ONCE = 20_000
"""Rows that are turned into text at a time: a few megabytes."""
_RECORDS_AT_ONCE = 500
"""More dicts would live long enough for Python to search all its objects for garbage."""
_FORMULA = r"^[=+\-@\t\r]"


def write_rules(rules: RuleSet, path: Path) -> None:
    """Write rules in the format that the file's name asks for."""
    if path.suffix.lower() == ".json":
        _write_json(rules, path)
    elif path.suffix.lower() == ".xlsx":
        from hedgerow.storage.workbook import write_workbook

        write_workbook(rules, path)
    else:
        write_table(rules.to_polars(), path)


def write_table(frame: pl.DataFrame, path: Path) -> None:
    write_frames([frame], path)


def write_frames(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write the slices of one table, holding one in memory at a time."""
    with replacing(path) as file:
        if path.suffix.lower() != ".parquet":
            file.writelines(text.encode() for text in as_csv(frames))
            return
        with TemporaryDirectory(prefix=".hedgerow-", dir=path.parent) as folder:
            parts = []
            for number, frame in enumerate(frames):
                part = Path(folder, f"{number}.arrow")
                frame.write_ipc(part)
                parts.append(pl.scan_ipc(part, glob=False))
            whole = Path(folder, "all")
            pl.concat(parts, how="vertical_relaxed").sink_parquet(whole)
            with whole.open("rb") as written:
                copyfileobj(written, file)


def as_csv(frames: Iterable[pl.DataFrame]) -> Iterator[str]:
    """Yield the slices of one table as pieces of CSV text."""
    is_first = True
    for frame in frames:
        safe = pl.DataFrame([_without_formulas(column) for column in frame])
        for start in range(0, max(frame.height, 1), _AT_ONCE):
            yield safe.slice(start, _AT_ONCE).write_csv(include_header=is_first)
            is_first = False


def _without_formulas(column: pl.Series) -> pl.Series:
    """A spreadsheet would run text that starts like a formula, so that gets a quote before it."""
    name = re.sub(_FORMULA, r"'\g<0>", column.name)
    if column.dtype == pl.String:
        column = column.alias("").str.replace(_FORMULA, "'$0")
    return column.alias(name)


def _write_json(rules: RuleSet, path: Path) -> None:
    """Write one rule a line, a few at a time, so that millions need little memory."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    head = encode(rules.header() | {"rules": []}).removesuffix("]}")
    with replacing(path) as file:
        file.write(head.encode())
        size = max(_RECORDS_AT_ONCE, len(rules.labels))  # each slice describes all the labels
        for start in range(0, len(rules), size):
            lines = map(encode, rules.take(slice(start, start + size)).records())
            file.write(b",\n" if start else b"\n")
            file.write(",\n".join(lines).encode())
        file.write(b"\n]}\n")
