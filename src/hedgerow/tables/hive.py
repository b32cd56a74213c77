"""Folders named like year=2024, which stand for columns that their files leave out."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from hedgerow.tables.files import shown
from hedgerow.tables.parts import Part, Piece, RawRows, Wanted

Keys = Mapping[str, int | str | None]

_NULL = "__HIVE_DEFAULT_PARTITION__"
# Without leading zeros, which mark a code, and short enough for 64 bits.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


@dataclass(frozen=True)
class KeyedPiece:
    piece: Piece
    keys: Keys
    stored: str
    """A column of the file, to count its rows by when only keys are wanted."""

    def load(self, wanted: Wanted) -> RawRows:
        own = {name: dtype for name, dtype in wanted.items() if name not in self.keys}
        block = self.piece.load(own or {self.stored: pl.String})
        columns = block.frame.to_dict()
        for name, value in self.keys.items():
            dtype = pl.Int64 if isinstance(value, int) else pl.String
            columns[name] = pl.repeat(value, block.frame.height, dtype=dtype, eager=True)
        return replace(block, frame=pl.DataFrame({name: columns[name] for name in wanted}))


def keys_of(paths: Sequence[Path], given: Sequence[Path]) -> dict[Path, Keys]:
    """Return each file's keys. Those of a folder that holds all that was given do not count."""
    levels = zip(*(_steps(_folder_of(path)) for path in given), strict=False)
    above = list(takewhile(lambda steps: len(set(steps)) == 1, levels))
    written: dict[Path, dict[str, str | None]] = {}
    for path in paths:
        pairs = (shown(step).partition("=") for step in _steps(path.parent)[len(above) :])
        written[path] = {
            unquote(name).strip(): None if value in (_NULL, "") else unquote(value)
            for name, equals, value in pairs
            if equals and name.strip()
        }
    typed: dict[Path, dict[str, int | str | None]] = {path: {} for path in paths}
    for name in dict.fromkeys(name for keys in written.values() for name in keys):
        values = {path: keys.get(name) for path, keys in written.items()}
        whole = all(map(_WHOLE.fullmatch, filter(None, values.values())))
        for path, value in values.items():
            typed[path][name] = int(value) if value and whole else value
    return dict(typed)


def with_keys(part: Part, keys: Keys) -> Part:
    """Add the keys that the part has no column for. Text is judged, as in a text file."""
    keys = {name: value for name, value in keys.items() if name not in part.columns}
    if not keys or not part.columns:
        return part
    texts = {name: [value] for name, value in keys.items() if isinstance(value, str)}
    types = {
        name: pl.Null() if value is None else pl.Int64()
        for name, value in keys.items()
        if name not in texts
    }
    return replace(
        part,
        columns=[*part.columns, *keys],
        sample=part.sample | texts,
        types={**part.types, **types},
        mixed=part.mixed.union(texts),
        cut=lambda size: [KeyedPiece(piece, keys, part.columns[0]) for piece in part.cut(size)],
    )


def _folder_of(path: Path) -> Path:
    """Return a folder itself, or the nearest one above a file or a pattern."""
    return next(filter(Path.is_dir, (path, *path.parents)))


def _steps(folder: Path) -> tuple[str, ...]:
    return Path(os.path.abspath(folder)).parts  # noqa: PTH100, as a link keeps its own name.
