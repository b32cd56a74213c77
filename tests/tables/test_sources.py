"""Frames, arrays, workbooks, and mistakes in naming them."""

import datetime as dt
import gzip
import subprocess
import sys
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
from hedgerow.tables.frames import to_polars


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
        lambda table: {column.name: column.to_arrow() for column in table},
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


def test_order_and_lists_are_kept():
    levels = ["low", "mid", "high"]
    table = pd.DataFrame(
        {
            "ordered": pd.Categorical(["high", None], levels, ordered=True),
            "plain": pd.Categorical(["A", "a"]),
            "items": [["tea", "jam"], np.array(["tea"])],
            "amounts": [[1], [2.5]],
        }
    )
    expected = [pl.Enum(levels), pl.Categorical, pl.List(pl.String), pl.List(pl.Float64)]
    for given in (table, pa.table(table), to_polars(table, []), to_polars(table, []).lazy()):
        with open_source(given) as source:
            assert list(source.parts[0].types.values()) == expected
            assert source.read()["amounts"].to_list() == [[1], [2.5]]


def test_digits_are_codes_only_where_they_were_all_text(read):
    table = {"zip": ["10115", "75001", "10115"], "age": [31, "?", 45], "n": [np.int64(1), 2, 3.5]}
    assert read(table)[0].rows() == [("10115", 31, 1), ("75001", None, 2), ("10115", 45, 3.5)]


def test_a_lone_surrogate(read):
    cells = ["a\ud800", "a\udc00", "é"]
    columns = {"text\udce9": cells, "mixed": [1, *cells[1:]]}
    pandas = pd.DataFrame({"text": pd.Series(cells, dtype=object)})
    for table in (columns, pandas, np.array(cells)):
        assert read(table)[0].to_series().to_list() == ["a\\ud800", "a\\udc00", "é"]


def test_a_named_index_is_data_but_not_a_feature(read):
    table = pd.DataFrame({"region": ["n", "s"], "sales": [3, 4]}, index=[7, 5])
    indexed = table.set_index("region", append=True)
    for given in (table, indexed, table.set_index("region", drop=False), pa.table(table)):
        assert read(given)[0].to_dict(as_series=False) == table.to_dict("list")
    assert to_polars(indexed, []).columns == ["sales"]


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        (b"$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        (b"$FL3@(#) IBM SPSS STATISTICS", "SPSS"),
        (bytes(12) + b"\xc2\xea\x81\x60\xb3\x14\x11\xcf", "SAS"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
        (gzip.compress(b"X\n\0\0\0\3\0\4", mtime=0), "R data"),
    ],
)
def test_other_formats_are_named(start, kind, save, read):
    with pytest.raises(HedgerowError, match=f"is an? {kind} file"):
        read(save(start))


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_is_named(version, tmp_path, read):
    pd.DataFrame({"a": [1]}).to_stata(tmp_path / "survey.dta", version=version)
    with pytest.raises(HedgerowError, match=r"Stata file.*pandas\.read_stata"):
        read(tmp_path)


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
table = pandas.DataFrame({"a": ["z", None], "b": pandas.array([1, None])})
assert open_source(table).read().rows() == [("z", 1), (None, None)]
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


def test_files_must_share_their_columns(save, read):
    first, empty = save("a,b\n1,x\n2,x\n", "1.csv"), save("a,b\n", "2.csv")
    assert read([first, empty, save("b,a\nx,3\n", "3.csv")])[0]["b"].to_list() == ["x"] * 3
    assert read(first.with_name("?.csv"))[0].height == 3
    with pytest.raises(HedgerowError, match="only one of them has 'b', 'c'"):
        read([first, save("a,c\n1,2\n", "4.csv")])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("no/such/file.csv", "no file"),
        ("", "path is empty"),
        (None, "Cannot read a table"),
        (pd.DataFrame({"a": [1]}).groupby("a"), "Cannot read a table"),
        ([], "paths"),
        ([[1, 2]], "baskets"),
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
        {"baskets": "a,b,c,d"},
        {"baskets": "a,a"},
        {"numbers": "a", "categories": "a"},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(HedgerowError, match=f"(--|`){next(iter(options))}"):
        ReadOptions(**options)


def test_limits(save, read, monkeypatch):
    with pytest.raises(HedgerowError, match="20,001 columns"):
        read(save("a," * 20_000 + "a\n" + "1," * 20_000 + "1\n"))
    with pytest.raises(HedgerowError, match=r"line 2 .* longer than the limit"):
        read(save("a\n" + "x" * limits.MAX_LINE_BYTES))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(HedgerowError, match="unpacks to more"):
        read(save(gzip.compress(b"1,2\n" * 100_000)))
