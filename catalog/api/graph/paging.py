"""Relay connections. A cursor keeps the position at which its first page was read."""

import base64
import binascii
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

import strawberry

from catalog.api.context import Info
from catalog.model.errors import BadInput
from catalog.query.view import View

Node = TypeVar("Node")
Item = TypeVar("Item")


class Cursor(NamedTuple):
    kind: str
    as_of: int | None
    """None in the last cursor of the log, from which reading goes on to newer events."""
    place: int
    """How many items came before; in the log, an event's position."""

    def encode(self) -> str:
        text = f"{self.kind}:{'' if self.as_of is None else self.as_of}:{self.place}"
        return base64.urlsafe_b64encode(text.encode()).decode()


def decode_cursor(text: str, kind: str) -> Cursor:
    try:
        decoded = base64.b64decode(text, altchars="-_", validate=True)
    except (binascii.Error, ValueError):
        decoded = b""
    found = re.fullmatch(rb"%b:(\d{1,18})?:(\d{1,18})" % kind.encode(), decoded)
    if not found:
        raise BadInput(
            f"`after` is not a cursor of {kind}; pass an `endCursor` from the same field"
        )
    return Cursor(kind, int(found[1]) if found[1] else None, int(found[2]))


class Start(NamedTuple):
    """Where a page begins."""

    kind: str
    view: View
    place: int


def start(info: Info, view: View, kind: str, after: str | None) -> Start:
    if after is None:
        return Start(kind, view, 0)
    cursor = decode_cursor(after, kind)
    pinned = view if cursor.as_of is None else info.context.session.view(cursor.as_of)
    return Start(kind, pinned, cursor.place)


@strawberry.type
class PageInfo:
    has_next_page: bool
    has_previous_page: bool
    start_cursor: str | None
    end_cursor: str | None


@strawberry.type
class Edge(Generic[Node]):
    cursor: str
    node: Node


@strawberry.type
class Connection(Generic[Node]):
    nodes: list[Node]
    count: strawberry.Private[Callable[[], int]]
    earlier: strawberry.Private[bool]
    more: strawberry.Private[bool]
    cursor_at: strawberry.Private[Callable[[int], Cursor]]
    """By index into `nodes`."""
    after: strawberry.Private[str | None] = None

    @strawberry.field
    def total_count(self) -> int:
        return self.count()

    @strawberry.field
    def edges(self) -> list[Edge[Node]]:
        return [
            Edge(cursor=self.cursor_at(index).encode(), node=node)
            for index, node in enumerate(self.nodes)
        ]

    @strawberry.field
    def page_info(self) -> PageInfo:
        end = self.cursor_at(len(self.nodes) - 1).encode() if self.nodes else self.after
        return PageInfo(
            has_next_page=self.more,
            has_previous_page=self.earlier,
            start_cursor=self.cursor_at(0).encode() if self.nodes else None,
            end_cursor=end,
        )


def connect(
    begin: Start, items: Iterable[Item], first: int, wrap: Callable[[Sequence[Item]], list[Node]]
) -> Connection[Node]:
    """Takes no more of `items` than the page needs, unless `totalCount` is asked for."""
    rest = iter(items)
    earlier = sum(1 for _ in islice(rest, begin.place))
    found = list(islice(rest, first + 1))
    return Connection(
        nodes=wrap(found[:first]),
        count=cache(lambda: earlier + len(found) + sum(1 for _ in rest)),
        earlier=bool(earlier),
        more=len(found) > first,
        cursor_at=lambda index: Cursor(begin.kind, begin.view.position, begin.place + index + 1),
    )
