"""The command that reruns the two papers."""

from types import ModuleType
from typing import Any

import click
from click import option

from hedgerow.cli import options
from hedgerow.cli.terminal import notify, show, watching
from hedgerow.errors import HedgerowError
from hedgerow.keywords import ReadingKeywords


def _experiment(columns: int, runs: int) -> options.Decorator:
    return options.group(
        click.argument("table", required=False),
        option(
            "--columns",
            multiple=True,
            metavar="COLS",
            help=f"The numeric columns to use (default: the first {columns}).",
        ),
        option("--runs", default=runs, metavar="N", help=f"Runs to average (default {runs})."),
        option("--seed", default=0, metavar="N", help="The first run's seed (default 0)."),
        option("--generations", type=int, metavar="N", help="Shorten or lengthen the searches."),
        option(
            "--out", default="results", metavar="FOLDER", help="Where to write (default results)."
        ),
        options.options_for(ReadingKeywords),
    )


@click.group()
def reproduce() -> None:
    """Rerun a paper's experiments, on the samples or on your own table."""


@reproduce.command("huo")
@_experiment(columns=3, runs=6)
def reproduce_huo(table: str | None, **given: Any) -> None:
    """Huo 2017: incremental CHC against learning again.

    Without a TABLE it runs on the census sample and, for real drift, on the weather sample.
    With --columns it runs on the census alone.
    """
    from hedgerow.experiments import huo

    _rerun(huo, table, **given)


@reproduce.command("tran")
@_experiment(columns=10, runs=1)
def reproduce_tran(table: str | None, **given: Any) -> None:
    """Tran 2018: hedge algebras at several granularities.

    Without a TABLE it runs on the census sample.
    """
    from hedgerow.experiments import tran

    _rerun(tran, table, **given)


def _rerun(
    paper: ModuleType,
    table: str | None,
    columns: tuple[str, ...],
    runs: int,
    seed: int,
    generations: int | None,
    out: str,
    **reading: Any,
) -> None:
    from hedgerow.experiments.inputs import Data, Plan
    from hedgerow.experiments.outputs import folder_at

    plan = Plan(runs, seed, generations)
    reading = options.stated(reading)
    if table is not None:
        sources = [(Data.read(table, **reading), columns)]
    elif reading:
        raise HedgerowError("The reading options are for a table of your own. Name one.")
    elif columns:
        sources = [(Data.sample("census"), columns)]
    else:
        sources = [(Data.sample(name), own) for name, own in paper.SAMPLES.items()]
    chosen = [data.chosen(names, paper.COLUMNS, paper.LEAST_VALUES) for data, names in sources]
    folder = folder_at(out)
    with watching():
        for data in chosen:
            notify(*data.notices)
            results = paper.rerun(data, plan)
            prefix = f"{paper.NAME}-{data.name}"
            results.save(folder, prefix, data.files)
            show(results.lines())
            notify(f"Wrote the tables and figures to {folder / prefix}-*.")
