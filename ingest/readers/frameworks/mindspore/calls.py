"""The primitives that a function, a method or a Cell may call."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ingest.readers.frameworks.mindspore.callees import REGISTRY, SELF, Callees
from ingest.readers.frameworks.mindspore.primitives import is_primitive
from ingest.readers.python.describing.definitions import Describer
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import Class, Function, Instance, Value, attribute, final
from ingest.readers.python.summary import DottedName

MAX_DEPTH = 4
"""Of Python functions between an op and a primitive."""

_GENERATED = "mindspore.ops.auto_generate.gen_ops_prim"
_COMPILED_PRIMITIVE = re.compile(r"mindspore\._c_expression\.(\w+)Prim_")
_NO_CALLEES = Callees((), ())


class _Step(NamedTuple):
    """A Python function, and the class that its `self` is."""

    function: Function
    owner: Class | None


_Callee = str | _Step
"""A primitive is its path."""


class Calls:
    def __init__(self, describer: Describer, registry: Mapping[str, Value]) -> None:
        self._describer = describer
        self._registry = registry
        self._classes: dict[Class, _Callee | None] = {}
        self._direct: dict[_Step, set[_Callee]] = {}

    def of(self, op: Function | Class, owner: Class | None) -> tuple[str, ...] | None:
        """None if no evidence was found, as for a function that hands over to compiled code."""
        first = self._callee(op, owner)
        if not isinstance(first, _Step):
            return None if first is None else (first,)
        reached = newest = self._called_by(first)
        for _ in range(MAX_DEPTH - 1):
            if not newest:
                break
            further = [self._called_by(each) for each in newest if type(each) is _Step]
            newest = set().union(*further) - reached
            reached = reached | newest
        return tuple(sorted([each for each in reached if type(each) is str])) or None

    def _callee(self, value: Value, owner: Class | None) -> _Callee | None:
        if isinstance(value, Function):
            return _Step(value, owner) if _callees(value).called else None
        cls = final(value.of) if isinstance(value, Instance) else value
        if not isinstance(cls, Class):
            return None
        if cls not in self._classes:
            construct = final(attribute(cls, "construct"))
            step = _Step(construct, cls) if isinstance(construct, Function) else None
            self._classes[cls] = self._primitive(cls) or step
        return self._classes[cls]

    def _called_by(self, step: _Step) -> set[_Callee]:
        if step not in self._direct:
            function, owner = step
            self._direct[step] = {
                callee
                for name in _callees(function).called
                for each in self._meanings(name, function, owner)
                if (callee := self._callee(each, owner if name.name == SELF else None))
            }
        return self._direct[step]

    def _meanings(
        self, name: DottedName, function: Function, owner: Class | None
    ) -> Iterator[Value]:
        if name.name == REGISTRY:
            yield final(self._registry.get(name.attributes[-1])) if name.attributes else None
        elif not name.attributes:
            yield final(function.module.names.get(name.name))
        elif name.name != SELF:
            module = function.module
            yield final(self._describer.program.evaluate(name, Scope(module, module)))
        elif owner and len(name.attributes) == 1:
            yield final(attribute(owner, name.attributes[0]))
            for init in self._initialisers(owner):
                for stored_as, each in _callees(init).stored:
                    if stored_as == name.attributes[0] and each.name != SELF:
                        yield from self._meanings(each, init, None)

    def _initialisers(self, cls: Class) -> list[Function]:
        order = self._describer.hierarchy.order(cls)
        found = (each.names.get("__init__") for each in order if isinstance(each, Class))
        return [each for each in found if isinstance(each, Function)]

    def _primitive(self, cls: Class) -> str | None:
        order = self._describer.hierarchy.order(cls)
        if is_primitive(order):
            return self._describer.homes.bound(cls)
        # The build makes `ConcatPrim_` from the same declaration as `Concat`, to run it directly.
        compiled = _COMPILED_PRIMITIVE.fullmatch(order[-1]) if isinstance(order[-1], str) else None
        generated = self._describer.program.modules.get(_GENERATED)
        twin = generated.names.get(compiled[1]) if compiled and generated else None
        return self._describer.homes.bound(twin) if isinstance(twin, Class) else None


def _callees(function: Function) -> Callees:
    notes = function.summary.notes
    return notes if isinstance(notes, Callees) else _NO_CALLEES
