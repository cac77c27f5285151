"""Recording snapshots, dates and withdrawals."""

import dataclasses
import getpass
import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from catalog.model.changes.contradiction import (
    Contradiction,
    are_different_parts,
    disagreements,
    may_differ,
)
from catalog.model.errors import BadInput
from catalog.model.log import validity
from catalog.model.log.events import FORMAT_VERSION, Event, EventType, timestamp
from catalog.model.log.inventory import (
    Inventory,
    Project,
    RecordedSnapshot,
    Release,
)
from catalog.model.log.payloads import (
    ReleaseDated,
    ReleasesListed,
    ReleaseWithdrawn,
    SnapshotRecorded,
)
from catalog.model.log.sharing import Manifest, compacted, expanded
from catalog.model.releases.coverage import Fact
from catalog.model.releases.listing import Listing, united
from catalog.model.releases.snapshot import Snapshot, Source
from catalog.model.releases.versions import project_name
from catalog.store.db.database import Database
from catalog.store.read import replay
from catalog.store.write import deltas
from catalog.store.write.appending import Author, Draft, append, keep_definitions
from catalog.store.write.bases import choose_base, platform_warnings
from catalog.store.write.deltas import Digested
from catalog.store.write.origin import refuse_if_pulled
from catalog.store.write.projection import indexed_facts

__all__ = ["Author", "Receipt", "Recorder", "current_actor"]


class Receipt(NamedTuple):
    project: str
    release: str
    outcome: Literal["recorded", "replaced", "unchanged"]
    ops: int
    base: str | None = None
    """The release that the counts below are relative to."""
    added: int = 0
    changed: int = 0
    removed: int = 0
    unseen: int = 0
    """Paths that are no longer stored, yet not absent: inherited, imported or unknown."""
    warnings: tuple[str, ...] = ()


def current_actor() -> str:
    try:
        return os.environ.get("OPCAT_ACTOR") or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


