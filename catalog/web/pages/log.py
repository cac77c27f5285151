"""The audit log, and one event of it."""

from collections.abc import Mapping
from datetime import time
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.changes.change import Change
from catalog.model.errors import NotFound
from catalog.model.log.encoding import decode_definition
from catalog.model.log.events import Event
from catalog.model.log.inventory import RecordedSnapshot
from catalog.model.log.payloads import (
    PathChanged,
    Payload,
    payload,
)
from catalog.model.ops.definition import Definition
from catalog.model.releases.versions import project_name
from catalog.query.log import EventFilter, storing_events
from catalog.query.names import plausible
from catalog.query.ops import Op
from catalog.query.view import View
from catalog.reports.records import event_data_record
from catalog.reports.wording.pages.log import stored_differences
from catalog.reports.wording.states import presence
from catalog.web import parameters
from catalog.web.rendering import render

_EVENTS_A_PAGE = 50


class LogLine(NamedTuple):
    event: Event
    data: Payload
    snapshot: RecordedSnapshot | None
    undone_by: Event | None
    """The later event that withdrew or replaced its snapshot."""


class Cited(NamedTuple):
    """An op for which an event is the evidence, although the event does not name it."""

    op: Op
    presence: str
    """In the event's release."""
    looked_up_here: bool
    stored_by: list[int]
    changes: list[Change]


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
        "chosen_project": chosen.project and project_name(chosen.project),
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
    base = entry.snapshot and entry.snapshot.base
    context = {
        "entry": entry,
        "base": base and _entries(view, [base.event])[0],
        "cited": _cited(view, entry.event, parameters.text(request, "op")),
        "hashed": event_data_record(entry.event, bodies),
        "sides": _sides(entry.data, bodies),
        "differences": stored_differences(entry.data, bodies),
        "head": view.position,
    }
    return render("event.html", context)


def _entries(view: View, events: list[Event]) -> list[LogLine]:
    def entry(event: Event) -> LogLine:
        snapshot = view.snapshot_of(event)
        undone = view.undoings.get(snapshot.position) if snapshot else None
        return LogLine(event, payload(event), snapshot, undone)

    return list(map(entry, events))


def _cited(view: View, event: Event, path: str | None) -> Cited | None:
    project = view.inventory.find(event.project)
    release = project and project.exactly(event.release)
    if not (project and release and path and plausible(path)):
        return None
    op = Op(project, path)
    timeline = view.timeline(op)
    state = timeline[release.version]
    return Cited(
        op,
        presence(state),
        event.op is not None and any(each.stored_at == event.op for each in timeline.values()),
        sorted(storing_events(view.loader, op, {release.version: state}) - {event.position}),
        [each for each in view.history(op) if view.evidence(each).position == event.position],
    )


def _sides(data: Payload, bodies: Mapping[str, str]) -> dict[str, Definition | None]:
    ends = {"before": data.before, "after": data.after} if isinstance(data, PathChanged) else {}
    return {side: end and decode_definition(bodies[end.digest]) for side, end in ends.items()}
