"""Changes, and choosing among them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import strawberry

from catalog.api.context import Info
from catalog.api.graph.events import Event, event_node
from catalog.api.graph.paging import Connection, Start, connect, start
from catalog.api.graph.releases import (
    Release,
    release_node,
)
from catalog.api.graph.scalars import Position, in_utc
from catalog.model.changes import change
from catalog.model.changes.difference import Callers, ChangeKind, Severity
from catalog.model.log import inventory
from catalog.model.ops.signature import SignatureRole
from catalog.query import ops
from catalog.query.changes.across import changes_across
from catalog.query.view import View
from catalog.reports.wording.changes import summary
from catalog.reports.wording.reasons import reason

if TYPE_CHECKING:
    from catalog.api.graph.ops import Op


@strawberry.input
class ChangeFilter:
    kinds: list[ChangeKind] | None = None
    severities: list[Severity] | None = None
    prefix: str | None = None
    prefixes: list[str] | None = strawberry.field(
        default=None, description="Any of these; beside `prefix`."
    )
    subject: str | None = strawberry.field(
        default=None, description="The parameter, target or attribute."
    )
    internal: bool = strawberry.field(
        default=False,
        description="Also list what is neither public nor an operator. "
        "One op's own history never hides anything.",
    )


def chosen_changes(given: ChangeFilter | None, *, internal: bool = False) -> change.ChangeFilter:
    given = given or ChangeFilter()
    return change.ChangeFilter(
        given.kinds,
        given.severities,
        given.prefix,
        internal or given.internal,
        given.subject,
        given.prefixes or (),
    )


@strawberry.type
class Change:
    kind: ChangeKind
    role: SignatureRole | None
    from_role: SignatureRole | None = strawberry.field(
        description="Set when a parameter moved here from the other signature."
    )
    subject: str | None = strawberry.field(
        description="The parameter, target or attribute; after a rename, its new name."
    )
    before: str | None
    after: str | None
    severity: Severity
    callers: Callers | None = strawberry.field(description="Set along with `brokenCall`.")
    inferred: bool = strawberry.field(
        description="A judgement, such as a rename, rather than something that the sources state."
    )
    view: strawberry.Private[View]
    found: strawberry.Private[change.Change]

    @property
    def _project(self) -> inventory.Project:
        return self.view.inventory.projects[self.found.project]

    @strawberry.field(
        description="The same for the same change in any catalog and between any releases."
    )
    def id(self) -> strawberry.ID:
        return strawberry.ID(self.found.id)

    @strawberry.field
    def op(self) -> Annotated["Op", strawberry.lazy("catalog.api.graph.ops")]:
        from catalog.api.graph.ops import op_node  # An op has changes, and a change has an op.

        return op_node(self.view, ops.Op(self._project, self.found.path))

    @strawberry.field(description="Other paths that lead to the same definition and changed alike.")
    def also_at(self) -> list[str]:
        return self.found.also_at

    @strawberry.field(name="from")
    def from_(self) -> Release:
        return release_node(self.view, self._project, self.found.from_release)

    @strawberry.field
    def to(self) -> Release:
        return release_node(self.view, self._project, self.found.to_release)

    @strawberry.field(description="One line for a person: `gained pin_memory=False`.")
    def summary(self) -> str:
        return summary(self.found)

    @strawberry.field(description="A call that worked before and no longer does the same.")
    def broken_call(self) -> str | None:
        return self.found.broken_call

    @strawberry.field(
        description="Why it has this severity, where `brokenCall` does not show that."
    )
    def reason(self) -> str | None:
        return reason(self.found)

    @strawberry.field(description="For a removal, a move or a deprecation: what to use instead.")
    def replacement(self) -> str | None:
        return self.found.replacement

    @strawberry.field(
        description="The event that made this change, in a source that still stands; "
        "else the one that recorded the release that made it."
    )
    def event(self) -> Event | None:
        return event_node(self.view, self.view.evidence(self.found))


def changes_across_history(
    info: Info,
    *,
    project: str | None = None,
    filter: ChangeFilter | None = None,
    since: datetime | None = None,
    first: int = 100,
    after: str | None = None,
    as_of: Position | None = None,
) -> Connection[Change]:
    begin = start(info, info.context.session.view(as_of), "all-changes", after)
    found = changes_across(begin.view, project, chosen_changes(filter), in_utc(since))
    return change_page(begin, found, first)


ACROSS_HISTORY = (
    "Each release's own changes through all of history: every op that ever gained `pin_memory`. "
    "With `since`, only those of the releases known to be published since then."
)


def change_page(begin: Start, changes: Iterable[change.Change], first: int) -> Connection[Change]:
    def wrap(page: Sequence[change.Change]) -> list[Change]:
        begin.view.expect_changes(page)
        return [_change_node(begin.view, each) for each in page]

    return connect(begin, changes, first, wrap)


def _change_node(view: View, found: change.Change) -> Change:
    difference = found.difference
    return Change(
        kind=difference.kind,
        role=difference.role,
        from_role=difference.from_role,
        subject=difference.subject,
        before=difference.before,
        after=difference.after,
        severity=found.severity,
        callers=difference.verdict.callers,
        inferred=difference.inferred,
        view=view,
        found=found,
    )
