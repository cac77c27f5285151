"""Reads the states of many paths in many releases with a few statements."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from catalog.model.errors import DatabaseUnusable
from catalog.model.log.encoding import decode_definition
from catalog.model.log.inventory import RecordedSnapshot, Release
from catalog.model.ops.definition import Definition, Entry
from catalog.model.ops.paths import is_schema_path, module_key, scopes
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.merging import SourceState, merge
from catalog.model.releases.presence import Presence, State, look_up
from catalog.query.loading.caches import Caches
from catalog.store.read import queries
from catalog.store.read.rows import OpRow

Place = tuple[Release, str]
"""A path in a release."""


class _DefinitionWanted(Exception):
    pass


class Loader:
    """Belongs to one request. Rows past its head do no harm: no snapshot that it knows has them."""

    def __init__(self, connection: Connection, caches: Caches) -> None:
        self.connection = connection
        self.caches = caches
        self._rows: dict[str, list[OpRow]] = {}
        """Every row of a path, newest first."""
        self._bodies: dict[str, str] = {}
        self._definitions: dict[str, Definition] = {}
        self._wanted_paths: set[str] = set()
        self._wanted_digests: set[str] = set()
        self._stalled = False

    def states(self, places: Collection[Place]) -> dict[Place, State]:
        """Works in rounds: each tries every lookup, then fetches all that they found missing."""
        self.load_paths({path for _, path in places})
        rows = {place: self.stored_row(*place) for place in places}
        self._fetch_nearby(rows)
        # Most paths are stored, in a release with one source: that leaves nothing to look up.
        states = {
            (release, path): State(Presence.PRESENT, self.definition(row.digest), row.public, path)
            for (release, path), row in rows.items()
            if row and row.digest and len(release.snapshots) == 1
        }
        unsettled = [place for place in rows if place not in states]
        while unsettled:
            for place in unsettled:
                if state := self._try(*place):
                    states[place] = state
            unsettled = [place for place in unsettled if place not in states]
            self._fetch_wanted()
        return states

    def row(self, snapshot: RecordedSnapshot, path: str) -> OpRow | None:
        """The last word on a loaded path among the snapshot and its bases."""
        chain = snapshot.chain
        for row in self._rows[path]:
            if row.snapshot in chain:
                return row
        return None

    def stored_row(self, release: Release, path: str) -> OpRow | None:
        """From the first of the release's sources that has a loaded path."""
        for snapshot in release.snapshots:
            row = self.row(snapshot, path)
            if row and row.digest:
                return row
        return None

    def rows(self, path: str) -> list[OpRow]:
        return self._rows[path]

    def load_paths(self, paths: Iterable[str]) -> None:
        missing: dict[str, list[OpRow]] = {path: [] for path in paths if path not in self._rows}
        self._rows.update(missing)
        # Every stored path is printable, and PostgreSQL refuses a NUL.
        if wanted := [path for path in missing if path.isprintable()]:
            self.keep(queries.rows_at_paths(self.connection, wanted))

    def load_path_and_containers(self, path: str) -> None:
        """In one statement: to tell ABSENT from UNKNOWN takes the class and the modules."""
        containers = _containers([path.rpartition(".")[0]])
        self._rows.update({each: [] for each in (path, *containers)})
        self.keep(*queries.rows_at_path(self.connection, path, containers))

    def keep(self, rows: Iterable[OpRow], bodies: dict[str, str] | None = None) -> list[str]:
        """Takes rows that are all the rows of their paths, and returns those paths."""
        by_path: dict[str, list[OpRow]] = {}
        for row in sorted(rows, reverse=True):
            by_path.setdefault(row.path, []).append(row)
        self._rows.update(by_path)
        self._bodies.update(bodies or {})
        return list(by_path)

    def load_definitions(self, digests: Iterable[str]) -> None:
        if missing := [digest for digest in digests if not self._decoded(digest)]:
            found = queries.bodies(self.connection, missing)
            if len(found) < len(set(missing)):
                raise DatabaseUnusable("the log has lost a definition; run `opcat verify`")
            self._bodies.update(found)

    def definition(self, digest: str) -> Definition:
        definition = self._decoded(digest)
        assert definition, "load it first"
        return definition

    def snapshot_rows(self, snapshots: Collection[RecordedSnapshot]) -> dict[int, list[OpRow]]:
        """The rows of each snapshot's own events, by its position."""
        cached = {each: self.caches.snapshot_rows.get(each.event.hash) for each in snapshots}
        rows = {each.position: found or [] for each, found in cached.items()}
        if missing := [each for each, found in cached.items() if found is None]:
            for row in queries.rows_of_snapshots(self.connection, [s.position for s in missing]):
                rows[row.snapshot].append(row)
            for each in missing:
                self.caches.snapshot_rows.put(each.event.hash, rows[each.position])
        return rows

    def entry(self, snapshot: RecordedSnapshot, path: str) -> Entry | None:
        """A path that is not loaded reads as missing, so that one try finds many to fetch."""
        if path not in self._rows:
            self._wanted_paths.add(path)
            self._stalled = True
            return None
        row = self.row(snapshot, path)
        if row is None or row.digest is None:
            return None
        definition = self._decoded(row.digest)
        if definition is None:
            self._wanted_digests.add(row.digest)
            raise _DefinitionWanted
        return Entry(definition, bool(row.public))

    def _fetch_nearby(self, rows: Mapping[Place, OpRow | None]) -> None:
        """What most lookups need: a stored path's definition, or else what contains the path."""
        unstored = set()
        for (release, path), row in rows.items():
            if row and row.digest:
                self._wanted_digests.add(row.digest)
            elif not is_schema_path(path):
                unstored.add((release, path.rpartition(".")[0]))
        self.load_paths(_containers({parent for _, parent in unstored}))
        for release, parent in unstored:
            for path in (parent, module_key(parent)) if parent else ():
                if (row := self.stored_row(release, path)) and row.digest:
                    self._wanted_digests.add(row.digest)
        self._fetch_wanted()

    def _fetch_wanted(self) -> None:
        paths, self._wanted_paths = self._wanted_paths, set()
        digests, self._wanted_digests = self._wanted_digests, set()
        self.load_paths(paths)
        self.load_definitions(digests)

    def _try(self, release: Release, path: str) -> State | None:
        self._stalled = False
        try:
            states = [
                look_up(_Stored(self, each, each.coverage), path) for each in release.snapshots
            ]
        except _DefinitionWanted:
            return None
        if self._stalled:
            return None
        if len(states) == 1:
            return states[0]
        sources = zip(states, release.snapshots, strict=True)
        return merge(
            [SourceState(state, s.source.build, s.coverage.complete) for state, s in sources]
        )

    def _decoded(self, digest: str) -> Definition | None:
        definition = self._definitions.get(digest)
        if definition is None:
            definition = self.caches.definitions.get(digest)
            if definition is None and digest in self._bodies:
                decoded = decode_definition(self._bodies[digest])
                definition = self.caches.definitions.put(digest, decoded)
            if definition:
                self._definitions[digest] = definition
        return definition


def _containers(parents: Iterable[str]) -> list[str]:
    """Each of them and all that contains it, as a class and as a module."""
    names = {scope for parent in parents for scope in scopes(parent) if scope}
    return [*names, *map(module_key, names)]


class _Stored(NamedTuple):
    loader: Loader
    snapshot: RecordedSnapshot
    coverage: Coverage

    def entry(self, path: str) -> Entry | None:
        return self.loader.entry(self.snapshot, path)
