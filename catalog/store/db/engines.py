"""Connecting to PostgreSQL and SQLite, and what each statement there runs under."""

import os
import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, NullPool, create_engine, event

from catalog.runtime.pacing import Stopped, blocking, pace
from catalog.store.db.addresses import POSTGRES, libpq_keywords, sqlite_file

_POOL = {"pool_size": 11, "pool_use_lifo": True}
_CONNECT_SECONDS = 10
_SQLITE_WAIT_SECONDS = 600
# Every query is written as lookups in an index. Left to itself, the planner scans whole tables
# after an ingest, until it has statistics, and spends longer on each plan than on running it.
_PLANNING = {
    "enable_seqscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "max_parallel_workers_per_gather": "0",
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
}
_PREPARE_AFTER_RUNS = 5


def make_engine(url: URL, statement_seconds: float | None) -> Engine:
    """Reads need no transaction, since rows never change; `begin_*` opens one where needed."""
    return (_sqlite if url.get_backend_name() == "sqlite" else _postgres)(url, statement_seconds)


def _engine(url: URL, arguments: dict[str, Any], pool: dict[str, Any]) -> Engine:
    return create_engine(
        url,
        isolation_level="AUTOCOMMIT",
        connect_args=arguments,
        hide_parameters=True,
        **pool,
    )


def _postgres(url: URL, statement_seconds: float | None) -> Engine:
    """Behind a pooler, each transaction may run in another session, which others use next.

    There, settings last for one transaction and no statement is prepared.
    """
    arguments = {"connect_timeout": _CONNECT_SECONDS, **libpq_keywords(url)}
    arguments |= {"client_encoding": "utf8", "prepare_threshold": None}
    engine = _engine(POSTGRES, arguments, _POOL)
    settings = dict(_PLANNING)
    if statement_seconds:
        settings["statement_timeout"] = str(max(1, round(statement_seconds * 1000)))
    for_session, for_transaction = (
        "SELECT " + ", ".join(f"set_config('{k}', '{v}', {local})" for k, v in settings.items())
        for local in ("false", "true")
    )

    @event.listens_for(engine, "connect")
    def configure(driver: Any, _record: Any) -> None:
        # A pooler makes up the process number that it greets a client with.
        (process,) = driver.execute("SELECT pg_backend_pid()").fetchone()
        if process == driver.info.backend_pid:
            driver.execute(for_session)
            driver.prepare_threshold = _PREPARE_AFTER_RUNS

    @event.listens_for(engine, "do_execute")
    def execute(cursor: Any, statement: str, values: Any, _context: Any) -> bool:
        driver = cursor.connection
        is_pooled = driver.prepare_threshold is None
        with blocking(driver.cancel_safe):
            if not is_pooled or driver.info.transaction_status.name != "IDLE":
                cursor.execute(statement, values)
            elif statement.startswith("BEGIN"):
                cursor.execute(f"{statement}; {for_transaction}")
            else:
                # No pipeline: the Flush with which psycopg ends one can pin a pooled session.
                with driver.transaction():
                    driver.execute(for_transaction)
                    cursor.execute(statement, values)
        return True

    return engine


def _sqlite(url: URL, statement_seconds: float | None) -> Engine:
    file = sqlite_file(url)
    sealed = file if file and _is_sealed(file) else None
    arguments = {"timeout": statement_seconds or _SQLITE_WAIT_SECONDS}
    engine = _engine(url, arguments, {"poolclass": NullPool} if sealed else _POOL)

    if sealed:
        # Asked again for each use, since someone may make the file writable meanwhile.
        @event.listens_for(engine, "do_connect")
        def connect_without_locks(_dialect: Any, _record: Any, _names: Any, options: Any) -> Any:
            mode = "?immutable=1" if _is_sealed(sealed) else ""
            return sqlite3.connect(sealed.absolute().as_uri() + mode, uri=True, **options)

    @event.listens_for(engine, "connect")
    def configure(driver: Any, record: Any) -> None:
        # In kilobytes. A server has many connections, and each has its own cache.
        driver.execute(f"PRAGMA cache_size = -{4000 if statement_seconds else 32000}")
        if statement_seconds:
            info = record.info
            driver.set_progress_handler(lambda: _must_end(info["deadline"]), 20_000)

    if statement_seconds:
        # A listener on `before_cursor_execute` would slow every use of a connection.
        @event.listens_for(engine, "do_execute")
        def start_clock(_cursor: Any, _statement: str, _values: Any, context: Any) -> None:
            pace()
            context.root_connection.info["deadline"] = time.thread_time() + statement_seconds

    return engine


def _must_end(deadline: float) -> bool:
    """By the thread's own clock: waiting for other requests is no fault of a statement."""
    try:
        pace()
    except Stopped:
        return True
    return time.thread_time() > deadline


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
