"""Working out what a constructor builds, by following it over plain values.

No code is run, and nothing outside the text can be reached. Whatever is not understood raises
Unfollowable.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from tree_sitter import Node

from ingest.readers.cpp import library
from ingest.readers.cpp.expressions import part
from ingest.readers.cpp.statements import Statements
from ingest.readers.cpp.syntax import text_of, unqualified
from ingest.readers.cpp.translation_unit import (
    CLASSES,
    TranslationUnit,
    members,
    name_of,
    overload,
    variables,
)
from ingest.readers.cpp.values import (
    Closure,
    Foreign,
    Instance,
    LValue,
    Scope,
    StepBudget,
    Unfollowable,
    copied,
    number,
)

_LISTS = ("vector", "array", "initializer_list", "list")
_MAPS = ("map", "unordered_map")
_TUPLES = ("pair", "tuple")


class Outside(NamedTuple):
    """What the sources use without defining it."""

    constant: Callable[[str], Any]
    """By its name as written; None for a name that is not known."""
    classes: Mapping[str, Callable[[], Foreign]]


class _Type(NamedTuple):
    name: str
    arguments: Sequence[Node] = ()
    definition: Node | None = None
    """For a class."""


@contextmanager
def following() -> Iterator[None]:
    """Code that applies an operation to the wrong kind of value is code that is not understood."""
    try:
        yield
    except RecursionError:
        raise Unfollowable("it nests too deeply") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise Unfollowable("it computes with values that cannot be followed") from None


class Evaluator(Statements):
    def __init__(self, program: TranslationUnit, outside: Outside, budget: StepBudget) -> None:
        self.program, self.budget, self._outside = program, budget, outside
        self._globals: dict[str, LValue | None] = {}

    def look_up(self, name: str, scope: Scope) -> LValue | None:
        if "::" not in name:
            if name in scope:
                return scope[name]  # type: ignore[no-any-return]
            if (this := scope.get("this")) and name in this.fields:
                return this.fields[name]  # type: ignore[no-any-return]
        if name not in self._globals:
            self._globals[name] = self._global(name)
        return self._globals[name]

    def _global(self, written: str) -> LValue | None:
        name = unqualified(written)
        if not written.startswith("ge::"):
            if name != written and self.program.variable(name):
                return self.look_up(name, Scope())
            if variable := self.program.variable(name):
                self.declare(variable, own := Scope())
                return next(iter(own.values()))  # type: ignore[no-any-return]
            if enumerator := self.program.enumerator(name):
                return LValue.of(self._number_of(enumerator))
            if len(functions := self.program.functions.get(name, [])) == 1:
                return LValue.of(Closure(functions[0], Scope()))
        values = (library.named_limit(name), self._outside.constant(written))
        return next((LValue.of(value) for value in values if value is not None), None)

    def _number_of(self, enumerator: Node) -> int | float:
        if stated := enumerator.child_by_field_name("value"):
            return number(self.value(stated, Scope()))
        before = enumerator.prev_named_sibling
        return self._number_of(before) + 1 if before else 0

    def is_type(self, name: str) -> bool:
        built_in = (*_LISTS, *_MAPS, *_TUPLES, "string", "float", "double", "bool")
        known = name in built_in or name in self._outside.classes or library.is_integer_type(name)
        return known or self.program.type(name) is not None

    def _type(self, node: Node | None) -> _Type:
        while node and node.type in ("type_descriptor", "qualified_identifier"):
            node = node.child_by_field_name("type") or node.child_by_field_name("name")
        name = unqualified(text_of(node))
        if found := self.program.type(name):
            if found.type in CLASSES:
                return _Type(name, (), found)
            return _Type("int") if found.type == "enum_specifier" else self._type(found)
        arguments = node and node.child_by_field_name("arguments")
        return _Type(name, arguments.named_children if arguments else ())

    def constructed(self, kind: Node, arguments: Sequence[LValue], scope: Scope) -> Any:
        found, values = self._type(kind), [each.value for each in arguments]
        if found.definition:
            return self.instance(found.definition, arguments)
        if found.name in self._outside.classes:
            same = values and isinstance(values[0], Foreign)
            return values[0].copy() if same else self._outside.classes[found.name]()
        if found.name in _LISTS:
            return self.converted(kind, library.filled(values, self.budget), scope)
        if found.name in _TUPLES or (found.name in _MAPS and not values):
            return self.converted(kind, copied(values, self.budget), scope)
        if len(values) > 1:
            raise Unfollowable.at(kind)
        return self.converted(kind, copied(values[0], self.budget), scope) if values else None

    def converted(self, kind: Node | None, value: Any, scope: Scope) -> Any:
        found = self._type(kind)
        if not isinstance(value, list):
            if isinstance(value, int | float) and found.name in ("float", "double", "bool"):
                return bool(value) if found.name == "bool" else float(value)
            truncated = isinstance(value, float) and library.is_integer_type(found.name)
            return int(value) if truncated else value
        if found.name in _LISTS:
            return self._list(found, value, scope)
        if found.name in _MAPS:
            pairs = reversed(value)
            return {key: self.converted(found.arguments[1], each, scope) for key, each in pairs}
        if kind and (found.definition or found.name in self._outside.classes):
            return self.constructed(kind, list(map(LValue.of, value)), scope)
        if found.name in ("auto", "", *_TUPLES):
            return value
        if kind and found.arguments:
            raise Unfollowable.at(kind)  # A set, say, which would reorder what it is given.
        if found.name in ("string", "float", "double", "bool") or library.is_integer_type(
            found.name
        ):
            return self.converted(kind, value[0] if value else 0, scope)
        return value

    def _list(self, found: _Type, items: list[Any], scope: Scope) -> list[Any]:
        if not found.arguments:
            return items
        element, *size = found.arguments
        inner = self._type(element)
        plain = not (inner.arguments or inner.definition or inner.name in self._outside.classes)
        if plain and len(items) == 1 and isinstance(items[0], list):
            items = items[0]  # `{other_list}`, or an array's second pair of braces.
        if size and found.name == "array":
            stated = size[0].child_by_field_name("type") or size[0]
            count = int(number(self.value(stated, scope)))
            if len(items) == 1 < count and isinstance(items[0], list):
                items = items[0]
            if len(items) < count:
                items = items + library.filled([count - len(items)], self.budget)
        if any(isinstance(each, list) for each in items):
            self.budget.spend(len(items))
            items[:] = [self.converted(element, each, scope) for each in items]
        return items

    def instance(self, definition: Node, arguments: Sequence[LValue]) -> Instance:
        made = Instance()
        self._construct(made, definition, arguments)
        return made

    def _construct(self, made: Instance, definition: Node, arguments: Sequence[LValue]) -> None:
        name = text_of(definition.child_by_field_name("name"))
        methods: dict[str, list[Node]] = {
            written.rpartition("::")[2]: list(found)
            for written, found in self.program.functions.items()
            if written.split("::")[-2:-1] == [name]
        }
        for member in members(definition):
            if member.type == "function_definition" and member.child_by_field_name("body"):
                methods.setdefault(name_of(member), []).append(member)
        scope, initial = Scope({"this": made}), {}
        constructor = overload(name, methods[name], len(arguments)) if name in methods else None
        if constructor:
            scope = self.entered(Closure(constructor, scope), arguments)
            initial = _initialisers(constructor)
        for base in _bases(definition):
            self._construct_base(made, base, initial.pop(unqualified(text_of(base)), None), scope)
        made.methods |= methods
        self._add_fields(made, definition, initial, [] if constructor else list(arguments), scope)
        if constructor:
            self.run(part(constructor, "body"), scope)

    def _construct_base(self, made: Instance, base: Node, given: Node | None, scope: Scope) -> None:
        found = self._type(base)
        if found.definition:
            self._construct(made, found.definition, self.places(given, scope) if given else [])
        elif found.name in self._outside.classes:
            made.base = self._outside.classes[found.name]()
        else:
            raise Unfollowable(f"its base class `{found.name}` is not in the sources")

    def _add_fields(
        self,
        made: Instance,
        definition: Node,
        initial: dict[str, Node],
        in_order: list[LValue],
        scope: Scope,
    ) -> None:
        """From the constructor's list, or for an aggregate `in_order`, or else as declared."""
        for member in members(definition):
            for variable in variables(member) if member.type == "field_declaration" else ():
                if "(" in text_of(variable.declarator):
                    continue
                self.declare(variable, own := Scope({}, {"this": made}))
                ((name, place),) = own.maps[0].items()
                kind = part(member, "type")
                if given := initial.pop(name, None):
                    place = LValue.of(
                        self.converted(kind, self.value(given, scope), scope)
                        if given.type == "initializer_list"
                        else self.constructed(kind, self.places(given, scope), scope)
                    )
                elif in_order and not text_of(member).startswith("static"):
                    place = LValue.of(self.converted(kind, in_order.pop(0).value, scope))
                made.fields[name] = place
        if initial or in_order:
            raise Unfollowable.at(definition)


def _bases(definition: Node) -> list[Node]:
    clauses = (each for each in definition.children if each.type == "base_class_clause")
    return [b for clause in clauses for b in clause.named_children if b.type != "access_specifier"]


def _initialisers(constructor: Node) -> dict[str, Node]:
    """What follows the colon, by field or base class."""
    lists = (each for each in constructor.children if each.type == "field_initializer_list")
    return {
        unqualified(text_of(each.named_children[0])): each.named_children[-1]
        for listed in lists
        for each in listed.named_children
    }
