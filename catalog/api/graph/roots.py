"""Where queries and subscriptions begin."""

from collections.abc import AsyncGenerator, Sequence
from datetime import datetime

import strawberry

from catalog.api.context import Caller, Info
from catalog.api.graph import checks, diagnoses
from catalog.api.graph.changes import ACROSS_HISTORY, changes_across_history
from catalog.api.graph.events import Event, event_node, events_page, follow
from catalog.api.graph.ops import Match, Op, Project, match_node, op_node, project_node
from catalog.api.graph.paging import Connection, Edge, connect, start
from catalog.api.graph.scalars import Position, in_utc
from catalog.api.limits import MAX_PAGE
from catalog.explain.searching import sought
from catalog.model.errors import LimitExceeded
from catalog.query.log import EventFilter
from catalog.query.names import resolve
from catalog.query.search import Hit


@strawberry.type
class Query:
    @strawberry.field(
        description="With `asOf`, everything below answers as the catalog stood at that position."
    )
    def projects(self, info: Info, as_of: Position | None = None) -> list[Project]:
        view = info.context.session.view(as_of)
        return [project_node(view, project) for project in view.inventory.projects.values()]

    @strawberry.field
    def project(self, info: Info, name: str, as_of: Position | None = None) -> Project | None:
        view = info.context.session.view(as_of)
        found = view.inventory.find(name)
        return project_node(view, found) if found else None

    @strawberry.field(
        description="One op, by its path or the end of it. With no match, or several equally good: "
        "null, and an error whose `extensions` hold `code` (NOT_FOUND or AMBIGUOUS) and "
        "`candidates`."
    )
    def op(
        self, info: Info, name: str, project: str | None = None, as_of: Position | None = None
    ) -> Op | None:
        view = info.context.session.view(as_of)
        return op_node(view, view.op(name, project))

    @strawberry.field(
        description="Up to 1,000 names at once, in the order given. "
        "A name that matches nothing is no error."
    )
    def ops(
        self,
        info: Info,
        names: list[str],
        project: str | None = None,
        as_of: Position | None = None,
    ) -> list[Match]:
        if len(names) > MAX_PAGE:
            raise LimitExceeded(f"`names` has {len(names):,} names; the limit is {MAX_PAGE:,}")
        view = info.context.session.view(as_of)
        found = resolve(view.loader, view.inventory.chosen(project), names)
        view.expect_ops([op for some in found.values() for op in some])
        return [match_node(view, name, found[name]) for name in names]

    @strawberry.field(
        description="Ops by name, by parameter or by a pasted Python error, best first. "
        "Forgives case, CamelCase/snake_case and a typo."
    )
    def search(
        self,
        info: Info,
        text: str,
        project: str | None = None,
        first: int = 20,
        after: str | None = None,
        as_of: Position | None = None,
    ) -> Connection[Op]:
        begin = start(info, info.context.session.view(as_of), "search", after)

        def wrap(hits: Sequence[Hit]) -> list[Op]:
            begin.view.expect_ops([hit.op for hit in hits])
            return [op_node(begin.view, hit.op) for hit in hits]

        return connect(begin, begin.view.search(sought(text), project), first, wrap)

    explain = strawberry.field(
        resolver=diagnoses.explain,
        description="What a pasted error or traceback is about, best first. "
        "Empty when the catalog cannot tell.",
    )
    check = strawberry.field(
        resolver=checks.check,
        description="`opcat check` on the text of one Python file. "
        "The result is that of `--format json`.",
    )
    changes = strawberry.field(resolver=changes_across_history, description=ACROSS_HISTORY)

    @strawberry.field(
        description="The log itself, oldest first, withdrawn snapshots included. "
        "The filters are those of `opcat log`; `since` and `until` bound `recordedAt`."
    )
    def events(
        self,
        info: Info,
        project: str | None = None,
        op: str | None = None,
        actor: str | None = None,
        release: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        first: int = 100,
        after: str | None = None,
        as_of: Position | None = None,
    ) -> Connection[Event]:
        view = info.context.session.view(as_of)
        chosen = EventFilter(project, release, op, actor, in_utc(since), in_utc(until))
        return events_page(info, view, chosen, first, after)

    @strawberry.field(description="The newest event; null in an empty catalog.")
    def head(self, info: Info) -> Event | None:
        view = info.context.session.view()
        return event_node(view, view.event(view.position)) if view.position else None


@strawberry.type
class Subscription:
    @strawberry.subscription(
        description="Every event after the cursor (default: from now), none skipped or repeated."
    )
    def events(
        self,
        info: strawberry.Info[Caller, None],
        project: str | None = None,
        after: str | None = None,
    ) -> AsyncGenerator[Edge[Event], None]:
        return follow(info.context.service, EventFilter(project=project), after)
