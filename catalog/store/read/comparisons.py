"""Reading the kept changes between releases, which are bytes to the store."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from catalog.store.db.tables import comparisons

_ROW = select(comparisons).where(
    comparisons.c.key == bindparam("key"), comparisons.c.releases == bindparam("releases")
)
_PUBLIC = _ROW.with_only_columns(comparisons.c.public)
_ALL = _ROW.with_only_columns(func.coalesce(comparisons.c.internal, comparisons.c.public))


class Name(NamedTuple):
    key: str
    releases: str


def names(connection: Connection) -> Iterator[Name]:
    found = connection.execute(select(comparisons.c.key, comparisons.c.releases)).all()
    return map(Name._make, found)


def body(connection: Connection, name: Name, *, internal: bool) -> bytes | None:
    return connection.execute(_ALL if internal else _PUBLIC, name._asdict()).scalar()
