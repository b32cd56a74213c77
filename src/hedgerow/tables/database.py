"""The result of a query on a database connection or URL."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hedgerow.errors import HedgerowError
from hedgerow.tables.delimited import open_records
from hedgerow.tables.files import Scratch
from hedgerow.tables.frames import library_of
from hedgerow.tables.options import ReadOptions
from hedgerow.tables.parts import Part, cause, name_columns

# Messages never quote the URL, so they cannot give away its password.
NAME = "the query's result"
_URL = re.compile(r"[A-Za-z][\w+:]+://")
_PASSWORDS = (r"://[^:/]*:(.+)@", r"(?i)(?:password|passwd|pwd|token|secret)(?:=|%3D)([^&;]+)")
_BATCH_ROWS = 10_000


def is_database(table: object) -> bool:
    if isinstance(table, str):
        return bool(_URL.match(table))
    return "sqlalchemy" in library_of(table) or callable(getattr(type(table), "cursor", None))


def open_database(
    database: Any, options: ReadOptions, scratch: Scratch, notices: list[str]
) -> Part:
    if isinstance(database, str) and re.match(r"(?i)(https?|ftp|s3|gs|file):", database):
        raise HedgerowError("Web addresses are not read. Download the file and give its path.")
    if not options.query:
        raise HedgerowError('A database needs a query, as in --query "SELECT * FROM sales".')
    try:
        with ExitStack() as resources:
            labels, result = _execute(database, options.query, resources)
            columns = name_columns(labels, NAME, notices)
            copy = scratch.keep_values(_rows(result), NAME, options.decimal)
        return open_records(copy, columns, unit="row")
    except HedgerowError:
        raise
    except Exception as error:  # Each driver has error classes of its own.
        reason = _without_passwords(error, database)
    # Raised out here, so that the driver's error is not kept as its context.
    raise HedgerowError(f"The query failed: {reason}. Check the database's address and --query.")


def sqlite_connection(path: Path) -> Any:
    import sqlite3

    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def _execute(database: Any, query: str, resources: ExitStack) -> tuple[Sequence[str], Any]:
    if isinstance(database, str) or hasattr(database, "drivername"):
        database = _engine(database)
        resources.callback(database.dispose)
    if "sqlalchemy" not in library_of(database):
        cursor = resources.enter_context(closing(database.cursor()))
        cursor.execute(query)
        if cursor.description is None:
            raise HedgerowError("The query returns no rows. Give --query a SELECT statement.")
        return [column[0] for column in cursor.description], cursor
    if hasattr(database, "connect"):  # An engine.
        database = resources.enter_context(database.connect())
    elif hasattr(database, "get_bind"):  # An ORM session.
        database = database.connection()
    streaming = {"stream_results": True, "no_parameters": True}
    result = resources.enter_context(database.exec_driver_sql(query, execution_options=streaming))
    return list(result.keys()), result


def _engine(address: Any) -> Any:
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
    is_file = url.get_backend_name() == "sqlite" and "uri" not in url.query
    if is_file and not Path(url.database or "").is_file():  # SQLite would create it.
        raise HedgerowError("There is no SQLite file at the URL's path. Write sqlite:///data.db.")
    return sqlalchemy.create_engine(url)


def _rows(result: Any) -> Iterator[Iterable[object]]:
    while batch := result.fetchmany(_BATCH_ROWS):
        yield from (row.values() if isinstance(row, dict) else row for row in batch)


def _without_passwords(error: Exception, database: Any) -> str:
    url = getattr(getattr(database, "engine", None), "url", database)
    address = url.render_as_string(False) if hasattr(url, "render_as_string") else str(url)
    reason = str(error)
    for pattern in _PASSWORDS:
        for password in re.findall(pattern, address):
            reason = reason.replace(password, "***").replace(unquote(password), "***")
    return cause(Exception(reason or type(error).__name__))
