"""Score a linear model on hedgerow's features, beside `KBinsDiscretizer` with as many bins."""

import warnings

import polars as pl
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import KBinsDiscretizer

from benchmarks.bench import Bench
from hedgerow.sklearn import FuzzyDiscretizer, RuleFeatures

BINS = 4
TABLES = ["diamonds", "bike", "wine", "adult", "spambase"]
BINNINGS = ("quantile", "uniform", "kmeans")


class Unsupervised(FuzzyDiscretizer):
    """Words learned without `y`, as the bins are."""

    def fit(self, X: object, y: object = None) -> FuzzyDiscretizer:
        return super().fit(X)


def scores(inputs: pl.DataFrame, y: pl.Series, splits: int) -> dict[str, float]:
    numbers = inputs.select(pl.selectors.numeric())
    X = numbers.fill_null(strategy="mean").to_numpy()  # bins take no gaps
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
    folds = KFold(splits, shuffle=True, random_state=0)
    return {
        name: cross_val_score(
            make_pipeline(step, model), X, y.to_numpy(), cv=folds, scoring=scoring
        ).mean()
        for name, step in transformers.items()
    }


def main(bench: Bench) -> None:
    results = {}
    for name in bench.size(TABLES, TABLES[:1]):
        with warnings.catch_warnings():  # tied values make KBinsDiscretizer merge bins, and say so
            warnings.filterwarnings("ignore", module="sklearn")
            results[name] = row = scores(*bench.labelled(name), bench.size(5, 2))
        if len(results) == 1:
            print(f"{'':22}" + "".join(f"{heading:>15}" for heading in row))
        print(f"{bench.label(name):22}" + "".join(f"{score:15.4f}" for score in row.values()))
    for rivals in (BINNINGS[:1], BINNINGS):
        wins = sum(
            all(row["Fuzzy"] > row[f"KBins {way}"] for way in rivals) for row in results.values()
        )
        print(f"FuzzyDiscretizer beats KBins ({', '.join(rivals)}) on {wins} of {len(results)}.")
