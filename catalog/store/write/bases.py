"""Where a new snapshot stands among the recorded releases."""

from collections.abc import Iterator
from datetime import datetime

from catalog.model.log.inventory import Inventory, Project, RecordedSnapshot, Release
from catalog.model.releases.lineage import Lineage
from catalog.model.releases.snapshot import Snapshot


def choose_base(
    inventory: Inventory, snapshot: Snapshot, dated: datetime | None
) -> RecordedSnapshot | None:
    """The nearest snapshot of like extent, from its own release or an ancestor.

    The choice decides only how many events are stored, never an answer.
    """
    project = inventory.find(snapshot.project)
    if project is None:
        return None
    own = project.exactly(snapshot.release)
    version = own.version if own else snapshot.release
    dates = {name: release.released_at for name, release in project.releases.items()}
    dates[version] = dated or dates.get(version) or snapshot.released_at
    nearest_first = [version, *Lineage(dates).ancestors(version)]
    complete = snapshot.coverage.complete
    candidates = (
        recorded
        for name in nearest_first
        if name in project.releases
        for recorded in project.releases[name].snapshots
        if recorded.coverage.complete == complete
        and recorded.source.part == snapshot.source.part
        and (complete or recorded.source.reader == snapshot.source.reader)
    )
    return next(candidates, None)


def platform_warnings(project: Project, release: Release) -> Iterator[str]:
    """What one platform's wheel lacks would read as removed or added next to another's."""
    ours = release.platforms
    for other in project.releases.values():
        neighbours = project.previous(other) is release or project.previous(release) is other
        theirs = other.platforms
        if neighbours and ours and theirs and ours != theirs:
            yield (
                f"{project.name} {release.version} was read for {' and '.join(ours)}, but "
                f"{other.version} for {' and '.join(theirs)}: what differs between platforms "
                "will look like a change"
            )
