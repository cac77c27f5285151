"""The audit log, and one event of it."""

from collections.abc import Mapping
from datetime import time
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.errors import NotFound
from catalog.model.log.encoding import decode_definition
from catalog.model.log.events import Event
from catalog.model.log.inventory import RecordedSnapshot
from catalog.model.log.payloads import (
    PathChanged,
    Payload,
    ReleaseWithdrawn,
    SnapshotRecorded,
    payload,
)
from catalog.model.ops.definition import Definition
from catalog.query.log import EventFilter
from catalog.query.view import View
from catalog.reports.records import event_data_record
from catalog.reports.wording.pages.log import stored_differences
from catalog.web import parameters
from catalog.web.rendering import render

_EVENTS_A_PAGE = 50


class LogLine(NamedTuple):
    event: Event
    data: Payload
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
    if after := parameters.number(request, "after"):
        shown = selection.after(after, _EVENTS_A_PAGE)[::-1]
    else:
        shown = selection.before(before, _EVENTS_A_PAGE)
    newest, oldest = (shown[0], shown[-1]) if shown else (after or before - 1, (after or 0) + 1)
    context = {
        "chosen": chosen,
        "everything": everything,
        "projects": sorted({act.opening.project for act in view.acts}),
        "head": view.event(view.position) if view.position else None,
        "total": selection.total,
        "entries": _entries(view, view.events(shown)),
        "newer": selection.after(newest, 1)
        and parameters.same_page_with(request, after=newest, before=None),
        "older": selection.before(oldest, 1)
        and parameters.same_page_with(request, before=oldest, after=None),
    }
    return render("log.html", context)


def event(request: Request, view: View) -> Response:
    position = parameters.natural("a position", request.path_params["position"])
    if position > view.position:
        raise NotFound(f"position {position} is not in the log, whose head is {view.position}")
    (entry,) = _entries(view, [view.event(position)])
    bodies = view.event_bodies(entry.event)
    context = {
        "entry": entry,
        "hashed": event_data_record(entry.event, bodies),
        "sides": _sides(entry.data, bodies),
        "differences": stored_differences(entry.data, bodies),
        "head": view.position,
    }
    return render("event.html", context)


def _entries(view: View, events: list[Event]) -> list[LogLine]:
    undone_by = {
        position: act.opening for act in view.acts for position in _snapshots_undone(act.opening)
    }

    def entry(event: Event) -> LogLine:
        snapshot = view.snapshot_of(event)
        undone = undone_by.get(snapshot.position) if snapshot else None
        return LogLine(event, payload(event), snapshot, undone)

    return list(map(entry, events))


def _snapshots_undone(opening: Event) -> tuple[int, ...]:
    match payload(opening):
        case ReleaseWithdrawn(snapshots=positions) | SnapshotRecorded(replaces=positions):
            return positions
    return ()


def _sides(data: Payload, bodies: Mapping[str, str]) -> dict[str, Definition | None]:
    ends = {"before": data.before, "after": data.after} if isinstance(data, PathChanged) else {}
    return {side: end and decode_definition(bodies[end.digest]) for side, end in ends.items()}
