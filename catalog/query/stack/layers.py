"""Which project is expected to hold each layer of the Ascend stack."""

from catalog.frameworks import FRAMEWORKS, cann, op_plugin, pytorch, torch_npu
from catalog.model.ops.paths import is_schema_path, namespace_of, parent, parts, schema_path
from catalog.model.releases.coverage import Fact
from catalog.query.stack.steps import Found

FRAMEWORK = pytorch.FRAMEWORK.project
"""It defines the schemas that the backend implements."""
BACKEND = torch_npu.FRAMEWORK.project
PLUGIN = op_plugin.FRAMEWORK.project
TOOLKIT = cann.FRAMEWORK.project

_BY_FIRST_PART = {
    first: each.project
    for each in FRAMEWORKS.values()
    for first in (
        each.package,
        *each.namespaces,
        *each.subpackages,
        *(alias for alias, module in each.aliases.items() if module == each.package),
    )
}


def expected_project(path: str) -> str | None:
    """Of a path that a link names. Only aclnn functions and kernels have one part."""
    first, *others = parts(path)
    return TOOLKIT if cann.is_level_zero(path) or not others else _BY_FIRST_PART.get(first)


def fact_behind(path: str) -> Fact | None:
    """What a reader must have looked for, if its silence on a path is to mean anything."""
    if is_schema_path(path):
        return Fact.REGISTRATIONS
    if parent(path):
        return Fact.UNBUILT if cann.is_level_zero(path) else None
    return Fact.C_APIS if path.startswith(cann.C_API.prefix) else Fact.KERNELS


def same_schema(path: str) -> str | None:
    """Return the schema that a function of the backend's package stands for."""
    if parent(path) != torch_npu.FRAMEWORK.package:
        return None
    return schema_path(torch_npu.EXPORTED_NAMESPACE, parts(path)[-1])


def python_name(path: str) -> str | None:
    """Return the function of the backend's package that may stand for a schema."""
    if not is_schema_path(path) or namespace_of(path) != torch_npu.EXPORTED_NAMESPACE:
        return None
    return f"{torch_npu.FRAMEWORK.package}.{parts(path)[1]}"


def is_for_plugin(path: str) -> bool:
    return is_schema_path(path) and namespace_of(path) in op_plugin.IMPLEMENTED_NAMESPACES


def unimplemented_line(defined: Found, implemented: Found) -> str | None:
    """The framework's line that a release belongs to, if the plugin leaves the schema out of it."""
    line = op_plugin.line_of(defined.release.version)
    plugin = implemented.definition
    if implemented.op.project.name != PLUGIN or plugin.targets is None or defined is implemented:
        return None
    return None if plugin.has_target(op_plugin.line_target(line)) else line
