"""Piles of whole baskets, and the temporary files that hold them when memory is short.

The lines of a basket may lie anywhere in a table. They are brought together as in the Grace hash
join: each goes to the file that the hash of its key names, and each file then fits in memory.
"""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hedgerow.model.cells import as_text
from hedgerow.tables.files import File, Scratch, reading

LINE_BYTES = 200
"""Memory allowed for a line while it is sorted or counted. Keys in no order need the most."""
LEAST_LINES = 200_000
"""Holding fewer would save little beside Python's own memory, and make very many files."""
PILE_LINES = 1_000_000
"""A larger pile counts no faster, and leaves room for fewer threads."""
_NAME = "the baskets"


@dataclass(frozen=True)
class Runs:
    """Lines in the table's order. Each run of them belongs to one basket."""

    keys: pl.DataFrame
    """A row for each run, or no columns if each run is a basket."""
    sizes: np.ndarray
    codes: np.ndarray
    """Each line's spelling of its item, or -1 for none."""
    amounts: np.ndarray
    """Empty if the table gives no quantities."""

    @classmethod
    def joined(cls, parts: Sequence["Runs"]) -> "Runs":
        if len(parts) == 1:
            return parts[0]
        return cls(
            pl.concat([part.keys for part in parts], how="vertical_relaxed"),
            np.concatenate([part.sizes for part in parts]),
            np.concatenate([part.codes for part in parts]),
            np.concatenate([part.amounts for part in parts]),
        )

    def by_key(self, count: int) -> Iterator[tuple[int, "Runs"]]:
        """Share the runs among so many numbers, so that equal keys get the same one."""
        # As text, because two files may store one key in different types.
        texts = pl.DataFrame([as_text(cells.alias(str(at))) for at, cells in enumerate(self.keys)])
        numbers = (texts.hash_rows() % count).to_numpy()
        order = np.argsort(numbers, kind="stable")
        firsts = np.cumsum(self.sizes) - self.sizes
        for start, stop in pairwise([0, *np.cumsum(np.bincount(numbers.astype(int)))]):
            if start == stop:
                continue
            runs = order[start:stop]
            sizes = self.sizes[runs]
            lines = np.arange(sizes.sum()) + np.repeat(firsts[runs] - sizes.cumsum() + sizes, sizes)
            amounts = self.amounts[lines] if len(self.amounts) else self.amounts
            yield int(numbers[runs[0]]), Runs(self.keys[runs], sizes, self.codes[lines], amounts)


@dataclass(frozen=True)
class Pile:
    """Some whole baskets, by item: each item's lines lie from its start to the next one's."""

    span: slice
    """The numbers of these baskets among all, in order of first appearance within the pile."""
    starts: np.ndarray
    baskets: np.ndarray
    """Each line's basket, rising for each item."""
    amounts: np.ndarray | None
    """Each line's quantity, above 0, if the table gives any."""
    keys: pl.DataFrame
    """What the table calls each basket. It has no columns if each row is one."""

    def load(self) -> "Pile":
        return self

    def bounds(self, places: np.ndarray) -> np.ndarray:
        """Return where the lines of some items start and stop. The item at -1 has none."""
        return np.column_stack([self.starts[places], self.starts[places + (places >= 0)]])


@dataclass(frozen=True)
class StoredPile:
    """A pile in a temporary file."""

    file: File

    def load(self) -> Pile:
        with self.file.unchanged():
            (pile,) = _unpickled(self.file.path)
        return pile


class Sorter:
    """Takes a table's lines, and gives them back in groups of whole baskets that fit in memory."""

    def __init__(self, working_bytes: int | None, scratch: Scratch) -> None:
        """Without `working_bytes`, all lines stay in memory."""
        self._scratch = scratch
        self._most: int | None = None  # lines in memory
        if working_bytes is not None:
            self._most = max(working_bytes // LINE_BYTES, LEAST_LINES)
        self._held: list[Runs] = []
        self._lines = 0  # that are held
        self._hashes = 0  # settled when the lines first outgrow memory
        self._paths: dict[int, Path] = {}

    @property
    def is_on_disk(self) -> bool:
        return bool(self._paths)

    @property
    def piles_at_once(self) -> int:
        """How many piles fit in memory together."""
        return max((self._most or 0) // PILE_LINES, 2)

    def add(self, runs: Runs, share: float) -> None:
        """Take the next lines, with which a `share` of the table has been read."""
        self._held.append(runs)
        self._lines += len(runs.codes)
        if self._most is None:
            return
        pile_lines = self._most // self.piles_at_once
        if self._lines > self._most and not self.is_on_disk:
            self._hashes = ceil(self._lines / share / pile_lines)
        if self._hashes and (self._lines >= pile_lines or share == 1):
            self._spill(pile_lines)

    def codes(self) -> Iterator[np.ndarray]:
        """Give the codes of all lines, in no order."""
        yield from (runs.codes for runs in self._held)
        for path in self._paths.values():
            yield from (runs.codes for runs in _unpickled(path))

    def groups(self) -> Iterator[Runs]:
        """Give each group once, and let go of it. Baskets without keys keep their order."""
        if not self.is_on_disk:
            self._held = [Runs.joined(self._held)]
            yield self._held.pop()
        for _, path in sorted(self._paths.items()):
            yield Runs.joined(_unpickled(path))
            path.unlink()

    def keep(self, pile: Pile) -> Pile | StoredPile:
        """Put a pile where its lines were."""
        if not self.is_on_disk:
            return pile
        return StoredPile(self._scratch.keep_bytes([pickle.dumps(pile)], _NAME))

    def _spill(self, pile_lines: int) -> None:
        while self._held:
            taken = [self._held.pop(0)]
            while self._held and sum(len(runs.codes) for runs in taken) < pile_lines:
                taken.append(self._held.pop(0))
            runs = Runs.joined(taken)
            parts = runs.by_key(self._hashes) if runs.keys.width else [(len(self._paths), runs)]
            for number, part in parts:
                with (
                    self._scratch.new_path(_NAME) as unused,
                    self._paths.setdefault(number, unused).open("ab") as stream,
                ):
                    pickle.dump(part, stream)
        self._lines = 0


def _unpickled(path: Path) -> list[Any]:
    """Read back all that this run has written to a file in its private folder."""
    found = []
    with reading(f"a temporary copy of {_NAME}"), path.open("rb") as stream:
        while stream.peek(1):
            found.append(pickle.load(stream))
    return found
