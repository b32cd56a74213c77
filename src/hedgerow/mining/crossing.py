"""The kernel that counts joint tables, with work only for the words that a row has.

Lanes come in *groups*, such as the words of one column, of which a row has one or two. A *stem* is
some groups, and a *cell* of it is one lane from each. A row adds all of its degrees at once, as
vectors, to the few cells that it falls in.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hedgerow.jit import inner_kernel, kernel
from hedgerow.mining.blocks import Block, Shapes

VECTOR = 8
"""Counts are float64, of which so many fill a cache line."""


def whole_vectors(lanes: Any) -> Any:
    return -(-lanes // VECTOR) * VECTOR


class Crossing(NamedTuple):
    """A request for the count of each cell of some stems with each of a range of lanes."""

    shapes: Shapes
    first_lanes: np.ndarray
    """Where each group's lanes start, and then where the last one's end."""
    stems: np.ndarray
    """Rows of groups, sorted."""
    starts: np.ndarray
    """The first lane that each stem is counted with, a multiple of `VECTOR`."""

    @property
    def spans(self) -> np.ndarray:
        """How many counts each stem has for a cell."""
        return whole_vectors(len(self.shapes)) - self.starts

    @property
    def offsets(self) -> np.ndarray:
        """Where each stem's counts start, and then how many there are."""
        cells = np.diff(self.first_lanes)[self.stems].prod(axis=1)
        return np.append(0, np.cumsum(cells * self.spans))

    def counts_in(self, block: Block) -> np.ndarray:
        """Return the counts: by stem, then by cell with the last group fastest, then by lane."""
        offsets, spans, start = self.offsets, self.spans, 0
        raw = np.zeros(offsets[-1] + VECTOR)
        counts = raw[-raw.ctypes.data % 64 // 8 :][: offsets[-1]]
        groups, stems = np.unique(self.stems, return_inverse=True)
        bounds = np.column_stack([self.first_lanes[groups], self.first_lanes[groups + 1]])
        stems = np.column_stack([stems.reshape(self.stems.shape), self.starts, spans, offsets[:-1]])
        weights = np.ones(block.rows) if block.weights is None else block.weights
        for degrees in block.chunks(self.shapes):
            present = _present(degrees, bounds)
            depths = np.diff(present.first_layers)[stems[:, :-3]]
            room = len(degrees) * int(depths.prod(axis=1).max()) + 1
            places = np.empty((2, depths.shape[1] + 1, room), np.uint32)
            own = np.empty(places.shape[1:])
            own[0, : len(degrees)] = weights[start : start + len(degrees)]
            _add_rows(degrees, bounds, *present, stems, places[0], places[1], own, counts)
            start += len(degrees)
        return counts


class _Present(NamedTuple):
    """Each group's lanes that are not 0. Its k-th layer has each row's k-th, or a degree of 0."""

    first_layers: np.ndarray
    words: np.ndarray
    degrees: np.ndarray


def _present(degrees: np.ndarray, bounds: np.ndarray) -> _Present:
    layers = np.diff(bounds).sum() + 1, len(degrees)
    found = _Present(
        np.zeros(len(bounds) + 1, np.int64),
        np.empty(layers, np.uint32),
        np.empty(layers, np.float32),
    )
    _list_present(degrees, bounds, np.empty(len(degrees), np.uint32), *found)
    return found


@kernel
def _list_present(
    degrees: np.ndarray,
    bounds: np.ndarray,
    nexts: np.ndarray,
    first_layers: np.ndarray,
    words: np.ndarray,
    found: np.ndarray,
) -> None:
    for group in range(len(bounds)):
        first, lanes = first_layers[group], degrees[:, bounds[group, 0] : bounds[group, 1]]
        last = np.uint64(first + 1)
        for row in range(len(degrees)):
            layer = np.uint64(first)
            for word in range(lanes.shape[1]):
                words[layer, row], found[layer, row] = word, lanes[row, word]
                layer += np.uint64(lanes[row, word] > 0)
            nexts[row], last = layer, max(last, layer)
        for later in range(np.uint64(first), last):
            for row in range(len(degrees)):
                found[later, row] = found[later, row] if later < nexts[row] else 0
        first_layers[group + 1] = last


@kernel
def _add_rows(
    degrees: np.ndarray,
    bounds: np.ndarray,
    first_layers: np.ndarray,
    words: np.ndarray,
    found: np.ndarray,
    stems: np.ndarray,
    rows: np.ndarray,
    cells: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count each of `stems`: its groups, and then its first lane, its span and its offset.

    Row k of `rows`, `cells` and `weights` lists the rows in the cells of a stem's first k groups.
    """
    length = stems.shape[1] - 3
    sizes = np.empty(length + 1, np.int64)
    sizes[0] = len(degrees)
    for row in range(len(degrees)):
        rows[0, row], cells[0, row] = row, 0
    for at in range(len(stems)):
        shared = 0
        while at and shared < length and stems[at, shared] == stems[at - 1, shared]:
            shared += 1
        for k in range(shared, length):
            group = stems[at, k]
            layers = slice(first_layers[group], first_layers[group + 1])
            width = bounds[group, 1] - bounds[group, 0]
            sizes[k + 1] = _split(
                words[layers], found[layers], width, sizes[k], rows[k:], cells[k:], weights[k:]
            )
        start, span, offset = stems[at, length], stems[at, length + 1], stems[at, length + 2]
        for listed in range(sizes[length]):
            source, target = rows[length, listed], offset + cells[length, listed] * span
            _add_scaled(degrees[source, start:], weights[length, listed], span, counts[target:])  # type: ignore[call-arg]


@inner_kernel
def _split(
    words: np.ndarray,
    degrees: np.ndarray,
    width: int,
    size: int,
    rows: np.ndarray,
    cells: np.ndarray,
    weights: np.ndarray,
) -> int:
    """Share out the rows of list 0 among one more group's words into list 1, and say how many."""
    kept = np.uint64(0)
    for layer in range(len(words)):
        for listed in range(size):
            row = rows[0, listed]
            rows[1, kept], cells[1, kept] = row, cells[0, listed] * width + words[layer, row]
            weights[1, kept] = weights[0, listed] * degrees[layer, row]
            kept += np.uint64(degrees[layer, row] > 0)
    return int(kept)


@intrinsic
def _add_scaled(typing: Any, degrees: Any, weight: Any, span: Any, counts: Any) -> Any:
    """`counts[:span] += weight * degrees[:span]`. Numba's own loop is slow to start and to end."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        def vector(array: int, lane: ir.Value, kind: ir.Type) -> ir.Value:
            cells = context.make_array(signature.args[array])(context, builder, values[array]).data
            return builder.bitcast(builder.gep(cells, [lane]), kind.as_pointer())

        _, weight, span, _ = values
        singles, doubles = (ir.VectorType(own, VECTOR) for own in (ir.FloatType(), ir.DoubleType()))
        first = builder.insert_element(doubles(ir.Undefined), weight, ir.IntType(32)(0))
        weights = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), VECTOR)(None))
        with cgutils.for_range_slice(builder, span.type(0), span, span.type(VECTOR)) as (lane, _):
            own = builder.fpext(builder.load(vector(0, lane, singles), align=4), doubles)
            total, scaled = vector(3, lane, doubles), builder.fmul(own, weights, flags=["contract"])
            added = builder.fadd(builder.load(total, align=8), scaled, flags=["contract"])
            builder.store(added, total, align=8)

    assert degrees.layout == counts.layout == "C"
    return types.void(degrees, types.float64, types.intp, counts), generate
