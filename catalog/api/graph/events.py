"""The log in the API: events, their sources, and following it as it grows."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple

import strawberry
from strawberry.scalars import JSON

from catalog.api.context import Info, Service
from catalog.api.graph.paging import Connection, Cursor, Edge, decode_cursor, start
from catalog.api.graph.scalars import Position
from catalog.model.errors import DatabaseUnusable, LimitExceeded
from catalog.model.log import events
from catalog.model.log.inventory import RecordedSnapshot
from catalog.query.log import EventFilter
from catalog.query.view import View
from catalog.reports.records import event_data_record
from catalog.runtime.pacing import Overloaded

_KIND = "events"
_BATCH = 200


@strawberry.type
class Source:
    name: str
    sha256: str | None
    digest_verified: bool = strawberry.field(
        description="False when the digest is the index's word and only parts were read."
    )
    reader: str
    reader_version: int
    build: str | None = strawberry.field(description="A wheel's tags.")
    commit: str | None = strawberry.field(description="For a git source.")
    part: str | None = strawberry.field(description="For a release that comes in parts.")
    warnings: list[str]
    position: Position = strawberry.field(description="Of the event that recorded it.")


def source_node(snapshot: RecordedSnapshot) -> Source:
    source = snapshot.source
    return Source(
        name=source.name,
        sha256=source.sha256,
        digest_verified=source.digest_verified,
        reader=source.reader,
        reader_version=source.reader_version,
        build=source.build,
        commit=source.commit,
        part=source.part,
        warnings=list(source.warnings),
        position=Position(snapshot.position),
    )


@strawberry.type
class Event:
    position: Position
    type: str
    format_version: int
    project: str
    release: str | None
    op: str | None
    actor: str
    reason: str | None
    hash: str
    previous_hash: str | None
    view: strawberry.Private[View]
    stored: strawberry.Private[events.Event]

    @strawberry.field(
        description="As it was hashed. An op's event also has `definitions`: the states that "
        "`before` and `after` name by digest."
    )
    def data(self) -> JSON:
        return JSON(event_data_record(self.stored, self.view.event_bodies(self.stored)))

    @strawberry.field
    def recorded_at(self) -> datetime:
        return datetime.fromisoformat(self.stored.recorded_at)

    @strawberry.field(description="What was read; null for a withdrawal, a date or a listing.")
    def source(self) -> Source | None:
        snapshot = self.view.snapshot_of(self.stored)
        return source_node(snapshot) if snapshot else None


def event_node(view: View, event: events.Event) -> Event:
    return Event(
        position=Position(event.position),
        type=event.type,
        format_version=event.format_version,
        project=event.project,
        release=event.release or None,
        op=event.op,
        actor=event.actor,
        reason=event.reason,
        hash=event.hash,
        previous_hash=event.previous_hash,
        view=view,
        stored=event,
    )


def events_page(
    info: Info, view: View, chosen: EventFilter, first: int, after: str | None
) -> Connection[Event]:
    _, view, place = start(info, view, _KIND, after)
    selection = view.select_events(chosen)
    found = selection.after(place, first + 1)
    return Connection(
        nodes=[event_node(view, event) for event in view.events(found[:first])],
        count=lambda: selection.total,
        earlier=bool(selection.before(place + 1, 1)),
        more=len(found) > first,
        cursor_at=lambda index: Cursor(
            _KIND, view.position if index + 1 < len(found) else None, found[index]
        ),
        after=after,
    )


class _Batch(NamedTuple):
    nodes: list[Event]
    read_to: int
    head: int


async def follow(
    service: Service, chosen: EventFilter, after: str | None
) -> AsyncGenerator[Edge[Event], None]:
    """Positions are gapless and in commit order, so the last one seen is all the state needed."""
    place = await service.lanes.run(("start", after), partial(_starting_place, service, after))
    with service.subscribers.one_more():
        while not service.stopping.is_set():
            batch = _Batch([], place, place)
            with suppress(DatabaseUnusable, LimitExceeded, Overloaded):
                read = partial(_next_events, service, chosen, place)
                batch = await service.lanes.run(("follow", chosen, place), read)
            for node in batch.nodes:
                yield Edge(cursor=Cursor(_KIND, None, node.position).encode(), node=node)
                await asyncio.sleep(0)  # Sending need not wait, and others would get no turn.
            place = batch.read_to
            if place >= batch.head:
                await service.subscribers.wait_past(place)


def _starting_place(service: Service, after: str | None) -> int:
    with service.catalog.session() as session:
        if after is None:
            return session.view().position
        place = decode_cursor(after, _KIND).place
        session.view(place)  # Refuses a cursor past the head, which is from another catalog.
        return place


def _next_events(service: Service, chosen: EventFilter, place: int) -> _Batch:
    with service.catalog.session() as session:
        view = session.view()
        found = view.events(view.select_events(chosen).after(place, _BATCH))
        # Fields are resolved after this session has ended, so their data is read now.
        for event in found:
            view.event_bodies(event)
        read_to = found[-1].position if len(found) == _BATCH else max(place, view.position)
        return _Batch([event_node(view, event) for event in found], read_to, view.position)
