"""Which project is expected to hold each layer of the Ascend stack."""

from catalog.frameworks.cann import is_level_zero
from catalog.model.ops.paths import is_schema_path, namespace_of, parent, parts, schema_path
from catalog.model.releases.coverage import Fact
from catalog.query.stack.steps import Found

PLUGIN = "op-plugin"
TOOLKIT = "cann"
FIRST_STAGE = "GetWorkspaceSize"
"""Errors name `aclnnAbsGetWorkspaceSize`, the first of the two calls that make `aclnnAbs`."""

_BY_FIRST_PART = {
    "torch": "torch",
    "aten": "torch",
    "torch_npu": "torch-npu",
    "npu": "torch-npu",
    "mindspore": "mindspore",
    "mint": "mindspore",
    "ms": "mindspore",
}


def expected_project(path: str) -> str | None:
    """Of a path that a link names. Only aclnn functions and kernels have one part."""
    first, *others = parts(path)
    return TOOLKIT if is_level_zero(path) or not others else _BY_FIRST_PART.get(first)


def fact_behind(path: str) -> Fact | None:
    """What a reader must have looked for, if its silence on a path is to mean anything."""
    if is_schema_path(path):
        return Fact.REGISTRATIONS
    if parent(path):
        return Fact.UNBUILT if is_level_zero(path) else None
    return Fact.C_APIS if path.startswith("aclnn") else Fact.KERNELS


def same_schema(path: str) -> str | None:
    """`torch_npu.npu_rms_norm` is how Python writes `npu::npu_rms_norm`."""
    return schema_path("npu", parts(path)[-1]) if parent(path) == "torch_npu" else None


def is_for_plugin(path: str) -> bool:
    return is_schema_path(path) and namespace_of(path) in ("aten", "npu")


def unimplemented_line(defined: Found, implemented: Found) -> str | None:
    """The line of PyTorch that a release belongs to, if the plugin leaves the schema out of it."""
    line = ".".join(defined.release.version.split(".")[:2])
    plugin = implemented.definition
    if implemented.op.project.name != PLUGIN or plugin.targets is None or defined is implemented:
        return None
    return None if plugin.has_target(f"torch-{line}") else line
