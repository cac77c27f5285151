"""The signatures that callers see: a function's, and a class's INIT and CALL."""

import builtins
from collections.abc import Sequence
from typing import NamedTuple

from catalog.model.ops.signature import Signature, SignatureRole
from ingest.readers.python.linking import functions, primitives, records
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.profiles import Profile
from ingest.readers.python.linking.values import Binding, Class, Function, final


class Role(NamedTuple):
    signatures: tuple[Signature, ...] | None
    """None when they are not known."""
    owner: Class | None = None
    method: str | None = None


_UNKNOWN = Role(None)


def signatures_of(
    function: Function, profile: Profile, *, in_class: bool
) -> tuple[Signature, ...] | None:
    found = function.signatures
    if found and in_class and function.binding is not Binding.STATIC:
        found = tuple(map(functions.without_self, found))
    documented = function.summary.docstring.signatures
    if (
        documented
        and profile.documented_signatures
        and (not found or functions.passes_through(found[0].parameters))
    ):
        found = documented
    if found and (found is documented or function.module.is_stub):
        found = tuple(each.changed(documented=True) for each in found)
    return functions.in_order(found) if found and len(found) > 1 else found


def builtin_class(ancestor: str) -> type | None:
    module, _, name = ancestor.partition(".")
    if ancestor in records.NAMED_TUPLES:
        return tuple
    found = getattr(builtins, name, None) if module == "builtins" else None
    return found if isinstance(found, type) else None


def init_role(order: Sequence[Ancestor], profile: Profile) -> Role:
    for index, cls in enumerate(order):
        if not isinstance(cls, Class):
            return _UNKNOWN
        if "__init__" in cls.names:
            role = _method_role(cls, "__init__", profile)
            if not (_passes_through(role) and "__new__" in cls.names):
                return role
        if generated := records.generated_init(order[index:]):
            has_unread_fields = any(
                isinstance(each, str) and not builtin_class(each) for each in order[index:]
            )
            return _UNKNOWN if has_unread_fields else Role((generated,), cls)
        if "__new__" in cls.names:
            role = _method_role(cls, "__new__", profile)
            later_init = any(isinstance(each, Class) and "__init__" in each.names for each in order)
            takes_anything = role.signatures and any(
                each.variadic for each in role.signatures[0].parameters
            )
            if not (later_init and takes_anything) or "__init__" in cls.names:
                return role
        if cls.summary.fields and (cls.summary.decorators or cls.summary.metaclasses):
            return _UNKNOWN  # something like a dataclass
    if any(isinstance(each, Class) and (each.module.is_stub or each.open) for each in order):
        return _UNKNOWN
    return Role((Signature(SignatureRole.INIT, ()),))


def call_role(order: Sequence[Ancestor], profile: Profile) -> Role:
    for cls in order:
        if not isinstance(cls, Class):
            if builtin_class(cls) in (None, type):
                return _UNKNOWN
            continue
        direct = _method_role(cls, "__call__", profile) if "__call__" in cls.names else None
        if direct and not _passes_through(direct):
            return direct
        for name in ("construct", "forward"):
            method = final(cls.names.get(name))
            if isinstance(method, Function) and method.binding is Binding.METHOD:
                return _method_role(cls, name, profile)
        if direct:
            return direct
    return Role(())


def primitive_call_role(order: Sequence[Ancestor], profile: Profile) -> Role:
    classes = [each for each in order if isinstance(each, Class)]
    caller = next((each for each in classes if "__call__" in each.names), None)
    if caller and (caller is order[0] or not primitives.is_root(caller)):
        role = _method_role(caller, "__call__", profile)
    elif declared := primitives.declared_call(classes):
        role = Role((declared[1],), declared[0])
    else:
        return _UNKNOWN
    marked = role.signatures and tuple(
        primitives.with_mutation(each, classes) for each in role.signatures
    )
    return role._replace(signatures=marked)


def _passes_through(role: Role) -> bool:
    return any(functions.passes_through(each.parameters) for each in role.signatures or ())


def _method_role(cls: Class, name: str, profile: Profile) -> Role:
    method = final(cls.names[name])
    if not isinstance(method, Function) or method.binding is Binding.PROPERTY:
        return Role(None, cls, name)
    return Role(signatures_of(method, profile, in_class=True), cls, name)