class Recorder:
    def __init__(self, database: Database, author: Author) -> None:
        try:
            validity.check_name("the actor", author.actor)
            validity.check_reason(author.reason)
        except ValueError as error:
            raise BadInput(str(error)) from None
        with database.reading() as connection:
            refuse_if_pulled(connection)  # Before any source is read.
        self._database = database
        self._author = author
        # Releases usually arrive in order, each the base of the next.
        self._latest: Digested | None = None
        self._latest_manifests: dict[str, tuple[Manifest, Manifest]] = {}

    def sources(self, project: str, release: str) -> list[Source]:
        """Those that stand for a release, but for what an older reader read."""
        with self._database.reading() as connection:
            recorded = _find(replay.current_inventory(connection), project, release)
        return [each.source for each in recorded.snapshots if not each.outdated] if recorded else []

    def record(
        self, snapshots: Sequence[Snapshot], *, replace: bool = False, dated: datetime | None = None
    ) -> list[Receipt]:
        """All of them or none. `dated` is the date of the last one's release."""
        if replace:
            self._require_reason("--replace")
        digested = [deltas.digest(snapshot, self._latest) for snapshot in snapshots]
        with self._database.appending() as connection:
            receipts = [
                self._record(connection, each, replace, dated if each is digested[-1] else None)
                for each in digested
            ]
            if dated and snapshots:
                self._date(connection, snapshots[-1].project, snapshots[-1].release, dated)
            inventory = replay.current_inventory(connection)
        self._latest = digested[-1] if digested else None
        return [each._replace(warnings=_warnings(inventory, each)) for each in receipts]

    def date(self, project: str, release: str, when: datetime) -> bool:
        """States or corrects a release's date. False if it had that date already."""
        with self._database.appending() as connection:
            return self._date(connection, project, release, when)

    def record_listing(self, project: str, listing: Listing) -> bool:
        """Record what an index or a repository lists. False if it listed the same before."""
        project = project_name(project)
        with self._database.reading() as connection:
            if _listing_change(connection, project, listing) is None:
                return False  # The usual case, which need not wait for the lock.
        with self._database.appending() as connection:
            if data := _listing_change(connection, project, listing):
                draft = Draft(EventType.RELEASES_LISTED, None, data)
                append(connection, Author(self._author.actor), project, "", [draft])
        return data is not None

    def withdraw(self, project: str, release: str) -> Event:
        """The release leaves every answer; its events stay."""
        self._require_reason("a withdrawal")
        with self._database.appending() as connection:
            found = replay.current_inventory(connection).project(project).release(release)
            positions = sorted(each.position for each in found.snapshots)
            draft = Draft(EventType.RELEASE_WITHDRAWN, None, ReleaseWithdrawn(0, tuple(positions)))
            return append(connection, self._author, found.project, found.version, [draft])

    def _require_reason(self, what: str) -> None:
        if not (self._author.reason or "").strip():
            raise BadInput(f"{what} needs --reason TEXT, which the log keeps")

    def _date(self, connection: Connection, project: str, release: str, when: datetime) -> bool:
        found = replay.current_inventory(connection).project(project).release(release)
        if found.dated == when:
            return False
        draft = Draft(EventType.RELEASE_DATED, None, ReleaseDated(0, timestamp(when)))
        append(connection, self._author, found.project, found.version, [draft])
        return True

    def _record(
        self, connection: Connection, new: Digested, replace: bool, dated: datetime | None
    ) -> Receipt:
        snapshot, author = new.snapshot, self._author
        inventory = replay.current_inventory(connection)
        release = _find(inventory, snapshot.project, snapshot.release)
        others = release.snapshots if release else []
        rereads = [each for each in others if _same_bytes(each.source, snapshot.source)]
        improves = all(_improves_on(new, each) for each in rereads)
        unchanged = Receipt(snapshot.project, snapshot.release, "unchanged", new.op_count)
        if not improves and not replace:
            return unchanged
        rivals = [each for each in others if each not in rereads]
        displaced = list(_displaced(connection, rivals, snapshot, replace))
        if not (improves or displaced) and self._same_paths(connection, rereads[0], new):
            return unchanged
        if rereads:
            author = author._replace(reason=author.reason or _why_reread(snapshot, rereads[0]))
            # A local copy of a wheel has no date, which must not erase the index's.
            dates = filter(None, [snapshot.released_at, *(each.released_at for each in rereads)])
            snapshot = dataclasses.replace(snapshot, released_at=min(dates, default=None))
        replaced = [*rereads, *displaced]

        base = choose_base(inventory, snapshot, dated)
        stored_before, before = self._manifests(connection, base) if base else ({}, {})
        lacking, coverage = before.keys() - new.manifest.keys(), snapshot.coverage
        unseen = sum(not (coverage.complete and coverage.covers(path)) for path in lacking)
        if unseen > len(new.manifest) or (unseen and len(lacking) == len(before)):
            # Two views of different files: starting afresh says less.
            base, stored_before, before = None, {}, {}
        stored = compacted(new.manifest, new.definitions, stored_before)
        drafts = list(deltas.drafts(stored_before, stored, snapshot, inventory.position + 1))
        data = SnapshotRecorded(
            events=len(drafts),
            source=snapshot.source,
            coverage=dict(snapshot.coverage.rules),
            released_at=timestamp(snapshot.released_at) if snapshot.released_at else None,
            base=base.position if base else None,
            replaces=tuple(sorted(each.position for each in replaced)),
            ops=new.op_count,
            sought=tuple(fact for fact in Fact if fact not in snapshot.coverage.unsought),
            requires=snapshot.requires,
            requires_python=snapshot.requires_python,
            pairings=snapshot.pairings,
        )
        touched = {each.after.digest for each in drafts if each.after}
        indexed = {digest: indexed_facts(new.definitions[digest]) for digest in touched}
        keep_definitions(connection, {digest: new.bodies[digest] for digest in touched})
        act = [Draft(EventType.SNAPSHOT_RECORDED, None, data), *drafts]
        event = append(connection, author, snapshot.project, snapshot.release, act, indexed)
        self._latest_manifests = {event.hash: (stored, new.manifest)}
        counts = deltas.counts(before, new)
        return Receipt(
            snapshot.project,
            snapshot.release,
            "replaced" if replaced else "recorded",
            new.op_count,
            base.event.release if base else None,
            counts[EventType.OP_ADDED],
            counts[EventType.OP_CHANGED],
            counts[EventType.OP_REMOVED],
            counts[EventType.OP_UNSEEN],
        )

    def _manifests(
        self, connection: Connection, snapshot: RecordedSnapshot
    ) -> tuple[Manifest, Manifest]:
        """As it is stored, and with every path."""
        if latest := self._latest_manifests.get(snapshot.event.hash):
            return latest
        stored = replay.stored_manifest(connection, snapshot)
        return stored, expanded(stored)

    def _same_paths(self, connection: Connection, held: RecordedSnapshot, new: Digested) -> bool:
        return self._manifests(connection, held)[1] == new.manifest


