"""Import structures: the tables that say which submodule has each name of a lazy package."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.readers.python.linking.lazy.closures import Scan
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Grouped,
    Known,
    Module,
    Value,
    items,
    settled,
)
from ingest.readers.python.summary import (
    Assign,
    ClassSummary,
    Constant,
    DottedName,
    FunctionSummary,
    ImportFrom,
    Operation,
    Statement,
)

Statements = Callable[[str | None], Sequence[Statement]]
"""Gives those of a file."""


class Origin(NamedTuple):
    module: str
    """Relative to the package."""
    name: str | None = None
    """None for the module itself."""
    is_fallback: bool = False
    """It is only listed as a dummy, for want of a dependency."""


@dataclass(slots=True)
class Structure:
    package: Module
    names: dict[str, Origin] = field(default_factory=dict)
    is_whole: bool = True

    def add_modules(self, names: Value) -> None:
        for name in items(names):
            if isinstance(name, str):
                first = name.partition(".")[0]
                self.names.setdefault(first, Origin(first))
            else:
                self.is_whole = False

    def add_table(self, table: dict[str | None, Value], fallbacks: Collection[str] = ()) -> None:
        """Add `{submodule: names}`. Those among the `fallbacks` only stand in for others."""
        for module, listed in table.items():
            is_fallback = module in fallbacks
            for name in items(settled(listed)):
                if module is None or not isinstance(name, str):
                    self.is_whole &= is_fallback
                elif not is_fallback or name not in self.names:
                    self.names[name] = Origin(module, name, is_fallback)
        self.is_whole &= None not in table


@dataclass(slots=True, eq=False, kw_only=True)
class TableHook(Known):
    """A `__getattr__` that another distribution made from an import structure."""

    structure: Structure


def is_structure(value: Value, package: Module) -> bool:
    """Return whether it is a table from the package's submodules to lists of names."""
    if not isinstance(value, dict):
        return False
    keys = (key for key, names in value.items() if key and isinstance(names, list))
    return any(key.partition(".")[0] in package.submodules for key in keys)


def stub_structure(package: Module, stub: Sequence[Statement]) -> Structure:
    """Return the structure that the relative imports of a package's stub spell out."""
    structure = Structure(package)
    for each in stub:
        if isinstance(each, ImportFrom) and each.level == 1:
            for name, alias in each.names:
                structure.is_whole &= name != "*"
                origin = Origin(each.module, name) if each.module else Origin(name)
                structure.names[alias or name] = origin
    return structure


def scanned(package: Module, folder: Module, scan: Scan, statements: Statements) -> Grouped:
    """Return what a scan finds: each module below a folder, with the names that it exports."""
    table = Grouped()
    waiting = [folder]
    for each in waiting:
        for name, module in each.submodules.items():
            if module.files.is_package:
                waiting.append(module)
            elif not name.startswith(scan.skipped) and module.files.source:
                names = (
                    [UNKNOWN] if module.unread else list(_exports(statements(module.file), scan))
                )
                if names:
                    table[module.name.removeprefix(f"{package.name}.")] = list(names)
    return table


def _exports(statements: Sequence[Statement], scan: Scan) -> Iterator[Value]:
    for each in statements:
        match each:
            case Assign((DottedName("__all__", ()),), Operation("list", names)):
                yield from (e.value if isinstance(e, Constant) else UNKNOWN for e in names)
            case Assign((DottedName("__all__", ()),)):
                yield UNKNOWN
            case ClassSummary() | FunctionSummary():
                if any(decorator.name in scan.decorators for decorator in each.decorators):
                    yield each.name
