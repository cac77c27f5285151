"""What resolvers are given."""

from dataclasses import dataclass, field
from threading import Event

import strawberry

from catalog.api.limits import Limits
from catalog.query.catalog import Catalog, Session


@dataclass
class Service:
    """One for the process."""

    catalog: Catalog
    limits: Limits = field(default_factory=Limits)
    stopping: Event = field(default_factory=Event)
    subscribers: int = 0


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
