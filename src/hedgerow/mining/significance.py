"""The test: does a word pick out an outcome better than a more general word does?

The more general word is "is known" when the question is whether a condition adds anything, and a
coarser word when it is whether a finer one is needed. The test always multiplies degrees, since
only the product gives independent columns a lift of 1. Its p-value is the better of two bounds
that hold far into the tail, for rare words and for uneven weights: Bennett's, which gains from
the low variance of fuzzy degrees, and Chernoff's, which is sharper for a strong tie in few rows.
"""

from functools import partial
from math import lgamma, log
from typing import NamedTuple

import numpy as np

from hedgerow.jit import summing_kernel
from hedgerow.mining.blocks import Block, Shapes
from hedgerow.mining.counter import Request
from hedgerow.mining.items import Items
from hedgerow.mining.query import Query
from hedgerow.model.measures import Counts, cells, ratio

SHAPES_PER_WORD = 4
"""A fuzzy word may have been tuned on these rows, so it counts as this many words searched."""

Z_95 = 1.959964
"""A normal variable lies within this many standard deviations 95 times in 100."""


class Moments(NamedTuple):
    """Sums over rows, where a row weighs its weight times its degree in the context."""

    word: np.ndarray
    general: np.ndarray
    word_outcome: np.ndarray
    general_outcome: np.ndarray
    # The rest use the squared weight.
    word_word: np.ndarray
    word_general: np.ndarray
    general_general: np.ndarray
    either: np.ndarray
    either_outcome: np.ndarray
    either_outcome_outcome: np.ndarray


def moments_request(
    items: Items, word: np.ndarray, general: np.ndarray, context: np.ndarray, outcome: np.ndarray
) -> Request:
    """Ask for the moments of some comparisons. A context or an outcome is a row of items."""
    table = np.column_stack([word, general, context, outcome])
    used, places = np.unique(table, return_inverse=True)
    job = partial(_moments, items.shapes.take(used), places.reshape(table.shape), context.shape[1])
    return Request(job)


def _moments(shapes: Shapes, table: np.ndarray, context_size: int, block: Block) -> np.ndarray:
    sums = np.zeros((len(Moments._fields), len(table)))
    for degrees in block.chunks(shapes) if len(table) else ():
        weights = np.ones(len(degrees), np.float32)
        if block.weights is not None:
            weights[:] = degrees[:, len(shapes.columns)]
        _add_moments(np.ascontiguousarray(degrees.T), weights, table, context_size, sums)
    return sums


@summing_kernel
def _add_moments(
    degrees: np.ndarray, weights: np.ndarray, table: np.ndarray, context_size: int, sums: np.ndarray
) -> None:
    n_rows = len(weights)
    context, outcome = np.empty(n_rows, np.float32), np.empty(n_rows, np.float32)
    for at in range(len(table)):
        for row in range(n_rows):
            context[row], outcome[row] = weights[row], 1
        for k in range(2, table.shape[1]):
            product, factor = context if k < 2 + context_size else outcome, degrees[table[at, k]]
            for row in range(n_rows):
                product[row] *= factor[row]
        words, generals = degrees[table[at, 0]], degrees[table[at, 1]]
        f1 = g1 = fy = gy = ff = fg = gg = h1 = hy = hyy = 0.0
        for row in range(n_rows):
            u, y = np.float64(context[row]), np.float64(outcome[row])
            f, g = u * words[row], u * generals[row]
            h = u * (f if f > g else g)
            f1, g1, fy, gy = f1 + f, g1 + g, fy + f * y, gy + g * y
            ff, fg, gg = ff + f * f, fg + f * g, gg + g * g
            h1, hy, hyy = h1 + h, hy + h * y, hyy + h * y * y
        for k, moment in enumerate((f1, g1, fy, gy, ff, fg, gg, h1, hy, hyy)):
            sums[k, at] += moment


