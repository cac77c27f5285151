"""MindSpore's primitives: their inputs and attributes."""

from collections.abc import Sequence
from typing import Any

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from ingest.readers.frameworks.mindspore.primitive_facts import PrimitiveFacts, PrimitiveInput
from ingest.readers.python.describing.roles import UNKNOWN_ROLE, Role, method_role
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.values import Class

_NO_FACTS = PrimitiveFacts()
_ROOTS = frozenset({"Primitive", "PrimitiveWithInfer", "PrimitiveWithCheck"})


def _is_root(ancestor: Ancestor) -> bool:
    if isinstance(ancestor, Class):
        return ancestor.summary.name in _ROOTS and ancestor.module.name.endswith("ops.primitive")
    return ancestor.startswith("mindspore.") and ancestor.rpartition(".")[2] in _ROOTS


def is_primitive(order: Sequence[Ancestor]) -> bool:
    return any(map(_is_root, order))


def call_role(order: Sequence[Ancestor]) -> Role:
    classes = [each for each in order if isinstance(each, Class)]
    caller = next((each for each in classes if "__call__" in each.names), None)
    if caller and (caller is order[0] or not _is_root(caller)):
        role = method_role(caller, "__call__", trusts_prose=True)
    elif declared := _declared_call(classes):
        role = Role((declared[1],), declared[0])
    else:
        return UNKNOWN_ROLE
    marked = role.signatures and tuple(_with_mutation(each, classes) for each in role.signatures)
    return role._replace(signatures=marked)


def _declared_call(classes: Sequence[Class]) -> tuple[Class, Signature] | None:
    """The CALL of a primitive without a `__call__`, and the class that names its inputs."""
    for cls in classes:
        inputs = _facts(cls).inputs
        if inputs and all(each.name for each in inputs):
            return cls, Signature(SignatureRole.CALL, tuple(map(_parameter, inputs)))
    for cls in classes:
        match _facts(cls).input_names:
            case ():
                continue
            case (tuple(names),):
                parameters = (Parameter(name, ParameterKind.POSITIONAL_ONLY) for name in names)
                return cls, Signature(SignatureRole.CALL, tuple(parameters))
        break
    return None


def _with_mutation(signature: Signature, classes: Sequence[Class]) -> Signature:
    """Inputs are matched by position, as MindSpore matches them."""
    written = {index for index, each in enumerate(_inputs(classes)) if each.mutated}
    if not written:
        return signature
    parameters = tuple(
        each.changed(mutated=index in written) for index, each in enumerate(signature.parameters)
    )
    return signature.changed(parameters=parameters)


def attributes(classes: Sequence[Class]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for cls in reversed(classes):
        found.update(_facts(cls).attributes)
    groups: dict[str, list[int]] = {}
    for position, each in enumerate(_inputs(classes)):
        if each.dtype_group:
            groups.setdefault(each.dtype_group, []).append(position)
    # Positions, so that neither a renamed input nor a renamed group is a change.
    if shared := [group for group in groups.values() if len(group) > 1]:
        found["dtype_groups"] = "; ".join(", ".join(map(str, group)) for group in shared)
    return dict(sorted(found.items()))


def _facts(cls: Class) -> PrimitiveFacts:
    return cls.summary.notes if isinstance(cls.summary.notes, PrimitiveFacts) else _NO_FACTS


def _inputs(classes: Sequence[Class]) -> tuple[PrimitiveInput, ...]:
    declared = (_facts(cls).inputs for cls in classes)
    return next((each for each in declared if each is not None), ())


def _parameter(declared: PrimitiveInput) -> Parameter:
    kind = ParameterKind.VAR_POSITIONAL if declared.variadic else ParameterKind.POSITIONAL_ONLY
    return Parameter(declared.name or "", kind, declared.default)
