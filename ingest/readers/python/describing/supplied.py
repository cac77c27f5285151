"""The names that a module's `__getattr__` gives with a warning, or refuses with a reason."""

from collections.abc import Iterator, Mapping

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from ingest.readers.python import standard_library
from ingest.readers.python.describing.definitions import Described, Describer
from ingest.readers.python.describing.mentions import paths_meant
from ingest.readers.python.linking.values import Class, Function, Module, Opaque, final
from ingest.readers.python.prose import deprecations as prose


def noted_names(module: Module, describer: Describer) -> Iterator[tuple[str, Definition]]:
    """Yield each such name, with a deprecated definition or a tombstone."""
    modules = describer.program.modules
    for name, message in module.removed.items():
        path, is_declared = f"{module.name}.{name}", name in module.declared
        removed = Definition(OpKind.TOMBSTONE, path, module.file, dynamic=is_declared)
        yield name, _noted(removed, message, module, name, modules)
    for name, (given, message) in module.deprecated.items():
        path, value = f"{module.name}.{name}", final(given)
        if isinstance(value, Opaque):
            value = final(module.names.get(name))  # as declared for type checkers
        if isinstance(value, Class) or (
            isinstance(value, Function) and describer.homes.bound(value)
        ):
            definition = describer.describe(value).definition
        elif isinstance(value, Function):
            definition = describer.function(value, path, None)
        else:
            definition = Definition(OpKind.NAME, path)
        yield name, _noted(definition.changed(dynamic=True), message, module, name, modules)


def as_supplied(described: Described, module: Module, name: str) -> Described:
    """Return it marked as dynamic if nothing but the code of a `__getattr__` shows the name."""
    if name not in module.computed or name in module.declared:
        return described
    return described._replace(definition=described.definition.changed(dynamic=True))


def _noted(
    definition: Definition, message: str, module: Module, name: str, modules: Mapping[str, Module]
) -> Definition:
    said = _notice(message, module, name, modules)
    said = said.changed(refused=definition.kind is OpKind.TOMBSTONE)
    return definition.changed(deprecated=True, deprecation=said)


def _notice(message: str, module: Module, name: str, modules: Mapping[str, Module]) -> Deprecation:
    """With those of the names that the message recommends which the package has."""
    written = [
        _spelled_out(each, module, modules)
        for each in prose.replacements_in(message)
        if each not in standard_library.BUILTINS
    ]
    paths = paths_meant(written, module, None, modules)
    own = [e for e in paths if e.partition(".")[0] in modules and e != f"{module.name}.{name}"]
    return Deprecation.naming(prose.message_of(message), own)


def _spelled_out(written: str, module: Module, modules: Mapping[str, Module]) -> str:
    first, dot, rest = written.partition(".")
    packages = (module.name, module.name.partition(".")[0]) if dot and first not in modules else ()
    return next((f"{each}.{rest}" for each in packages if _abbreviates(first, each)), written)


def _abbreviates(short: str, name: str) -> bool:
    """Return whether `name` is imported as `short` by custom, as `jax.numpy` is as `jnp`."""
    letters = iter(name)
    return short[0] == name[0] and all(each in letters for each in short)
