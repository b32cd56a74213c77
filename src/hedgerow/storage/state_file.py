"""A tracker's state: one zip archive of JSON, NumPy arrays and an Arrow table."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.learning.fingerprint import Fingerprint
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.ledger import Entry, Ledger, Trace
from hedgerow.learning.survey import Sample, Survey
from hedgerow.learning.task import Settings
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.storage.files import replacing
from hedgerow.storage.words_file import parse_words

FORMAT = 1
_TOTALS = ("rows", "unusable", "weight", "squared_weight", "heaviest")


@dataclass(frozen=True)
class Choices:
    """What the user said of the data, which holds for every later batch."""

    missing: list[str] = field(default_factory=list)
    not_missing: list[str] = field(default_factory=list)
    decimal: str | None = None
    ignored: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=list)
    """If there are any, no other column ever comes into use."""
    keep_case: bool = False
    unit: str | None = None
    independent: bool = False

    def wants(self, column: str) -> bool:
        return column in self.only if self.only else column not in self.ignored


@dataclass(frozen=True)
class State:
    """Knowledge, and how later batches are to be taken."""

    knowledge: Knowledge
    half_life: float | None = None
    choices: Choices = field(default_factory=Choices)
    batches: tuple[str, ...] = ()
    """A fingerprint of each batch."""
    ledger: Ledger = field(default_factory=Ledger)

    @property
    def revision(self) -> str:
        """Text that every update changes."""
        return f"{self.knowledge.survey.rows} {self.batches[-1]}"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for a state file's lock. One thread may take it again; a killed process lets it go."""
    from filelock import FileLock

    # The lock file is empty, and whoever may update the state must be able to open it.
    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"), mode=0o666, is_singleton=True)
    try:
        lock.acquire()
    except OSError as error:
        raise HedgerowError(f"Cannot lock {path} for writing: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def write_state(state: State, path: Path) -> None:
    knowledge, survey = state.knowledge, state.knowledge.survey
    numeric = [column for column in survey.columns.values() if isinstance(column, Summary)]
    content: dict[str, Any] = {
        "format": FORMAT,
        "settings": _stated(knowledge.settings, "count", "by_size", "target_term"),
        "half_life": state.half_life,
        "choices": _stated(state.choices, "keep_case", "unit", "independent"),
        "batches": state.batches,
        "words": knowledge.words.to_dict(),
        "memory": knowledge.memory,
        "given": sorted(knowledge.given),
        "insisted": sorted(knowledge.insisted),
        "rows_unseen": knowledge.rows_unseen,
        "watched": knowledge.watched,
        "totals": {name: getattr(survey, name) for name in _TOTALS},
        "columns": {name: _describe(column) for name, column in survey.columns.items()},
    }
    if survey.inflation:
        content["totals"]["inflation"] = survey.inflation
    if state.ledger != _ledger_of(state.batches):
        content["ledger"] = [_describe_entry(entry) for entry in state.ledger.entries]
    arrays = {
        "values": np.concatenate([[], *(column.values for column in numeric)]),
        "counts": np.concatenate([[], *(column.counts for column in numeric)]),
        "keys": survey.sample.keys,
    }
    sample = survey.sample.frame.write_ipc(None, compat_level=pl.CompatLevel.oldest())
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("state.json", json.dumps(content, allow_nan=False))
        archive.writestr("sample.arrow", sample.getvalue())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def _describe(column: Summary | Tally) -> dict[str, Any]:
    if isinstance(column, Tally):
        return _stated(column, "cased", "order")
    sizes = {"known": column.known, "missing": column.missing, "distinct": column.distinct}
    return {"entries": len(column.values), **sizes}


def _stated(value: Any, *optional: str) -> dict[str, Any]:
    """Return a dataclass's fields, without the optional ones that are not set."""
    return {key: own for key, own in asdict(value).items() if own or key not in optional}


def _describe_entry(entry: Entry) -> dict[str, Any]:
    return {
        "origin": entry.origin,
        "stamp": entry.stamp,
        "fingerprint": str(entry.trace.fingerprint),
        "landmarks": list(entry.trace.landmarks.items()),
        "head": entry.head,
    }


def _parse_entry(entry: dict[str, Any]) -> Entry:
    trace = Trace(Fingerprint.parse(entry["fingerprint"]), dict(entry["landmarks"]))
    return Entry(trace, entry["origin"], entry["stamp"], entry["head"])


def _ledger_of(batches: tuple[str, ...]) -> Ledger:
    """Return the ledger of a state that has none, and so knows only each batch as a whole."""
    return Ledger(tuple(Entry(Trace(Fingerprint.parse(batch))) for batch in batches))


def read_state(path: Path) -> State:
    """Read a state file. Its checksums catch damage, and it is never changed here."""
    try:
        stored = path.read_bytes()
    except OSError as error:
        raise HedgerowError(
            f"Cannot read the state file {path}: {error.strerror}. "
            "`hedgerow learn TABLE --state FILE` makes one."
        ) from None
    try:
        with zipfile.ZipFile(io.BytesIO(stored)) as archive:
            content = json.loads(archive.read("state.json"))
            if content["format"] == FORMAT:
                return _parse(content, archive)
    except Exception as error:  # whatever the damage, the remedy is the same
        raise HedgerowError(
            f"{path} is damaged, or is not a hedgerow state file ({error}). It is left as it is: "
            "restore a copy, or start again with `hedgerow learn TABLE --state FILE`."
        ) from None
    raise HedgerowError(
        f"The state file {path} has format {content['format']!r}, and this hedgerow reads format "
        f"{FORMAT}. It is left as it is: upgrade hedgerow."
    )


def _parse(content: dict[str, Any], archive: zipfile.ZipFile) -> State:
    values, counts, keys = (
        np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
        for name in ("values", "counts", "keys")
    )
    columns: dict[str, Summary | Tally] = {}
    start = 0
    for name, column in content["columns"].items():
        if "entries" in column:
            span = slice(start, start := start + column.pop("entries"))
            columns[name] = Summary(values[span], counts[span], **column)
        else:
            columns[name] = Tally(**column)
    sample = Sample(pl.read_ipc(io.BytesIO(archive.read("sample.arrow"))), keys)
    words = parse_words(content["words"])
    knowledge = Knowledge(
        Settings(**content["settings"]),
        Survey(columns=columns, sample=sample, **content["totals"]),
        replace(
            words, summaries={name: columns[name] for name in words.columns if name in columns}
        ),
        content["memory"],
        frozenset(content["given"]),
        frozenset(content["insisted"]),
        content["rows_unseen"],
        [[(column, name) for column, name in rule] for rule in content["watched"]],
    )
    batches = tuple(content["batches"])
    ledger = _ledger_of(batches)
    if "ledger" in content:
        ledger = Ledger(tuple(map(_parse_entry, content["ledger"])))
    choices = Choices(**content["choices"])
    return State(knowledge.sealed(), content["half_life"], choices, batches, ledger)
