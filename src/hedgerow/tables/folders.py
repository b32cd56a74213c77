"""Which files the user's paths, folders and patterns stand for. No file counts twice."""

import glob
import hashlib
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hedgerow.errors import HedgerowError, unknown
from hedgerow.tables import columnar
from hedgerow.tables.files import File, reading, shown
from hedgerow.tables.hive import Keys
from hedgerow.tables.parts import listed
from hedgerow.tables.text import COMPRESSED_SUFFIXES, content

_PARQUET_SUFFIXES = {".parquet", ".pq"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".dat", ".data", ".arff", ".jsonl", ".ndjson"}
_TABLE_SUFFIXES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", *_PARQUET_SUFFIXES}
# A folder's tables are its files of the first of these kinds that it has. The later kinds are often
# the same rows saved for another program, or notes and settings.
_SUFFIXES = (
    _TABLE_SUFFIXES,
    {".arrow", ".feather", ".ipc"},
    {".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"},
    {".txt", ".json"},
)
# Tables whose folders keep deleted rows, by the log that says which files are live.
_LOGS = {"Delta Lake": "_delta_log", "Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json"}
# How hedgerow's own files start: rules and itemsets as tables, then words and rules as JSON.
_OWN_START = re.compile(rb'id,if,then,support,|itemset,length,support\s|\{\s*"format": 1,\s')
_START_BYTES = 4096


def find_files(given: Sequence[Path], notices: list[str]) -> list[Path]:
    """Return the files that paths stand for, each once, by whichever path came first."""
    paths = [file for path in given for file in _expand(path, notices)]
    if len(paths) > 1:
        paths = _without_own_files(paths, notices)
    # Only files that were named one by one can still be from such a table.
    if len(paths) > 1 and (logged := _logged_table(paths)):
        notices.append(f"{logged}. Make sure that the files given are the live ones.")
    groups = _grouped(paths, Path.resolve)
    if repeats := [path for group in groups for path in group[1:]]:
        notices.append(f"Read {_names(repeats)} only once: the same file was given again.")
    return [group[0] for group in groups]


def without_copies(paths: Sequence[Path], keys: dict[Path, Keys], notices: list[str]) -> list[Path]:
    """Of files that hold the same bytes, packed or not, keep the one with the shortest name."""

    def start(path: Path) -> Hashable:
        return tuple(keys[path].items()), _digest(islice(content(File.at(path, shown(path))), 1))

    def whole(path: Path) -> Hashable:
        return _digest(content(File.at(path, shown(path))))

    copies: dict[Path, Path] = {}
    files = list(filter(Path.is_file, paths))  # A pipe can be read only once.
    for alike in _grouped(files, start):
        for same in _grouped(alike, whole):
            original = min(same, key=lambda path: len(path.name))
            copies |= {path: original for path in same if path != original}
    if copies:
        notices.append(
            f"Left out {_names(copies)}, with the same content as "
            f"{_names(dict.fromkeys(copies.values()))}. To count both, join them into one file."
        )
    return [path for path in paths if path not in copies]


def _expand(path: Path, notices: list[str]) -> list[Path]:
    with reading(shown(path)):
        if path.exists() and not path.is_dir():
            return [path]
        files = []
        for match in [path] if path.is_dir() else _matches(path):
            files += _folder(match, notices) if match.is_dir() else [match]
        if logged := _logged_table(files):
            raise HedgerowError(
                f"{logged}. Read it with a library for that format, such as polars.scan_delta or "
                "polars.scan_iceberg, and give the frame or save it as one Parquet file."
            )
    return list(dict.fromkeys(files))


