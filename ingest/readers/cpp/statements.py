"""Following statements."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tree_sitter import Node

from ingest.readers.cpp import library
from ingest.readers.cpp.expressions import Expressions, part
from ingest.readers.cpp.syntax import declared, text_of
from ingest.readers.cpp.translation_unit import Variable, parameters, variables
from ingest.readers.cpp.values import Closure, LValue, Scope, Unfollowable, copied

_WITHOUT_EFFECT = ("using_declaration", "static_assert_declaration", "alias_declaration")


class Jump(NamedTuple):
    kind: str
    """`return`, `break` or `continue`."""
    value: Any = None


class Statements(Expressions):
    def invoke(self, function: Closure, arguments: Sequence[LValue]) -> Any:
        jump = self.run(part(function.node, "body"), self.entered(function, arguments))
        if jump is None or _is_shared(function.node.child_by_field_name("declarator")):
            return jump and jump.value
        return self.converted(function.node.child_by_field_name("type"), jump.value, function.scope)

    def entered(self, function: Closure, arguments: Sequence[LValue]) -> Scope:
        """The scope of a function's body."""
        if function.node.has_error:
            raise Unfollowable.at(_first_error(function.node))
        scope = function.scope.new_child()
        for index, parameter in enumerate(parameters(function.node)):
            given = (
                arguments[index]
                if index < len(arguments)
                else self.place(part(parameter, "default_value"), scope)
            )
            if declarator := parameter.child_by_field_name("declarator"):
                self._bind(parameter, declarator, given, scope)
        return scope

    def declare(self, variable: Variable, scope: Scope) -> None:
        declaration, declarator = variable
        if declaration.has_error:
            raise Unfollowable.at(_first_error(declaration))
        kind = part(declaration, "type")
        initial = declarator.child_by_field_name("value")
        initial = initial or declaration.child_by_field_name("default_value")
        if declarator.type == "function_declarator":
            # To the grammar, `std::vector<T> v(count, value);` declares a function.
            names = part(declarator, "parameters").named_children
            given = [self.look_up(text_of(name), scope) for name in names]
            if None in given:
                raise Unfollowable.at(declaration)
            value = self.constructed(kind, list(filter(None, given)), scope)
        elif initial is None or initial.type == "argument_list":
            value = self.constructed(kind, self.places(initial, scope) if initial else [], scope)
        else:
            inner = declarator.child_by_field_name("declarator")
            target = inner if inner and declarator.type == "init_declarator" else declarator
            self._bind(declaration, target, self.place(initial, scope), scope)
            return
        scope[text_of(declared(declarator))] = LValue.of(value)

    def _bind(self, declaration: Node, declarator: Node, given: LValue, scope: Scope) -> None:
        kind = declaration.child_by_field_name("type")
        value = given.value if _is_shared(declarator) else copied(given.value, self.budget)
        if "[" in text_of(declarator) and declared(declarator) is None:
            names = text_of(declarator).strip("&[] ").split(",")
            scope.update({name.strip(): library.element(value, i) for i, name in enumerate(names)})
            return
        if "[" not in text_of(declarator):
            value = self.converted(kind, value, scope)
        elif declarator.type != "reference_declarator":
            value = [self.converted(kind, each, scope) for each in value]
        same = _is_shared(declarator) and value is given.value
        scope[text_of(declared(declarator))] = given if same else LValue.of(value)

    def run(self, node: Node, scope: Scope) -> Jump | None:
        self.budget.spend()
        match node.type:
            case "expression_statement":
                for expression in node.named_children:
                    self.place(expression, scope)
            case "compound_statement" | "else_clause":
                return self._run_all(node.named_children, scope.new_child())
            case "declaration":
                for variable in variables(node):
                    self.declare(variable, scope)
            case "return_statement":
                values = [self.value(each, scope) for each in node.named_children]
                return Jump("return", *values)
            case "break_statement" | "continue_statement":
                return Jump(node.type.removesuffix("_statement"))
            case "if_statement":
                taken = self.holds(part(node, "condition"), scope)
                arm = node.child_by_field_name("consequence" if taken else "alternative")
                return arm and self.run(arm, scope)
            case "switch_statement":
                return self._switch(node, scope)
            case "for_statement" | "while_statement":
                return self._loop(node, scope.new_child(), self._rounds)
            case "for_range_loop":
                return self._loop(node, scope.new_child(), self._items)
            case kind if kind not in _WITHOUT_EFFECT:
                raise Unfollowable.at(node)
        return None

    def _run_all(self, nodes: Iterable[Node], scope: Scope) -> Jump | None:
        return next(filter(None, (self.run(node, scope) for node in nodes)), None)

    def _loop(self, node: Node, scope: Scope, rounds: Any) -> Jump | None:
        for _ in rounds(node, scope):
            jump = self.run(part(node, "body"), scope)
            if jump and jump.kind != "continue":
                return jump if jump.kind == "return" else None
        return None

    def _rounds(self, loop: Node, scope: Scope) -> Iterable[None]:
        if first := loop.child_by_field_name("initializer"):
            (self.run if first.type == "declaration" else self.place)(first, scope)
        condition, update = map(loop.child_by_field_name, ("condition", "update"))
        while condition is None or self.holds(condition, scope):
            yield
            if update:
                self.place(update, scope)

    def _items(self, loop: Node, scope: Scope) -> Iterable[None]:
        items = library.elements(self.value(part(loop, "right"), scope))
        for index in range(len(items)):
            self._bind(loop, part(loop, "declarator"), LValue(items, index), scope)
            yield

    def _switch(self, node: Node, scope: Scope) -> Jump | None:
        wanted = self.value(part(node, "condition"), scope)
        cases = part(node, "body").named_children
        labels = [case.child_by_field_name("value") for case in cases]
        matching = (
            index
            for index, label in enumerate(labels)
            if label and library.equal(self.value(label, scope), wanted)
        )
        start = next(matching, labels.index(None) if None in labels else len(cases))
        statements = (
            each
            for case, label in zip(cases[start:], labels[start:], strict=True)
            for each in case.named_children[1 if label else 0 :]
        )
        jump = self._run_all(statements, scope.new_child())
        return None if jump and jump.kind == "break" else jump


def _is_shared(declarator: Node | None) -> bool:
    return text_of(declarator).startswith(("&", "*"))


def _first_error(node: Node) -> Node:
    while not node.is_error and (inner := [each for each in node.children if each.has_error]):
        if inner[0].is_missing:
            break
        node = inner[0]
    return node