def _find(inventory: Inventory, project: str, release: str) -> Release | None:
    found = inventory.find(project)
    return found.exactly(release) if found else None


def _listing_change(
    connection: Connection, project: str, listing: Listing
) -> ReleasesListed | None:
    origins = replay.current_inventory(connection).listings.get(project, {})
    old = origins.get(listing.origin, {})
    new = {each.version: each for each in united(listing.releases)}
    if not old and new in origins.values():
        return None  # It is a mirror.
    listed = tuple(each for version, each in new.items() if old.get(version) != each)
    data = ReleasesListed(0, listing.origin, listed, tuple(sorted(old.keys() - new.keys())))
    try:
        validity.check_name("a project's name", project)
        validity.check_listing(data)
    except ValueError as error:
        raise BadInput(f"the releases of {project} cannot be recorded: {error}") from None
    return data if data.listed or data.unlisted else None


def _warnings(inventory: Inventory, receipt: Receipt) -> tuple[str, ...]:
    if receipt.outcome == "unchanged":
        return ()
    project: Project = inventory.project(receipt.project)
    return tuple(platform_warnings(project, project.release(receipt.release)))


def _same_bytes(recorded: Source, offered: Source) -> bool:
    same = (recorded.sha256 or recorded.name) == (offered.sha256 or offered.name)
    return same and (recorded.reader, recorded.part) == (offered.reader, offered.part)


def _improves_on(new: Digested, recorded: RecordedSnapshot) -> bool:
    """A newer reader, or the same one with more to go on: a diff's build, or the upload's date."""
    offered = FORMAT_VERSION, new.snapshot.source.reader_version, new.op_count
    held = recorded.event.format_version, recorded.source.reader_version, recorded.op_count
    return offered > held or (
        offered == held and _dates_earlier(new.snapshot.released_at, recorded)
    )


def _dates_earlier(offered: datetime | None, recorded: RecordedSnapshot) -> bool:
    return offered is not None and (recorded.released_at is None or offered < recorded.released_at)


def _why_reread(snapshot: Snapshot, recorded: RecordedSnapshot) -> str:
    newer = recorded.outdated or snapshot.source.reader_version > recorded.source.reader_version
    return f"the same source, read again {'by a newer reader' if newer else 'with more to go on'}"


def _displaced(
    connection: Connection, rivals: Sequence[RecordedSnapshot], snapshot: Snapshot, replace: bool
) -> Iterator[RecordedSnapshot]:
    """The recorded sources that cannot stand beside `snapshot`; an error without `replace`."""
    for rival in rivals:
        if replace and rival.source.name == snapshot.source.name:
            yield rival
            continue
        if are_different_parts(rival.source, snapshot.source):
            continue
        # Another build may differ, but whoever says --replace means the one that does.
        if may_differ(rival.source, snapshot.source) and not replace:
            continue
        recorded = replay.replay(connection, rival)
        paths = sorted(recorded.entries.keys() | snapshot.entries.keys())
        differences = list(disagreements(recorded, snapshot, paths))
        if differences and not replace:
            raise Contradiction(snapshot, rival.source, differences)
        if differences:
            yield rival
