"""A release, and the state of an op in it."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Annotated, cast

import strawberry
from strawberry.scalars import JSON

from catalog.api.context import Info
from catalog.api.graph.events import Source, source_node
from catalog.api.graph.facts import Deprecation, Dtypes, OfOp, Signature
from catalog.api.graph.paging import Connection, connect, start
from catalog.api.graph.scalars import OpKind
from catalog.model.log import inventory
from catalog.model.ops import definition
from catalog.model.ops.definition import Claim
from catalog.model.ops.signature import SignatureRole
from catalog.model.releases.presence import Presence, State
from catalog.query import ops
from catalog.query.calls import ops_at
from catalog.query.listing import OpFilter
from catalog.query.stack.support import op_takes
from catalog.query.view import View
from catalog.store.read.rows import OpRow

if TYPE_CHECKING:
    from catalog.api.graph.ops import Op


@strawberry.type
class Call:
    name: str = strawberry.field(description="A path: `aclnnRmsNorm`, `RmsNorm`.")
    view: strawberry.Private[View]

    @strawberry.field(description="The catalog's ops of that path, in any project.")
    def ops(self) -> list[Annotated["Op", strawberry.lazy("catalog.api.graph.ops")]]:
        from catalog.api.graph.ops import op_node  # An op has states, which lead to other ops.

        return [op_node(self.view, op) for op in ops_at(self.view, [self.name])[self.name]]


@strawberry.type
class Pairing:
    project: str
    version: str


@strawberry.type
class OpState:
    path: str
    release: "Release"
    known: strawberry.Private[State | None] = None

    @cached_property
    def _state(self) -> State:
        return self.known or self.release.view.state(self.release.stored, self.path)

    @strawberry.field
    def presence(self) -> Presence:
        return self._state.presence

    @strawberry.field
    def kind(self) -> OpKind | None:
        found = self._state.definition
        return OpKind(found.kind) if found else None

    @strawberry.field
    def public(self) -> bool | None:
        return self._state.public

    @strawberry.field(description="The path of the definition that this path leads to.")
    def defined_at(self) -> str | None:
        found = self._state.definition
        return found.defined_at if found else None

    @strawberry.field(description="The file of the source that defines it.")
    def file(self) -> str | None:
        found = self._state.definition
        return found.file if found else None

    @strawberry.field
    def deprecated(self) -> bool | None:
        found = self._state.definition
        return found.deprecated if found else None

    @strawberry.field(description="Also of a function that is ABSENT because it only raises.")
    def deprecation(self) -> Deprecation | None:
        found = self._state.definition
        return cast(Deprecation | None, found.deprecation if found else self._state.removal)

    @strawberry.field(description="A constant's literal, where it has one.")
    def value(self) -> str | None:
        found = self._state.definition
        return found.value if found else None

    @strawberry.field(
        description="A kernel's element types on one chip. "
        "Null when no source states them, which is not 'unsupported'."
    )
    def dtypes(self, target: str) -> Dtypes | None:
        found = self._state.definition
        return cast(Dtypes | None, found and found.dtypes_on(target))

    @strawberry.field(
        description="Whether a kernel or an aclnn function takes a dtype on a chip: for one "
        "parameter, or for any input. Any other op answers for the aclnn functions below it."
    )
    def takes(self, dtype: str, target: str, parameter: str | None = None) -> Presence:
        view, op = self.release.view, _op_at(self.release, self.path)
        taken = op_takes(view, op, self.release.stored, dtype, target, parameter)
        return {True: Presence.PRESENT, False: Presence.ABSENT, None: Presence.UNKNOWN}[taken]

    @strawberry.field(
        description="What this may call one layer down the stack. Null means not known."
    )
    def calls(self) -> list[Call] | None:
        found = self._state.definition
        if not found or found.calls is None:
            return None
        return [Call(name=each, view=self.release.view) for each in found.calls]

    @strawberry.field
    def claim(self) -> Claim | None:
        found = self._state.definition
        return found.claim if found else None

    @strawberry.field(description="Null means not known, and empty means none.")
    def signatures(self) -> list[Signature] | None:
        found = self._state.definition
        if not found or found.signatures is None:
            return None
        view, op = self.release.view, _op_at(self.release, self.path)
        return [cast(Signature, OfOp(each, view, op)) for each in found.signatures]

    @strawberry.field(description="Roles that `signatures` says nothing about.")
    def unknown_roles(self) -> list[SignatureRole]:
        found = self._state.definition
        return [role for role in SignatureRole if not found or found.overloads(role) is None]

    @strawberry.field(description="Null means not known, and empty means none.")
    def targets(self) -> list[str] | None:
        found = self._state.definition
        return None if not found or found.targets is None else list(found.targets)

    @strawberry.field(description="Null means not known, and empty means none.")
    def attributes(self) -> JSON | None:
        found = self._state.definition
        return None if not found or found.attributes is None else JSON(found.attributes)


@strawberry.type
class Release:
    version: str
    view: strawberry.Private[View]
    stored: strawberry.Private[inventory.Release]
    siblings: strawberry.Private[Sequence[str]] = ()
    """The versions in the list that this came from, whose `ops` are read together."""

    @strawberry.field
    def released_at(self) -> datetime | None:
        return self.stored.released_at

    @strawberry.field(description="The highest lower version not published on a later day.")
    def previous(self) -> "Release | None":
        project = self.view.inventory.projects[self.stored.project]
        return optional_release(self.view, project, project.lineage.previous[self.version])

    @strawberry.field(description="False when only part of the release was seen, as from a diff.")
    def complete(self) -> bool:
        return self.stored.complete

    @strawberry.field
    def sources(self) -> list[Source]:
        return [source_node(snapshot) for snapshot in self.stored.snapshots]

    @strawberry.field(
        description="What its metadata requires, as written there: `torch==2.10.0`. "
        "Null means not known."
    )
    def requires(self) -> list[str] | None:
        return None if self.stored.requires is None else list(self.stored.requires)

    @strawberry.field(description="Its `Requires-Python`. Empty if it has none; null if unknown.")
    def requires_python(self) -> str | None:
        return self.stored.requires_python

    @strawberry.field(
        description="The releases of other projects that its makers pair it with. "
        "The catalog need not have them."
    )
    def goes_with(self) -> list[Pairing]:
        return [Pairing(project=p, version=v) for p, v in self.stored.goes_with.items()]

    @strawberry.field(
        description="The public ops that are deprecated in it. With `parameters`, also those of "
        "which only a parameter is."
    )
    def deprecated_ops(
        self, info: Info, parameters: bool = False, first: int = 100, after: str | None = None
    ) -> Connection[OpState]:
        chosen = OpFilter(deprecated=True, parameters=parameters)
        return self._page(info, "deprecatedOps", chosen, first, after)

    @strawberry.field(
        description="The ops present in this release, by path, internal ones too. "
        "Modules and constants are listed only when `kind` asks for them."
    )
    def ops(
        self,
        info: Info,
        prefix: str | None = None,
        kind: OpKind | None = None,
        target: str | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> Connection[OpState]:
        chosen = OpFilter(prefix, definition.OpKind(kind) if kind else None, target)
        return self._page(info, "ops", chosen, first, after)

    def _page(
        self, info: Info, field: str, chosen: OpFilter, first: int, after: str | None
    ) -> Connection[OpState]:
        begin = start(info, self.view, field, after)
        project = begin.view.inventory.project(self.stored.project)
        own, pages = project.release(self.version), info.context.pages
        if (own, begin, chosen, first) not in pages:
            together = {own, *filter(None, map(project.find, self.siblings))}
            for release, rows in begin.view.listings(together, chosen).items():
                wrap = partial(_state_nodes, release_node(begin.view, project, release.version))
                pages[release, begin, chosen, first] = connect(begin, rows, first, wrap)
        return cast(Connection[OpState], pages[own, begin, chosen, first])


def _op_at(release: Release, path: str) -> ops.Op:
    return ops.Op(release.view.inventory.projects[release.stored.project], path)


def _state_nodes(release: Release, rows: Sequence[OpRow]) -> list[OpState]:
    release.view.expect_states((release.stored, row.path) for row in rows)
    release.view.expect_timelines(_op_at(release, row.path) for row in rows)
    return [OpState(path=row.path, release=release) for row in rows]


def release_node(view: View, project: inventory.Project, version: str) -> Release:
    return Release(version=version, view=view, stored=project.releases[version])


def optional_release(view: View, project: inventory.Project, version: str | None) -> Release | None:
    return None if version is None else release_node(view, project, version)


def release_nodes(view: View, project: inventory.Project, versions: Iterable[str]) -> list[Release]:
    listed = list(versions)
    return [
        Release(version=each, view=view, stored=project.releases[each], siblings=listed)
        for each in listed
    ]
