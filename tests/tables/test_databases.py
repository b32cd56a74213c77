"""Queries keep their types, use the user's own connection, and change nothing."""

import datetime as dt
import sqlite3
import traceback
from contextlib import closing

import polars as pl
import pytest
import sqlalchemy as sa
from sqlalchemy.orm import Session

from hedgerow.errors import HedgerowError
from hedgerow.tables import ReadOptions, open_source, spool
from hedgerow.tables.records import database

WRITES = [
    "DROP TABLE u",
    "DELETE FROM u RETURNING *",
    "/* SELECT */ UPDATE u SET a = 2 RETURNING a",
    "SELECT 1; DROP TABLE u",
    "SELECT ';'; COMMIT; DROP TABLE u; --'",
    "WITH gone AS (DELETE FROM u RETURNING *) SELECT * FROM gone",
    "WITH one AS (SELECT 1) DELETE FROM u RETURNING *",
    "WITH saved AS (COPY u TO 'new.csv') SELECT 1",
    "SELECT * INTO v FROM u",
    "ATTACH 'new.db' AS new",
    "PRAGMA user_version = 7",
    "VACUUM INTO 'new.db'",
    "COPY u TO 'new.csv'",
    "COMMIT",
]


@pytest.fixture(params=["sqlite", "duckdb"])
def backend(request):
    return request.param


@pytest.fixture
def connect(backend, tmp_path, monkeypatch):
    """Connect, in autocommit mode, to a file with one row in the table u."""
    monkeypatch.chdir(tmp_path)

    def connect():
        if backend == "sqlite":
            return closing(sqlite3.connect("shop.db", isolation_level=None))
        return pytest.importorskip("duckdb").connect("shop.db")

    with connect() as connection:
        connection.execute("CREATE TABLE u AS SELECT 1 AS a")
    return connect


@pytest.fixture
def memory():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


def rows_of_u(connection):
    return connection.execute("SELECT * FROM u").fetchall()


def test_a_file_is_never_changed(backend, connect, tmp_path, read):
    before = (tmp_path / "shop.db").read_bytes()
    for table in ("shop.db", f"{backend}:///shop.db"):
        for query in WRITES:
            with pytest.raises(HedgerowError):
                read(table, query=query)
        assert read(table, query="-- All; of it\nSELECT * FROM u; -- Done")[0].rows() == [(1,)]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_connection_is_never_written_to_and_stays_usable(connect, tmp_path, read):
    with connect() as connection:
        for query in [*WRITES, "SELECT nothing FROM u", "SELECT * FORM u"]:
            with pytest.raises(HedgerowError):
                read(connection, query=query)
        connection.execute("INSERT INTO u VALUES (2)")
    with connect() as connection:
        assert rows_of_u(connection) == [(1,), (2,)]
    assert [path.name for path in tmp_path.iterdir()] == ["shop.db"]


@pytest.mark.parametrize(("end", "left"), [("COMMIT", [(1,), (2,)]), ("ROLLBACK", [(1,)])])
def test_an_open_transaction_stays_open(end, left, connect, read):
    with connect() as connection:
        connection.execute("BEGIN")
        connection.execute("INSERT INTO u VALUES (2)")
        for query in [*WRITES, "SELECT nothing FROM u", "SELECT * FORM u"]:
            with pytest.raises(HedgerowError):
                read(connection, query=query)
        assert read(connection, query="SELECT * FROM u")[0].height == 2
        connection.execute(end)
        assert rows_of_u(connection) == left


def test_a_driver_with_no_known_guard(memory, read):
    class Connection:
        def cursor(self):
            return memory.cursor()

    memory.execute("CREATE TABLE u AS SELECT 1 AS a")
    for query in WRITES:
        with pytest.raises(HedgerowError):
            read(Connection(), query=query)
    assert read(Connection(), query="""SELECT a AS "update", 'drop' FROM u""")[0].rows() == [
        (1, "drop")
    ]


def test_no_file_is_created(tmp_path, monkeypatch, read):
    monkeypatch.chdir(tmp_path)
    urls = ["duckdb:///nope.duckdb", "sqlite:///nope.db", "sqlite:///file:nope.db?uri=true"]
    for table in (*urls, sa.create_engine("sqlite:///nope.db")):
        with pytest.raises(HedgerowError, match=r"There is no \w+ file"):
            read(table, query="SELECT 1")
    assert not list(tmp_path.iterdir())


def test_rows_of_nulls_count(connect, read):
    with connect() as connection:
        frame, _ = read(connection, query="VALUES (1, 'a'), (NULL, NULL), (NULL, NULL)")
    assert frame.rows() == [(1, "a"), (None, None), (None, None)]


def test_text_stays_text(connect, read):
    with connect() as connection:
        frame, _ = read(connection, query="VALUES ('10115', '1.10'), ('75001', '1.1')")
    assert frame.rows() == [("10115", "1.10"), ("75001", "1.1")]


