"""Each release's own changes, through all of history."""

from collections.abc import Iterator
from datetime import datetime

from catalog.model.changes.change import Change, ChangeFilter
from catalog.model.changes.difference import OWN_ATTRIBUTES, TARGET_KINDS, ChangeKind
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.paths import short_name
from catalog.model.releases.presence import Presence
from catalog.query.changes.between import at_paths
from catalog.query.changes.inheritance import inherited_paths
from catalog.query.changes.stored import differing, touched_paths
from catalog.query.loading.caches import Comparison, fingerprint
from catalog.query.view import View
from catalog.runtime.pacing import paced
from catalog.store.read import queries
from catalog.store.read.rows import term

_NOT_OF_PARAMETERS = TARGET_KINDS | {ChangeKind.ATTRIBUTE_CHANGED}


def changes_across(
    view: View, project: str | None, chosen: ChangeFilter, since: datetime | None = None
) -> list[Change]:
    """By project, then oldest release first, then by path. `since` leaves out undated releases."""
    comparer = _Comparer(view, chosen)
    return [
        change
        for each in view.inventory.chosen(project).values()
        for release in paced(each.releases.values())
        if since is None or (release.released_at and release.released_at >= since)
        for change in _own_changes(comparer, each, release)
    ]


def _own_changes(comparer: "_Comparer", project: Project, new: Release) -> Iterator[Change]:
    """Against the release before and, for what a partial one does not show, those before it."""
    nearer: list[Release] = []
    for version in project.lineage.ancestors(new.version):
        old = project.releases[version]
        found = comparer.changes(old, new)
        states = comparer.view.loader.states({(r, each.path) for r in nearer for each in found})
        for each in found:
            if all(states[release, each.path].presence is Presence.UNKNOWN for release in nearer):
                yield each
        if old.complete:
            return
        nearer.append(old)


class _Comparer:
    """With a subject, it compares only the definitions that can have it."""

    def __init__(self, view: View, chosen: ChangeFilter) -> None:
        self.view = view
        self._chosen = chosen
        self._of_parameters = chosen.kinds is not None and _NOT_OF_PARAMETERS.isdisjoint(
            chosen.kinds
        )
        self._names: set[str] | None = None

    def changes(self, old: Release, new: Release) -> list[Change]:
        subject = self._chosen.subject
        if subject is None or subject in OWN_ATTRIBUTES:
            return self.view.changes(old, new, self._chosen)
        key = fingerprint(old), fingerprint(new), subject, self._of_parameters
        found = self.view.loader.caches.changes.obtain(key, lambda: self._about(subject, old, new))
        return self._chosen.apply(found.changes)

    def _about(self, subject: str, old: Release, new: Release) -> Comparison:
        loader = self.view.loader
        if self._names is None:
            self._names = self._names_that_may_have(subject)
        # By name rather than path: a method may have gained it as it moved to a base.
        touched = touched_paths(loader, self.view.inventory, old, new)
        paths = {path for path in paced(touched) if short_name(path) in self._names}
        unlike = differing(loader, old, new, paths)
        found = at_paths(loader, old, new, unlike, inherited_paths(loader, old, new, unlike.paths))
        return Comparison(ChangeFilter(internal=True, subject=subject).apply(found), True)

    def _names_that_may_have(self, subject: str) -> set[str]:
        connection = self.view.loader.connection
        users = queries.parameter_users(connection, [term(subject)])
        paths = [row.path for row in queries.rows_at_positions(connection, list(users))]
        if not self._of_parameters:
            paths += queries.paths_with_targets_or_attributes(connection)
        return set(map(short_name, paths))
