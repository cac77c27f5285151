"""Reads the states of many paths in many releases with a few statements."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from catalog.model.errors import DatabaseUnusable
from catalog.model.log.encoding import decode_definition
from catalog.model.log.inventory import RecordedSnapshot, Release
from catalog.model.ops.definition import CLASS_KINDS, Definition, Entry, OpKind
from catalog.model.ops.paths import is_schema_path, module_key, parent, scopes
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.merging import SourceState, beside_unread_parts, merge
from catalog.model.releases.presence import State, look_up, state_of
from catalog.query.loading.caches import Caches
from catalog.query.loading.paths import PathRows, Snapshots, last_among
from catalog.runtime.pacing import paced
from catalog.store.read import queries
from catalog.store.read.rows import OpRow

OP_KINDS = frozenset(kind.value for kind in OpKind if kind is not OpKind.TOMBSTONE)
"""Of the rows that lead to an op. That of a path which a snapshot lacks has no kind."""

ReleasePath = tuple[Release, str]
"""A path in a release."""


class Needs(NamedTuple):
    paths: set[str]
    digests: set[str]


class Loader:
    """Belongs to one request. Rows past its head do no harm: no snapshot that it knows has them."""

    def __init__(self, connection: Connection, caches: Caches, snapshots: Snapshots) -> None:
        self.connection = connection
        self.caches = caches
        self.snapshots = snapshots
        self.paths = PathRows(connection, snapshots)
        self._rows = self.paths.rows
        self._bodies: dict[str, str] = {}
        self._definitions: dict[str, Definition] = {}

    def states(self, places: Collection[ReleasePath]) -> dict[ReleasePath, State]:
        """Works in rounds: each tries every lookup, then loads all that they say they need."""
        if not places:
            return {}
        self.load_paths({path for _, path in places})
        rows = {place: self.stored_row(*place) for place in places}
        self._load(self._likely_needs(rows))
        states = {}
        for (release, path), row in paced(rows.items()):
            # Most paths are stored, in a release with one source: that leaves nothing to look up.
            if row and row.digest and len(release.snapshots) == 1 and not release.unread_parts:
                state = state_of(self.definition(row.digest), bool(row.public), path)
                unsought = release.snapshots[0].coverage.unsought
                states[release, path] = state._replace(unsought=unsought) if unsought else state
        unsettled = [place for place in rows if place not in states]
        while unsettled:
            wanted = Needs(set(), set())
            for place in paced(unsettled):
                needs = Needs(set(), set())
                state = self._look_up(*place, needs)
                if any(needs):
                    wanted.paths.update(needs.paths)
                    wanted.digests.update(needs.digests)
                else:
                    states[place] = state
            unsettled = [place for place in unsettled if place not in states]
            self._load(wanted)
        return states

    def row(self, snapshot: RecordedSnapshot, path: str) -> OpRow | None:
        """The last word on a loaded path among the snapshot and its bases."""
        return last_among(self._rows[path], snapshot.chain)

    def stored_row(self, release: Release, path: str) -> OpRow | None:
        """From the first of the release's sources that has a loaded path."""
        for snapshot in release.snapshots:
            row = self.row(snapshot, path)
            if row and row.digest:
                return row
        return None

    def digests(self, release: Release, path: str) -> set[str]:
        """Of the ops that the release's sources have at a loaded path."""
        rows = (self.row(each, path) for each in release.snapshots)
        return {row.digest for row in rows if row and row.digest and row.kind in OP_KINDS}

    def paths_with_digests(self, digests: Collection[str]) -> set[str]:
        """In any release."""
        stored = queries.rows_with_digests(self.connection, digests) if digests else []
        return {row.path for row in self.at_every_path(stored)}

    def rows_with_terms(self, terms: Collection[str]) -> list[OpRow]:
        """Loads the paths that have one of the terms, and returns all their rows."""
        stored = queries.rows_with_terms(self.connection, terms) if terms else []
        paths = self.paths.with_other_paths(self.paths.keep(stored))
        self.load_paths(paths)
        return [row for path in paths for row in self._rows[path]]

    def at_every_path(self, stored: Collection[OpRow]) -> list[OpRow]:
        """The rows with these definitions, at these paths and members' others. It loads those."""
        paths = self.paths.with_other_paths(dict.fromkeys(row.path for row in stored))
        self.load_paths(paths)
        digests = {row.digest for row in stored if row.digest}
        return [row for path in paths for row in self._rows[path] if row.digest in digests]

    def public_classes(self, release: Release) -> dict[str, str]:
        """Digests by path."""
        rows = (self.stored_row(release, path) for path in self._class_paths(release))
        return {
            row.path: row.digest
            for row in rows
            if row and row.digest and row.public and row.kind in CLASS_KINDS
        }

    def _class_paths(self, release: Release) -> Iterable[str]:
        """Loaded paths, among them those of all its public classes."""
        positions = {position for each in release.snapshots for position in each.chain}
        paths = queries.public_class_paths(self.connection, positions)
        self.load_paths(paths)
        return paths

    def module_row(self, release: Release, name: str) -> OpRow | None:
        """Of a module whose key is loaded."""
        key = module_key(name)
        return self.stored_row(release, key) if key in self._rows else None

    def rows(self, path: str) -> list[OpRow]:
        return self._rows[path]

    def load_paths(self, paths: Iterable[str]) -> None:
        self.paths.load(paths)

    def load_path_and_containers(self, path: str) -> None:
        """In one statement: to tell ABSENT from UNKNOWN takes the class and the modules."""
        containers = [module_key(path), *_containers([parent(path)])]
        rows, bodies = queries.rows_at_path(self.connection, path, containers)
        self._bodies.update(bodies)
        self.load_paths(self.paths.keep(rows, [path, *containers]))

    def keep(self, rows: Iterable[OpRow], bodies: dict[str, str] | None = None) -> list[str]:
        """Takes rows that are all the stored rows of their paths, and returns those paths."""
        self.load_paths(paths := self.paths.keep(rows))
        self._bodies.update(bodies or {})
        return paths

    def load_definitions(self, digests: Iterable[str]) -> None:
        if missing := [digest for digest in digests if not self._decoded(digest)]:
            self._bodies.update(self._stored_bodies(set(missing)))

    def _stored_bodies(self, digests: set[str]) -> dict[str, str]:
        found = queries.bodies(self.connection, digests)
        if len(found) < len(digests):
            raise DatabaseUnusable("the log has lost a definition; run `opcat verify`")
        return found

    def definition(self, digest: str) -> Definition:
        definition = self._decoded(digest)
        assert definition, "load it first"
        return definition

    def snapshot_rows(self, snapshots: Collection[RecordedSnapshot]) -> dict[int, list[OpRow]]:
        """The rows of each snapshot's own events, by its position."""
        cached = {each: self.caches.snapshot_rows.get(each.event.hash) for each in snapshots}
        rows = {each.position: found or [] for each, found in cached.items()}
        if missing := [each for each, found in cached.items() if found is None]:
            rows |= queries.rows_by_snapshot(self.connection, [each.position for each in missing])
            for each in missing:
                self.caches.snapshot_rows.put(each.event.hash, rows[each.position])
        return rows

    def entry(self, snapshot: RecordedSnapshot, path: str, needs: Needs) -> Entry | None:
        """What is not loaded goes into `needs` and reads as missing, so one try finds many."""
        if path not in self._rows:
            needs.paths.add(path)
            return None
        row = self.row(snapshot, path)
        if row is None or row.digest is None:
            return None
        definition = self._decoded(row.digest)
        if definition is None:
            needs.digests.add(row.digest)
            return None
        return Entry(definition, bool(row.public))

    def _likely_needs(self, rows: Mapping[ReleasePath, OpRow | None]) -> Needs:
        """What most lookups need: a stored path's definition, or else what contains the path."""
        digests = {row.digest for row in rows.values() if row and row.digest}
        unstored = [place for place, row in rows.items() if not (row or is_schema_path(place[1]))]
        paths = {path for _, path in unstored}
        self.load_paths([*map(module_key, paths), *_containers(set(map(parent, paths)))])
        nearby = {(release, module_key(path)) for release, path in unstored}
        for release, owner in {(release, parent(path)) for release, path in unstored}:
            nearby.update([(release, owner), (release, module_key(owner))] if owner else ())
        digests |= {row.digest for each in nearby if (row := self.stored_row(*each)) and row.digest}
        return Needs(set(), digests)

    def _load(self, needs: Needs) -> None:
        self.load_paths(needs.paths)
        self.load_definitions(needs.digests)

    def _look_up(self, release: Release, path: str, needs: Needs) -> State:
        """The answer stands only if it added nothing to `needs`."""
        sources = [
            SourceState(
                look_up(_Stored(self, each, each.coverage, needs), path),
                each.coverage.complete and bool(each.source.build or each.source.part),
            )
            for each in release.snapshots
        ]
        state = sources[0].state if len(sources) == 1 else merge(sources)
        return beside_unread_parts(state) if release.unread_parts else state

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
    names = {scope for each in parents for scope in scopes(each) if scope}
    return [*names, *map(module_key, names)]


class _Stored(NamedTuple):
    loader: Loader
    snapshot: RecordedSnapshot
    coverage: Coverage
    needs: Needs

    def entry(self, path: str) -> Entry | None:
        return self.loader.entry(self.snapshot, path, self.needs)