def _matches(pattern: Path) -> list[Path]:
    """Expand a pattern, which Windows shells and Python callers leave to the program."""
    # The folders that exist are taken as they are written, brackets and all.
    root = next(parent for parent in pattern.parents if parent.is_dir())
    below = str(pattern.relative_to(root))
    if matches := glob.glob(below, root_dir=root, recursive=True):  # noqa: PTH207
        return sorted(root / match for match in matches)
    name = re.sub(r":[^:/\\]*@", ":***@", shown(pattern))  # It may be a mistyped database URL.
    if nearby := [shown(p) for p in pattern.parent.glob("*") if _suffix(p) in _TABLE_SUFFIXES]:
        raise unknown("file", name, sorted(nearby))
    raise HedgerowError(f"There is no file {name!r}. Check the path.")


def _folder(folder: Path, notices: list[str]) -> list[Path]:
    files = sorted(filter(Path.is_file, folder.rglob("*")))
    hidden = {path for path in files if any(map(_is_hidden, path.relative_to(folder).parts))}
    found = _without_own_files([path for path in files if path not in hidden], notices)
    for suffixes in _SUFFIXES:
        if tables := [path for path in found if _suffix(path) in suffixes]:
            break
    else:
        raise HedgerowError(f"There are no tables in the folder {shown(folder)}. Name the files.")
    # Markers and checksums are not worth a word, nor are the side files of Excel and macOS.
    hidden_tables = {
        path
        for path in hidden
        if _suffix(path) in suffixes and not path.name.startswith(("~$", "._"))
    }
    if others := sorted({*found, *hidden_tables} - set(tables)):
        names = listed(shown(path.relative_to(folder)) for path in others)
        notices.append(f"Left out {names} in {shown(folder)}. Name a file to read it.")
    return tables


def _is_hidden(name: str) -> bool:
    """Go by Spark's rule, under which _year=2024 is a partition, and add Excel's lock files."""
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)


def _logged_table(paths: Sequence[Path]) -> str | None:
    """Say so if some of the files belong to a table that keeps a log."""
    folders = {path.parent.resolve() for path in paths if _suffix(path) in _PARQUET_SUFFIXES}
    for folder in sorted(folders.union(*(folder.parents for folder in folders))):
        for kind, log in _LOGS.items():
            if glob.glob(log, root_dir=folder):  # noqa: PTH207
                return (
                    f"{shown(folder)} is a table in the {kind} format, "
                    "whose files also hold rows that were deleted or replaced"
                )
    return None


def _without_own_files(paths: list[Path], notices: list[str]) -> list[Path]:
    """Leave out the rules, itemsets and words that hedgerow wrote, unless there is nothing else."""
    own = set(filter(_is_own, paths))
    if not own or own == set(paths):
        return paths
    notices.append(f"Left out {_names(sorted(own))}, which hedgerow wrote.")
    return [path for path in paths if path not in own]


def _is_own(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".json", ".parquet", ".xlsx") or not path.is_file():
        return False
    file = File.at(path, shown(path))
    # A file that cannot be read gets its message when it is opened as a table.
    with suppress(HedgerowError, zipfile.BadZipFile, KeyError, OSError):
        if suffix == ".xlsx":
            with zipfile.ZipFile(path) as book, book.open("xl/workbook.xml") as index:
                sheets = re.findall(rb'<sheet name="([^"]*)"', index.read(_START_BYTES))
            return sheets in ([b"Rules", b"About"], [b"Rules", b"Words", b"About"])
        if suffix == ".parquet":
            return bool(_OWN_START.match(f"{','.join(columnar.parquet_columns(file))}\n".encode()))
        return bool(_OWN_START.match(file.read(0, _START_BYTES)))
    return False


def _grouped(paths: Sequence[Path], key: Callable[[Path], Hashable]) -> list[list[Path]]:
    if len(paths) == 1:  # Its key may be costly.
        return [list(paths)]
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return list(groups.values())


def _digest(chunks: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()


def _names(paths: Iterable[Path]) -> str:
    return listed(shown(path.name) for path in paths)


def _suffix(path: Path) -> str:
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSED_SUFFIXES else suffix
