"""What a column holds, and what each of its cells means."""

import polars as pl
import pytest

from hedgerow.errors import HedgerowError
from hedgerow.tables import ReadOptions, open_source


@pytest.fixture
def column(save, read):
    """Read cells as a column of a file that has a second, ordinary column."""

    def column(cells, separator=";", **options):
        rows = "".join(f'r{n}{separator}"{cell}"\n' for n, cell in enumerate(cells))
        frame, notices = read(save(f"id{separator}x\n{rows}"), **options)
        return frame["x"].to_list(), notices

    return column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2", "-0,25", "1,5e3"], [1.5, 2, -0.25, 1500]),
        (["1.234,5", "9.471"], [1234.5, 9471]),
        (["1,234.5", "9,471", "12,34,567"], [1234.5, 9471, 1234567]),
        (["0.471", "9.471"], [0.471, 9.471]),
        (["1.234.567", "9.471"], [1234567, 9471]),
        (["1 234", "1'234", "5"], [1234, 1234, 5]),
        (["$5", "-$6", "$-7", "($8)", "$ (9)", "10"], [5, -6, -7, -8, -9, 10]),
        (["$5", "$6", "7", "8", "9"], [5, 6, 7, 8, 9]),
        (["3,50 €", "4 €"], [3.5, 4]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["\u22125", "6-", "+7", " 8 ", "\uff11\uff12"], [-5, -6, 7, 8, 12]),
        (["36 months", "60 months"], [36, 60]),
        (["1", "-", "NULL", "#N/A", "none", ".", "2"], [1, None, None, None, None, None, 2]),
        (["1.5", "inf", "-Infinity", "NaN", "1e999", "2"], [1.5, None, None, None, None, 2]),
        (["TRUE", "false", "?", "True"], [True, False, None, True]),
        (["red", " Red", "red ", "None", "N/A"], ["red", "red", "red", "None", None]),
        (["Cafe\u0301", "Café"], ["Café", "Café"]),
    ],
)
def test_spellings(cells, values, column):
    assert column(cells)[0] == values


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10001", "94110"],
        ["12345678901234567890", "12345678901234567891"],
        ["2", "3", "4", "5more"] * 5,
        ["5 kg", "6 lb", "7 kg", "8 lb"],
        [str(500 + n) for n in range(200)] + [f"C{n}" for n in range(5)],
    ],
)
def test_numbers_that_are_categories(cells, column):
    values, notices = column(cells)
    assert values == cells
    assert "`numbers`" in notices


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("65+", 65),
        ("<0.5", 0.5),
        ("< 0,5", 0.5),
        (">1,000.5", 1000.5),
        (">=5", 5),
        ("≤3", 3),
        ("<-2", -2),
        ("90 or more", 90),
        ("85 and over", 85),
        ("Under 18", 18),
        ("$100+", 100),
    ],
)
def test_the_bound_is_the_value(cell, value, column):
    cells = [cell, "20", cell, "21", "22", cell]
    values, notices = column(cells)
    assert values == [value, 20, value, 21, 22, value]
    assert "Took the bound as the value for 3 cells" in notices
    assert column(cells, categories="x") == (cells, "")
    assert column(cells, missing={"x": cell})[0] == [None, 20, None, 21, 22, None]


def test_a_bound_with_a_unit(column):
    assert column(["2 years", "3 years", "10+ years", "9 years or more", "4 years"])[0][2:4] == [
        10,
        9,
    ]


def test_a_late_bound(column):
    values, notices = column(["7"] * 15_555 + [">99"] + ["8"] * 15_000)
    assert values[15_555] == 99
    assert "'>99' on line 15557" in notices


@pytest.mark.parametrize(
    "cells",
    [
        ["<18", "18-24", "25-64", "65+"],
        ["<=50K", ">50K"],
        ["<5", ">=5"],
        ["1", "1+", "2", "2+"],
        ["0", "1", "2"] * 9 + ["3 to 5", "6+", "6+"],
    ],
)
def test_bounds_that_name_classes(cells, column):
    assert column(cells * 3)[0] == cells * 3


def test_bounds_as_names_and_in_the_first_row(save, read):
    assert read(save("town,<18,65+\na,5,7\nb,6,9\n"))[0].columns == ["town", "<18", "65+"]
    assert read(save("age,dose\n65+,<0.5\n20,1\n31,2\n42,4\n"))[0].row(0) == (65, 0.5)


