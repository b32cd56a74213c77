"""Users' text stays text, wherever it is shown."""

import csv
import io

import openpyxl
import polars as pl
import pytest
from click.testing import CliRunner
from matplotlib.text import Text
from openpyxl.utils.escape import unescape

import hedgerow
from hedgerow.cli.commands import hedgerow as command
from hedgerow.model.phrases import printable


@pytest.fixture(scope="module")
def found(awkward):
    return hedgerow.mine(awkward, all_rules=True, min_support=0.05, max_length=2)


@pytest.fixture(scope="module")
def moved(awkward):
    tracker = hedgerow.Tracker()
    tracker.update(awkward)
    return tracker.update(awkward.with_columns(pl.selectors.numeric() + 50))


def test_in_the_report(visit, found, awkward, awkward_names):
    page = visit(found, title="</title><i>", examples=awkward)
    assert page.title() == page.inner_text("h1") == "</title><i>"
    for name in map(printable, awkward_names):
        assert name in page.locator("#columns h3").all_inner_texts()
        assert name in page.locator("#columns .category > span").all_inner_texts()
        page.select_option("[name=conclusion]", label=f"kind is {name}")
        page.dispatch_event("#table tbody tr", "click")
        assert page.inner_text("#detail-sentence").endswith(f"then kind is {name}.")
        assert page.inner_text("#detail .category.chosen > span") == name
        page.keyboard.press("Escape")


def test_in_the_report_of_an_update(visit, moved, awkward_names):
    assert visit(moved).locator("#shifted h3").all_inner_texts() == [*map(printable, awkward_names)]


def test_in_a_notebook(visit, found, moved, awkward, awkward_names):
    for result in (found.words, found.filter(conclusion="kind"), moved):
        text = visit(result._repr_html_()).inner_text(".mathjax_ignore")
        assert all(printable(name) in text for name in awkward_names)
    explanation = found.filter(mentions=awkward_names[0]).explain(0, awkward)
    assert awkward_names[0] in visit(explanation._repr_html_()).locator("th").all_inner_texts()


@pytest.mark.filterwarnings("error")
def test_in_plots(found, moved, awkward, awkward_names):
    formula = r"$\nope$"  # drawing it as mathematics would raise an error
    explanation = found.filter(conclusion=f"kind is {formula}").explain(0, awkward)
    for figure, names in [
        (found.words.plot(), awkward_names),
        (found.words.plot_convergence(formula), [formula]),
        (found.plot("network"), awkward_names),
        (moved.plot(formula), [formula]),
        (explanation.plot(), [formula]),
    ]:
        figure.savefig(io.BytesIO())
        texts = {text.get_text() for text in figure.findobj(Text)}
        assert set(map(printable, names)) <= texts


def test_in_the_terminal_and_a_csv_file(awkward, awkward_names, tmp_path):
    awkward.write_csv(table := tmp_path / "table.csv")
    arguments = ["mine", str(table), "--all", "--max-length", "2", "--min-support", "0.05"]
    result = CliRunner().invoke(command, [*arguments, "--out", str(tmp_path / "rules.csv")])
    assert all(printable(name) in result.stdout for name in awkward_names)
    assert "\x1b" not in result.output
    with (tmp_path / "rules.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [rule[side] for rule in csv.DictReader(file) for side in ("if", "then")]
    assert all(f"kind is {name}" in cells for name in awkward_names)
    assert any(cell.startswith("'=1+1") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_in_a_workbook(found, awkward_names, tmp_path):
    found.save(tmp_path / "rules.xlsx")
    book = openpyxl.load_workbook(tmp_path / "rules.xlsx")
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    for column in "AB":
        assert set(awkward_names) <= {unescape(cell.value) for cell in book["Words"][column]}
