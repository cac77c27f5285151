"""One release's state from several sources."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from msgspec.structs import astuple

from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.signature import Signature, SignatureRole
from catalog.model.releases.comparable import BUILT_KINDS
from catalog.model.releases.coverage import Fact
from catalog.model.releases.presence import UNKNOWN, Presence, State

LISTED_TARGETS = "compute_units"
"""The attribute that holds a list's targets, where a definition states targets of its own."""
_OF_KERNELS = frozenset({Fact.KERNELS, Fact.C_APIS, Fact.UNBUILT})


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
        return _first_of(present)._replace(definition=reduce(_completed, definitions))
    # A wheel or a part that could not tell may have what another lacks.
    if any(each.one_of_several and each.state.presence is Presence.UNKNOWN for each in sources):
        states = [each.state for each in sources if not each.one_of_several]
    absent = [state for state in states if state.presence is Presence.ABSENT]
    return _first_of(absent) if absent else UNKNOWN


def beside_unread_parts(state: State) -> State:
    """They may hold what this state lacks: the op itself, or a kernel's further chips."""
    found = state.definition
    if found and found.kind is OpKind.KERNEL and found.claim is not Claim.LISTED:
        return state._replace(definition=found.changed(unsupported=found.unsupported or ()))
    return state if state.stored_at else UNKNOWN


def _first_of(states: Sequence[State]) -> State:
    """Of states that agree. What any of their sources sought of kernels has been sought."""
    sought = {fact for state in states for fact in _OF_KERNELS - state.unsought}
    return states[0]._replace(unsought=states[0].unsought - sought)


def _authority(state: State) -> tuple[bool, int, str]:
    """What defines an op comes before what lists it, and a closer look before an older one."""
    found = state.definition
    listed = bool(found and found.claim is Claim.LISTED)
    if found and found.kind in BUILT_KINDS:
        # What was built, then a header, then the docs. Between parts, not the order of ingestion.
        documented = any(signature.documented for signature in found.signatures or ())
        return listed, documented - (Fact.UNBUILT in state.unsought), found.file or ""
    return listed, len(state.unsought - _OF_KERNELS), ""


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
    if first.kind is OpKind.KERNEL and first.claim is not Claim.LISTED and first.targets:
        # Two parts or builds may each have a kernel for chips of their own.
        more = [chip for chip in second.targets or () if not first.has_target(chip)]
        dtypes = {
            chip: each for chip, each in (second.dtypes or {}).items() if not first.dtypes_on(chip)
        }
        first = first.changed(
            dtypes=dtypes | (first.dtypes or {}) or None,
            targets=tuple(sorted([*first.targets, *more])),
            only_built=_only_built(first, second),
        )
    fields = zip(astuple(first), astuple(second), strict=True)
    return Definition(*(theirs if ours is None else ours for ours, theirs in fields))


def _only_built(*kernels: Definition) -> tuple[str, ...] | None:
    """Return the chips that some build list names, and that neither definition does."""
    if all(each.only_built is None for each in kernels):
        return None
    built = {chip for each in kernels for chip in each.only_built or ()}
    defined = {
        c for each in kernels for c in each.targets or () if c not in (each.only_built or ())
    }
    return tuple(sorted(built - defined))
