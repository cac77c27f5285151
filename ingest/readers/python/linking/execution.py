"""Following statements: definitions, assignments, branches and loops."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from ingest.readers.python.linking import functions, variables
from ingest.readers.python.linking.evaluation import Evaluator
from ingest.readers.python.linking.operators import truth
from ingest.readers.python.linking.scope import UNBOUND, Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    Function,
    Known,
    Namespace,
    Opaque,
    Value,
    Variable,
    items,
)
from ingest.readers.python.summary import (
    RESULT,
    Annotate,
    Assign,
    Call,
    ClassSummary,
    Declare,
    Decorator,
    Delete,
    DottedName,
    Expression,
    Fallback,
    FunctionSummary,
    If,
    Import,
    ImportFrom,
    Jump,
    Loop,
    Operation,
    Prose,
    Statement,
    TypeChecking,
    Warn,
)

MAX_CALL_DEPTH = 6

_STEPS_FOR_A_CLASS = 10


class Executor(Evaluator):
    def __init__(self) -> None:
        super().__init__()
        self.type_checking_blocks: list[tuple[Scope, TypeChecking]] = []
        self.classes: list[Class] = []
        self.followed: set[Function] = set()
        self._calls: list[Function] = []

    @abstractmethod
    def run_import(self, statement: Import | ImportFrom, scope: Scope) -> None: ...

    @abstractmethod
    def install_hook(self, statement: Assign, scope: Scope) -> bool:
        """Follow an assignment that makes a module lazy, and return whether it is one."""

    @abstractmethod
    def follow_class_makers(self, cls: Class, scope: Scope) -> None:
        """Note the members that its decorators and its metaclass add."""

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
                    self._fall_back(statement, scope)
                case TypeChecking():
                    self.type_checking_blocks.append((scope, statement))
                case Declare():
                    scope.namespace.open |= statement.names is None
                    scope.namespace.possible.update(statement.names or ())
                case Annotate():
                    self._annotate(statement, scope)
                case Delete():
                    for name in statement.names:
                        scope.unbind(name)
                case Prose():
                    scope.module.docstring = statement.text
                case Warn() if not scope.undecided:
                    scope.module.warnings.append(statement)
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
        frame, arguments = Namespace(), [UNKNOWN] * function.is_bound + arguments
        self.budget.spend(len(summary.signature.parameters))
        for index, parameter in enumerate(summary.signature.parameters):
            by_position = parameter.positional and index < len(arguments)
            value = arguments[index] if by_position else keywords.get(parameter.name, UNKNOWN)
            frame.names[parameter.name] = value
        self.followed.add(function)
        self._calls.append(function)
        self.run(summary.effects, Scope(function.module, frame))
        self._calls.pop()
        return frame.names.get(RESULT.name)

    def _define_function(self, summary: FunctionSummary, scope: Scope) -> None:
        signature = variables.with_default_values(summary.signature, scope)
        function = Function(
            scope.module,
            summary,
            (signature,),
            is_conditional=scope.undecided,
            is_declared=scope.in_stub,
            closure=scope,
        )
        earlier = scope.names.get(summary.name)
        for decorator in summary.decorators[::-1]:
            if decorator.name in functions.ACCESSORS and summary.name in scope.names:
                return
            if functions.is_deprecation(decorator.name):
                function.mark = self.mark_of(decorator.expression, scope)
            elif generic := self._generic_of(decorator, scope):
                self.budget.spend(len(generic.signatures or ()))
                functions.add_variant(generic, function)
            else:
                self._apply(decorator.expression, function, scope)
                functions.decorate(function, decorator)
        if isinstance(earlier, Function) and functions.continues(function, earlier):
            self.budget.spend(len(earlier.signatures or ()))
            functions.add_overloads(function, earlier)
        scope.bind(summary.name, function)

    def _generic_of(self, decorator: Decorator, scope: Scope) -> Function | None:
        """The `f` of `@f.register` or `@f.register(int)`."""
        expression = decorator.expression
        name = expression.function if type(expression) is Call else expression
        if decorator.name != "register" or type(name) is not DottedName or not name.attributes:
            return None
        generic = self.evaluate(name._replace(attributes=name.attributes[:-1]), scope)
        return generic if isinstance(generic, Function) else None

    def _define_class(self, summary: ClassSummary, scope: Scope) -> None:
        self.budget.spend(_STEPS_FOR_A_CLASS + len(summary.bases))
        bases = [self.evaluate(each, scope) for each in summary.bases]
        outer = scope.namespace if isinstance(scope.namespace, Class) else None
        cls = Class(scope.module, summary, bases, outer)
        cls.open = scope.in_stub and not scope.module.is_stub  # a stub beside its source
        self.classes.append(cls)
        self.run(summary.body, scope.inner(cls))
        for expression in summary.metaclasses:
            if isinstance(metaclass := self.evaluate(expression, scope), Class):
                cls.possible.update(name for name in metaclass.names if name[:2] != "__")
                cls.transforms.append(metaclass)
        for decorator in reversed(summary.decorators):
            expression = decorator.expression
            if functions.is_deprecation(decorator.name):
                cls.mark = self.mark_of(expression, scope)
                continue
            self._apply(expression, cls, scope)
            maker = self.evaluate(
                expression.function if type(expression) is Call else expression, scope
            )
            if isinstance(maker, Function):
                cls.transforms.append(maker)
        self.follow_class_makers(cls, scope)
        scope.bind(summary.name, cls)

    def _apply(self, decorator: Expression, op: Function | Class, scope: Scope) -> None:
        """Follow a decorator's effects."""
        value = self.evaluate(decorator, scope)
        if isinstance(value, Function):
            self.run_effects(value, [op], {})
        elif isinstance(value, Known) and value.call:
            value.call(scope, [op], {})

    def _assign(self, statement: Assign, scope: Scope) -> None:
        match statement.targets, statement.value:
            case [DottedName(name, ("__doc__",))], DottedName(other, ("__doc__",)):
                function, source = scope.look_up(name), scope.look_up(other)
                if isinstance(function, Function) and isinstance(source, Function):
                    function.copied_docstring = source.docstring
        if scope.namespace is scope.module and self.install_hook(statement, scope):
            return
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
                self._assign_to(target, value, statement, scope)

    def _assign_to(self, target: Expression, value: Value, statement: Assign, scope: Scope) -> None:
        match target:
            case DottedName(name, ()):
                self.assign(target, value, scope, variables.assigned(name, statement, scope))
            case Operation("list", parts):
                values = value if isinstance(value, list) and len(value) == len(parts) else None
                for each, part in zip(parts, list(values or [UNKNOWN] * len(parts)), strict=True):
                    self._assign_to(each, part, Assign((), None), scope)
            case _:
                self.assign(target, value, scope)

    def _annotate(self, statement: Annotate, scope: Scope) -> None:
        name, annotation = statement
        if scope.in_stub:
            scope.bind(
                name,
                UNKNOWN,
                variable=Variable(scope.module, scope.namespace, name, None, annotation),
            )
        elif name not in scope.names:
            scope.namespace.possible.add(name)

    def _branch(self, statement: If, scope: Scope) -> Jump | None:
        taken = truth(self.evaluate(statement.test, scope))
        if taken is not None:
            return self.run(statement.body if taken else statement.otherwise, scope)
        with scope.perhaps(likely=statement.likely) as in_body:
            self.run(statement.body, scope)
        with scope.perhaps() as otherwise:
            self.run(statement.otherwise, scope)
        if not statement.likely:
            before = otherwise | in_body
            _doubt(
                (name for name in in_body.keys() ^ otherwise.keys() if before[name] is UNBOUND),
                scope,
            )
        return None

    def _fall_back(self, handler: Fallback, scope: Scope) -> None:
        with scope.perhaps(unlikely=True) as bound:
            self.run(handler.body, scope)
        added = [name for name, old in bound.items() if old is UNBOUND]
        _doubt(added, scope)
        for name in added if handler.stands_in else ():
            scope.names.pop(name, None)
            scope.namespace.possible.add(name)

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
        for name, old in bound.items():
            if old is UNBOUND:
                scope.namespace.variables.pop(name, None)
            # What a loop leaves in its variables is an accident of order.
            if name in scope.names and not isinstance(scope.names[name], list):
                scope.names[name] = UNKNOWN


def _doubt(names: Iterable[str], scope: Scope) -> None:
    """A variable of one branch is often its scratch, as `dll_paths` is on Windows."""
    for name in names:
        variable = scope.namespace.variables.get(name)
        if variable and variable.owner is scope.namespace:
            variable.certain = False
