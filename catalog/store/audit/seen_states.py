"""What a walk through the log has met so far, kept on disk so that memory stays flat.

The read tables hold the same, but they are what is being checked or rebuilt.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import msgspec
from cachetools import LRUCache

from catalog.model.errors import DatabaseUnusable
from catalog.model.log.payloads import StoredEntry
from catalog.model.log.sharing import Manifest

Delta = dict[str, StoredEntry | None]
"""How a snapshot differs from its base, by path."""

_SET_UP = """
    PRAGMA journal_mode = OFF;
    PRAGMA cache_size = -16000;
    CREATE TABLE deltas (snapshot INTEGER PRIMARY KEY, delta);
    CREATE TABLE digests (digest PRIMARY KEY) WITHOUT ROWID;
    BEGIN;
"""
_NEW_DIGESTS = "INSERT OR IGNORE INTO digests SELECT value FROM json_each(?) RETURNING digest"
_decode_delta = msgspec.msgpack.Decoder(Delta).decode


class SeenStates:
    def __init__(self, scratch: sqlite3.Connection, earlier: Callable[[int], Delta]) -> None:
        """`earlier` gives a snapshot from before the walk began."""
        self._scratch = scratch
        self._earlier = earlier
        # A snapshot's base is nearly always one of the last few.
        self._recent: LRUCache[int, Manifest] = LRUCache(3)
        self._run(scratch.executescript, _SET_UP)

    def take(self, chain: Sequence[int]) -> Manifest:
        """What stands at the end of a chain of snapshots, newest first. It is the caller's."""
        if chain and chain[0] in self._recent:
            return self._recent.pop(chain[0])
        manifest: Manifest = {}
        for snapshot in reversed(chain):
            _apply(self._delta(snapshot), manifest)
        return manifest

    def keep(self, snapshot: int, base: Manifest, delta: Delta) -> None:
        row = snapshot, msgspec.msgpack.encode(delta)
        self._run(self._scratch.execute, "INSERT INTO deltas VALUES (?, ?)", row)
        _apply(delta, base)
        self._recent[snapshot] = base

    def introduce(self, digests: Collection[str]) -> list[str]:
        """Those that were not met before."""
        new = self._run(self._scratch.execute, _NEW_DIGESTS, [json.dumps(sorted(digests))])
        return [digest for (digest,) in new]

    def _delta(self, snapshot: int) -> Delta:
        statement = "SELECT delta FROM deltas WHERE snapshot = ?"
        found = self._run(self._scratch.execute, statement, [snapshot])
        return _decode_delta(found[0][0]) if found else self._earlier(snapshot)

    @staticmethod
    def _run(method: Any, *arguments: Any) -> list[Any]:
        try:
            return list(method(*arguments))
        except sqlite3.OperationalError as error:
            raise DatabaseUnusable(
                f"cannot write a temporary file: {error}; name a folder with room in TMPDIR"
            ) from error


def _apply(delta: Delta, manifest: Manifest) -> None:
    for path, entry in delta.items():
        if entry:
            manifest[path] = entry
        else:
            manifest.pop(path, None)


@contextmanager
def new_seen_states(earlier: Callable[[int], Delta]) -> Iterator[SeenStates]:
    # With no name, SQLite spills to a temporary file that goes when the process does.
    with closing(sqlite3.connect("", isolation_level=None)) as scratch:
        yield SeenStates(scratch, earlier)
