"""Definitions as JSON. This is part of the stored format: a change needs a new format version."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole

canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False).encode
"""The one spelling of a JSON value: keys sorted, no spaces, ASCII only."""

# Looking a member up here is several times faster than calling the enum.
_PARAMETER_KINDS = dict(ParameterKind.__members__)
_ROLES = dict(SignatureRole.__members__)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def encode_definition(definition: Definition) -> dict[str, Any]:
    """Fields at their default are left out."""
    data: dict[str, Any] = {
        field: value
        for field, value in zip(Definition._fields, definition, strict=True)
        if field not in Definition._field_defaults or value != Definition._field_defaults[field]
    }
    if definition.signatures:
        data["signatures"] = [_encode_signature(each) for each in definition.signatures]
    for field in ("attributes", "names"):
        if field in data:
            data[field] = dict(data[field])
    return data


def _encode_signature(signature: Signature) -> dict[str, Any]:
    data: dict[str, Any] = {
        "role": signature.role,
        "parameters": [_encode_parameter(parameter) for parameter in signature.parameters],
    }
    if signature.returns is not None:
        data["returns"] = signature.returns
    if signature.inherited_from is not None:
        data["inherited_from"] = signature.inherited_from
    if signature.documented:
        data["documented"] = True
    return data


def _encode_parameter(parameter: Parameter) -> dict[str, Any]:
    data: dict[str, Any] = {"name": parameter.name}
    if parameter.kind is not ParameterKind.POSITIONAL_OR_KEYWORD:
        data["kind"] = parameter.kind
    if parameter.default is not None:
        data["default"] = parameter.default
    if parameter.type is not None:
        data["type"] = parameter.type
    if parameter.mutated:
        data["mutated"] = True
    return data


def decode_definition(data: Mapping[str, Any]) -> Definition:
    fields = dict(data)
    fields["kind"] = OpKind(data["kind"])
    if "claim" in data:
        fields["claim"] = Claim(data["claim"])
    if "unknown_roles" in data:
        fields["unknown_roles"] = tuple(_ROLES[role] for role in data["unknown_roles"])
    if data.get("signatures") is not None:
        fields["signatures"] = tuple(_decode_signature(each) for each in data["signatures"])
    for field in ("targets", "bases", "mro"):
        if data.get(field) is not None:
            fields[field] = tuple(data[field])
    return Definition(**fields)


def _decode_signature(data: Mapping[str, Any]) -> Signature:
    parameters = tuple(
        Parameter(
            each["name"],
            _PARAMETER_KINDS[each.get("kind", "POSITIONAL_OR_KEYWORD")],
            each.get("default"),
            each.get("type"),
            each.get("mutated", False),
        )
        for each in data["parameters"]
    )
    return Signature(
        _ROLES[data["role"]],
        parameters,
        data.get("returns"),
        data.get("inherited_from"),
        data.get("documented", False),
    )
