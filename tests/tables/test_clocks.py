"""Dates as calendars, and dates that are stored as numbers."""

import pickle
from datetime import datetime, time, timedelta

import polars as pl
import pytest

from hedgerow.tables import ReadOptions, open_source
from hedgerow.tables.clocks import clock_of
from hedgerow.tables.spelling import DATE_OR_TIME

MOMENTS = [datetime(1998, 12, 25) + timedelta(hours=37 * step) for step in range(300)]
ALL, DAYS = ("hour", "weekday", "month"), ("weekday", "month")


def calendar(parts, moments=MOMENTS):
    every = {
        "hour": [moment.hour for moment in moments],
        "weekday": [moment.weekday() for moment in moments],
        "month": [moment.month - 1 for moment in moments],
    }
    return {part: every[part] for part in parts}


def read_by(clock, cells):
    return {part: values.to_list() for part, values in clock.read(cells).items()}


def calendar_of(table, name="when"):
    with open_source(table, ReadOptions()) as source:
        clock = pickle.loads(pickle.dumps(source.clocks[name]))
        return read_by(clock, source.read()[name])


@pytest.mark.parametrize(
    ("spelling", "parts"),
    [
        ("%Y-%m-%dT%H:%M:%S.%fZ", ALL),
        ("%Y-%m-%d %H:%M:%S+05:30", ALL),
        ("%Y%m%dT%H%M%S", ALL),
        ("%m/%d/%Y %I:%M %p", ALL),
        ("%d/%m/%y %H.%M.%S", ALL),
        ("%a, %d %b %Y %H:%M:%S GMT", ALL),
        ("%A, %B %d, %Y at %I%p", ALL),
        ("%Y-%m-%d 00:00:00", DAYS),
        ("%d.%m.%y", DAYS),
        ("%d. %m. %Y", DAYS),
        ("%d-%m-%y", DAYS),
        ("%d%b%Y", DAYS),
        ("%d-%b-%y", DAYS),
        ("%Y-%b-%d", DAYS),
        ("%Y年%m月%d日", DAYS),
        ("%H.%M.%S", ("hour",)),
        ("%I:%M %p", ("hour",)),
        ("%b-%Y", ("month",)),
        ("%b-%y", ("month",)),
        ("%Y-%m", ("month",)),
        ("%m/%Y", ("month",)),
        ("%d %B", ("month",)),
    ],
)
def test_every_spelling_gives_the_parts_that_it_has(spelling, parts):
    cells = [moment.strftime(spelling) for moment in MOMENTS]
    assert all(map(DATE_OR_TIME.fullmatch, cells))
    assert calendar_of({"when": cells}) == calendar(parts)


def test_typed_columns():
    moments = pl.Series(MOMENTS)
    zoned = moments.dt.replace_time_zone("Asia/Tokyo")
    assert calendar_of({"when": moments}) == calendar_of({"when": zoned}) == calendar(ALL)
    assert calendar_of({"when": moments.dt.date()}) == calendar(DAYS)
    assert calendar_of({"when": moments.dt.truncate("1d")}) == calendar(DAYS)
    assert calendar_of({"when": moments.dt.time()}) == calendar(["hour"])


@pytest.mark.parametrize(
    "cells", [[timedelta(hours=3)], ["45:30", "12:10", "51:00"], ["red"], [1], [], [time(0)]]
)
def test_other_columns_have_no_clock(cells):
    assert clock_of(pl.Series(cells)) is None


def test_an_unreadable_cell_is_null():
    clock = clock_of(pl.Series(["31/01/2024 18:00"]))
    cells = pl.Series("^a.*$", ["01/02/2024 07:00", None, "soon", "31/02/2024 77:00"])
    expected = {"hour": 7, "weekday": 3, "month": 1}
    assert read_by(clock, cells) == {part: [n, None, None, None] for part, n in expected.items()}
    assert read_by(clock, cells[:0]) == {part: [] for part in ALL}


@pytest.mark.parametrize("others", [["03/04/2024"], ["13/01/2024", "01/13/2024"]])
def test_day_and_month_are_never_guessed(others):
    clock = clock_of(pl.Series("sold", [f"{day} 10:00" for day in ["01/02/2024", *others]]))
    assert clock.parts == ("hour",)
    assert "'sold'" in clock.doubt and "01/02/2024" in clock.doubt


def test_a_bare_date_among_times_is_midnight():
    cells = [str(moment).removesuffix(" 00:00:00") for moment in MOMENTS]
    assert calendar_of({"when": cells}) == calendar(ALL)


def test_files_may_spell_dates_differently(save, tmp_path):
    for name, spelling in [("a.csv", "%d.%m.%Y %H:%M"), ("b.csv", "%m/%d/%Y %I:%M %p")]:
        save("when,x\n" + "".join(f"{m.strftime(spelling)},1\n" for m in MOMENTS), name)
    pl.DataFrame({"when": MOMENTS, "x": 1}).write_parquet(tmp_path / "c.parquet")
    assert calendar_of(sorted(tmp_path.iterdir())) == calendar(ALL, MOMENTS * 3)


@pytest.mark.parametrize(
    ("name", "start", "unit"),
    [
        ("order_date", datetime(1899, 12, 30), timedelta(days=1)),
        ("createdAt", datetime(1970, 1, 1), timedelta(seconds=1)),
        ("Time", datetime(1970, 1, 1), timedelta(milliseconds=1)),
    ],
)
def test_numbers_that_count_time_are_dates(name, start, unit, save, read):
    moments = [moment + timedelta(days=9000) for moment in MOMENTS]
    frame = pl.DataFrame({name: [round((moment - start) / unit, 5) for moment in moments], "x": 1})
    for table in (frame, save(frame.write_csv())):
        assert calendar_of(table, name) == calendar(ALL, moments)
        assert f"Read '{name}' as dates" in read(table)[1]
        assert read(table, numbers=(name,))[0][name].to_list() == frame[name].to_list()
        with open_source(table, ReadOptions(), {name.casefold(): None}) as source:
            assert not source.dates


def test_whole_serials_have_no_hour():
    assert calendar_of({"date": [45000, 45001]}, "date") == {"weekday": [2, 3], "month": [2, 2]}


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("salary", 45_000),
        ("sales_to_date", 45_000),
        ("candidate", 45_000),
        ("response_time", 20_000),
        ("date", 1),
    ],
)
def test_amounts_stay_numbers(name, least, read):
    frame, notices = read({name: [least, 45_100, 45_365]})
    assert frame[name].dtype == pl.Int64 and not notices
