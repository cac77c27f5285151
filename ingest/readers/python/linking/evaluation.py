"""The value of an expression, as far as it can be known without running anything."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ingest.readers.python.linking import functions, operators
from ingest.readers.python.linking.patching import Patcher, is_module_table
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Binding,
    Budget,
    Class,
    DeprecationMark,
    Function,
    Instance,
    Known,
    KnownCall,
    Members,
    Module,
    Namespace,
    Opaque,
    Pending,
    Value,
    Variable,
    attribute,
    dotted_name,
    items,
    settled,
)
from ingest.readers.python.parsing.bodies import GLOBALS
from ingest.readers.python.summary import (
    Call,
    Comprehension,
    Constant,
    DottedName,
    Expression,
    FunctionSummary,
    Operation,
    Prose,
)

_COLLECTIONS = frozenset({"list", "tuple", "set", "frozenset", "sorted"})


class Evaluator(ABC):
    def __init__(self) -> None:
        self.known_calls: Mapping[str, KnownCall] = {}
        self.budget = Budget()
        self.modules: dict[str, Module] = {}
        self.patcher = Patcher(self.modules)

    @abstractmethod
    def run_effects(
        self, function: Function, arguments: list[Value], keywords: Mapping[str, Value]
    ) -> Value: ...

    @abstractmethod
    def follow_additions(
        self,
        function: Function,
        arguments: list[Value],
        keywords: Mapping[str, Value],
        scope: Scope,
    ) -> None:
        """Note the members that a call adds to the classes which it is given."""

    def evaluate(self, expression: Expression, scope: Scope) -> Value:
        match expression:
            case DottedName():
                value = scope.look_up(expression.name)
                for name in expression.attributes:
                    value = _reached(value, name)
                return value
            case Constant():
                return expression.value
            case Call():
                return self._call(expression, scope)
            case Operation():
                return self._operate(expression, scope)
            case Comprehension():
                return self._comprehend(expression, scope)
            case FunctionSummary():
                return Function(scope.module, expression, (expression.signature,))
            case Prose():
                return expression
        return UNKNOWN

    def assign(
        self, target: Expression, value: Value, scope: Scope, variable: Variable | None = None
    ) -> None:
        match target:
            case DottedName(name, ()):
                if isinstance(value, Instance) and not value.name:
                    value.name = name
                scope.bind(name, value, variable=variable)
            case DottedName(name, attributes):
                owner = self.evaluate(DottedName(name, attributes[:-1]), scope)
                self.patcher.set_attribute(owner, attributes[-1], value, scope)
            case Operation(".", (container, key)):
                owner = self.evaluate(container, scope)
                self.patcher.set_attribute(owner, self.evaluate(key, scope), value, scope)
            case Operation("[]", (container, key)):
                owner = self.evaluate(container, scope)
                self.patcher.set_item(owner, self.evaluate(key, scope), value, scope)
            case Operation("list" | "*", targets):
                parts = value if isinstance(value, list) else []
                if len(parts) != len(targets):
                    parts = [UNKNOWN] * len(targets)
                for each, part in zip(targets, list(parts), strict=True):
                    self.assign(each, part, scope)

    def _operate(self, operation: Operation, scope: Scope) -> Value:
        self.budget.spend(len(operation.operands))
        if operation.operator == "list":
            return self._display(operation.operands, scope)
        operands = [self.evaluate(each, scope) for each in operation.operands]
        if operation.operator == "." and isinstance(operands[1], str):
            return _reached(operands[0], operands[1])
        if operation.operator == "[]" and is_module_table(operands[0]):
            return self._module_named(operands[1])
        return operators.operate(operation.operator, operands, self.budget)

    def _display(self, expressions: Sequence[Expression], scope: Scope) -> list[Value]:
        found: list[Value] = []
        for each in expressions:
            if type(each) is Constant:
                found.append(each.value)
            elif isinstance(each, Operation) and each.operator == "*":
                found += self._items(self.evaluate(each.operands[0], scope))
            else:
                found.append(self.evaluate(each, scope))
        return found

    def _comprehend(self, comprehension: Comprehension, scope: Scope) -> Value:
        inner = scope.inner(Namespace())
        found = []
        for item in self._items(self.evaluate(comprehension.iterable, scope)):
            self.assign(comprehension.target, item, inner)
            if operators.truth(self.evaluate(comprehension.condition, inner)) is not False:
                found += self._display((comprehension.element,), inner)
        return found

    def _call(self, call: Call, scope: Scope) -> Value:
        self.budget.spend(1 + len(call.arguments) + len(call.keywords))
        owner: Value = UNKNOWN
        match call.function:
            case DottedName(name, ()):
                callee = scope.look_up(name)
            case DottedName(first, (*between, name)):
                owner = self.evaluate(DottedName(first, tuple(between)), scope)
                callee = _method_or_attribute(owner, name)
            case Operation(".", (inner, Constant(str(name)))):
                owner = self.evaluate(inner, scope)
                callee = _method_or_attribute(owner, name)
            case Call(DottedName(first, rest)) as decorator if functions.is_deprecation(
                (first, *rest)[-1]
            ):
                return self._deprecated(decorator, call, scope)
            case other:
                name, callee = "", self.evaluate(other, scope)
        known = (
            callee.call
            if isinstance(callee, Known)
            else self.known_calls.get(name) or self.known_calls.get(dotted_name(callee))
        )
        if not known:
            if isinstance(callee, Class | Pending):
                return Instance(scope.module, callee, call=call)
            if callee is UNKNOWN:
                scope.module.open |= GLOBALS in call.arguments
                return UNKNOWN
        arguments = [self.evaluate(each, scope) for each in call.arguments]
        keywords = {name: self.evaluate(each, scope) for name, each in call.keywords}
        if callee is _DATA_METHOD:
            return operators.call_method(owner, name, arguments, keywords, self.budget)
        if known:
            return known(scope, arguments, keywords)
        if isinstance(callee, Opaque):
            if callee.name == "builtins.dict" and len(arguments) < 2:
                return self._dict(arguments, keywords)
            return self.call_library(callee.name.removeprefix("builtins."), arguments, scope)
        if isinstance(callee, Function):
            receiver = [owner] if isinstance(owner, Class) and callee.is_bound else []
            result = self._call_function(callee, arguments, keywords, scope.module)
            self.follow_additions(callee, [*receiver, *arguments], keywords, scope)
            return result
        _open_tables(arguments)
        return UNKNOWN

    def _dict(self, arguments: list[Value], keywords: Mapping[str, Value]) -> Value:
        table = arguments[0] if arguments else {}
        table = (
            table if isinstance(table, dict) else operators.operate("dict", [table], self.budget)
        )
        named: Value = {None if key == "**" else key: each for key, each in keywords.items()}
        return operators.operate("+", [table, named], self.budget)

    def mark_of(self, decorator: Expression, scope: Scope) -> DeprecationMark:
        if not isinstance(decorator, Call):
            return DeprecationMark((), {})
        arguments = [self.evaluate(each, scope) for each in decorator.arguments]
        return DeprecationMark(
            arguments, {name: self.evaluate(each, scope) for name, each in decorator.keywords}
        )

    def _deprecated(self, decorator: Call, call: Call, scope: Scope) -> Value:
        """`old = deprecated("...")(new)`"""
        wrapped = self.evaluate(call.arguments[0], scope) if call.arguments else None
        if not isinstance(wrapped, Function):
            return UNKNOWN
        return replace(
            functions.wrapper_of(wrapped, scope.module), mark=self.mark_of(decorator, scope)
        )

    def _call_function(
        self,
        callee: Function,
        arguments: list[Value],
        keywords: Mapping[str, Value],
        caller: Module,
    ) -> Value:
        names_before = len(caller.names)
        if not callee.summary.effects:
            _open_tables([*arguments, *keywords.values()])
        result = self.run_effects(callee, arguments, keywords)
        if callee.summary.product:
            return functions.product_of(callee.summary, arguments, caller)
        if isinstance(result, Module):
            return result
        # `install(__name__)` binds names somewhere; if none were seen to arrive, they were missed.
        is_installer = callee.summary.effects and result is None and arguments[:1] == [caller.name]
        if is_installer and len(caller.names) == names_before:
            caller.open = True
        return UNKNOWN

    def call_library(self, name: str, arguments: list[Value], scope: Scope) -> Value:
        match name, arguments:
            case "globals", []:
                return Members(scope.module)
            case "locals" | "vars", []:
                return Members(scope.namespace)
            case "vars", [Module() | Class() as owner]:
                return Members(owner)
            case "dir", []:
                return self._items(Members(scope.namespace))
            case "dir", [Module() as owner]:
                return self._items(Members(self.loaded(owner)))
            case "getattr", [owner, str(key), *_]:
                return _reached(owner, key)
            case "setattr", [owner, key, value]:
                self.patcher.set_attribute(owner, key, value, scope)
            case "delattr", [Module() | Class() as owner, str(key)] if key in owner.names:
                # The call is usually under a condition, so the name may well remain.
                owner.names[key] = UNKNOWN
                owner.variables.pop(key, None)
            case "exec", [_] | [_, Members()]:
                scope.module.open |= scope.namespace is scope.module or len(arguments) > 1
            case "isinstance", [value, kind]:
                return operators.is_instance(value, kind)
            case "importlib.import_module", [key]:
                return self._module_named(key)
            case "itertools.chain", _:
                return [item for each in arguments for item in self._items(each)]
            case "typing.cast", [_, value]:
                return value
            case "property", _:
                getter = arguments[0] if arguments else None
                if isinstance(getter, Function):
                    return replace(getter, binding=Binding.PROPERTY)
            case _, [Function() as function] if name in functions.BINDINGS:
                return replace(function, binding=functions.BINDINGS[name])
            case _, [] | [_] if name in _COLLECTIONS:
                return self._items(arguments[0]) if arguments else []
            case _ if "." in name:
                _open_tables(arguments)
        return UNKNOWN

    def loaded(self, module: Module) -> Module:
        return module

    def _module_named(self, name: Value) -> Value:
        if isinstance(name, str) and name in self.modules:
            return self.loaded(self.modules[name])
        return UNKNOWN

    def _items(self, value: Value) -> list[Value]:
        found = items(value)
        self.budget.spend(len(found))
        return list(found)


_DATA_METHOD = Opaque()


def _open_tables(arguments: Sequence[Value]) -> None:
    """Given `globals()`, code that is not followed may add to it, as protobuf's does."""
    for each in arguments:
        if isinstance(each, Members):
            each.of.open = True


def _method_or_attribute(owner: Value, name: str) -> Value:
    if isinstance(owner, str | list | dict | Members | Prose):
        return _DATA_METHOD
    return _reached(owner, name)


def _reached(owner: Value, name: str) -> Value:
    """`owner.name`, with methods bound as Python binds them."""
    if isinstance(owner, Module):
        return settled(attribute(owner, name))
    holder = settled(owner.of) if isinstance(owner, Instance) else owner
    value = settled(attribute(holder, name))
    if isinstance(value, Function) and isinstance(holder, Class):
        if value.binding is Binding.PROPERTY:
            return value if holder is owner else UNKNOWN
        if value.binding is Binding.CLASS_METHOD or (
            value.binding is Binding.METHOD and holder is not owner
        ):
            return functions.bound(value)
        return value
    return value if holder is owner else UNKNOWN
