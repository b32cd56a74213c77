import tempfile

import numpy as np
import polars as pl
import pytest
from tabletop import same_rules

import hedgerow
from hedgerow.tables import basket_piles

SMALL = {"memory": "600KB"}
LONG = {"baskets": "till,item,quantity"}


@pytest.fixture(autouse=True)
def no_least_pile(monkeypatch):
    monkeypatch.setattr(basket_piles, "LEAST_LINES", 1)


@pytest.fixture(scope="module")
def sales():
    """Lines with repeats, returns, gaps, two spellings, and an item that is only ever returned."""
    rng = np.random.default_rng(0)
    held = rng.random((1500, 12)) < 0.15
    held[:, 0] |= held[:, 1] & held[:, 2]
    held[:, 3] |= held[:, 4] & (rng.random(1500) < 0.8)
    tills, items = np.nonzero(held)
    lines = pl.DataFrame(
        {
            "till": [f"receipt number {till:04}" for till in tills],
            "item": [f"i{item}" for item in items],
            "quantity": rng.integers(1, 9, len(tills)),
        }
    )
    odd = [
        lines.sample(90, seed=1).with_columns(pl.col("item").str.to_uppercase()),
        lines.sample(60, seed=2).with_columns(-pl.col("quantity")),
        lines.sample(5, seed=3).with_columns(till=pl.lit(None, pl.String)),
        lines.sample(5, seed=4).with_columns(-pl.col("quantity"), item=pl.lit("deposit")),
    ]
    return pl.concat([lines, *odd]).with_columns(name="Item " + pl.col("item"))


def as_lines(sales):
    lists = sales.group_by("till", maintain_order=True).agg(pl.col("item").unique().sort())
    return "".join(",".join(items) + "\n" for items in lists["item"])


def spilt(notices):
    return [notice for notice in notices if notice.startswith("Kept the baskets in")]


@pytest.fixture(params=["sorted", "shuffled", "two keys", "lines"])
def table(request, sales, tmp_path):
    path = tmp_path / "sales"
    shuffled = sales.sample(fraction=1, shuffle=True, seed=0)
    if request.param == "sorted":
        sales.sort("till").write_csv(path)
        return path, LONG | {"item_names": "name"}
    if request.param == "shuffled":
        shuffled.write_parquet(path)
        return path, LONG
    if request.param == "two keys":
        number = pl.col("till").str.tail(4).cast(pl.Int64)
        shuffled.select("item", day=number // 40, till=number % 40).write_parquet(path)
        return path, {"baskets": "day+till,item"}
    path.write_text(as_lines(sales))
    return path, {"baskets": "lines"}


def test_baskets_on_disk_give_what_they_give_in_memory(table):
    path, options = table
    for more in ({}, {"all_rules": True, "min_support": 0.005, "min_confidence": 0.3}):
        held = hedgerow.mine(path, **options, **more)
        stored = hedgerow.mine(path, **options, **more, **SMALL)
        assert len(held) and stored.sentences() == held.sentences()
        same_rules(stored, held)
        assert stored.words.to_dict() == held.words.to_dict()
        (notice,) = spilt(stored.notices)
        assert [own for own in stored.notices if own != notice] == list(held.notices)
    held, stored = (hedgerow.itemsets(path, **options, **more) for more in ({}, SMALL))
    assert spilt(stored.notices) and stored.to_polars().equals(held.to_polars())


def test_baskets_on_disk_get_the_same_suggestions(table):
    path, options = table
    rules = hedgerow.mine(path, **options)
    held, stored = (rules.apply(path, **more) for more in ({}, SMALL))
    if keys := [name for name in ("day", "till") if name in held.columns]:
        held, stored = held.sort(keys), stored.sort(keys)
    assert held["suggestions"].count() and stored.equals(held)


def test_a_basket_may_span_files_that_store_its_key_in_different_types(sales, tmp_path):
    numbered = sales.with_columns(pl.col("till").str.tail(4).cast(pl.Int32))
    paths = [tmp_path / "a.parquet", tmp_path / "b.parquet"]
    numbered[::2].write_parquet(paths[0])
    numbered[1::2].cast({"till": pl.Float64}).write_parquet(paths[1])
    stored = hedgerow.mine(paths, **LONG, **SMALL)
    assert spilt(stored.notices)
    same_rules(stored, hedgerow.mine(numbered, **LONG))


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_a_key_may_have_any_name(sales, dtype):
    renamed = sales.cast({"till": dtype}).rename({"till": "*"})
    stored = hedgerow.mine(renamed, baskets="*,item,quantity", **SMALL)
    assert spilt(stored.notices)
    same_rules(stored, hedgerow.mine(sales, **LONG))


def test_temporary_files_are_removed_even_after_an_error(sales, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert spilt(hedgerow.mine(sales, **LONG, **SMALL).notices)
    with pytest.raises(hedgerow.HedgerowError, match="No basket"):
        hedgerow.mine(sales.with_columns(quantity=-1), **LONG, **SMALL)
    assert not list(tmp_path.iterdir())
