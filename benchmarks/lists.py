"""How good ten rules about a class are on held-out rows, when they are cut at degree 0.5."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

import hedgerow
from benchmarks.bench import CLASSES, Bench
from benchmarks.holdout import Split, boosting_on_one_thread, splits

QUINTILES = [0.2, 0.4, 0.6, 0.8]


def best_crisp_subgroup(split: Split) -> np.ndarray:
    """Mark the unseen rows of the best one or two quintile cuts or categories, by WRAcc."""
    rows, seen = pd.concat([split.seen, split.unseen]), len(split.y)
    marks = [np.ones(len(rows), bool)]
    for name, known in split.seen.items():
        if pd.api.types.is_numeric_dtype(known):
            cuts = known.quantile(QUINTILES).unique()
            marks += [side(cut) for cut in cuts for side in (rows[name].le, rows[name].gt)]
        else:
            marks += map(rows[name].eq, known.dropna().unique())
    tests = np.array(marks, np.float32)
    gains = (tests[:, :seen] * (split.y - split.y.mean())) @ tests[:, :seen].T
    one, other = np.unravel_index(gains.argmax(), gains.shape)
    return tests[one, seen:] * tests[other, seen:]


def caught(risk: np.ndarray, truth: np.ndarray) -> float:
    """Count the cases in the riskiest fifth of the rows. Rows of equal risk share theirs."""
    _, level, sizes = np.unique(risk, return_inverse=True, return_counts=True)
    rates = np.bincount(level, truth) / sizes
    return rates.repeat(sizes)[::-1][: len(truth) // 5].sum()


def figures(split: Split) -> tuple[float, float]:
    table = split.seen.assign(outcome=np.where(split.y, "yes", "no"))
    rules = hedgerow.mine(table, target="outcome is yes", top=10)
    if not len(rules):
        return 0, 0
    met = rules.degrees(split.unseen).fill_null(0).to_numpy() >= 0.5
    surprise = split.truth - split.truth.mean()
    best = (surprise @ met).max() / (surprise @ best_crisp_subgroup(split))
    seen, unseen = split.as_numbers()
    with boosting_on_one_thread():
        boosting = HistGradientBoostingClassifier(random_state=0).fit(seen, split.y)
        theirs = boosting.decision_function(unseen)
    ours = (met * rules.measure("confidence")).max(axis=1)
    return best, caught(ours, split.truth) / caught(theirs, split.truth)


def main(bench: Bench) -> None:
    print("The best rule's WRAcc over that of an exhaustive crisp search of two conditions,")
    print("and the cases in the riskiest fifth of the rows over those of gradient boosting")
    found = {
        bench.label(name): np.mean([figures(split) for split in splits(bench, name)], axis=0)
        for name in bench.size(CLASSES, CLASSES[:1])
    }
    for label, (best, recall) in (found | {"mean": np.mean([*found.values()], axis=0)}).items():
        print(f"  {label:18} best rule {best:.3f}, recall {recall:.3f}")
