"""Finding the table within a delimited file."""

import pytest

from hedgerow.errors import HedgerowError


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("x\n1,5\n2\n", ["x"], [(1.5,), (2,)]),
        ("city\nNew York\nRome\n", ["city"], [("New York",), ("Rome",)]),
        ("a b\n1,5 2,5\n3,5 4\n", ["a", "b"], [(1.5, 2.5), (3.5, 4)]),
        ("  a   b\n  1  20\n300\t4\n", ["a", "b"], [(1, 20), (300, 4)]),
        ("a,tags\n1,x;y\n2,y;z\n", ["a", "tags"], [(1, "x;y"), (2, "y;z")]),
        (",a\n0,5\n1,7\n", ["column_1", "a"], [(0, 5), (1, 7)]),
        ("# of x,y\n1,2\n3,5\n", ["# of x", "y"], [(1, 2), (3, 5)]),
        ("#,name\n1,a\n2,b\n", ["#", "name"], [(1, "a"), (2, "b")]),
        ("a,a,a_2\n1,2,3\n", ["a", "a_3", "a_2"], [(1, 2, 3)]),
        ("land,2019,2020\nPeru,5,7\n", ["land", "2019", "2020"], [("Peru", 5, 7)]),
        ("0,1,2\n5,3,9\n4,4,1\n", ["0", "1", "2"], [(5, 3, 9), (4, 4, 1)]),
        ("1,2,3\n4,5,6\n", ["column_1", "column_2", "column_3"], [(1, 2, 3), (4, 5, 6)]),
        ('"a\nb",c\n1,2\n', ["a b", "c"], [(1, 2)]),
        ("a,b\n---,---\n1,2\n3,4\n", ["a", "b"], [(1, 2), (3, 4)]),
        ("a,b\nx,NA\ny,1\nz,2\n", ["a", "b"], [("x", None), ("y", 1), ("z", 2)]),
        ("a,b\nx,oops\ny,1\nz,2\nw,3", ["a", "b"], [("x", None), ("y", 1), ("z", 2), ("w", 3)]),
        ("Source,NOAA\n\nday,rain\nx,1\ny,2\n", ["day", "rain"], [("x", 1), ("y", 2)]),
        ('a,b\n5" nail,1\n"Big" Joe,2\n', ["a", "b"], [('5" nail', 1), ("Big Joe", 2)]),
        ('a,b\n1,"x ""y""\n\nSee: z"\n', ["a", "b"], [(1, 'x "y"\n\nSee: z')]),
        ("x^2,^y$,*\n1,a,b\n2,A,?\n", ["x^2", "^y$", "*"], [(1, "a", "b"), (2, "A", None)]),
        ("a,b\n1,2\n3,4\n(2 rows)\n", ["a", "b"], [(1, 2), (3, 4)]),
        ("PAR1,b\n1,2\n", ["PAR1", "b"], [(1, 2)]),
        (
            "kind,n\nTotal,1\nPart,2\nTotal,3\n",
            ["kind", "n"],
            [("Total", 1), ("Part", 2), ("Total", 3)],
        ),
    ],
)
def test_small_files(text, columns, rows, save, read):
    frame, _ = read(save(text))
    assert (frame.columns, frame.rows()) == (columns, rows)


def test_each_guess_is_stated_and_can_be_overridden(save, read):
    path = save("Report\nname,mass\n,kg\na,1\nb,2\nTotal,3\n")
    frame, notices = read(path)
    assert frame.rows() == [("a", 1), ("b", 2)]
    assert all(option in notices for option in ("`header`", "`first_row=3`", "`footer=0`"))
    assert read(path, header=2, first_row=5, footer=0)[0].rows() == [("b", 2), ("Total", 3)]
    assert read(path, header=0, first_row=4, footer=2)[0].to_dicts() == [
        {"column_1": "a", "column_2": 1}
    ]


def test_a_large_last_row_with_an_ordinary_label_is_data(save, read):
    rows = "".join(f"land {n},{n},{2 * n}\n" for n in range(1, 15))
    assert read(save(f"land,people,area\n{rows}China,1400,9600\n"))[0].height == 15


def test_names_are_not_taken_from_the_given_first_row(save, read):
    assert read(save("a,b\nc,d\n"), first_row=1)[0].rows() == [("a", "b"), ("c", "d")]


def test_a_given_separator(save, read):
    assert read(save("a:b\n1,5:2\n"), separator=":")[0].rows() == [(1.5, 2)]


def test_repeated_names_are_reported(save, read):
    frame, notices = read(save("a,b\n1,2\n\na,b\n3,4\n5,6\n"))
    assert frame.height == 3
    assert "1 repeat of the column names" in notices
    assert "(line 4)" in notices


def test_short_rows_are_reported(save, read):
    frame, notices = read(save('a,b,c\n"x,\ny",2,\n\nz,5\nw,7,8\nv,1,1\n'))
    assert frame["c"].to_list() == [None, None, 8, 1]
    assert "too few cells in 1 row" in notices
    assert "(line 5)" in notices


def test_stray_lines_count_blank_lines_and_line_breaks_in_cells(save, read):
    _, notices = read(save('Title\na,b\n"x\ny",1\n\nz,2\nw,oops\nv,3\nu,4\n'))
    assert "'oops' on line 7" in notices


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 .* has 3 cells"),
        ("a,b\n1,2,5\n3,4,5\n", "Line 2 .* has 3 cells"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "Line 3 .* has 2 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n4,"w"\n', "line 3 .* unclosed quote"),
        ("", "no rows"),
        ("\n \n,,\n", "no rows"),
        ("a,b\n", "no rows"),
        ("<!DOCTYPE html><html>", "web page"),
        (bytes(range(256)) * 8, "encoding"),
        (b"\x1f\x8b\x08\x00 cut short", "damaged"),
        (b"PAR1\x15\x00 cut short", "damaged"),
        (b"PK\x03\x04 cut short", "workbook"),
    ],
)
def test_refusals(content, message, save, read, scratch):
    with pytest.raises(HedgerowError, match=message):
        read(save(content))
    assert not list(scratch.iterdir())


def test_encodings(save, read):
    path = save("t °C,city\n1,São João\n".encode("cp1252"))
    frame, notices = read(path)
    assert frame.to_dicts() == [{"t °C": 1, "city": "São João"}]
    assert "encoding" in notices
    with pytest.raises(HedgerowError, match=r"not (utf|UTF)-8 text"):
        read(path, encoding="utf-8")
    assert read(save("a,b\n1,Łódź\n".encode("cp1250")), encoding="cp1250")[0]["b"][0] == "Łódź"
