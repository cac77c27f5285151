"""Functions, classes and instances as the catalog's definitions."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.signature import Signature, SignatureRole
from ingest.readers.python.linking import primitives, roles
from ingest.readers.python.linking.functions import is_deprecation
from ingest.readers.python.linking.homes import Homes, Op
from ingest.readers.python.linking.inheritance import Ancestor, Hierarchy
from ingest.readers.python.linking.profiles import Profile
from ingest.readers.python.linking.values import Binding, Class, Function, Instance, final


class Described(NamedTuple):
    definition: Definition
    members: Mapping[str, "Described"] = {}


class Describer:
    def __init__(self, homes: Homes, hierarchy: Hierarchy, profile: Profile) -> None:
        self._homes = homes
        self._hierarchy = hierarchy
        self._profile = profile
        self._described: dict[Op, Described] = {}

    def describe(self, op: Op) -> Described:
        if op not in self._described:
            if isinstance(op, Function):
                described = Described(self._function(op, self._homes.of(op), in_class=False))
            elif isinstance(op, Class):
                described = self._class(op)
            else:
                described = Described(self._instance(op))
            self._described[op] = described
        return self._described[op]

    def _function(self, function: Function, path: str, *, in_class: bool) -> Definition:
        signatures: tuple[Signature, ...] | None
        if in_class and function.binding is Binding.PROPERTY:
            kind, signatures = OpKind.PROPERTY, ()
        else:
            kind = OpKind.METHOD if in_class else OpKind.FUNCTION
            signatures = roles.signatures_of(function, self._profile, in_class=in_class)
        docstring = function.summary.docstring
        has_platforms = self._profile.primitives
        deprecated = function.deprecated or (has_platforms and docstring.deprecated)
        targets = docstring.platforms if has_platforms else None
        return Definition(kind, path, function.module.file, signatures, (), deprecated, targets)

    def _class(self, cls: Class) -> Described:
        order = self._hierarchy.order(cls)
        classes = [each for each in order if isinstance(each, Class)]
        primitive = is_primitive(order, self._profile)
        init = roles.init_role(order, self._profile)
        call = (roles.primitive_call_role if primitive else roles.call_role)(order, self._profile)
        by_role = {SignatureRole.INIT: init, SignatureRole.CALL: call}
        members = self._members(cls, {"__init__", init.method, call.method})
        bases = self._hierarchy.bases(cls)
        docstring = cls.summary.docstring
        has_platforms = self._profile.primitives
        definition = Definition(
            OpKind.PRIMITIVE if primitive else OpKind.CLASS,
            self._homes.of(cls),
            cls.module.file,
            tuple(
                each for name, role in by_role.items() for each in self._in_role(cls, name, role)
            ),
            tuple(name for name, role in by_role.items() if role.signatures is None),
            deprecated=_is_deprecated(cls, call) or (has_platforms and docstring.deprecated),
            targets=docstring.platforms if has_platforms else None,
            attributes=primitives.attributes(classes) if primitive else None,
            bases=None if "?" in bases else tuple(map(self._name, bases)),
            mro=tuple(self._homes.of(each) for each in classes[1:]),
            names=dict.fromkeys(sorted(_other_names(cls, bases) - members.keys())),
            open=cls.open or self._has_unread_members(cls, bases),
        )
        return Described(definition, members)

    def _name(self, ancestor: Ancestor) -> str:
        if isinstance(ancestor, Class):
            return self._homes.of(ancestor)
        return ancestor.removeprefix("builtins.")

    def _has_unread_members(self, cls: Class, bases: Sequence[Ancestor]) -> bool:
        if cls.compiled_names_known:
            return False
        return self._profile.has_partial_stub(cls.module) or any(
            isinstance(each, str) and not roles.builtin_class(each) for each in bases
        )

    def _in_role(self, cls: Class, name: SignatureRole, role: roles.Role) -> list[Signature]:
        source = self._homes.of(role.owner) if role.owner and role.owner is not cls else None
        is_call = name is SignatureRole.CALL
        return [
            Signature(
                name, each.parameters, each.returns if is_call else None, source, each.documented
            )
            for each in role.signatures or ()
        ]

    def _members(self, cls: Class, left_out: set[str | None]) -> dict[str, Described]:
        members: dict[str, Described] = {}
        methods: dict[Function, list[str]] = {}
        for name in sorted(cls.names.keys() - left_out):
            value = final(cls.names[name])
            if isinstance(value, Function):
                methods.setdefault(value, []).append(name)
            elif isinstance(value, Class) and value.outer is cls:
                members[name] = self.describe(value)
        path = self._homes.of(cls)
        for method, names in methods.items():
            home = method.summary.name if method.summary.name in names else names[0]
            described = Described(self._function(method, f"{path}.{home}", in_class=True))
            for name in names:
                members[name] = described
        return members

    def _instance(self, instance: Instance) -> Definition:
        cls = final(instance.of)
        assert isinstance(cls, Class)
        of = self.describe(cls).definition
        calls = of.overloads(SignatureRole.CALL)
        signatures = calls and tuple(
            each.changed(inherited_from=each.inherited_from or of.defined_at) for each in calls
        )
        path = self._homes.of(instance)
        return Definition(
            OpKind.INSTANCE, path, instance.module.file, signatures, instance_of=of.defined_at
        )


def is_primitive(order: Sequence[Ancestor], profile: Profile) -> bool:
    return profile.primitives and any(map(primitives.is_root, order))


def _is_deprecated(cls: Class, call: roles.Role) -> bool:
    methods = (cls.names.get(name or "") for name in ("__init__", "__new__", call.method))
    return any(map(is_deprecation, cls.summary.decorators)) or any(
        isinstance(each, Function) and each.deprecated for each in methods
    )


def _other_names(cls: Class, bases: Sequence[Ancestor]) -> set[str]:
    names = {*cls.names, *cls.possible, *cls.summary.instance_attributes}
    slots = cls.names.get("__slots__")
    if isinstance(slots, list):
        names.update(each for each in slots if isinstance(each, str))
    for base in bases:
        if isinstance(base, str) and (builtin := roles.builtin_class(base)):
            names |= _builtin_members(builtin)
    return set(filter(str.isidentifier, names))


@cache
def _builtin_members(builtin: type) -> frozenset[str]:
    of_named_tuples = ("_asdict", "_field_defaults", "_fields", "_make", "_replace")
    own = frozenset(dir(builtin)).difference(dir(object))
    return own.union(of_named_tuples) if builtin is tuple else own
