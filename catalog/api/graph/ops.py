"""Projects and ops, which refer to each other."""

from typing import Annotated

import strawberry

from catalog.api.context import Info
from catalog.api.graph.changes import Change, ChangeFilter, change_page, chosen_changes
from catalog.api.graph.lifetimes import Lifetime
from catalog.api.graph.paging import Connection, start
from catalog.api.graph.releases import (
    OpState,
    Release,
    optional_release,
    release_node,
    release_nodes,
)
from catalog.model.errors import NotFound
from catalog.model.log import inventory
from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import SignatureRole
from catalog.model.releases import lifetime
from catalog.query import ops
from catalog.query.calls import callers
from catalog.query.lifetimes import dtype_lifetime
from catalog.query.view import View
from catalog.reports.changelogs.changelog import build_changelog, release_pair
from catalog.reports.changelogs.markdown import render_markdown

From = Annotated[str | None, strawberry.argument(name="from")]


@strawberry.type
class Project:
    name: str
    view: strawberry.Private[View]
    stored: strawberry.Private[inventory.Project]

    @strawberry.field(description="In version order.")
    def releases(self) -> list[Release]:
        return release_nodes(self.view, self.stored, self.stored.releases)

    @strawberry.field(
        description="Versions that an index or a repository listed, and that the catalog has not "
        "read. Oldest first."
    )
    def unread_releases(self) -> list[str]:
        return self.stored.unread_releases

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
        return change_page(begin, begin.view.changes(old, new, chosen_changes(filter)), first)

    @strawberry.field(description="The same changes as Markdown.")
    def changelog(self, *, from_: From = None, to: str, filter: ChangeFilter | None = None) -> str:
        old, new = release_pair(self.stored, from_, to)
        return render_markdown(build_changelog(self.view, old, new, chosen_changes(filter)))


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

    @strawberry.field(
        description="When a kernel or an aclnn function took this dtype on this chip, in any "
        "parameter or in the one named. Null if never."
    )
    def dtype(self, name: str, target: str, parameter: str | None = None) -> Lifetime | None:
        return self._lifetime(dtype_lifetime(self.view, self.found, name, target, parameter))

    @strawberry.field(description="The ops that may call this one, in some release.")
    def called_by(self) -> list["Op"]:
        found = callers(self.view, [self.path])[self.path]
        self.view.expect_ops(found)
        return [op_node(self.view, each) for each in found]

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
        changes = chosen_changes(filter, internal=True).apply(begin.view.history(op))
        return change_page(begin, [each for each in changes if each.path == self.path], first)


@strawberry.type
class Match:
    name: str
    op: Op | None = strawberry.field(
        description="Null when nothing matches, or several match equally well."
    )
    candidates: list[Op] = strawberry.field(
        description="Those that match equally well; never near misses."
    )


def match_node(view: View, name: str, found: list[ops.Op]) -> Match:
    nodes = [op_node(view, each) for each in found]
    return Match(name=name, op=nodes[0] if len(nodes) == 1 else None, candidates=nodes)


def op_node(view: View, op: ops.Op) -> Op:
    return Op(path=op.path, view=view, found=op)
