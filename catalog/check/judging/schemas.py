"""Judging `torch.ops.NAMESPACE.name[.overload]` against one release."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from catalog.check.frameworks import DISPATCHER
from catalog.check.judging.calls import judge_call
from catalog.check.judging.outcome import (
    AlreadyFailed,
    Missing,
    Outcome,
    Refused,
    Unchecked,
    Works,
    WrongType,
)
from catalog.check.meaning.uses import Access, SkipReason
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.definition import Claim, OpKind
from catalog.model.ops.paths import schema_path, without_overload
from catalog.model.releases.presence import Presence
from catalog.query.listing import OpFilter
from catalog.query.view import View

_PACKET_LENGTH = len(DISPATCHER) + 2

Packets = Mapping[str, Sequence[str]]
"""By `aten::add`, the path of each overload that any release has."""


def packet_of(access: Access) -> str | None:
    if access.names[:2] != DISPATCHER or len(access.names) < _PACKET_LENGTH:
        return None
    return schema_path(*access.names[2:_PACKET_LENGTH])


def list_packets(view: View, project: Project) -> Packets:
    listings = view.listings(project.releases.values(), OpFilter(kind=OpKind.SCHEMA))
    packets = defaultdict(list)
    for path in sorted({row.path for rows in listings.values() for row in rows}):
        packets[without_overload(path)].append(path)
    return dict(packets)


def defines(view: View, project: Project, overloads: Sequence[str]) -> bool:
    """Rather than only implementing another project's operator."""
    places = [(release, path) for release in project.releases.values() for path in overloads]
    view.expect_states(places)
    definitions = (view.state(*place).definition for place in places)
    return any(each and each.claim is Claim.DEFINED for each in definitions)


def judge_schema(view: View, release: Release, access: Access, packets: Packets) -> Outcome:
    """Operators are also registered in C++, so only one that some release lists can be missing."""
    packet = packet_of(access) or ""
    states = {path: view.state(release, path) for path in packets[packet]}
    if all(state.presence is Presence.ABSENT for state in states.values()):
        return AlreadyFailed() if access.held >= _PACKET_LENGTH else Missing(packet)
    overload, *beyond = access.names[_PACKET_LENGTH:] or [None]
    if overload:
        path = packet if overload == "default" else f"{packet}.{overload}"
        if path not in states:
            return Unchecked(SkipReason.NOT_AN_OP)
        if states[path].presence is Presence.ABSENT:
            return AlreadyFailed() if access.held > _PACKET_LENGTH else Missing(path)
        states = {path: states[path]}
    present = {path: state.definition for path, state in states.items() if state.definition}
    if not present:
        return Unchecked(SkipReason.UNKNOWN)
    if beyond:
        return Unchecked(SkipReason.NOT_AN_OP)
    if access.arguments is None:
        return Works(next(iter(present.values())) if overload else None)
    # A generated `out` overload has no schema, but takes no call without its outputs.
    gives_outputs = any(each.startswith("out") for each in access.arguments.call.keywords)
    outcomes = [
        judge_call(access, definition)
        for path, definition in present.items()
        if definition.signatures or gives_outputs or overload or not path.endswith("out")
    ]
    if any(state.presence is Presence.UNKNOWN for state in states.values()):
        outcomes.append(Unchecked(SkipReason.UNKNOWN))
    # TorchScript adds overloads in C++ for numbers, lists and text.
    if not overload and any(access.arguments.types[:1]) and any(map(_is_mistyped, outcomes)):
        outcomes.append(Unchecked(SkipReason.NO_SIGNATURE))
    # One overload that takes the call is enough, and so is one that may.
    return min(
        outcomes,
        key=lambda each: (
            not isinstance(each, Works),
            not isinstance(each, Unchecked),
            not _is_mistyped(each),
        ),
        default=Unchecked(SkipReason.NO_SIGNATURE),
    )


def _is_mistyped(outcome: Outcome) -> bool:
    return isinstance(outcome, Refused) and isinstance(outcome.refusal, WrongType)
