"""A kernel's inputs, attributes and outputs. Callers pass each group by index."""

import struct

from catalog.model.changes.defaults import same_default_value
from catalog.model.changes.difference import (
    BREAKING,
    RISKY,
    SAFE,
    ChangeKind,
    Difference,
    Reason,
    Verdict,
)
from catalog.model.changes.pairing import Pairing
from catalog.model.ops.signature import Parameter


def judge(difference: Difference, pairing: Pairing) -> Verdict:
    before, after = difference.old_parameter, difference.new_parameter
    match difference.kind:
        case ChangeKind.PARAMETER_ADDED if after and not after.required:
            displaces = _before_an_old_one(after, pairing)
            return BREAKING._replace(reason=Reason.DISPLACES) if displaces else SAFE
        case ChangeKind.PARAMETER_RENAMED if before and before.positional:
            return RISKY
        case ChangeKind.DEFAULT_CHANGED if before and after and not after.required:
            return SAFE if before.required else RISKY
        case ChangeKind.RETURNS_CHANGED:
            return _judge_outputs(difference.before or "", difference.after or "")
    return BREAKING


def same_default(before: Parameter, after: Parameter) -> bool:
    """A float attribute is a float32, which a table spells with more digits than the source."""
    if before.type == after.type == "float" and before.default and after.default:
        return _as_float32(before.default) == _as_float32(after.default)
    return same_default_value(before, after)


def same_type(old: str, new: str) -> bool:
    """That an input became optional or required shows as a change of its default."""
    return old.removesuffix("?") == new.removesuffix("?")


def _as_float32(text: str) -> bytes | str:
    try:
        return struct.pack("f", float(text))
    except (ValueError, OverflowError):
        return text


def _before_an_old_one(added: Parameter, pairing: Pairing) -> bool:
    parameters = pairing.new.parameters
    later = parameters[parameters.index(added) + 1 :]
    return any(each.kind is added.kind and each in pairing.successor.values() for each in later)


def _judge_outputs(old: str, new: str) -> Verdict:
    before, after = _outputs(old), _outputs(new)
    if len(after) < len(before) or any(kind != "Tensor?" for kind, _ in after[len(before) :]):
        return BREAKING
    pairs = list(zip(before, after, strict=False))
    if any(now not in (was, f"{was}?") for (was, _), (now, _) in pairs):
        return BREAKING
    renamed = [(was, now) for (_, was), (_, now) in pairs if was != now]
    if any(was in (name for _, name in after) for was, _ in renamed):
        return BREAKING  # It moved.
    return RISKY if renamed else SAFE


def _outputs(text: str) -> list[tuple[str, str]]:
    """(type, name) for each of `(Tensor y, Tensor? rstd)`."""
    outputs = (each.strip().rpartition(" ") for each in text.strip("()").split(",") if each)
    return [(kind, name) for kind, _, name in outputs]