def log_p_value(m: Moments, nested: np.ndarray, heaviest: float) -> np.ndarray:
    """Test each comparison. It is `nested` if the general word is 1 wherever the word is known."""
    per_word, per_general = (ratio(np.ones_like(total), total) for total in (m.word, m.general))
    usual = m.general_outcome * per_general
    leverage = (
        m.word_word * per_word**2
        - 2 * m.word_general * per_word * per_general
        + m.general_general * per_general**2
    )
    spread = ratio(m.either_outcome_outcome - 2 * usual * m.either_outcome, m.either) + usual**2
    reach = np.maximum((per_word - nested * per_general) * (1 - usual), per_general * usual)
    log_p = bennett(m.word_outcome * per_word - usual, leverage * spread, reach * heaviest)
    table = Counts(m.word_outcome, m.word, m.general_outcome, m.general)
    return np.minimum(log_p, nested * chernoff(table) / heaviest)


def log_p_from_counts(
    gain: np.ndarray,
    usual: np.ndarray,
    word: np.ndarray,
    general: np.ndarray,
    fuzzy_words: np.ndarray,
) -> np.ndarray:
    """Return a floor for the p-value of a condition, from counts alone.

    Fuzzy degrees vary less than crisp ones, and a rule is given credit for at most half the
    variance for each fuzzy word. A rule that fails here therefore needs no pass over the rows.
    """
    leverage = 1 / word - 1 / general
    reach = np.maximum(leverage * (1 - usual), usual / general)
    log_p = bennett(gain, leverage * usual * (1 - usual) * 0.5**fuzzy_words, reach)
    return np.minimum(
        log_p, chernoff(Counts(word * (usual + gain), word, general * usual, general))
    )


def chernoff(counts: Counts) -> np.ndarray:
    """Bound the log of Fisher's one-sided p-value.

    With one margin free, the bound is minus the rows times their mutual information. Fixing that
    margin divides the chance by the margin's own, which is at least 1 / sqrt(8 x its variance).
    """
    _, left, right, rows = counts
    seen, sides = cells(counts), [np.array([side, rows - side]) for side in (left, right)]
    expected = (sides[0][:, None] * sides[1]).reshape(seen.shape)
    information = seen * np.log(ratio(seen * rows, np.where(seen > 1e-9, expected, 0), 1.0))
    variance = ratio(np.minimum(*(side.prod(axis=0) for side in sides)), rows, 0.0)
    bound = np.log(np.maximum(8 * variance, 1)) / 2 - information.sum(axis=0)
    return np.where(seen[0] * rows > expected[0] * (1 + 1e-6), np.minimum(bound, 0), 0.0)


def bennett(excess: np.ndarray, variance: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Bound the log chance that centred terms, none above `reach`, add up to `excess` or more."""
    with np.errstate(divide="ignore", invalid="ignore"):
        t = excess * reach / variance
        exponent = variance / reach**2 * ((1 + t) * np.log1p(t) - t)
    return np.where((excess > 1e-6) & (variance > 0) & (reach > 0), -exponent, 0.0)


def log_search_size(items: Items, query: Query, rules: np.ndarray) -> np.ndarray:
    """Return the log of the factor that corrects each rule's p-value.

    Every length gets an equal part of the level, and shares it among all the rules of that length
    that the search could have shown, whether or not it came to count them.
    """
    conditions, conclusions = int(query.conditions.sum()), int(query.conclusions.sum())
    by_size = [
        lgamma(conditions + 1) - lgamma(size + 1) - lgamma(max(conditions - size, 0) + 1)
        for size in range(rules.shape[1])
    ]
    sizes = items.is_word[rules[:, :-1]].sum(axis=1)
    tuning = items.fuzzy[rules].sum(axis=1) * log(SHAPES_PER_WORD)
    return np.array(by_size)[sizes] + log(conclusions * (query.max_length - 1)) + tuning


def wilson(share: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Wilson's 95% interval for a share of so many rows."""
    pull = ratio(np.full(len(rows), Z_95**2), rows)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return np.clip(low, 0, share), np.clip(high, share, 1)
