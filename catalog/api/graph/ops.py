"""Projects, ops and changes, which refer to each other."""

from collections.abc import Sequence
from typing import Annotated

import strawberry

from catalog.api.context import Info
from catalog.api.graph.events import Event, event_node
from catalog.api.graph.lifetimes import Lifetime
from catalog.api.graph.paging import Connection, Start, connect, start
from catalog.api.graph.releases import (
    OpState,
    Release,
    optional_release,
    release_node,
    release_nodes,
)
from catalog.model.changes import change
from catalog.model.changes.difference import Callers, ChangeKind, Severity
from catalog.model.errors import NotFound
from catalog.model.log import inventory
from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import SignatureRole
from catalog.model.releases import lifetime
from catalog.query import ops
from catalog.query.view import View
from catalog.reports.changelogs.changelog import build_changelog, release_pair
from catalog.reports.changelogs.markdown import render_markdown
from catalog.reports.wording.changes import summary

From = Annotated[str | None, strawberry.argument(name="from")]


@strawberry.input
class ChangeFilter:
    kinds: list[ChangeKind] | None = None
    severities: list[Severity] | None = None
    prefix: str | None = None
    internal: bool = strawberry.field(
        default=False,
        description="Also list what is neither public nor an operator. "
        "One op's own history never hides anything.",
    )


def _chosen(given: ChangeFilter | None, *, internal: bool = False) -> change.ChangeFilter:
    given = given or ChangeFilter()
    return change.ChangeFilter(
        given.kinds, given.severities, given.prefix, internal or given.internal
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
    def op(self) -> "Op":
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
        description="The event that gave the op its state in `to`, else the one that recorded `to`."
    )
    def event(self) -> Event | None:
        return event_node(self.view, self.view.evidence(self.found))


def _change_page(begin: Start, changes: list[change.Change], first: int) -> Connection[Change]:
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


@strawberry.type
class Project:
    name: str
    view: strawberry.Private[View]
    stored: strawberry.Private[inventory.Project]

    @strawberry.field(description="In version order.")
    def releases(self) -> list[Release]:
        return release_nodes(self.view, self.stored, self.stored.releases)

    @strawberry.field
    def release(self, version: str) -> Release | None:
        found = self.stored.find(version)
        return optional_release(self.view, self.stored, found.version if found else None)

    @strawberry.field(
        description="The net changes between any two releases, each once. "
        "`from` defaults to `to`'s previous."
    )
    def changes(
        self,
        info: Info,
        *,
        from_: From = None,
        to: str,
        filter: ChangeFilter | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> Connection[Change]:
        begin = start(info, self.view, "changes", after)
        old, new = release_pair(begin.view.inventory.project(self.name), from_, to)
        return _change_page(begin, begin.view.changes(old, new, _chosen(filter)), first)

    @strawberry.field(description="The same changes as Markdown.")
    def changelog(self, *, from_: From = None, to: str, filter: ChangeFilter | None = None) -> str:
        old, new = release_pair(self.stored, from_, to)
        return render_markdown(build_changelog(self.view, old, new, _chosen(filter)))


def project_node(view: View, project: inventory.Project) -> Project:
    return Project(name=project.name, view=view, stored=project)


@strawberry.type
class Op:
    path: str
    view: strawberry.Private[View]
    found: strawberry.Private[ops.Op]

    def _lifetime(self, found: lifetime.Lifetime | None) -> Lifetime | None:
        return Lifetime(view=self.view, project=self.found.project, found=found) if found else None

    @strawberry.field
    def project(self) -> Project:
        return project_node(self.view, self.found.project)

    @strawberry.field
    def name(self) -> str:
        return short_name(self.path)

    @strawberry.field
    def lifetime(self) -> Lifetime:
        found = self._lifetime(self.view.lifetime(self.found))
        if found is None:
            raise NotFound(f"{self.path} is in no release")
        return found

    @strawberry.field(description="Null when the op never had this parameter.")
    def parameter(self, name: str, role: SignatureRole | None = None) -> Lifetime | None:
        return self._lifetime(self.view.parameter(self.found, name, role))

    @strawberry.field(description="Null when the op never had this target.")
    def target(self, name: str) -> Lifetime | None:
        return self._lifetime(self.view.target(self.found, name))

    @strawberry.field(description="Null when the catalog has no such release.")
    def at(self, release: str) -> OpState | None:
        found = self.found.project.find(release)
        if found is None:
            return None
        return OpState(
            path=self.path,
            release=release_node(self.view, self.found.project, found.version),
            known=self.view.timeline(self.found)[found.version],
        )

    @strawberry.field(
        description="Oldest first. Being there in the oldest release known is not a change."
    )
    def history(
        self,
        info: Info,
        filter: ChangeFilter | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> Connection[Change]:
        begin = start(info, self.view, "history", after)
        op = ops.Op(begin.view.inventory.project(self.found.project.name), self.path)
        changes = _chosen(filter, internal=True).apply(begin.view.history(op))
        return _change_page(begin, [each for each in changes if each.path == self.path], first)


def op_node(view: View, op: ops.Op) -> Op:
    return Op(path=op.path, view=view, found=op)
