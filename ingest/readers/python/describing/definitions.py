"""Functions, classes, instances and variables as the catalog's definitions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import Signature, SignatureRole
from ingest.readers.python import standard_library
from ingest.readers.python.describing import roles
from ingest.readers.python.describing.abstract import is_abstract
from ingest.readers.python.describing.constants import Constants, is_op_name
from ingest.readers.python.describing.constructors import Constructors
from ingest.readers.python.describing.conventions import Conventions
from ingest.readers.python.describing.deprecations import Deprecations
from ingest.readers.python.describing.forwarding import Forwarder, own_calls
from ingest.readers.python.describing.homes import Homes, Op
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Ancestor, Hierarchy
from ingest.readers.python.linking.values import (
    Binding,
    Class,
    Function,
    Instance,
    Variable,
    final,
)
from ingest.readers.python.wrapping.decorators import Decorators

Amend = Callable[[Definition, Function | Class, Class | None, "Describer"], Definition]
"""Adds what a framework knows to a definition. The class is a method's."""


class Described(NamedTuple):
    definition: Definition
    members: Mapping[str, "Described"] = {}


class Describer:
    def __init__(
        self,
        program: Program,
        homes: Homes,
        hierarchy: Hierarchy,
        conventions: Conventions,
        amended: Amend,
    ) -> None:
        self.program = program
        self.homes = homes
        self.hierarchy = hierarchy
        self._decorators = Decorators(program, hierarchy, conventions.transparent_decorators)
        self.deprecations = Deprecations(program, conventions, self._decorators)
        self._constants = Constants(program, homes)
        self._conventions = conventions
        self._amended = amended
        self._trusts_prose = conventions.documented_signatures
        self._constructors = Constructors(program, hierarchy, self._decorators, self._trusts_prose)
        self._forwarder = Forwarder(program, hierarchy, self._decorators, self._constructors)
        self._described: dict[Op, Described] = {}

    def describe(self, op: Op) -> Described:
        if op not in self._described:
            if isinstance(op, Function):
                described = Described(self.function(op, self.homes.of(op), None))
            elif isinstance(op, Class):
                described = self._class(op)
            elif isinstance(op, Variable):
                described = Described(self._constants.of_module(op))
            else:
                described = Described(self._instance(op))
            self._described[op] = described
        return self._described[op]

    def function(self, function: Function, path: str, owner: Class | None) -> Definition:
        file = function.module.file
        if removal := self.deprecations.removal(function, owner):
            return Definition(OpKind.TOMBSTONE, path, file, deprecated=True, deprecation=removal)
        signatures: tuple[Signature, ...] | None
        gives = None
        if owner and function.binding is Binding.PROPERTY:
            kind, signatures = OpKind.PROPERTY, ()
            gives = self._constants.annotated(function.summary.signature.returns, function.module)
        else:
            kind = OpKind.METHOD if owner else OpKind.FUNCTION
            signatures = roles.signatures_of(function, self._trusts_prose, in_class=bool(owner))
            if signatures:
                signatures = self._decorators.seen(signatures, function, in_class=bool(owner))
                signatures = self.deprecations.on_parameters(signatures, function)
                signatures = self._forwarder.followed(signatures, function, owner, owner)
        order = self.hierarchy.order(owner) if owner else []
        deprecation = self.deprecations.of_function(function, path, owner)
        definition = Definition(
            kind,
            path,
            file,
            signatures,
            deprecated=deprecation is not None,
            deprecation=deprecation,
            instance_of=gives,
            returned_class=self._constants.returned_class(signatures or (), function.module),
            abstract=owner is not None and is_abstract(function, order),
            static=kind is OpKind.METHOD and function.binding is not Binding.METHOD,
            called_as=own_calls(order, short_name(path)) if kind is OpKind.METHOD else (),
        )
        return self._amended(definition, function, owner, self)

    def _class(self, cls: Class) -> Described:
        order = self.hierarchy.order(cls)
        path = self.homes.of(cls)
        init = self._constructors.role(cls)
        primitive_call = self._conventions.primitive_call(order)
        call = primitive_call or roles.call_role(
            order, self._conventions.call_methods, self._trusts_prose
        )
        call = roles.decorated(call, self._decorators)
        by_role = {SignatureRole.INIT: init, SignatureRole.CALL: call}
        members = self._members(cls, {"__init__", init.method, call.method})
        bases = self.hierarchy.bases(cls)
        own = (cls.names.get(name or "") for name in ("__init__", "__new__", call.method))
        methods = [each for each in own if isinstance(each, Function)]
        deprecation = self.deprecations.of_class(cls, path, methods)
        definition = Definition(
            OpKind.PRIMITIVE if primitive_call else OpKind.CLASS,
            path,
            cls.module.file,
            tuple(
                each for name, role in by_role.items() for each in self._in_role(cls, name, role)
            ),
            tuple(name for name, role in by_role.items() if role.signatures is None),
            deprecated=deprecation is not None,
            deprecation=deprecation,
            bases=None if "?" in bases else tuple(map(self._name, bases)),
            mro=tuple(self.homes.of(each) for each in order[1:] if isinstance(each, Class)),
            names=dict.fromkeys(sorted(_other_names(order, bases) - members.keys())),
            abstract=call.owner is cls and is_abstract(cls.names.get(call.method or ""), order),
            open=cls.open or _has_unread_members(cls, bases),
        )
        return Described(self._amended(definition, cls, None, self), members)

    def _name(self, ancestor: Ancestor) -> str:
        if isinstance(ancestor, Class):
            return self.homes.of(ancestor)
        return ancestor.removeprefix("builtins.")

    def _in_role(self, cls: Class, name: SignatureRole, role: roles.Role) -> list[Signature]:
        owner = role.owner or cls
        source = self.homes.of(owner) if owner is not cls else None
        is_call = name is SignatureRole.CALL
        method = final(owner.names.get(role.method or ""))
        signatures = self.deprecations.on_parameters(
            role.signatures or (),
            method if isinstance(method, Function) else None,
            () if is_call else _down_from(owner, self.hierarchy.order(cls)),
        )
        if isinstance(method, Function) and not is_call and self._constructors.is_plain(cls):
            signatures = self._forwarder.followed(signatures, method, owner, cls)
        return [
            each.changed(
                role=name, returns=each.returns if is_call else None, inherited_from=source
            )
            for each in signatures
        ]

    def _members(self, cls: Class, left_out: set[str | None]) -> dict[str, Described]:
        methods: dict[Function, list[str]] = {}
        order, path = self.hierarchy.order(cls), self.homes.of(cls)
        members = only_named(cls.provided, path)
        fields = self._constructors.records.field_names(cls)
        for name in sorted(cls.names.keys() - left_out):
            value, variable = final(cls.names[name]), cls.variables.get(name)
            if isinstance(value, Function):
                methods.setdefault(value, []).append(name)
            elif isinstance(value, Class) and value.outer is cls:
                members[name] = self.describe(value)
            elif variable and variable.certain and is_op_name(name) and name not in fields:
                members[name] = Described(self._constants.of_class(variable, order))
        for name in sorted(_own_attributes(order).difference(members, fields, left_out)):
            attribute = Definition(
                OpKind.CONSTANT, f"{path}.{name}", cls.module.file, on_instances=True
            )
            members[name] = Described(attribute)
        for method, names in methods.items():
            home = method.summary.name if method.summary.name in names else names[0]
            described = Described(self.function(method, f"{path}.{home}", cls))
            for name in names:
                members[name] = described
        for name in cls.added.intersection(members):
            members[name] = Described(members[name].definition.changed(dynamic=True))
        return members

    def _instance(self, instance: Instance) -> Definition:
        cls = final(instance.of)
        assert isinstance(cls, Class)
        of = self.describe(cls).definition
        calls = of.overloads(SignatureRole.CALL)
        signatures = calls and tuple(
            each.changed(inherited_from=each.inherited_from or of.defined_at) for each in calls
        )
        path = self.homes.of(instance)
        return Definition(
            OpKind.INSTANCE, path, instance.module.file, signatures, instance_of=of.defined_at
        )


