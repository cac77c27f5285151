"""MindSpore's primitives: their inputs and attributes."""

from collections.abc import Sequence
from typing import Any

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.values import Class
from ingest.readers.python.summary import PrimitiveInput

_ROOTS = frozenset({"Primitive", "PrimitiveWithInfer", "PrimitiveWithCheck"})


def is_root(ancestor: Ancestor) -> bool:
    if isinstance(ancestor, Class):
        return ancestor.summary.name in _ROOTS and ancestor.module.name.endswith("ops.primitive")
    return ancestor.startswith("mindspore.") and ancestor.rpartition(".")[2] in _ROOTS


def declared_call(classes: Sequence[Class]) -> tuple[Class, Signature] | None:
    """The CALL of a primitive without a `__call__`, and the class that names its inputs."""
    for cls in classes:
        inputs = cls.summary.primitive.inputs
        if inputs and all(each.name for each in inputs):
            return cls, Signature(SignatureRole.CALL, tuple(map(_parameter, inputs)))
    for cls in classes:
        match cls.summary.primitive.input_names:
            case ():
                continue
            case (tuple(names),):
                parameters = (Parameter(name, ParameterKind.POSITIONAL_ONLY) for name in names)
                return cls, Signature(SignatureRole.CALL, tuple(parameters))
        break
    return None


def with_mutation(signature: Signature, classes: Sequence[Class]) -> Signature:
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
        found.update(cls.summary.primitive.attributes)
    groups: dict[str, list[int]] = {}
    for position, each in enumerate(_inputs(classes)):
        if each.dtype_group:
            groups.setdefault(each.dtype_group, []).append(position)
    # Positions, so that neither a renamed input nor a renamed group is a change.
    if shared := [group for group in groups.values() if len(group) > 1]:
        found["dtype_groups"] = "; ".join(", ".join(map(str, group)) for group in shared)
    return dict(sorted(found.items()))


def _inputs(classes: Sequence[Class]) -> tuple[PrimitiveInput, ...]:
    declared = (cls.summary.primitive.inputs for cls in classes)
    return next((each for each in declared if each is not None), ())


def _parameter(declared: PrimitiveInput) -> Parameter:
    kind = ParameterKind.VAR_POSITIONAL if declared.variadic else ParameterKind.POSITIONAL_ONLY
    return Parameter(declared.name or "", kind, declared.default)
