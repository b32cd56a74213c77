"""The same table, saved in each way that people save it, reads the same."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sqlite3
from contextlib import closing

import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal


@pytest.fixture(params=["weather", "birds"])
def table(request):
    return request.getfixturevalue(request.param)


def text(table, number=str, missing="", above=(), units=(), below=(), **dialect):
    def cell(value):
        return missing if value is None else value if isinstance(value, str) else number(value)

    stream = io.StringIO()
    rows = ([cell(value) for value in row] for row in table.rows())
    csv.writer(stream, **{"lineterminator": "\n"} | dialect).writerows(
        [*above, table.columns, *units, *rows, *below]
    )
    return stream.getvalue()


def grouped(thousands, decimal):
    return lambda value: f"{value:,}".translate(str.maketrans(",.", thousands + decimal))


def totals(table, label):
    return [[label] + [c.sum() if c.dtype.is_numeric() else "" for c in table.get_columns()[1:]]]


def units(table):
    return [["mm" if column.dtype.is_numeric() else "" for column in table]]


FORMS = {
    "semicolons": lambda t: text(t, delimiter=";"),
    "tabs": lambda t: text(t, delimiter="\t"),
    "bars": lambda t: text(t, delimiter="|"),
    "blanks": lambda t: text(t, missing="NA", delimiter=" ", lineterminator="\r\n") + "\x1a",
    "space after comma": lambda t: text(t, delimiter=";", quoting=csv.QUOTE_ALL).replace(";", ", "),
    "all quoted": lambda t: text(t, quoting=csv.QUOTE_ALL),
    "carriage returns": lambda t: text(t, lineterminator="\r"),
    "doubled returns": lambda t: text(t, lineterminator="\r\r\n"),
    "trailing separators": lambda t: text(t, lineterminator=",,\n"),
    "trailing separator on data": lambda t: text(t, lineterminator=",\n").replace(",\n", "\n", 1),
    "leading empty column": lambda t: "".join("," + line for line in text(t).splitlines(True)),
    "blank rows": lambda t: text(t, units=[[]], below=[[""] * t.width, []]),
    "bom": lambda t: text(t).encode("utf-8-sig"),
    "utf-16": lambda t: text(t, delimiter="\t").encode("utf-16"),
    "utf-16 without bom": lambda t: text(t).encode("utf-16-le"),
    "cp1252 pounds": lambda t: text(t, "£{}".format).encode("cp1252"),
    "gzip": lambda t: gzip.compress(text(t).encode()),
    "bzip2": lambda t: bz2.compress(text(t).encode()),
    "xz": lambda t: lzma.compress(text(t).encode()),
    "sep line": lambda t: "sep=;\n" + text(t, delimiter=";"),
    "titles": lambda t: text(t, above=[["Survey, 2024"], ["Rows:", t.height], []]),
    "padded title": lambda t: text(t, above=[["Survey"] + [""] * (t.width - 1)]),
    "comments": lambda t: "# Made by a, b and c\n" * 150 + text(t),
    "code fence": lambda t: f"```csv\n{text(t)}```\n",
    "units": lambda t: text(t, units=units(t)),
    "totals": lambda t: text(t, below=totals(t, "Total")),
    "unlabelled totals": lambda t: text(t, below=totals(t, "")),
    "totals and note": lambda t: text(t, below=[*totals(t, "All birds"), [], ["Source: us"]]),
    "joined files": lambda t: text(t[:50]) + "\ufeff" + text(t[50:]),
    "decimal commas": lambda t: text(t, lambda v: str(v).replace(".", ","), delimiter=";"),
    "thousands commas": lambda t: text(t, grouped(",", ".")),
    "thousands points": lambda t: text(t, grouped(".", ","), delimiter=";"),
    "thousands spaces": lambda t: text(t, grouped("\u202f", ","), delimiter=";"),
    "accounting": lambda t: text(t, lambda v: f"(${-v:,})" if v < 0 else f"${v:,}"),
    "percent": lambda t: text(t, "{}%".format),
    "question marks": lambda t: text(t, missing="?"),
    "error cells": lambda t: text(t, missing="#DIV/0!"),
    "json lines": lambda t: t.write_ndjson(),
    "json array": lambda t: json.dumps(t.to_dicts(), indent=1),
    "json without null keys": lambda t: "\n".join(
        json.dumps({key: value for key, value in row.items() if value is not None})
        for row in t.to_dicts()
    ),
}


def assert_same(frame, table):
    assert [d.is_numeric() for d in frame[table.columns].dtypes] == [
        d.is_numeric() for d in table.dtypes
    ]
    assert_frame_equal(frame, table, check_dtypes=False, check_column_order=False, rel_tol=1e-12)


def test_a_clean_file_gives_no_notice(table, save, read):
    frame, notices = read(save(text(table)))
    assert_frame_equal(frame, table)
    assert notices == ""


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(form, table, save, read):
    assert_same(read(save(FORMS[form](table)))[0], table)


def test_no_header(table, save, read):
    frame, notices = read(save(table.write_csv(include_header=False)))
    assert frame.rows() == table.rows()
    assert "`header`" in notices


def test_standard_input(table, read, monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(gzip.compress(text(table).encode())))
    monkeypatch.setattr("sys.stdin", piped)
    assert_same(read("-")[0], table)


def test_missing_codes(table, save, read):
    assert_same(read(save(text(table, missing="-200.0")), missing=-200)[0], table)


def test_workbook(table, tmp_path, read):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Notes")
        sheet = book.add_worksheet("Data")
        rows = [["Survey"], [], table.columns, *units(table), *table.rows(), *totals(table, "Sum")]
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 2, row)
    frame, notices = read(tmp_path / "book.xlsx")
    assert_same(frame, table)
    assert "'Data'" in notices
    assert "row 4 of" in notices


def test_arff(table, save, read):
    kinds = ["numeric" if dtype.is_numeric() else "string" for dtype in table.dtypes]
    head = "".join(f"@ATTRIBUTE '{n}' {k}\n" for n, k in zip(table.columns, kinds, strict=True))
    data = text(table, missing="?", quotechar="'").partition("\n")[2]
    assert_same(read(save(f"% A note\n@relation t\n{head}@data\n{data}"))[0], table)


def test_database(table, tmp_path, read):
    path = tmp_path / "data.db"
    query = "SELECT * FROM t WHERE 'a:b' LIKE '%:b'"
    with closing(sqlite3.connect(path)) as connection:
        table.to_pandas().to_sql("t", connection, index=False)
        for database in (connection, path, f"sqlite:///{path}"):
            assert_same(read(database, query=query)[0], table)


def test_a_folder_of_mixed_formats(table, tmp_path, save, read):
    save(text(table[:40]), "a.csv")
    save(FORMS["decimal commas"](table[40:80, ::-1]), "b.csv")
    table[80:].write_parquet(tmp_path / "c.parquet")
    save("About these files", "README.txt")
    save("", "_SUCCESS")
    frame, notices = read(tmp_path)
    assert_same(frame, table)
    assert "README.txt" in notices
    assert "_SUCCESS" not in notices


def test_parquet_that_stores_numbers_as_text(table, tmp_path, read):
    table.cast(pl.String).fill_null("n/a").write_parquet(tmp_path / "t.parquet")
    whole = [column.name for column in table if column.dtype.is_integer()]
    assert_same(read(tmp_path / "t.parquet", numbers=whole)[0], table)
