"""One release's state from several sources."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from msgspec.structs import astuple

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.signature import Signature, SignatureRole
from catalog.model.releases.presence import ABSENT, UNKNOWN, Presence, State


class SourceState(NamedTuple):
    state: State
    build: str | None
    complete: bool


def merge(sources: Sequence[SourceState]) -> State:
    """Present if any source has it. Earlier sources win; later ones fill in what is unknown."""
    present = [each.state for each in sources if each.state.definition]
    if present:
        definitions = [state.definition for state in present if state.definition]
        return present[0]._replace(definition=reduce(_completed, definitions))
    absent = [each for each in sources if each.state.presence is Presence.ABSENT]
    # A whole wheel that could not tell may have what another wheel lacks.
    doubted = any(each.build and each.complete and each.state == UNKNOWN for each in sources)
    return ABSENT if any(not (doubted and each.build) for each in absent) else UNKNOWN


def _completed(first: Definition, second: Definition) -> Definition:
    if first.kind is OpKind.NAME:
        first = first.changed(kind=second.kind)
    signatures: tuple[Signature, ...] = ()
    unknown_roles: tuple[SignatureRole, ...] = ()
    for role in SignatureRole:
        overloads = first.overloads(role)
        if overloads is None:
            overloads = second.overloads(role)
        signatures += overloads or ()
        unknown_roles += (role,) if overloads is None else ()
    if len(unknown_roles) < len(SignatureRole):
        first = first.changed(signatures=signatures, unknown_roles=unknown_roles)
    fields = zip(astuple(first), astuple(second), strict=True)
    return Definition(*(theirs if ours is None else ours for ours, theirs in fields))
