"""JSON and ARFF keep the types that they are written with."""

import datetime as dt
import json

import polars as pl
import pytest

from hedgerow.errors import HedgerowError
from hedgerow.tables import open_source
from hedgerow.tables.records import json_rows

FORMS = {
    "lines": lambda records: "\n".join(map(json.dumps, records)),
    "lines with a remark": lambda records: "// A note\n" + "\n".join(map(json.dumps, records)),
    "array": json.dumps,
}


@pytest.mark.parametrize("run_bytes", [1, 1000])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ([None, 1, 2.5], [None, 1, 2.5]),
        (["10115", "75001"], ["10115", "75001"]),
        ([31, "NA", 45], [31, None, 45]),
        ([1, 2, "x", "y"], ["1", "2", "x", "y"]),
        ([True, "false"], [True, False]),
        ([10**20, 10**20 + 1], [str(10**20), str(10**20 + 1)]),
        ([[], ["tea"], None], [[], ["tea"], None]),
        ([[1], [2.5]], [[1], [2.5]]),
        (["a\ud800", "a\ud801"], ["a\\ud800", "a\\ud801"]),
        ([1.5, float("nan")], [1.5, None]),
    ],
)
def test_json_values(written, expected, form, run_bytes, save, read, monkeypatch):
    monkeypatch.setattr(json_rows, "_FIRST_RUN_BYTES", run_bytes)
    frame, _ = read(save(FORMS[form]([{"a": value} for value in written])))
    assert frame["a"].to_list() == expected


@pytest.mark.parametrize("form", FORMS)
def test_json_keys_that_come_and_go(form, save, read):
    records = [{"a": None}, {"a": {"b": 1}}, {}, {"^c$": True, "a": {"b": 2}}]
    frame, _ = read(save(FORMS[form](records)))
    assert frame.to_dict(as_series=False) == {
        "a.b": [None, 1, None, 2],
        "^c$": [None, None, None, True],
    }


@pytest.mark.parametrize("form", FORMS)
def test_a_dotted_key_does_not_hide_a_nested_one(form, save, read):
    with pytest.raises(HedgerowError, match=r"'a\.b' both as a key and inside an object"):
        read(save(FORMS[form]([{"a.b": 1, "a": {"b": 2}}])))


def test_json_mistakes_name_their_line(save, read):
    good = '{"a": 1}\n' * 10_000
    with pytest.raises(HedgerowError, match=r"Line 10001 .* not valid JSON"):
        read(save(good + '{"a": \n'))
    with pytest.raises(HedgerowError, match=r"Line 10002 .* not a JSON object"):
        read(save(good + "\n[1]\n"))


@pytest.mark.parametrize("depth", [101, 900, 5000])
@pytest.mark.parametrize("brackets", [("[", "]"), ('{"a":', "}")])
def test_json_that_is_nested_too_deeply(depth, brackets, save, read):
    record = '{"a":' + brackets[0] * depth + "1" + brackets[1] * depth + "}"
    for text in (record, f"[{record}]"):
        with pytest.raises(HedgerowError, match="over 100 levels"):
            read(save(text))


def test_keel_and_sparse_rows(save, read):
    head = "@relation r\n@attribute a real[0, 9]\n@attribute b{0, 1}\n@inputs a\n@data\n"
    frame, notices = read(save(head + "1.5, 1\n<null>,0\n% note\n{1 1}\n{0 2}\n"))
    assert frame.rows() == [(1.5, "1"), (None, "0"), (0, "1"), (2, "0")]
    assert notices == ""
    with pytest.raises(HedgerowError, match="Line 7 "):
        read(save(head + "1,1\n1,1,1\n"))
    with pytest.raises(HedgerowError, match=r"Line 7 .* '2', which is not among the values"):
        read(save(head + "1,1\n1,2\n"))
    assert "'oops' on row 2" in read(save(head + "1,1\noops,1\n"))[1]


