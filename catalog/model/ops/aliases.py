"""The other ways in which people write a path."""

import re

from catalog.frameworks import ALIASES
from catalog.frameworks.pytorch import DISPATCHER
from catalog.model.ops.paths import schema_path

_DISPATCHER = f"{DISPATCHER}."


def meanings(name: str) -> list[str]:
    """What a name stands for if it begins with a customary alias or goes through `torch.ops`."""
    if without_stage(name) != name:
        return [without_stage(name)]
    first, dot, rest = name.partition(".")
    paths = [module + dot + rest for module in ALIASES.get(first, ()) if rest]
    if paths:
        return [dispatched(path) or path for path in paths]
    return [path] if (path := dispatched(name)) else []


def without_stage(name: str) -> str:
    """`aclnnAbs` for `aclnnAbsGetWorkspaceSize`, the first of its two calls."""
    return re.sub(r"(?i)^(aclnn\w+)GetWorkspaceSize$", r"\1", name)


def dispatched(path: str) -> str | None:
    """`aten::add.Tensor` for `torch.ops.aten.add.Tensor`. The overload `default` has no name."""
    namespace, _, op = path.removeprefix(_DISPATCHER).partition(".")
    if not (path.startswith(_DISPATCHER) and op):
        return None
    return schema_path(namespace, op.removesuffix(".default"))
