"""Evaluating expressions."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from tree_sitter import Node

from ingest.readers.cpp import library
from ingest.readers.cpp.syntax import text_of, unqualified
from ingest.readers.cpp.translation_unit import TranslationUnit, overload
from ingest.readers.cpp.values import (
    Closure,
    Foreign,
    Instance,
    LazyArguments,
    LValue,
    Position,
    Scope,
    StepBudget,
    Unfollowable,
    copied,
    number,
)

_LIMIT = re.compile(r"numeric_limits<\s*(?:std::)?(\w+)\s*>::(\w+)")
_PAIR = {"first": 0, "second": 1}


def part(node: Node, name: str) -> Node:
    found = node.child_by_field_name(name)
    if found is None:
        raise Unfollowable.at(node)
    return found


class Expressions(ABC):
    program: TranslationUnit
    budget: StepBudget

    @abstractmethod
    def look_up(self, name: str, scope: Scope) -> LValue | None: ...

    @abstractmethod
    def invoke(self, function: Closure, arguments: Sequence[LValue]) -> Any: ...

    @abstractmethod
    def is_type(self, name: str) -> bool: ...

    @abstractmethod
    def constructed(self, kind: Node, arguments: Sequence[LValue], scope: Scope) -> Any:
        """`T(a, b)`."""

    @abstractmethod
    def converted(self, kind: Node | None, value: Any, scope: Scope) -> Any:
        """`T x = value`, where a list in braces is a list."""

    def value(self, node: Node, scope: Scope) -> Any:
        result = self._evaluate(node, scope)
        return result.value if isinstance(result, LValue) else result

    def place(self, node: Node, scope: Scope) -> LValue:
        result = self._evaluate(node, scope)
        return result if isinstance(result, LValue) else LValue.of(result)

    def places(self, arguments: Node, scope: Scope) -> list[LValue]:
        return [self.place(each, scope) for each in arguments.named_children]

    def holds(self, node: Node, scope: Scope) -> bool:
        return bool(number(self.value(node, scope)))

    def _evaluate(self, node: Node, scope: Scope) -> Any:
        """An LValue where the expression names one."""
        self.budget.spend()
        match node.type:
            case "qualified_identifier" | "identifier" | "type_identifier":
                if found := self.look_up(text_of(node), scope):
                    return found
            case "call_expression":
                return self._call(node, scope)
            case "initializer_list":
                return [copied(self.value(e, scope), self.budget) for e in node.named_children]
            case "string_literal":
                return json.loads(text_of(node))
            case "concatenated_string":
                return "".join(self.value(each, scope) for each in node.named_children)
            case "number_literal":
                return library.literal_number(text_of(node))
            case "true" | "false":
                return node.type == "true"
            case "this":
                return scope["this"]
            case "parenthesized_expression" | "condition_clause" if node.named_child_count == 1:
                return self._evaluate(node.named_children[0], scope)
            case "comma_expression":
                self._evaluate(part(node, "left"), scope)
                return self._evaluate(part(node, "right"), scope)
            case "conditional_expression":
                arm = "consequence" if self.holds(part(node, "condition"), scope) else "alternative"
                return self._evaluate(part(node, arm), scope)
            case "lambda_expression":
                return self._closure(node, scope)
            case "cast_expression" | "compound_literal_expression":
                value = self.value(part(node, "value"), scope)
                return self.converted(part(node, "type"), value, scope)
            case "subscript_expression":
                index = self.value(part(node, "indices").named_children[0], scope)
                return library.element(self.value(part(node, "argument"), scope), index)
            case "field_expression":
                holder, name = self._holder(node, scope), text_of(part(node, "field"))
                if isinstance(holder, Instance):
                    return holder.fields[name]
                return library.element(holder, _PAIR[name])
            case _ if sign := text_of(node.child_by_field_name("operator")):
                return self._operation(node, sign, scope)
        raise Unfollowable.at(node)

    def _operation(self, node: Node, sign: str, scope: Scope) -> Any:
        if node.type == "binary_expression":
            left, right = part(node, "left"), part(node, "right")
            if sign == "&&":
                return self.holds(left, scope) and self.holds(right, scope)
            if sign == "||":
                return self.holds(left, scope) or self.holds(right, scope)
            return library.operate(sign, self.value(left, scope), self.value(right, scope))
        if node.type == "assignment_expression":
            value = copied(self.value(part(node, "right"), scope), self.budget)
            place = self.place(part(node, "left"), scope)
            if sign != "=":
                value = library.operate(sign[:-1], place.value, value)
            place.holder[place.key] = value
            return place
        place = self.place(part(node, "argument"), scope)
        value = place.value
        if sign in ("++", "--"):
            place.holder[place.key] = library.operate(sign[0], value, 1)
            return place if text_of(node).startswith(sign) else value
        if sign == "*" and isinstance(value, Position):
            return library.element(value.items, value.offset)
        if sign in ("*", "&") and isinstance(value, Instance | Foreign):
            return place
        return not number(value) if sign == "!" else number(value) * {"+": 1, "-": -1}[sign]

    def _closure(self, node: Node, scope: Scope) -> Closure:
        captures = [each.strip() for each in text_of(part(node, "captures"))[1:-1].split(",")]
        by_value = {
            name: LValue.of(copied(place.value, self.budget))
            for name, place in scope.items()
            if name != "this" and f"&{name}" not in captures and {name, "="} & {*captures}
        }
        return Closure(node, scope.new_child(by_value))

    def _holder(self, access: Node, scope: Scope) -> Any:
        """What stands before `.` or `->`."""
        holder = self.value(part(access, "argument"), scope)
        if isinstance(holder, Position):
            return library.element(holder.items, holder.offset).value
        return holder

    def _call(self, node: Node, scope: Scope) -> Any:
        function, listed = part(node, "function"), part(node, "arguments")

        def arguments(first: int | None = None) -> list[Any]:
            return [self.value(each, scope) for each in listed.named_children[:first]]

        if function.type == "field_expression":
            name = unqualified(text_of(part(function, "field")))
            return self._method(self._holder(function, scope), name, listed, arguments, scope)
        if function.type in ("lambda_expression", "parenthesized_expression"):
            return self.invoke(self.value(function, scope), self.places(listed, scope))
        written = text_of(function)
        name = unqualified(written)
        if found := _LIMIT.search(written):
            return library.limit(found[1], found[2])
        if name == "static_cast":
            kind = part(function, "arguments").named_children[0]
            return self.converted(kind, arguments()[0], scope)
        if found := re.fullmatch(r"(?:std::)?get<(\d+)>", written):
            return library.element(arguments()[0], int(found[1]))
        if name in scope:
            return self.invoke(scope[name].value, self.places(listed, scope))
        this = scope.get("this")
        if this and name in this.methods:
            return self._method(this, name, listed, arguments, scope)
        if self.is_type(name):
            return self.constructed(function, self.places(listed, scope), scope)
        if overloads := self.program.functions.get(name):
            chosen = overload(name, overloads, listed.named_child_count)
            return self.invoke(Closure(chosen, Scope()), self.places(listed, scope))
        if self.program.variable(name):
            return self.invoke(self.value(function, scope), self.places(listed, scope))
        if this and this.base and this.base.has(name):
            return this.base.call(name, arguments)
        return library.call_function(
            name, arguments(), self.budget, lambda callee, each: self.invoke(callee, [each])
        )

    def _method(
        self, holder: Any, name: str, listed: Node, arguments: LazyArguments, scope: Scope
    ) -> Any:
        if isinstance(holder, Instance) and name in holder.methods:
            method = overload(name, holder.methods[name], listed.named_child_count)
            return self.invoke(Closure(method, Scope({"this": holder})), self.places(listed, scope))
        if isinstance(holder, Instance):
            holder = holder.base
        if isinstance(holder, Foreign):
            return holder.call(name, arguments)
        return library.call_method(holder, name, arguments(), self.budget)
