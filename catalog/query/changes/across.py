"""Each release's own changes, through all of history."""

from collections.abc import Iterator
from datetime import datetime

from catalog.model.changes.change import Change, ChangeFilter
from catalog.model.log.inventory import Project, Release
from catalog.model.releases.presence import Presence
from catalog.query.view import View


def changes_across(
    view: View, project: str | None, chosen: ChangeFilter, since: datetime | None = None
) -> Iterator[Change]:
    """By project, then oldest release first, then by path. `since` leaves out undated releases."""
    return (
        change
        for each in view.inventory.chosen(project).values()
        for release in each.releases.values()
        if since is None or (release.released_at and release.released_at >= since)
        for change in _own_changes(view, chosen, each, release)
    )


def predecessors(project: Project, new: Release) -> Iterator[Release]:
    """The release before and, for what a partial one does not show, those before it."""
    for version in project.lineage.ancestors(new.version):
        yield project.releases[version]
        if project.releases[version].complete:
            return


def _own_changes(
    view: View, chosen: ChangeFilter, project: Project, new: Release
) -> Iterator[Change]:
    nearer: list[Release] = []
    for old in predecessors(project, new):
        found = view.changes(old, new, chosen)
        states = view.loader.states({(r, each.path) for r in nearer for each in found})
        for each in found:
            if all(states[release, each.path].presence is Presence.UNKNOWN for release in nearer):
                yield each
        nearer.append(old)
