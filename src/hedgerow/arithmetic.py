"""Arithmetic on degrees, which kernels in several files share.

Numba's cache does not notice a change here. Delete the `__pycache__` folders after one.
"""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hedgerow.jit import inner_kernel

TNORMS = ("product", "minimum", "lukasiewicz")
PRODUCT, MINIMUM, LUKASIEWICZ = range(3)
VECTOR = 8
"""Sums are float64, of which so many fill a cache line."""


def whole_vectors(lanes: Any) -> Any:
    return -(-lanes // VECTOR) * VECTOR


def aligned(shape: tuple[int, ...], dtype: type, make: Callable[..., np.ndarray]) -> np.ndarray:
    """Make an array, as `np.empty` or `np.zeros` would, that starts on a cache line.

    No load or store of a vector is then split.
    """
    size, width = prod(shape), np.dtype(dtype).itemsize
    raw = make(size + 64 // width, dtype)
    return raw[-raw.ctypes.data % 64 // width :][:size].reshape(shape)


@inner_kernel
def conjoin(tnorm: int, a: Any, b: Any) -> Any:
    """Return the degree of "a and b"."""
    if tnorm == PRODUCT:
        return a * b
    if tnorm == MINIMUM:
        return a if a < b else b
    excess = a + b - np.float32(1)
    return excess if excess > 0 else np.float32(0)


@inner_kernel
def multiply(out: np.ndarray, strips: np.ndarray, places: np.ndarray) -> None:
    """Multiply `out` by each of some strips. A negative place only pads the list."""
    for at in range(len(places)):
        strip = strips[places[at]]
        for row in range(len(out) if places[at] >= 0 else 0):
            out[row] *= strip[row]


@intrinsic
def add_scaled(
    typing: Any, degrees: Any, source: Any, weight: Any, span: Any, counts: Any, target: Any
) -> Any:
    """Add `span` degrees, times a weight, to as many counts. `source` and `target` are flat places.

    Numba's own loop, and its slices, are slow to start and to end.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        def vector(array: int, lane: ir.Value, kind: ir.Type) -> ir.Value:
            cells = context.make_array(signature.args[array])(context, builder, values[array]).data
            return builder.bitcast(
                builder.gep(cells, [builder.add(values[array + 1], lane)]), kind.as_pointer()
            )

        weight, span = values[2:4]
        singles, doubles = (ir.VectorType(own, VECTOR) for own in (ir.FloatType(), ir.DoubleType()))
        first = builder.insert_element(doubles(ir.Undefined), weight, ir.IntType(32)(0))
        weights = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), VECTOR)(None))
        with cgutils.for_range_slice(builder, span.type(0), span, span.type(VECTOR)) as (lane, _):
            own = builder.fpext(builder.load(vector(0, lane, singles), align=4), doubles)
            total, scaled = vector(4, lane, doubles), builder.fmul(own, weights, flags=["contract"])
            added = builder.fadd(builder.load(total, align=8), scaled, flags=["contract"])
            builder.store(added, total, align=8)

    assert degrees.layout == counts.layout == "C"
    return types.void(degrees, types.intp, types.float64, types.intp, counts, types.intp), generate
