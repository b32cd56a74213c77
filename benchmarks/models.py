"""Models of 20 rules on held-out rows, beside FIGS and gradient boosting."""

import time
from statistics import geometric_mean
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import r2_score, roc_auc_score

from benchmarks.bench import AMOUNTS, CLASSES, Bench, installed
from benchmarks.holdout import Split, boosting_on_one_thread, splits
from hedgerow.sklearn import FuzzyRuleClassifier, FuzzyRuleRegressor

RULES = 20
RECORDED = {
    "adult": (0.9061, 0.9232),
    "attrition": (0.7817, 0.8402),
    "bike": (0.7738, 0.9413),
    "churn": (0.8929, 0.9136),
    "concrete": (0.8496, 0.9216),
    "diamonds": (0.9391, 0.9768),
    "spambase": (0.9605, 0.9893),
    "wine": (0.2948, 0.4450),
}
"""On the public tables: the better score of FIGS and RuleFit (imodels 3.0.4, 20 rules), and the
better of gradient boosting and an explainable boosting machine."""


def trial(model: Any, seen: Any, unseen: Any, split: Split) -> tuple[float, float]:
    """Return the held-out AUC or R², and the seconds of the fit."""
    start = time.perf_counter()
    model.fit(seen, split.y)
    took = time.perf_counter() - start
    if split.y.dtype == bool:
        return roc_auc_score(split.truth, model.predict_proba(unseen)[:, 1]), took
    return r2_score(split.truth, model.predict(unseen)), took


def trials(split: Split) -> dict[str, tuple[float, float]]:
    classes, numbers = split.y.dtype == bool, split.as_numbers()
    ours = FuzzyRuleClassifier() if classes else FuzzyRuleRegressor()
    boosting = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    found = {"hedgerow": trial(ours, split.seen, split.unseen, split)}
    with boosting_on_one_thread():
        found["boosting"] = trial(boosting(random_state=0), *numbers, split)
    rules = ours.model_.to_dict()["rules"]
    assert len(rules) <= RULES and all(len(rule["if"]) <= 3 for rule in rules)
    if installed("imodels"):
        from imodels import FIGSClassifier, FIGSRegressor

        figs = (FIGSClassifier if classes else FIGSRegressor)(max_rules=RULES, random_state=0)
        medians = np.nanmedian(numbers[0], axis=0)
        found["FIGS"] = trial(figs, *(np.where(np.isnan(x), medians, x) for x in numbers), split)
    return found


def gap_left(ours: list[float], peers: list[float], ceilings: list[float]) -> float:
    return (sum(ceilings) - sum(ours)) / (sum(ceilings) - sum(peers))


def main(bench: Bench) -> None:
    names = bench.some(CLASSES + AMOUNTS)
    for name in (CLASSES[0], AMOUNTS[-1]):  # so that no timed fit loads a kernel
        trials(next(splits(Bench(bench.scratch, quick=True), name)))
    scores: dict[str, list[float]] = {}
    times: dict[str, list[float]] = {}
    for name in names:
        runs, line = [trials(split) for split in splits(bench, name)], f"  {bench.label(name):18}"
        for model in runs[0]:
            score, took = np.mean([run[model] for run in runs], axis=0)
            scores.setdefault(model, []).append(score)
            times.setdefault(model, []).append(took)
            line += f"  {model} {score:.3f} in {took:.2f} s"
        print(line)
    if "FIGS" in scores:
        ratios = np.divide(times["FIGS"], times["hedgerow"])
        print(
            f"Fits: geometric mean x{geometric_mean(ratios):.1f} FIGS, x{min(ratios):.1f} at least"
        )
        gap = gap_left(scores["hedgerow"], scores["FIGS"], scores["boosting"])
        print(f"Left of the gap between FIGS and boosting: {gap:.2f}")
    if not bench.quick and all(map(bench.is_real, names)):
        gap = gap_left(scores["hedgerow"], *zip(*(RECORDED[name] for name in names), strict=True))
        print(f"Left of the gap between the recorded best rule peer and best black box: {gap:.2f}")
