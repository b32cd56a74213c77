"""The kernels that find, on each column, the best factor to multiply a rule by.

A factor is judged by the loss that its rule would save if all weights were fitted again: its
product with the residuals, squared, over what is left of its norm once the other rules are
projected out (orthogonal least squares; Chen, Billings and Luo 1989). All of these are sums over
cells, so one sweep down the rows serves every factor.
"""

from functools import partial
from math import log
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hedgerow.jit import inner_kernel, kernel, summing_kernel
from hedgerow.mining.boxes import MOST_IN_SET, MOST_OUTSIDE

RAMPS, STEPS, CYCLE, SETS = range(4)
"""Kinds of grid: numbers, ordered categories, a part of the calendar, and other categories."""
UP, DOWN, ARC, SET, ALL_BUT, GAP = range(6)
"""Modes of factor."""
# A row of `columns`. The usual cell is left out of the rows' entries, and found by subtraction.
KIND, FIRST_CELL, SIZE, KNOTS, OTHERS, MOST_RAMPS, USUAL_CELL = range(7)
# What a rule leaves open on a column.
CLOSED, ONLY_UP, ONLY_DOWN, OPEN = range(4)
VECTOR = 8
"""A row's figures are padded to a multiple of this. They are its residuals, its place in a basis
of the other rules, and last its curvature."""
TRIES_A_COLUMN = 5
"""A column's ramps are so alike that they count as this many separate tries."""
ROUNDING = 1e-4
"""The share of a norm that may be an error of summing in 32 bits."""
PER_NAME = 0.97
"""Each further category in a set must add this much, or sets would list whatever happens to fit."""


class Terms(NamedTuple):
    """How factors are judged."""

    outputs: int
    ridge: float
    noise: float
    """What one parameter saves by chance."""
    rising: bool
    """Whether a rule must raise the first output."""


_inner = partial(inner_kernel, fastmath=True)


@intrinsic
def _add_scaled(typing: Any, out: Any, to: Any, source: Any, at: Any, factor: Any) -> Any:
    """Add `VECTOR` of the flat cells of `source` from `at` on, times a factor, to `out`'s."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        kind = ir.VectorType(ir.FloatType(), VECTOR)

        def cells(array: int) -> ir.Value:
            data = context.make_array(signature.args[array])(context, builder, values[array]).data
            return builder.bitcast(builder.gep(data, [values[array + 1]]), kind.as_pointer())

        first = builder.insert_element(kind(ir.Undefined), values[4], ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), VECTOR)(None))
        scaled = builder.fmul(builder.load(cells(2), align=4), spread, flags=["contract"])
        total = builder.fadd(builder.load(cells(0), align=4), scaled, flags=["contract"])
        builder.store(total, cells(0), align=4)

    return types.void(out, types.intp, source, types.intp, types.float32), generate


@kernel
def sum_by_cell(
    starts: np.ndarray,
    cells: np.ndarray,
    ways: np.ndarray,
    figures: np.ndarray,
    degrees: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Sum the rows' figures, times a rule's degrees, by cell: plain, and times the way to the next.

    A row's entries in `cells` and `ways` begin at `starts[row]`. The last cell gets every row.
    `squares` gets the curvature times the degree squared: plain, times the way, and its square.
    """
    width, every = figures.shape[1], len(sums) - 1
    sums[:], squares[:] = 0, 0
    covered, count = np.empty(len(degrees) + 1, np.uint32), np.uint64(0)
    for row in range(len(degrees)):
        covered[count] = row
        count += np.uint64(degrees[row] > 0)
    for row in covered[:count]:
        degree, own = degrees[row], np.int64(row) * width
        square = degree * degree * figures[row, width - 1]
        squares[every, 0] += square
        for at in range(0, width, VECTOR):
            _add_scaled(sums, 2 * width * every + at, figures, own + at, degree)  # type: ignore[call-arg]
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            cell, way = np.uint64(cells[entry]), ways[entry]
            first = 2 * width * np.int64(cell)
            for at in range(0, width, VECTOR):
                _add_scaled(sums, first + at, figures, own + at, degree)  # type: ignore[call-arg]
                _add_scaled(sums, first + width + at, figures, own + at, degree * way)
            squares[cell, 0] += square
            squares[cell, 1] += square * way
            squares[cell, 2] += square * way * way


