"""Codes for missing cells, in every column or in one."""

import pytest

from hedgerow.tables import ReadOptions, open_source

TABLE = "Glucose,children,a=b,region\n0,0,0,NA\n5.5,2,1,Asia\n-1,0,<=5,0\n7,1,2,Asia\n8,1,3,Asia\n"


@pytest.fixture
def gaps(save, read):
    def gaps(**options):
        frame, notices = read(save(TABLE), **options)
        return frame.null_count().row(0), notices

    return gaps


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ({"missing": "0"}, (1, 2, 1, 2)),
        ({"missing": "glucose=0"}, (1, 0, 0, 1)),
        ({"missing": "GLUCOSE = 0.0"}, (1, 0, 0, 1)),
        ({"missing": {"Glucose": [0, -1], "region": "asia"}}, (2, 0, 0, 4)),
        ({"missing": "a=b=0"}, (0, 0, 1, 1)),
        ({"missing": "<=5"}, (0, 0, 1, 1)),
        ({"missing": "a=b=<=5"}, (0, 0, 1, 1)),
        ({"missing": 0, "not_missing": {"children": 0}}, (1, 0, 1, 2)),
        ({"not_missing": "Region=NA"}, (0, 0, 0, 0)),
        ({"not_missing": "children=NA"}, (0, 0, 0, 1)),
    ],
)
def test_codes(options, counts, gaps):
    found, notices = gaps(**options)
    assert found == counts
    assert "No cell" not in notices


def test_a_dict_is_stored_as_texts():
    options = ReadOptions(missing={"glucose": [0, -1], "sex": "U"})
    assert options.missing == ("glucose=0", "glucose=-1", "sex=U")
    assert ReadOptions(missing=options.missing) == options


def test_a_typed_column(read):
    frame, notices = read({"a": [0, 1], "b": [0.0, 1.0]}, missing={"b": 0})
    assert (frame.rows(), notices) == ([(0, None), (1, 1)], "")


@pytest.mark.parametrize("code", ["-999", "children=-1", "unheard", "weight=0"])
def test_a_code_that_matches_nothing(code, gaps):
    assert f'No cell matches `missing="{code}"`' in gaps(missing=[code, "5.5"])[1]


@pytest.mark.parametrize("option", ["missing", "not_missing"])
def test_a_misspelt_column(option, gaps):
    _, notices = gaps(**{option: "glucse=0"})
    assert "Did you mean 'Glucose'?" in notices
    assert "No cell" not in notices


def test_remembered_codes_need_not_match():
    options = ReadOptions(missing=["-999", "glucose_2=0"])
    with open_source({"glucose": [0, 1]}, options, {"glucose": None, "glucose_2": None}) as source:
        assert source.read()["glucose"].to_list() == [0, 1]
        assert source.notices == []


def test_a_code_that_matches_in_one_shard_only(save):
    with open_source(save("x\n" + "1\n" * 900 + "-5\n"), ReadOptions(missing=-5)) as source:
        source.note_strays([shard.read()[1] for shard in source.shards(500)])
        assert source.notices == []


def test_marks_are_named_in_columns_of_every_kind(save, read):
    rows = "1,true,2024-01-31,a,1\n-,?,n/a,NULL,\n2,false,2024-02-01,b,3\n"
    _, notices = read(save(f"n,truth,day,word,blank\n{rows}"))
    assert notices == (
        "Read '-', '?', 'NULL', 'n/a' as missing in 'n', 'truth', 'day', 'word'. "
        "Use `not_missing` to keep a mark."
    )
