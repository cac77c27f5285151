"""Which modules a set of files makes."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from catalog.model.errors import BadInput

MAX_PACKAGE_DEPTH = 50

_INSTALLED_BESIDE_PACKAGES = re.compile(r"^[^/]+\.data/(purelib|platlib)/")
_EXTENSION = re.compile(r"((cp|pypy|abi3)[\w-]*\.)?(so|pyd)")


class ModuleFiles(NamedTuple):
    """A folder without `__init__.py` is a package that has none of the three files."""

    is_package: bool = False
    source: str | None = None
    stub: str | None = None
    compiled: str | None = None


def find_modules(paths: Iterable[str]) -> dict[str, ModuleFiles]:
    """By dotted name, sorted, so that a package comes before what it holds."""
    plain: dict[str, dict[str, str]] = {}
    packages: dict[str, dict[str, str]] = {}
    for path in sorted(paths):
        *folders, file = _INSTALLED_BESIDE_PACKAGES.sub("", path).split("/")
        stem, _, suffix = file.partition(".")
        role = _role(stem, suffix)
        if role is None or not all(part.isidentifier() for part in (*folders, stem)):
            continue
        if len(folders) > MAX_PACKAGE_DEPTH:
            raise BadInput(f"{path[:200]}: packages nest deeper than {MAX_PACKAGE_DEPTH} levels")
        for depth in range(len(folders)):
            packages.setdefault(".".join(folders[: depth + 1]), {})
        if stem != "__init__":
            plain.setdefault(".".join([*folders, stem]), {})[role] = path
        elif folders:
            packages[".".join(folders)][role] = path
    modules = {}
    for name in sorted(plain.keys() | packages.keys()):
        inside = packages.get(name, {})
        # A folder's __init__.py hides a module of the same name; a stub folder describes it.
        found = inside if "source" in inside else plain.get(name, {}) | inside
        is_package = name in packages and ("source" in inside or "source" not in found)
        modules[name] = ModuleFiles(is_package, **found)
    return modules


def source_paths(layout: Mapping[str, ModuleFiles]) -> list[str]:
    return [path for files in layout.values() for path in (files.source, files.stub) if path]


def _role(stem: str, suffix: str) -> str | None:
    if suffix == "py":
        return "source"
    if suffix == "pyi":
        return "stub"
    is_shared_library = suffix == "so" and stem.startswith("lib")
    return "compiled" if _EXTENSION.fullmatch(suffix) and not is_shared_library else None
