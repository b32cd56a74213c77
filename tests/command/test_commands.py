import csv
import json
import os
import re
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from tabletop import AB, THREE_WORDS, fixed

import hedgerow
from hedgerow.cli import commands, terminal
from hedgerow.learning.methods import METHODS
from hedgerow.tables import ReadOptions


def test_the_main_job(run):
    assert "CC0" in run("sample", "census").err
    status, out, _ = run("mine", "census.csv")
    assert status == 0 and "Words for" not in out and 15 <= out.count("=>") <= 20
    assert re.search(r"is high \(over about [\d,]+\)\n +[\d,]+ rows average", out)
    assert re.search(
        r"high: from [\d,]+, fully at [\d,]+; \d+% of rows", run("learn", "census.csv").out
    )
    assert run("mine", "census.csv", "--top", 3).out.count("=>") == 3


def test_exports_hold_the_same_plain_rule(run):
    for name in ("r.csv", "r.json", "r.parquet"):
        assert (
            run("mine", "ab.csv", "--all", "--target", "y", "--max-length", 2, "--out", name).status
            == 0
        )
    stored = json.loads(Path("r.json").read_text(), parse_constant=pytest.fail)
    assert stored == hedgerow.mine("ab.csv", all_rules=True, target="y", max_length=2).to_dict()
    rule, cells = (
        stored["rules"][0],
        next(csv.DictReader(Path("r.csv").read_text("utf-8").splitlines())),
    )
    assert (rule["confidence"], rule["conviction"], cells["conviction"]) == (1, None, "inf")
    assert (cells["id"], cells["if"]) == (rule["id"], "a is " + rule["if"][0]["term"])
    assert pl.read_csv("r.csv", schema_overrides={"id": pl.String}).equals(
        pl.read_parquet("r.parquet")
    )
    again = hedgerow.explain(rule, "ab.csv", words="r.json").to_dict()
    assert {key: again[key] for key in rule} == rule


def test_an_empty_result_is_still_a_whole_file(run):
    for name in ("r.csv", "r.json"):
        assert "best support" in run("mine", "ab.csv", "--min-support", 0.99, "--out", name).err
    assert json.loads(Path("r.json").read_text())["rules"] == []
    assert Path("r.csv").read_text().startswith("id,if,then,support,confidence")


def test_words_are_saved_edited_and_used(run):
    run("learn", "ab.csv", "--out", "w.json")
    Path("w.json").write_text(Path("w.json").read_text().replace('"high"', '"lofty"'), "utf-8-sig")
    assert (
        "a is lofty (over about 5) => y is lofty"
        in run("mine", "ab.csv", "--words", "w.json", "--target", "y").out
    )
    out = run("explain", "a is lofty => b is lofty", "ab.csv", "--words", "w.json", "--rows", 2).out
    assert "25 are lofty: 50%" in out and "25 rows for" in out and "25 rows against" in out


def test_learn_then_update(run):
    AB.with_columns(y=10 - pl.col("a")).write_csv("new.csv")
    run("learn", "ab.csv", "--state", "s")
    assert "exists" in run("learn", "ab.csv", "--state", "s").err
    out = run("update", "s", "new.csv", "--changes", "c.json", "--out", "w.json").out
    assert "broken:   a is high => y is high" in out
    assert json.loads(Path("c.json").read_text())["shifted"] == []
    assert hedgerow.Words.load("w.json").columns == hedgerow.Words.load("s").columns
    assert "added before" in run("update", "s", "new.csv").err
    assert "300 in all" in run("update", "s", "new.csv", "--force").out


