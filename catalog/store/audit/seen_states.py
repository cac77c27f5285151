"""What a walk through the log has met so far, kept on disk so that memory stays flat.

The read tables hold the same, but they are what is being checked or rebuilt.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from catalog.model.errors import DatabaseUnusable
from catalog.model.log.payloads import StoredEntry

_SET_UP = """
    PRAGMA journal_mode = OFF;
    PRAGMA cache_size = -16000;
    CREATE TABLE states (
        project, path, snapshot, digest, public, PRIMARY KEY (project, path, snapshot)
    ) WITHOUT ROWID;
    CREATE TABLE digests (digest PRIMARY KEY) WITHOUT ROWID;
    BEGIN;
"""
# The plus keeps SQLite from probing the index once for each snapshot of the chain.
_LATEST_STATES = """
    SELECT states.path, digest, public
    FROM json_each(:paths) AS paths CROSS JOIN states
    WHERE project = :project AND states.path = paths.value AND digest IS NOT NULL AND snapshot = (
        SELECT snapshot FROM states AS earlier
        WHERE project = :project AND earlier.path = paths.value AND snapshot <= :base
            AND +snapshot IN (SELECT value FROM json_each(:chain))
        ORDER BY snapshot DESC LIMIT 1
    )
"""
_NEW_DIGESTS = "SELECT value FROM json_each(:digests) WHERE value NOT IN digests"


class SeenStates:
    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._scratch = scratch
        self._run(scratch.executescript, _SET_UP)

    def states(self, project: str, chain: list[int], paths: list[str]) -> dict[str, StoredEntry]:
        """Those of the paths that are there at the end of a chain of snapshots."""
        if not chain:
            return {}
        values = {"project": project, "base": max(chain)}
        values |= {"chain": json.dumps(chain), "paths": json.dumps(paths)}
        found = self._run(self._scratch.execute, _LATEST_STATES, values)
        return {path: StoredEntry(digest, bool(public)) for path, digest, public in found}

    def keep_states(
        self, project: str, snapshot: int, states: Iterable[tuple[str, StoredEntry | None]]
    ) -> None:
        rows = ((project, path, snapshot, *(state or (None, None))) for path, state in states)
        self._run(self._scratch.executemany, "INSERT INTO states VALUES (?, ?, ?, ?, ?)", rows)

    def introduce(self, digests: Collection[str]) -> list[str]:
        """Those that were not met before."""
        values = {"digests": json.dumps(sorted(digests))}
        new = self._run(self._scratch.execute, _NEW_DIGESTS, values)
        self._run(self._scratch.executemany, "INSERT INTO digests VALUES (?)", new)
        return [digest for (digest,) in new]

    @staticmethod
    def _run(method: Any, *arguments: Any) -> list[Any]:
        try:
            return list(method(*arguments))
        except sqlite3.OperationalError as error:
            raise DatabaseUnusable(
                f"cannot write a temporary file: {error}; name a folder with room in TMPDIR"
            ) from error


@contextmanager
def new_seen_states() -> Iterator[SeenStates]:
    # With no name, SQLite spills to a temporary file that goes when the process does.
    with closing(sqlite3.connect("", isolation_level=None)) as scratch:
        yield SeenStates(scratch)
