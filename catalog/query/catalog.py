"""The way in to the query layer.

with catalog.session() as session:
    view = session.view(as_of=None)
    view.parameter(view.op("EmptyLike"), "pin_memory")
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from catalog.model.errors import BadInput
from catalog.model.log.events import Checkpoint, timestamp
from catalog.model.log.inventory import RecordedSnapshot
from catalog.query.loading.caches import ActSpan, Caches
from catalog.query.loading.loader import Loader
from catalog.query.loading.memo import SharedCache
from catalog.query.view import View
from catalog.store.db.database import Database
from catalog.store.read import queries

AsOf = int | datetime | None


class Catalog:
    """Long-lived, and safe to share between threads."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.caches = Caches()

    @contextmanager
    def session(self) -> Iterator["Session"]:
        with ExitStack() as stack:
            yield Session(self, stack)

    def empty_caches(self) -> None:
        for cache in vars(self.caches).values():
            if isinstance(cache, SharedCache):
                cache.clear()


class _Begun(NamedTuple):
    loader: Loader
    head: Checkpoint | None


class Session:
    """One request. It connects on first use, and sees the catalog as it stood then."""

    # No cached_property: before Python 3.12, all sessions would wait on its one lock.
    def __init__(self, catalog: Catalog, stack: ExitStack) -> None:
        self._catalog = catalog
        self._stack = stack
        self._connection: Connection | None = None
        self._begun: _Begun | None = None
        self._views: dict[int, View] = {}

    @property
    def head(self) -> Checkpoint | None:
        return self._begin().head

    def view(self, as_of: AsOf = None) -> View:
        """A position or a time inside an ingest rounds down to the last whole one."""
        acts = self._acts()
        if as_of is None:
            count = len(acts)
        elif isinstance(as_of, datetime):
            count = bisect_right(acts, timestamp(as_of), key=lambda act: act.opening.recorded_at)
        else:
            newest = self.head.position if self.head else 0
            if not 0 <= as_of <= newest:
                raise BadInput(f"position {as_of} is not in the log, whose head is {newest}")
            count = bisect_right(acts, as_of, key=lambda act: act.last_position)
        if count not in self._views:
            self._views[count] = View(self._begin().loader, acts[:count])
        return self._views[count]

    def _begin(self) -> _Begun:
        if self._connection is None:
            self._connection = self._stack.enter_context(self._catalog.database.reading())
        if self._begun is None:
            loader = Loader(self._connection, self._catalog.caches, self._snapshots)
            self._begun = _Begun(loader, _read_head(self._connection))
        return self._begun

    def _snapshots(self) -> Mapping[int, RecordedSnapshot]:
        return self.view().inventory.snapshots

    def _acts(self) -> list[ActSpan]:
        loader, head = self._begin()
        if head is None:
            return []
        return loader.caches.acts.obtain(
            head.hash,
            lambda: list(map(ActSpan._make, queries.openings(loader.connection, 1, head.position))),
        )


def _read_head(connection: Connection) -> Checkpoint | None:
    try:
        return queries.checkpoint(connection)
    except DBAPIError as error:
        if not error.connection_invalidated:
            raise
    # The server restarted since this connection was last used; the pool now has fresh ones.
    connection.rollback()
    return queries.checkpoint(connection)
