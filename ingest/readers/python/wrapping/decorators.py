"""The signatures that callers see through the decorators of a function or a class."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from catalog.model.ops.signature import Signature
from ingest.readers.python.linking import functions
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Hierarchy
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Binding,
    Class,
    Function,
    Opaque,
    dotted_name,
    final,
)
from ingest.readers.python.summary import (
    Call,
    Constant,
    Decorator,
    DottedName,
    Expression,
    Operation,
)
from ingest.readers.python.wrapping import effects
from ingest.readers.python.wrapping.calls import Follower, symbol_of
from ingest.readers.python.wrapping.effects import UNFOLLOWED, Effect
from ingest.readers.python.wrapping.expressions import TooLong
from ingest.readers.python.wrapping.symbols import (
    Closure,
    Frame,
    Mark,
    Passed,
    Symbol,
    Table,
    Unpacked,
    options,
)

_TARGET = Passed((Mark.TARGET,))


class Outcome(NamedTuple):
    """What following one decorator found."""

    effects: tuple[Effect, ...] = ()
    record_options: Mapping[str, Symbol] | None = None
    """If it makes a dataclass of its class."""


class Applied(NamedTuple):
    name: str
    outcome: Outcome
    passed: Passed = Passed()
    """The decorator's own arguments."""
    decorator: str | None = None
    """Its last name as it is written. None for a metaclass or a hook."""

    def to(self, signature: Signature, skipped: int) -> Signature:
        for effect in self.outcome.effects:
            if effect == UNFOLLOWED:
                effect = effects.from_arguments(self.name, self.passed, signature)
            signature = effects.applied(effect, signature, self.name, skipped)
        return signature


