"""How far a column could move by chance between classes that stand one after another.

"Before" and "after" may differ because of the class, or because of a slow drift. Drift also shows
within each class, in the partial sums about its mean (Nyblom 1989). At longer scales it is taken to
grow as a random walk would, which is the worst case. But where columns jump just as the class
changes, the classes are unlike things, and their drift is that of batches and grows no further.
"""

import numpy as np

from hedgerow.model.measures import ratio

MOST_CLASSES, LEAST_ROWS = 20, 3
"""More classes, or shorter ones, hold too few segments to show a drift within them."""
FREEDOM = 2.5
"""For noise, one class's statistic is about a chi-square of so many degrees, over that number."""
DRIFT_Z = 3.0
"""Standard errors by which a column must drift, or the columns must together."""
CAUTION = 1.3
"""A drift is measured with little freedom, so its median lies about this far below its mean."""
WITHIN = 0.3
"""Contrasts that span no more than this share of a class seldom cross a step."""
WINDOWS = 8
"""Of a class: short enough to hold little drift, and enough to measure their usual change."""
JUMP, SURE_JUMP = 2.0, 4.0
"""How many times that usual change is a jump between classes: about Student's t at 5% for most
columns together, and at 0.1% for one alone."""


class Classes:
    """Runs of a table's segments in which its keys stay as they are."""

    def __init__(self, segments: np.ndarray, keys: list[int]):
        """A segment holds each signal's sum, and last its rows. One with a step stands alone."""
        levels = segments[:, keys] / segments[:, -1:]
        is_step = (abs(np.diff(levels, axis=0)) > 1e-5).any(axis=1)  # beyond float32's rounding
        self._segments, self._owners = segments, np.append(0, np.cumsum(is_step))
        self._totals = np.add.reduceat(segments, np.append(0, np.flatnonzero(is_step) + 1))
        sizes = self._totals[:, -1]
        self._rows = sizes.sum()
        self._length = np.sqrt((sizes**3).sum() / self._rows)
        """Of a class, with each weighed as it weighs in a walk's partial sums."""

    @property
    def are_long(self) -> bool:
        return self._length >= max(self._rows / MOST_CLASSES, LEAST_ROWS)

    def drift_spectra(
        self, signals: np.ndarray, noises: np.ndarray, variances: np.ndarray, scales: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Mark the signals that drift, and return the spectra that their drift would give.

        Scales that lie well within a class are measured as they are, so they get no bound here.
        """
        excess = CAUTION * ratio(self._drifts(signals, noises), variances, 0.0)
        spans = np.minimum(2.0 ** np.arange(1, scales + 1), self._rows) / self._length
        # Over a span, a walk gives 15/12 of the excess that it gives within a class as long.
        growth = np.maximum(15 / 12 * spans**2, 1)
        jumps = self._jumps(signals)
        is_gradual = (jumps < SURE_JUMP) & (np.median(jumps) < JUMP)
        spectra = 1 + excess[:, None] * np.where(is_gradual[:, None], growth, 1)
        return excess > 0, np.where(spans > WITHIN, spectra, np.inf)

    def _drifts(self, signals: np.ndarray, noises: np.ndarray) -> np.ndarray:
        """Return what drift adds to each signal's variance over a class, if it is significant."""
        means = (self._totals[:, signals] / self._totals[:, -1:])[self._owners]
        residuals = self._segments[:, signals] - self._segments[:, -1:] * means
        counts = np.bincount(self._owners)
        # About their mean, m unit noises have partial sums whose squares add up to (m^2 - 1) / 6.
        of_noise = self._totals[:, -1] * (1 - 1 / counts**2) / 6
        variances = 1 / counts[self._owners] @ residuals.cumsum(axis=0) ** 2 / of_noise.sum()
        drifts = (variances - noises).clip(0)

        # Wilson and Hilferty's cube root makes a chi-square normal.
        spread = 2 / 9 / (FREEDOM * of_noise.sum() ** 2 / (of_noise**2).sum())
        z = (np.cbrt(ratio(variances, noises, 1.0)) - 1 + spread) / np.sqrt(spread)
        # A median is as precise as the mean of 2 / pi as many values.
        if np.median(z) * np.sqrt(_witnesses(residuals) * 2 / np.pi) > DRIFT_Z:
            return np.maximum(drifts, noises * np.median(ratio(drifts, noises, 0.0)))
        return np.where(z > DRIFT_Z, drifts, 0)

    def _jumps(self, signals: np.ndarray) -> np.ndarray:
        """Return each signal's change between classes, over its change within them."""
        width = max(round(len(self._owners) * self._length / self._rows / WINDOWS), 1)
        windows, owners = [], []
        for owner in np.flatnonzero(np.bincount(self._owners) > width).tolist():
            own = self._segments[self._owners == owner]
            windows.append(np.add.reduceat(own, np.arange(0, len(own) - width + 1, width)))
            owners += [owner] * len(windows[-1])
        sums, is_between = np.vstack(windows), np.diff(owners) > 0
        if is_between.all() or not is_between.any():
            return np.zeros(len(signals))
        changes = np.diff(sums[:, signals] / sums[:, -1:], axis=0) ** 2
        between, within = changes[is_between].mean(axis=0), changes[~is_between].mean(axis=0)
        return np.sqrt(ratio(between, within, 0.0))


def _witnesses(residuals: np.ndarray) -> float:
    """Return how many unrelated columns would tell as much as these."""
    units = residuals / (np.linalg.norm(residuals, axis=0) + 1e-9)
    products = units @ units.T
    return float(np.trace(products) ** 2 / ((products**2).sum() or 1))
