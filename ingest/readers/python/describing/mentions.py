"""The path that a name in a message stands for."""

from collections.abc import Iterator, Mapping, Sequence

from ingest.readers.python import standard_library
from ingest.readers.python.linking.values import Class, Function, Module, attribute, final
from ingest.readers.python.linking.variables import variable_at


def paths_meant(
    names: Sequence[str],
    op: Function | Class | Module,
    owner: Class | None,
    modules: Mapping[str, Module],
) -> list[str]:
    """Return a path for each thing that the names stand for, as its users write it."""
    found: dict[object, str] = {}
    for path in filter(None, (_path_meant(name, op, owner, modules) for name in names)):
        found.setdefault(_target(path, modules) or path, _most_public(path, modules))
    return list(found.values())


def _most_public(path: str, modules: Mapping[str, Module]) -> str:
    """Leave a public path as it is, and look for a better one than an alias or a private module."""
    parts = path.split(".")
    holders = (_target(".".join(parts[:end]), modules) for end in range(len(parts), 0, -1))
    for count, holder in enumerate(holders):
        if isinstance(holder, Module):
            inner = parts[len(parts) - count :]
            path = ".".join((holder.name, *inner))
            if inner and "._" in holder.name:
                exported = (
                    ".".join((each, *inner)) for each in _exporters(holder, inner[0], modules)
                )
                return min(exported, key=lambda each: (each.count("."), each), default=path)
            break
    return path


def _exporters(holder: Module, name: str, modules: Mapping[str, Module]) -> Iterator[str]:
    """The public modules that offer what `holder` has by this name."""
    meant = _target(f"{holder.name}.{name}", modules)
    for path, module in modules.items() if meant else ():
        if (
            name in module.names
            and "._" not in path
            and _target(f"{path}.{name}", modules) is meant
        ):
            listed, exact = module.listed()
            if name in listed or (module.files.is_package and not exact):
                yield path


def _path_meant(
    name: str, op: Function | Class | Module, owner: Class | None, modules: Mapping[str, Module]
) -> str | None:
    """`name` is looked up where `op`, which it cannot mean, is defined, and then further out."""
    module = op if isinstance(op, Module) else op.module
    parts = module.name.split(".")
    packages = [".".join(parts[: length + 1]) for length in range(len(parts))]
    name = name.removeprefix("self.")
    first = name.partition(".")[0]
    if first in modules and _target(name, modules) not in (None, op):
        return name
    for written in (f"{owner.summary.name}.{name}", name) if owner else (name,):
        paths = [f"{package}.{written}" for package in packages]
        if written in standard_library.BUILTINS:
            paths = paths[-1:]
        targets = [_target(path, modules) for path in paths]
        if meant := next((each for each in targets[::-1] if each not in (None, op)), None):
            return paths[targets.index(meant)]
    # A path in another distribution, or in compiled code, is taken on trust.
    is_local = first not in modules and any(
        _target(f"{each}.{first}", modules) for each in packages
    )
    is_whole = "." in name and len(first) > 2 and first.islower() and not is_local
    is_other = _target(name, modules) is not op
    return name if is_whole and is_other and not _is_ruled_out(name, modules) else None


def _is_ruled_out(path: str, modules: Mapping[str, Module]) -> bool:
    parent, _, name = path.rpartition(".")
    owner = _target(parent, modules)
    if not isinstance(owner, Module) or owner.open or owner.is_partial:
        return False
    return name not in owner.names and name not in owner.possible


def _target(path: str, modules: Mapping[str, Module]) -> object:
    first, *rest = path.split(".")
    found: object = modules.get(first)
    for name in rest:
        if not isinstance(found, Module | Class):
            return None
        value = final(attribute(found, name))
        found = value if isinstance(value, Module | Class | Function) else variable_at(found, name)
    return found
