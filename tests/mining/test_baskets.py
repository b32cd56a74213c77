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


def test_baskets_give_the_rules_of_their_dense_table(long, wide):
    options = {"all_rules": True, "min_support": 0.005, "min_confidence": 0.1}
    rules = hedgerow.mine(long, **BASKETS, **options)
    same_rules(rules, hedgerow.mine(wide, words=rules.words, **options))


def test_quantities_get_words_and_an_absent_item_has_none(long):
    rules = hedgerow.mine(long, **BASKETS)
    assert rules.words["milk"].names == ["low", "high"]
    assert rules.words["bag"].names == ["present"]
    assert {"milk is high => bread is high", "bread is high => milk is high"} & set(
        rules.sentences()
    )
    assert all(columns_of(rule) == {"milk", "bread"} for rule in rules)
    found = rules.explain("milk is high => item0 is low", long, **BASKETS)
    assert found.count_unknown == 0 and found.confidence < 0.1


def test_rules_are_scored_on_baskets_that_lack_an_item(long):
    rules = hedgerow.mine(long, target="bread", **BASKETS)
    again = rules.score(long.filter(pl.col("item") != "bread"))
    assert again.measure("confidence").tolist() == [0] * len(rules)


def test_one_repeated_row_gives_no_item_quantities(long):
    words = hedgerow.learn(pl.concat([long, long.filter(item="milk")[:1]]), baskets="till,item")
    assert words["milk"].names == ["present"]
    assert words["milk"].terms[0].share == pytest.approx(0.3, abs=0.03)
