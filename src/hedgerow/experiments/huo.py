"""The experiments of Huo, Qu and Zhang 2017: insert rows, and learn again or carry on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from time import process_time

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from hedgerow.errors import HedgerowError
from hedgerow.experiments.curves import plot_curves
from hedgerow.experiments.inputs import Data, Plan
from hedgerow.experiments.outputs import PaperTable, Results, spread
from hedgerow.learning.fitness import OVERLAPS, Scorer
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.survey import Survey
from hedgerow.learning.task import Settings
from hedgerow.model.membership import degrees_of
from hedgerow.model.phrases import counted
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.plots.words import plot_words
from hedgerow.progress import track

NAME = "huo"
SAMPLES: dict[str, tuple[str, ...]] = {
    "census": ("age_head", "head_income", "family_income"),
    "weather": ("temp", "humid", "pressure"),
}
"""The nearest to the paper's three columns, and three that drift with the seasons."""
COLUMNS, LEAST_VALUES = 3, Settings.terms
INSERTED_SHARE, STEPS = 30_000 / 63_756, 4
CONVERGED = 0.005
"""How near a search must come to its final fitness: half of the paper's last digit."""

SEARCHES = ("chc", "fcm-chc", "inc-chc")
EVERY_METHOD = (*SEARCHES, "gap-clusters", "quantile", "tuned")
WITH_FEWER_ROWS = ("fcm-chc", "inc-chc")
"""The methods of Tables 3 to 5."""
OLD_WORDS = "old words"


@dataclass(frozen=True)
class Trial:
    """The words that one method had, in one run, after some rows were inserted."""

    overlap: str
    method: str
    inserted: Survey
    whole: Survey
    words: Vocabulary
    seconds: float

    def records(self) -> Iterator[dict[str, object]]:
        for name, partition in self.words.columns.items():
            whole, inserted = self.whole.columns[name], self.inserted.columns[name]
            assert isinstance(whole, Summary) and isinstance(inserted, Summary)
            searched = self.method in SEARCHES
            yield {
                "overlap": self.overlap,
                "inserted": self.inserted.rows,
                "method": self.method,
                "column": name,
                "generations": converged_at(self.words.convergence[name]) if searched else None,
                "fitness": fitness_of(partition, whole, whole, self.overlap),
                "fitness_on_inserted": fitness_of(partition, inserted, whole, self.overlap),
                "cpu_seconds": self.seconds,
            }


def converged_at(trace: np.ndarray) -> int:
    """Return the first generation whose best is nearly the final best. The start is 0."""
    return int(np.argmax(trace[:, 0] >= trace[-1, 0] - CONVERGED))


def fitness_of(words: Partition, rows: Summary, domain: Summary, overlap: str) -> float:
    """Return the published fitness of any words, trapezoids too, on some rows."""
    scorer = Scorer([domain], Settings.frequent, overlap)
    shares = rows.shares @ degrees_of(rows.values, words.points, float)
    suitability = scorer.suitability(words.points[None], np.zeros(1, int))[0]
    return float(shares[scorer.is_frequent(shares)].sum() / suitability)


def rerun(data: Data, plan: Plan) -> Results:
    """Run Tables 1 to 5 and Figures 2 to 4, under both readings of the overlap."""
    original, batches = _split(data)
    runs = list(product(OVERLAPS, range(plan.runs)))
    trials = [
        trial
        for overlap, run in track(runs, f"Huo 2017 ({data.name})", len(runs))
        for trial in _trials(plan, run, overlap, original, batches)
    ]
    last = [trial for trial in trials if trial.inserted is batches[-1]]
    return Results(_tables(data, plan, trials), _figures(last))


