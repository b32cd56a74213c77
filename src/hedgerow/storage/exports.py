"""Rules and itemsets as files for other programs."""

import io
import json
from pathlib import Path

import polars as pl

from hedgerow.model.rules import RuleSet
from hedgerow.storage.files import replacing

TABLE_SUFFIXES = (".csv", ".parquet")
RULE_SUFFIXES = (".csv", ".json", ".parquet", ".xlsx")
_AT_ONCE = 20_000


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
    with replacing(path) as file:
        if path.suffix.lower() == ".parquet":
            buffer = io.BytesIO()  # so that a full disk is Python's OSError
            frame.write_parquet(buffer)
            file.write(buffer.getbuffer())
        else:
            # A spreadsheet would run text that starts like a formula.
            text = pl.col(pl.String).exclude("id").str.replace(r"^([=+\-@\t\r])", "'$1")
            for start in range(0, max(frame.height, 1), _AT_ONCE):
                rows = frame.slice(start, _AT_ONCE).with_columns(text)
                file.write(rows.write_csv(include_header=not start).encode())


def _write_json(rules: RuleSet, path: Path) -> None:
    """Write one rule a line, a few at a time, so that millions need little memory."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    head = encode(rules.header() | {"rules": []}).removesuffix("]}")
    with replacing(path) as file:
        file.write(head.encode())
        for start in range(0, len(rules), _AT_ONCE):
            lines = map(encode, rules.take(slice(start, start + _AT_ONCE)).records())
            file.write(((",\n" if start else "\n") + ",\n".join(lines)).encode())
        file.write(b"\n]}\n")
