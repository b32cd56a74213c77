import polars as pl
import pytest

from hedgerow.errors import HedgerowError
from hedgerow.tables import ReadOptions, baskets, limits, open_source, read_baskets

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
        return read_baskets(source, options), "\n".join(source.notices)


@pytest.mark.parametrize("shard_bytes", [1, 1 << 20])
def test_repeats_add_up_and_returns_are_netted(shard_bytes, save, monkeypatch):
    monkeypatch.setattr(baskets, "_SHARD_BYTES", shard_bytes)
    found, notices = read(save(SALES), "till, product, units")
    assert found.count == 3
    assert found.frame.schema == {"basket": pl.UInt32, "item": pl.String, "quantity": pl.Float64}
    assert found.frame.rows() == [(0, "milk", 3.5), (1, "bread", 1), (2, "007", 4)]
    for fact in ("Added up 2 rows", "2 returns", "2 items", "1 basket ", "1 row lacking"):
        assert fact in notices


def test_without_quantities_each_row_counts_one():
    found, _ = read({"t": [7, 8, 7, 7], "i": [1.0, 1.0, 2.0, 1.0]}, ["t", "i"])
    assert found.frame.rows() == [(0, "1", 2), (0, "2", 1), (1, "1", 1)]


def test_mistakes(save, monkeypatch):
    with pytest.raises(HedgerowError, match="Did you mean 'product'"):
        read(save(SALES), "till,produce")
    with pytest.raises(HedgerowError, match="No basket"):
        read(save(SALES), "till,product,note")
    monkeypatch.setattr(limits, "MAX_ITEMS", 2)
    with pytest.raises(HedgerowError, match="3 different items"):
        read(save(SALES), "till,product")
