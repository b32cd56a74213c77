"""One fit, in the target's own units, and how it does on other rows."""

from collections.abc import Iterable, Sequence
from math import floor, log10
from typing import NamedTuple

import numpy as np

from hedgerow.fitting.examples import Examples
from hedgerow.fitting.grids import Factor, Grid
from hedgerow.fitting.losses import Deviance, Loss, Squares
from hedgerow.fitting.pursuit import Pursuit
from hedgerow.fitting.rows import PlacedRows, Rule
from hedgerow.fitting.wording import condition_of, words_of
from hedgerow.model.conditions import Condition
from hedgerow.model.predictor import chances
from hedgerow.model.words import Partition

DIGITS = 3
"""Weights are rounded to a thousandth of the target's spread, or of a log odds, so that those
which are printed are those which predict."""


class Fitted(NamedTuple):
    """Rules on grids, the weightiest first."""

    rules: list[Rule]
    weights: np.ndarray
    """Outputs by the base and then the rules."""
    shares: np.ndarray

    def scores(self, grids: Sequence[Grid], values: np.ndarray) -> np.ndarray:
        """Return outputs by rows, from encoded columns by rows."""
        rows = PlacedRows(grids, values)
        return self.weights @ np.array([rows.degrees(rule) for rule in [(), *self.rules]])


def fitted(
    grids: Sequence[Grid], rows: Examples, drawn: np.ndarray, most_rules: int, sweeps: int
) -> Fitted:
    """Fit a number or classes. `drawn` has, for each class, the chance that a row was drawn.

    Classes are fitted as they were drawn, which changes only the base (Prentice and Pyke 1979).
    """
    shares = rows.weights / rows.weights.sum()
    loss: Loss
    if len(drawn) > 1:
        truths = rows.outcomes == np.arange(len(drawn))[:, None]
        rows = rows._replace(weights=rows.weights * (drawn @ truths))
        errors = truths - np.average(truths, axis=1, weights=rows.weights)[:, None]
        loss = Deviance(truths, _as_cases(rows, errors))
        mean, spread = (np.log(drawn[0]) - np.log(drawn))[-loss.outputs :], 1.0
    else:
        mean = rows.outcomes @ shares
        spread = np.sqrt((rows.outcomes - mean) ** 2 @ shares) or 1.0
        values = (rows.outcomes[None] - mean) / spread
        loss = Squares(values, _as_cases(rows, values))
    pursuit = Pursuit(PlacedRows(grids, rows.values), loss)
    pursuit.run(most_rules, sweeps)

    covered, weights = pursuit.features @ shares, pursuit.solution.weights * spread
    weights[:, 0] += mean
    sways = (weights**2).sum(axis=0) * (pursuit.features**2 @ shares - covered**2)
    order = np.argsort(-sways[1:], kind="stable")
    weights = weights[:, [0, *order + 1]].round(DIGITS - floor(log10(spread))) + 0.0
    return Fitted([pursuit.rules[at] for at in order], weights, covered[order + 1].round(4))


def _as_cases(rows: Examples, errors: np.ndarray) -> np.ndarray:
    """Scale uneven weights so that chance saves as much of the loss as it would without them."""
    noise = rows.weights * (errors**2).sum(axis=0)
    squared = noise @ (rows.weights / rows.cases)
    return rows.weights * (noise.sum() / squared if squared else 1)


def score_of(
    model: Fitted, grids: Sequence[Grid], seen: Examples, unseen: Examples, classes: int
) -> dict[str, float]:
    """Return how a model does on some rows, beside the best guess that uses no column."""
    scores, truth = model.scores(grids, unseen.values), unseen.outcomes
    shares = unseen.weights / unseen.weights.sum()
    if classes > 1:
        commonest = np.bincount(seen.outcomes.astype(int), seen.weights).argmax()
        figures = {
            "accuracy": (chances(scores).argmax(axis=0) == truth) @ shares,
            "trivial_accuracy": (truth == commonest) @ shares,
        }
        if classes == 2 and np.ptp(truth):
            figures["auc"] = _auc(scores[0], truth, shares)
    else:
        errors, plain = truth - scores[0], truth - np.average(seen.outcomes, weights=seen.weights)
        figures = {"error": abs(errors) @ shares, "trivial_error": abs(plain) @ shares}
        if plain.any():
            figures["r2"] = 1 - (errors**2 @ shares) / (plain**2 @ shares)
    return {"rows": round(unseen.cases.sum())} | {k: float(f"{v:.4g}") for k, v in figures.items()}


def _auc(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    """Return the chance that a row of the second class scores above one of the first."""
    _, places = np.unique(scores, return_inverse=True)
    first, second = (np.bincount(places, weights * own) for own in (1 - truth, truth))
    return float(second @ (np.cumsum(first) - first / 2) / (first.sum() * second.sum()))


def in_words(
    grids: Sequence[Grid], rules: list[Rule]
) -> tuple[dict[str, Partition], tuple[tuple[Condition, ...], ...]]:
    """Return the words of the columns in use, and the rules in them."""
    in_use = _by_column(factor for rule in rules for factor in rule)
    words = {at: words_of(grids[at], own) for at, own in in_use.items()}
    conditions = tuple(
        tuple(condition_of(grids[at], own, words[at]) for at, own in _by_column(rule).items())
        for rule in rules
    )
    return {grids[at].name: own for at, own in words.items()}, conditions


def _by_column(factors: Iterable[Factor]) -> dict[int, list[Factor]]:
    grouped: dict[int, list[Factor]] = {}
    for factor in factors:
        grouped.setdefault(factor.column, []).append(factor)
    return grouped
