"""A project's releases as an Atom feed."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.log.inventory import Project, Release
from catalog.query.view import View
from catalog.reports.wording.tallies import release_news
from catalog.web import links, parameters
from catalog.web.rendering import render

_ENTRIES = 50


class FeedItem(NamedTuple):
    id: str
    release: Release
    published: datetime
    updated: datetime
    summary: str


def releases(request: Request, view: View) -> Response:
    project = parameters.project(request, view)
    # In the order of recording: a backport, or an old release that comes late, is news too.
    recorded = sorted(project.releases.values(), key=_first_position)
    entries = [
        _entry(view, project, release, recorded[:index])
        for index, release in list(enumerate(recorded))[::-1][:_ENTRIES]
    ]
    context = {
        "id": _id(links.project(project.name)),
        "project": project,
        "entries": entries,
        "updated": max(entry.updated for entry in entries),
        "site": str(request.base_url).rstrip("/"),
    }
    return render("feed.xml", context, media_type="application/atom+xml")


def _first_position(release: Release) -> int:
    return min(each.position for each in release.snapshots)


def _entry(view: View, project: Project, release: Release, earlier: Sequence[Release]) -> FeedItem:
    recorded = [datetime.fromisoformat(each.event.recorded_at) for each in release.snapshots]
    date = release.released_at
    # Readers sort by this, and would put a late entry beneath what they have shown already.
    late = date and any(each.released_at and each.released_at > date for each in earlier)
    previous = project.previous(release)
    activity = view.activity(project)
    operators = activity.tallies.get(release.version) if activity.operators_only else None
    everything = view.tally(previous, release) if previous else None
    return FeedItem(
        _id(links.release(release.project, release.version)),
        release,
        min(recorded) if late or not date else date,
        max(recorded),
        release_news(release, previous, everything, operators),
    )


def _id(path: str) -> str:
    """The same from any host, so that a reader shows nothing twice when the catalog moves."""
    return uuid5(NAMESPACE_URL, f"opcat:{path}").urn
