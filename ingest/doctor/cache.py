"""Results kept between runs in the user's cache folder, by the digest of what they came from."""

import hashlib
import sqlite3
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Self

from platformdirs import user_cache_path

import catalog
import ingest

_DAYS_KEPT = 30


def digest(parts: Iterable[object]) -> str:
    """Return the SHA-256 of values whose `repr` says all that matters of them."""
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()


class Cache:
    """Only saves time: where its file cannot be used, everything is worked out again."""

    def __init__(self) -> None:
        self.fault: str | None = None
        self._file = user_cache_path("opcat", appauthor=False) / "doctor.db"
        self._today = int(time.time() // 86400)
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = self._opened(self._file)
        except (OSError, sqlite3.Error) as error:
            self._note(error)
            self._connection = self._opened("")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def get(self, key: str) -> bytes | None:
        key, value = digest([_program(), key]), None
        with suppress(sqlite3.Error):
            for value, used in self._connection.execute(  # noqa: B007
                "SELECT value, used FROM results WHERE key = ?", [key]
            ).fetchall():
                if used < self._today - _DAYS_KEPT // 2:
                    self._write("UPDATE results SET used = ? WHERE key = ?", [(self._today, key)])
        return value

    def put(self, values: Mapping[str, bytes]) -> None:
        rows = [(digest([_program(), key]), self._today, value) for key, value in values.items()]
        self._write("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        try:
            with self._connection:
                self._connection.executemany(statement, rows)
        except sqlite3.Error as error:
            self._note(error)

    def _note(self, error: Exception) -> None:
        self.fault = f"the cache {self._file} cannot be used, so runs are slower: {error}"

    def _opened(self, file: Path | str) -> sqlite3.Connection:
        connection = sqlite3.connect(file, timeout=30)
        try:
            connection.executescript(f"""
                PRAGMA auto_vacuum = FULL;
                CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, used INT, value BLOB);
                CREATE INDEX IF NOT EXISTS by_use ON results (used);
                DELETE FROM results WHERE used < {self._today - _DAYS_KEPT};
            """)
        except sqlite3.Error:
            connection.close()
            raise
        return connection


@cache
def _program() -> str:
    """Return the digest of opcat and its Python, since another may read a file differently."""
    folders = (Path(each.__path__[0]) for each in (catalog, ingest))
    files = [e for folder in folders for e in folder.rglob("*") if e.suffix in (".py", ".json")]
    contents = (hashlib.sha256(each.read_bytes()).digest() for each in sorted(files))
    return digest([sys.version, sys.platform, *contents])
