"""When an op, or one of its parameters or targets, was there."""

import strawberry

from catalog.api.graph.releases import Release, optional_release, release_node, release_nodes
from catalog.model.log.inventory import Project
from catalog.model.releases import lifetime
from catalog.query.view import View


@strawberry.type
class Span:
    first_seen_in: Release
    last_absent_in: Release | None
    removed_in: list[Release] = strawberry.field(
        description="One for each line of releases that dropped it."
    )


@strawberry.type(description="When an op, or one of its parameters or targets, was there.")
class Lifetime:
    view: strawberry.Private[View]
    project: strawberry.Private[Project]
    found: strawberry.Private[lifetime.Lifetime]

    @strawberry.field
    def first_seen_in(self) -> Release:
        return release_node(self.view, self.project, self.found.first_seen_in)

    @strawberry.field(description="`firstSeenIn`, where an earlier release is known to lack it.")
    def added_in(self) -> Release | None:
        return optional_release(self.view, self.project, self.found.added_in)

    @strawberry.field(description="That earlier release: the addition happened after it.")
    def last_absent_in(self) -> Release | None:
        return optional_release(self.view, self.project, self.found.last_absent_in)

    @strawberry.field(description="The first release known to have dropped it, unless it is back.")
    def removed_in(self) -> Release | None:
        return optional_release(self.view, self.project, self.found.removed_in)

    @strawberry.field(description="Several when it came back, or came on parallel lines.")
    def spans(self) -> list[Span]:
        return [
            Span(
                first_seen_in=release_node(self.view, self.project, span.first_seen_in),
                last_absent_in=optional_release(self.view, self.project, span.last_absent_in),
                removed_in=release_nodes(self.view, self.project, span.removed_in),
            )
            for span in self.found.spans
        ]

    @strawberry.field
    def releases(self) -> list[Release]:
        return release_nodes(self.view, self.project, self.found.releases)

    @strawberry.field(description="Releases of which it is not known.")
    def unknown_in(self) -> list[Release]:
        return release_nodes(self.view, self.project, self.found.unknown_in)

    @strawberry.field(
        description="False when a release that was not read, or is unknown, lies at one of its "
        "bounds."
    )
    def exact(self) -> bool:
        return self.found.exact

    @strawberry.field(
        description="Selects `releases`, and no other recorded release: `>=2.7.1`. Its bounds are "
        "among `releases`, and it leaves out the unread ones beside a release that lacks it. "
        "Null outside PEP 440."
    )
    def specifier(self) -> str | None:
        return self.found.specifier
