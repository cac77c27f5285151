"""The catalog without its ops: projects, releases and the snapshots that stand for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from catalog.model.errors import NotFound
from catalog.model.log.events import FORMAT_VERSION, Event
from catalog.model.log.payloads import (
    ReleaseDated,
    ReleasesListed,
    ReleaseWithdrawn,
    SnapshotRecorded,
    payload,
)
from catalog.model.releases.coverage import Coverage, Fact
from catalog.model.releases.lineage import Lineage
from catalog.model.releases.listing import ListedRelease
from catalog.model.releases.pairings import paired_with
from catalog.model.releases.snapshot import Pairings, Source
from catalog.model.releases.versions import VersionKey, project_name, version_key, without_local


@dataclass(frozen=True, eq=False)
class RecordedSnapshot:
    """What a SNAPSHOT_RECORDED event says."""

    event: Event
    base: "RecordedSnapshot | None"
    source: Source
    coverage: Coverage
    released_at: datetime | None
    op_count: int
    requires: tuple[str, ...] | None
    pairings: Pairings | None
    requires_python: str | None

    @property
    def position(self) -> int:
        return self.event.position

    @property
    def outdated(self) -> bool:
        """An older reader read it, which knew of fewer facts."""
        return self.event.format_version < FORMAT_VERSION

    @cached_property
    def chain(self) -> frozenset[int]:
        """The positions of this snapshot and its bases, whose events add up to it."""
        positions, snapshot = [self.position], self.base
        while snapshot:
            positions.append(snapshot.position)
            snapshot = snapshot.base
        return frozenset(positions)

    @property
    def precedence(self) -> tuple[Any, ...]:
        """Among a release's sources: the fullest first, never by order of ingestion."""
        source = self.source
        linux = source.platform in (None, "linux")
        return (
            not self.coverage.complete,
            not linux,
            -self.op_count,
            source.name,
            source.sha256 or "",
        )


@dataclass(eq=False)
class Release:
    project: str
    snapshots: list[RecordedSnapshot] = field(default_factory=list)
    """Neither withdrawn nor replaced, in order of precedence."""
    dated: datetime | None = None
    """A date that someone stated, which overrides those of the sources."""
    unread_parts: frozenset[str] = frozenset()
    """Parts that other releases of the project have. What this one lacks may be in them."""
    tables: Sequence[Pairings] = ()
    """Those of all the project's releases, newest first."""

    @cached_property
    def version(self) -> str:
        """Of `2.7` and `2.7.0`, the fuller spelling."""
        return max((each.event.release for each in self.snapshots), key=lambda v: (len(v), v))

    @property
    def released_at(self) -> datetime | None:
        dates = (each.released_at for each in self.snapshots if each.released_at)
        return self.dated or min(dates, default=None)

    @property
    def complete(self) -> bool:
        return not self.unread_parts and any(each.coverage.complete for each in self.snapshots)

    @property
    def outdated(self) -> bool:
        return any(each.outdated for each in self.snapshots)

    @property
    def parts(self) -> frozenset[str]:
        return frozenset(filter(None, (each.source.part for each in self.snapshots)))

    @property
    def requires(self) -> tuple[str, ...] | None:
        return next((each.requires for each in self.snapshots if each.requires is not None), None)

    @property
    def requires_python(self) -> str | None:
        stated = (each.requires_python for each in self.snapshots)
        return next((each for each in stated if each is not None), None)

    @cached_property
    def goes_with(self) -> dict[str, str]:
        """The version of each other project that its makers pair it with."""
        own = [each.pairings for each in self.snapshots if each.pairings]
        return paired_with(self.project, self.version, self.requires or (), [*own, *self.tables])

    @property
    def platforms(self) -> list[str]:
        """Of the wheels that were read whole."""
        whole = (each.source.platform for each in self.snapshots if each.coverage.complete)
        return sorted({platform for platform in whole if platform})