class Decorators:
    def __init__(self, program: Program, hierarchy: Hierarchy, transparent: frozenset[str]) -> None:
        self._transparent = transparent
        self._program = program
        self._hierarchy = hierarchy
        self._sources = program.sources
        self._outcomes: dict[object, Outcome] = {}
        self._applied: dict[object, Applied] = {}

    def seen(
        self, signatures: tuple[Signature, ...], function: Function, *, in_class: bool
    ) -> tuple[Signature, ...]:
        """What callers see of the function's signatures, which leave out a method's `self`."""
        skipped = int(function.is_bound or (in_class and function.binding is not Binding.STATIC))
        for applied in self._of_function(function):
            signatures = tuple(
                each if each.documented else applied.to(each, skipped) for each in signatures
            )
        return signatures

    def deprecates_keywords(self, function: Function) -> bool:
        """Whether its mark is like `@deprecated_alias(old="new")`, which is not about itself."""
        names = (each.decorator or "" for each in self._of_function(function))
        return any(map(functions.is_deprecation, names))

    def _of_function(self, function: Function) -> list[Applied]:
        """The innermost first."""
        scope = function.closure or Scope(function.module, function.module)
        found = []
        for decorator in () if function.is_declared else reversed(function.summary.decorators):
            if functions.is_understood(decorator):
                continue
            applied = self._decorator(decorator, scope, of_class=False)
            if not functions.is_deprecation(decorator.name) or _renames(applied, function):
                found.append(applied)
        return found

    def of_class(self, cls: Class) -> Iterator[Applied]:
        """What may replace its `__init__` as it is defined, in that order."""
        if cls.module.is_stub:
            return
        for base in self._hierarchy.order(cls)[:0:-1]:
            if isinstance(base, Class) and "__init_subclass__" in base.names:
                yield self._hook(base, "__init_subclass__")
        scope = Scope(cls.module, cls.module)
        for decorator in reversed(cls.summary.decorators):
            if not functions.is_deprecation(decorator.name):
                yield self._decorator(decorator, scope, of_class=True)

    def of_metaclass(self, metaclass: Class) -> Applied:
        """Its `__call__`."""

        def follow(follower: Follower) -> Outcome:
            call = follower.member(metaclass, "__call__", Mark.TARGET)
            trace = follower.called(call)
            return Outcome((effects.effect_of(trace),))

        name = f"{dotted_name(metaclass)}.__call__"
        return Applied(name, self._outcome((metaclass, "__call__"), follow, of_class=True))

    def _hook(self, base: Class, name: str) -> Applied:
        def follow(follower: Follower) -> Outcome:
            hook = final(base.names[name])
            nodes = self._sources.function(hook, base) if isinstance(hook, Function) else []
            frame = Frame(Scope(base.module, base.module))
            passed = _TARGET.then(Passed((), (("**", UNKNOWN),)))
            for node in nodes:
                follower.run_closure(Closure(node, frame), passed)
            return _outcome_of(follower, follower.constructors)

        outcome = self._outcome((base, name), follow, of_class=True)
        return Applied(f"{dotted_name(base)}.{name}", outcome)

    def _decorator(self, decorator: Decorator, scope: Scope, *, of_class: bool) -> Applied:
        expression = decorator.expression
        head = expression.function if type(expression) is Call else expression
        if not isinstance(head, DottedName):
            return Applied(decorator.name or "a decorator", Outcome((UNFOLLOWED,)))
        holder = scope.holder_of(head.name)
        passed = self._arguments(expression, scope) if type(expression) is Call else None
        key = holder, head, passed, of_class
        if key not in self._applied:
            value = final(self._program.evaluate(head, scope))
            name = dotted_name(value).rstrip(".") if value is not UNKNOWN else ""
            is_plain = isinstance(value, Class) or (
                isinstance(value, Function) and value.summary.name
            )

            def follow(follower: Follower) -> Outcome:
                callee = _named(follower, head, scope)
                if passed is not None:
                    callee = follower.call(callee, passed)
                result = follower.forced(follower.call(callee, _TARGET))
                return _outcome_of(follower, [*follower.constructors, result])

            shared = value if is_plain or (isinstance(value, Opaque) and value.name) else key
            outcome = self._outcome((shared, passed, of_class), follow, of_class=of_class)
            written = ".".join((head.name, *head.attributes))
            if name == "functools.partial" and passed and passed.positional:
                inner = passed.positional[0]
                name = dotted_name(inner) if isinstance(inner, Function | Class | Opaque) else name
            self._applied[key] = Applied(
                name if shared is value else written, outcome, passed or Passed(), decorator.name
            )
        return self._applied[key]

    def _arguments(self, call: Call, scope: Scope) -> Passed:
        """Sentences are left out, so that uses which differ only in them are followed once."""

        def symbol(expression: Expression) -> Symbol:
            match expression:
                case Constant(str(text)):
                    return text if text.isidentifier() or not text else "..."
                case Constant(value):
                    return value
                case Operation("list", parts):
                    return tuple(map(symbol, parts))
                case Operation("dict", (Operation("list", pairs),)):
                    found = [each for each in map(symbol, pairs) if isinstance(each, tuple)]
                    return Table(tuple((key, value) for key, value in found))
                case Operation("*", (inner,)):
                    return Unpacked(symbol(inner))
                case DottedName():
                    named = symbol_of(self._program.evaluate(expression, scope))
                    return symbol(Constant(named)) if isinstance(named, str) else named
            return UNKNOWN

        keywords = tuple((name, symbol(each)) for name, each in call.keywords)
        return Passed(tuple(map(symbol, call.arguments)), keywords)

    def _outcome(
        self, key: object, follow: Callable[[Follower], Outcome], *, of_class: bool
    ) -> Outcome:
        if key not in self._outcomes:
            follower = Follower(
                self._program, self._hierarchy, self._sources, self._transparent, of_class=of_class
            )
            try:
                self._outcomes[key] = follow(follower)
            except (TooLong, RecursionError):
                self._outcomes[key] = Outcome((effects.unfinished(follower.trace),))
        return self._outcomes[key]


def _renames(applied: Applied, function: Function) -> bool:
    own = function.summary.signature
    return any(each.deprecation for each in applied.to(own, 0).parameters)


def _named(follower: Follower, name: DottedName, scope: Scope) -> Symbol:
    found = follower.named(name.name, Frame(scope))
    for each in name.attributes:
        found = follower.attribute(found, each)
    return found


def _outcome_of(follower: Follower, results: list[Symbol]) -> Outcome:
    """Each result wraps the one before it, and may be any of several things."""
    found: list[Effect] = []
    for result in dict.fromkeys(results):
        several = options(follower.forced(result))
        for wrapper in several:
            if wrapper is not Mark.TARGET:
                effect = effects.effect_of(follower.called(wrapper))
                found.append(UNFOLLOWED if effect.replaces and several[1:] else effect)
    return Outcome(tuple(dict.fromkeys(found)), follower.record_options)
