"""Whether two columns rise and fall together from one row to the next.

Two series that merely drift do not, so this shows a tie however few runs of rows there are.
"""

from dataclasses import dataclass

import numpy as np

from hedgerow.arithmetic import multiply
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
    context, steps = np.empty(rows, np.float32), np.empty(rows, np.float32)
    for at in range(len(comparisons)):
        word, outcome = strips[comparisons[at, 0]], strips[comparisons[at, 1]]
        for row in range(rows):
            context[row] = 1
        multiply(context, strips, comparisons[at, 2:])
        last = ends[1, at]
        steps[0] = context[0] * last[2] * (word[0] - last[0]) * (outcome[0] - last[1])
        for row in range(rows - 1):
            both = (word[row + 1] - word[row]) * (outcome[row + 1] - outcome[row])
            steps[row + 1] = context[row + 1] * context[row] * both
        last[0], last[1], last[2] = word[-1], outcome[-1], context[-1]
        if not done:
            ends[0, at, 0], ends[0, at, 1], ends[0, at, 2] = word[0], outcome[0], context[0]

        for first in range(-(offset % run), rows, run):
            own, total = steps[max(first, 0) : first + run], np.float32(0)
            if first >= 0:  # no step leads into the first row of a run
                own[0] = 0
            for row in range(len(own)):
                total += own[row]
            sums[at, (offset + first) // run % GROUPS] += total
