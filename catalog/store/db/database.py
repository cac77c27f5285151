"""A catalog's database, and its transactions."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from sqlalchemy import URL, Connection, Table, inspect
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from catalog.model.errors import DatabaseUnusable, LimitExceeded, OpcatError
from catalog.store.db import dialects, engines
from catalog.store.db.addresses import URL_VARIABLE, not_a_url, public_name, sqlite_file


class StatementTimeout(LimitExceeded):
    """The statement asked for too much, or the database was too busy."""


class Database:
    def __init__(self, url: URL, statement_seconds: float | None = None) -> None:
        try:
            self.engine = engines.make_engine(url, statement_seconds)
        except (ArgumentError, ValueError, TypeError):
            raise not_a_url() from None
        self.url, self.name = url, public_name(url)
        self._driver_error = self.engine.dialect.loaded_dbapi.Error
        self._file = sqlite_file(url)
        self._file_state: tuple[int, ...] | None = None
        self._reconnect_if_changed()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        self._reconnect_if_changed()
        with self.clear_errors("read"), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def frozen(self) -> Iterator[Connection]:
        """Every read sees the same moment."""
        with self.reading() as connection:
            dialects.begin_frozen(connection)
            yield connection

    @contextmanager
    def appending(self) -> Iterator[Connection]:
        """One transaction under the append lock. An exception undoes all of it."""
        self._reconnect_if_changed()
        with self.clear_errors("write to"), self.engine.connect() as connection:
            dialects.begin_appending(connection, self._say_waiting)
            yield connection
            connection.exec_driver_sql("COMMIT")
            dialects.empty_write_ahead_log(connection)

    def _reconnect_if_changed(self) -> None:
        """Open connections would go on reading a SQLite file that was deleted or replaced."""
        if self._file is None:
            return
        try:
            found = self._file.stat()
        except OSError as error:
            if self._file_state is None:
                return
            self.engine.dispose()
            raise DatabaseUnusable(f"cannot open {self.name}: {error.strerror}") from None
        if (state := (found.st_ino, found.st_size, found.st_mtime_ns)) != self._file_state:
            self.engine.dispose()
            self._file_state = state

    def _say_waiting(self) -> None:
        logging.getLogger("opcat").warning(
            "waiting for the lock on %s, which another writer holds; Ctrl-C gives up", self.name
        )

    @contextmanager
    def clear_errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if explained := self.explain(error, verb):
                raise explained from error
            raise

    def explain(self, error: BaseException, verb: str = "read") -> OpcatError | None:
        """A database's error as an expected failure; None for any other error."""
        if isinstance(error, PoolTimeout):
            return DatabaseUnusable(f"all connections to {self.name} are busy")
        if not isinstance(error, (DBAPIError, self._driver_error)):
            return None
        cause = getattr(error, "orig", None) or error
        if dialects.is_timeout(cause):
            return StatementTimeout("a statement ran past its time limit; ask for less")
        detail = str(cause).strip().partition("\n")[0]
        way_out = f"Check the database, or name another in {URL_VARIABLE}."
        if dialects.is_missing_table(cause):
            way_out = "If it is a read table, `opcat rebuild` makes it again."
        elif detail.startswith("permission denied for table"):
            way_out = "Have the owner grant it (see docs/reference/roles.md), or use another role."
        return DatabaseUnusable(f"cannot {verb} the catalog at {self.name}: {detail}\n{way_out}")


def is_intact(connection: Connection, table: Table) -> bool:
    """Whether a table is there, with its columns."""
    inspector = inspect(connection)
    if not inspector.has_table(table.name):
        return False
    return [column["name"] for column in inspector.get_columns(table.name)] == table.columns.keys()
