"""All that differs between PostgreSQL and SQLite."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    URL,
    BindParameter,
    Boolean,
    ColumnElement,
    Connection,
    Engine,
    Executable,
    NullPool,
    Table,
    TypeDecorator,
    bindparam,
    create_engine,
    event,
)
from sqlalchemy.engine import Dialect
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType

DRIVERS = {"postgresql": "postgresql+psycopg", "postgres": "postgresql+psycopg", "sqlite": "sqlite"}
POOL_SIZE = 8
_APPEND_LOCK = int.from_bytes(b"opcat")
_CONNECT_SECONDS = 10
_SQLITE_WAIT_SECONDS = 600
# Every query is written as lookups in an index. Left to itself, the planner scans whole tables
# after an ingest, until it has statistics, and spends longer on each plan than on running it.
_POSTGRES_SETTINGS = (
    "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; "
    "SET max_parallel_workers_per_gather = 0; SET jit = off; "
    "SET plan_cache_mode = force_generic_plan"
)


def make_engine(url: URL, statement_seconds: float | None) -> Engine:
    """Reads need no transaction, since rows never change; `begin_*` opens one where needed."""
    sqlite = url.get_backend_name() == "sqlite"
    if sqlite:
        arguments: dict[str, Any] = {"timeout": statement_seconds or _SQLITE_WAIT_SECONDS}
    else:
        arguments = {"connect_timeout": url.query.get("connect_timeout", _CONNECT_SECONDS)}
        arguments["client_encoding"] = "utf8"
    file = Path(url.database or "")
    sealed = sqlite and "uri" not in url.query and _is_sealed(file)
    pool = {"poolclass": NullPool} if sealed else {"pool_size": POOL_SIZE, "pool_use_lifo": True}
    engine = create_engine(
        url, isolation_level="AUTOCOMMIT", connect_args=arguments, hide_parameters=True, **pool
    )

    if sealed:
        # Asked again for each use, since someone may make the file writable meanwhile.
        @event.listens_for(engine, "do_connect")
        def connect_without_locks(_dialect: Any, _record: Any, _names: Any, options: Any) -> Any:
            mode = "?immutable=1" if _is_sealed(file) else ""
            return sqlite3.connect(file.absolute().as_uri() + mode, uri=True, **options)

    @event.listens_for(engine, "connect")
    def configure(driver: Any, record: Any) -> None:
        if sqlite:
            driver.execute("PRAGMA cache_size = -32000")
            if statement_seconds:
                info = record.info
                driver.set_progress_handler(lambda: time.monotonic() > info["deadline"], 20_000)
        else:
            driver.execute(_POSTGRES_SETTINGS)
            if statement_seconds:
                driver.execute(f"SET statement_timeout = {max(1, round(statement_seconds * 1000))}")

    if sqlite and statement_seconds:
        # A listener on `before_cursor_execute` would slow every use of a connection.
        @event.listens_for(engine, "do_execute")
        def start_clock(_cursor: Any, _statement: str, _values: Any, context: Any) -> None:
            context.root_connection.info["deadline"] = time.monotonic() + statement_seconds

    return engine


def _is_sealed(file: Path) -> bool:
    """Whether nobody can write to a SQLite catalog, and all of it is in its main file.

    Only then is it safe to read without locks, which need a writable folder.
    """
    try:
        file = file.resolve()
        marked = not (file.stat().st_mode & 0o222 and file.parent.stat().st_mode & 0o222)
        mounted = hasattr(os, "statvfs") and os.statvfs(file).f_flag & os.ST_RDONLY
        return bool(marked or mounted) and not Path(f"{file}-wal").exists()
    except OSError:
        return False


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def prepare_for_set_up(connection: Connection) -> None:
    """A write-ahead log lets SQLite's readers go on while an ingest writes."""
    deadline = time.monotonic() + _CONNECT_SECONDS
    while is_sqlite(connection):
        try:
            _driver(connection).execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            # This one statement does not wait for a lock by itself.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def begin_appending(connection: Connection) -> None:
    """Opens a transaction that holds the one append lock until it ends."""
    if is_sqlite(connection):
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL READ COMMITTED")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_APPEND_LOCK})")


def begin_frozen(connection: Connection) -> None:
    """Opens a transaction in which every read sees the same moment."""
    level = "" if is_sqlite(connection) else " ISOLATION LEVEL REPEATABLE READ READ ONLY"
    connection.exec_driver_sql(f"BEGIN{level}")


def insert_rows(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Each row has a value for every column, in the table's order."""
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    driver = _driver(connection)
    if is_sqlite(connection):
        places = ", ".join("?" * len(table.columns))
        driver.executemany(f"INSERT INTO {table.name} ({columns}) VALUES ({places})", rows)
        return
    with driver.cursor().copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


@contextmanager
def streamed(connection: Connection, statement: Executable) -> Iterator[Iterator[Sequence[Any]]]:
    """A result of any size, a few rows at a time. Needs an open transaction."""
    with connection.execute(statement, execution_options={"yield_per": 2000}) as result:
        yield (row for rows in result.partitions() for row in rows)


@contextmanager
def any_text(connection: Connection) -> Iterator[None]:
    """SQLite stores bytes that are no UTF-8 as text if told to; an audit has to read past them."""
    if not is_sqlite(connection):
        yield
        return
    driver = _driver(connection)
    driver.text_factory = partial(str, encoding="utf-8", errors="surrogateescape")
    try:
        yield
    finally:
        driver.text_factory = str


def is_missing_table(error: BaseException) -> bool:
    return getattr(error, "sqlstate", None) == "42P01" or str(error).startswith("no such table")


def is_timeout(error: BaseException) -> bool:
    return (
        getattr(error, "sqlstate", None) == "57014"
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT
    )


def _driver(connection: Connection) -> Any:
    return connection.connection.driver_connection


class _ValueList(TypeDecorator[Any]):
    impl = NullType
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        if dialect.name == "sqlite":
            return json.dumps(list(value))
        # An array as text: psycopg's adapter for lists costs more than the lookups themselves.
        escaped = (str(each).replace("\\", "\\\\").replace('"', '\\"') for each in value)
        return "{" + ",".join(f'"{each}"' for each in escaped) + "}"


class _Among(FunctionElement[bool]):
    type = Boolean()
    inherit_cache = True

    def self_group(self, against: Any = None) -> Self:
        """Left alone, SQLAlchemy adds `= 1` for SQLite, which then ignores the index."""
        return self


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """`column IN :name`, as one parameter however long the list is."""
    values: BindParameter[Any] = bindparam(name, type_=_ValueList())
    return _Among(column, values)


@compiles(_Among)
def _compile_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    return f"{column} = ANY({values})"