def only_named(names: Iterable[str], path: str) -> dict[str, Described]:
    """Members of `path` of which nothing is known but that they are there."""
    return {name: Described(Definition(OpKind.NAME, f"{path}.{name}")) for name in sorted(names)}


def _has_unread_members(cls: Class, bases: Sequence[Ancestor]) -> bool:
    if cls.measured:
        return False
    unread = (each for each in bases if isinstance(each, str))
    return cls.module.is_stub or any(each not in standard_library.MEMBERS for each in unread)


def _down_from(owner: Class, order: Sequence[Ancestor]) -> list[Class]:
    """The classes from this one to the first of the order."""
    return [each for each in order[order.index(owner) :: -1] if isinstance(each, Class)]


def _own_attributes(order: Sequence[Ancestor]) -> set[str]:
    """Those that its constructor sets, unless it would have them anyway."""
    cls, *ancestors = (each for each in order if isinstance(each, Class))
    names = set(filter(str.isidentifier, cls.summary.constructed))
    for each in ancestors if names else ():
        names.difference_update(each.names, each.provided, each.summary.constructed)
    return {name for name in names if not isinstance(final(cls.names.get(name)), Function | Class)}


def _other_names(order: Sequence[Ancestor], bases: Sequence[Ancestor]) -> set[str]:
    cls, *ancestors = (each for each in order if isinstance(each, Class))
    # An inherited member is there, whether or not `self.data = ...` or a patch overrides it.
    names = cls.possible.union(cls.summary.instance_attributes)
    for each in ancestors if names else ():
        names = {name for name in names if name not in each.names and name not in each.provided}
        names.difference_update(each.summary.constructed)
    names.update(cls.names)
    slots = cls.names.get("__slots__")
    if isinstance(slots, list):
        names.update(each for each in slots if isinstance(each, str))
    for base in bases:
        if isinstance(base, str):
            names |= standard_library.MEMBERS.get(base, frozenset())
    return set(filter(str.isidentifier, names))
