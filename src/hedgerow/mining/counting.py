"""The counting kernel: the sum over some rows of each itemset's degree.

An itemset is a prefix, a left item and a right item. A prefix is held as the list of rows where
its degree is not zero. One sweep down that list counts a tile of `LEFTS` left items by `LANES`
adjacent right items, with all of the tile's sums in vector registers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hedgerow.jit import kernel, summing_kernel

TNORMS = ("product", "minimum", "lukasiewicz")
PRODUCT, MINIMUM, LUKASIEWICZ = range(3)

LEFTS = 4
LANES = 16
"""A tile of 4 by 16 sums fills 8 of the 16 vector registers of AVX2."""
ALIGNMENT = 8
"""A tile's right items start at a multiple of this, so that no 256-bit load is split."""
RUN = 64
"""Rows summed in float32 before the sums move to float64. It holds the error under 1e-6."""
WIDE = 6 * LANES
"""Past this many right items, it pays to list the rows where some left item is not zero."""


@kernel
def conjoin(tnorm: int, a: Any, b: Any) -> Any:
    """Return the degree of "a and b"."""
    if tnorm == PRODUCT:
        return a * b
    if tnorm == MINIMUM:
        return a if a < b else b
    excess = a + b - np.float32(1)
    return excess if excess > 0 else np.float32(0)


