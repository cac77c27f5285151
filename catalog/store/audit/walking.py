"""Walking a log act by act, trusting none of it. Verify, rebuild, export and import share this."""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import Connection, select

from catalog.model.log import payloads, validity
from catalog.model.log.encoding import sha256
from catalog.model.log.events import Checkpoint, Event, EventType
from catalog.model.log.payloads import StoredEntry
from catalog.model.log.sharing import Manifest, owner_of, shared_members
from catalog.model.ops.paths import is_module_key
from catalog.model.releases.versions import VersionKey, project_name, version_key
from catalog.store.audit.chain import Broken, linked
from catalog.store.audit.seen_states import Delta, SeenStates, new_seen_states
from catalog.store.db import dialects, tables
from catalog.store.read import queries
from catalog.store.write.projection import Act, IndexedFacts, indexed_facts

FindBodies = Callable[[Collection[str]], Mapping[str, str]]

_shared_fields = attrgetter("project", "release", "recorded_at", "actor", "reason")
_TYPES = {
    (False, True): {EventType.OP_ADDED},
    (True, True): {EventType.OP_CHANGED},
    (True, False): {EventType.OP_REMOVED, EventType.OP_UNSEEN},
}
"""By whether an op was there before, and after."""


class CheckedAct(NamedTuple):
    act: Act
    introduced: dict[str, str]
    """The bodies of the definitions that no earlier act led to, by digest."""


class _Snapshot(NamedTuple):
    project: str
    base: int | None


class _Step(Struct, gc=False):
    event: Event
    path: str
    before: StoredEntry | None
    after: StoredEntry | None


def stored_acts(
    connection: Connection, last: int | None = None, after: Checkpoint | None = None
) -> Generator[CheckedAct]:
    """The acts of a database's own log, or of a stretch of it. Needs an open transaction."""
    position = tables.events.c.position
    statement = select(tables.events).order_by(position)
    if last is not None:
        statement = statement.where(position <= last)
    if after:
        statement = statement.where(position > after.position)
    with dialects.streamed(connection, statement) as rows:
        yield from checked_acts(connection, rows, partial(queries.bodies, connection), after)


def checked_acts(
    connection: Connection,
    rows: Iterable[Sequence[Any]],
    find_bodies: FindBodies,
    after: Checkpoint | None = None,
) -> Generator[CheckedAct]:
    """Raises Broken at the first bad position. It never reads past the act that it yields.

    With `after`, the rows continue the database's log from there, which is taken as it is.
    """

    def stored_delta(snapshot: int) -> Delta:
        own = queries.rows_of_snapshots(connection, [snapshot])
        return {row.path: row.state for row in own}

    with new_seen_states(stored_delta) as seen:
        walk = _Walk(seen, find_bodies)
        for opening, _ in queries.openings(connection, 1, after.position) if after else ():
            walk.open(opening)
        yield from walk.acts(linked(rows, after))


