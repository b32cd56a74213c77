"""Score a linear model on hedgerow's features, beside `KBinsDiscretizer` with as many bins."""

import warnings
from pathlib import Path

import polars as pl
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import KBinsDiscretizer

import hedgerow
from hedgerow.sklearn import FuzzyDiscretizer, RuleFeatures

BINS = 4
TABLES = {  # each one's target, and the columns that would give it away
    "diamonds.csv.gz": ("price", []),
    "bike_hour.csv": ("cnt", ["instant", "casual", "registered"]),
    "winequality-white.csv": ("quality", []),
    "adult.csv.gz": ("income", []),
    "spambase.arff": ("class", []),
}
BINNINGS = ("quantile", "uniform", "kmeans")


class Unsupervised(FuzzyDiscretizer):
    """Words learned without `y`, as the bins are."""

    def fit(self, X, y=None):
        return super().fit(X)


def scores(path: Path, target: str, leaks: list[str]) -> dict[str, float]:
    table = hedgerow.read_table(path)
    X, y = table.drop(target, *leaks).select(pl.selectors.numeric()).to_numpy(), table[target]
    classes = y.n_unique() == 2
    model, scoring = (LogisticRegression(max_iter=1000), "roc_auc") if classes else (Ridge(), "r2")
    transformers = {
        **{
            f"KBins {way}": KBinsDiscretizer(BINS, strategy=way, random_state=0) for way in BINNINGS
        },
        "Fuzzy": FuzzyDiscretizer(terms=BINS),
        "Fuzzy, no y": Unsupervised(terms=BINS),
        "Rules": RuleFeatures(terms=BINS),
        "Fuzzy + rules": make_union(FuzzyDiscretizer(terms=BINS), RuleFeatures(terms=BINS)),
    }
    folds = KFold(5, shuffle=True, random_state=0)
    return {
        name: cross_val_score(
            make_pipeline(step, model), X, y.to_numpy(), cv=folds, scoring=scoring
        ).mean()
        for name, step in transformers.items()
    }


def main(data: Path) -> None:
    results = {}
    for name, (target, leaks) in TABLES.items():
        with warnings.catch_warnings():  # tied values make KBinsDiscretizer merge bins, and say so
            warnings.filterwarnings("ignore", module="sklearn")
            results[name] = row = scores(data / name, target, leaks)
        if len(results) == 1:
            print(f"{'':22}" + "".join(f"{heading:>15}" for heading in row))
        print(f"{name:22}" + "".join(f"{score:15.4f}" for score in row.values()), flush=True)
    for rivals in (BINNINGS[:1], BINNINGS):
        wins = sum(
            all(row["Fuzzy"] > row[f"KBins {way}"] for way in rivals) for row in results.values()
        )
        print(f"FuzzyDiscretizer beats KBins ({', '.join(rivals)}) on {wins} of {len(results)}.")
