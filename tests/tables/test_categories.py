"""Letter case, and text that a format or earlier words have already typed."""

from dataclasses import replace

import polars as pl
import pytest

from hedgerow.tables import ReadOptions, Source, form_of, open_source, read_baskets
from hedgerow.tables.files import Scratch


def opened(table, known=None, **options):
    with open_source(table, ReadOptions(**options), known) as source:
        return source.read()["x"].to_list(), source.cased, "\n".join(source.notices)


def test_a_merge_has_a_notice_and_an_override(save):
    path = save("x\nRed\nred\nred\nblue\n")
    values, cased, notices = opened(path)
    assert (values, cased) == (["red", "red", "red", "blue"], set())
    assert "letter case in 'x'. Use `keep_case=True`" in notices
    assert opened(path, keep_case=True) == (["Red", "red", "red", "blue"], {"x"}, "")


def test_blanks_are_tidied_without_a_notice():
    assert opened({"x": ["a b", " a\xa0b ", "c"]}) == (["a b", "a b", "c"], set(), "")


def test_merging_never_makes_a_constant(save):
    assert opened(save("x\nBAA\nBaa\nbaa\nNA\n"))[:2] == (["BAA", "Baa", "baa", None], {"x"})
    late = ["baa"] * 50_001 + ["BAA"] + ["baa"] * 30_000
    assert opened(save("\n".join(["x", *late]))) == (late, {"x"}, "")


@pytest.mark.parametrize("dtype", [pl.Categorical, pl.Enum(["A", "a", "b", "NA"])])
def test_declared_categories_are_kept(dtype):
    cells = ["A", "a", "b", "NA"]
    assert opened({"x": pl.Series(cells, dtype=dtype)}) == (cells, {"x"}, "")


def test_known_categories_that_differ_in_case_keep_it():
    assert opened({"x": ["A", "a", "b"]}, {"x": {"A", "a"}}) == (["A", "a", "b"], {"x"}, "")
    assert opened({"x": ["Yes", "yes", "yes"]}, {"x": {"yes", "no"}})[:2] == (["yes"] * 3, set())


def test_a_merge_with_a_known_category_is_noticed():
    assert "`keep_case=True`" in opened({"x": ["RED", "blue"]}, {"x": {"red", "blue"}})[2]
    assert opened({"x": [True, False]}, {"x": {"True", "False"}})[2] == ""


def test_a_merge_between_shards_is_noticed(save):
    path = save("x\n" + "red\n" * 500 + "blue\n" * 500 + "RED\n")
    with open_source(path) as source:
        source.note_strays([shard.read()[1] for shard in source.shards(1000)])
    assert "\n".join(source.notices) == opened(path)[2] != ""


@pytest.mark.parametrize(("keep_case", "items"), [(False, 2), (True, 3)])
def test_basket_items(keep_case, items):
    options = ReadOptions(baskets="T,I", keep_case=keep_case)
    with open_source({"t": [1, 1, 2], "i": ["Tea", "jam", "tea"]}, options) as source:
        assert len(read_baskets(source, form_of(source, options, True), options).items) == items
    assert sum("keep_case" in notice for notice in source.notices) == 3 - items


def declared_text(cells, **options):
    with open_source({"x": cells}) as source:
        part = replace(source.parts[0], types={"x": pl.String()})
    source = Source([part], ReadOptions(**options), [], Scratch(), [], {})
    return source.read()["x"].to_list(), source.dates, "\n".join(source.notices)


def test_declared_text_stays_text():
    values, _, notices = declared_text(["1.5", " 2"])
    assert values == ["1.5", "2"]
    assert "`numbers`" in notices
    assert declared_text(["1.5", " 2"], numbers="x") == ([1.5, 2], set(), "")
    assert declared_text(["true", "false"])[0] == ["true", "false"]
    assert declared_text(["2024-01-31", "2024-02-01"])[1] == {"x"}


def test_text_in_a_format_that_has_numbers():
    values, _, notices = opened({"x": ["10001", "94110"]})
    assert values == ["10001", "94110"]
    assert "`numbers`" in notices
    for cells, numbers in [(["12.5", "3"], [12.5, 3]), (["4", "?", "5"], [4, None, 5])]:
        values, _, notices = opened({"x": cells})
        assert values == numbers
        assert "Read the text in 'x' as numbers" in notices


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["10001", "94110"], [10001, 94110]),
        (["07", "08"], [7, 8]),
        (["65+", "refused"], [65, None]),
        (["low", "high"], ["low", "high"]),
    ],
)
def test_a_column_with_numeric_words(cells, values):
    assert opened({"x": cells}, {"x": None})[0] == values