def test_forced_kinds(column):
    assert column(["01", "02"], numbers="X")[0] == [1, 2]
    assert column(["01", "02", "x"], numbers="x")[0] == [1, 2, None]
    assert column(["1", "2.50"], categories=["x"])[0] == ["1", "2.50"]
    with pytest.raises(HedgerowError, match="Did you mean 'x'"):
        column(["1"], numbers="xx")


def test_an_ambiguous_number_is_refused_with_its_line(column):
    cells = ["12", "9.471", "3"]
    with pytest.raises(HedgerowError, match=r"'9\.471' in column 'x', line 3 .* `decimal"):
        column(cells)
    assert column(cells, decimal="point") == ([12, 9.471, 3], "")
    assert column(cells, decimal=",") == ([12, 9471, 3], "")
    assert column(cells, separator=",") == ([12, 9.471, 3], "")


def test_another_column_settles_the_decimal_mark(save, read):
    assert read(save("a;b\n9.471;1,5\n"))[0].row(0) == (9471, 1.5)
    assert read(save("a;b\n9.471;1.5\n"))[0].row(0) == (9.471, 1.5)


def test_presumed_thousands_commas_are_stated(column):
    values, notices = column(["1,234", "5"], separator=",")
    assert values == [1234, 5]
    assert "thousands" in notices


def test_late_cells_do_not_retype_a_column(column):
    cells = [str(n % 90) for n in range(30_000)]
    cells[15_555], cells[15_556], cells[20_500] = "41.7", "$3", "approx 5"
    values, notices = column(cells)
    assert (values[15_555], values[15_556], values[20_500], values[-1]) == (41.7, 3, None, 29)
    assert "1 stray cell in column 'x'" in notices
    assert "'approx 5' on line 20502" in notices


def test_a_late_ambiguous_number_is_refused(column):
    with pytest.raises(HedgerowError, match="line 15557"):
        column(["7"] * 15_555 + ["9.471"] + ["7"] * 15_000)


def test_a_frequent_word_among_many_numbers(column):
    values, notices = column([*range(20), *["refused"] * 10])
    assert values == [*range(20), *[None] * 10]
    assert "10 stray cells" in notices


@pytest.mark.parametrize(("cell", "value"), [("4,5", 4.5), ("red", "red"), ("true", True)])
def test_a_column_that_is_empty_in_the_sample(cell, value, column):
    values, _ = column([""] * 15_555 + [cell] + [""] * 15_000)
    assert [one for one in values if one is not None] == [value]


def test_an_empty_column_is_kept_only_if_it_has_a_name(save, read):
    frame, _ = read(save("a,,b,c\n1,,,2\n3,,,4\n"))
    assert frame.schema == {"a": pl.Int64, "b": pl.Null, "c": pl.Int64}


def test_na_as_a_value(column):
    assert column(["EU", "NA", "AS"])[0] == ["EU", "NA", "AS"]
    assert column(["EU", "NA", "AS"], missing="NA")[0] == ["EU", None, "AS"]
    assert column(["K", "Na", "Fe"], not_missing="na")[0] == ["K", "Na", "Fe"]


def test_a_likely_missing_code_is_pointed_out(column):
    cells = ["1,5", "-200", "-200,0", "-3", "-200"]
    assert "`missing=-200`" in column(cells)[1]
    assert "`missing" not in column([*cells, "-180"])[1]
    values, notices = column(cells, missing="-200")
    assert values == [1.5, None, None, -3, None]
    assert "`missing" not in notices


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31",
        "2024-01-31T06:00:00+01:00",
        "31/01/2024 6:05 PM",
        "1/31/24",
        "31.01.2024",
        "31-Jan-24",
        "January 31, 2024",
        "Wed, 31 Jan 2024 06:00:00 GMT",
        "Mar-2018",
        "20240131",
        "18.00.00",
    ],
)
def test_dates_keep_their_text(cell, save):
    path = save(f"when;age;rank\n{cell};10-14;Decile 10\n{cell};15-19;Junior 12\n")
    with open_source(path) as source:
        assert source.dates == {"when"}
        assert source.read()["when"][0] == cell
    with open_source(path, ReadOptions(categories="when")) as source:
        assert not source.dates
