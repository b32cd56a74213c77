"""Line charts that compare methods."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from hedgerow.plots.canvas import dress, figure_of, panels

Curves = Mapping[str, tuple[np.ndarray, np.ndarray]]
"""The x and y of each line, by its label."""


def plot_curves(
    charts: Mapping[str, Curves], across: str, up: str, inches: tuple[float, float]
) -> Figure:
    """Draw one panel, so many inches wide and high, for each title."""
    axes = panels(None, [inches[1]] * len(charts), inches[0])
    for ax, (title, curves) in zip(axes, charts.items(), strict=True):
        dress(ax, title)
        for label, (x, y) in curves.items():
            ax.plot(x, y, label=label, lw=1.2, marker="." if len(x) < 30 else "")
        ax.set(xlabel=across, ylabel=up)
    axes[0].legend(frameon=False, fontsize=8.5)
    return figure_of(axes[0])
