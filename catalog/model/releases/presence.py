"""Whether a path is there in one snapshot, and what it leads to."""

from enum import StrEnum
from typing import NamedTuple, Protocol

from catalog.model.ops.definition import CLASS_KINDS, Definition, Entry, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.paths import (
    is_module_key,
    is_schema_path,
    module_key,
    short_name,
    without_overload,
)
from catalog.model.releases.coverage import Coverage, Fact

# Spelt out, since `dir(object)` differs between versions of Python.
_OBJECT_MEMBERS = frozenset(
    f"__{name}__"
    for names in (
        "class delattr dict dir doc eq format ge getattribute getstate gt hash init init_subclass",
        "le lt module ne new reduce reduce_ex repr setattr sizeof str subclasshook weakref",
    )
    for name in names.split()
)
_MODULE_MEMBERS = _OBJECT_MEMBERS | {
    f"__{name}__"
    for name in ("builtins", "cached", "file", "loader", "name", "package", "path", "spec")
}
_FUNCTION_KINDS = frozenset({OpKind.FUNCTION, OpKind.METHOD})
_PACKET_MEMBERS = frozenset({"default", "op", "overloads"})
"""What the Python object for a schema may have beside its overloads."""


class Presence(StrEnum):
    PRESENT = "PRESENT"
    ABSENT = "ABSENT"
    UNKNOWN = "UNKNOWN"


class State(NamedTuple):
    presence: Presence
    definition: Definition | None = None
    public: bool | None = None
    stored_at: str | None = None
    """The entry that answered: another path for an inherited method or a plain import."""
    removal: Deprecation | None = None
    """For a function that is ABSENT because it only raises: what it says."""
    unsought: frozenset[Fact] = frozenset()
    """What the source that answered did not look for."""
    dynamic: bool = False
    """It is ABSENT by the word of a module's `__getattr__` or replacement."""


ABSENT = State(Presence.ABSENT)
UNKNOWN = State(Presence.UNKNOWN)


class Contents(Protocol):
    """A snapshot, in memory or in the store."""

    @property
    def coverage(self) -> Coverage: ...

    def entry(self, path: str) -> Entry | None: ...


def look_up(contents: Contents, path: str) -> State:
    """The state of an op, or of a module when `path` is a module key."""
    coverage = contents.coverage
    state = _follow(contents, path) or (ABSENT if coverage.covers(path) else UNKNOWN)
    if coverage.unsought and state is not UNKNOWN:
        return state._replace(unsought=coverage.unsought)
    return state


def state_of(definition: Definition, public: bool, stored_at: str) -> State:
    if definition.kind is OpKind.TOMBSTONE:
        removal = definition.deprecation or Deprecation()
        return State(Presence.ABSENT, None, public, stored_at, removal, dynamic=definition.dynamic)
    return State(Presence.PRESENT, definition, public, stored_at)


def _follow(contents: Contents, path: str) -> State | None:
    """None when nothing on the way to `path` has a say, which leaves it to the coverage."""
    if entry := contents.entry(path):
        return state_of(*entry, path)
    if is_schema_path(path):
        return None
    if not is_module_key(path) and (entry := contents.entry(module_key(path))):
        return state_of(*entry, module_key(path))
    parent, _, name = path.rpartition(".")
    if not parent:
        return None
    module = _module(contents, parent)
    if module:
        if is_module_key(path):
            return State(Presence.PRESENT, module, False, module_key(module.defined_at))
        own = contents.entry(module_key(parent))
        state = _in_module(contents, module, name, bool(own and own.public))
        # A class may share its path with the module that defines it.
        if state or not contents.entry(parent):
            return state
    owner = _follow(contents, parent)
    if owner is None or owner.definition is None:
        return ABSENT if owner and owner.removal else owner
    if is_module_key(path):
        return None
    if owner.definition.kind in _FUNCTION_KINDS:
        # Decorators and assignments give a function attributes, which no reader lists.
        return None if module else UNKNOWN
    return _in_class(contents, owner, name)


def _module(contents: Contents, name: str) -> Definition | None:
    """The module that a dotted name leads to, through aliases such as `import x.y as P`."""
    entry = contents.entry(module_key(name))
    if entry is None and "." in name:
        package_name, _, last = name.rpartition(".")
        if package := _module(contents, package_name):
            entry = contents.entry(
                module_key(package.names.get(last) or f"{package.defined_at}.{last}")
            )
    return entry.definition if entry else None


def _in_module(contents: Contents, module: Definition, name: str, public: bool) -> State | None:
    own_path = f"{module.defined_at}.{name}"
    target = module.names.get(name) or own_path
    for place in (target, module_key(target)):
        if entry := contents.entry(place):
            # A module that is public under a second name has the same public members there.
            aliased = name not in module.names and public
            return state_of(entry.definition, aliased and entry.public, place)
    is_possible = name in module.names or name in _MODULE_MEMBERS or module.open
    if is_possible or not contents.coverage.covers(own_path):
        return UNKNOWN
    return ABSENT._replace(dynamic=True) if module.dynamic else None


def _overload(contents: Contents, owner: State, schema: str, name: str) -> State:
    """`f.out`, where the Python name `f` stands for a schema."""
    path = schema if name == "default" else f"{schema}.{name}"
    if entry := contents.entry(path):
        return state_of(entry.definition, bool(owner.public), path)
    is_other_member = name in _PACKET_MEMBERS or name.startswith("_")
    return ABSENT if contents.coverage.covers(path) and not is_other_member else UNKNOWN


def _in_class(contents: Contents, owner: State, name: str) -> State | None:
    definition = owner.definition
    assert definition is not None
    if definition.kind is OpKind.SCHEMA:
        return _overload(contents, owner, without_overload(definition.defined_at), name)
    # A value's class does not list all that the object has.
    is_value = definition.kind in (OpKind.CONSTANT, OpKind.PROPERTY, OpKind.NAME)
    if definition.instance_of:
        entry = contents.entry(definition.instance_of)
        if entry is None:
            return UNKNOWN
        definition = entry.definition
    if definition.kind not in CLASS_KINDS:
        return UNKNOWN if is_value else None
    unsure = is_value or definition.bases is None or name in _OBJECT_MEMBERS
    if Fact.REGISTRATIONS in contents.coverage.unsought and definition.is_bare_class:
        # An older reader let a private placeholder, patched in by one branch, replace a class.
        unsure |= short_name(definition.defined_at).startswith("_")
    for class_path in (definition.defined_at, *definition.mro):
        member_path = f"{class_path}.{name}"
        if member := contents.entry(member_path):
            public = bool(owner.public) and not name.startswith("_")
            return state_of(member.definition, public, member_path)
        ancestor = contents.entry(class_path)
        if ancestor and name in ancestor.definition.names:
            return UNKNOWN
        if not ancestor or ancestor.definition.open or not contents.coverage.covers(member_path):
            unsure = True
    return UNKNOWN if unsure else ABSENT
