"""Values to degrees: the one place where a trapezoid is evaluated."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hedgerow.jit import kernel, lean_kernel

ANY_VALUE = (-np.inf, -np.inf, np.inf, np.inf)
"""The trapezoid that is 1 wherever a cell is known."""
SIDE, TILE_ROWS = 8, 128
"""Degrees are worked out for a tile of items by rows, which is then turned in squares."""


def fill_degrees(
    values: np.ndarray, start: int, columns: np.ndarray, points: np.ndarray, out: np.ndarray
) -> None:
    """Set `out[r, i]` to the degree of `values[columns[i], start + r]` in trapezoid `points[i]`.

    NaN has degree 0. An item whose column is negative has degree 1 in every row. `out` is either
    the transpose of a contiguous array, or contiguous itself and float32.
    """
    if out.flags.f_contiguous:
        _fill_strips(values, start, columns, points, out.T)
    else:
        assert out.flags.c_contiguous and out.dtype == np.float32
        _fill_rows(values, start, columns, points, np.empty((SIDE, TILE_ROWS), np.float32), out)


def degrees_of(values: np.ndarray, points: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """Return the degrees (values by terms) of one column in some trapezoids."""
    out: np.ndarray = np.empty((len(points), len(values)), dtype)
    _fill_strips(np.array(values, float, ndmin=2), 0, np.zeros(len(points), np.int64), points, out)
    return np.ascontiguousarray(out.T)


@kernel
def degrees_in_runs(values: np.ndarray, ends: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the degrees of runs of values, each run in a trapezoid of its own."""
    degrees, column = np.empty(len(values), np.float32), np.zeros(1, np.int64)
    for run in range(len(ends)):
        start = ends[run - 1] if run else 0
        strip = degrees[start : ends[run]].reshape(1, -1)
        _fill_strips(values.reshape(1, -1), start, column, points[run : run + 1], strip)
    return degrees


@lean_kernel
def _fill_strips(
    values: np.ndarray, start: int, columns: np.ndarray, points: np.ndarray, strips: np.ndarray
) -> None:
    size = min(strips.shape[1], values.shape[1] - start)
    for item in range(len(columns)):
        cells, strip = values[max(columns[item], 0), start:], strips[item]
        a, b, c, d = points[item, 0], points[item, 1], points[item, 2], points[item, 3]
        rise, fall, always = 1 / (b - a), 1 / (d - c), columns[item] < 0
        for row in range(size):
            x = cells[row]
            rising = 1.0 if x >= b else (x - a) * rise
            degree = (d - x) * fall if x > c else rising
            strip[row] = 1.0 if always else degree if degree > 0 else 0.0


@lean_kernel
def _fill_rows(
    values: np.ndarray,
    start: int,
    columns: np.ndarray,
    points: np.ndarray,
    tile: np.ndarray,
    out: np.ndarray,
) -> None:
    width = out.shape[1]
    for first in range(0, len(out), TILE_ROWS):
        rows = min(TILE_ROWS, len(out) - first)
        for item in range(0, len(columns), SIDE):
            stop = min(item + SIDE, len(columns))
            _fill_strips(values, start + first, columns[item:stop], points[item:stop], tile)
            squared = rows - rows % SIDE if stop - item == SIDE else 0
            for row in range(0, squared, SIDE):
                _turn(tile, row, out, (first + row) * width + item, width)  # type: ignore[call-arg]
            for at in range(stop - item):
                for row in range(squared, rows):
                    out[first + row, item + at] = tile[at, row]


@intrinsic
def _turn(typing: Any, tile: Any, row: Any, out: Any, corner: Any, width: Any) -> Any:
    """Copy a square of the tile, from `row` on, to the flat place `corner` of `out`, transposed."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        def line(array: int, first: ir.Value, step: ir.Value, number: int) -> ir.Value:
            cells = context.make_array(signature.args[array])(context, builder, values[array]).data
            place = builder.add(first, builder.mul(step, step.type(number)))
            kind = ir.VectorType(ir.FloatType(), SIDE)
            return builder.bitcast(builder.gep(cells, [place]), kind.as_pointer())

        _, row, _, corner, width = values
        lines = [builder.load(line(0, row, row.type(TILE_ROWS), k), align=4) for k in range(SIDE)]
        # Three perfect shuffles of eight lines are a transposition.
        indexes, half = ir.VectorType(ir.IntType(32), SIDE), SIDE // 2
        masks = [indexes([at + k // 2 + SIDE * (k % 2) for k in range(SIDE)]) for at in (0, half)]
        for _ in range(3):
            pairs = zip(lines[:half], lines[half:], strict=True)
            lines = [builder.shuffle_vector(*pair, mask) for pair in pairs for mask in masks]
        for number, turned in enumerate(lines):
            builder.store(turned, line(2, corner, width, number), align=4)

    return types.void(tile, types.intp, out, types.intp, types.intp), generate
