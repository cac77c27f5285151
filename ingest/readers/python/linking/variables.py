"""Keeping track of variables: where each is defined, and the literal that it stands for."""

import re

from catalog.model.ops.signature import Parameter, Signature
from catalog.model.ops.spelling import is_named_constant
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    Class,
    Module,
    Namespace,
    Pending,
    Variable,
    attribute,
    settled,
)
from ingest.readers.python.summary import Assign, Call, DottedName

_MAX_HOPS = 50
_INCIDENTAL = re.compile(r"get_?\w*logger|TypeVar(Tuple)?|ParamSpec", re.IGNORECASE)


def assigned(name: str, statement: Assign, scope: Scope) -> Variable | None:
    """What the statement is about to make of `name`."""
    owner = scope.namespace
    if not isinstance(owner, Module | Class):
        return None
    variable = Variable(scope.module, owner, name, None, statement.annotation)
    if scope.in_stub:
        # A stub's aliases and type variables do not exist, and its values are not the real ones.
        is_alias = statement.annotation in ("TypeAlias", "typing.TypeAlias", None)
        return None if is_alias and owner is scope.module else variable
    match statement.value:
        case DottedName() as source if not statement.literal:
            variable.literal = literal_named(source, scope)
        case Call(DottedName(first, rest)):
            variable.incidental = _INCIDENTAL.fullmatch((first, *rest)[-1]) is not None
        case _:
            variable.literal = statement.literal
    if not (scope.conditional and name in scope.names):
        return variable
    earlier = owner.variables.get(name)
    is_same = earlier is None or earlier.literal == variable.literal
    return earlier.unsettled(owner) if earlier and not is_same else earlier


def variable_at(owner: Namespace, name: str) -> Variable | None:
    """Also through an import that a cycle left pending."""
    for _ in range(_MAX_HOPS):
        value = owner.names.get(name)
        if name in owner.variables or not isinstance(value, Pending):
            break
        source = settled(value.owner)
        if not isinstance(source, Namespace):
            break
        owner, name = source, value.name
    return owner.variables.get(name)


def literal_named(name: DottedName, scope: Scope) -> str | None:
    if not name.attributes:
        variable = variable_at(scope.holder_of(name.name), name.name)
        return variable.constant if variable else None
    owner = scope.look_up(name.name)
    for each in name.attributes[:-1]:
        owner = settled(attribute(owner, each))
    # A base such as `Enum` makes something else of a class's literals.
    if isinstance(owner, Module) or (isinstance(owner, Class) and not owner.bases):
        variable = variable_at(owner, name.attributes[-1])
        return variable.constant if variable else None
    return None


def with_default_values(signature: Signature, scope: Scope) -> Signature:
    if not any(each.default and is_named_constant(each.default) for each in signature.parameters):
        return signature
    return signature.changed(
        parameters=tuple(_valued(each, scope) for each in signature.parameters)
    )


def _valued(parameter: Parameter, scope: Scope) -> Parameter:
    if not (parameter.default and is_named_constant(parameter.default)):
        return parameter
    first, *rest = parameter.default.split(".")
    literal = literal_named(DottedName(first, tuple(rest)), scope)
    return parameter.changed(default_value=literal) if literal else parameter
