"""The result of a query on a database connection, URL or file."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

import polars as pl

from hedgerow.errors import HedgerowError
from hedgerow.tables import arrow
from hedgerow.tables.files import Scratch
from hedgerow.tables.parts import Part, cause, name_columns
from hedgerow.tables.records import read_only
from hedgerow.tables.spool import declare_text, spool
from hedgerow.tables.values import from_values

Batches = Iterator[dict[str, pl.Series]]

# Messages never quote the URL, so they cannot give away its password.
NAME = "the query's result"
_URL = re.compile(r"[A-Za-z][\w+:]+://")
_PASSWORDS = (r"://[^:/]*:(.+)@", r"(?i)(?:password|passwd|pwd|token|secret)(?:=|%3D)([^&;]+)")
_FILE_DATABASES = {"sqlite": "SQLite", "duckdb": "DuckDB"}
_BATCH_ROWS = 10_000
"""Enough to hide a round trip to a server."""


def is_database(table: object) -> bool:
    if isinstance(table, str):
        return bool(_URL.match(table))
    return "sqlalchemy" in _libraries(table) or callable(getattr(type(table), "cursor", None))


def is_database_file(start: bytes) -> bool:
    return start.startswith(b"SQLite format 3\0") or _is_duckdb_file(start)


def open_database(database: Any, query: Any, scratch: Scratch, notices: list[str]) -> Part:
    """Run a query on a connection, an engine, a session, a URL or the `Path` of a file."""
    if isinstance(database, str) and re.match(r"(?i)(https?|ftp|s3|gs|file):", database):
        raise HedgerowError("Web addresses are not read. Download the file and give its path.")
    if query is None or not str(query).strip():
        raise HedgerowError('A database needs a query, as in `query="SELECT * FROM sales"`.')
    try:
        with ExitStack() as resources:
            connection = _connect(database, resources)
            select = read_only.single_select(_as_sql(query, connection))
            batches = _run(select, connection, resources, notices)
            return declare_text(spool(batches, NAME, scratch, notices))
    except HedgerowError:
        raise
    except (Exception, *arrow.POLARS_ERRORS) as error:  # Each driver has classes of its own.
        reason = _without_passwords(error, database)
    # Raised out here, so that the driver's error is not kept as its context.
    raise HedgerowError(f"The query failed: {reason}. Check the database's address and `query`.")


def _connect(database: Any, resources: ExitStack) -> Any:
    """Return a connection of a driver or of SQLAlchemy: the user's own, if there is one."""
    if isinstance(database, Path):
        with database.open("rb") as file:
            backend = "duckdb" if _is_duckdb_file(file.read(16)) else "sqlite"
        return resources.enter_context(closing(_open_file(backend, database, {})))
    if isinstance(database, str) or hasattr(database, "drivername"):
        return _connect_to_url(database, resources)
    if "sqlalchemy" not in _libraries(database):
        return database
    if hasattr(database, "dbapi_connection"):  # Its `connect` would be the driver's, not its own.
        return database.dbapi_connection
    if hasattr(database, "get_bind"):  # An ORM session.
        return database.connection()
    if hasattr(database, "raw_connection"):  # An engine.
        _existing_file(database.url)
        return resources.enter_context(database.connect())
    return database


def _connect_to_url(address: Any, resources: ExitStack) -> Any:
    try:
        import sqlalchemy
    except ImportError:
        raise HedgerowError(
            'A database URL needs SQLAlchemy: pip install "hedgerow[database]".'
        ) from None
    try:
        url = sqlalchemy.make_url(address)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        url = None  # The error may quote part of the password.
    if url is None or "@" in (url.host or ""):
        raise HedgerowError(
            "The database URL is malformed. Write it as dialect://user:password@host/database, "
            "with %40 for an @ in the password."
        )
    path = _existing_file(url)
    if url.drivername == "duckdb" or (url.drivername == "sqlite" and path):
        return resources.enter_context(closing(_open_file(url.drivername, path, url.query)))
    engine = sqlalchemy.create_engine(url)
    resources.callback(engine.dispose)
    return resources.enter_context(engine.connect())


