"""A project's releases as an Atom feed."""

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
    summary: str


def releases(request: Request, view: View) -> Response:
    project = parameters.project(request, view)
    newest = sorted(project.releases.values(), key=_published)[::-1][:_ENTRIES]
    entries = [_entry(view, project, release) for release in newest]
    context = {
        "id": _id(links.project(project.name)),
        "project": project,
        "entries": entries,
        "updated": max(max(_recorded(each)) for each in project.releases.values()),
        "site": str(request.base_url).rstrip("/"),
    }
    return render("feed.xml", context, media_type="application/atom+xml")


def _recorded(release: Release) -> list[datetime]:
    return [datetime.fromisoformat(each.event.recorded_at) for each in release.snapshots]


def _published(release: Release) -> datetime:
    return release.released_at or min(_recorded(release))


def _entry(view: View, project: Project, release: Release) -> FeedItem:
    previous = project.previous(release)
    activity = view.activity(project)
    operators = activity.tallies.get(release.version) if activity.operators_only else None
    everything = view.tally(previous, release) if previous else None
    return FeedItem(
        _id(links.release(release.project, release.version)),
        release,
        _published(release),
        release_news(release, previous, everything, operators),
    )


def _id(path: str) -> str:
    """The same from any host, so that a reader shows nothing twice when the catalog moves."""
    return uuid5(NAMESPACE_URL, f"opcat:{path}").urn
