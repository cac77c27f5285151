"""The schema that `torch.library.custom_op` infers from a function's annotations."""

import re
from collections.abc import Collection

from catalog.model.ops.signature import Parameter, ParameterKind, Signature

_PREFIX = re.compile(r"\b(?:\w++\.)++|\s++")
_OPTIONAL = re.compile(r"Optional\[(.*)\]|Union\[(.*),None\]|(.*)\|None|None\|(.*)")
_SEQUENCE = re.compile(r"(?:Sequence|List|list)\[(.*)\]")
_TUPLE = re.compile(r"[Tt]uple\[(.*)\]")
_MAX_ANNOTATION = 200
_TYPES = {
    **{name: name for name in ("Tensor", "float", "bool", "str")},
    "int": "SymInt",
    "Number": "Scalar",
    "dtype": "ScalarType",
    "device": "Device",
}


class NotInferredError(Exception):
    """An annotation is missing, or is an alias that was not followed."""


def inferred_schema(signature: Signature, mutated: Collection[str] | None) -> str:
    """Without the op's name. Where `mutated` is None, every tensor may be."""
    words = []
    for index, parameter in enumerate(signature.parameters):
        if parameter.variadic:
            raise NotInferredError
        if parameter.kind is ParameterKind.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        type_ = _type(parameter.type)
        if mutated is None or parameter.name in mutated:
            type_ = type_.replace("Tensor", f"Tensor(a{index}!)")
        words.append(f"{type_} {parameter.name}{_default(parameter)}")
    return f"({', '.join(words)}) -> {_returns(signature.returns)}"


def _default(parameter: Parameter) -> str:
    text = parameter.default_value or parameter.default
    return "" if text is None else f"={text.removeprefix('torch.')}"


def _returns(annotation: str | None) -> str:
    if annotation == "None":
        return "()"
    several = _TUPLE.fullmatch(_PREFIX.sub("", annotation or ""))
    return f"({', '.join(map(_type, several[1].split(',')))})" if several else _type(annotation)


def _type(annotation: str | None) -> str:
    if annotation is None or len(annotation) > _MAX_ANNOTATION:
        raise NotInferredError
    text = _PREFIX.sub("", annotation)
    if optional := _OPTIONAL.fullmatch(text):
        return _type(optional[optional.lastindex or 0]) + "?"
    if sequence := _SEQUENCE.fullmatch(text):
        return _type(sequence[1]) + "[]"
    if text not in _TYPES:
        raise NotInferredError
    return _TYPES[text]