def _split(data: Data) -> tuple[Survey, list[Survey]]:
    """Return the original rows and ever longer runs of the rest, in the paper's proportions."""
    inserted = round(data.frame.height * INSERTED_SHARE)
    first = data.frame.height - inserted
    original = data.survey(0, first)
    batches = [data.survey(first, first + inserted * (step + 1) // STEPS) for step in range(STEPS)]
    for name, column in original.columns.items():
        if column.distinct < LEAST_VALUES or not batches[0].columns[name].distinct:
            raise HedgerowError(
                f"{name!r} needs {LEAST_VALUES} different values in the first {first:,} rows, and "
                f"a value in the next {batches[0].rows:,}. Name other columns with --columns."
            )
    return original, batches


def _trials(
    plan: Plan, run: int, overlap: str, original: Survey, batches: list[Survey]
) -> Iterator[Trial]:
    def blank(method: str) -> Knowledge:
        return plan.blank(run, original, method=method, overlap=overlap)

    carried = {m: blank(m).learn(original) for m in ("inc-chc", "gap-clusters", "tuned")}
    for batch in batches:
        whole = original.merge(batch)
        for method in EVERY_METHOD if batch is batches[-1] else WITH_FEWER_ROWS:
            if method in carried:
                before, rows = carried[method], batch
            else:
                before, rows = blank(method), whole
            started = process_time()
            words = before.learn(rows).words
            yield Trial(overlap, method, batch, whole, words, process_time() - started)
        yield Trial(overlap, OLD_WORDS, batch, whole, carried["inc-chc"].words, 0.0)


def _tables(data: Data, plan: Plan, trials: list[Trial]) -> dict[str, PaperTable]:
    records = [record for trial in trials for record in trial.records()]
    means = (
        pl.DataFrame(records)
        .group_by("overlap", "inserted", "method", "column", maintain_order=True)
        .agg(
            pl.col("generations").mean().round(1),
            pl.col("fitness", "fitness_on_inserted", "cpu_seconds").mean(),
            deviation=pl.col("fitness").std().fill_null(0),
        )
    )
    most = max(trial.inserted.rows for trial in trials)
    full, fewer = means.filter(inserted=most), means.filter(pl.col("inserted") < most)
    rivals = full.filter(pl.col("method").is_in(["inc-chc", "gap-clusters"]))
    times = spread(rivals, ["overlap", "method"], "inserted", "{cpu_seconds:.4f}").to_series(-1)
    rows = f"{data.name}, {data.frame.height - most:,} + {most:,} rows"
    cell = "{generations} / {fitness:.2f} ({deviation:.2f}) / {fitness_on_inserted:.2f}"
    note = (
        f"Means of {counted(plan.runs, 'run')}: generations to converge / fitness on all rows "
        "(standard deviation) / fitness on the inserted rows."
    )
    return {
        "table-1": PaperTable(
            f"Table 1. Every method ({rows})",
            note,
            full.drop("cpu_seconds"),
            spread(full, ["overlap", "method"], "column", cell),
        ),
        "table-2": PaperTable(
            f"Table 2. The two incremental methods ({rows})",
            "Fitness on all rows, and the processor time to update all columns from summaries.",
            rivals["overlap", "method", "column", "fitness", "cpu_seconds"],
            spread(rivals, ["overlap", "method"], "column", "{fitness:.2f}").hstack(
                [times.alias("seconds")]
            ),
        ),
        "tables-3-to-5": PaperTable(
            f"Tables 3 to 5. Fewer inserted rows ({data.name})",
            note,
            fewer.drop("cpu_seconds"),
            spread(fewer, ["overlap", "inserted", "method"], "column", cell),
        ),
    }


def _figures(trials: list[Trial]) -> dict[str, Figure]:
    """Draw the population's mean fitness, and the words of the best run of Inc-CHC."""
    charts, shapes, summaries = {}, {}, {}
    for overlap, name in product(OVERLAPS, trials[0].words.columns):
        runs = {
            method: [t.words for t in trials if (t.overlap, t.method) == (overlap, method)]
            for method in SEARCHES
        }
        means = {m: np.mean([w.convergence[name][:, 1] for w in runs[m]], axis=0) for m in runs}
        charts[f"{overlap}: {name}"] = {m: (np.arange(len(y)), y) for m, y in means.items()}
        best = max(runs["inc-chc"], key=lambda words: words.convergence[name][-1, 0])
        title = f"{overlap}, fitness {best.convergence[name][-1, 0]:.2f}: {name}"
        shapes[title], summaries[title] = best[name], best.summaries[name]
    return {
        "figures-2-to-4": plot_curves(charts, "generation", "mean fitness", (3.6, 2.3)),
        "shapes": plot_words(Vocabulary(shapes, summaries=summaries), list(shapes), None),
    }
