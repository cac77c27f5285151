"""The audit log, and one event of it."""

import json
from datetime import time
from typing import Any, NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.errors import NotFound
from catalog.model.log.encoding import decode_definition
from catalog.model.log.events import OPENING_TYPES, Event, EventType, reference
from catalog.model.log.inventory import RecordedSnapshot
from catalog.model.ops.definition import Definition
from catalog.query.log import EventFilter
from catalog.query.view import View
from catalog.web import parameters
from catalog.web.rendering import render

_EVENTS_A_PAGE = 50


class Entry(NamedTuple):
    event: Event
    data: dict[str, Any]
    snapshot: RecordedSnapshot | None
    undone_by: Event | None
    """The later event that withdrew or replaced its snapshot."""


def entries(request: Request, view: View) -> Response:
    """Paged by position, so that a link shows the same events however the log grows."""
    op, everything = parameters.text(request, "op"), parameters.flag(request, "all")
    chosen = EventFilter(
        project=parameters.text(request, "project"),
        release=parameters.text(request, "release"),
        op=op,
        actor=parameters.text(request, "actor"),
        since=parameters.moment(request, "since", time.min),
        until=parameters.moment(request, "until", time.max),
        openings_only=not (everything or op),
    )
    selection = view.select_events(chosen)
    before = parameters.number(request, "before") or view.position + 1
    positions = selection.before(before, _EVENTS_A_PAGE + 1)
    newer = selection.after(before - 1, _EVENTS_A_PAGE)
    shown, more = positions[:_EVENTS_A_PAGE], positions[_EVENTS_A_PAGE:]
    context = {
        "chosen": chosen,
        "everything": everything,
        "projects": sorted({act.opening.project for act in view.acts}),
        "head": view.event(view.position) if view.position else None,
        "total": selection.total,
        "entries": _entries(view, view.events(shown)),
        "newer": newer and parameters.same_page_with(request, before=newer[-1] + 1),
        "older": more and parameters.same_page_with(request, before=shown[-1]),
    }
    return render("log.html", context)


def event(request: Request, view: View) -> Response:
    position = parameters.natural("a position", request.path_params["position"])
    if position > view.position:
        raise NotFound(f"position {position} is not in the log, whose head is {view.position}")
    (entry,) = _entries(view, [view.event(position)])
    data = view.event_data(entry.event)
    opens = entry.event.type in OPENING_TYPES
    context = {
        "entry": entry,
        "data": data,
        "sides": {} if opens else {side: _definition(data, side) for side in ("before", "after")},
        "head": view.position,
    }
    return render("event.html", context)


def _entries(view: View, events: list[Event]) -> list[Entry]:
    undone_by = {
        position: act.opening for act in view.acts for position in _snapshots_undone(act.opening)
    }

    def entry(event: Event) -> Entry:
        snapshot = view.snapshot_of(event)
        undone = undone_by.get(snapshot.position) if snapshot else None
        return Entry(event, json.loads(event.data), snapshot, undone)

    return list(map(entry, events))


def _snapshots_undone(opening: Event) -> list[int]:
    field = "snapshots" if opening.type == EventType.RELEASE_WITHDRAWN else "replaces"
    positions: list[int] = json.loads(opening.data).get(field, [])
    return positions


def _definition(data: dict[str, Any], side: str) -> Definition | None:
    state = reference(data[side])
    return state and decode_definition(data["definitions"][state.digest])
