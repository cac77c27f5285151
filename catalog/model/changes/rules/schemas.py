"""PyTorch's rule for operator schemas: all changes are SAFE exactly when it says compatible."""

import re
from typing import NamedTuple

from catalog.model.changes.difference import (
    BREAKING,
    SAFE,
    ChangeKind,
    Difference,
    Reason,
    Verdict,
)
from catalog.model.changes.pairing import Pairing
from catalog.model.changes.rules import python as python_rules
from catalog.model.ops.binding import smallest_call
from catalog.model.ops.signature import Parameter, ParameterKind, Signature

_INTEGERS = {"SymInt", "ScalarType", "Layout", "MemoryFormat", "DeviceIndex"}
_SAME_AS = {**dict.fromkeys(_INTEGERS, "int"), "SymBool": "bool", "SymFloat": "float"}
_TYPE = re.compile(r"(?P<base>[\w.]+)(?P<alias>\([^)]*\))?(?P<suffix>\S*)(\s+(?P<name>\w+))?")
_NAMED_DEFAULTS = {"Mean": "1", "contiguous_format": "0", "strided": "0", "long": "4", "float": "6"}


class SchemaType(NamedTuple):
    base: str
    alias: str | None
    suffix: str
    """Lists, their fixed lengths and optionality: `[2]?`."""
    name: str | None
    """Of a return."""


def judge(difference: Difference, pairing: Pairing) -> Verdict:
    by_binding = python_rules.judge(difference, pairing)
    if by_binding.broken_arguments is not None:
        return by_binding
    before, after = difference.old_parameter, difference.new_parameter
    match difference.kind:
        case ChangeKind.PARAMETER_ADDED if after:
            return (
                SAFE if _appended(after, pairing) else BREAKING._replace(reason=Reason.NOT_APPENDED)
            )
        case ChangeKind.PARAMETER_MOVED:
            return BREAKING
        case ChangeKind.PARAMETER_KIND_CHANGED if before:
            return BREAKING if _is_out(before) else SAFE
        case ChangeKind.TYPE_CHANGED if before and after:
            return _judge_type(before, after, pairing.old)
        case ChangeKind.RETURNS_CHANGED:
            narrowed = _returns_narrow(difference.before or "", difference.after or "")
            return SAFE if narrowed else BREAKING
    return by_binding


def same_default(before: Parameter, after: Parameter) -> bool:
    return before.default == after.default or _value(before) == _value(after)


def same_type(old: str, new: str) -> bool:
    return old == new


def base_type(text: str) -> str:
    """`Dimname` of `Dimname[1]?`."""
    return _parse(text).base


def without_mutation(type_text: str | None) -> str | None:
    """`Tensor` of `Tensor(a!)`, so that starting to mutate is not also a change of type."""
    return type_text and re.sub(r"\([^)]*\)", "", type_text)


def _judge_type(before: Parameter, after: Parameter, old: Signature) -> Verdict:
    if _accepts(_parse(after.type or ""), _parse(before.type or "")):
        return SAFE
    if before.type == re.sub(r"\[\d+\]", "[]", after.type or ""):
        return BREAKING._replace(reason=Reason.OTHER_LENGTH)
    # The call still binds; it is the value that may no longer fit.
    call = smallest_call(old, keyword=before.name)
    return python_rules.breaking(python_rules.Witnesses(call, call), old)


def _is_out(parameter: Parameter) -> bool:
    return parameter.kind is ParameterKind.KEYWORD_ONLY and parameter.mutated


def _inputs(signature: Signature) -> tuple[Parameter, ...]:
    outs = (index for index, each in enumerate(signature.parameters) if _is_out(each))
    return signature.parameters[: next(outs, None)]


def _appended(added: Parameter, pairing: Pairing) -> bool:
    """It comes after the old inputs and before the old outs, or after all of those outs."""
    index = pairing.new_places[added]
    old_inputs = set(_inputs(pairing.old))
    places = {p: pairing.new_places[q] for p, q in pairing.successor.items()}
    if any(place > index for p, place in places.items() if p in old_inputs):
        return False
    later_outs = any(place > index for place in places.values())
    return added in _inputs(pairing.new) or not later_outs


def _parse(text: str) -> SchemaType:
    found = _TYPE.fullmatch(text.strip())
    if not found:
        return SchemaType(text, None, "", None)
    base = _SAME_AS.get(found["base"], found["base"])
    return SchemaType(base, found["alias"], found["suffix"], found["name"])


def _accepts(wide: SchemaType, narrow: SchemaType) -> bool:
    if (wide.alias, wide.name) != (narrow.alias, narrow.name):
        return False
    if wide.suffix not in (narrow.suffix, narrow.suffix + "?"):
        return False
    # Lists are invariant: `int[]` is no `Scalar[]`.
    numeric = narrow.base in ("int", "float", "complex") and "[" not in narrow.suffix
    return wide.base == narrow.base or (wide.base == "Scalar" and numeric)


def _returns_narrow(old: str, new: str) -> bool:
    before, after = _returns(old), _returns(new)
    return len(before) == len(after) and all(map(_accepts, before, after))


def _returns(text: str) -> list[SchemaType]:
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    return [_parse(each) for each in text.split(",") if each.strip()]


def _value(parameter: Parameter) -> str | None:
    """One spelling for defaults that PyTorch reads alike, such as `1` and `[1,1]` for `int[2]`."""
    if parameter.default is None:
        return None
    default = _NAMED_DEFAULTS.get(parameter.default, parameter.default)
    base, _, suffix, _ = _parse(parameter.type or "")
    if re.fullmatch(r"-?\d+", default):
        if length := re.match(r"\[(\d{1,2})\]", suffix):
            return f"[{','.join([default] * int(length[1]))}]"
        if base == "float":
            return f"{default}.0"
    if base == "float" and re.fullmatch(r"-?\d+\.0*", default):
        return default.partition(".")[0] + ".0"
    return default.replace(" ", "") if default.startswith("[") else default
