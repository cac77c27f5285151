"""Every SELECT that answers a question. Each function is one statement."""

import json
from collections.abc import Collection, Mapping
from typing import Any

import msgspec
from sqlalchemy import Connection, Executable, bindparam, select

from catalog.model.errors import DatabaseUnusable
from catalog.model.log.events import Checkpoint, Event
from catalog.model.log.payloads import refuse_newer
from catalog.model.ops.definition import CLASS_KINDS, OPERATOR_KINDS
from catalog.runtime.pacing import paced
from catalog.store.db.dialects import JsonRows, among
from catalog.store.db.tables import acts, calls, definitions, events, op_states, parameter_terms
from catalog.store.read.rows import OpRow

RowsAndBodies = tuple[list[OpRow], dict[str, str]]
"""Op rows, and the definitions that they lead to as JSON by digest."""

# Built once: SQLAlchemy then finds each compiled statement without hashing it again.
_HEAD = select(events).order_by(events.c.position.desc()).limit(1)
_CHECKPOINT = _HEAD.with_only_columns(events.c.position, events.c.hash, events.c.format_version)
_EVENTS_AT = select(events).where(among(events.c.position, "positions"))
_HASHES = select(events.c.position, events.c.hash).where(
    events.c.position.between(bindparam("first"), bindparam("last"))
)
_ACTS = (
    select(events, acts.c.last_position, op_states.c.position.label("last_projected"))
    .join_from(acts, events, acts.c.position == events.c.position)
    .outerjoin(op_states, op_states.c.position == acts.c.last_position)
    .where(acts.c.position.between(bindparam("first"), bindparam("last")))
    .order_by(acts.c.position)
)
_BODIES = select(definitions).where(among(definitions.c.digest, "digests"))
_AT_PATH = (
    select(op_states, definitions.c.body)
    .outerjoin(
        definitions,
        (op_states.c.path == bindparam("path")) & (op_states.c.digest == definitions.c.digest),
    )
    .where(among(op_states.c.path, "paths"))
)
_AT_PATHS = select(op_states).where(among(op_states.c.path, "paths"))
_NAMED = (
    select(op_states, definitions.c.body)
    .outerjoin(definitions, op_states.c.digest == definitions.c.digest)
    .where(
        among(op_states.c.term, "terms"), op_states.c.path.like(bindparam("pattern"), escape="/")
    )
)
_WITH_TERMS = select(op_states).where(among(op_states.c.term, "terms"))
_WITH_DIGESTS = select(op_states).where(among(op_states.c.digest, "digests"))
_AT_POSITIONS = select(op_states).where(among(op_states.c.position, "positions"))
_OPERATOR_PATHS = select(op_states.c.path).where(
    op_states.c.project == bindparam("project"), among(op_states.c.kind, "kinds")
)
_OF_OPERATORS = select(op_states).where(op_states.c.path.in_(_OPERATOR_PATHS.correlate(None)))
_OF_SNAPSHOTS = (
    select(op_states)
    .join_from(acts, op_states, op_states.c.position.between(acts.c.position, acts.c.last_position))
    .where(among(acts.c.position, "snapshots"))
)
# One text for each snapshot decodes in two thirds of the time that its rows would take.
_OF_EACH_SNAPSHOT = _OF_SNAPSHOTS.with_only_columns(
    acts.c.position, JsonRows(*op_states.c)
).group_by(acts.c.position)
_decode_rows = msgspec.json.Decoder(list[OpRow], strict=False).decode
_PUBLIC_CLASSES = _OF_SNAPSHOTS.with_only_columns(op_states.c.path).where(
    op_states.c.public, among(op_states.c.kind, "kinds")
)
_OWNERS = op_states.alias("owners")
# "/" is the character after ".".
_BELOW = select(op_states.c.path).where(
    among(_OWNERS.c.path, "paths"),
    op_states.c.path > _OWNERS.c.path + ".",
    op_states.c.path < _OWNERS.c.path + "/",
)
_SHARED = select(op_states.c.path, op_states.c.members_at).where(
    op_states.c.members_at.is_not(None)
)
_SHARED_AT = _SHARED.where(among(op_states.c.path, "paths"))
_SHARING = _SHARED.where(among(op_states.c.members_at, "paths"))
_CALLERS = (
    select(op_states)
    .join_from(calls, op_states, calls.c.position == op_states.c.position)
    .where(among(calls.c.callee, "callees"))
)
_PARAMETER_USERS = select(parameter_terms.c.term, parameter_terms.c.positions).where(
    among(parameter_terms.c.term, "terms")
)


def head(connection: Connection) -> Event | None:
    row = _newest(connection, _HEAD)
    return Event._make(row) if row else None


def checkpoint(connection: Connection) -> Checkpoint | None:
    """Cheaper than `head`, which counts since every request asks."""
    row = _newest(connection, _CHECKPOINT)
    return Checkpoint(row.position, row.hash) if row else None


def events_at(connection: Connection, positions: Collection[int]) -> list[Event]:
    return list(map(Event._make, connection.execute(_EVENTS_AT, {"positions": positions})))


