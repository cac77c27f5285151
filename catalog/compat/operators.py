"""The overloads of an operator, and whether `torch.ops.NAMESPACE.name[.overload]` works."""

from collections.abc import Collection, Iterable
from functools import cache

from catalog.compat.calls import call_outcome
from catalog.compat.outcome import (
    AlreadyFailed,
    Missing,
    Outcome,
    SkipReason,
    Unknown,
    Works,
    is_mistyped,
)
from catalog.compat.reference import Reference
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.paths import short_name, without_overload
from catalog.model.ops.signature import Signature
from catalog.model.releases.presence import Presence, State
from catalog.query.lookups import ops_named
from catalog.query.view import View

_PACKET_LENGTH = 4


def overload_path(packet: str, overload: str | None) -> str:
    return packet if overload in (None, "default") else f"{packet}.{overload}"


class Operators:
    """Those of one project. A packet, such as `aten::add`, is all the overloads of one."""

    def __init__(self, view: View, project: Project) -> None:
        self.view, self.project = view, project
        self.overloads = cache(self._overloads)

    def _overloads(self, packet: str) -> list[str]:
        """Return the path of each overload that any release has."""
        projects = {self.project.name: self.project}
        named = ops_named(self.view, projects, short_name(packet), [OpKind.SCHEMA])
        paths = [op.path for op in named if without_overload(op.path) == packet]
        self.view.expect_states((r, path) for r in self.project.releases.values() for path in paths)
        return paths

    def defines(self, packet: str) -> bool:
        """Return whether the project defines the operator, and does not only implement it."""
        found = self._definitions([packet], self.project.releases.values())
        return any(each.claim is Claim.DEFINED for each in found)

    def schemas(self, packets: Iterable[str], releases: Collection[Release]) -> list[Signature]:
        return [s for each in self._definitions(packets, releases) for s in each.signatures or ()]

    def states(self, release: Release, packet: str, overload: str | None) -> dict[str, State]:
        """Return the state of one overload, or of each, by path."""
        paths = [] if overload else self.overloads(packet)
        return {p: self.view.state(release, p) for p in paths or [overload_path(packet, overload)]}

    def signatures(self, release: Release, packet: str, overload: str | None) -> list[Signature]:
        found = (each.definition for each in self.states(release, packet, overload).values())
        return [signature for each in found if each for signature in each.signatures or ()]

    def has(self, release: Release, packet: str, overload: str | None = None) -> bool | None:
        """Return whether the release has that overload, or any. None if it is not known."""
        found = {each.presence for each in self.states(release, packet, overload).values()}
        return Presence.PRESENT in found or (None if Presence.UNKNOWN in found else False)

    def before(self, release: Release) -> list[Release]:
        return [self.project.releases[e] for e in self.project.lineage.ancestors(release.version)]

    def outcome(self, ref: Reference, release: Release) -> Outcome:
        """Check a use. Operators are also registered in C++, so only a listed one is missing."""
        packet = ref.packet or ""
        overload, *beyond = ref.names[_PACKET_LENGTH:] or [None]
        if not self.overloads(packet):
            return Unknown(SkipReason.UNKNOWN)
        if self.has(release, packet) is False:
            return AlreadyFailed() if ref.held >= _PACKET_LENGTH else Missing(packet)
        path, there = overload_path(packet, overload), self.has(release, packet, overload)
        if (overload and path not in self.overloads(packet)) or (there and beyond):
            return Unknown(SkipReason.NOT_AN_OP)
        if there is None:
            return Unknown(SkipReason.UNKNOWN)
        if not there:
            return AlreadyFailed() if ref.held > _PACKET_LENGTH else Missing(path)
        states = self.states(release, packet, overload)
        if ref.arguments is None:
            return Works(states[path].definition if overload else None)
        # A generated `out` overload has no schema, but takes no call without its outputs.
        gives_outputs = any(each.startswith("out") for each in ref.arguments.call.keywords)
        outcomes = [
            call_outcome(ref, found)
            for path, state in states.items()
            if (found := state.definition)
            if found.signatures or gives_outputs or overload or not path.endswith("out")
        ]
        if any(state.presence is Presence.UNKNOWN for state in states.values()):
            outcomes.append(Unknown(SkipReason.UNKNOWN))
        # TorchScript adds overloads in C++ for numbers, lists and text.
        if not overload and any(ref.arguments.types[:1]) and any(map(is_mistyped, outcomes)):
            outcomes.append(Unknown(SkipReason.NO_SIGNATURE))
        # One overload that takes the call is enough, and so is one that may.
        return max(
            outcomes,
            key=lambda e: (isinstance(e, Works), isinstance(e, Unknown), is_mistyped(e)),
            default=Unknown(SkipReason.NO_SIGNATURE),
        )

    def _definitions(self, packets: Iterable[str], among: Collection[Release]) -> list[Definition]:
        paths = [path for packet in packets for path in self.overloads(packet)]
        return [d for e in among for path in paths if (d := self.view.state(e, path).definition)]
