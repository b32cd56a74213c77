"""Tell a table that is merely sorted from one whose rows follow each other in time.

Sorting independent rows by one column, the key, makes the columns tied to it drift too. But it
leaves each as noise about a smooth curve or a few steps. A series in time also wanders about any
such curve.
"""

import numpy as np

from hedgerow.mining.classes import Classes
from hedgerow.mining.repetition import FALLS, RISES, Signal, Subject, Sums
from hedgerow.model.measures import ratio

UNSORTED_STEPS = 0.03
"""A column is in order if it steps back this rarely, as when sorted lists are joined. The hour
of the day steps back once in 24."""
RUNS, FEWEST_BENDS = 32, 6
SHORTEST_RUN = 4
"""A short table has fewer runs, since from one row to the next a walk bends just as noise does."""
WANDERING_Z, NOISE_OF_WANDERING = 3.5, 0.35
"""A column wanders if the means of `RUNS` runs bend more than its noise explains, by so many
standard errors. For noise, the log of that ratio has about this standard deviation."""
TRIMMED, KEPT_OF_NOISE = 0.2, 0.44
"""Steps bend a few runs sharply, so the largest bends are trimmed, which leaves this of noise."""
MEASURED_STEPS, UNEVEN = 50, 0.25
"""A key with so many steps is a measurement, and no clock or counter, if its mean or its variance
is off that of evenly spread values by this share."""


def unsorted_spectra(
    measured: np.ndarray,
    sums: Sums,
    squares: np.ndarray,
    shares: np.ndarray,
    followed: list[Signal],
    members: dict[Subject, list[int]],
    leading: list[int],
) -> np.ndarray:
    """Return the subjects' `measured` spectra, without what comes of the table's being sorted.

    One that drifts only because of the sorting is left as white noise. `squares` holds the signals'
    mean squares by scale, and `leading` each subject's own signal.
    """
    values = {signal.subject: at for at, signal in enumerate(followed) if signal.is_values}
    signals = np.array([values.get(s, own) for s, own in zip(members, leading, strict=True)])
    fewer, more = np.sort(sums.totals[[RISES, FALLS]], axis=0)
    is_key = np.zeros(len(members), bool)
    for at, (subject, own) in enumerate(members.items()):
        if subject in values:
            is_key[at] = fewer[values[subject]] <= UNSORTED_STEPS * more[values[subject]]
        elif not subject[1]:  # each category stands together
            is_key[at] = more[own].max() <= 1
    spectra, others = np.ones(measured.shape), signals[~is_key]
    if is_key.all() or not is_key.any():
        spectra[~is_key] = measured[~is_key]
        return spectra

    variances = shares @ squares
    is_serial = squares[0, others] < variances[others] / 2
    for key in signals[is_key]:
        is_uneven = (
            abs(2 * followed[key].mean - 1) > UNEVEN or abs(12 * variances[key] - 1) > UNEVEN
        )
        if is_uneven and more[key] >= MEASURED_STEPS and is_serial.mean() <= 0.5:
            return spectra

    segments = sums.segments[sums.segments[:, -1] > 0]
    keys = [at for own, key in zip(members.values(), is_key, strict=True) if key for at in own]
    drifts = _wander(_bends(segments), keys, others, squares[0, others])
    own_spectra = measured[~is_key]
    if (classes := Classes(segments, keys)).are_long:
        sizes = squares[0, others], variances[others], len(shares)
        drifts_slowly, most = classes.drift_spectra(others, *sizes)
        drifts, own_spectra = drifts | drifts_slowly, np.minimum(own_spectra, most)
    spectra[~is_key] = np.where(drifts[:, None], own_spectra, 1)
    return spectra


def _wander(
    bends: np.ndarray, keys: list[int], signals: np.ndarray, noises: np.ndarray
) -> np.ndarray:
    """Mark the signals that bend more than their noise explains, or all of them if most do."""
    if len(bends) < FEWEST_BENDS:
        return np.zeros(len(signals), bool)
    # Where a key of a few values steps, so do the columns that are tied to it.
    is_level = (bends[:, keys] < 1e-6).all(axis=1)
    if is_level.sum() >= FEWEST_BENDS:
        bends = bends[is_level]
    kept = np.sort(bends[:, signals], axis=0)[: int(len(bends) * (1 - TRIMMED))]
    wandering = ratio(kept.mean(axis=0) / KEPT_OF_NOISE, noises, 0.0)
    noise = NOISE_OF_WANDERING * np.sqrt(RUNS / len(bends))
    if np.median(wandering) > np.exp(3 * noise / np.sqrt(len(signals))):
        return np.ones(len(signals), bool)
    return wandering >= np.exp(WANDERING_Z * noise)


def _bends(segments: np.ndarray) -> np.ndarray:
    """Return the squared second differences of the runs' means, on the scale of one row's noise."""
    count = int(np.clip(segments[:, -1].sum() // SHORTEST_RUN, FEWEST_BENDS + 2, RUNS))
    runs = np.add.reduceat(segments, np.unique(np.arange(count) * len(segments) // count))
    return np.diff(runs[:, :-1] / runs[:, -1:], 2, axis=0) ** 2 * runs[:, -1].mean() / 6