@pytest.mark.parametrize("held_bytes", [0, 100, spool.HELD_BYTES])
def test_types_that_widen_in_a_later_batch(held_bytes, memory, monkeypatch, scratch):
    monkeypatch.setattr(database, "_BATCH_ROWS", 2)
    monkeypatch.setattr(spool, "HELD_BYTES", held_bytes)
    rows = [(None, 1, 1, 1.5), (None, 2, 2, 2), (3, 3.5, "x", "?"), (4, 4, "y", "4")]
    memory.execute('CREATE TABLE t ("*", "^a.*$", label, stored)')
    memory.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)
    with open_source(memory, ReadOptions(query="SELECT * FROM t")) as source:
        frame = source.read()
        assert [shard.read()[0].height for shard in source.shards(1)] == [1] * 4
        assert any(scratch.iterdir()) == (held_bytes <= 100)
    assert frame.to_dict(as_series=False) == {
        "*": [None, None, 3, 4],
        "^a.*$": [1, 2, 3.5, 4],
        "label": ["1", "2", "x", "y"],
        "stored": [1.5, 2, None, 4],
    }


def test_duckdb_keeps_its_views_schema_and_types(read):
    with pytest.importorskip("duckdb").connect() as connection:
        connection.execute("CREATE TABLE t AS SELECT 1 AS a; CREATE SCHEMA other; USE other")
        connection.execute("CREATE TABLE t AS SELECT 2 AS a; CREATE SEQUENCE ids")
        connection.register("frame", pl.DataFrame({"b": [3]}))
        query = "SELECT *, 1.5 AS c, DATE '2024-01-31', ['x'], INTERVAL 1 DAY AS gap FROM t, frame"
        frame, notices = read(connection, query=query)
        assert frame.rows() == [(2, 3, 1.5, dt.date(2024, 1, 31), ["x"])]
        assert "Left out 'gap'" in notices
        for statement in ("SELECT 1", "BEGIN"):
            connection.execute(statement)
            with pytest.raises(HedgerowError):
                read(connection, query="SELECT nextval('ids')")
        assert connection.execute("SELECT nextval('ids')").fetchall() == [(1,)]


@pytest.mark.parametrize("isolation", ["AUTOCOMMIT", "SERIALIZABLE"])
def test_every_handle_of_sqlalchemy(isolation, tmp_path, read):
    sqlite3.connect(tmp_path / "shop.db").close()
    engine = sa.create_engine(f"sqlite:///{tmp_path}/shop.db", isolation_level=isolation)
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE u AS SELECT 1 AS a, '5%' AS b")
    queries = [
        "SELECT a FROM u WHERE b LIKE '%' AND ':a' > ''",
        sa.text("SELECT a FROM u WHERE b = :b").bindparams(b="5%"),
        sa.select(sa.table("u", sa.column("a"))),
    ]
    with (
        engine.connect() as connection,
        Session(engine) as session,
        closing(engine.raw_connection()) as raw,
    ):
        for handle in (engine, engine.url, connection, session, raw):
            for query in [*WRITES, sa.text("DROP TABLE u"), sa.text("SELECT :unbound")]:
                with pytest.raises(HedgerowError):
                    read(handle, query=query)
            for query in queries:
                assert read(handle, query=query)[0].rows() == [(1,)]
        assert not connection.in_transaction()
        raw.cursor().execute("CREATE TEMP TABLE mine AS SELECT 2")
        assert read(raw, query="SELECT * FROM mine")[0].rows() == [(2,)]
    engine.dispose()


def test_a_connection_keeps_its_settings(memory, read):
    memory.row_factory = lambda _, row: {"first": row[0]}
    memory.execute("PRAGMA query_only = ON")
    assert read(memory, query="SELECT 1 AS a, 2 AS a")[0].to_dicts() == [{"a": 1, "a_2": 2}]
    assert memory.execute("PRAGMA query_only").fetchone() == {"first": 1}


@pytest.mark.parametrize(
    "url",
    [
        "nosuchdialect://ann:hunter2@/db",
        "sqlite://ann:hunter2@/db?uri=true",
        "nosuchdialect://ann:x@hunter2@/db",
        "nosuchdialect://ann:hunter2",
        "nosuchdialect:/ann:hunter2@/db",
        "sqlite:///:memory:?uri=true&timeout=hunter2&password=hunter2",
    ],
)
def test_passwords_stay_out_of_errors(url, read):
    with pytest.raises(HedgerowError) as caught:
        read(url, query="SELECT 1")
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_database_mistakes(tmp_path, read):
    connection = sqlite3.connect(":memory:")
    with pytest.raises(HedgerowError, match="`query"):
        read(connection)
    with pytest.raises(HedgerowError, match="no such table"):
        read(connection, query="SELECT * FROM sales")
    with pytest.raises(HedgerowError, match="no rows"):
        read(connection, query="SELECT 1 WHERE 0")
    connection.close()
    with pytest.raises(HedgerowError, match="no SQLite file"):
        read(f"sqlite:///{tmp_path}/typo.db", query="SELECT 1")
    assert not list(tmp_path.iterdir())
