"""A recorded snapshot's content, from its own events and those of its bases."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Connection

from catalog.model.log.encoding import decode_definition
from catalog.model.log.inventory import Inventory, RecordedSnapshot
from catalog.model.log.sharing import Manifest, expanded, shared_members
from catalog.model.ops.definition import Definition, Entry
from catalog.model.releases.coverage import Coverage
from catalog.store.read import queries
from catalog.store.read.rows import OpRow, shared_row


class Replayed(NamedTuple):
    entries: dict[str, Entry]
    coverage: Coverage

    def entry(self, path: str) -> Entry | None:
        return self.entries.get(path)


def current_inventory(connection: Connection) -> Inventory:
    head = queries.checkpoint(connection)
    position = head.position if head else 0
    return Inventory((event for event, _ in queries.openings(connection, 1, position)), position)


def latest_rows(rows: Iterable[OpRow]) -> dict[str, OpRow]:
    """By path, the rows of a chain of snapshots that still stand at its end."""
    return {path: row for path, row in {r.path: r for r in sorted(rows)}.items() if row.digest}


def with_shared_members(stored: dict[str, OpRow]) -> dict[str, OpRow]:
    """The rows of every path of a snapshot, from the stored ones that stand in it."""
    return stored | {each[0]: shared_row(*each) for each in shared_members(stored)}


def stored_manifest(connection: Connection, snapshot: RecordedSnapshot) -> Manifest:
    rows = latest_rows(queries.rows_of_snapshots(connection, snapshot.chain))
    return {path: state for path, row in rows.items() if (state := row.state)}


def load_definitions(connection: Connection, digests: Collection[str]) -> dict[str, Definition]:
    bodies = queries.bodies(connection, digests)
    return {digest: decode_definition(body) for digest, body in bodies.items()}


def replay(connection: Connection, snapshot: RecordedSnapshot) -> Replayed:
    references = expanded(stored_manifest(connection, snapshot))
    definitions = load_definitions(connection, {each.digest for each in references.values()})
    entries = {path: Entry(definitions[r.digest], r.public) for path, r in references.items()}
    return Replayed(entries, snapshot.coverage)