def _existing_file(url: Any) -> Path | None:
    """Return the file that a URL names, if it names one. Connecting would create a missing one."""
    backend, name = url.get_backend_name(), url.database or ""
    if backend == "sqlite" and "uri" in url.query:
        name = unquote(name.removeprefix("file:"))
    in_memory = not name or name.startswith(":memory:") or url.query.get("mode") == "memory"
    if backend not in _FILE_DATABASES or in_memory:
        return None
    if not Path(name).is_file():
        raise HedgerowError(
            f"There is no {_FILE_DATABASES[backend]} file at the URL's path. "
            f"Write {backend}:///data.db."
        )
    return Path(name)


def _open_file(backend: str, path: Path | None, settings: Mapping[str, Any]) -> Any:
    if backend == "sqlite" and path:
        import sqlite3

        query = urlencode({**settings, "mode": "ro"})
        return sqlite3.connect(f"{path.absolute().as_uri()}?{query}", uri=True)
    try:
        import duckdb
    except ImportError:
        raise HedgerowError("A DuckDB database needs its driver: pip install duckdb.") from None
    return duckdb.connect(path or ":memory:", read_only=bool(path), config=dict(settings))


def _is_duckdb_file(start: bytes) -> bool:
    """A checksum, the letters DUCK, and a version number of eight bytes."""
    return start[8:12] == b"DUCK" and start[14:16] == b"\0\0"


def _as_sql(query: Any, connection: Any) -> str:
    """Write out a statement of SQLAlchemy's, such as `text(...)` or `select(...)`."""
    if isinstance(query, str):
        return query
    if not hasattr(query, "compile"):
        raise HedgerowError(f"`query` takes SQL as text, not {type(query).__name__!r}.")
    dialect = getattr(connection, "dialect", None)
    query.compile(dialect=dialect).construct_params()  # Refuses a parameter that has no value.
    compiled = query.compile(dialect=dialect, compile_kwargs={"literal_binds": True})
    doubles_percent = compiled.dialect.paramstyle in ("format", "pyformat")
    return str(compiled).replace("%%", "%") if doubles_percent else str(compiled)


def _run(query: str, connection: Any, resources: ExitStack, notices: list[str]) -> Batches:
    wrapped = "sqlalchemy" in _libraries(connection)
    driver = connection.connection.dbapi_connection if wrapped else connection
    libraries = _libraries(driver)
    if libraries & {"duckdb", "_duckdb", "duckdb_engine"}:
        relation = resources.enter_context(read_only.duckdb_relation(driver, query))
        resources.enter_context(arrow.any_type())
        table = arrow.with_usual_types(pl.scan_arrow_c_stream(relation), NAME, notices)
        return (frame.to_dict() for frame in table.collect_batches())
    if "sqlite3" in libraries:
        cursor = resources.enter_context(read_only.sqlite_cursor(driver, query))
    elif libraries & {"psycopg", "psycopg2"}:
        cursor = resources.enter_context(read_only.postgres_cursor(driver, query))
    elif wrapped:
        read_only.refuse_writing_words(query)
        streaming = {"stream_results": True, "no_parameters": True}
        result = connection.exec_driver_sql(query, execution_options=streaming)
        return _fetched(resources.enter_context(result), list(result.keys()), notices)
    else:
        read_only.refuse_writing_words(query)
        cursor = resources.enter_context(closing(driver.cursor()))
        cursor.execute(query)
    return _fetched(cursor, [column[0] for column in cursor.description], notices)


def _fetched(cursor: Any, labels: list[str], notices: list[str]) -> Batches:
    names = name_columns(labels, NAME, notices)
    while rows := cursor.fetchmany(_BATCH_ROWS):
        if isinstance(rows[0], Mapping):
            rows = [row.values() for row in rows]
        if len(rows[0]) != len(names):
            raise HedgerowError("The query's columns share a name. Give each its own, with AS.")
        cells = list(chain.from_iterable(rows))  # Slices of one list are quicker than `zip`.
        yield {name: from_values(cells[at :: len(names)]) for at, name in enumerate(names)}


def _libraries(instance: object) -> set[str]:
    """Return the packages that define an object's class and its bases, importing none."""
    return {base.__module__.partition(".")[0] for base in type(instance).__mro__}


def _without_passwords(error: BaseException, database: Any) -> str:
    url = getattr(getattr(database, "engine", None), "url", database)
    address = url.render_as_string(False) if hasattr(url, "render_as_string") else str(url)
    reason = str(error)
    for pattern in _PASSWORDS:
        for password in re.findall(pattern, address):
            reason = reason.replace(password, "***").replace(unquote(password), "***")
    return cause(Exception(reason or type(error).__name__))