class _Walk:
    def __init__(self, seen: SeenStates, find_bodies: FindBodies) -> None:
        self._seen = seen
        self._find_bodies = find_bodies
        self._time = ""
        self._snapshots: dict[int, _Snapshot] = {}
        self._standing: dict[tuple[str, VersionKey], set[int]] = defaultdict(set)

    def acts(self, events: Iterator[Event]) -> Iterator[CheckedAct]:
        return (self._act(opening, events) for opening in events)

    def open(self, opening: Event) -> payloads.Opening:
        try:
            return self._open(opening)
        except ValueError as error:
            raise Broken(opening.position, f"the event is malformed: {error}") from None

    def _act(self, opening: Event, events: Iterator[Event]) -> CheckedAct:
        data = self.open(opening)
        if not isinstance(data, payloads.SnapshotRecorded):
            return CheckedAct(Act([opening], [], {}), {})
        steps: list[_Step] = []
        try:
            steps.extend(_steps(opening, data.events, events))
        except Broken:
            # An earlier event of the act may have a fault of another kind.
            self._follow(opening, data.base, steps)
            raise
        checked, states = self._follow(opening, data.base, steps)
        ops = len(states) - sum(map(is_module_key, states)) + sum(1 for _ in shared_members(states))
        if ops != data.ops:
            raise Broken(opening.position, f"it states {data.ops} ops, but its events give {ops}")
        return checked

    def _open(self, event: Event) -> payloads.Opening:
        data = validity.opening(event)
        _check_fields(event)
        if event.recorded_at < self._time:
            raise ValueError("it was recorded earlier than the event before it")
        self._time = event.recorded_at
        if isinstance(data, payloads.ReleasesListed):
            return data
        standing = self._standing[event.project, version_key(event.release)]
        if isinstance(data, payloads.SnapshotRecorded):
            base = self._snapshots.get(data.base or 0)
            if data.base is not None and (base is None or base.project != event.project):
                raise ValueError(f"its base, {data.base}, is no earlier snapshot of its project")
            if not standing.issuperset(data.replaces):
                raise ValueError("it replaces what is no standing snapshot of its release")
            standing.difference_update(data.replaces)
            standing.add(event.position)
            self._snapshots[event.position] = _Snapshot(event.project, data.base)
        elif not standing:
            raise ValueError("its release is not in the catalog")
        elif isinstance(data, payloads.ReleaseWithdrawn):
            if list(data.snapshots) != sorted(standing):
                raise ValueError("it does not list the standing snapshots of its release")
            standing.clear()
        return data

    def _follow(
        self, opening: Event, base: int | None, steps: Sequence[_Step]
    ) -> tuple[CheckedAct, Manifest]:
        """Checks the base's states and the definitions; returns also what the snapshot stores."""
        chain = []
        while base is not None:
            chain.append(base)
            base = self._snapshots[base].base
        states = self._seen.take(chain)
        wanted = {step.after.digest for step in steps if step.after}
        bodies = self._find_bodies(wanted) if wanted else {}
        indexed: dict[str, IndexedFacts] = {}
        for step in steps:
            path, before, after = step.path, step.before, step.after
            try:
                if before != states.get(path):
                    raise ValueError(f"the state of {path} before is not that of the base")
                if after:
                    if after.digest not in indexed:
                        indexed[after.digest] = _checked_indexed_facts(
                            after.digest, bodies.get(after.digest)
                        )
                    validity.check_kind(path, indexed[after.digest].kind)
                    if after.members_at:
                        _check_sharing(step.event, after.members_at)
            except ValueError as error:
                raise Broken(step.event.position, str(error)) from None
        self._seen.keep(opening.position, states, {step.path: step.after for step in steps})
        act = Act(
            [opening, *(step.event for step in steps)], [step.after for step in steps], indexed
        )
        return CheckedAct(
            act, {each: bodies[each] for each in self._seen.introduce(wanted)}
        ), states


def _check_sharing(event: Event, members_at: str) -> None:
    validity.check_name("the path of its members", members_at)
    if event.format_version < 3 or not owner_of(event.op or "") or members_at == event.op:
        raise ValueError(f"{event.op} cannot have its members at {members_at}")


def _check_fields(opening: Event) -> None:
    validity.check_name("the project", opening.project)
    validity.check_name("the actor", opening.actor)
    validity.check_reason(opening.reason)
    validity.check_time(opening.recorded_at)
    if opening.project != project_name(opening.project):
        raise ValueError("its project's name is not normalised")
    if opening.op is not None:
        raise ValueError("an event that opens a transaction names no op")


def _steps(opening: Event, count: int, events: Iterator[Event]) -> Iterator[_Step]:
    """The `count` events that follow an opening, each sound by itself."""
    shared, last, path = _shared_fields(opening), opening, ""
    for event in islice(events, min(count, 2**31 - 1)):
        try:
            before, after, snapshot = payloads.read_path_change(event)
            if snapshot != opening.position or _shared_fields(event) != shared:
                raise ValueError(
                    f"it is not part of the transaction that opens at {opening.position}"
                )
            validity.check_name("its path", event.op)
            if event.op is None or event.op <= path:
                raise ValueError("its path is repeated or out of order")
            last, path = event, event.op
            if before == after or not _fits(event.type, path, bool(before), bool(after)):
                raise ValueError(f"the type {event.type[:80]} does not fit its states")
        except ValueError as error:
            raise Broken(event.position, f"the event is malformed: {error}") from None
        yield _Step(event, path, before, after)
    if last.position < opening.position + count:
        raise Broken(
            last.position + 1,
            f"the log is cut off inside the transaction that runs from {opening.position} "
            f"to {opening.position + count}",
        )


def _fits(kind: str, path: str, before: bool, after: bool) -> bool:
    if is_module_key(path):
        return kind == EventType.MODULE_CHANGED
    return kind in _TYPES[before, after]


def _checked_indexed_facts(digest: str, body: object) -> IndexedFacts:
    if body is None:
        raise ValueError(f"its definition {digest} is missing")
    if not isinstance(body, str) or not body.isascii() or sha256(body) != digest:
        raise ValueError(f"its definition {digest} does not match that digest")
    try:
        return indexed_facts(validity.definition(body))
    except ValueError as error:
        raise ValueError(f"its definition {digest} is malformed: {error}") from None
