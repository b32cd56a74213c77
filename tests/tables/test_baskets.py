import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_matrix

import hedgerow
from hedgerow.errors import HedgerowError
from hedgerow.tables import ReadOptions, Shard, baskets, form_of, limits, open_source, read_baskets

SALES = """till,note,product,units
b,x,milk,2
a,x,bread,1
b,x,Milk,1.5
B,x,007,4
a,x,milk,3
a,x,milk,-3
c,x,bread,-1
b,x,,1
"""


def read(table, columns):
    options = ReadOptions(baskets=columns)
    with open_source(table, options) as source:
        found = read_baskets(source, form_of(source, options, True), options)
    (pile,) = found.piles
    items = np.repeat(found.items, found.sizes).tolist()
    amounts = [1] * len(items) if pile.amounts is None else pile.amounts
    return sorted(zip(pile.baskets, items, amounts, strict=True)), "\n".join(source.notices)


@pytest.mark.parametrize("shard_bytes", [1, 1 << 20])
def test_repeats_add_up_and_returns_are_netted(shard_bytes, save, monkeypatch):
    monkeypatch.setattr(baskets, "_SHARD_BYTES", shard_bytes)
    found, notices = read(save(SALES), "till, product, units")
    assert found == [(0, "milk", 3.5), (1, "bread", 1), (2, "007", 4)]
    for fact in ("Added up 2 rows", "2 returns", "2 items", "1 basket ", "1 row lacking"):
        assert fact in notices


def test_without_quantities_an_item_is_there_or_not():
    found, _ = read({"t": [7, 8, 7, 7], "i": [1.0, 1.0, 2.0, 1.0]}, ["t", "i"])
    assert found == [(0, "1", 1), (0, "2", 1), (1, "1", 1)]


def test_mistakes(save, monkeypatch):
    with pytest.raises(HedgerowError, match="Did you mean 'product'"):
        read(save(SALES), "till,produce")
    with pytest.raises(HedgerowError, match="No basket"):
        read(save(SALES), "till,product,note")
    monkeypatch.setattr(limits, "MAX_ITEMS", 2)
    with pytest.raises(HedgerowError, match="3 different items"):
        read(save(SALES), "till,product")


ITEMS = ["apples", "bread", "butter", "coffee", "green tea", "jam", "rice", "salt"]
RNG = np.random.default_rng(0)
HELD = RNG.random((400, 8)) < 0.22
HELD[:, 2] = np.where(HELD[:, 1], RNG.random(400) < 0.9, RNG.random(400) < 0.05)
HELD = HELD[HELD.any(axis=1)]
LISTS = [[ITEMS[at] for at in RNG.permutation(np.flatnonzero(row))] for row in HELD]
WIDEST = max(map(len, LISTS))
PADDED = [row + [None] * (WIDEST - len(row)) for row in LISTS]
TICKS = pd.DataFrame(HELD, columns=ITEMS)
LONG = pl.DataFrame({"n": range(len(LISTS)), "item": LISTS}).explode("item")


def lines(rows, separator=","):
    return "".join(separator.join(cell or "" for cell in row) + "\n" for row in rows)


