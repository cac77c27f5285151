"""Listing the paths of a package whose imports have been followed."""

from collections.abc import Mapping

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Definition, Entry, OpKind
from catalog.model.ops.paths import module_key, scopes
from ingest.readers.python.describing import roles
from ingest.readers.python.describing.constants import is_op_name
from ingest.readers.python.describing.conventions import Conventions
from ingest.readers.python.describing.definitions import Amend, Described, Describer, only_named
from ingest.readers.python.describing.homes import Homes, Op
from ingest.readers.python.describing.supplied import as_supplied, noted_names
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Hierarchy
from ingest.readers.python.linking.values import (
    Binding,
    Class,
    Function,
    Instance,
    Module,
    Opaque,
    Variable,
    final,
)
from ingest.readers.python.linking.variables import variable_at

MAX_PATHS = 1_000_000

_FOR_ANNOTATIONS = frozenset({"typing", "typing_extensions", "__future__"})


def list_entries(
    program: Program, conventions: Conventions, amended: Amend
) -> tuple[dict[str, Entry], Describer]:
    hierarchy = Hierarchy()
    modules = program.modules.values()
    listed = {module: set(module.listed()[0]) for module in modules}
    bindings = {module: _ops_bound(module, hierarchy, conventions) for module in modules}
    homes = Homes(bindings)
    describer = Describer(program, homes, hierarchy, conventions, amended)
    entries: dict[str, Entry] = {}
    for module, ops in bindings.items():
        is_public = "._" not in f".{module.name}" and not conventions.is_internal(module.name)
        own, exact = listed[module], module.listed()[1]
        noted = dict(noted_names(module, describer))
        plain_imports: dict[str, str] = {}
        for name, op in ops.items():
            path, home = f"{module.name}.{name}", homes.of(op)
            if name in noted:
                continue
            if (
                module.files.is_package
                or name in own
                or name not in module.imported
                or path == home
            ):
                # A top package's `__all__` is seldom whole, so the defining module's counts too.
                is_listed = name in own or ("." not in module.name and name in listed[op.module])
                is_incidental = isinstance(op, Variable) and op.incidental
                public = (
                    is_public and name[0] != "_" and (is_listed or not (exact or is_incidental))
                )
                add_entry(entries, path, as_supplied(describer.describe(op), module, name), public)
            else:
                plain_imports[name] = home
        unread = _unread_exports(module, own, program).difference(ops)
        named = only_named(
            (module.provided | unread).difference(ops if module.computed else ()), module.name
        )
        for name, described in named.items():
            is_offered = name in own or name in module.provided or not exact
            public = is_public and name[0] != "_" and is_offered
            add_entry(
                entries, f"{module.name}.{name}", as_supplied(described, module, name), public
            )
        for name, definition in noted.items():
            entries[f"{module.name}.{name}"] = Entry(definition, is_public and name[0] != "_")
        record = _module_record(module, {*ops, *named, *noted}, plain_imports, describer)
        entries[module_key(module.name)] = Entry(record, is_public)
    for cls in homes.unbound:
        add_entry(entries, homes.of(cls), describer.describe(cls), False)
    return entries, describer


def _ops_bound(module: Module, hierarchy: Hierarchy, conventions: Conventions) -> dict[str, Op]:
    ops: dict[str, Op] = {}
    for name in sorted(module.names):
        value = final(module.names[name])
        if isinstance(value, Function):
            if value.binding is not Binding.PROPERTY:
                ops[name] = value
        elif isinstance(value, Class) or (
            isinstance(value, Instance) and _is_callable(value, hierarchy, conventions)
        ):
            ops[name] = value
        elif isinstance(value, Module) or not is_op_name(name):
            continue
        elif (variable := variable_at(module, name)) and variable.certain:
            ops[name] = variable
    return ops


def _unread_exports(module: Module, listed: set[str], program: Program) -> set[str]:
    """Imports from code that was not read, which the module offers as its own."""
    found = set()
    offered = module.imported if module.files.is_package else module.imported & listed
    for name in filter(is_op_name, offered):
        value = final(module.names.get(name))
        if not isinstance(value, Opaque) or value.name.partition(".")[0] in _FOR_ANNOTATIONS:
            continue
        holders = (program.modules[each] for each in scopes(value.name) if each in program.modules)
        source = next(holders, None)
        is_compiled = source is not None and source.is_compiled
        is_own = module.files.is_package and (is_compiled or value.name == f"builtins.{name}")
        if is_own or ("." in value.name and name in listed):
            found.add(name)
    return found


def _is_callable(instance: Instance, hierarchy: Hierarchy, conventions: Conventions) -> bool:
    cls = final(instance.of)
    if not isinstance(cls, Class):
        return False
    order = hierarchy.order(cls)
    if conventions.primitive_call(order):
        return True
    return roles.call_role(order, conventions.call_methods, trusts_prose=False).owner is not None


def add_entry(entries: dict[str, Entry], path: str, described: Described, public: bool) -> None:
    if len(entries) >= MAX_PATHS:
        raise BadInput(f"The package has more than {MAX_PATHS:,} paths to functions and classes")
    # A class that shadows its module can have a method where the module has a function.
    if path not in entries or described.definition.defined_at == path:
        entries[path] = Entry(described.definition, public)
    for name, member in described.members.items():
        add_entry(entries, f"{path}.{name}", member, public and name[0] != "_")


def _module_record(
    module: Module, listed: set[str], plain_imports: Mapping[str, str], describer: Describer
) -> Definition:
    names: dict[str, str | None] = dict(plain_imports)
    bound = module.names.keys() | module.possible | module.stub_imports.keys()
    for name in sorted(bound - listed):
        value = final(module.names.get(name))
        if isinstance(value, Module):
            if value is not module.submodules.get(name):
                names[name] = value.name
        elif name not in module.submodules:
            names[name] = None
    deprecation = describer.deprecations.of_module(module)
    return Definition(
        OpKind.MODULE,
        module.name,
        module.file,
        deprecated=None if module.unread else deprecation is not None,
        deprecation=deprecation,
        names=names,
        open=module.open or module.is_partial,
        dynamic=bool(module.hidden),
    )
