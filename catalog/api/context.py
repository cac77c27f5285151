"""What resolvers are given."""

from dataclasses import dataclass, field
from threading import Event

import strawberry

from catalog.api.limits import Limits
from catalog.api.load.lanes import Lanes
from catalog.api.load.memory import Memory
from catalog.api.subscribers import Subscribers
from catalog.frameworks.chips import target_key
from catalog.model.releases.versions import pep440, version_key
from catalog.query.catalog import Catalog, Session
from catalog.store.read.rows import term

_CACHED_BY_ARGUMENT = (pep440, version_key, term, target_key)
"""Their caches are bounded in entries, not in bytes, and keyed by what clients send."""


class Service:
    """One for the process."""

    def __init__(self, catalog: Catalog, limits: Limits | None = None) -> None:
        self.catalog = catalog
        self.limits = limits or Limits()
        self.stopping = Event()
        self.lanes = Lanes(self.limits, Memory(self.limits.memory_bytes, self._empty_caches))
        self.subscribers = Subscribers(self.limits.subscribers, self.head_position, self.stopping)

    def _empty_caches(self) -> None:
        self.catalog.empty_caches()
        for function in _CACHED_BY_ARGUMENT:
            function.cache_clear()

    async def head_position(self) -> int:
        def read() -> int:
            with self.catalog.session() as session:
                return session.view().position

        return await self.lanes.run("head", read)


@dataclass
class Caller:
    """One for each HTTP request or WebSocket, and the context of a subscription."""

    service: Service
    authorization: str | None = None
    connection_params: dict[str, object] | None = None
    """Strawberry puts a WebSocket's first message here."""


@dataclass
class Context:
    """One for each query."""

    service: Service
    session: Session
    pages: dict[object, object] = field(default_factory=dict)
    """Pages worked out ahead for other nodes of the same list."""


Info = strawberry.Info[Context, None]
