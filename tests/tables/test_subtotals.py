"""Rows that total other rows are not data, and rows that only sound like it are."""

import csv
import io

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from hedgerow.tables import open_source
from hedgerow.tables.grids import subtotals

NAMES = ["region", "item", "units", "cost", "returns"]


def groups(count=12, sizes=(8,), seed=0):
    rng = np.random.default_rng(seed)

    def row(group, number):
        units, returns = rng.integers(1, 100, 2).tolist()
        return [f"Zone {group}", f"item {number}", units, round(rng.uniform(1, 99), 2), returns]

    return [[row(g, n) for n in range(sizes[g % len(sizes)])] for g in range(count)]


def flat(grouped):
    return [row for group in grouped for row in group]


def total(rows, region="", item="", of=np.sum):
    labels = [region.format(rows[0][0]), item.format(rows[0][0])]
    return labels + [round(float(of([row[at] for row in rows])), 2) for at in (2, 3, 4)]


def report(grouped, *labels, **keywords):
    return flat([*group, total(group, *labels, **keywords)] for group in grouped)


def text(rows, names=NAMES, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows([names, *rows])
    return stream.getvalue()


def listed(frame):
    return [list(row) for row in frame.rows()]


LABELS = [
    ("Total", ""),
    ("", "SUBTOTAL"),
    ("{}", "Sub-total:"),
    ("{} Total", ""),
    ("Total {}", "x"),
    ("Zwischensumme", ""),
    ("{}", "小計"),
    ("{}", "All"),
    ("", ""),
    ("{}", ""),
    ("{}", "the whole lot"),
]


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("sizes", [(8,), (5, 1, 9, 2), (300,)])
@pytest.mark.parametrize("grand", [False, True])
def test_sums(labels, sizes, grand, save, read):
    grouped = groups(sizes=sizes)
    rows = report(grouped, *labels)
    if grand:
        rows.append(total(flat(grouped), *labels))
    frame, notices = read(save(text(rows)))
    assert listed(frame) == flat(grouped)
    assert "as totals" in notices


@pytest.mark.parametrize("labels", [("{} Average", ""), ("{}", "Total"), ("{}", "")])
def test_means(labels, save, read):
    grouped = groups()
    assert listed(read(save(text(report(grouped, *labels, of=np.mean))))[0]) == flat(grouped)


@pytest.mark.parametrize("labels", [("{} Total", ""), ("", ""), ("{}", "the whole lot")])
def test_three_levels(labels, save, read):
    grouped = groups()
    rows = []
    for start in (0, 4, 8):
        some = grouped[start : start + 4]
        rows += [*report(some, *labels), total(flat(some), *labels)]
    rows.append(total(flat(grouped), "Grand Total"))
    assert listed(read(save(text(rows)))[0]) == flat(grouped)


def test_totals_above_their_rows_or_in_a_block(save, read):
    grouped = groups()
    above = flat([total(group, "{}", "Total"), *group] for group in grouped)
    block = [total(group, "{}", "Total") for group in grouped] + flat(grouped)
    for rows in (above, block):
        assert listed(read(save(text(rows)))[0]) == flat(grouped)


def test_the_notice_and_the_override(save, read):
    path = save(text(report(groups(), "Total")))
    frame, notices = read(path)
    assert frame.height == 96
    assert "12 rows" in notices
    assert "(line 10, line 19, line 28, ...). Use `footer=0`" in notices
    frame, notices = read(path, footer=0)
    assert (frame.height, notices) == (108, "")


def test_a_label_in_a_column_of_numbers(save, read):
    rows = [[2020 + n // 4, 7 * n % 11 + 1] for n in range(16)]
    blocks = [rows[start : start + 4] for start in range(0, 16, 4)]
    totalled = flat([*block, ["Total", sum(row[1] for row in block)]] for block in blocks)
    assert listed(read(save(text(totalled, ["year", "sales"])))[0]) == rows


def test_decimal_commas_and_lines_that_keep_their_numbers(save, read):
    grouped = groups()
    rows = report(grouped, "Summe", "of\nthese")
    rows[-2][2] = "oops"
    frame, notices = read(save("Report\n" + text(rows, delimiter=";").replace(".", ",")))
    assert listed(frame) == [*flat(grouped)[:-1], [*rows[-2][:2], None, *rows[-2][3:]]]
    assert "'oops' on line 120" in notices


def test_a_workbook(tmp_path, read):
    grouped = groups()
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        rows = [NAMES, *report(grouped, "{} Total"), total(flat(grouped), "Grand Total")]
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row)
    frame, notices = read(tmp_path / "book.xlsx")
    assert listed(frame) == flat(grouped)
    assert "(row 10, " in notices


@pytest.mark.parametrize("labels", [("Total", ""), ("{}", ""), ("{}", "the whole lot")])
def test_pieces_and_shards_change_nothing(labels, save, monkeypatch):
    monkeypatch.setattr(subtotals, "_PIECE_BYTES", 5000)
    grouped = groups(60, (20, 7))
    with open_source(save(text(report(grouped, *labels)))) as source:
        assert listed(source.read()) == flat(grouped)
        units = pl.concat(shard.only(["units"]).read()[0] for shard in source.shards(700))
    assert units["units"].to_list() == [row[2] for row in flat(grouped)]


@pytest.mark.parametrize("label", ["Total", "Average", "Total Raisin Bran", "All", ""])
@pytest.mark.parametrize("every", [2, 3, 10, 70])
def test_an_ordinary_category_stays(label, every, save, read):
    rows = flat(groups())
    for row in rows[every - 1 :: every]:
        row[1] = label
    frame, notices = read(save(text(rows)))
    assert (frame.height, notices) == (96, "")


def test_an_ordinary_last_row_called_total_stays_with_a_notice(save, read):
    path = save("firm,staff,sales\nBP,70,240\nExxon,62,340\nShell,90,310\nTotal,101,220\n")
    frame, notices = read(path)
    assert frame.height == 4
    assert "`footer=1`" in notices


def test_a_product_called_total_among_real_totals(save, read):
    grouped = groups()
    grouped[3][4][0] = "Total Care"
    assert listed(read(save(text(report(grouped, "Total {}"))))[0]) == flat(grouped)


@pytest.mark.parametrize(
    "numbers",
    [
        [1, 1, 2, 3, 5, 8, 13, 21, 34, 55],
        [n for n in (4, 9, 2, 7, 5, 3) for _ in range(2)],
        np.random.default_rng(0).poisson(0.7, 500).tolist(),
    ],
)
def test_sums_by_chance_stay(numbers, save, read):
    assert read(save(text([["a", n, 2 * n] for n in numbers], "kxy")))[0].height == len(numbers)
