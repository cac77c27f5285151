"""op-plugin, the part of torch-npu that implements schemas with aclnn functions."""

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(
    project="op-plugin",
    sources=("git:https://github.com/Ascend/op-plugin#26.1.0 --project op-plugin",),
)

IMPLEMENTED_NAMESPACES = ("aten", "npu")
OLDER_INTERFACE = "acl_op"
"""The attribute of a schema that can also launch kernels by name, without aclnn."""


def line_of(version: str) -> str:
    """Return the line of PyTorch that a release of it, or of torch-npu, belongs to: `2.8`."""
    return ".".join(version.split(".")[:2])


def line_target(line: str) -> str:
    """Return the target that marks a schema as implemented for a line."""
    return f"torch-{line}"
