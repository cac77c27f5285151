"""Whether a use of a Python path works, going by one release alone."""

from abc import ABCMeta
from collections.abc import Iterator

from catalog.compat.calls import call_outcome
from catalog.compat.outcome import AlreadyFailed, Missing, Outcome, SkipReason, Unknown, Works
from catalog.compat.reference import Reference
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import CLASS_KINDS, Definition, OpKind
from catalog.model.ops.paths import module_key
from catalog.model.ops.signature import SignatureRole
from catalog.model.releases.presence import Presence
from catalog.query.view import View

_FROM_THE_METACLASS = frozenset(dir(ABCMeta))
_OF_EVERY_MODULE = frozenset({"__name__", "__file__", "__doc__", "__dict__", "__spec__"})


def paths_needed(ref: Reference) -> Iterator[str]:
    for length in range(max(ref.owner, 1), len(ref.names) + 1):
        path = ".".join(ref.names[:length])
        yield from (path, module_key(path))


def path_outcome(view: View, release: Release, ref: Reference) -> Outcome:
    length, found = _longest_present(view, release, ref)
    rest = ref.names[length:]
    if found and not rest:
        return call_outcome(ref, found) if ref.arguments else Works(found)
    if found and rest == ("__init__",) and ref.arguments and _has_own_init(view, release, found):
        return call_outcome(ref, found)
    only_named = found and found.kind is OpKind.MODULE and not (rest[1:] or ref.arguments)
    if found and only_named and (rest[0] in found.names or rest[0] in _OF_EVERY_MODULE):
        return Works()
    if found and (_is_not_an_op(found, rest[0]) or rest[0] in ref.framework.plugin_attributes):
        return Unknown(SkipReason.NOT_AN_OP)
    for end in range(length + 1, len(ref.names) + 1):
        path = ".".join(ref.names[:end])
        states = [view.state(release, each) for each in (path, module_key(path))]
        if all(state.presence is Presence.ABSENT for state in states):
            if found is None and not view.state(release, module_key(ref.names[0])).definition:
                # A source that lists ops without their modules says nothing of those.
                end, path = len(ref.names), ref.path
            if (removal := states[0].removal) and not removal.refused:
                # It can still be imported and named. Only a call raises.
                called = ref.arguments and end == len(ref.names)
                return Missing(path, removal) if called else Works()
            return AlreadyFailed() if end <= ref.held else Missing(path, removal)
        if found:
            break
    return Unknown(SkipReason.UNKNOWN)


def _longest_present(view: View, release: Release, ref: Reference) -> tuple[int, Definition | None]:
    for length in range(len(ref.names), 0, -1):
        path = ".".join(ref.names[:length])
        # Where a function has its module's name, only an import gets past it to the module.
        keys = (module_key(path), path) if length <= ref.modules else (path, module_key(path))
        for key in keys:
            if definition := view.state(release, key).definition:
                return length, definition
    return 0, None


def _is_not_an_op(owner: Definition, name: str) -> bool:
    """Return whether it is a variable, or an attribute of neither a module nor a class."""
    if name in owner.names or (name.startswith("__") and name.endswith("__")):
        return True
    if owner.kind in CLASS_KINDS:
        return name in _FROM_THE_METACLASS
    return owner.kind is not OpKind.MODULE


def _has_own_init(view: View, release: Release, definition: Definition) -> bool:
    """Return whether its INIT is that of an `__init__`, rather than of a `__new__`."""
    if definition.kind not in CLASS_KINDS:
        return False
    for signature in definition.overloads(SignatureRole.INIT) or ():
        source = signature.inherited_from
        owner = view.state(release, source).definition if source else definition
        return bool(owner and "__init__" in owner.names and "__new__" not in owner.names)
    return False
