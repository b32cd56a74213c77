from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from matplotlib.image import imread
from pytest import approx

from hedgerow import HedgerowError
from hedgerow.cli.reproduce import reproduce
from hedgerow.experiments.huo import converged_at

TINY = "--runs", "1", "--generations", "5"
NOT_MATH = r"$\cost$"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "id": range(400),
            "town": rng.choice(["Ayr", "Ely"], 400),
            "method": np.where(rng.random(400) < 0.1, -200, rng.normal(50, 9, 400).round(1)),
            NOT_MATH: rng.gamma(2, 10, 400).round(2),
            "flag": rng.integers(0, 2, 400),
        }
    )
    frame.write_csv("own.csv")
    frame[:9].write_csv("short.csv")
    frame["town", "flag"].write_csv("words.csv")
    frame.with_columns(late=(pl.col("id") - 300).clip(0)).write_csv("late.csv")
    return frame


def run(*arguments):
    return CliRunner().invoke(reproduce, arguments, catch_exceptions=False)


def test_convergence_is_the_first_generation_near_the_final_best():
    best = np.array([0.5, 0.9, 0.996, 0.999, 1.0])
    assert converged_at(np.column_stack([best, best / 2])) == 2
    assert converged_at(np.ones((4, 2))) == 0


def test_huo_on_the_samples(tmp_path):
    printed = run("huo", *TINY).stdout
    assert "census, 33,756 + 30,000 rows" in printed and "weather, 13,827 + 12,288 rows" in printed
    assert len(list(tmp_path.glob("results/huo-*.png"))) == 4
    first = pl.read_csv("results/huo-census-table-1.csv")
    assert first.height == 2 * 7 * 3
    assert first.filter(overlap="reach")["fitness"].max() <= 1 + 1e-9
    assert first.filter(method="quantile")["fitness"].to_list() == approx([1] * 6)
    assert first.filter(method="inc-chc")["generations"].is_between(0, 5).all()
    fewer = pl.read_csv("results/huo-census-tables-3-to-5.csv")
    assert set(fewer["inserted"]) == {7_500, 15_000, 22_500}
    assert set(pl.read_csv("results/huo-census-table-2.csv")["method"]) == {
        "inc-chc",
        "gap-clusters",
    }


def test_huo_on_a_users_table_follows_the_seed():
    def fitness(seed):
        result = run("huo", "own.csv", *TINY, "--missing", "-200", "--seed", seed, "--out", "a/b")
        assert result.stdout.splitlines()[2].split() == ["overlap", "method", "method", NOT_MATH]
        return pl.read_csv("a/b/huo-table-table-1.csv")

    first = fitness("1")
    assert set(first["column"]) == {"method", NOT_MATH}
    assert first.equals(fitness("1")) and not first.equals(fitness("2"))


def test_tran_counts_agree_across_tables_and_levels(tmp_path):
    printed = run("tran", *TINY, "--columns", "age_head,persons,head_income").stdout
    assert "census, 3 columns, 63,756 rows" in printed
    sizes, methods = (pl.read_csv(f"results/tran-census-table-{n}.csv") for n in (1, 2))
    hedge = methods.filter(method="hedge")["count"]
    levels = sum(methods.filter(method=f"hedge, level {n}")["count"] for n in range(3))
    assert sizes.filter(size=1)["count"].to_list() == hedge[:7].to_list()
    assert levels.to_list() == hedge.to_list()
    assert sizes.filter(size=3)["count"][0] > 0 == sizes.filter(size=4)["count"].sum()
    strong = methods.filter(pl.col("method").str.contains(r"single|level \d"))
    assert (strong["count"] <= 3 * (100 // strong["min_support"])).all()
    for number in (4, 5, 7, 8):
        assert imread(tmp_path / f"results/tran-census-figure-{number}.png").std() > 0.02


def test_tran_on_a_users_table():
    run("tran", "own.csv", *TINY, "--runs", "2", "--missing", "-200")
    sizes = pl.read_csv("results/tran-table-table-1.csv")
    assert sizes.filter(size=2)["count"][0] > 0 == sizes.filter(size=3)["count"].sum()
    assert sizes.filter(size=1, min_support=80)["count"].item() < 6


@pytest.mark.parametrize("paper", ["huo", "tran"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["short.csv"], "9 rows, too few"),
        (["words.csv"], "no numeric column"),
        (["own.csv", "--columns", "metod"], "Did you mean 'method'"),
        (["own.csv", "--columns", "town,flag,method"], "unlike town, flag"),
        (["own.csv", "--runs", "0"], "`runs` takes"),
        (["own.csv", "--seed", "-1"], "`seed` takes"),
        (["own.csv", "--out", "own.csv"], "Cannot make the folder"),
        (["own.csv", "--baskets", "id,town"], "Drop --baskets"),
        (["--missing", "0"], "a table of your own"),
    ],
)
def test_mistakes(paper, arguments, message):
    with pytest.raises(HedgerowError, match=message):
        run(paper, *arguments)


def test_huo_needs_values_before_the_insertion():
    with pytest.raises(HedgerowError, match="'late' needs 4 different values in the first 212"):
        run("huo", "late.csv", "--columns", "late")


def test_results_never_replace_the_table(table):
    table.write_csv("huo-table-table-1.csv")
    with pytest.raises(HedgerowError, match="in use"):
        run("huo", "huo-table-table-1.csv", *TINY, "--out", ".")
    assert pl.read_csv("huo-table-table-1.csv").equals(table)


def test_the_page_on_huo_has_the_table_that_is_printed():
    page = (Path(__file__).parents[2] / "docs" / "huo-2017.md").read_text("utf-8")
    run("huo", "--columns", "age_head,head_income,family_income")
    searches = pl.read_csv("results/huo-census-table-1.csv").drop_nulls("generations")
    rows = searches.partition_by("overlap", "method")
    assert len(rows) == 6
    for row in rows:
        cells = (f"{own['generations']} / {own['fitness']:.2f}" for own in row.to_dicts())
        assert f"| `{row['method'][0]}` | {' | '.join(cells)} |" in page
