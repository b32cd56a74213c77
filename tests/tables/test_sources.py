"""Frames, arrays, workbooks, ARFF, JSON, databases, and mistakes in naming them."""

import datetime as dt
import gzip
import sqlite3
import subprocess
import sys
import traceback
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from hedgerow.errors import HedgerowError
from hedgerow.tables import ReadOptions, limits, open_source


@pytest.mark.parametrize(
    "convert",
    [
        pl.DataFrame.clone,
        pl.DataFrame.lazy,
        pl.DataFrame.to_arrow,
        pl.DataFrame.to_pandas,
        lambda table: table.to_pandas().convert_dtypes(),
        lambda table: table.to_pandas(use_pyarrow_extension_array=True),
        lambda table: table.to_pandas().astype(object),
        lambda table: table.to_pandas().astype({"sex": "category"}),
        lambda table: table.to_dict(as_series=False),
        lambda table: pa.RecordBatchReader.from_stream(table.to_arrow()),
    ],
)
def test_frames(convert, birds, read):
    assert_frame_equal(read(convert(birds))[0], birds)


def test_types_that_come_out(read):
    table = {
        "price": [Decimal("1.50"), None, Decimal("2.25")],
        "mixed": [9.471, "?", 3],
        "code": pd.Categorical([1, 2, None]),
        "float": np.array([np.inf, np.nan, -999.9], np.float32),
        "day": np.array(["2024-01-31", "NaT", "2024-02-01"], "datetime64[D]"),
        "list": [[1], [2], []],
        "nothing": [None] * 3,
    }
    with open_source(table, ReadOptions(missing=-999.9)) as source:
        frame = source.read()
        assert (source.dates, source.size, source.files) == ({"day"}, 0, ())
    assert frame.row(0) == (1.5, 9.471, "1", None, dt.datetime(2024, 1, 31), [1], None)
    assert frame["float"].null_count() == 3
    assert "'inf' on row 1" in source.notices[-1]


def test_a_frame_keeps_its_empty_rows_and_is_not_changed(read):
    table = pd.DataFrame(
        [[1.0, "a"], [np.nan, np.nan], [np.inf, " A"]], columns=[0, 0], dtype=object
    )
    before = table.copy()
    frame, _ = read(table)
    assert (frame.columns, frame.height) == (["0", "0_2"], 3)
    pd.testing.assert_frame_equal(table, before)


def test_arrays(read):
    assert read(np.arange(2))[0].to_dicts() == [{"x0": 0}, {"x0": 1}]
    assert read(np.array([["1", "a"]]))[0].to_dicts() == [{"x0": 1, "x1": "a"}]
    assert read(np.array([(1, b"a")], [("n", ">i4"), ("s", "S1")]))[0].rows() == [(1, "a")]
    assert read(np.ma.array([1.0, 2.0], mask=[0, 1]))[0].rows() == [(1.0,), (None,)]


def test_plain_use_imports_nothing_heavy_and_pandas_needs_no_pyarrow(save):
    script = """
import sys
sys.modules["pyarrow"] = None
from hedgerow.tables import open_source
open_source(sys.argv[1]).read()
assert not {"pandas", "charset_normalizer", "python_calamine", "sqlalchemy"} & set(sys.modules)
import pandas
table = pandas.DataFrame({"a": ["x", None], "b": pandas.array([1, None])})
assert open_source(table).read().rows() == [("x", 1), (None, None)]
"""
    subprocess.run([sys.executable, "-c", script, save("a,b\n1,é\n")], check=True)


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        small = book.add_worksheet("Small")
        for number, row in enumerate([["a", "b"], [9.471, "1,5"]]):
            small.write_row(number, 0, row)
        merged = book.add_worksheet("Merged")
        merged.merge_range("A1:A2", "region")
        merged.merge_range("B1:C1", "sales")
        merged.write_row("B2", ["spring", "autumn"])
        merged.merge_range("A3:A4", "north")
        merged.write_row("B3", [1, 2])
        merged.write_row("B4", [3])
        merged.write_formula("C4", "=1/0", None, "#DIV/0!")
    return tmp_path / "book.xlsx"


def test_choice_of_sheet(workbook, read):
    for sheet in ("Small", 1, "1"):
        assert read(workbook, sheet=sheet)[0].rows() == [(9.471, 1.5)]
    with pytest.raises(HedgerowError, match="Did you mean 'Small'"):
        read(workbook, sheet="smal")


