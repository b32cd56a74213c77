"""Running a query so that it changes nothing, and leaves the connection as it was found.

Only a single statement that starts like a SELECT is sent at all. Where the database has a way to
forbid writing, that way is used too. A transaction that the user has open is never ended.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from hedgerow.errors import HedgerowError

_COMMENT = r"--[^\n]*|/\*.*?\*/"
_QUOTED = (
    r"""\b[eE]'(?:[^'\\]|\\.|'')*+'|'[^']*'|"[^"]*"|`[^`]*`|\[[\w ]*\]"""
    r"|(?<!\w)\$(?P<tag>\w*)\$.*?\$(?P=tag)\$"
)
_NOT_CODE = re.compile(f"{_COMMENT}|{_QUOTED}", re.S)
_READING = re.compile(
    r"[\s(]*(select|with|values|table|from|pivot|unpivot|describe|summarize)\b", re.I
)
# Not as part of a name such as t.update, nor as a function such as MySQL's insert().
_WRITING = re.compile(
    r"(?<![.\w])(into|insert|update|delete|merge|create|alter|drop|truncate|grant|revoke|exec"
    r"|execute|commit|rollback)\b(?!\()",
    re.I,
)
_POSTGRES_IDLE = 0
"""libpq's PQTRANS_IDLE: no transaction is open."""


def single_select(query: str) -> str:
    """Return the query without its closing semicolon, or refuse it."""
    code, _, rest = _code(query).partition(";")
    if rest.replace(";", "").strip():
        raise _refusal("holds several statements")
    if not _READING.match(code):
        raise _refusal("is not a SELECT")
    return query[: len(code)]


def refuse_writing_words(query: str) -> None:
    """The only guard for a database whose own ways are not known here."""
    if word := _WRITING.search(_code(query)):
        raise _refusal(f"has the word {word[0]}", " Put a column of that name in quotes.")


@contextmanager
def sqlite_cursor(connection: Any, query: str) -> Iterator[Any]:
    with closing(connection.cursor()) as setting, closing(connection.cursor()) as cursor:
        setting.row_factory = cursor.row_factory = None
        (before,) = setting.execute("PRAGMA query_only").fetchone()
        setting.execute("PRAGMA query_only = ON")
        try:
            yield cursor.execute(query)
        finally:
            setting.execute(f"PRAGMA query_only = {before}")


class PostgresCursor:
    """Rows that stay on the server until they are fetched."""

    def __init__(self, cursor: Any, query: str) -> None:
        self._cursor = cursor
        # Unlike a read-only transaction alone, a cursor also refuses COPY and temporary writes.
        cursor.execute(f"DECLARE hedgerow_rows NO SCROLL CURSOR FOR (\n{query}\n)")
        self.fetchmany(0)
        self.description = cursor.description

    def fetchmany(self, size: int) -> list[Any]:
        self._cursor.execute(f"FETCH FORWARD {size} FROM hedgerow_rows")
        return self._cursor.fetchall()


@contextmanager
def postgres_cursor(connection: Any, query: str) -> Iterator[PostgresCursor]:
    """Query a connection of psycopg 2 or 3."""
    with closing(connection.cursor()) as cursor, ExitStack() as undo:
        if connection.info.transaction_status != _POSTGRES_IDLE:
            cursor.execute("SAVEPOINT hedgerow")
            undo.callback(cursor.execute, "RELEASE SAVEPOINT hedgerow")
            undo.callback(cursor.execute, "ROLLBACK TO SAVEPOINT hedgerow")
        elif connection.autocommit:
            cursor.execute("BEGIN")
            undo.callback(cursor.execute, "ROLLBACK")
        else:  # The driver begins a transaction by itself.
            undo.callback(connection.rollback)
        cursor.execute("SET TRANSACTION READ ONLY")
        yield PostgresCursor(cursor, query)


@contextmanager
def duckdb_relation(connection: Any, query: str) -> Iterator[Any]:
    """Query the connection itself. Its `cursor` is a new one, without its views or its schema."""
    subquery = f"SELECT * FROM (\n{query}\n)"  # DuckDB allows no writing statement in one.
    # Parsed on a second connection, because a syntax error would abort the user's transaction.
    with closing(connection.duplicate()) as parser:
        parser.extract_statements(subquery)
    first, second = (connection.execute("SELECT txid_current()").fetchall() for _ in range(2))
    with ExitStack() as undo:
        if first != second:  # Each statement had a transaction of its own, so none is open.
            connection.execute("BEGIN TRANSACTION READ ONLY")
            undo.callback(connection.execute, "ROLLBACK")
        elif re.search(r"\bnextval\b", _code(query), re.I):  # The one write a subquery can make.
            raise _refusal("advances a sequence")
        yield connection.sql(subquery)


def _code(query: str) -> str:
    """Blank out the comments, texts and quoted names, and keep everything else in its place."""
    return _NOT_CODE.sub(lambda match: " " * len(match[0]), query)


def _refusal(reason: str, advice: str = "") -> HedgerowError:
    return HedgerowError(
        f"The query {reason}, and hedgerow never changes a database. "
        f"Give `query` one SELECT statement.{advice}"
    )
