"""The counting kernel: the sum over some rows of each itemset's degree.

Degrees come as strips: an item's degrees in consecutive rows. An itemset is a prefix, a left item
and a right item. One sweep along the strips counts several itemsets that differ only in their right
items, a vector of rows at a time. Itemsets with the same first item are counted together. Where
that item is often absent, their strips are first cut down to the rows that have it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hedgerow.arithmetic import MINIMUM, PRODUCT, TNORMS, conjoin
from hedgerow.jit import inner_kernel, kernel, summing_kernel

RIGHTS, LANES = 6, 16
"""A sweep's 6 by 16 sums fill 12 of the 16 vector registers of AVX2."""
STEP = 2 * LANES
"""A strip's length is a multiple of this, since a sweep may take two vectors a step."""
PIECE = 33 * STEP
"""Rows summed in float32 before the sums move to float64, which holds the error under 1e-6. An odd
number of steps keeps strips from competing for the same sets of the cache."""
COPY_COST = 12
"""Copying one degree costs about as much as counting this many."""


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
    one, zero = a.type([1.0] * a.type.count), a.type(None)
    excess = builder.fadd(a, builder.fsub(b, one))
    return builder.select(builder.fcmp_ordered(">", excess, zero), excess, zero)


def _emit_total(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
    """Add up a vector's lanes, half onto half."""
    while (half := vector.type.count // 2) > 0:
        places = ir.VectorType(ir.IntType(32), half)
        low, high = (places(list(range(first, first + half))) for first in (0, half))
        vector = builder.fadd(*(builder.shuffle_vector(vector, vector, p) for p in (low, high)))
    return builder.fpext(builder.extract_element(vector, ir.IntType(32)(0)), ir.DoubleType())


def _emit_sweep(
    builder: ir.IRBuilder, tnorm: int, weighted: bool, count: int, arguments: list[Any]
) -> None:
    """Emit the loop of `_sweep` for one t-norm and number of right items."""
    prefix, degrees, stride, weights, rows, itemsets, length, counts = arguments
    index = rows.type
    # With few sums, each addition would wait for the one before it.
    vector = ir.VectorType(ir.FloatType(), STEP if 2 * count <= RIGHTS else LANES)

    def strip(itemset: int, from_end: int) -> ir.Value:
        place = builder.sub(builder.mul(length, index(itemset + 1)), index(from_end))
        item = builder.sext(builder.load(builder.gep(itemsets, [place])), index)
        return builder.gep(degrees, [builder.mul(item, stride)])

    def load(array: ir.Value, row: ir.Value) -> ir.Value:
        cells = builder.bitcast(builder.gep(array, [row]), vector.as_pointer())
        return builder.load(cells, align=4)

    left, rights = strip(0, 2), [strip(itemset, 1) for itemset in range(count)]
    sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rights]
    with cgutils.for_range_slice(builder, index(0), rows, index(vector.count)) as (row, _):
        shared = _emit_conjoin(builder, tnorm, load(left, row), load(prefix, row))
        for right, running in zip(rights, sums, strict=True):
            degree = _emit_conjoin(builder, tnorm, load(right, row), shared)
            if weighted:
                degree = _emit_conjoin(builder, PRODUCT, degree, load(weights, row))
            builder.store(builder.fadd(builder.load(running), degree, flags=["contract"]), running)
    for k, running in enumerate(sums):
        total = builder.gep(counts, [index(k)])
        added = builder.fadd(builder.load(total), _emit_total(builder, builder.load(running)))
        builder.store(added, total)


@intrinsic
def _sweep(
    typing: Any,
    variant: Any,
    prefix: Any,
    degrees: Any,
    stride: Any,
    weights: Any,
    rows: Any,
    itemsets: Any,
    length: Any,
    counts: Any,
) -> Any:
    """Add the counts of the first few itemsets, whose items but the last two give `prefix`.

    Item `i`'s strip starts at `degrees[i * stride]`. `variant` gives the t-norm, whether rows are
    weighted, and how many itemsets there are.
    """
    assert itemsets.layout == counts.layout == "C"

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        chosen, *arguments = (
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        )
        done = builder.append_basic_block()
        switch = builder.switch(chosen, done)
        options = np.ndindex(len(TNORMS), 2, RIGHTS)
        for option, (tnorm, weighted, more) in enumerate(options):
            switch.add_case(option, block := builder.append_basic_block())
            builder.position_at_end(block)
            _emit_sweep(builder, tnorm, bool(weighted), 1 + more, arguments)
            builder.branch(done)
        builder.position_at_end(done)

    whole = types.intp
    given = whole, prefix, degrees, whole, weights, whole, itemsets, whole, counts
    return types.void(*given), generate


@kernel
def shared_lengths(itemsets: np.ndarray) -> np.ndarray:
    """Return how many first items each itemset shares with the one before it, and then 0."""
    shared = np.zeros(len(itemsets) + 1, np.uint8)
    for at in range(1, len(itemsets)):
        same = True
        for k in range(itemsets.shape[1] - 1):
            same &= itemsets[at, k] == itemsets[at - 1, k]
            shared[at] += same
    return shared


@kernel
def add_counts(
    strips: np.ndarray,
    weighted: bool,
    itemsets: np.ndarray,
    shared: np.ndarray,
    tnorm: int,
    spare: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Add each itemset's count over some strips to `counts`.

    `itemsets` is sorted and at least two items wide. If `weighted`, the last strip holds the rows'
    weights. `spare` has a row of `PIECE` for each strip, and for each length of prefix from 0.
    """
    n_strips, n_rows = strips.shape
    picked, prefixes = spare[:n_strips], spare[n_strips:]
    present, needed = np.empty(n_rows, np.uint32), np.empty(n_strips, np.bool_)
    start = 0
    while start < len(itemsets):
        stop = _group_end(itemsets, shared, start, needed)
        needed[-1] |= weighted
        group, first = slice(start, stop), strips[itemsets[start, 0]]
        given = weighted, itemsets[group], shared[start:], tnorm, prefixes, counts[group]
        kept = copies = 0
        for row in range(n_rows):
            kept += first[row] > 0
        for item in range(n_strips):
            copies += needed[item]
        if (COPY_COST * copies + stop - start) * kept >= (stop - start) * n_rows:
            for row in range(0, n_rows, PIECE):
                _count_group(strips, row, min(PIECE, n_rows - row), *given)
        elif kept:
            _list_present(first, present)
            for row in range(0, kept, PIECE):
                rows = _pick(strips, needed, present[row : min(row + PIECE, kept)], picked)
                _count_group(picked, 0, rows, *given)
        start = stop


@inner_kernel
def _group_end(itemsets: np.ndarray, shared: np.ndarray, start: int, needed: np.ndarray) -> int:
    """Find where the itemsets with one first item end, and mark the items that they hold."""
    for item in range(len(needed)):
        needed[item] = False
    at = start
    while at == start or shared[at]:
        for item in itemsets[at]:
            needed[np.uint64(item)] = True
        at += 1
    return at


@inner_kernel
def _list_present(strip: np.ndarray, rows: np.ndarray) -> None:
    kept = np.uint64(0)
    for row in range(len(strip)):
        rows[kept] = row
        kept += np.uint64(strip[row] > 0)


@inner_kernel
def _pick(strips: np.ndarray, needed: np.ndarray, rows: np.ndarray, picked: np.ndarray) -> int:
    """Copy some rows of the needed strips, and return their number once padded."""
    padded = -(-len(rows) // STEP) * STEP
    for item in range(len(strips)):
        if needed[item]:
            strip, copy = strips[item], picked[item]
            for at in range(len(rows)):
                copy[at] = strip[rows[at]]
            for at in range(np.uint64(len(rows)), np.uint64(padded)):
                copy[at] = 0
    return padded


@inner_kernel
def _count_group(
    strips: np.ndarray,
    first_row: int,
    rows: int,
    weighted: bool,
    itemsets: np.ndarray,
    shared: np.ndarray,
    tnorm: int,
    prefixes: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count itemsets over some rows. `prefixes[k]` joins the first k items of the one in hand."""
    length, depth = itemsets.shape[1], itemsets.shape[1] - 2
    degrees, stride, weights = strips[0, first_row:], strips.shape[1], strips[-1, first_row:]
    for row in range(rows):
        prefixes[0, row] = 1
    at = 0
    while at < len(itemsets):
        for k in range(shared[at], depth):
            strip = strips[itemsets[at, k], first_row:]
            shorter, longer = prefixes[k], prefixes[k + 1]
            for row in range(rows):
                longer[row] = conjoin(tnorm, shorter[row], strip[row])
        count = 1
        while count < RIGHTS and shared[at + count] > depth:
            count += 1
        variant, prefix = (2 * tnorm + weighted) * RIGHTS + count - 1, prefixes[depth]
        _sweep(variant, prefix, degrees, stride, weights, rows, itemsets[at:], length, counts[at:])  # type: ignore[call-arg]
        at += count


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
