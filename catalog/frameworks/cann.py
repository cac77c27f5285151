"""CANN, the toolkit that holds the kernels of Ascend chips."""

from catalog.frameworks.framework import CApi, Framework

C_API = CApi("aclnn", "GetWorkspaceSize", frozenset({"self", "selfref", "input", "x"}))
FRAMEWORK = Framework(
    project="cann",
    title="CANN",
    c_api=C_API,
    also_called=("ascend-toolkit",),
    sources=tuple(
        f"git:https://github.com/hicann/{part} --project cann --part {part}"
        for part in ("ops-nn", "ops-math", "ops-cv")
    ),
)

# aclnn functions launch kernels through level-0 functions, such as `l0op::Topk` in C++. These are
# recorded so that a link can cross from one part of CANN to another.
_LEVEL_ZERO = "l0op"


def level_zero_path(name: str) -> str:
    """Return the path of a level-0 function. It has a dot, since `::` marks a schema."""
    return f"{_LEVEL_ZERO}.{name}"


def is_level_zero(path: str) -> bool:
    return path.rpartition(".")[0] == _LEVEL_ZERO
