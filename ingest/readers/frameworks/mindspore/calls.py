"""The primitives that a function, a method or a Cell may call."""

import re
from collections.abc import Iterator, Mapping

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


class Calls:
    def __init__(self, describer: Describer, registry: Mapping[str, Value]) -> None:
        self._describer = describer
        self._registry = registry
        self._found: dict[tuple[object, Class | None, int], frozenset[str]] = {}

    def of(self, op: Function | Class, owner: Class | None) -> tuple[str, ...] | None:
        """None if no evidence was found, as for a function that hands over to compiled code."""
        return tuple(sorted(self._reached(op, owner, MAX_DEPTH))) or None

    def _reached(self, value: Value, owner: Class | None, depth: int) -> frozenset[str]:
        if isinstance(value, Instance):
            value = final(value.of)
        if isinstance(value, Class):
            if primitive := self._primitive(value):
                return frozenset({primitive})
            owner, value = value, final(attribute(value, "construct"))
        if not isinstance(value, Function) or depth == 0:
            return frozenset()
        key = value, owner, depth
        if key not in self._found:
            self._found[key] = frozenset().union(
                *(
                    self._reached(each, owner if name.name == SELF else None, depth - 1)
                    for name in _callees(value).called
                    for each in self._meanings(name, value, owner)
                )
            )
        return self._found[key]

    def _meanings(
        self, name: DottedName, function: Function, owner: Class | None
    ) -> Iterator[Value]:
        if name.name == REGISTRY:
            yield final(self._registry.get(name.attributes[-1])) if name.attributes else None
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
