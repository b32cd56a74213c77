"""A form's answers: lists of choices, and boxes that are ticked or blank."""

from itertools import combinations

import polars as pl
import pytest

import hedgerow
from hedgerow.tables import ReadOptions, open_source

WAYS = ["Bicycle", "Bus", "Car", "Train"]
LISTS = [";".join(ways) for size in (1, 2, 3) for ways in combinations(WAYS, size)] * 10


def test_a_choice_that_always_stands_alone_has_its_column(read):
    frame, notices = read({"how": [*LISTS, *["None of these"] * 30, "My own horse"]})
    assert frame.columns == [f"how - {way}" for way in sorted([*WAYS, "None of these"])]
    assert frame["how - None of these"].sum() == 30
    assert "rare choice from 1 answer in column 'how'" in notices
    assert "'My own horse' on row 171" in notices


def test_a_choice_matches_however_its_accents_and_blanks_are_encoded(read):
    lists = [own.replace("Bicycle", "V\xe9lo cargo") for own in LISTS]
    frame, notices = read({"how": [*lists, "bus; Ve\u0301lo\xa0cargo", None]})
    assert frame.tail(2).rows() == [(True, False, False, True), (None,) * 4]
    assert "rare choice" not in notices


@pytest.mark.parametrize("form", ["frame", "csv", "parquet", "json", "spilt json", "dask"])
def test_a_ticked_box_is_the_same_in_every_format(form, tmp_path):
    table = pl.DataFrame({"n": range(6), "agreed": ["x", None] * 3})
    path = tmp_path / "table"
    if form == "dask":
        path = pytest.importorskip("dask.dataframe").from_pandas(table.to_pandas(), npartitions=2)
    elif form == "frame":
        path = table
    else:
        {"csv": table.write_csv, "parquet": table.write_parquet}.get(form, table.write_ndjson)(path)
    with open_source(path, held_bytes=0 if form == "spilt json" else None) as source:
        assert source.read()["agreed"].to_list() == [True, False] * 3


def test_columns_that_are_handed_on_stay_as_they_are():
    rows = len(LISTS)
    table = pl.DataFrame(
        {
            "how": LISTS,
            "agreed": ["x", None] * (rows // 2),
            "order_date": range(45000, 45000 + rows),
        }
    )
    with open_source(table, ReadOptions(keys=tuple(table.columns))) as source:
        assert source.read().equals(table)
        assert source.notices == []


def test_a_list_is_handed_on_beside_the_choices_that_rules_use():
    table = pl.DataFrame({"how": LISTS, "fit": [("no", "yes")["Bicycle" in own] for own in LISTS]})
    rules = hedgerow.mine(table, target="fit")
    assert "how - Bicycle" in str(rules)
    assert rules.apply(table, keep="how")["how"].to_list() == LISTS


def test_a_single_new_answer_matches_a_choice_with_a_sharp_s():
    words = hedgerow.learn({"how": [own.replace("Bus", "Straßenbahn") for own in LISTS]})
    assert words.degrees({"how": ["Straßenbahn"]})["how - Straßenbahn is true"].item() == 1
