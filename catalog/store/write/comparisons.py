"""Keeping and dropping the changes between releases. Both need the append lock."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from catalog.store.db.dialects import among, insert_rows, may_delete
from catalog.store.db.tables import comparisons
from catalog.store.read.comparisons import Name


def keep(connection: Connection, name: Name, public: bytes, internal: bytes | None) -> None:
    """Another writer may have kept them meanwhile."""
    if not connection.execute(select(1).where(comparisons.c.key == name.key)).first():
        insert_rows(connection, comparisons, [(*name, public, internal)])


def drop(connection: Connection, names: Collection[Name]) -> None:
    """A role that may only insert leaves them, which costs only room."""
    if may_delete(connection, comparisons):
        keys = {"keys": [each.key for each in names]}
        connection.execute(comparisons.delete().where(among(comparisons.c.key, "keys")), keys)