@summing_kernel
def best_factors(
    columns: np.ndarray,
    knots: np.ndarray,
    openings: np.ndarray,
    taken: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    terms: Terms,
    gains: np.ndarray,
    choices: np.ndarray,
) -> None:
    """Write each column's best gain, and its choice: a mode, some places, and then -1.

    `taken` holds the ramps in use, as a column and two knots. A new ramp may overlap none of them.
    `openings` says what the rule leaves open on each column, and where its own ramp there starts.
    """
    width, most = sums.shape[2], columns[:, SIZE].max()
    at_cells, hinges = np.empty((most, width)), np.empty((most + 1, width))
    norms, scratch = np.empty((3, most)), np.empty((3, max(width, most)))
    for column in range(len(columns)):
        grid, best = columns[column], gains[column : column + 1]
        best[0] = 0
        opening, own_ramp = openings[0, column], openings[1, column]
        if opening == CLOSED:
            continue
        _gather(grid, sums, squares, at_cells, norms)
        choice, count = choices[column], grid[KNOTS]
        if grid[KIND] == RAMPS or grid[KIND] == STEPS:
            own = knots[grid[FIRST_CELL] : grid[FIRST_CELL] + count]
            _try_ramps(
                column, grid, own, opening, own_ramp, taken, at_cells, norms, hinges, scratch,
                terms, best, choice,
            )  # fmt: skip
        elif grid[KIND] == CYCLE:
            _try_arcs(count, at_cells, norms[0], scratch[0, :width], terms, best, choice)
        else:
            _try_sets(grid, at_cells, norms[0], scratch, terms, best, choice)
        for cell in range(count, grid[SIZE] if opening == OPEN else 0):
            gain = _gain(at_cells[cell], norms[0, cell], terms)
            if gain > best[0] and cell != grid[SIZE] - 2:
                _keep(best, choice, gain, GAP if cell == grid[SIZE] - 1 else SET, cell, -1)


@_inner
def _gather(
    grid: np.ndarray, sums: np.ndarray, squares: np.ndarray, at_cells: np.ndarray, norms: np.ndarray
) -> None:
    """Share each row's figures between its two knots, and list the moments of its curvature."""
    first, usual, last = grid[FIRST_CELL], grid[USUAL_CELL], sums.shape[2] - 1
    for cell in range(grid[SIZE]):
        for at in range(last + 1):
            at_cells[cell, at] = sums[first + cell, 0, at]
    for at in range(last + 1):
        rest = np.float64(sums[-1, 0, at])
        for cell in range(grid[SIZE]):
            rest -= sums[first + cell, 0, at]
        at_cells[usual, at] += rest
    rest = np.float64(squares[-1, 0])
    for cell in range(grid[SIZE]):
        for power in range(3):
            norms[power, cell] = squares[first + cell, power]
        at_cells[cell, last], rest = 0, rest - norms[0, cell]
    norms[0, usual] += max(rest, 0)
    for cell in range(grid[KNOTS] - 1):
        for at in range(last):
            at_cells[cell, at] -= sums[first + cell, 1, at]
            at_cells[cell + 1, at] += sums[first + cell, 1, at]


@_inner
def _products(one: np.ndarray, other: np.ndarray, outputs: int) -> tuple[float, float]:
    """Multiply two sums of figures: their residuals, and their places in the basis."""
    of_residuals = of_all = 0.0
    for at in range(outputs):
        of_residuals += one[at] * other[at]
    for at in range(len(one)):
        of_all += one[at] * other[at]
    return of_residuals, of_all - of_residuals


@_inner
def _ratio(saved: float, projected: float, norm: float, ridge: float) -> float:
    """The floor keeps rounding from making a gain of a rule that the others already make up."""
    return saved / (max(norm - projected, ROUNDING * abs(norm)) + ridge)


@_inner
def _gain(figures: np.ndarray, norm: float, terms: Terms) -> float:
    saved, projected = _products(figures, figures, terms.outputs)
    return 0.0 if terms.rising and figures[0] < 0 else _ratio(saved, projected, norm, terms.ridge)


@_inner
def _keep(best: np.ndarray, choice: np.ndarray, gain: float, mode: int, a: int, b: int) -> None:
    for at in range(len(choice)):
        choice[at] = -1
    best[0], choice[0], choice[1], choice[2] = gain, mode, a, b