def test_arff_comments_and_weights(save, read):
    head = "@relation r\n@attribute weight numeric % kg\n@attribute b {x, '5%'} % kind\n@data\n"
    frame, notices = read(save(head + "1,x % it's odd\n2,'5%',{5}\n{0 3}, {0.5} % half\n4 x {2}\n"))
    assert frame.rows() == [(1, "x", 1), (2, "5%", 5), (3, "x", 0.5), (4, "x", 2)]
    assert '`weight="weight_2"`' in notices


def test_arff_keeps_its_types(save):
    kinds = ["string", "date yyyyMMdd", "date", "date 'yyyy'", "{A, a}"]
    head = "".join(f"@attribute c{number} {kind}\n" for number, kind in enumerate(kinds))
    rows = "10115,20240131,2024-01-31T18:00:00,2024,A\n75001,?,?,?,a\n"
    with open_source(save(f"@relation r\n{head}@data\n{rows}")) as source:
        day, evening = dt.datetime(2024, 1, 31), dt.datetime(2024, 1, 31, 18)
        assert source.read().row(0)[:4] == ("10115", day, evening, dt.datetime(2024, 1, 1))
        assert source.dates == {"c1", "c2", "c3"}
        assert source.parts[0].types["c4"] == pl.Categorical


def test_files_share_the_room_in_memory(save, scratch):
    """Each file's rows take 8,000 bytes."""
    paths = [
        save(FORMS["lines"]([{"a": start + row} for row in range(1000)]), f"{start}.jsonl")
        for start in (0, 1000, 2000)
    ]
    for held_bytes, copies in [(24_000, 0), (20_000, 1), (10_000, 2)]:
        with open_source(paths, held_bytes=held_bytes) as source:
            assert source.read()["a"].to_list() == list(range(3000))
            assert len(list(scratch.glob("*/*"))) == copies


@pytest.mark.parametrize(
    "usual",
    [
        {"a": 1.5, "b": "x"},
        {"a": None, "b": "12:30", "c:d": 1},
        {"a": 1.5, "b": "x", "c": {"d": 1}},
    ],
)
def test_json_lines_infer_their_types_once(usual, save, read, monkeypatch):
    calls = []

    def read_ndjson(run, real=pl.read_ndjson, **options):
        calls.append((run.count(b"\n"), "schema" in options))
        return real(run, **options)

    monkeypatch.setattr(pl, "read_ndjson", read_ndjson)
    assert read(save(f"{json.dumps(usual)}\n" * 10_000))[0].height == 10_000
    lines, has_schema = zip(*calls, strict=True)
    assert sum(lines) == 10_000
    assert len(calls) > 2 and all(has_schema[1:])


@pytest.mark.parametrize(
    "later",
    [
        '{"a": 1.5, "b": "x", "c": {"d": 1}, "new": 1}',
        '{"a": 1.5, "b": "x", "c": {"d": 1, "new": 1}}',
        '{"b": "x", "c": {"d": 1, "a": null}}',
        '{"a": null, "new": null}',
        '{"new": "x"}',
        '{"b": "\\u003a", "new": 1}',
        '{"b": "x", "c": {"d": 1.5}}',
        '{"b": 7}',
        '{"b": ["y"]}',
        '{"b": {"new": 1}}',
        '{"a": true}',
        '{"a": 100000000000000000001}',
    ],
)
@pytest.mark.parametrize("first", ['{"a": 1.5, "b": "x"}', '{"a": 1.5, "b": "x", "c": {"d": 1}}'])
def test_a_later_line_that_differs_loses_nothing(first, later, save, read, monkeypatch):
    monkeypatch.setattr(json_rows, "_FIRST_RUN_BYTES", 1)
    frame, notices = read(save(f"{first}\n{later}\n"))
    monkeypatch.setattr(json_rows.RunParser, "parse", lambda *_: None)
    expected, expected_notices = read(save(f"{first}\n{later}\n"))
    assert frame.to_dict(as_series=False) == expected.to_dict(as_series=False)
    assert notices == expected_notices
