"""Values to degrees: the one place where a trapezoid is evaluated."""

import numpy as np

from hedgerow.jit import kernel

ANY_VALUE = (-np.inf, -np.inf, np.inf, np.inf)
"""The trapezoid that is 1 wherever a cell is known."""


@kernel
def fill_degrees(
    values: np.ndarray, start: int, columns: np.ndarray, points: np.ndarray, out: np.ndarray
) -> None:
    """Set `out[r, i]` to the degree of `values[columns[i], start + r]` in trapezoid `points[i]`.

    NaN has degree 0. An item whose column is negative has degree 1 in every row.
    """
    strip = np.empty(128, out.dtype)
    for first in range(0, len(out), len(strip)):
        size = min(len(strip), len(out) - first)
        for item in range(len(columns)):
            cells = values[max(columns[item], 0), start + first :]
            a, b, c, d = points[item, 0], points[item, 1], points[item, 2], points[item, 3]
            rise, fall, always = 1 / (b - a), 1 / (d - c), columns[item] < 0
            for row in range(size):
                x = cells[row]
                rising = 1.0 if x >= b else (x - a) * rise
                degree = (d - x) * fall if x > c else rising
                strip[row] = 1.0 if always else degree if degree > 0 else 0.0
            for row in range(size):
                out[first + row, item] = strip[row]


def degrees_of(values: np.ndarray, points: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """Return the degrees (values by terms) of one column in some trapezoids."""
    out: np.ndarray = np.empty((len(values), len(points)), dtype)
    fill_degrees(np.array(values, float, ndmin=2), 0, np.zeros(len(points), np.int64), points, out)
    return out
