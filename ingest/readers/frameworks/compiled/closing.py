"""Using measured names to tell what a stub or a compiled base leaves open."""

from collections.abc import Collection

from ingest.readers.frameworks.compiled.measurements import Names
from ingest.readers.python import standard_library
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Hierarchy
from ingest.readers.python.linking.values import Class, Function, Module, Namespace, Variable, final


def release_of(program: Program, package: str) -> str | None:
    """As the package states it, without a local part such as `+cpu`."""
    module = program.modules.get(f"{package}.version")
    version = module and module.names.get("__version__")
    return version.partition("+")[0] if isinstance(version, str) else None


def unmeasured(release: str | None, what: str) -> tuple[str, ...]:
    if release is None:
        return ()
    return (
        f"the names that {release}'s compiled code provides were not measured, "
        f"so a name missing from {what} is unknown, not absent",
    )


def close_module(module: Module, measured: frozenset[str]) -> None:
    _doubt_stub(module, measured)
    module.possible |= measured - module.names.keys()
    module.measured = True


def close_classes(program: Program, names: Names) -> None:
    """Those that a stub describes, and those whose only unread bases were measured."""
    hierarchy = Hierarchy()
    for cls in program.classes:
        unread = [each for each in hierarchy.bases(cls) if isinstance(each, str)]
        compiled = [each for each in unread if each not in standard_library.MEMBERS]
        if cls.module.is_stub:
            compiled = [] if cls.outer else [f"{cls.module.name}.{cls.summary.name}"]
        if not compiled or not all(each in names for each in compiled):
            continue
        measured = frozenset().union(*(names[each] for each in compiled))
        if cls.module.is_stub:
            _doubt_stub(cls, measured)
        ancestors = [each for each in hierarchy.order(cls) if isinstance(each, Class)]
        cls.possible |= measured.difference(*(each.names for each in ancestors))
        cls.measured = True


def _doubt_stub(owner: Namespace, measured: Collection[str]) -> None:
    """A stub also declares names that the measured build lacks. Another build may have them."""
    for name in [each for each in owner.names if each not in measured and each[:2] != "__"]:
        declared = owner.variables.get(name) or final(owner.names[name])
        if isinstance(declared, Function | Class | Variable) and declared.module.is_stub:
            del owner.names[name]
            owner.variables.pop(name, None)
            owner.possible.add(name)
