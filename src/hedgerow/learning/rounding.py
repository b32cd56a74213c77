"""Numbers that a person would write."""

import numpy as np

from hedgerow.learning.naming import FEW_VALUES
from hedgerow.model.phrases import LONG_WHOLE
from hedgerow.model.summary import Summary


def round_grid(summary: Summary, cells: int) -> np.ndarray:
    """Return the roundest number in each of so many equal shares of the rows."""
    values = summary.values
    if len(values) <= FEW_VALUES or (len(values) <= cells and summary.resolution >= 0.1):
        return values
    centres = np.unique(summary.quantile((np.arange(cells) + 0.5) / cells))
    if len(centres) == 1:
        return centres
    # Each centre may move halfway to its neighbours in rank, and never out of the data.
    ranks = summary.rank(centres)
    middles = summary.quantile((ranks[:-1] + ranks[1:]) / 2)
    strictly_between = (middles > centres[:-1]) & (middles < centres[1:])
    middles = np.where(strictly_between, middles, centres[:-1] / 2 + centres[1:] / 2)
    lows = np.append(max(2 * centres[0] - middles[0], summary.low), middles)
    highs = np.append(middles, min(2 * centres[-1] - middles[-1], summary.high))
    return np.unique(roundest(lows, highs, centres, summary.resolution))


def roundest(lows: np.ndarray, highs: np.ndarray, near: np.ndarray, finest: float) -> np.ndarray:
    """Return, for each interval, its number with the fewest digits, or else `near` itself."""
    top = np.ceil(np.log10(np.maximum(np.maximum(abs(lows), abs(highs)), 1e-300))) + 1
    steps = (10.0 ** (top[:, None] - np.arange(18)))[:, :, None] * [1, 0.5]
    steps = steps.reshape(len(near), -1)
    lows, highs = lows[:, None], highs[:, None]
    multiples = np.clip(
        np.rint(near[:, None] / steps), np.ceil(lows / steps), np.floor(highs / steps)
    )
    numbers = multiples * steps
    inside = (numbers >= lows) & (numbers <= highs) & (steps >= finest * 0.99)
    chosen = numbers[np.arange(len(near)), inside.argmax(axis=1)]
    return np.where(inside.any(axis=1), [tidy(number) for number in chosen], near) + 0.0


def tidy(number: float) -> float:
    """Drop the noise of binary arithmetic: 0.3, not 0.30000000000000004."""
    return float(number) if abs(number) >= LONG_WHOLE else float(f"{number:.15g}")
