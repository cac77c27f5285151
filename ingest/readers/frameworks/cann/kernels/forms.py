"""A kernel as one chip has it, whether a table or C++ said so, and the op that such forms make."""

import math
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.dtypes import Dtypes
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole

AI_CPU = "aicpu"
TENSOR_TYPES = {"required": "Tensor", "optional": "Tensor?", "dynamic": "Tensor[]"}
_OPTIONAL = TENSOR_TYPES["optional"]


class Tensor(NamedTuple):
    name: str
    type: str


class KernelForm(NamedTuple):
    inputs: tuple[Tensor, ...]
    attributes: tuple[Parameter, ...] | None
    """None where they could not be read, which leaves the signature unknown."""
    outputs: tuple[Tensor, ...]
    combinations: tuple[tuple[str, ...], ...] = ()
    """Sorted and each once; none where the dtypes are not stated."""


def attribute(name: str, kind: str, required: bool, default: Any) -> Parameter:
    """`kind` is CANN's word, such as `listInt`. A `default` of None is one that is not stated."""
    base = kind.lower().replace("list", "").replace("_", "")
    base = {"string": "str", "type": "int"}.get(base, base)
    written = base + "[]" * kind.lower().count("list")
    text = None if required else repr(_typed(default, base))
    return Parameter(name, ParameterKind.KEYWORD_ONLY, text, written)


def _typed(value: Any, base: str) -> Any:
    if isinstance(value, list):
        return [_typed(each, base) for each in value]
    if value is None or (base == "str" and isinstance(value, str)):
        return value
    if not isinstance(value, int | float) or base == "str":
        raise ValueError(f"{value!r} is no {base}")
    return _float32(value) if base == "float" else bool(value) if base == "bool" else int(value)


def _float32(value: float) -> float:
    """The shortest number that is the same float32: 1e-06 for 9.99999997e-07."""
    if not math.isfinite(value):
        return value
    exact = struct.pack("f", value)
    shorter = (float(f"{struct.unpack('f', exact)[0]:.{digits}g}") for digits in range(1, 10))
    return next(each for each in shorter if struct.pack("f", each) == exact)


def distinct(rows: Iterable[Iterable[str]]) -> tuple[tuple[str, ...], ...]:
    return tuple(sorted(set(map(tuple, rows))))


def kernel(name: str, file: str, forms: Mapping[str | None, KernelForm | None]) -> Definition:
    """`forms` is by target. At None is that of a definition which names no chip."""
    known = [forms[chip] for chip in sorted(forms, key=str)]
    dtypes = {
        chip: Dtypes(tuple(each.name for each in form.inputs + form.outputs), form.combinations)
        for chip in sorted(filter(None, forms))
        if (form := forms[chip]) and form.combinations
    }
    return Definition(
        OpKind.KERNEL,
        name,
        file,
        _signatures(list(filter(None, known))),
        targets=tuple(sorted(filter(None, forms))) or None,
        dtypes=dtypes or None,
    )


def _signatures(forms: Sequence[KernelForm]) -> tuple[Signature, ...] | None:
    attributes = [form.attributes for form in forms if form.attributes is not None]
    if not forms or len(attributes) < len(forms):
        return None
    inputs = (
        Parameter(name, default="None" if kind == _OPTIONAL else None, type=kind)
        for name, kind in _on_any_chip([form.inputs for form in forms])
    )
    outputs = (f"{kind} {name}" for name, kind in _on_any_chip([form.outputs for form in forms]))
    parameters = (*inputs, *max(attributes, key=len))
    return (Signature(SignatureRole.CALL, parameters, f"({', '.join(outputs)})"),)


def _on_any_chip(lists: Sequence[tuple[Tensor, ...]]) -> list[Tensor]:
    """What one chip can do without is optional."""
    lists = [_named_as(lists[0], listed) for listed in lists]
    tensors = {each.name: each for listed in lists for each in listed}
    for listed in lists:
        needed = {each.name for each in listed if each.type != _OPTIONAL}
        for name in tensors.keys() - needed:
            if tensors[name].type == TENSOR_TYPES["required"]:
                tensors[name] = Tensor(name, _OPTIONAL)
    return list(tensors.values())


def _named_as(model: tuple[Tensor, ...], listed: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """Callers pass by index, so another name at the same place is the same tensor."""
    if len(model) != len(listed):
        return listed
    shared = {each.name for each in model} & {each.name for each in listed}
    return tuple(
        own if {own.name, other.name} & shared else own._replace(name=other.name)
        for own, other in zip(listed, model, strict=True)
    )
