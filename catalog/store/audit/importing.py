"""Taking in an export: all of it, or nothing."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import IO, Any, NamedTuple

from sqlalchemy import Connection

from catalog.model.decoding import decoded_stream
from catalog.model.errors import BadInput, Tampered
from catalog.model.log.events import FORMAT_VERSION, Checkpoint, Event
from catalog.store.audit.chain import Broken
from catalog.store.audit.export_lines import ExportLines, bounded_lines
from catalog.store.audit.exporting import HEADER_START
from catalog.store.audit.walking import checked_acts
from catalog.store.db.database import Database
from catalog.store.read import queries
from catalog.store.write.appending import keep_definitions, write_act
from catalog.store.write.origin import refuse_if_pulled
from catalog.store.write.projection import Act

_LONGEST_HEADER = 1000


class Imported(NamedTuple):
    new_events: int
    held_events: int
    """Those of the export that the catalog had already."""
    head: Checkpoint | None
    """The catalog's, afterwards."""


def import_log(database: Database, stream: IO[bytes], name: str) -> Imported:
    try:
        lines = decoded_stream(stream, "replace")
        checkpoint = _read_header(lines.readline(_LONGEST_HEADER), name)
        with database.appending() as connection:
            return _take(connection, ExportLines(bounded_lines(lines), first_number=2), checkpoint)
    except Tampered as error:
        raise Tampered(f"{name} is refused: {error}\nNothing was imported.") from None


def continue_log(connection: Connection, lines: Iterable[str], until: Checkpoint) -> Imported:
    """Appends the lines that follow the catalog's head. They may begin at an act before it."""
    head = queries.checkpoint(connection)
    held = head.position if head else 0
    export = ExportLines(lines, first_number=1)
    rows = _after(export, head)
    find_bodies = partial(export.find_bodies, connection)
    with closing(checked_acts(connection, rows, find_bodies, head)) as acts:
        for act, introduced in acts:
            export.bodies.clear()
            keep_definitions(connection, introduced)
            write_act(connection, act)
    if (end := queries.checkpoint(connection)) != until:
        raise Tampered(f"its events end at {end or 0}, but its checkpoint is {until}")
    return Imported(until.position - held, held, until)


def _after(export: ExportLines, head: Checkpoint | None) -> Iterator[list[Any]]:
    rows = export.rows()
    if head and (first := next((row for row in rows if row[0] == head.position + 1), None)):
        if Event._make(first).previous_hash != head.hash:
            raise Tampered(
                f"its history forks from this catalog's, at or before position {head.position}"
            )
        yield first
    yield from rows


def _take(connection: Connection, export: ExportLines, checkpoint: object) -> Imported:
    head = queries.checkpoint(connection)
    held = head.position if head else 0
    end = None
    find_bodies = partial(export.find_bodies, connection)
    with closing(checked_acts(connection, export.rows(), find_bodies)) as acts:
        for act, introduced in acts:
            if export.bodies.keys() != introduced.keys():
                problem = (
                    "the transaction does not come with exactly the definitions that it introduces"
                )
                raise Broken(act.events[0].position, problem)
            export.bodies.clear()
            if act.events[0].position <= held:
                _check_same(connection, act)
            else:
                refuse_if_pulled(connection)
                keep_definitions(connection, introduced)
                write_act(connection, act)
            end = Checkpoint(act.events[-1].position, act.events[-1].hash)
    count = end.position if end else 0
    if export.bodies or checkpoint != (end and str(end)):
        raise Tampered(
            f"it is cut off or altered: its events end at {end or 0}, "
            f"but its header says {checkpoint or 0}"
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
