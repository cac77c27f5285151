"""What a `__getattr__` makes of one name, or of a name that is in none of its tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ingest.readers.python.linking import operators
from ingest.readers.python.linking.execution import Executor
from ingest.readers.python.linking.lazy.closures import HOOKS, Closure, Closures
from ingest.readers.python.linking.lazy.flow import (
    PERHAPS,
    STRUCTURE,
    WARNING,
    Ended,
    Flow,
    either,
    joined,
)
from ingest.readers.python.linking.lazy.tables import Structure
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    Function,
    Known,
    Members,
    Module,
    Opaque,
    Pending,
    Value,
    attribute,
    items,
    settled,
)
from ingest.readers.python.parsing.steps import Raise, names_in
from ingest.readers.python.summary import (
    RESULT,
    Call,
    Comprehension,
    Constant,
    DottedName,
    Expression,
    Operation,
    Prose,
)

SELF = "self."
"""Before the name of an attribute of the object that stands in for the module, in a frame."""
ANY_ATTRIBUTE = f"{SELF}*"

_MAX_CALL_DEPTH = 4
_WARNS = re.compile(r"(?<![a-z])warn|deprecat")
_SAYS_DEPRECATED = re.compile(r"deprecat|will be removed|(been|was) (moved|renamed)", re.IGNORECASE)
_HARMLESS = frozenset(
    {"globals", "vars", "dir", "list", "tuple", "set", "frozenset", "sorted"}
    | {"itertools.chain", "typing.cast"}
)


@dataclass(slots=True, eq=False)
class OtherName(Opaque):
    """A name that is in no table. It has this prefix and suffix, and none that is unrelated."""

    prefix: str = ""
    suffix: str = ""
    cut: str = ""
    """The end of the name that was asked for, which has been sliced off."""


@dataclass(slots=True, eq=False, kw_only=True)
class StandIn(Known):
    """The `self` of an object that stands in for a module."""

    module: Module
    of: Class


class Found(NamedTuple):
    """With neither `may_be_there` nor a value, the name is certainly missing."""

    value: Value = UNKNOWN
    is_there: bool = False
    may_be_there: bool = False
    message: str = ""
    """The deprecation warning or, for a missing name, the error."""
    refusal: Raise | None = None


class Modules(Protocol):
    program: Executor
    closures: Closures

    def member(self, module: Module, name: str) -> Found: ...

    def members(self, module: Module) -> list[Value]:
        """Return every name that it may have. An opaque item stands for any others."""

    def in_structure(self, structure: Structure, name: str) -> Found: ...


class Lookup(Flow):
    """Follows a hook, and collects what it compares an `OtherName` with."""

    def __init__(self, modules: Modules, structure: Structure | None = None) -> None:
        super().__init__(modules.program, modules.closures)
        self._modules = modules
        self._structure = structure
        self._depth = 0
        self.asked: Value = Opaque()
        self.candidates: set[str] = set()
        self.from_structure: set[str] = set()
        """Names made from those of the structure, such as each with a suffix."""
        self.affixes: set[tuple[str, str]] = set()

    def reference(self, expression: Expression, scope: Scope) -> Value:
        match expression:
            case Constant(value):
                return value
            case DottedName(name, attributes):
                found = self._variable(name, scope)
                for each in attributes:
                    found = self._attribute(settled(found), each, scope)
                return found
            case Call():
                return self._call(expression, scope)
            case Operation():
                return self._operate(expression, scope)
            case Comprehension() if any(
                scope.names.get(each) is STRUCTURE for each in names_in(expression)
            ):
                return STRUCTURE
        return self.program.evaluate(expression, scope)

    def truth(self, expression: Expression, scope: Scope) -> bool | None:
        value = self.value(expression, scope)
        if isinstance(value, list | dict):
            return (
                None if value and all(isinstance(e, Opaque) for e in items(value)) else bool(value)
            )
        is_object = isinstance(value, Function | Class | Module | Prose)
        return is_object or operators.truth(value)

    def text(self, expression: Expression, scope: Scope) -> str:
        if isinstance(expression, Operation) and expression.operator in ("format", "+"):
            return "".join(self.text(each, scope) for each in expression.operands)
        value = self.value(expression, scope)
        return (
            value.text if isinstance(value, Prose) else value if isinstance(value, str) else "..."
        )

    def assign(self, target: Expression, value: Value, scope: Scope) -> None:
        match target:
            case DottedName(name, ()):
                scope.names[name] = value
            case DottedName(name, (field,)) if isinstance(scope.names.get(name), StandIn):
                scope.names[SELF + field] = settled(value)
            case Operation("list", targets):
                value = settled(value)
                parts = value if isinstance(value, list) and len(value) == len(targets) else []
                rest = STRUCTURE if value is STRUCTURE else UNKNOWN
                for each, part in zip(targets, parts or [rest] * len(targets), strict=True):
                    self.assign(each, part, scope)
            case Operation("[]", (DottedName() as table, key)):
                self._change(table, "update", [self._entry(key, value, scope)], scope)

    def discard(self, expression: Expression, scope: Scope) -> None:
        if not isinstance(expression, Call) or not isinstance(expression.function, DottedName):
            return
        first, rest = expression.function
        method, arguments = (first, *rest)[-1], expression.arguments
        if _WARNS.search(method) and arguments:
            text = self.text(arguments[0], scope)
            words = " ".join([text, method, *names_in(expression)])
            if _SAYS_DEPRECATED.search(words) and text != "...":
                scope.names[WARNING] = text
        elif method == "setattr" and len(arguments) == 3:
            if isinstance(self.value(arguments[0], scope), StandIn):
                entry = self._entry(arguments[1], self.value(arguments[2], scope), scope)
                _set_attributes(entry, scope)
        elif rest and method in ("update", "append", "add", "extend", "setdefault"):
            given = [self.value(each, scope) for each in arguments]
            self._change(DottedName(first, rest[:-1]), method, given, scope)
        elif not rest:
            self._call(expression, scope)

    def _variable(self, name: str, scope: Scope) -> Value:
        module, holder = scope.module, scope.holder_of(name)
        if holder is not module:
            return holder.names[name]
        if name == "__package__":
            return module.name if module.files.is_package else module.name.rpartition(".")[0]
        value, variable = scope.look_up(name), module.variables.get(name)
        home = (variable.module, variable.name) if variable else (module, name)
        if isinstance(value, list | dict) and self.closures.is_filled(*home):
            return [*value, UNKNOWN] if isinstance(value, list) else {**value, None: UNKNOWN}
        is_constant = variable and name in module.names and name not in module.possible
        return Pending(module, name) if is_constant else value

    def _entry(self, key: Expression, value: Value, scope: Scope) -> Value:
        name = self.value(key, scope)
        if name is STRUCTURE:
            return STRUCTURE
        return {name if isinstance(name, str) else None: value}

    def _change(self, table: DottedName, method: str, given: list[Value], scope: Scope) -> None:
        """Change a copy of a table of this frame. Others, such as a cache, gain no new names."""
        name = table.name
        if table.attributes and isinstance(scope.names.get(name), StandIn):
            name = SELF + ".".join(table.attributes)
        if name == f"{SELF}__dict__":
            _set_attributes(given[0] if given else UNKNOWN, scope)
        elif isinstance(found := settled(scope.names.get(name)), list | dict):
            if any(each is STRUCTURE for each in given):
                scope.names[name] = either(found, STRUCTURE)
            else:
                self.program.budget.spend(len(found) // 100)
                scope.names[name] = changed = found.copy()
                operators.call_method(changed, method, given, {}, self.program.budget)

    def _attribute(self, owner: Value, name: str, scope: Scope) -> Value:
        if isinstance(owner, StandIn):
            if SELF + name in scope.names:
                return scope.names[SELF + name]
            return owner.module.name if name == "__name__" else attribute(owner.of, name)
        if isinstance(owner, Module) and not name.startswith("__"):
            found = self._modules.member(owner, name)
            return found.value if found.is_there else Pending(owner, name)
        return owner if owner is STRUCTURE else attribute(owner, name)

    def _operate(self, operation: Operation, scope: Scope) -> Value:
        operator, operands = operation
        match operator, operands:
            case "and" | "or", _:
                return self._connect(operands, operator == "or", scope)
            case "not", (operand,):
                is_true = self.truth(operand, scope)
                return UNKNOWN if is_true is None else not is_true
            case "if", (test, one, other):
                taken = self.truth(test, scope)
                if taken is None:
                    return either(self.value(one, scope), self.value(other, scope))
                return self.reference(one if taken else other, scope)
            case ":=", (target, source):
                self.assign(target, self.reference(source, scope), scope)
                return self.reference(target, scope)
            case "[]", (whole, Operation(":", (Constant(int(end)),))):
                return _sliced(self.value(whole, scope), end)
            case "list", _ if not all(type(each) in (Constant, DottedName) for each in operands):
                names = (scope.names.get(each) for each in names_in(operation))
                is_made = any(each is STRUCTURE for each in names)
                return STRUCTURE if is_made else self.program.evaluate(operation, scope)
        values = [self.value(each, scope) for each in operands]
        match operator, values:
            case "list", _:
                return values
            case ".", [owner, str(name)]:
                return self._attribute(owner, name, scope)
            case "[]", [table, key]:
                return self._item(table, key, scope)
            case "in" | "not in", [name, table]:
                found = self._contains(table, name)
                return UNKNOWN if found is None else found == (operator == "in")
            case "==" | "!=", [OtherName() as name, str(text)] | [str(text), OtherName() as name]:
                self._contains([text], name)
                return operator == "!="
            case "is" | "is not", [value, None] if not isinstance(value, Opaque | Pending):
                return (value is None) == (operator == "is")
            case "is" | "is not", [Opaque(name), None] if name and not isinstance(
                values[0], OtherName
            ):
                return operator == "is not"
            case "format" | "+", [*start, OtherName() as last] if operator == "format" or start:
                package = operators.operate("format", start, self.program.budget)
                return _Submodule(package) if isinstance(package, str) and not last.cut else UNKNOWN
        if any(each is STRUCTURE for each in values):
            return STRUCTURE
        return operators.operate(operator, values, self.program.budget)

    def _connect(self, operands: Sequence[Expression], stop_at: bool, scope: Scope) -> Value:
        is_certain = True
        for each in operands[:-1]:
            taken = self.truth(each, scope)
            if taken is stop_at:
                return self.reference(each, scope) if is_certain else stop_at
            is_certain &= taken is not None
        if is_certain:
            return self.reference(operands[-1], scope)
        return stop_at if self.truth(operands[-1], scope) is stop_at else UNKNOWN

    def _contains(self, table: Value, name: Value) -> bool | None:
        if table is STRUCTURE and self._structure:
            if isinstance(name, OtherName):
                self.from_structure.update(_completed(self._structure.names, name))
            elif not isinstance(name, str):
                return None
            elif name in self._structure.names:
                return True
            return False if self._structure.is_whole else None
        if isinstance(table, str) or not isinstance(name, str | OtherName):
            return name in table if isinstance(table, str) and isinstance(name, str) else None
        if isinstance(name, str) and isinstance(table, dict):
            if name in table:
                return None if table[name] is PERHAPS else True
            return None if None in table else False
        found = [settled(each) for each in items(table)]
        self.program.budget.spend(len(found) // 20)
        if isinstance(name, OtherName):
            self.candidates.update(_completed(found, name))
        elif name in found:
            return True
        return False if all(isinstance(each, str | int | None) for each in found) else None

    def _item(self, table: Value, key: Value, scope: Scope) -> Value:
        if isinstance(table, list) and isinstance(key, int):
            is_known = -len(table) <= key < len(table) and not (key and UNKNOWN in table[:key])
            return table[key] if is_known else UNKNOWN
        if isinstance(table, Opaque) and table.name == "sys.modules":
            return self.program.modules.get(key, UNKNOWN) if isinstance(key, str) else UNKNOWN
        if not isinstance(key, str | OtherName):
            return STRUCTURE if table is STRUCTURE else UNKNOWN
        found = self._contains(table, key)
        if found is False:
            raise self.raised("KeyError", scope)
        if found is None:
            self.may_raise("KeyError", scope)
            return UNKNOWN
        return (
            table
            if table is STRUCTURE
            else operators.operate("[]", [table, key], self.program.budget)
        )

    def _call(self, call: Call, scope: Scope) -> Value:
        owner: Value = UNKNOWN
        match call.function:
            case DottedName(first, (*between, method)):
                owner = self.value(DottedName(first, tuple(between)), scope)
                callee = settled(self._attribute(owner, method, scope))
            case Operation(".", (inner, Constant(str(method)))):
                owner = self.value(inner, scope)
                callee = settled(self._attribute(owner, method, scope))
            case other:
                method, callee = "", self.value(other, scope)
        arguments = [self.value(each, scope) for each in call.arguments]
        keywords = {name: self.value(each, scope) for name, each in call.keywords}
        library = callee.name.removeprefix("builtins.") if isinstance(callee, Opaque) else ""
        if method in HOOKS and _is_default_lookup(call.function):
            raise self.raised("AttributeError", scope)
        if owner is STRUCTURE or isinstance(owner, str | list | dict | Members | Prose | OtherName):
            return self._method(owner, method, arguments, keywords, scope)
        if library in ("getattr", "hasattr") and len(arguments) > 1:
            return self._getattr(library, arguments, scope)
        if any(each is STRUCTURE for each in (*arguments, *keywords.values())):
            return STRUCTURE
        if library == "importlib.import_module" and arguments:
            package = arguments[1] if len(arguments) > 1 else keywords.get("package")
            return self._import(arguments[0], package, scope)
        if library in _HARMLESS:
            return self.program.call_library(library, arguments, scope)
        receiver: list[Value] = [owner] if isinstance(owner, StandIn) else []
        return self.call(callee, receiver + arguments, keywords, scope)

    def is_worth_entering(self, function: Closure, arguments: Sequence[Value]) -> bool:
        return function.may_decide or any(isinstance(each, StandIn) for each in arguments)

    def call(
        self, callee: Value, arguments: list[Value], keywords: Mapping[str, Value], scope: Scope
    ) -> Value:
        function = self.closures.of(callee)
        if (
            function
            and self._depth < _MAX_CALL_DEPTH
            and self.is_worth_entering(function, arguments)
        ):
            return self._enter(function, arguments, keywords, scope)
        self.unknown_calls += 1
        if self.asked in (*arguments, *keywords.values()):
            self.may_raise("AttributeError", scope)
        return UNKNOWN

    def _enter(
        self, function: Closure, arguments: list[Value], keywords: Mapping[str, Value], scope: Scope
    ) -> Value:
        shared = {k: v for k, v in scope.names.items() if k.startswith(SELF) or k == WARNING}
        self._depth += 1
        exits = self.follow(function, arguments, keywords, shared)
        self._depth -= 1
        self.exits += (e._replace(frame=dict(scope.names)) for e in exits if e.keyword == "raise")
        returns = [each.frame for each in exits if each.keyword == "return"]
        if not returns:
            raise Ended
        after = joined(returns)
        scope.names.update({k: v for k, v in after.items() if k.startswith(SELF) or k == WARNING})
        return after[RESULT.name]

    def _method(
        self,
        owner: Value,
        method: str,
        arguments: list[Value],
        keywords: Mapping[str, Value],
        scope: Scope,
    ) -> Value:
        match owner, method, arguments:
            case OtherName() as name, "startswith" | "endswith", [affixes]:
                return self._has_affix(name, affixes, method == "startswith")
            case OtherName() as name, "removesuffix", [str(end)] if name.suffix.endswith(end):
                return _sliced(name, -len(end))
            case _, "get" | "pop", [str() | OtherName() as key, *default]:
                found = self._contains(owner, key)
                if found is False:
                    return default[0] if default else None
                return self._item(owner, key, scope) if found else UNKNOWN
        if any(each is STRUCTURE for each in (owner, *arguments)):
            return STRUCTURE
        if isinstance(owner, list | dict | Members) and arguments and method != "union":
            return UNKNOWN  # it would change a table that others read
        return operators.call_method(owner, method, arguments, keywords, self.program.budget)

    def _has_affix(self, name: OtherName, affixes: Value, at_start: bool) -> Value:
        found = affixes if isinstance(affixes, list) else [affixes]
        texts = [each for each in found if isinstance(each, str)]
        if name.cut or len(texts) < len(found):
            return UNKNOWN
        has = str.startswith if at_start else str.endswith
        if any(has(name.prefix if at_start else name.suffix, each) for each in texts):
            return True
        # A name that has it too is tried next.
        both = (each for each in texts if has(each, name.prefix if at_start else name.suffix))
        self.affixes.update((e, name.suffix) if at_start else (name.prefix, e) for e in both)
        return False

    def _getattr(self, function: str, arguments: Sequence[Value], scope: Scope) -> Value:
        owner, name, *default = arguments
        found = Found(may_be_there=True)
        if isinstance(owner, Module) and isinstance(name, str):
            found = self._modules.member(owner, name)
        elif isinstance(owner, Module):
            found = Found(may_be_there=self._contains(self._modules.members(owner), name) is None)
        elif owner is STRUCTURE and self._structure and isinstance(name, str):
            found = self._modules.in_structure(self._structure, name)
        elif isinstance(owner, Opaque) and owner.name and isinstance(name, str):
            found = Found(attribute(owner, name), is_there=True)
        if found.is_there:
            if found.message:
                scope.names.setdefault(WARNING, found.message)
            return function == "hasattr" or found.value
        if function == "hasattr" or default:
            return UNKNOWN if found.may_be_there else default[0] if default else False
        if not found.may_be_there:
            raise self.raised("AttributeError", scope)
        self.may_raise("AttributeError", scope)
        return UNKNOWN

    def _import(self, name: Value, package: Value, scope: Scope) -> Value:
        written = name.name if isinstance(name, _Submodule) else name
        if not isinstance(written, str):
            return UNKNOWN
        if written.startswith("."):
            if not isinstance(package, str):
                return UNKNOWN
            rest = written.lstrip(".")
            written = f"{package.rsplit('.', len(written) - len(rest) - 1)[0]}.{rest}"
        modules = self.program.modules
        if isinstance(name, _Submodule):
            if not written.endswith(".") or written[:-1] not in modules:
                return UNKNOWN
            self.candidates.update(modules[written[:-1]].submodules)
            raise self.raised("ModuleNotFoundError", scope)
        if module := modules.get(written.rstrip(".")):
            return self.program.loaded(module)
        if written.partition(".")[0] in modules:
            self.may_raise("ModuleNotFoundError", scope)
        return Opaque(written)


class _Submodule(Opaque):
    """`name`, and then an `OtherName`."""


def _set_attributes(table: Value, scope: Scope) -> None:
    for name, value in table.items() if isinstance(table, dict) else [(None, UNKNOWN)]:
        scope.names[SELF + name if name else ANY_ATTRIBUTE] = value


def _completed(found: "Sequence[Value] | Mapping[str, object]", name: OtherName) -> Iterator[str]:
    """Yield the names to ask for, so that `name` would be one of those found."""
    for each in found:
        if isinstance(each, str) and each.startswith(name.prefix) and each.endswith(name.suffix):
            yield each + name.cut


def _sliced(value: Value, end: int) -> Value:
    if isinstance(value, OtherName) and 0 < -end <= len(value.suffix):
        return OtherName("", value.prefix, value.suffix[:end], value.suffix[end:] + value.cut)
    return value[:end] if isinstance(value, str) else UNKNOWN


def _is_default_lookup(function: Expression) -> bool:
    """Return whether it is the hook of `super()`, `object` or `ModuleType`."""
    match function:
        case Operation(".", (Call(DottedName("super")), _)):
            return True
        case DottedName(first, rest):
            return (first, *rest)[-2] in ("object", "ModuleType")
    return False
