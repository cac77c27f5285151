"""The statements and errors that differ between PostgreSQL and SQLite."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Self

from sqlalchemy import (
    BindParameter,
    Boolean,
    ColumnElement,
    Connection,
    Executable,
    Table,
    Text,
    TypeDecorator,
    bindparam,
)
from sqlalchemy.engine import Dialect
from sqlalchemy.exc import OperationalError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType

from catalog.store.db.packing import HASH_BYTES, Hash, Packed

_APPEND_LOCK = int.from_bytes(b"opcat")
_SET_UP_SECONDS = 10
_SILENT_SECONDS = 0.5
_RETRY_SECONDS = 0.02


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def prepare_for_set_up(connection: Connection) -> None:
    """A write-ahead log lets SQLite's readers go on while an ingest writes."""
    deadline = time.monotonic() + _SET_UP_SECONDS
    while is_sqlite(connection):
        try:
            _driver(connection).execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            # This one statement does not wait for a lock by itself.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)


def begin_appending(connection: Connection, say_waiting: Callable[[], None]) -> None:
    """Opens a transaction that holds the one append lock until it ends."""
    if not is_sqlite(connection):
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL READ COMMITTED")
        attempt = f"SELECT pg_try_advisory_xact_lock({_APPEND_LOCK})"
        if not _comes_soon(lambda: bool(connection.exec_driver_sql(attempt).scalar())):
            say_waiting()
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_APPEND_LOCK})")
    elif not _comes_soon(take_lock := partial(_take_sqlite_lock, connection)):
        say_waiting()
        while not take_lock():  # SQLite's own waiting is deaf to Ctrl-C.
            time.sleep(_RETRY_SECONDS)


def _comes_soon(take_lock: Callable[[], bool]) -> bool:
    until = time.monotonic() + _SILENT_SECONDS
    while not take_lock():
        if time.monotonic() > until:
            return False
        time.sleep(_RETRY_SECONDS)
    return True


def _take_sqlite_lock(connection: Connection) -> bool:
    with _without_waiting(connection):
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        except OperationalError as error:
            if not getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise
    return bool(_driver(connection).in_transaction)


def empty_write_ahead_log(connection: Connection) -> None:
    """Move what is committed into SQLite's main file, so that a copy of that alone is whole.

    A reader or a full disk may prevent it, which loses nothing.
    """
    if is_sqlite(connection):
        with _without_waiting(connection), suppress(sqlite3.OperationalError):
            _driver(connection).execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


@contextmanager
def _without_waiting(connection: Connection) -> Iterator[None]:
    driver = _driver(connection)
    (patience,) = driver.execute("PRAGMA busy_timeout").fetchone()
    driver.execute("PRAGMA busy_timeout = 0")
    yield
    driver.execute(f"PRAGMA busy_timeout = {patience}")


def begin_frozen(connection: Connection) -> None:
    """Opens a transaction in which every read sees the same moment."""
    level = "" if is_sqlite(connection) else " ISOLATION LEVEL REPEATABLE READ READ ONLY"
    connection.exec_driver_sql(f"BEGIN{level}")


def insert_rows(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Each row has a value for every column, in the table's order."""
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    driver = _driver(connection)
    rows = _packed(connection, table, rows)
    if is_sqlite(connection):
        places = ", ".join("?" * len(table.columns))
        driver.executemany(f"INSERT INTO {table.name} ({columns}) VALUES ({places})", rows)
        return
    with driver.cursor().copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def _packed(
    connection: Connection, table: Table, rows: Iterable[Sequence[Any]]
) -> Iterator[list[Any]]:
    packers = [
        (index, column.type.bind_processor(connection.dialect))
        for index, column in enumerate(table.columns)
        if isinstance(column.type, Packed)
    ]
    for row in map(list, rows):
        for index, pack in packers:
            row[index] = pack(row[index])
        yield row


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


def may_delete(connection: Connection, table: Table) -> bool:
    asking = f"SELECT has_table_privilege('{table.name}', 'DELETE')"
    return is_sqlite(connection) or bool(connection.exec_driver_sql(asking).scalar())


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


class _HashList(_ValueList):
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        hashes = filter(None, map(Hash.pack, value))
        if dialect.name == "sqlite":
            return b"".join(hashes)  # Its JSON cannot hold bytes.
        return super().process_bind_param((rf"\x{each.hex()}" for each in hashes), dialect)


class _Among(FunctionElement[bool]):
    type = Boolean()
    inherit_cache = True

    def self_group(self, against: Any = None) -> Self:
        """Left alone, SQLAlchemy adds `= 1` for SQLite, which then ignores the index."""
        return self


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """`column IN :name`, as one parameter however long the list is."""
    kind = _HashList() if isinstance(column.type, Hash) else _ValueList()
    values: BindParameter[Any] = bindparam(name, type_=kind)
    return _Among(column, values)


@compiles(_Among)
def _compile_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    left, right = element.clauses
    column, values = compiler.process(left, **options), compiler.process(right, **options)
    if compiler.dialect.name != "sqlite":
        return f"{column} = ANY({values})"
    if not isinstance(right.type, _HashList):
        return f"{column} IN (SELECT value FROM json_each({values}))"
    starts = f"SELECT 1 UNION ALL SELECT at + {HASH_BYTES} FROM starts WHERE at < length({values})"
    return (
        f"{column} IN (WITH RECURSIVE starts(at) AS ({starts}) "
        f"SELECT substr({values}, at, {HASH_BYTES}) FROM starts)"
    )


class JsonRows(FunctionElement[str]):
    """An aggregate: the values of its columns in every row, as a JSON list of lists."""

    type = Text()
    inherit_cache = True


@compiles(JsonRows)
def _compile_json_rows(element: JsonRows, compiler: SQLCompiler, **options: Any) -> str:
    sqlite = compiler.dialect.name == "sqlite"
    in_hex = "nullif(lower(hex({})), '')" if sqlite else "encode({}, 'hex')"
    columns = ", ".join(
        (in_hex if isinstance(each.type, Hash) else "{}").format(compiler.process(each, **options))
        for each in element.clauses
    )
    if sqlite:
        return f"json_group_array(json_array({columns}))"
    return f"json_agg(json_build_array({columns}))::text"
