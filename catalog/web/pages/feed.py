"""A project's releases as an Atom feed."""

from datetime import datetime
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.log.inventory import Release
from catalog.query.view import View
from catalog.web import links, parameters
from catalog.web.rendering import render

_ENTRIES = 50


class Entry(NamedTuple):
    id: str
    release: Release
    published: datetime
    updated: datetime


def releases(request: Request, view: View) -> Response:
    project = parameters.project(request, view)
    # By date rather than version: a backport to an old line is news too.
    entries = sorted(map(_entry, project.releases.values()), key=lambda entry: entry.published)
    context = {
        "id": _id(links.project(project.name)),
        "project": project,
        "activity": view.activity(project),
        "entries": entries[::-1][:_ENTRIES],
        "updated": max(entry.updated for entry in entries),
        "site": str(request.base_url).rstrip("/"),
    }
    return render("feed.xml", context, media_type="application/atom+xml")


def _entry(release: Release) -> Entry:
    recorded = [datetime.fromisoformat(each.event.recorded_at) for each in release.snapshots]
    identity = _id(links.release(release.project, release.version))
    return Entry(identity, release, release.released_at or min(recorded), max(recorded))


def _id(path: str) -> str:
    """The same from any host, so that a reader shows nothing twice when the catalog moves."""
    return uuid5(NAMESPACE_URL, f"opcat:{path}").urn
