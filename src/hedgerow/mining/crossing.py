"""The kernel that counts joint tables, with work only for the words that a row has.

Lanes come in *groups*, such as the words of one column, of which a row has one or two. A *stem* is
some groups, and a *cell* of it is one lane from each. A row adds all of its degrees at once, as
vectors, to the few cells that it falls in.
"""

from typing import NamedTuple

import numpy as np

from hedgerow.arithmetic import add_scaled, aligned, whole_vectors
from hedgerow.jit import inner_kernel, lean_kernel
from hedgerow.mining.blocks import Block, Shapes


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
        counts = aligned((offsets[-1],), float, np.zeros)
        groups, stems = np.unique(self.stems, return_inverse=True)
        stems = np.column_stack([stems.reshape(self.stems.shape), self.starts, spans, offsets[:-1]])
        widths = np.diff(self.first_lanes)
        in_stems = self.shapes.take(np.repeat(np.isin(range(len(widths)), groups), widths))
        weights = np.ones(block.rows) if block.weights is None else block.weights
        for degrees in block.chunks(self.shapes):
            strips = np.empty((len(in_stems), len(degrees)), np.float32)
            block.fill(in_stems, start, strips.T)
            present = _Present.of(strips, widths[groups])
            depths = np.diff(present.first_layers)[stems[:, :-3]]
            lists = _Lists.of(weights[start : start + len(degrees)], depths)
            _add_rows(degrees, *present, stems, *lists, counts)
            start += len(degrees)
        return counts


class _Present(NamedTuple):
    """Each group's lanes that are not 0. Its k-th layer has each row's k-th, or a degree of 0."""

    widths: np.ndarray
    first_layers: np.ndarray
    words: np.ndarray
    degrees: np.ndarray

    @classmethod
    def of(cls, strips: np.ndarray, widths: np.ndarray) -> "_Present":
        words, first_layers = np.empty(strips.shape, np.int32), np.zeros(len(widths) + 1, np.int64)
        present = cls(widths, first_layers, words, np.empty_like(strips))
        _list_present(strips, *present)
        return present


class _Lists(NamedTuple):
    """List k has the rows in the cells of a stem's first k groups. A row can be in several."""

    sizes: np.ndarray
    rows: np.ndarray
    cells: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray, depths: np.ndarray) -> "_Lists":
        """Fill list 0, and leave room for stems whose groups have so many layers."""
        size = len(weights)
        shape = depths.shape[1] + 1, size * int(depths.prod(axis=1).max()) + 1
        rows, cells = np.empty((2, *shape), np.uint32)
        lists = cls(np.full(shape[0], size), rows, cells, np.empty(shape))
        rows[0, :size], cells[0, :size], lists.weights[0, :size] = np.arange(size), 0, weights
        return lists


@lean_kernel
def _list_present(
    strips: np.ndarray,
    widths: np.ndarray,
    first_layers: np.ndarray,
    words: np.ndarray,
    degrees: np.ndarray,
) -> None:
    """Move the degrees out of `strips`, which are left with none."""
    layer = first = 0
    for group in range(len(widths)):
        more = np.int32(1)
        while more:
            own, found, more = words[layer], degrees[layer], np.int32(0)
            for row in range(len(found)):
                found[row] = 0
            for word in range(widths[group]):
                strip = strips[first + word]
                for row in range(len(found)):
                    degree, is_free = strip[row], found[row] == 0
                    own[row] = np.int32(word) if is_free else own[row]
                    found[row] = degree if is_free else found[row]
                    strip[row] = left = np.float32(0) if is_free else degree
                    more = np.int32(more | np.int32(left > 0))
            layer += 1
        first_layers[group + 1], first = layer, first + widths[group]


@lean_kernel
def _add_rows(
    degrees: np.ndarray,
    widths: np.ndarray,
    first_layers: np.ndarray,
    words: np.ndarray,
    found: np.ndarray,
    stems: np.ndarray,
    sizes: np.ndarray,
    rows: np.ndarray,
    cells: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count each of `stems`: its groups, and then its first lane, its span and its offset."""
    length = stems.shape[1] - 3
    for at in range(len(stems)):
        shared = 0
        while at and shared < length and stems[at, shared] == stems[at - 1, shared]:
            shared += 1
        for k in range(shared, length):
            group = stems[at, k]
            layers = slice(first_layers[group], first_layers[group + 1])
            width = widths[group]
            sizes[k + 1] = _split(
                words[layers], found[layers], width, sizes[k], rows[k:], cells[k:], weights[k:]
            )
        start, span, offset = stems[at, length], stems[at, length + 1], stems[at, length + 2]
        sources, targets, scales = rows[length], cells[length], weights[length]
        for listed in range(np.uint64(sizes[length])):
            source = start + sources[listed] * degrees.shape[1]
            target = offset + targets[listed] * span
            add_scaled(degrees, source, scales[listed], span, counts, target)  # type: ignore[call-arg]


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
    kept, step = np.uint64(0), np.uint32(width)
    rows_0, cells_0, weights_0 = rows[0], cells[0], weights[0]
    rows_1, cells_1, weights_1 = rows[1], cells[1], weights[1]
    for layer in range(len(words)):
        own_words, own_degrees = words[layer], degrees[layer]
        for listed in range(np.uint64(size)):
            row = rows_0[listed]
            degree, cell = own_degrees[row], cells_0[listed] * step + own_words[row]
            rows_1[kept], cells_1[kept], weights_1[kept] = row, cell, weights_0[listed] * degree
            kept += np.uint64(degree > 0)
    return int(kept)
