"""The way in to the query layer.

with catalog.session() as session:
    view = session.view(as_of=None)
    view.parameter(view.op("EmptyLike"), "pin_memory")
"""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from catalog.model.errors import BadInput
from catalog.model.log.events import Checkpoint, timestamp
from catalog.query.loading.caches import ActSpan, Caches
from catalog.query.loading.loader import Loader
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


class Session:
    """One request. It connects on first use, and sees the catalog as it stood then."""

    def __init__(self, catalog: Catalog, stack: ExitStack) -> None:
        self._catalog = catalog
        self._stack = stack
        self._views: dict[int, View] = {}

    @cached_property
    def head(self) -> Checkpoint | None:
        try:
            return queries.checkpoint(self._connection)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
        # The server restarted since this connection was last used; the pool now has fresh ones.
        self._connection.rollback()
        return queries.checkpoint(self._connection)

    def view(self, as_of: AsOf = None) -> View:
        """A position or a time inside an ingest rounds down to the last whole one."""
        acts = self._acts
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
            self._views[count] = View(self._loader, acts[:count])
        return self._views[count]

    @cached_property
    def _connection(self) -> Connection:
        return self._stack.enter_context(self._catalog.database.reading())

    @cached_property
    def _loader(self) -> Loader:
        return Loader(self._connection, self._catalog.caches)

    @cached_property
    def _acts(self) -> list[ActSpan]:
        head = self.head
        if head is None:
            return []
        return self._catalog.caches.acts.obtain(
            head.hash,
            lambda: list(map(ActSpan._make, queries.openings(self._connection, 1, head.position))),
        )
