"""The test of one condition: among the rows of the others, does it go with the conclusion?

It is Fisher's exact test, one-sided. Fuzzy degrees and weights are first turned into the
two-by-two table that has their correlation, their skewness and their effective number of rows
(Kish 1965). For crisp words without weights, that is their own table. The test always multiplies
degrees, since only the product gives independent columns a lift of 1.
"""

from math import lgamma
from typing import NamedTuple

import numpy as np

from hedgerow.arithmetic import multiply
from hedgerow.jit import summing_kernel
from hedgerow.model.conditions import PRESENT
from hedgerow.model.measures import ratio
from hedgerow.model.words import Partition

SHAPES_PER_LIMIT = 2.0
"""A word's limit may have been tuned on these rows, so it counts as this many limits searched."""
TAIL_TERMS = 64
"""Terms of Fisher's sum that are added one by one. The rest fall faster than a geometric series."""


def shapes_of_limit(words: Partition) -> float:
    return 1.0 if words.crisp or words.terms[0].name == PRESENT else SHAPES_PER_LIMIT


class Moments(NamedTuple):
    """Sums over rows of a word `a` and an outcome `y`.

    A row weighs its weight times its degree in the context.
    """

    rows: np.ndarray
    a: np.ndarray
    y: np.ndarray
    ay: np.ndarray
    aa: np.ndarray
    yy: np.ndarray
    aaa: np.ndarray
    yyy: np.ndarray
    # These five use the squared weight.
    rows_2: np.ndarray
    a_2: np.ndarray
    y_2: np.ndarray
    aa_2: np.ndarray
    yy_2: np.ndarray


@summing_kernel
def add_moments(
    degrees: np.ndarray,
    weight: np.ndarray,
    each: np.ndarray,
    table: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the moments of each row of `table`: a word, an outcome, and then their context.

    A row has a `weight`, and `each` is that of one of the cases that it stands for.
    """
    n_rows = degrees.shape[1]
    context = np.empty(n_rows, np.float32)
    for at in range(len(table)):
        for row in range(n_rows):
            context[row] = 1
        multiply(context, degrees, table[at, 2:])
        words, outcomes = degrees[table[at, 0]], degrees[table[at, 1]]
        s = sa = sy = say = saa = syy = saaa = syyy = v = va = vy = vaa = vyy = 0.0
        for row in range(n_rows):
            a, y = np.float64(words[row]), np.float64(outcomes[row])
            u = np.float64(context[row] * weight[row])
            ua, uy, again = u * a, u * y, np.float64(context[row] * each[row])
            s, sa, sy, say = s + u, sa + ua, sy + uy, say + ua * y
            saa, syy, saaa, syyy = saa + ua * a, syy + uy * y, saaa + ua * a * a, syyy + uy * y * y
            v, va, vy = v + again * u, va + again * ua, vy + again * uy
            vaa, vyy = vaa + again * ua * a, vyy + again * uy * y
        for k, moment in enumerate((s, sa, sy, say, saa, syy, saaa, syyy, v, va, vy, vaa, vyy)):
            sums[k, at] += moment


def correlation(m: Moments) -> np.ndarray:
    variances = _variance(m.rows, m.a, m.aa) * _variance(m.rows, m.y, m.yy)
    return ratio(m.ay - ratio(m.a * m.y, m.rows, 0.0), np.sqrt(variances), 0.0)


def log_p_value(m: Moments, inflation: np.ndarray | float = 1.0) -> np.ndarray:
    """Test each comparison, as if its rows were `inflation` times fewer. That may be a stack."""
    sides = (m.a, m.aa, m.aaa, m.a_2, m.aa_2), (m.y, m.yy, m.yyy, m.y_2, m.yy_2)
    (p, weight_at_a), (q, weight_at_y) = (_as_yes_or_no(m, *side) for side in sides)
    usual_weight = ratio(m.rows_2, m.rows, 1.0)
    rows = ratio(m.rows * usual_weight, weight_at_a * weight_at_y, 0.0) / inflation
    tie = correlation(m)
    both = np.minimum(p * q + tie * np.sqrt(p * (1 - p) * q * (1 - q)), np.minimum(p, q))
    table = [rows * np.maximum(cell, 0) for cell in (both, p - both, q - both, 1 - p - q + both)]
    return np.where(tie > 1e-6, log_fisher(*table), 0.0)


def _variance(rows: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the sum of squares about the mean. What rounding leaves of none is none."""
    squares = second - ratio(first**2, rows, 0.0)
    return np.where(squares > 1e-9 * rows, squares, 0.0)


def _as_yes_or_no(
    m: Moments, x: np.ndarray, xx: np.ndarray, xxx: np.ndarray, x_2: np.ndarray, xx_2: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the share of a yes-or-no that is as skewed as `x`, and the weight where `x` varies."""
    mean, squares = ratio(x, m.rows, 0.0), _variance(m.rows, x, xx)
    cubes = xxx - 3 * mean * xx + 2 * mean**2 * x
    skewness = ratio(cubes * np.sqrt(m.rows), squares**1.5, 0.0)
    weight = ratio(xx_2 - 2 * mean * x_2 + mean**2 * m.rows_2, squares, 1.0)
    return (1 - skewness / np.sqrt(4 + skewness**2)) / 2, weight


def _log_factorial(counts: list[np.ndarray]) -> np.ndarray:
    after = np.add(counts, 1.0)
    return np.fromiter(map(lgamma, after.ravel().tolist()), float).reshape(after.shape)


def log_fisher(
    both: np.ndarray, left: np.ndarray, right: np.ndarray, neither: np.ndarray
) -> np.ndarray:
    """Return the log of the hypergeometric chance of `both` or more. Cells need not be whole."""
    margins = [both + left, both + right, left + neither, right + neither]
    cells = [both, left, right, neither, both + left + right + neither]
    first = _log_factorial(margins).sum(axis=0) - _log_factorial(cells).sum(axis=0)
    step = np.arange(TAIL_TERMS).reshape(-1, *[1] * both.ndim)
    falls = np.maximum(left - step, 0) * np.maximum(right - step, 0)
    falls = np.minimum(falls / ((both + step + 1) * (neither + step + 1)), 1 - 1e-9)
    terms = np.cumprod(falls, axis=0)
    tail = 1 + terms[:-1].sum(axis=0) + terms[-1] / (1 - falls[-1])
    return np.minimum(first + np.log(tail), 0)