def openings(connection: Connection, first: int, last: int) -> list[tuple[Event, int]]:
    """For each act that opens in a range of positions: its opening event and its last position."""
    rows = connection.execute(_ACTS, {"first": first, "last": last}).all()
    found = [(Event._make(row[:-2]), row.last_position) for row in rows]
    # Emptied read tables would otherwise answer, wrongly, that nothing was ever there.
    projected = sum(
        row.last_position - row.position + 1
        for row in rows
        if row.last_projected or row.last_position == row.position
    )
    if first == 1 and projected < last:
        raise DatabaseUnusable("the read tables lack part of the log; run `opcat rebuild`")
    return found


def hashes(connection: Connection, first: int, last: int) -> dict[int, str]:
    return dict(connection.execute(_HASHES, {"first": first, "last": last}).all())


def bodies(connection: Connection, digests: Collection[str]) -> dict[str, str]:
    return dict(connection.execute(_BODIES, {"digests": digests}).all())


def rows_named(connection: Connection, terms: Collection[str], containing: str) -> RowsAndBodies:
    """All rows of the paths that have one of `terms` as their short name and contain a text."""
    escaped = containing.replace("/", "//").replace("%", "/%").replace("_", "/_")
    return _with_bodies(connection, _NAMED, {"terms": terms, "pattern": f"%{escaped}%"})


def rows_at_path(connection: Connection, path: str, others: Collection[str]) -> RowsAndBodies:
    """The rows of `others` come along, without their definitions."""
    return _with_bodies(connection, _AT_PATH, {"path": path, "paths": [path, *others]})


def rows_at_paths(connection: Connection, paths: Collection[str]) -> list[OpRow]:
    return _rows(connection, _AT_PATHS, {"paths": paths})


def rows_with_terms(connection: Connection, terms: Collection[str]) -> list[OpRow]:
    return _rows(connection, _WITH_TERMS, {"terms": terms})


def rows_with_digests(connection: Connection, digests: Collection[str]) -> list[OpRow]:
    return _rows(connection, _WITH_DIGESTS, {"digests": digests})


def rows_at_positions(connection: Connection, positions: Collection[int]) -> list[OpRow]:
    return _rows(connection, _AT_POSITIONS, {"positions": positions})


def rows_of_snapshots(connection: Connection, snapshots: Collection[int]) -> list[OpRow]:
    return [row for own in rows_by_snapshot(connection, snapshots).values() for row in own]


def rows_by_snapshot(connection: Connection, snapshots: Collection[int]) -> dict[int, list[OpRow]]:
    """Without the snapshots that have none."""
    texts = connection.execute(_OF_EACH_SNAPSHOT, {"snapshots": snapshots})
    return {position: _decode_rows(text) for position, text in paced(texts)}


def rows_calling(connection: Connection, callees: Collection[str]) -> list[OpRow]:
    return _rows(connection, _CALLERS, {"callees": callees})


def operator_rows(connection: Connection, project: str) -> list[OpRow]:
    """All rows of the paths that ever led to an operator in a project."""
    kinds = sorted(map(str, OPERATOR_KINDS))
    return _rows(connection, _OF_OPERATORS, {"project": project, "kinds": kinds})


def public_class_paths(connection: Connection, snapshots: Collection[int]) -> set[str]:
    values = {"snapshots": snapshots, "kinds": sorted(map(str, CLASS_KINDS))}
    return set(connection.execute(_PUBLIC_CLASSES, values).scalars())


def paths_below(connection: Connection, paths: Collection[str]) -> set[str]:
    """The members that these ever had."""
    return set(connection.execute(_BELOW, {"paths": paths}).scalars())


def shared_classes(connection: Connection, paths: Collection[str]) -> list[tuple[str, str]]:
    """Each (path, `members_at`) of the rows at these paths."""
    return sorted({(path, home) for path, home in connection.execute(_SHARED_AT, {"paths": paths})})


def classes_sharing(connection: Connection, homes: Collection[str]) -> list[tuple[str, str]]:
    """Each (path, `members_at`) of the rows whose members are at one of `homes`."""
    return sorted({(path, home) for path, home in connection.execute(_SHARING, {"paths": homes})})


def parameter_users(connection: Connection, terms: Collection[str]) -> dict[int, str]:
    """By the position of an op row, one of `terms` that names a parameter of its definition."""
    order = list(terms)
    found = connection.execute(_PARAMETER_USERS, {"terms": terms}).all()
    worst_first = sorted(found, key=lambda row: order.index(row.term), reverse=True)
    return {position: row.term for row in worst_first for position in json.loads(row.positions)}


def _newest(connection: Connection, statement: Executable) -> Any:
    row = connection.execute(statement).first()
    if row:
        refuse_newer(row.format_version, row.position)
    return row


def _rows(connection: Connection, statement: Executable, values: Mapping[str, Any]) -> list[OpRow]:
    return list(map(OpRow._make, connection.execute(statement, values).all()))


def _with_bodies(
    connection: Connection, statement: Executable, values: Mapping[str, Any]
) -> RowsAndBodies:
    found = connection.execute(statement, values).all()
    rows = [OpRow._make(row[:-1]) for row in found]
    pairs = zip(rows, found, strict=True)
    return rows, {op.digest: row[-1] for op, row in pairs if op.digest and row[-1]}
