"""What is particular to each framework. A module here that has a `FRAMEWORK` adds one."""

import importlib
import pkgutil

from catalog.frameworks.framework import Framework as Framework
from catalog.frameworks.framework import Names as Names

_MODULES = [
    importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)
]
_DECLARED: list[Framework] = [each.FRAMEWORK for each in _MODULES if hasattr(each, "FRAMEWORK")]
FRAMEWORKS = {each.project: each for each in sorted(_DECLARED, key=lambda each: not each.preferred)}
"""By project."""
PACKAGES = {each.package: each for each in FRAMEWORKS.values() if each.package}
_NONE = Framework(project="")
MOUNTS = {at: module for each in FRAMEWORKS.values() for at, module in each.mounts.items()}

LAYER_METHODS = tuple(
    dict.fromkeys(each.call_method for each in FRAMEWORKS.values() if each.call_method)
)
"""The methods that calling a layer runs."""
CALL_METHODS = ("__call__", *LAYER_METHODS)
ALIASES = {
    alias: tuple(other.aliases[alias] for other in FRAMEWORKS.values() if alias in other.aliases)
    for each in FRAMEWORKS.values()
    for alias in each.aliases
}
"""The modules that each customary import name can stand for."""


def framework_of(path: str) -> Framework:
    """Return the framework of a package or a path in it. Any other's declares nothing."""
    return PACKAGES.get(path.partition(".")[0], _NONE)


def namespace_owner(path: str) -> str:
    """Return the project that defines a schema's namespace. Most name it after themselves."""
    namespace = path.rpartition("::")[0]
    owners = (each.project for each in FRAMEWORKS.values() if namespace in each.namespaces)
    return next(owners, namespace)
