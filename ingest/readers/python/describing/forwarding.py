"""Which keywords a function's `**kwargs` really takes, by following them to where they end."""

from collections.abc import Sequence
from typing import NamedTuple

from catalog.model.ops.signature import Forwarded, OwnCall, ParameterKind, Signature
from ingest.readers.python.describing import roles
from ingest.readers.python.describing.constructors import Constructors
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Ancestor, Hierarchy
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import Class, Function, final
from ingest.readers.python.parsing.calls import SELF, SUPER
from ingest.readers.python.summary import DottedName
from ingest.readers.python.wrapping.decorators import Decorators

_DEEPEST = 8


class _Callee(NamedTuple):
    function: Function
    owner: Class | None = None
    """The class that defines it."""
    receiver: Class | None = None
    """The class on which it is called, whose order `self` and `super()` follow."""


class Forwarder:
    def __init__(
        self,
        program: Program,
        hierarchy: Hierarchy,
        decorators: Decorators,
        constructors: Constructors,
    ) -> None:
        self._program, self._hierarchy = program, hierarchy
        self._decorators, self._constructors = decorators, constructors
        self._found: dict[_Callee, Forwarded | None] = {}

    def followed(
        self,
        signatures: Sequence[Signature],
        function: Function,
        owner: Class | None,
        receiver: Class | None,
    ) -> tuple[Signature, ...]:
        """Return a function's signatures, with where its `**kwargs` ends if that is known."""
        match signatures:
            case [only] if function.summary.forwarding and not only.documented:
                found = self._forwarded(_Callee(function, owner, receiver), 0)
                return (only.changed(forwarded=found) if found and _takes_any(only) else only,)
        return tuple(signatures)

    def _forwarded(self, caller: _Callee, depth: int) -> Forwarded | None:
        forwarding = caller.function.summary.forwarding
        if caller in self._found or forwarding is None or depth > _DEEPEST:
            return self._found.get(caller)
        self._found[caller] = None
        ends = [self._end(each, caller, depth) for each in forwarding.callees]
        if known := [each for each in ends if each] if all(ends) else None:
            keywords = {*forwarding.consumed}.union(*(each.keywords for each in known))
            by_class = any(each.name in (SELF, SUPER) for each in forwarding.callees)
            if self._keywords(caller) is not None:
                self._found[caller] = Forwarded(known[0].to, tuple(sorted(keywords)), by_class)
        return self._found[caller]

    def _end(self, name: DottedName, caller: _Callee, depth: int) -> Forwarded | None:
        """Return all the keywords that a callee takes, unless it may take any."""
        callee = self._resolve(name, caller)
        if isinstance(callee, Class) and self._constructors.is_plain(callee):
            role = self._constructors.role(callee)
            method = final(role.owner.names.get(role.method or "")) if role.owner else None
            match role.signatures:
                case [only] if not (only.documented or only.doubts or _takes_any(only)):
                    return Forwarded(callee.summary.name, _names(only))
                case [only] if isinstance(method, Function) and not only.derived_from:
                    callee = _Callee(method, role.owner, callee)
        if not isinstance(callee, _Callee) or (own := self._keywords(callee)) is None:
            return None
        summary = callee.function.summary
        if not _takes_any(summary.signature):
            owner = f"{callee.owner.summary.name}." if callee.owner else ""
            return Forwarded(owner + summary.name, own)
        onward = self._forwarded(callee, depth + 1)
        return onward and Forwarded(onward.to, (*own, *onward.keywords))

    def _keywords(self, callee: _Callee) -> tuple[str, ...] | None:
        """Return those that it and its decorators name, or None if a decorator may take others."""
        function, in_class = callee.function, callee.owner is not None
        match roles.signatures_of(function, trusts_prose=False, in_class=in_class):
            case [only] if not only.documented:
                named = [e for e in only.parameters if e.kind is not ParameterKind.VAR_KEYWORD]
                closed = (only.changed(parameters=tuple(named)),)
                (seen,) = self._decorators.seen(closed, function, in_class=in_class)
                return None if seen.doubts or _takes_any(seen) else _names(seen)
        return None

    def _resolve(self, name: DottedName, caller: _Callee) -> _Callee | Class | None:
        function, owner, receiver = caller
        if name.name in (SELF, SUPER):
            order = self._hierarchy.order(receiver) if receiver and owner else []
            start = order.index(owner) + 1 if name.name == SUPER and owner in order else 0
            return _method(order[start:], name.attributes[0], receiver)
        scope = function.closure or Scope(function.module, function.module)
        if name.attributes:
            holder = final(self._program.evaluate(name._replace(attributes=name[1][:-1]), scope))
            if isinstance(holder, Class):
                # `Base.__init__(self, ...)` goes on with the caller's class.
                is_base = receiver is not None and holder in self._hierarchy.order(receiver)
                order = self._hierarchy.order(holder)
                return _method(order, name.attributes[-1], receiver if is_base else holder)
        found = final(self._program.evaluate(name, scope))
        if isinstance(found, Function):
            return None if found.is_bound else _Callee(found)
        return found if isinstance(found, Class) else None


def own_calls(order: Sequence[Ancestor], name: str) -> tuple[OwnCall, ...]:
    """Return how a class and its ancestors call a method, from methods that are not overridden."""
    found: list[OwnCall] = []
    classes = [each for each in order if isinstance(each, Class)]
    for index, cls in enumerate(classes):
        found += (
            call
            for called, call in cls.summary.own_calls
            if called == name and not any(call.caller in each.names for each in classes[:index])
        )
    return tuple(sorted(found, key=lambda each: (each.caller, each.positional, each.keywords)))


def _method(order: Sequence[Ancestor], name: str, receiver: Class | None) -> _Callee | None:
    for cls in order:
        if not isinstance(cls, Class) or name in cls.summary.instance_attributes:
            return None
        if name in cls.names:
            method = final(cls.names[name])
            return _Callee(method, cls, receiver) if isinstance(method, Function) else None
        if cls.open or (cls.summary.fields and name == "__init__"):
            return None  # It may be given the method, as a dataclass is its `__init__`.
    return None


def _takes_any(signature: Signature) -> bool:
    return any(each.kind is ParameterKind.VAR_KEYWORD for each in signature.parameters)


def _names(signature: Signature) -> tuple[str, ...]:
    return tuple(each.name for each in signature.parameters if each.keyword)
