"""Tell a table that is merely sorted from one whose rows follow each other in time.

Sorting independent rows by one column, the key, makes the columns tied to it drift too. But it
leaves each as noise about a smooth curve or a few steps. A series in time also wanders about any
such curve.
"""

import numpy as np

from hedgerow.mining.repetition import FALLS, RISES, Signal, Subject, Sums
from hedgerow.model.measures import ratio

UNSORTED_STEPS = 0.03
"""A column is in order if it steps back this rarely, as when sorted lists are joined. The hour
of the day steps back once in 24."""
RUNS, FEWEST_BENDS = 32, 6
WANDERING_Z, NOISE_OF_WANDERING = 3.5, 0.35
"""A column wanders if the means of `RUNS` runs bend more than its noise explains, by so many
standard errors. For noise, the log of that ratio has about this standard deviation."""
TRIMMED, KEPT_OF_NOISE = 0.2, 0.44
"""Steps bend a few runs sharply, so the largest bends are trimmed, which leaves this of noise."""
CLASS_STEPS, CLASS_WITNESSES = 9, 6
"""A key with so few steps, fewer than the months have, may be a class. A class's rows often come
in slightly different batches. Over many columns that would be significant and pass for time, so
their median is judged as if there were no more than so many."""
MEASURED_STEPS, UNEVEN = 50, 0.25
"""A key with so many steps is a measurement, and no clock or counter, if its mean or its variance
is off that of evenly spread values by this share."""


def settled(
    sums: Sums,
    squares: np.ndarray,
    shares: np.ndarray,
    followed: list[Signal],
    members: dict[Subject, list[int]],
    leading: list[int],
) -> np.ndarray:
    """Mark the subjects that drift only because the table is sorted.

    `squares` holds the signals' mean squares by scale, and `leading` each subject's own signal.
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
    if is_key.all() or not is_key.any():
        return is_key

    variances = shares @ squares
    drifts = squares[0, signals] < variances[signals] / 2
    for key in signals[is_key]:
        is_uneven = (
            abs(2 * followed[key].mean - 1) > UNEVEN or abs(12 * variances[key] - 1) > UNEVEN
        )
        if is_uneven and more[key] >= MEASURED_STEPS and drifts[~is_key].mean() <= 0.5:
            return np.ones(len(members), bool)

    bends = _bends(sums.segments)
    if len(bends) < FEWEST_BENDS:
        return np.ones(len(members), bool)
    # Where a key of a few values steps, so do the columns that are tied to it.
    keys = [at for own, key in zip(members.values(), is_key, strict=True) if key for at in own]
    is_level = (bends[:, keys] < 1e-6).all(axis=1)
    if is_level.sum() >= FEWEST_BENDS:
        bends = bends[is_level]
    kept = np.sort(bends, axis=0)[: int(len(bends) * (1 - TRIMMED))]
    wandering = ratio(kept.mean(axis=0) / KEPT_OF_NOISE, squares[0], 0.0)[signals]
    noise = NOISE_OF_WANDERING * np.sqrt(RUNS / len(bends))
    others = wandering[~is_key]
    is_stacked = more[keys].max() <= CLASS_STEPS
    witnesses = min(len(others), CLASS_WITNESSES) if is_stacked else len(others)
    if np.median(others) > np.exp(3 * noise / np.sqrt(witnesses)):
        return is_key
    return is_key | (wandering < np.exp(WANDERING_Z * noise))


def _bends(segments: np.ndarray) -> np.ndarray:
    """Return the squared second differences of the runs' means, on the scale of one row's noise."""
    segments = segments[segments[:, -1] > 0]
    runs = np.add.reduceat(segments, np.unique(np.arange(RUNS) * len(segments) // RUNS))
    return np.diff(runs[:, :-1] / runs[:, -1:], 2, axis=0) ** 2 * runs[:, -1].mean() / 6
