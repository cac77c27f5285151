"""Adding acts to the log. Every function here needs a connection that holds the append lock."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from catalog.model.errors import BadInput
from catalog.model.log.events import FORMAT_VERSION, Event, EventType, timestamp
from catalog.model.log.payloads import PathChanged, Payload, StoredEntry, written
from catalog.store.db import tables
from catalog.store.db.dialects import among, insert_rows
from catalog.store.read import queries
from catalog.store.write.origin import refuse_if_pulled
from catalog.store.write.projection import Act, IndexedFacts, project_act

LONGEST_RECORD = 16_000_000
"""Characters of one event or definition. A longer one could not be imported or pulled."""

_STORED_DIGESTS = select(tables.definitions.c.digest).where(
    among(tables.definitions.c.digest, "digests")
)


class Author(NamedTuple):
    actor: str
    reason: str | None = None


class Draft(NamedTuple):
    """An event that has no place in the log yet."""

    type: EventType
    op: str | None
    data: Payload

    @property
    def after(self) -> StoredEntry | None:
        return self.data.after if isinstance(self.data, PathChanged) else None


def append(
    connection: Connection,
    author: Author,
    project: str,
    release: str,
    drafts: Sequence[Draft],
    indexed: Mapping[str, IndexedFacts] | None = None,
) -> Event:
    """Chains the drafts to the head as one act, and returns the event that opens it."""
    refuse_if_pulled(connection)
    head = queries.head(connection)
    position, previous = (head.position, head.hash) if head else (0, None)
    # A clock that went back must not, since a time has to select a prefix of the log.
    now = max(timestamp(datetime.now(UTC)), head.recorded_at if head else "")
    events = []
    for kind, op, payload in drafts:
        position += 1
        data = written(payload)
        event = Event(
            position, FORMAT_VERSION, str(kind), project, release, op, data, now, *author, previous
        ).sealed()
        events.append(event)
        previous = event.hash
    _check_lengths([events[0].canonical()])
    write_act(connection, Act(events, [each.after for each in drafts[1:]], indexed or {}))
    return events[0]


def write_act(connection: Connection, act: Act) -> None:
    insert_rows(connection, tables.events, act.events)
    project_act(connection, act)


def keep_definitions(connection: Connection, bodies: Mapping[str, str]) -> None:
    """Stores those of `bodies`, by digest, that the log does not hold yet."""
    if bodies:
        _check_lengths(bodies.values())
        stored = set(connection.execute(_STORED_DIGESTS, {"digests": bodies}).scalars())
        missing = sorted(bodies.keys() - stored)
        insert_rows(connection, tables.definitions, ((each, bodies[each]) for each in missing))


def _check_lengths(records: Iterable[str]) -> None:
    if max(map(len, records)) > LONGEST_RECORD:
        raise BadInput(f"one definition or event is past the limit of {LONGEST_RECORD:,} bytes")