@kernel
def conjoin_rows(tnorm: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the degree of "a and b" in each row."""
    both = np.empty_like(a)
    for row in range(len(a)):
        both[row] = conjoin(tnorm, a[row], b[row])
    return both


def _emit_conjoin(builder: ir.IRBuilder, tnorm: int, a: ir.Value, b: ir.Value) -> ir.Value:
    """`conjoin` on vectors."""
    if tnorm == PRODUCT:
        return builder.fmul(a, b, flags=["contract"])
    if tnorm == MINIMUM:
        return builder.select(builder.fcmp_ordered("<", a, b), a, b)
    excess, zero = builder.fadd(a, builder.fsub(b, a.type([1.0] * LANES))), a.type(None)
    return builder.select(builder.fcmp_ordered(">", excess, zero), excess, zero)


def _emit_sweep(builder: ir.IRBuilder, tnorm: int, weighted: bool, arguments: list[Any]) -> None:
    """Emit the loops of `_sweep` for one t-norm."""
    degrees, weights, starts, prefix, length, lefts, offset, sums = arguments
    singles, doubles = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.DoubleType(), LANES)
    index = length.type

    def at(array: ir.Value, position: ir.Value) -> ir.Value:
        return builder.load(builder.gep(array, [position]))

    def vector(array: ir.Value, position: ir.Value, kind: ir.Type) -> ir.Value:
        return builder.bitcast(builder.gep(array, [position]), kind.as_pointer())

    def spread(scalar: ir.Value) -> ir.Value:
        first = builder.insert_element(singles(ir.Undefined), scalar, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    left_columns = [builder.gep(degrees, [at(lefts, index(k))]) for k in range(LEFTS)]
    right_columns = builder.gep(degrees, [offset])
    totals = [vector(sums, index(k * LANES), doubles) for k in range(LEFTS)]
    running = [cgutils.alloca_once(builder, singles) for _ in range(LEFTS)]
    for total in totals:
        builder.store(doubles(None), total, align=8)
    with cgutils.for_range_slice(builder, index(0), length, index(RUN)) as (first, _):
        stop = builder.add(first, index(RUN))
        stop = builder.select(builder.icmp_signed("<", stop, length), stop, length)
        for partial in running:
            builder.store(singles(None), partial)
        with cgutils.for_range_slice(builder, first, stop, index(1)) as (listed, _):
            start = builder.zext(at(starts, listed), index)
            rights = builder.load(vector(right_columns, start, singles), align=4)
            rights = _emit_conjoin(builder, tnorm, rights, spread(at(prefix, listed)))
            for column, partial in zip(left_columns, running, strict=True):
                degree = _emit_conjoin(builder, tnorm, spread(at(column, start)), rights)
                if weighted:
                    degree = _emit_conjoin(builder, PRODUCT, degree, spread(at(weights, start)))
                builder.store(
                    builder.fadd(builder.load(partial), degree, flags=["contract"]), partial
                )
        for partial, total in zip(running, totals, strict=True):
            widened = builder.fpext(builder.load(partial), doubles)
            builder.store(builder.fadd(builder.load(total, align=8), widened), total, align=8)


@intrinsic
def _sweep(
    typing: Any,
    variant: Any,
    degrees: Any,
    weights: Any,
    starts: Any,
    prefix: Any,
    length: Any,
    lefts: Any,
    offset: Any,
    sums: Any,
) -> Any:
    """Set `sums[k, j]` to the count of prefix, `lefts[k]` and `offset + j` over listed rows."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        chosen, *arguments = (
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        )
        for option in range(2 * len(TNORMS)):
            with builder.if_then(builder.icmp_signed("==", chosen, chosen.type(option))):
                _emit_sweep(builder, option // 2, bool(option % 2), arguments)

    whole = types.intp
    return types.void(whole, degrees, weights, starts, prefix, whole, lefts, whole, sums), generate


@kernel
def add_counts(
    degrees: np.ndarray, weight_item: int, itemsets: np.ndarray, tnorm: int, counts: np.ndarray
) -> None:
    """Add each itemset's count over the rows of `degrees` to `counts`.

    `itemsets` is sorted and at least two items wide. `degrees` is float32, rows by a multiple of
    `ALIGNMENT` items, and at least `LANES` wide. Rows are weighted by `weight_item`, unless that
    is negative.
    """
    n_rows, width = degrees.shape
    depth = itemsets.shape[1] - 2
    flat = degrees.ravel()
    weights, variant = flat[max(weight_item, 0) :], 2 * tnorm + (1 if weight_item >= 0 else 0)
    # One list for each length of prefix, and a spare: where each row starts, and its degree.
    starts = np.empty((depth + 2, n_rows), np.uint32)
    prefix = np.empty((depth + 2, n_rows), np.float32)
    lengths = np.empty(depth + 2, np.int64)
    lefts, nexts, ends = (
        np.empty(LEFTS, np.int64),
        np.empty(LEFTS, np.int64),
        np.empty(LEFTS, np.int64),
    )
    sums = np.empty((LEFTS, LANES), np.float64)
    lengths[0] = n_rows
    for row in range(n_rows):
        starts[0, row], prefix[0, row] = row * width, 1

    at = shared = 0
    while at < len(itemsets):
        for level in range(shared, depth):
            column, kept = flat[itemsets[at, level] :], np.uint64(0)
            for listed in range(lengths[level]):
                start = starts[level, listed]
                degree = conjoin(tnorm, prefix[level, listed], column[start])
                starts[level + 1, kept], prefix[level + 1, kept] = start, degree
                kept += np.uint64(degree > 0)
            lengths[level + 1] = kept

        # Take up to LEFTS runs of itemsets that share this prefix, each with one left item.
        shared, reach = depth, 0
        for k in range(LEFTS):
            nexts[k], lefts[k] = at, itemsets[at, depth] if shared == depth else lefts[0]
            while shared == depth and itemsets[at, depth] == lefts[k]:
                at += 1
                shared = 0 if at < len(itemsets) else -1
                while 0 <= shared < depth and itemsets[at, shared] == itemsets[at - 1, shared]:
                    shared += 1
            ends[k] = at
            reach = max(reach, ends[k] - nexts[k])

        level = depth
        if reach > WIDE:
            level, kept = depth + 1, np.uint64(0)
            for listed in range(lengths[depth]):
                start, any_left = starts[depth, listed], np.float32(0)
                for k in range(LEFTS):
                    any_left += flat[start + np.uint64(lefts[k])]
                starts[level, kept], prefix[level, kept] = start, prefix[depth, listed]
                kept += np.uint64(any_left > 0)
            lengths[level] = kept

        while True:
            lowest = width
            for k in range(LEFTS):
                if nexts[k] < ends[k]:
                    lowest = min(lowest, itemsets[nexts[k], depth + 1])
            if lowest == width:
                break
            offset = min(lowest - lowest % ALIGNMENT, width - LANES)
            _sweep(  # type: ignore[call-arg]
                variant,
                flat,
                weights,
                starts[level],
                prefix[level],
                lengths[level],
                lefts,
                offset,
                sums,
            )
            for k in range(LEFTS):
                while nexts[k] < ends[k] and itemsets[nexts[k], depth + 1] < offset + LANES:
                    counts[nexts[k]] += sums[k, itemsets[nexts[k], depth + 1] - offset]
                    nexts[k] += 1


@summing_kernel
def add_strip_counts(
    strips: np.ndarray, weights: np.ndarray, itemsets: np.ndarray, tnorm: int, counts: np.ndarray
) -> None:
    """Add the counts of a few itemsets over degrees that are items by rows. Negative items pad."""
    joined = np.empty(len(weights), np.float32)
    for at in range(len(itemsets)):
        first = strips[itemsets[at, 0]]
        for row in range(len(joined)):
            joined[row] = first[row]
        for k in range(1, itemsets.shape[1]):
            strip = strips[itemsets[at, k]]
            for row in range(len(joined) if itemsets[at, k] >= 0 else 0):
                joined[row] = conjoin(tnorm, joined[row], strip[row])
        total = 0.0
        for row in range(len(joined)):
            total += joined[row] * weights[row]
        counts[at] += total
