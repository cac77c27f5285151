"""One release's state from several sources."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from msgspec.structs import astuple

from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.signature import Signature, SignatureRole
from catalog.model.releases.coverage import Fact
from catalog.model.releases.presence import UNKNOWN, Presence, State

LISTED_TARGETS = "compute_units"
"""The attribute that holds a list's targets, where a definition states targets of its own."""


class SourceState(NamedTuple):
    state: State
    one_of_several: bool
    """A whole wheel beside other builds, or a whole part beside other parts."""


def merge(sources: Sequence[SourceState]) -> State:
    """Present if any source has it. Earlier sources win; later ones fill in what is unknown."""
    states = sorted((each.state for each in sources), key=_authority)
    if removed := next((state for state in states if state.removal), None):
        # To a reader that did not look into it, a function that only raises is there.
        states = [removed, *(each for each in states if Fact.TOMBSTONES not in each.unsought)]
    if present := [state for state in states if state.definition]:
        definitions = [state.definition for state in present if state.definition]
        return present[0]._replace(definition=reduce(_completed, definitions))
    # A wheel or a part that could not tell may have what another lacks.
    if any(each.one_of_several and each.state.presence is Presence.UNKNOWN for each in sources):
        states = [each.state for each in sources if not each.one_of_several]
    return next((state for state in states if state.presence is Presence.ABSENT), UNKNOWN)


def _authority(state: State) -> tuple[bool, int]:
    """What defines an op comes before what lists it, and a closer look before an older one."""
    return bool(state.definition and state.definition.claim is Claim.LISTED), len(state.unsought)


def _completed(first: Definition, second: Definition) -> Definition:
    if first.kind is OpKind.NAME:
        first = first.changed(kind=second.kind)
    if second.claim is Claim.LISTED and first.claim is not Claim.LISTED:
        settings = {**(second.attributes or {}), LISTED_TARGETS: list(second.targets or ())}
        return first.changed(attributes=settings | (first.attributes or {}))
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
    if first.dtypes and second.dtypes:
        # Two parts may each build a kernel for chips of their own.
        targets = tuple(sorted({*(first.targets or ()), *(second.targets or ())}))
        first = first.changed(dtypes=second.dtypes | first.dtypes, targets=targets)
    fields = zip(astuple(first), astuple(second), strict=True)
    return Definition(*(theirs if ours is None else ours for ours, theirs in fields))
