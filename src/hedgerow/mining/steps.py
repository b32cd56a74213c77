"""Whether two columns rise and fall together from one row to the next.

Two series that merely drift do not, so this shows a tie however few runs of rows there are.
"""

from dataclasses import dataclass

import numpy as np

from hedgerow.jit import summing_kernel
from hedgerow.model.measures import ratio

GROUPS, SHORTEST_RUN, LONGEST_RUN = 256, 4, 64
"""Neighbouring steps are related, so they are summed in runs. Runs are dealt out to so many
groups, whose sums are taken to be independent."""


@dataclass
class Steps:
    """For some comparisons, the products of the changes in a word and in an outcome."""

    run: int
    start: int
    """The number of the first row in the whole table."""
    rows: int
    sums: np.ndarray
    """Comparisons by groups."""
    ends: np.ndarray
    """The first row and the last, by comparisons, by the word, the outcome and their context."""

    @classmethod
    def none(cls, comparisons: int, start: int, table_rows: int) -> "Steps":
        run = int(np.clip(2 * table_rows // GROUPS, SHORTEST_RUN, LONGEST_RUN))
        ends = np.zeros((2, comparisons, 3), np.float32)
        return cls(run, start, 0, np.zeros((comparisons, GROUPS)), ends)

    def add(self, strips: np.ndarray, comparisons: np.ndarray) -> None:
        """Add the next rows. A comparison is a word, an outcome, and then their context."""
        _add_steps(strips, comparisons, self.run, self.start, self.rows, self.sums, self.ends)
        self.rows += strips.shape[1]

    def __iadd__(self, later: "Steps") -> "Steps":
        if later.rows:
            before, after = self.ends[1], later.ends[0]
            across = (after - before)[:, :2].prod(axis=1) * before[:, 2] * after[:, 2]
            self.sums += later.sums
            self.sums[:, later.start // self.run % GROUPS] += across * bool(later.start % self.run)
            self.ends[1] = later.ends[1]
        return self

    def log_p(self) -> np.ndarray:
        """Bound the chance that both would rise and fall together so often (Hoeffding 1963)."""
        total, squares = self.sums.sum(axis=1), (self.sums**2).sum(axis=1)
        return -ratio(np.maximum(total, 0) ** 2, 2 * squares, 0.0)


@summing_kernel
def _add_steps(
    strips: np.ndarray,
    comparisons: np.ndarray,
    run: int,
    start: int,
    done: int,
    sums: np.ndarray,
    ends: np.ndarray,
) -> None:
    rows, offset = strips.shape[1], start + done
    sides = np.empty((3, rows + 1), np.float32)  # after the row before them
    word, outcome, context = sides[0], sides[1], sides[2]
    for at in range(len(comparisons)):
        for row in range(rows):
            word[row + 1] = strips[comparisons[at, 0], row]
            outcome[row + 1] = strips[comparisons[at, 1], row]
            context[row + 1] = 1
        for k in range(2, comparisons.shape[1]):
            for row in range(rows if comparisons[at, k] >= 0 else 0):
                context[row + 1] *= strips[comparisons[at, k], row]
        for side in range(3):
            sides[side, 0], ends[1, at, side] = ends[1, at, side], sides[side, rows]
            if not done:
                ends[0, at, side] = sides[side, 1]

        # No step leads into the first row of a run.
        for first in range(-(offset % run), rows, run):
            steps = np.float32(0)
            for row in range(np.uint64(max(first + 1, 0)), np.uint64(min(first + run, rows))):
                after = row + np.uint64(1)
                both = (word[after] - word[row]) * (outcome[after] - outcome[row])
                steps += context[after] * context[row] * both
            sums[at, (offset + first) // run % GROUPS] += steps
