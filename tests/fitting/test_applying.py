"""Rules and models score new rows alike in Python, through files and in SQL."""

import os
import sqlite3
from datetime import datetime

import numpy as np
import polars as pl
import pytest
import twins
from polars.testing import assert_frame_equal
from tabletop import run_process, same_rules

import hedgerow
from hedgerow import HedgerowError, Model, Rules


@pytest.fixture(scope="module")
def rules(orders, about):
    return hedgerow.mine(orders, **about("late"))


@pytest.fixture(scope="module")
def model(orders, about):
    return hedgerow.fit(orders, **about("late"))


@pytest.mark.parametrize(
    "options", [{}, {"all_rules": True, "min_confidence": 0.3}, {"target": "cost"}], ids=str
)
def test_rules_survive_their_file(orders, options, tmp_path):
    rules = hedgerow.mine(orders, missing=-200, **options)
    rules.save(tmp_path / "rules.json")
    loaded = Rules.load(tmp_path / "rules.json")
    same_rules(loaded, rules)
    assert str(loaded) == str(rules) and loaded.leads.ids == rules.leads.ids
    for name in rules.rule_set.measure_names:
        np.testing.assert_allclose(loaded.measure(name), rules.measure(name), rtol=1e-6)
    same_rules(loaded.score(orders), rules)


def test_degrees_need_only_the_conditions_columns(rules, new_rows):
    saved, table = rules.to_dict(), hedgerow.read_table(new_rows, missing=-200)
    degrees = rules.degrees(new_rows)
    assert degrees.columns == rules.ids and degrees.null_count().sum_horizontal().item() > 0
    for rule in saved["rules"]:
        expected = np.prod([twins.degrees(p, saved["words"], table) for p in rule["if"]], axis=0)
        np.testing.assert_allclose(degrees[rule["id"]].to_numpy(), expected, atol=1e-12)


def test_each_row_gets_the_rule_that_it_meets_most(rules, new_rows):
    applied, degrees = rules.apply(new_rows, keep="order"), rules.degrees(new_rows).fill_null(0)
    assert applied["order"].equals(new_rows["order"])
    assert applied["degree"].equals(degrees.max_horizontal())
    conclusions = dict(rules.to_polars()["id", "then"].rows())
    for row, own in zip(
        applied[:200].iter_rows(named=True), degrees.iter_rows(named=True), strict=False
    ):
        met = {str(at) for at, degree in enumerate(own.values(), 1) if degree}
        assert set((row["rules"] or "").split(", ")) - {""} == met
        assert not met or (own[row["rule"]], conclusions[row["rule"]]) == (
            row["degree"],
            row["then"],
        )
    assert rules[:0].apply(new_rows)["rule"].null_count() == len(new_rows)


def test_one_odd_row_is_read_as_the_first_rows_were(model, new_rows):
    midnight = new_rows.filter(pl.col("at").dt.hour() == 0)[:1]
    whole = model.apply(pl.concat([new_rows, midnight]))[-1:]
    assert model.apply(midnight).equals(whole)
    assert model.apply(midnight.rename(str.upper)).equals(whole)
    blank = model.apply({name: [None] for name in new_rows.columns})
    assert "hour of at is missing" in blank["notes"][0] and blank["probability"][0] >= 0.5


def test_nothing_is_a_silent_zero(model, new_rows):
    odd = new_rows[1:3].with_columns(pl.Series("town; --", ["Oslo", None]))
    notes = model.apply(odd)["notes"]
    assert "town; -- is new" in notes[0] and "town; -- is missing" in notes[1]
    with pytest.raises(HedgerowError, match="no column 'visits'"):
        model.apply(new_rows.drop("visits"))
    with pytest.raises(HedgerowError, match="holds no dates"):
        model.apply(new_rows.with_columns(at=pl.lit("soon")))
    with pytest.raises(HedgerowError, match="are for numbers"):
        model.apply(new_rows.with_columns(visits=pl.lit("many")))


def test_kept_cells_stay_as_they_were_and_stay_text(model, new_rows, tmp_path):
    ids = ["NA", "a1", "A1", "=1+1", "007"]
    new_rows[:5].with_columns(order=pl.Series(ids)).write_csv(path := tmp_path / "new.csv")
    assert model.apply(path, keep="order")["order"].to_list() == ids
    model.apply_to_file(path, tmp_path / "out.csv", keep="order")
    assert "\n'=1+1," in (tmp_path / "out.csv").read_text()
    with pytest.raises(HedgerowError, match="Will not write over"):
        model.apply_to_file(path, path)