def test_itemsets(run):
    assert "50.00%  a is high and y is high" in run("itemsets", "ab.csv", "--min-support", 0.3).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mine absent.csv", "absent.csv"),
        ("mine empty.csv", "empty"),
        ("mine header.csv", "no rows"),
        ("mine useless.csv", "No column can be used"),
        ("mine ab.csv --topp 3", "--top"),
        ("mine ab.csv --top many", "not a valid integer"),
        ("mine ab.csv --top 3 --all", "Choose one"),
        ("mine ab.csv --tnorm mini", "Did you mean 'minimum'"),
        ("mine ab.csv --min-support 20", "For 20%, give 0.2"),
        ("mine ab.csv --words absent.json", "Cannot read the words file"),
        ("mine ab.csv --words ab.csv", "not valid JSON"),
        ("mine ab.csv --out ab.csv", "Will not write over"),
        ("mine link.csv --out ./ab.csv", "Will not write over"),
        ("mine ab.csv --out rules.txt", "must end in .csv or .json"),
        ("mine ab.csv --out nowhere/r.csv", "no folder nowhere"),
        ("learn ab.csv --state w.json --out w.json", "Will not write over"),
        ("learn ab.csv --half-life 5", "needs --state"),
        ("update absent ab.csv", "Cannot read the state file"),
        ("update ab.csv header.csv", "not a hedgerow state file"),
        ("sample titanic", "census"),
        ("sample weather", "is not the sample"),
    ],
)
def test_a_mistake_is_one_message(run, arguments, message):
    files = {"empty": "", "header": "a,b\n", "useless": "a,b\n1,x\n1,x\n", "weather": "mine"}
    for name, content in files.items():
        Path(f"{name}.csv").write_text(content)
    Path("link.csv").symlink_to("ab.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = run(*arguments.split())
    (line,) = [line for line in err.splitlines() if not line.startswith("Compiling")]
    assert (status, out) == (2, "") and message in line
    assert {path: path.read_bytes() for path in Path().glob("[!.]*")} == before


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"terms": []}, 'list of "terms"'),
        ({"terms": [{"points": [0, 1, 2, 3]}]}, 'needs a "name"'),
        ({"terms": [{"name": "x", "points": [3, 2, 1, 0]}]}, "never fall"),
        ({"terms": [{"name": "x", "points": [None, 1, 2, 3]}]}, "open shoulder"),
        ({"terms": [{"name": "x", "points": [0, "1", 2, 3]}]}, "four numbers"),
        ({"terms": [{"name": "x"}]}, 'four "points" or one "value"'),
        ({"terms": THREE_WORDS * 2}, "same name"),
        ({"terms": [*THREE_WORDS, {"name": "x", "value": "x"}]}, "must all have"),
        ({"terms": THREE_WORDS, "locked": "yes"}, "true or false"),
        ({"terms": THREE_WORDS, "lock": True}, "Did you mean 'locked'"),
    ],
)
def test_a_broken_words_file(run, column, message):
    Path("w.json").write_text(json.dumps({"format": 1, "columns": {"a": column}}))
    status, _, err = run("mine", "ab.csv", "--words", "w.json")
    assert status == 2 and "w.json, column 'a'" in err and message in err


def test_a_newer_words_file(run):
    Path("w.json").write_text(json.dumps(fixed("a") | {"format": 2}))
    assert "Upgrade hedgerow" in run("mine", "ab.csv", "--words", "w.json").err


@pytest.mark.parametrize("name", ["r.csv", "r.json", "r.parquet"])
def test_a_full_disk_leaves_the_old_file_and_nothing_else(run, monkeypatch, name):
    def full(_):
        raise OSError(28, "No space left on device")

    Path(name).write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    status, _, err = run("mine", "ab.csv", "--out", name)
    assert status == 2 and "No space left on device" in err
    assert Path(name).read_text() == "old" and len(list(Path().iterdir())) == 2


def test_python_will_not_write_over_an_input_either(run):
    with pytest.raises(hedgerow.HedgerowError, match="Will not write over"):
        hedgerow.mine("ab.csv")[:1].save("ab.csv")


def test_names_stay_text(run):
    AB.rename({"a": "=1+1", "y": "\x1b[31m[red]größe"}).write_csv("odd.csv")
    out = run("mine", "odd.csv", "--out", "r.csv").out
    assert "\x1b" not in out and "\\x1b[31m[red]größe" in out
    cells = [
        cell for row in csv.reader(Path("r.csv").read_text("utf-8").splitlines()) for cell in row
    ]
    assert any(cell.startswith("'=1+1 is") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_the_options_keep_up_with_the_library(run):
    reading = {field.name for field in fields(ReadOptions)} - {"keys"}  # set by `apply --keep`
    assert reading <= {p.name for p in commands.mine.params}
    described = re.sub(r"-\s+", "-", run("mine", "--help").out)
    assert all(method in described for method in METHODS)


def test_a_long_step_gets_a_bar_and_loses_no_result(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "PATIENCE", -1)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert list(terminal._with_bar(range(5), "Counting", 5)) == [0, 1, 2, 3, 4]
    assert "Counting" in capsys.readouterr().err


def test_locked_words_are_brought_up_to_date_in_place_or_kept(run):
    locked = {"columns": {"a": {"locked": True, "terms": THREE_WORDS}}}
    Path("w.json").write_text(json.dumps(locked))
    assert "Give it as --words" in run("learn", "ab.csv", "--out", "w.json").err
    assert run("learn", "ab.csv", "--words", "w.json", "--out", "w.json").status == 0
    assert hedgerow.Words.load("w.json")["a"].locked
    assert run("learn", "ab.csv", "--out", "w.json", "--force").status == 0
    run("mine", "ab.csv", "--out", "r.json")
    assert "in use" in run("learn", "ab.csv", "--words", "r.json", "--out", "r.json").err


def test_a_star_is_left_as_typed_on_windows(run, monkeypatch):
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    Path("stars.txt").write_text(AB.write_csv(separator="*"))
    assert "a is high => y is high" in run("mine", "stars.txt", "--separator", "*", "--all").out
