"""The signatures that callers see: a function's, and a class's INIT and CALL."""

from collections.abc import Sequence
from typing import NamedTuple

from catalog.model.ops.signature import Derivation, ParameterKind, Signature
from ingest.readers.python.linking import functions
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.values import Binding, Class, Function, final
from ingest.readers.python.prose.signatures import documented_signatures
from ingest.readers.python.standard_library import is_builtin_class
from ingest.readers.python.wrapping.decorators import Decorators


class Role(NamedTuple):
    signatures: tuple[Signature, ...] | None
    """None when they are not known."""
    owner: Class | None = None
    method: str | None = None


UNKNOWN_ROLE = Role(None)


def signatures_of(
    function: Function, trusts_prose: bool, *, in_class: bool
) -> tuple[Signature, ...] | None:
    """With `trusts_prose`, a docstring speaks for a function that takes anything."""
    found = function.signatures
    if found and function.is_declared:
        found = tuple(map(_as_a_stub_means_it, found))
    if found and in_class and function.binding is not Binding.STATIC:
        found = tuple(map(functions.without_self, found))
    is_vague = trusts_prose and (not found or functions.passes_through(found[0].parameters))
    prose = function.summary.docstring
    if is_vague and (documented := documented_signatures(prose)):
        found = tuple(each.changed(documented=True) for each in documented)
    elif found and function.is_declared:
        found = tuple(each.changed(documented=True, declared=True) for each in found)
    return functions.in_order(found) if found and len(found) > 1 else found


def _as_a_stub_means_it(signature: Signature) -> Signature:
    """`__x` is the older spelling of a positional-only `x`, as are all the parameters before it."""
    parameters = list(signature.parameters)
    names = {each.name for each in parameters}
    marked = [
        index
        for index, each in enumerate(parameters)
        if each.positional and each.name.startswith("__") and not each.name.endswith("__")
    ]
    if not marked:
        return signature
    for index, each in enumerate(parameters[: marked[-1] + 1]):
        name = each.name[2:] if index in marked and each.name[2:] not in names else each.name
        parameters[index] = each.changed(name=name, kind=ParameterKind.POSITIONAL_ONLY)
    return signature.changed(parameters=tuple(parameters), derived_from=Derivation.STUB)


def call_role(order: Sequence[Ancestor], call_methods: Sequence[str], trusts_prose: bool) -> Role:
    for cls in order:
        if not isinstance(cls, Class):
            if cls == "builtins.type" or not is_builtin_class(cls):
                return UNKNOWN_ROLE
            continue
        direct = method_role(cls, "__call__", trusts_prose) if "__call__" in cls.names else None
        if direct and not passes_through(direct):
            return direct
        for name in call_methods:
            method = final(cls.names.get(name))
            if isinstance(method, Function) and method.binding is Binding.METHOD:
                return method_role(cls, name, trusts_prose)
        if direct:
            return direct
    return Role(())


def passes_through(role: Role) -> bool:
    return any(functions.passes_through(each.parameters) for each in role.signatures or ())


def method_role(cls: Class, name: str, trusts_prose: bool) -> Role:
    method = final(cls.names[name])
    if not isinstance(method, Function) or method.binding is Binding.PROPERTY:
        return Role(None, cls, name)
    return Role(signatures_of(method, trusts_prose, in_class=True), cls, name)


def decorated(role: Role, decorators: Decorators) -> Role:
    """The role as callers see it through the decorators of its method."""
    method = final(role.owner.names.get(role.method or "")) if role.owner else None
    if not (role.signatures and isinstance(method, Function)):
        return role
    return role._replace(signatures=decorators.seen(role.signatures, method, in_class=True))