def test_the_command_agrees_and_streams(orders, new_rows, model, tmp_path):
    orders.drop("cost", "grade").write_csv(tmp_path / "old.csv")
    new_rows.write_csv(tmp_path / "new.csv")

    def run(typed):
        done = run_process(*typed.split(), cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done

    assert (
        "base"
        in run("fit old.csv --target late --missing -200 --out m.json --report m.html").stdout
    )
    done = run("apply m.json new.csv --keep order --out p.parquet --memory 1MB")
    written, ours = pl.read_parquet(tmp_path / "p.parquet"), model.apply(new_rows, keep="order")
    assert_frame_equal(written, ours)
    assert "is missing in" in done.stderr
    printed = pl.read_csv(run("apply m.json new.csv").stdout.encode())
    np.testing.assert_allclose(printed["probability"], ours["probability"])
    with pytest.raises(HedgerowError, match="holds a model"):
        Rules.load(tmp_path / "m.json")
    assert len(Model.load(tmp_path / "m.json")) == len(model)


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgresql"])
def query(request, new_rows):
    """Run a query on a table of the new rows. HEDGEROW_TEST_POSTGRESQL may name a database."""
    mark, rows = "?", new_rows.rows()
    if request.param == "sqlite":
        database = sqlite3.connect(":memory:")
        rows = [[str(c) if isinstance(c, datetime) else c for c in row] for row in rows]
    elif request.param == "duckdb":
        database = pytest.importorskip("duckdb").connect()
    elif address := os.environ.get("HEDGEROW_TEST_POSTGRESQL"):
        database, mark = pytest.importorskip("psycopg").connect(address), "%s"
    else:
        pytest.skip("HEDGEROW_TEST_POSTGRESQL names no database")
    types = ["TEXT", "TIMESTAMP", "DOUBLE PRECISION", "TEXT", "INTEGER", "BIGINT", "BOOLEAN"]
    names = (name.replace('"', '""') for name in new_rows.columns)
    columns = ", ".join(f'"{name}" {kind}' for name, kind in zip(names, types, strict=True))
    database.execute(f'CREATE TEMPORARY TABLE "new ""rows" ({columns})')
    values = ", ".join([f"({', '.join([mark] * len(types))})"] * 600)
    database.execute(
        f'INSERT INTO "new ""rows" VALUES {values}', [c for row in rows[:600] for c in row]
    )

    def run(text):
        cursor = database.execute(text)
        names = [column[0] for column in cursor.description]
        return pl.DataFrame(cursor.fetchall(), names, orient="row", infer_schema_length=None).sort(
            "order"
        )

    yield run
    database.close()


@pytest.mark.parametrize("tnorm", ["product", "minimum", "lukasiewicz"])
def test_sql_gives_the_degrees_of_rules(query, orders, about, new_rows, tnorm):
    rules = hedgerow.mine(orders, **about("grade"), tnorm=tnorm)
    theirs = query(rules.to_sql('new "rows', keep="order"))
    ours = rules.degrees(new_rows[:600], keep="order")
    assert theirs.columns == ours.columns and len(rules) > 8
    np.testing.assert_allclose(theirs.drop("order"), ours.drop("order"), atol=1e-9)


def test_a_crisp_test_takes_the_rows_that_half_meet_each_condition(query, orders, about, new_rows):
    rules = hedgerow.mine(orders, **about("grade"), tnorm="minimum")
    degrees = rules.degrees(new_rows[:600])
    for rule, test in zip(rules.ids, rules.where(), strict=True):
        theirs = query(f'SELECT "order" FROM "new ""rows" WHERE {test}')["order"]
        assert theirs.to_list() == new_rows[:600].filter(degrees[rule] >= 0.5)["order"].to_list()


@pytest.mark.parametrize("target", ["cost", "late", "grade"])
def test_sql_gives_the_predictions_of_a_model(query, orders, about, new_rows, target):
    model = hedgerow.fit(orders, **about(target))
    theirs, ours = query(model.to_sql('new "rows', keep="order")), model.apply(new_rows[:600])
    for name in theirs.columns[1:]:
        if ours[name].dtype.is_float():
            np.testing.assert_allclose(theirs[name], ours[name], atol=1e-9)
        else:
            assert theirs[name].to_list() == ours[name].to_list()


def test_a_sql_file_keeps_names_out_of_the_code(tmp_path):
    name = "a\nDROP TABLE t; --"
    table = {name: ["x'); --", "y"] * 50, "b": [0, 9] * 50}
    hedgerow.mine(table, target="b").save(tmp_path / "t.sql")
    database = sqlite3.connect(":memory:")
    [column, _] = hedgerow.read_table(table).columns
    database.execute(f'CREATE TABLE t AS SELECT ? AS "{column}"', ["x'); --"])
    assert sorted(database.execute((tmp_path / "t.sql").read_text()).fetchone()) == [0, 1]
