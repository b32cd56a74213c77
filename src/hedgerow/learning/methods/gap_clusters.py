"""A stated reconstruction of Inc-CLUSTERDB*, the incremental rival in Huo 2017.

The original's thresholds are not recoverable. In one dimension its neighbourhood graph is the
chain of sorted values, so this cuts that chain at its K - 1 widest gaps. As in Huo's experiment,
the words peak at the least value, the inner clusters' means and the greatest value.
"""

import numpy as np

from hedgerow.learning.naming import peaking_at
from hedgerow.learning.task import Fit, Memory, Task
from hedgerow.model.summary import Summary


def fit(task: Task) -> list[Fit]:
    fits = []
    for name, history in task.history.items():
        before = task.memory.get(name)
        clusters = before and _absorb(before, task.batch[name])
        if not clusters:
            times = before["reclusterings"] + 1 if before else 0
            clusters = _cluster(history, task.settings.terms) | {"reclusterings": times}
        means = np.divide(clusters["sums"], clusters["weights"])
        fits.append(Fit(peaking_at(np.array([history.low, *means[1:-1], history.high])), clusters))
    return fits


def _cluster(summary: Summary, count: int) -> Memory:
    values, gaps = summary.values, np.diff(summary.values)
    widest = np.argsort(-gaps, kind="stable")
    starts = np.append(0, np.sort(widest[: count - 1]) + 1)
    return {
        "lows": values[starts].tolist(),
        "highs": values[np.append(starts[1:], len(values)) - 1].tolist(),
        "weights": np.add.reduceat(summary.counts, starts).tolist(),
        "sums": np.add.reduceat(summary.counts * values, starts).tolist(),
        "widest_inside": float(gaps[widest[count - 1 :]].max(initial=0)),
    }


def _absorb(clusters: Memory, batch: Summary) -> Memory | None:
    """Join new values to their nearest clusters, if no gap inside one then beats a gap between."""
    lows, highs = np.array(clusters["lows"]), np.array(clusters["highs"])
    homes = np.searchsorted((highs[:-1] + lows[1:]) / 2, batch.values)
    widest = clusters["widest_inside"]
    for home in np.unique(homes):
        values = batch.values[homes == home]
        left = np.append(values[values < lows[home]], lows[home])
        right = np.append(highs[home], values[values > highs[home]])
        widest = np.concatenate([np.diff(left), np.diff(right), [widest]]).max()
        lows[home], highs[home] = left[0], right[-1]
    if (lows[1:] - highs[:-1]).min() < widest:
        return None
    weights, sums = (np.bincount(homes, batch.counts * x, len(lows)) for x in (1, batch.values))
    return clusters | {
        "lows": lows.tolist(),
        "highs": highs.tolist(),
        "weights": (clusters["weights"] + weights).tolist(),
        "sums": (clusters["sums"] + sums).tolist(),
        "widest_inside": float(widest),
    }
