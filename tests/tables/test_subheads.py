"""Survey exports, which describe their columns in rows below the names."""

import csv
import io
import json

import pytest
import xlsxwriter

ANSWERS = ["Agree", "Neutral", "Disagree"]
COLUMNS = {
    "StartDate": ("Start Date", lambda n: f"2026-05-{1 + n % 28:02} 10:00:00"),
    "Progress": ("Progress", lambda n: 100 - n % 3),
    "Q1": ("The course was useful.\nSay how far you agree.", lambda n: ANSWERS[n % 3]),
    "Q2": ("Would you recommend it?", lambda n: ANSWERS[n % 2]),
    "Q3": ("Your age", lambda n: 20 + n),
}


@pytest.fixture(params=["csv", "xlsx"])
def export(request, save, tmp_path):
    def export(rows):
        if request.param == "csv":
            stream = io.StringIO()
            csv.writer(stream).writerows(rows)
            return save(stream.getvalue())
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        return tmp_path / "book.xlsx"

    return export


@pytest.mark.parametrize("names", [list(COLUMNS), ["Q1", "Q2"], ["StartDate", "Q2"], ["Q2", "Q3"]])
@pytest.mark.parametrize(("import_ids", "height"), [(True, 1), (True, 200), (False, 30)])
def test_names_questions_and_import_ids(names, import_ids, height, export, read):
    top = [names, [COLUMNS[name][0] for name in names]]
    if import_ids:
        top.append([json.dumps({"ImportId": name}) for name in names])
    rows = [tuple(COLUMNS[name][1](n) for name in names) for n in range(height)]
    path = export(top + rows)
    frame, notices = read(path)
    assert (frame.columns, frame.rows()) == (names, rows)
    assert "`first_row=2`" in notices
    assert read(path, first_row=2)[0].height == height + len(top) - 1


@pytest.mark.parametrize("first", ["Respondent ID", "Name"])
@pytest.mark.parametrize("single", ["Response", ""])
def test_questions_then_choices(first, single, export, read):
    top = [[first, "Useful?", "How do you travel?", "", ""], ["", single, "Bus", "Car", "Other"]]
    ids = range(1100, 1130) if first == "Respondent ID" else [f"p{n}" for n in range(30)]
    rows = [
        [name, ANSWERS[n % 3], "Bus" * (n % 2), "Car" * (n % 3 > 0), "Tram" * (n % 7 == 0)]
        for n, name in enumerate(ids)
    ]
    frame, _ = read(export(top + rows))
    assert frame.height == 30
    assert frame.columns[1:4] == ["Useful?", "How do you travel? - Bus", "How do you travel? - Car"]


def test_a_first_answer_is_not_a_question(export, read):
    rows = [["Q1", "Q2"], ["Strongly agree with it", "Agree"]]
    rows += [[ANSWERS[n % 3], ANSWERS[n % 2]] for n in range(30)]
    frame, notices = read(export(rows))
    assert (frame.height, notices) == (31, "")


def test_a_column_called_response(export, read):
    rows = [["A trial"], ["", "Dose", "Response"], [0, 5, 1.5], [1, 7, 2.5], [2, 9, 2.25]]
    assert read(export(rows))[0].columns[1:] == ["Dose", "Response"]
