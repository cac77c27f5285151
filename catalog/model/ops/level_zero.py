"""CANN's level-0 functions, `l0op::Topk` in C++, through which aclnn functions launch kernels.

They are recorded so that a link can cross from one part of CANN to another.
"""

from catalog.model.ops.paths import parent

_NAMESPACE = "l0op"


def level_zero_path(name: str) -> str:
    """With a dot, since `::` marks a schema."""
    return f"{_NAMESPACE}.{name}"


def is_level_zero(path: str) -> bool:
    return parent(path) == _NAMESPACE
