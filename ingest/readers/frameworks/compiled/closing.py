"""Using measured names to tell what a stub or a compiled base leaves open."""

from collections.abc import Collection, Iterable

from ingest.readers.frameworks.compiled.measurements import Measured, Names
from ingest.readers.python import standard_library
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Hierarchy
from ingest.readers.python.linking.values import (
    Class,
    Function,
    Module,
    Namespace,
    Opaque,
    Variable,
    final,
)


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


def close_module(module: Module, names: Measured) -> None:
    possible = names.possible[module.name]
    _doubt_stub(module, possible)
    known = module.names.keys() | module.submodules.keys()
    _close(module, possible - module.names.keys(), _of_all(names.certain, [module.name]) - known)


def close_classes(program: Program, names: Measured) -> None:
    """Those that a stub describes, and those whose only unread bases were measured."""
    hierarchy = Hierarchy()
    for cls in program.classes:
        unread = [each for each in hierarchy.bases(cls) if isinstance(each, str)]
        compiled = [each for each in unread if each not in standard_library.MEMBERS]
        if cls.module.is_stub:
            compiled = [] if cls.outer else [f"{cls.module.name}.{cls.summary.name}"]
        if not compiled or not all(_is_real(names.possible.get(each, ())) for each in compiled):
            continue
        possible = _of_all(names.possible, compiled)
        if cls.module.is_stub:
            _doubt_stub(cls, possible)
        ancestors = [each for each in hierarchy.order(cls) if isinstance(each, Class)]
        known = {name for each in ancestors for name in (*each.names, *each.provided)}
        _close(cls, possible - known, _of_all(names.certain, compiled) - known)


def _is_real(members: Iterable[str]) -> bool:
    """A build without some device has an empty class in place of that device's."""
    return any(name[:2] != "__" for name in members)


def _of_all(names: Names, owners: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*(names.get(each, ()) for each in owners))


def _close(owner: Namespace, possible: Iterable[str], certain: Iterable[str]) -> None:
    owner.possible.update(possible)
    # Private names come and go with the binding library and the build.
    owner.provided = frozenset(name for name in certain if name[0] != "_")
    owner.measured = True


def _doubt_stub(owner: Namespace, measured: Collection[str]) -> None:
    """A stub also declares names that the measured build lacks. Another build may have them."""
    for name in [each for each in owner.names if each not in measured and each[:2] != "__"]:
        declared = owner.variables.get(name) or final(owner.names[name])
        is_type_alias = isinstance(declared, Opaque)
        if is_type_alias or (
            isinstance(declared, Function | Class | Variable) and declared.module.is_stub
        ):
            del owner.names[name]
            owner.variables.pop(name, None)
            owner.possible.add(name)
