"""Holding two states against each other only in what both their sources looked for.

So a better reader, or a source of another kind, never shows up as a change in the framework.
"""

from collections.abc import Mapping

from catalog.frameworks.cann import is_level_zero
from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.paths import parts
from catalog.model.releases.coverage import Fact
from catalog.model.releases.presence import UNKNOWN, Presence, State

_FACT_OF_KIND = {
    OpKind.CONSTANT: Fact.CONSTANTS,
    OpKind.KERNEL: Fact.KERNELS,
    OpKind.C_API: Fact.C_APIS,
}
BUILT_KINDS = frozenset({OpKind.KERNEL, OpKind.C_API})
"""What a build makes for chips of its own choosing."""


def comparable(old: State, new: State) -> tuple[State, State]:
    """Both, less what only one of their sources could have shown."""
    if _has_build_list(old) != _has_build_list(new):
        old, new = _as_if_unlisted(old), _as_if_unlisted(new)
    uneven = old.unsought ^ new.unsought
    if not uneven:
        return old, new
    if _fact_behind(old) in uneven or _fact_behind(new) in uneven:
        return UNKNOWN, UNKNOWN
    if Fact.UNBUILT in uneven and (_is_built_kind(old) or _is_built_kind(new)):
        before, after = old.definition, new.definition
        if before is None or after is None:
            return UNKNOWN, UNKNOWN
        old = old._replace(definition=_as_built(before, after))
        new = new._replace(definition=_as_built(after, before))
    if Fact.DERIVED_SIGNATURES in uneven:
        old, new = _less_derived(old, new), _less_derived(new, old)
    if Fact.INDIRECT_DEPRECATIONS in uneven:
        if _may_only_raise(old, new.removal) or _may_only_raise(new, old.removal):
            return UNKNOWN, UNKNOWN
        old, new = _less_indirect(old, new), _less_indirect(new, old)
    return _without(old, uneven), _without(new, uneven)


def evened(states: Mapping[str, State]) -> dict[str, State]:
    """One path's states, less those that come of a source's not looking for what it is."""
    shown = {(fact, s.unsought) for s in states.values() if (fact := _fact_behind(s))}
    shown |= {(Fact.UNBUILT, s.unsought) for s in states.values() if _is_built_kind(s)}
    in_sources = any(Fact.UNBUILT not in s.unsought and _is_built_kind(s) for s in states.values())
    removals = {s.removal for s in states.values() if s.removal}
    listed = any(map(_has_build_list, states.values()))

    def blind(state: State) -> bool:
        return any(
            fact in state.unsought ^ unsought
            and (state.presence is Presence.ABSENT) != (fact is Fact.TOMBSTONES)
            for fact, unsought in shown
        )

    def even(state: State) -> State:
        if not state.removal and blind(state):
            return UNKNOWN
        if any(_may_only_raise(state, each) for each in removals):
            return UNKNOWN
        if listed:
            state = _as_if_unlisted(state)
        found = state.definition
        if in_sources and Fact.UNBUILT in state.unsought and found and found.dtypes:
            # Beside sources, which name more chips, a build does not rule the others out.
            return state._replace(definition=found.changed(unsupported=()))
        return state

    return {version: even(state) for version, state in states.items()}


def _has_build_list(state: State) -> bool:
    return state.definition is not None and state.definition.only_built is not None


def _as_if_unlisted(state: State) -> State:
    """Without its build list, a kernel's definition does not rule out a chip."""
    found = state.definition
    if found is None or found.kind is not OpKind.KERNEL or found.claim is Claim.LISTED:
        return state
    if found.only_built is not None or found.unsupported is not None:
        return state
    return state._replace(definition=found.changed(unsupported=()))


def _is_built_kind(state: State) -> bool:
    return state.definition is not None and state.definition.kind in BUILT_KINDS


def _as_built(found: Definition, other: Definition) -> Definition:
    """On the chips that both have, and less a prototype that is only the docs' word."""
    if found.targets is not None:
        dtypes = {
            chip: each for chip, each in (found.dtypes or {}).items() if other.has_target(chip)
        }
        found = found.changed(
            targets=tuple(filter(other.has_target, found.targets)),
            dtypes=dtypes or None,
            only_built=None,
            unsupported=None,
        )
    if any(signature.documented for signature in found.signatures or ()):
        found = found.changed(signatures=None)
    return found