class Project:
    def __init__(
        self, name: str, releases: Iterable[Release], listed: Iterable[ListedRelease] = ()
    ) -> None:
        self.name = name
        self._listed = tuple(listed)
        ordered = sorted(releases, key=lambda release: version_key(release.version))
        self.releases = {release.version: release for release in ordered}
        self._by_key = {version_key(release.version): release for release in ordered}
        self.parts = frozenset[str]().union(*(release.parts for release in ordered))
        tables = [s.pairings for each in reversed(ordered) for s in each.snapshots if s.pairings]
        for release in ordered:
            release.tables = tables
            if release.parts:
                release.unread_parts = self.parts - release.parts

    @cached_property
    def lineage(self) -> Lineage:
        dates = {version: each.released_at for version, each in self.releases.items()}
        return Lineage(dates, self._listed)

    @property
    def unread_releases(self) -> list[str]:
        """What an index or a repository lists and the catalog lacks, oldest first."""
        return [each.version for each in self.lineage.unread]

    def previous(self, release: Release) -> Release | None:
        version = self.lineage.previous[release.version]
        return None if version is None else self.releases[version]

    def find(self, version: str) -> Release | None:
        """`2.13.0+cpu` is a build of 2.13.0, unless it is recorded as a release of its own."""
        return self.exactly(version) or self.exactly(without_local(version))

    def exactly(self, version: str) -> Release | None:
        return self._by_key.get(version_key(version))

    def release(self, version: str) -> Release:
        found = self.find(version)
        if found is None:
            known = ", ".join(self.releases)
            raise NotFound(f"{self.name} has no release {version} in the catalog; it has {known}")
        return found


class Inventory:
    """The catalog as it stood after `openings`, the events that open each act, oldest first."""

    def __init__(self, openings: Iterable[Event], position: int) -> None:
        self.position = position
        self.snapshots: dict[int, RecordedSnapshot] = {}
        """Withdrawn and replaced ones too."""
        self.listings: dict[str, dict[str, dict[str, ListedRelease]]] = {}
        """By project, origin and version."""
        releases: dict[str, dict[VersionKey, Release]] = defaultdict(dict)
        for event in openings:
            data = payload(event)
            if isinstance(data, ReleasesListed):
                self._update_listing(event.project, data)
                continue
            key = version_key(event.release)
            release = releases[event.project].setdefault(key, Release(event.project))
            if isinstance(data, ReleaseWithdrawn):
                del releases[event.project][key]
            elif isinstance(data, ReleaseDated):
                release.dated = _moment(data.released_at)
            elif isinstance(data, SnapshotRecorded):
                snapshot = self.snapshots[event.position] = self._snapshot(event, data)
                kept = [s for s in release.snapshots if s.position not in data.replaces]
                release.snapshots = sorted([*kept, snapshot], key=lambda each: each.precedence)
        self.projects = {
            name: Project(name, releases[name].values(), self._listed(name))
            for name in sorted(releases)
            if releases[name]
        }

    def _update_listing(self, project: str, data: ReleasesListed) -> None:
        listing = self.listings.setdefault(project, {}).setdefault(data.origin, {})
        listing.update({each.version: each for each in data.listed})
        for version in data.unlisted:
            listing.pop(version, None)

    def _listed(self, project: str) -> list[ListedRelease]:
        listings = self.listings.get(project, {}).values()
        return [each for listing in listings for each in listing.values()]

    def _snapshot(self, event: Event, data: SnapshotRecorded) -> RecordedSnapshot:
        return RecordedSnapshot(
            event,
            None if data.base is None else self.snapshots[data.base],
            data.source,
            Coverage(data.coverage, frozenset(Fact).difference(data.sought)),
            _moment(data.released_at),
            data.ops,
            data.requires,
            data.pairings,
            data.requires_python,
        )

    def find(self, name: str) -> Project | None:
        return self.projects.get(name) or self.projects.get(project_name(name))

    def chosen(self, name: str | None) -> Mapping[str, Project]:
        """The project named, or all of them."""
        if name is None:
            return self.projects
        project = self.project(name)
        return {project.name: project}

    def project(self, name: str) -> Project:
        found = self.find(name)
        if found is None:
            known = ", ".join(self.projects)
            way_out = f"it has {known}" if known else "it is empty: run `opcat ingest` first"
            raise NotFound(f"the catalog has no project {name}; {way_out}")
        return found


def _moment(text: str | None) -> datetime | None:
    return None if text is None else datetime.fromisoformat(text)
