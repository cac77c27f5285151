"""A release, and the state of an op in it."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property, partial
from typing import cast

import strawberry
from strawberry.scalars import JSON

from catalog.api.context import Info
from catalog.api.graph.events import Source, source_node
from catalog.api.graph.paging import Connection, connect, start
from catalog.api.graph.scalars import OpKind
from catalog.model.log import inventory
from catalog.model.ops import definition
from catalog.model.ops.definition import Claim
from catalog.model.ops.signature import ParameterKind, SignatureRole
from catalog.model.releases.presence import Presence, State
from catalog.query.listing import OpFilter
from catalog.query.view import View
from catalog.store.read.rows import OpRow


# The model's Parameter and Signature have these attributes, and are served as they are.
@strawberry.type
class Parameter:
    name: str
    kind: ParameterKind
    default: str | None = strawberry.field(
        description="Normalised source text. Null when there is no default."
    )
    type: str | None
    mutated: bool = strawberry.field(description="The op writes to this argument.")


@strawberry.type
class Signature:
    role: SignatureRole
    parameters: list[Parameter]
    returns: str | None
    text: str = strawberry.field(description="As a person writes it: `(input, dtype=None)`.")
    inherited_from: str | None = strawberry.field(
        description="For an instance or a subclass: the class that defines this signature."
    )
    documented: bool = strawberry.field(
        description="From a docstring or a stub: the code may take more than this says."
    )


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

    @strawberry.field
    def claim(self) -> Claim | None:
        found = self._state.definition
        return found.claim if found else None

    @strawberry.field(description="Null means not known, and empty means none.")
    def signatures(self) -> list[Signature] | None:
        found = self._state.definition
        return cast(list[Signature] | None, found and found.signatures)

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

    @strawberry.field(description="The ops present in this release, by path, internal ones too.")
    def ops(
        self,
        info: Info,
        prefix: str | None = None,
        kind: OpKind | None = None,
        target: str | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> Connection[OpState]:
        begin = start(info, self.view, "ops", after)
        project = begin.view.inventory.project(self.stored.project)
        chosen = OpFilter(prefix, definition.OpKind(kind) if kind else None, target)
        own, pages = project.release(self.version), info.context.pages
        if (own, begin, chosen, first) not in pages:
            together = {own, *filter(None, map(project.find, self.siblings))}
            for release, rows in begin.view.listings(together, chosen).items():
                wrap = partial(_state_nodes, release_node(begin.view, project, release.version))
                pages[release, begin, chosen, first] = connect(begin, rows, first, wrap)
        return cast(Connection[OpState], pages[own, begin, chosen, first])


def _state_nodes(release: Release, rows: Sequence[OpRow]) -> list[OpState]:
    release.view.expect_states((release.stored, row.path) for row in rows)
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
