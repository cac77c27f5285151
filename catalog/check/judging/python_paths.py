"""Judging a use of a Python path against one release."""

from abc import ABCMeta
from collections.abc import Iterator

from catalog.check import frameworks
from catalog.check.judging.calls import judge_call
from catalog.check.judging.outcome import AlreadyFailed, Missing, Outcome, Unchecked, Works
from catalog.check.meaning.uses import Access, SkipReason
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import CLASS_KINDS, Definition, OpKind
from catalog.model.ops.paths import module_key
from catalog.model.ops.signature import SignatureRole
from catalog.model.releases.presence import Presence
from catalog.query.view import View

_FROM_THE_METACLASS = frozenset(dir(ABCMeta))
_OF_EVERY_MODULE = frozenset({"__name__", "__file__", "__doc__", "__dict__", "__spec__"})


def paths_needed(access: Access) -> Iterator[str]:
    for length in range(max(access.owner, 1), len(access.names) + 1):
        path = ".".join(access.names[:length])
        yield from (path, module_key(path))


def judge_path(view: View, release: Release, access: Access) -> Outcome:
    length, found = _longest_present(view, release, access)
    rest = access.names[length:]
    if found and not rest:
        return judge_call(access, found) if access.arguments else Works(found)
    if found and rest == ("__init__",) and access.arguments and _has_own_init(view, release, found):
        return judge_call(access, found)
    only_named = found and found.kind is OpKind.MODULE and not (rest[1:] or access.arguments)
    if found and only_named and (rest[0] in found.names or rest[0] in _OF_EVERY_MODULE):
        return Works()
    if found and _is_not_an_op(found, rest[0]):
        return Unchecked(SkipReason.NOT_AN_OP)
    if found and rest[0] in frameworks.DEVICE_NAMES and access.names[0] == "torch":
        return Unchecked(SkipReason.NOT_AN_OP)
    for end in range(length + 1, len(access.names) + 1):
        path = ".".join(access.names[:end])
        states = [view.state(release, each) for each in (path, module_key(path))]
        if all(state.presence is Presence.ABSENT for state in states):
            if found is None and not view.state(release, module_key(access.names[0])).definition:
                # A source that lists ops without their modules says nothing of those.
                end, path = len(access.names), access.path
            if removal := states[0].removal:
                # It can still be imported and named. Only a call raises.
                called = access.arguments and end == len(access.names)
                return Missing(path, removal) if called else Works()
            return AlreadyFailed() if end <= access.held else Missing(path)
        if found:
            break
    return Unchecked(SkipReason.UNKNOWN)


def _longest_present(view: View, release: Release, access: Access) -> tuple[int, Definition | None]:
    for length in range(len(access.names), 0, -1):
        path = ".".join(access.names[:length])
        # Where a function has its module's name, only an import gets past it to the module.
        keys = (module_key(path), path) if length <= access.modules else (path, module_key(path))
        for key in keys:
            if definition := view.state(release, key).definition:
                return length, definition
    return 0, None


def _is_not_an_op(owner: Definition, name: str) -> bool:
    """A constant, a variable, or an attribute of what is neither a module nor a class."""
    if name in owner.names or (name.startswith("__") and name.endswith("__")):
        return True
    if owner.kind in CLASS_KINDS:
        return name in _FROM_THE_METACLASS
    return owner.kind is not OpKind.MODULE


def _has_own_init(view: View, release: Release, definition: Definition) -> bool:
    """Whether its INIT is that of an `__init__`, rather than of a `__new__`."""
    if definition.kind not in CLASS_KINDS:
        return False
    for signature in definition.overloads(SignatureRole.INIT) or ():
        source = signature.inherited_from
        owner = view.state(release, source).definition if source else definition
        return bool(owner and "__init__" in owner.names and "__new__" not in owner.names)
    return False
