"""The degrees of any conditions, each as a strip of consecutive rows.

Chunks suit the counting of many itemsets at once. Strips suit sums for a few chosen rules.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from hedgerow.jit import summing_kernel
from hedgerow.mining.blocks import CHUNK_BYTES, Block, Shapes
from hedgerow.mining.encoding import EVERY_ROW, Lane, Mix, shapes_of
from hedgerow.mining.items import ALWAYS
from hedgerow.model.conditions import Condition

WEIGHTS = -2
"""The strip of the rows' weights. The last one, `ALWAYS`, is 1 in every row."""
STRIP_ROWS = 512
"""At least, however many strips there are, so that each loop over one repays its start."""


class Roster:
    """Conditions, numbered as they are first met."""

    def __init__(self, mixes: Iterable[Mix]):
        self.number = {mix: at for at, mix in enumerate(dict.fromkeys(mixes))}
        self.labels: tuple[Condition, ...] = tuple(mix.condition for mix in self.number)
        gapped = dict.fromkeys(mix.known for mix in self.number if mix.known != EVERY_ROW)
        place = {lane: len(self.number) + at for at, lane in enumerate(gapped)}
        owners = [*(mix.known for mix in self.number), *gapped, EVERY_ROW, EVERY_ROW]
        self.known = np.array([place.get(lane, ALWAYS) for lane in owners], np.int32)
        """For each strip, the one that is 1 where it can be judged."""

        lanes: dict[Lane, int] = {}
        sums = [*(mix.lanes for mix in self.number), *([(lane, 1.0)] for lane in gapped)]
        terms = [
            (strip, lanes.setdefault(lane, len(lanes)), factor)
            for strip, own in enumerate(sums)
            for lane, factor in own
        ]
        self.strips = Strips(shapes_of(list(lanes)), np.array(terms), len(owners))

    def numbered(self, sides: Iterable[Iterable[Mix]], width: int) -> np.ndarray:
        """Return a row of numbers for each group of conditions, padded with `ALWAYS`."""
        rows = ([self.number[mix] for mix in side] for side in sides)
        return np.array([row + [ALWAYS] * (width - len(row)) for row in rows], np.int32)


@dataclass(frozen=True)
class Strips:
    """What a worker needs to make them: lanes, and rows of a strip, a lane and its factor."""

    shapes: Shapes
    terms: np.ndarray
    count: int

    def of(self, block: Block) -> Iterator[np.ndarray]:
        """Yield strips by rows, a cache-sized stretch of the block at a time."""
        size = max(STRIP_ROWS, CHUNK_BYTES // (4 * self.count))
        for start in range(0, block.rows, size):
            rows = min(size, block.rows - start)
            lanes = np.empty((len(self.shapes), rows), np.float32)
            block.fill(self.shapes, start, lanes.T)
            strips = np.zeros((self.count, rows), np.float32)
            _add_terms(lanes, self.terms, strips)
            strips[WEIGHTS] = 1 if block.weights is None else block.weights[start : start + rows]
            strips[ALWAYS] = 1
            yield strips


@summing_kernel
def _add_terms(lanes: np.ndarray, terms: np.ndarray, strips: np.ndarray) -> None:
    for at in range(len(terms)):
        strip, lane = strips[int(terms[at, 0])], lanes[int(terms[at, 1])]
        factor = np.float32(terms[at, 2])
        for row in range(len(strip)):
            strip[row] += factor * lane[row]
