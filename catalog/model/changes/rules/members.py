"""Abstract and special methods, which matter to a class's users whatever their names."""

import re

from catalog.model.changes.difference import (
    MUST_OVERRIDE,
    RISKY,
    ChangeKind,
    Difference,
    Reason,
    Verdict,
)
from catalog.model.ops.definition import MEMBER_KINDS, Definition, OpKind
from catalog.model.ops.paths import short_name

_SPECIAL = re.compile(r"__\w+__")
_WITHOUT_FALLBACK = re.compile(
    r"__(len|(get|set|del)item|a?(iter|next|enter|exit)|await|neg|pos|abs|invert|index|round"
    r"|r?(add|sub|mul|matmul|truediv|floordiv|mod|divmod|pow|[lr]shift|and|x?or))__"
)


def is_special(path: str) -> bool:
    return _SPECIAL.fullmatch(short_name(path)) is not None


def concerns_its_class(path: str, before: Definition | None, after: Definition | None) -> bool:
    """Return whether a member became abstract, or is a special method that went."""
    if after is None:
        return before is not None and before.kind is OpKind.METHOD and is_special(path)
    return after.abstract and after.kind in MEMBER_KINDS and not (before and before.abstract)


def judge(path: str, definition: Definition, found: Difference) -> Verdict | None:
    """Return the verdict on such a change to a class that both releases have. None for others."""
    if found.verdict is MUST_OVERRIDE or (
        found.kind is ChangeKind.OP_ADDED and definition.abstract
    ):
        return MUST_OVERRIDE
    if found.kind is not ChangeKind.OP_REMOVED or not concerns_its_class(path, definition, None):
        return None
    needed = _WITHOUT_FALLBACK.fullmatch(short_name(path)) or found.verdict.reason
    return found.verdict if needed else RISKY._replace(reason=Reason.HAS_FALLBACK)
