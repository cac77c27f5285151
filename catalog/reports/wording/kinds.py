"""What each kind of op is called, and a count of ops that may not be known."""

from catalog.model.ops.definition import OpKind

_NAMES = {OpKind.C_API: "aclnn function", OpKind.TOMBSTONE: "function that only raises"}


def kind_name(kind: str) -> str:
    return _NAMES.get(OpKind(kind), kind.lower())


def count_text(ops: int | None, at_least: bool) -> str:
    return "?" if ops is None else f"{'≥' if at_least else ''}{ops:,}"
