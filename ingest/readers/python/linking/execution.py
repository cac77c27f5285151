"""Following statements: definitions, assignments, branches and loops."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from ingest.readers.python.linking import functions
from ingest.readers.python.linking.evaluation import Evaluator
from ingest.readers.python.linking.operators import truth
from ingest.readers.python.linking.profiles import Profile
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    Function,
    Namespace,
    Opaque,
    Value,
    items,
)
from ingest.readers.python.summary import (
    RESULT,
    Assign,
    Call,
    ClassSummary,
    Declare,
    Delete,
    DottedName,
    Fallback,
    FunctionSummary,
    If,
    Import,
    ImportFrom,
    Jump,
    Loop,
    Statement,
    TypeChecking,
)

MAX_CALL_DEPTH = 4

_STEPS_FOR_A_CLASS = 10


class Executor(Evaluator):
    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        self.type_checking_blocks: list[tuple[Scope, TypeChecking]] = []
        self._calls: list[Function] = []

    @abstractmethod
    def run_import(self, statement: Import | ImportFrom, scope: Scope) -> None: ...

    def run(self, statements: Sequence[Statement], scope: Scope) -> Jump | None:
        """Returns the `continue`, `break` or `return` that certainly ended the block."""
        self.budget.spend(len(statements))
        for statement in statements:
            match statement:
                case FunctionSummary():
                    self._define_function(statement, scope)
                case ImportFrom() | Import():
                    self.run_import(statement, scope)
                case Assign():
                    self._assign(statement, scope)
                case ClassSummary():
                    self._define_class(statement, scope)
                case If():
                    if jump := self._branch(statement, scope):
                        return jump
                case Loop():
                    self._loop(statement, scope)
                case Fallback():
                    with scope.perhaps(unlikely=True):
                        self.run(statement.body, scope)
                case TypeChecking():
                    self.type_checking_blocks.append((scope, statement))
                case Declare():
                    self._declare(statement, scope)
                case Delete():
                    for name in statement.names:
                        scope.unbind(name)
                case Jump():
                    return statement
        return None

    def run_effects(
        self, function: Function, arguments: list[Value], keywords: Mapping[str, Value]
    ) -> Value:
        """Follow a function that may register names, and give what it returns."""
        summary = function.summary
        if not summary.effects or function in self._calls or len(self._calls) >= MAX_CALL_DEPTH:
            return UNKNOWN
        frame = Namespace()
        self.budget.spend(len(summary.signature.parameters))
        for index, parameter in enumerate(summary.signature.parameters):
            by_position = parameter.positional and index < len(arguments)
            value = arguments[index] if by_position else keywords.get(parameter.name, UNKNOWN)
            frame.names[parameter.name] = value
        self._calls.append(function)
        self.run(summary.effects, Scope(function.module, frame))
        self._calls.pop()
        return frame.names.get(RESULT.name)

    def _define_function(self, summary: FunctionSummary, scope: Scope) -> None:
        function = Function(scope.module, summary, (summary.signature,))
        earlier = scope.names.get(summary.name)
        for decorator in summary.decorators[::-1]:
            if decorator.name in functions.ACCESSORS and summary.name in scope.names:
                return
            value = self.evaluate(decorator.expression, scope)
            functions.decorate(function, decorator, value)
            if isinstance(value, Function):
                self.run_effects(value, [function], {})
        if isinstance(earlier, Function) and earlier.is_overload:
            self.budget.spend(len(earlier.signatures or ()))
            functions.add_overloads(function, earlier)
        scope.bind(summary.name, function)

    def _define_class(self, summary: ClassSummary, scope: Scope) -> None:
        self.budget.spend(_STEPS_FOR_A_CLASS + len(summary.bases))
        bases = [self.evaluate(each, scope) for each in summary.bases]
        outer = scope.namespace if isinstance(scope.namespace, Class) else None
        cls = Class(scope.module, summary, bases, outer)
        self.run(summary.body, scope.inner(cls))
        for expression in summary.metaclasses:
            if isinstance(metaclass := self.evaluate(expression, scope), Class):
                cls.possible.update(name for name in metaclass.names if name[:2] != "__")
        for decorator in reversed(summary.decorators):
            value = self.evaluate(decorator.expression, scope)
            if isinstance(value, Function):
                self.run_effects(value, [cls], {})
        scope.bind(summary.name, cls)

    def _assign(self, statement: Assign, scope: Scope) -> None:
        value = self.evaluate(statement.value, scope)
        for target in statement.targets:
            # `f = wrap(f)` is a decorator, spelled out.
            rewraps = (
                isinstance(value, Opaque)
                and isinstance(statement.value, Call)
                and isinstance(target, DottedName)
                and statement.value.arguments[:1] == (target,)
                and isinstance(self.evaluate(target, scope), Function | Class)
            )
            if not rewraps:
                self.assign(target, value, scope)

    def _declare(self, statement: Declare, scope: Scope) -> None:
        scope.namespace.open |= statement.names is None
        for name in statement.names or ():
            if scope.in_stub:
                scope.bind(name, UNKNOWN)
            else:
                scope.namespace.possible.add(name)

    def _branch(self, statement: If, scope: Scope) -> Jump | None:
        taken = truth(self.evaluate(statement.test, scope))
        if taken is not None:
            return self.run(statement.body if taken else statement.otherwise, scope)
        for block in (statement.body, statement.otherwise):
            if block:
                with scope.perhaps():
                    self.run(block, scope)
        return None

    def _loop(self, loop: Loop, scope: Scope) -> None:
        found = list(items(self.evaluate(loop.iterable, scope)))
        self.budget.spend(len(found))
        with scope.watched() as bound:
            # An empty collection may have been filled by code that is not followed.
            for item in found or [UNKNOWN]:
                self.assign(loop.target, item, scope)
                jump = self.run(loop.body, scope)
                if jump and jump.keyword != "continue":
                    break
        for name in bound:
            # What a loop leaves in its variables is an accident of order.
            if name in scope.names and not isinstance(scope.names[name], list):
                scope.names[name] = UNKNOWN
