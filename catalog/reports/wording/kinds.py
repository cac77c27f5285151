"""What each kind of op is called."""

from catalog.model.ops.definition import OpKind

_NAMES = {OpKind.C_API: "aclnn function", OpKind.TOMBSTONE: "function that only raises"}


def kind_name(kind: str) -> str:
    return _NAMES.get(OpKind(kind), kind.lower())
