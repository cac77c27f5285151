"""CANN, the toolkit that holds the kernels of Ascend chips."""

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(
    project="cann",
    title="CANN",
    also_called=("ascend-toolkit",),
    sources=tuple(
        f"git:https://github.com/hicann/{part} --project cann --part {part}"
        for part in ("ops-nn", "ops-math", "ops-cv")
    ),
)

FUNCTION_PREFIX = "aclnn"
FIRST_STAGE = "GetWorkspaceSize"
"""Errors name `aclnnAbsGetWorkspaceSize`, the first of the two calls that make `aclnnAbs`."""
FIRST_INPUTS = frozenset({"self", "selfref", "input", "x"})
"""What aclnn functions call the tensor that is a kernel's first input, in lower case."""

# aclnn functions launch kernels through level-0 functions, such as `l0op::Topk` in C++. These are
# recorded so that a link can cross from one part of CANN to another.
_LEVEL_ZERO = "l0op"


def level_zero_path(name: str) -> str:
    """Return the path of a level-0 function. It has a dot, since `::` marks a schema."""
    return f"{_LEVEL_ZERO}.{name}"


def is_level_zero(path: str) -> bool:
    return path.rpartition(".")[0] == _LEVEL_ZERO
