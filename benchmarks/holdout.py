"""The splits on which lists and models are scored."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.bench import Bench

MOST_ROWS = 10_000


class Split(NamedTuple):
    seen: pd.DataFrame
    unseen: pd.DataFrame
    y: np.ndarray
    truth: np.ndarray

    def as_numbers(self) -> tuple[np.ndarray, np.ndarray]:
        """Return both parts with a column for each category."""
        both = pd.get_dummies(pd.concat([self.seen, self.unseen])).to_numpy(float)
        return both[: len(self.y)], both[len(self.y) :]


def boosting_on_one_thread() -> threadpool_limits:
    """Its threads wait for each other, which takes minutes on a busy machine."""
    return threadpool_limits(1, "openmp")


def splits(bench: Bench, name: str) -> Iterator[Split]:
    """Give three splits, 70 to 30. The recorded scores of peers hold for just these."""
    inputs, target = bench.labelled(name)
    frame, y = inputs.to_pandas(), target.to_numpy()
    if len(frame) > MOST_ROWS:
        frame = frame.sample(MOST_ROWS, random_state=0)
        y = y[frame.index]
    for seed in range(bench.size(3, 1)):
        yield Split(*train_test_split(frame, y, test_size=0.3, random_state=seed))
