"""Taking in an export: all of it, or nothing."""

import io
import json
from collections.abc import Collection, Iterator
from contextlib import closing
from operator import itemgetter
from typing import IO, Any, NamedTuple

from sqlalchemy import Connection

from catalog.model.errors import BadInput, Tampered
from catalog.model.log.encoding import canonical
from catalog.model.log.events import FORMAT_VERSION, Checkpoint, Event
from catalog.store.audit.chain import Broken
from catalog.store.audit.exporting import HEADER_START
from catalog.store.audit.walking import checked_acts
from catalog.store.db.database import Database
from catalog.store.read import queries
from catalog.store.write.appending import keep_definitions, write_act
from catalog.store.write.projection import Act

_LONGEST_HEADER = 1000
_HASHED_FIELDS = Event._fields[:-1]
_hashed_fields = itemgetter(*_HASHED_FIELDS)


class Imported(NamedTuple):
    new_events: int
    held_events: int
    """Those of the export that the catalog had already."""
    head: Checkpoint | None
    """The catalog's, afterwards."""


def import_log(database: Database, stream: IO[bytes], name: str) -> Imported:
    try:
        export = _Export(stream, name)
        with database.appending() as connection:
            return _take(connection, export)
    except Tampered as error:
        raise Tampered(f"{name} is refused: {error}\nNothing was imported.") from None


def _take(connection: Connection, export: "_Export") -> Imported:
    head = queries.checkpoint(connection)
    held = head.position if head else 0
    end = None

    def find_bodies(digests: Collection[str]) -> dict[str, str]:
        earlier = [digest for digest in digests if digest not in export.bodies]
        return queries.bodies(connection, earlier) | export.bodies

    with closing(checked_acts(export.rows(), find_bodies)) as acts:
        for act, introduced in acts:
            if export.bodies.keys() != introduced.keys():
                problem = "the act does not come with exactly the definitions that it introduces"
                raise Broken(act.events[0].position, problem)
            export.bodies.clear()
            if act.events[0].position <= held:
                _check_same(connection, act)
            else:
                keep_definitions(connection, introduced)
                write_act(connection, act)
            end = Checkpoint(act.events[-1].position, act.events[-1].hash)
    count = end.position if end else 0
    if export.bodies or export.checkpoint != (end and str(end)):
        raise Tampered(
            f"it is cut off or altered: its events end at {end or 0}, "
            f"but its header says {export.checkpoint or 0}"
        )
    if head and held >= count:
        return Imported(0, count, head)
    return Imported(count - held, held, end)


def _check_same(connection: Connection, act: Act) -> None:
    stored = queries.hashes(connection, act.events[0].position, act.events[-1].position)
    for event in act.events:
        if stored.get(event.position) != event.hash:
            raise Tampered(
                f"it diverges from this catalog's log at position {event.position}; "
                "two logs cannot be merged, so import it into an empty database"
            )


class _Export:
    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._lines = _decoded(stream)
        self.checkpoint = _read_header(self._lines.readline(_LONGEST_HEADER), name)
        self.bodies: dict[str, str] = {}
        """The definitions that came with the act being read."""

    def rows(self) -> Iterator[list[Any]]:
        position = 1
        for number, line in enumerate(self._lines, 2):
            try:
                row = None if line.isspace() else self._read(line)
            except (ValueError, LookupError, TypeError, RecursionError):
                fault = "is no event or definition" if line.endswith("\n") else "is cut off"
                raise Broken(position, f"line {number} {fault}") from None
            if row:
                yield row
                position += 1

    def _read(self, line: str) -> list[Any] | None:
        match json.loads(line):
            case {"hash": digest, "event": event, **rest} if not rest:
                if len(event) != len(_HASHED_FIELDS):
                    raise ValueError
                event["data"] = canonical(event["data"])
                return [*_hashed_fields(event), digest]
            case {"digest": str(digest), "definition": body, **rest} if not rest:
                if digest in self.bodies:
                    raise ValueError
                self.bodies[digest] = canonical(body)
                return None
        raise ValueError


def _decoded(stream: IO[bytes]) -> IO[str]:
    """Shells and editors add CRLF and byte-order marks; PowerShell's `>` writes UTF-16."""
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    encoding = json.detect_encoding(buffered.peek(4)[:4])
    return io.TextIOWrapper(buffered, encoding, errors="replace")


def _read_header(line: str, name: str) -> object:
    try:
        header = json.loads(line)
    except (ValueError, RecursionError):
        header = None
    match header:
        case {"opcat_log": int(version)} if version > FORMAT_VERSION:
            raise BadInput(f"{name} has format {version}, written by a newer opcat; upgrade opcat")
        case {"opcat_log": int(version), "checkpoint": str() | None as checkpoint} if version > 0:
            return checkpoint
    if HEADER_START.startswith(line[: len(HEADER_START)]):
        raise Tampered("its header is cut off or altered" if line else "it is empty")
    if line.startswith(('{"hash":', '{"digest":')):
        raise Tampered("its header is missing")
    raise BadInput(f"{name} is not from `opcat export`; `opcat ingest` reads sources")