@_inner
def _try_ramps(
    column: int,
    grid: np.ndarray,
    knots: np.ndarray,
    opening: int,
    own_ramp: int,
    taken: np.ndarray,
    at_cells: np.ndarray,
    norms: np.ndarray,
    hinges: np.ndarray,
    scratch: np.ndarray,
    terms: Terms,
    best: np.ndarray,
    choice: np.ndarray,
) -> None:
    # A ramp up is the difference of two hinges, and a ramp down is the total less that.
    count, width, outputs, ridge = len(knots), at_cells.shape[1], terms.outputs, terms.ridge
    total, whole, in_use = scratch[0, :width], norms[0, count - 1], 0
    for ramp in range(len(taken)):
        in_use += taken[ramp, 0] == column
    for at in range(width):
        hinges[count - 1, at], total[at] = 0, at_cells[count - 1, at]
    for cell in range(count - 2, -1, -1):
        whole += norms[0, cell]
        for at in range(width):
            hinges[cell, at] = hinges[cell + 1, at] + (knots[cell + 1] - knots[cell]) * total[at]
            total[at] += at_cells[cell, at]
    total_saved, total_projected = _products(total, total, outputs)
    for cell in range(count):
        scratch[1, cell], scratch[2, cell] = _products(hinges[cell], total, outputs)

    before = 0.0
    for start in range(count - 1):
        # A ramp in use may be used again. A new one must end before the next in use begins.
        only, limit = -1, start + 1 if grid[KIND] == STEPS else count - 1
        for ramp in range(len(taken)):
            if taken[ramp, 0] == column and taken[ramp, 1] == start:
                only = taken[ramp, 2]
            elif taken[ramp, 0] == column and taken[ramp, 2] > start:
                limit = min(limit, taken[ramp, 1])
        if start == own_ramp or (only < 0 and in_use >= grid[MOST_RAMPS]):
            limit = start
        elif only >= 0:
            limit = only
        inside = first = second = 0.0  # the curvature's moments about the start, along the ramp
        for end in range(start + 1, limit + 1):
            cell = end - 1
            x, step = knots[cell] - knots[start], knots[end] - knots[cell]
            inside += norms[0, cell]
            first += x * norms[0, cell] + step * norms[1, cell]
            second += x * x * norms[0, cell] + 2 * x * step * norms[1, cell]
            second += step * step * norms[2, cell]
            if only >= 0 and end != only:
                continue
            scale, saved, projected = 1 / (x + step), 0.0, 0.0
            for at in range(outputs):
                saved += (hinges[start, at] - hinges[end, at]) ** 2
            for at in range(np.uint64(width)):
                projected += (hinges[start, at] - hinges[end, at]) ** 2
            saved, projected = saved * scale**2, (projected - saved) * scale**2
            rising = second * scale**2
            gain = _ratio(saved, projected, rising + whole - before - inside, ridge)
            above = (hinges[start, 0] - hinges[end, 0]) * scale
            if gain > best[0] and opening != ONLY_DOWN and (above > 0 or not terms.rising):
                _keep(best, choice, gain, UP, start, end)
            saved += total_saved - 2 * scale * (scratch[1, start] - scratch[1, end])
            projected += total_projected - 2 * scale * (scratch[2, start] - scratch[2, end])
            gain = _ratio(saved, projected, before + inside - 2 * first * scale + rising, ridge)
            if gain > best[0] and opening != ONLY_UP and (total[0] > above or not terms.rising):
                _keep(best, choice, gain, DOWN, start, end)
        before += norms[0, start]


@_inner
def _try_arcs(
    count: int,
    at_cells: np.ndarray,
    norms: np.ndarray,
    total: np.ndarray,
    terms: Terms,
    best: np.ndarray,
    choice: np.ndarray,
) -> None:
    for first in range(count):
        norm = 0.0
        for at in range(len(total)):
            total[at] = 0
        for step in range(count - 1 if norms[first] > 0 else 0):
            last = (first + step) % count
            norm += norms[last]
            for at in range(len(total)):
                total[at] += at_cells[last, at]
            gain = _gain(total, norm, terms)
            if gain > best[0]:
                _keep(best, choice, gain, ARC, first, last)


@_inner
def _try_sets(
    grid: np.ndarray,
    at_cells: np.ndarray,
    norms: np.ndarray,
    scratch: np.ndarray,
    terms: Terms,
    best: np.ndarray,
    choice: np.ndarray,
) -> None:
    """Let a set grow by the category that gains most, and likewise the set that is ruled out.

    The best of very many sets gains much by chance, which is taken off.
    """
    count, width = grid[KNOTS], at_cells.shape[1]
    total, trial, chosen = scratch[0, :width], scratch[1, :width], scratch[2]
    for mode in (SET, ALL_BUT):
        sign, norm, sets = 1 if mode == SET else -1, 0.0, 1.0
        for at in range(width):
            total[at] = 0
        for cell in range(0 if mode == SET else grid[SIZE] - 1):
            norm += norms[cell]
            for at in range(width):
                total[at] += at_cells[cell, at]
        most = min(MOST_IN_SET, count - 1) if mode == SET else min(MOST_OUTSIDE, (count - 1) // 2)
        for size in range(most):
            top, top_gain = -1, 0.0
            for cell in range(count):
                is_free = norms[cell] > 0
                for earlier in range(size):
                    is_free = is_free and chosen[earlier] != cell
                for at in range(width):
                    trial[at] = total[at] + sign * at_cells[cell, at]
                gain = _gain(trial, norm + sign * norms[cell], terms)
                if is_free and gain > top_gain:
                    top, top_gain = cell, gain
            if top < 0:
                break
            chosen[size], norm = top, norm + sign * norms[top]
            for at in range(width):
                total[at] += sign * at_cells[top, at]
            sets *= (count - size) / (size + 1)
            top_gain *= PER_NAME ** (size if mode == SET else size + 1)
            top_gain -= terms.noise * 2 * log(max(sets / TRIES_A_COLUMN, 1))
            if top_gain > best[0]:
                _keep(best, choice, top_gain, mode, -1, -1)
                for at in range(size + 1):
                    choice[1 + at] = chosen[at]