def test_merged_cells(workbook, read):
    frame, _ = read(workbook)
    assert frame.columns == ["region", "sales spring", "sales autumn"]
    assert frame.rows() == [("north", 1, 2), ("north", 3, None)]


def test_keel_and_sparse_rows(save, read):
    head = "@relation r\n@attribute a real[0, 9]\n@attribute b{0, 1}\n@inputs a\n@data\n"
    frame, _ = read(save(head + "1.5, 1\n<null>,0\n% note\n{1 1}\n{0 2}\n"))
    assert frame.rows() == [(1.5, "1"), (None, "0"), (0, "1"), (2, "0")]
    with pytest.raises(HedgerowError, match="Line 7 "):
        read(save(head + "1,1\n1,1,1\n"))


def test_json_lines(save, read):
    frame, _ = read(save('// note\n{"a": {"b": 1}}\n\n{"c": true, "a": {"b": "2"}}\n'))
    assert frame.to_dicts() == [{"a.b": 1, "c": None}, {"a.b": 2, "c": True}]
    with pytest.raises(HedgerowError, match=r"Line 2 .* not valid JSON"):
        read(save('{"a": 1}\n{"a": \n'))


def test_files_must_share_their_columns(save, read):
    first, empty = save("a,b\n1,x\n2,x\n", "1.csv"), save("a,b\n", "2.csv")
    assert read([first, empty, save("b,a\nX,3\n", "3.csv")])[0]["b"].to_list() == ["x"] * 3
    assert read(first.with_name("?.csv"))[0].height == 3
    with pytest.raises(HedgerowError, match="only one of them has 'b', 'c'"):
        read([first, save("a,c\n1,2\n", "4.csv")])


@pytest.mark.parametrize(
    "url",
    [
        "nosuchdialect://ann:hunter2@/db",
        "sqlite://ann:hunter2@/db?uri=true",
        "nosuchdialect://ann:x@hunter2@/db",
        "nosuchdialect://ann:hunter2",
        "nosuchdialect:/ann:hunter2@/db",
        "sqlite:///:memory:?uri=true&timeout=hunter2&password=hunter2",
    ],
)
def test_passwords_stay_out_of_errors(url, read):
    with pytest.raises(HedgerowError) as caught:
        read(url, query="SELECT 1")
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_database_mistakes(tmp_path, read):
    connection = sqlite3.connect(":memory:")
    with pytest.raises(HedgerowError, match="--query"):
        read(connection)
    with pytest.raises(HedgerowError, match="no such table"):
        read(connection, query="SELECT * FROM sales")
    with pytest.raises(HedgerowError, match="no rows"):
        read(connection, query="SELECT 1 WHERE 0")
    connection.close()
    with pytest.raises(HedgerowError, match="no SQLite file"):
        read(f"sqlite:///{tmp_path}/typo.db", query="SELECT 1")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("no/such/file.csv", "no file"),
        ("", "path is empty"),
        (None, "Cannot read a table"),
        (pd.DataFrame({"a": [1]}).groupby("a"), "Cannot read a table"),
        ([], "paths"),
        ([[1, 2]], "paths"),
        ({}, "no rows"),
        ({"a": []}, "no rows"),
        ({"a": 1}, "list of values"),
        ({"a": [1], "b": [1, 2]}, "same length"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        (pl.LazyFrame({"a": [1]}).select("b"), "LazyFrame"),
    ],
)
def test_things_that_are_not_tables(table, message, read):
    with pytest.raises(HedgerowError, match=message):
        read(table)


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"separator": "ab"},
        {"decimal": ";"},
        {"header": -1},
        {"header": 3, "first_row": 2},
        {"baskets": "a"},
        {"baskets": "a,a"},
        {"numbers": "a", "categories": "a"},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(HedgerowError, match=f"--{next(iter(options))}"):
        ReadOptions(**options)


def test_limits(save, read, monkeypatch):
    with pytest.raises(HedgerowError, match="20,001 columns"):
        read(save("a," * 20_000 + "a\n" + "1," * 20_000 + "1\n"))
    with pytest.raises(HedgerowError, match=r"line 2 .* longer than the limit"):
        read(save("a\n" + "x" * limits.MAX_LINE_BYTES))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(HedgerowError, match="unpacks to more"):
        read(save(gzip.compress(b"1,2\n" * 100_000)))