def _less_derived(state: State, other: State) -> State:
    """Without the roles that `other` has a derived signature for, which an older reader misread."""
    found, theirs = state.definition, other.definition and other.definition.signatures
    roles = {each.role for each in theirs or () if each.derived_from}
    if found is None or found.signatures is None or not roles:
        return state
    kept = tuple(each for each in found.signatures if each.role not in roles)
    unknown = tuple(sorted(roles.union(found.unknown_roles)))
    return state._replace(definition=found.changed(signatures=kept, unknown_roles=unknown))


def _may_only_raise(state: State, removal: Deprecation | None) -> bool:
    """Its reader would have missed this removal, and found no other notice on the function."""
    found = state.definition
    if not (found and removal and removal.indirect):
        return False
    has_own_notice = found.deprecation and found.deprecation.message != removal.message
    return Fact.INDIRECT_DEPRECATIONS in state.unsought and not has_own_notice


def _less_indirect(state: State, other: State) -> State:
    """Without the deprecations that the reader of `other` would not have agreed with."""
    found, theirs = state.definition, other.definition
    if found is None or theirs is None:
        return state

    def is_disputed(notice: Deprecation | None) -> bool:
        if notice and Fact.INDIRECT_DEPRECATIONS in state.unsought:
            return "be deprecated" in (notice.message or "")
        return notice is not None and notice.indirect

    signatures = found.signatures and tuple(
        each.changed(
            parameters=tuple(
                one.changed(deprecation=None) if is_disputed(one.deprecation) else one
                for one in each.parameters
            )
        )
        for each in found.signatures
    )
    if is_disputed(found.deprecation) and not theirs.deprecated:
        found = found.changed(deprecated=False, deprecation=None)
    return state._replace(definition=found.changed(signatures=signatures))


def _fact_behind(state: State) -> Fact | None:
    """What a reader has to look for in order to find this state."""
    found = state.definition
    if state.dynamic or (found and found.dynamic and found.kind is not OpKind.MODULE):
        return Fact.DYNAMIC_NAMES
    if found is None:
        return Fact.TOMBSTONES if state.removal else None
    if found.on_instances:
        return Fact.INSTANCE_ATTRIBUTES
    if found.kind in _FACT_OF_KIND:
        return _FACT_OF_KIND[found.kind]
    if is_level_zero(found.defined_at):
        return Fact.UNBUILT
    if found.kind is OpKind.NAME and found.claim is Claim.DEFINED:
        return Fact.CONSTANTS
    if found.kind is OpKind.PROPERTY and not _in_python(found):
        return Fact.CONSTANTS
    if found.kind is OpKind.SCHEMA and (_in_python(found) or found.targets is not None):
        return Fact.REGISTRATIONS
    return (
        Fact.REGISTRATIONS if _is_patched_in(state.stored_at or found.defined_at, found) else None
    )


def _is_patched_in(path: str, found: Definition) -> bool:
    """The path lies in another namespace than the definition, or than its file."""
    namespace = parts(path)[0]
    folders = (found.file or "").split("/")[:-1] if _in_python(found) else []
    return namespace != parts(found.defined_at)[0] or bool(folders and namespace not in folders)


def _in_python(definition: Definition) -> bool:
    return (definition.file or "").endswith(".py")


def _without(state: State, facts: frozenset[Fact]) -> State:
    found = state.definition
    if found is None:
        return state
    if Fact.DEPRECATIONS in facts:
        signatures = found.signatures and tuple(
            each.changed(parameters=tuple(p.changed(deprecation=None) for p in each.parameters))
            for each in found.signatures
        )
        found = found.changed(deprecated=None, deprecation=None, signatures=signatures)
    if Fact.ABSTRACT_METHODS in facts and found.abstract:
        found = found.changed(abstract=False)
    if Fact.REGISTRATIONS in facts:
        found = _as_both_read_it(found)
    return state._replace(definition=found)


def _as_both_read_it(found: Definition) -> Definition:
    """An older reader took a docstring for a schema's binding, and a placeholder for its class."""
    if found.kind is OpKind.SCHEMA:
        return found.changed(attributes=None)
    is_binding = _in_python(found) and any(each.declared for each in found.signatures or ())
    if is_binding or found.is_bare_class:
        return found.changed(signatures=None)
    may_be_placeholder = any(parts(base)[-1].startswith("_") for base in found.bases or ())
    return found.changed(bases=None) if may_be_placeholder else found
