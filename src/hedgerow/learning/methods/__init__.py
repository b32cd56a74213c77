"""The ways to learn words. Each takes a `Task` and returns a `Fit` for each of its columns."""

from collections.abc import Callable
from typing import NamedTuple

from hedgerow.learning.methods import baselines, gap_clusters, hedge, hong, huo, lateral, tuned
from hedgerow.learning.task import Fit, Task


class Method(NamedTuple):
    """A method, and when it runs again after its first fit."""

    fit: Callable[[Task], list[Fit]]
    rerun: str = "shift"
    """On every "batch", as the papers have it; on a column's "shift"; or also on the table's
    "growth", for a method that itself judges whether new words are better."""
    terms: int = 4


METHODS = {
    "tuned": Method(tuned.fit, "growth"),
    "uniform": Method(baselines.uniform),
    "quantile": Method(baselines.quantile),
    "fcm": Method(baselines.fcm),
    "inc-chc": Method(huo.inc_chc, "batch"),
    "chc": Method(huo.batch_chc),
    "fcm-chc": Method(huo.batch_fcm_chc),
    "lateral": Method(lateral.fit),
    "hong": Method(hong.fit),
    "gap-clusters": Method(gap_clusters.fit, "batch"),
    "hedge": Method(hedge.multi_level),
    "hedge-single": Method(hedge.single_level, terms=5),
}
