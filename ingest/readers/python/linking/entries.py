"""Listing the paths of a package whose imports have been followed."""

from collections.abc import Mapping, Sequence

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Definition, Entry, OpKind
from catalog.model.ops.paths import module_key
from ingest.readers.python.linking import roles
from ingest.readers.python.linking.definitions import Described, Describer, is_primitive
from ingest.readers.python.linking.homes import Homes, Op
from ingest.readers.python.linking.inheritance import Hierarchy
from ingest.readers.python.linking.profiles import Profile
from ingest.readers.python.linking.values import Binding, Class, Function, Instance, Module, final

MAX_PATHS = 1_000_000


def list_entries(modules: Sequence[Module], profile: Profile) -> dict[str, Entry]:
    hierarchy = Hierarchy()
    bindings = {module: _ops_bound(module, hierarchy, profile) for module in modules}
    homes = Homes(bindings)
    describer = Describer(homes, hierarchy, profile)
    entries: dict[str, Entry] = {}
    for module, ops in bindings.items():
        is_public = "._" not in f".{module.name}" and not profile.is_internal(module.name)
        names, exact = module.listed()
        listed = set(names)
        advertised = listed if "." in module.name else listed | _listed_at_home(ops)
        plain_imports: dict[str, str] = {}
        for name, op in ops.items():
            path, home = f"{module.name}.{name}", homes.of(op)
            re_exported = module.files.is_package or name in listed or name not in module.imported
            if re_exported or path == home:
                public = is_public and name[0] != "_" and (name in advertised or not exact)
                _add(entries, path, describer.describe(op), public)
            else:
                plain_imports[name] = home
        record = _module_record(module, ops, plain_imports, profile)
        entries[module_key(module.name)] = Entry(record, False)
    for cls in homes.unbound:
        _add(entries, homes.of(cls), describer.describe(cls), False)
    return entries


def _listed_at_home(ops: Mapping[str, Op]) -> set[str]:
    """A top package's `__all__` is seldom whole: torch's lacks `einsum`, MindSpore's `grad`."""
    listed = {module: set(module.listed()[0]) for module in {op.module for op in ops.values()}}
    return {name for name, op in ops.items() if name in listed[op.module]}


def _ops_bound(module: Module, hierarchy: Hierarchy, profile: Profile) -> dict[str, Op]:
    ops: dict[str, Op] = {}
    for name in sorted(module.names):
        value = final(module.names[name])
        if isinstance(value, Function):
            if value.binding is not Binding.PROPERTY:
                ops[name] = value
        elif isinstance(value, Class) or (
            isinstance(value, Instance) and _is_callable(value, hierarchy, profile)
        ):
            ops[name] = value
    return ops


def _is_callable(instance: Instance, hierarchy: Hierarchy, profile: Profile) -> bool:
    cls = final(instance.of)
    if not isinstance(cls, Class):
        return False
    order = hierarchy.order(cls)
    return is_primitive(order, profile) or roles.call_role(order, profile).owner is not None


def _add(entries: dict[str, Entry], path: str, described: Described, public: bool) -> None:
    if len(entries) >= MAX_PATHS:
        raise BadInput(f"The package has more than {MAX_PATHS:,} paths to functions and classes")
    # A class that shadows its module can have a method where the module has a function.
    if path not in entries or described.definition.defined_at == path:
        entries[path] = Entry(described.definition, public)
    for name, member in described.members.items():
        _add(entries, f"{path}.{name}", member, public and name[0] != "_")


def _module_record(
    module: Module, ops: Mapping[str, Op], plain_imports: Mapping[str, str], profile: Profile
) -> Definition:
    names: dict[str, str | None] = dict(plain_imports)
    bound = module.names.keys() | module.possible | module.stub_imports.keys()
    for name in sorted(bound - ops.keys()):
        value = final(module.names.get(name))
        if isinstance(value, Module):
            if value is not module.submodules.get(name):
                names[name] = value.name
        elif name not in module.submodules:
            names[name] = None
    is_open = module.open or profile.has_partial_stub(module)
    return Definition(OpKind.MODULE, module.name, module.file, names=names, open=is_open)