FORMS = {
    "lines": (lines(LISTS), None),
    "lines with blanks": (lines(LISTS, "; ").replace("\n", "\r\n\r\n"), None),
    "tabs": (lines(LISTS, "\t"), None),
    "quoted": (lines([f'"{item}"' for item in row] for row in LISTS), None),
    "padded": (lines(PADDED), None),
    "padded under numbers": (lines([[f"Item {at + 1}" for at in range(WIDEST)], *PADDED]), None),
    "SPMF": (
        "".join(f"@ITEM={at}={item}\n" for at, item in enumerate(ITEMS))
        + lines((map(str, np.flatnonzero(row)) for row in HELD), " "),
        None,
    ),
    "JSON": (json.dumps(LISTS), None),
    "lists": (LISTS, None),
    "sets": (list(map(set, LISTS)), None),
    "a frame of lists": (pd.DataFrame(PADDED), None),
    "a list column": (pl.DataFrame({"order": range(len(LISTS)), "items": LISTS}), None),
    "a named list column": (pd.DataFrame({"a": 1, "b": 2, "items": LISTS}), "items"),
    "cells": ({"n": range(len(LISTS)), "items": list(map(", ".join, LISTS))}, "n,items"),
    "cells as Python writes them": (
        {"n": range(len(LISTS)), "items": list(map(str, LISTS))},
        "n,items",
    ),
    "truths": (TICKS, None),
    "ones after an id": (TICKS.astype(int).rename_axis("order").to_csv(), None),
    "sparse": (TICKS.astype(pd.SparseDtype(bool, False)), None),
    "two keys": (
        LONG.select("item", a=pl.col("n") // 7, b=pl.col("n") % 7).sample(fraction=1, shuffle=True),
        "a+b,item",
    ),
}


@pytest.mark.parametrize(("table", "option"), FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_rules(table, option, save):
    table = save(table) if isinstance(table, str) else table
    every = hedgerow.mine(table, baskets=option, all_rules=True, min_confidence=0.7)
    assert sorted(every.sentences()) == ["bread => butter", "butter => bread"]
    assert every.rows == len(HELD) and every.measure("hits")[0] == (HELD[:, 1] & HELD[:, 2]).sum()
    assert hedgerow.mine(table, baskets=option).sentences()[0] in every.sentences()


def test_numbered_items(save):
    numbered = [np.flatnonzero(row).tolist() for row in HELD]
    tables = numbered, save(lines((map(str, row) for row in numbered), " ")), csr_matrix(HELD)
    for table in tables:
        assert set(hedgerow.mine(table).sentences()[0].replace("x", "").split(" => ")) == {"1", "2"}
    with pytest.raises(HedgerowError, match='baskets="lines"'):
        hedgerow.mine([[1, 2], [2, 3], [5, 6]])


def test_a_guess_has_its_notice_and_its_override(save):
    assert "as one basket a line" in hedgerow.mine(save(lines(PADDED))).notices[0]
    assert "a column for each item" in hedgerow.mine(TICKS).notices[0]
    for options in ({"baskets": "no"}, {"target": "butter"}):
        assert hedgerow.mine(TICKS, **options).words["bread"].names == ["false", "true"]


def test_lists_of_choices_and_ticked_boxes_become_truths():
    answers = pl.DataFrame({"Which?": list(map(";".join, LISTS)), "n": RNG.random(len(LISTS))})
    read = hedgerow.read_table(answers)
    assert read.columns == ["n", *(f"Which? - {item}" for item in ITEMS)]
    assert (read.drop("n").to_numpy() == HELD).all()
    words = hedgerow.learn(answers)
    assert words.degrees({"Which?": ["jam"], "n": [0]})["Which? - jam is true"].item() == 1
    boxes = {"Jam": np.where(HELD[:, 5], "jam", None), "rice": np.where(HELD[:, 6], "x", None)}
    assert (hedgerow.read_table(boxes).to_numpy() == HELD[:, 5:7]).all()
    places = ["Paris, France", "Nice, France", "Rome, Italy", "Pisa, Italy", "Malta"] * 9
    assert hedgerow.read_table({"place": places}).columns == ["place"]


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_a_wide_table_of_numbers_is_ruled_out_by_two_columns(gaps, monkeypatch):
    rng = np.random.default_rng(0)
    table = np.where(rng.random((50, 30)) < gaps, np.nan, rng.normal(size=(50, 30)))
    widths, read_shard = [], Shard.read
    with open_source(table) as source:
        monkeypatch.setattr(Shard, "read", lambda s: widths.append(len(s.plan)) or read_shard(s))
        assert form_of(source, ReadOptions(), True) is None
    assert widths == [2]
