import re
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from tabletop import columns_of, same_rules

import hedgerow

BASKETS = {"baskets": "till,item,quantity"}


@pytest.fixture(scope="module")
def wide():
    rng = np.random.default_rng(0)
    amounts = rng.integers(1, 9, (30, 3000)) * (rng.random((30, 3000)) < 0.1)
    milk = rng.integers(1, 9, 3000) * (rng.random(3000) < 0.3)
    items = {f"item{at}": amount for at, amount in enumerate(amounts)}
    return pl.DataFrame(items | {"milk": milk, "bread": milk, "bag": np.ones(3000, int)})


@pytest.fixture(scope="module")
def long(wide):
    lines = wide.with_row_index("till").unpivot(
        index="till", variable_name="item", value_name="quantity"
    )
    return lines.filter(pl.col("quantity") > 0).sample(fraction=1, shuffle=True, seed=0)


@pytest.mark.parametrize("tnorm", ["product", "minimum", "lukasiewicz"])
@pytest.mark.parametrize("method", ["tuned", "quantile"])
def test_baskets_give_the_rules_of_their_dense_table(long, wide, method, tnorm):
    options = {"all_rules": True, "min_support": 0.002, "min_confidence": 0.1, "tnorm": tnorm}
    rules = hedgerow.mine(long, **BASKETS, **options, method=method)
    assert len(rules.filter(min_length=4))
    same_rules(rules, hedgerow.mine(wide, words=rules.words, baskets="no", **options))


def test_a_quantity_appears_only_where_it_adds_something(long, wide):
    rules = hedgerow.mine(long, **BASKETS)
    assert rules.words["milk"].names == ["present", "6 or more"]
    assert rules.words["bag"].names == ["present"]
    assert all(columns_of(rule) == {"milk", "bread"} for rule in rules)
    assert [sentence.count("or more") for sentence in rules.sentences()] in ([0, 2], [2, 0])
    unrelated = pl.when(item="bread").then(pl.col("quantity").shuffle(0)).otherwise("quantity")
    assert "or more" not in str(hedgerow.mine(long.with_columns(quantity=unrelated), **BASKETS))
    found = rules.explain("milk (6 or more) => item0", long)
    assert found.covered == (wide["milk"] >= 6).sum() and found.count_unknown == 0


def test_two_items_that_together_bring_a_third():
    rng = np.random.default_rng(0)
    held = rng.random((4000, 12)) < 0.2
    held[:, 0] |= held[:, 1] & held[:, 2]
    lists = [[f"i{at}" for at in np.flatnonzero(row)] for row in held]
    assert "i1 and i2 => i0" in hedgerow.mine(lists).sentences()[:3]


def test_unrelated_items_give_no_rule():
    rng = np.random.default_rng(0)
    tables = (rng.random((1500, 60)) < rng.uniform(0.01, 0.2, 60) for _ in range(40))
    assert sum(len(hedgerow.mine(table, baskets="columns")) > 0 for table in tables) <= 3


def test_items_are_shown_by_the_names_in_another_column(long):
    named = long.with_columns(name=pl.col("item").replace({"milk": "Milk, 1 l", "item1": "item2"}))
    rules = hedgerow.mine(named, baskets="till,item", item_names="name")
    assert {"Milk, 1 l => bread", "bread => Milk, 1 l"} & set(rules.sentences())
    assert re.search(r"(\d+) of \1 baskets with .+ also hold ", str(rules))
    assert rules.words["item1"].label == "item2 [item1]"
    again = hedgerow.Rules.load(rules.to_dict())
    assert again.explain(rules.sentences()[0], long).confidence == 1


def test_new_baskets_are_offered_what_they_lack(long):
    rules = hedgerow.mine(long, baskets="till,item", all_rules=True).filter(conclusion="bread")
    new = {"till": ["a", "b", "b", "c"], "item": ["milk", "milk", "bread", "tea"]}
    assert rules.apply(new)["till", "suggestions"].rows() == [
        ("a", "bread"),
        ("b", None),
        ("c", None),
    ]
    from_lists = hedgerow.mine([["milk", "bread"]] * 30 + [["tea"]] * 30, all_rules=True)
    assert from_lists.apply([["tea"], ["bread"]])["suggestions"].to_list() == [None, "milk"]


@pytest.mark.parametrize("only", ["closed", "maximal"])
def test_closed_and_maximal_itemsets(only):
    rng = np.random.default_rng(1)
    lists = [{*rng.choice(list("abcdefg"), 5).tolist(), "z"} for _ in range(40)]
    sets = (set(some) for size in range(1, 8) for some in combinations("abcdefgz", size))
    counts = {frozenset(own): sum(own <= basket for basket in lists) for own in sets}
    counts = {own: count for own, count in counts.items() if count >= 4}
    expected = {
        " and ".join(sorted(own))
        for own, count in counts.items()
        if not any(
            own < other and (only == "maximal" or count == counts[other]) for other in counts
        )
    }
    assert set(hedgerow.itemsets(lists, **{only: True}).to_polars()["itemset"]) == expected


def test_rules_are_scored_on_baskets_that_lack_an_item(long):
    rules = hedgerow.mine(long, target="bread", **BASKETS)
    again = rules.score(long.filter(pl.col("item") != "bread"))
    assert again.measure("confidence").tolist() == [0] * len(rules)


def test_one_repeated_row_gives_no_item_quantities(long):
    words = hedgerow.learn(pl.concat([long, long.filter(item="milk")[:1]]), baskets="till,item")
    assert words["milk"].names == ["present"]
    assert words["milk"].terms[0].share == pytest.approx(0.3, abs=0.03)


def shop(seed, riser=0.005, is_paired=True):
    """Return baskets of 250 items that are commoner than a riser and a pair, and 150 rarer ones."""
    rng = np.random.default_rng(seed)
    shares = [riser, 0.012, 0.012, *np.linspace(0.03, 0.015, 250), *[0.002] * 150]
    held = rng.random((6000, len(shares))) < shares
    if is_paired:
        held[:, 2] = held[:, 1]
    tills, items = np.nonzero(held)
    names = np.array(["riser", "gin", "tonic", *(f"i{at}" for at in range(400))])
    return {"till": tills, "item": names[items]}


def test_a_rare_item_that_rises_and_a_rare_pair_that_parts_are_reported():
    changes = hedgerow.compare(shop(0), shop(1, riser=0.04, is_paired=False), baskets="till,item")
    assert [shift.column for shift in changes.shifted] == ["riser"]
    assert [rule.change for rule in changes.rules_changed] == ["broken"]
    assert changes.rules_changed[0].conclusion.column in ("gin", "tonic")
    assert any(re.search(r"rare before: 'riser' \([34]", notice) for notice in changes.notices)


def test_items_that_are_not_followed_have_a_notice_and_raise_no_alarm():
    changes = hedgerow.compare(shop(2), shop(3), baskets="till,item")
    assert not changes.shifted and not changes.rules_changed
    assert any("Followed 202 items, and left out 201" in notice for notice in changes.notices)
