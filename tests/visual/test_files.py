"""Reports and workbooks as files, and the example."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import hedgerow
from hedgerow.report import page


def test_a_report_holds_rows_only_if_asked(tmp_path):
    x = np.random.default_rng(0).integers(1_000_000, 9_000_000, 300)
    table = {"x": x, "y": 2 * x + 1, "note": [f"private{row}" for row in range(300)]}
    rules, path = hedgerow.mine(table), tmp_path / "report.html"

    def values_held():
        text = path.read_text(encoding="utf-8").replace(",", "")
        assert "private" not in text
        return sum(str(value) in text for value in x)

    rules.report(path)
    assert values_held() == 0
    rules.report(path, examples=table)
    assert 0 < values_held() <= 2 * page.EXAMPLE_ROWS * page.FINDINGS


def test_a_comparison_says_whose_rows_its_cards_show(weather, tmp_path):
    changes = hedgerow.compare(weather[:3000], by="origin", groups=["JFK", "LGA"])
    changes.report(path := tmp_path / "report.html")
    assert "here are those of the second (origin is LGA)" in path.read_text(encoding="utf-8")


def test_dates_that_rules_use_are_not_called_left_out(rules, every_rule, tmp_path):
    rules.report(path := tmp_path / "report.html")
    text = path.read_text(encoding="utf-8")
    assert "Left out" not in text and "weekday or month: <b>time_hour</b>" in text
    every_rule.report(path)
    assert "<b>time_hour</b>: dates or times" in path.read_text(encoding="utf-8")


def test_a_notice_sets_options_as_code_and_names_as_text(tmp_path):
    x = np.random.default_rng(0).random(300)
    table = {"x": x, "y": 2 * x, "`a=<i>`<u>": [f"note {row}" for row in range(300)]}
    hedgerow.mine(table).report(path := tmp_path / "report.html")
    text = path.read_text(encoding="utf-8")
    assert "<code>numbers</code> or <code>categories</code>" in text
    assert "<code>a=&lt;i&gt;</code>&lt;u&gt;" in text and "<u>" not in text


def test_a_report_is_never_written_over_its_table(tmp_path):
    (path := tmp_path / "table.html").write_text(text := "a,b\n" + "1,2\n3,4\n" * 20)
    rules = hedgerow.mine(path)
    with pytest.raises(hedgerow.HedgerowError, match="Will not write over"):
        rules.report(path)
    assert path.read_text() == text


def test_many_rules_make_a_small_file_that_names_its_limit(every_rule, tmp_path):
    many = every_rule[np.arange(page.MOST_RULES + 1) % len(every_rule)]
    many.report(path := tmp_path / "report.html")
    assert path.stat().st_size < 10_000_000
    assert "holds the first 100,000 of 100,001 rules" in path.read_text(encoding="utf-8")


def test_a_first_batch_has_a_report_too(weather, tmp_path):
    changes = hedgerow.Tracker().update(weather[:500])
    changes.report(path := tmp_path / "report.html")
    assert "first batch" in path.read_text(encoding="utf-8")
    assert "<svg" in changes._repr_html_()


def test_a_workbook_has_real_numbers_and_readable_widths(rules, tmp_path):
    rules.save(tmp_path / "rules.xlsx")
    book, frame = openpyxl.load_workbook(tmp_path / "rules.xlsx"), rules.to_polars()
    assert book.sheetnames == ["Rules", "Words", "About"]
    columns = {name: cells for name, *cells in book["Rules"].iter_cols(values_only=True)}
    assert columns["id"] == rules.ids
    assert columns["confidence"] == pytest.approx(frame["confidence"].to_list())
    assert book["Rules"].column_dimensions["B"].width >= frame["if"].str.len_chars().max()
    lowest = next(row for row in book["Words"].values if row[0] == "temp")
    assert lowest[4:8] == (None, None, *rules.words["temp"].terms[0].points[2:])


def test_a_long_workbook_holds_every_row_in_its_format(tmp_path):
    degrees = np.random.default_rng(0).random((50, 18))
    rules = hedgerow.mine_degrees(degrees, range(18), 0.001, 0.0, 5)
    assert len(rules) > 40_000
    rules.save(tmp_path / "rules.xlsx")
    read, frame = hedgerow.read_table(tmp_path / "rules.xlsx", sheet="Rules"), rules.to_polars()
    assert read["if"].to_list() == frame["if"].to_list()
    assert read["lift"].to_list() == frame["lift"].to_list()
    sheet = openpyxl.load_workbook(tmp_path / "rules.xlsx", read_only=True)["Rules"]
    assert sheet.max_row == len(rules) + 1
    assert sheet.cell(2, 1 + frame.columns.index("confidence")).number_format == "0.0%"


def test_a_workbook_of_degrees_leaves_infinity_blank(tmp_path):
    rules = hedgerow.mine_degrees([[1, 1], [0, 0]], ["a", "b"])
    rules.save(tmp_path / "rules.xlsx")
    book = openpyxl.load_workbook(tmp_path / "rules.xlsx")
    first = dict(zip(*list(book["Rules"].values)[:2], strict=True))
    assert (first["confidence"], first["conviction"]) == (1, None)
    assert "Words" not in book.sheetnames


def test_the_command_writes_a_report_without_the_heavy_libraries(weather, tmp_path):
    weather[:500].write_csv(tmp_path / "t.csv")
    script = (
        "import sys; from hedgerow.cli.commands import hedgerow;"
        "hedgerow(['mine', 't.csv', '--report', 'r.html'], standalone_mode=False);"
        "assert not {'matplotlib', 'sklearn', 'xlsxwriter'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
    assert "<h1>Patterns in t.csv</h1>" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_the_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "tour.py"))
    assert {path.suffix for path in tmp_path.iterdir()} == {".png", ".html", ".xlsx"}
