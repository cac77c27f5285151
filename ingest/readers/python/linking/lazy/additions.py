"""The members that functions, decorators and metaclasses add to a class after its body has run."""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ingest.readers.python.linking.functions import product_of
from ingest.readers.python.linking.inheritance import Hierarchy
from ingest.readers.python.linking.lazy.closures import HOOKS, Closure
from ingest.readers.python.linking.lazy.flow import PERHAPS
from ingest.readers.python.linking.lazy.lookups import Lookup, Modules
from ingest.readers.python.linking.operators import is_instance
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    Function,
    Known,
    Module,
    Namespace,
    Opaque,
    Value,
    attribute,
    settled,
)
from ingest.readers.python.linking.variables import variable_at
from ingest.readers.python.parsing.bodies import FunctionNode, attributes_bound
from ingest.readers.python.parsing.expressions import expression_of
from ingest.readers.python.parsing.spelling import last_name
from ingest.readers.python.parsing.steps import assignments_in, names_in
from ingest.readers.python.summary import (
    Assign,
    Call,
    Constant,
    DottedName,
    Expression,
    FunctionSummary,
)

Names = frozenset[str | None]
"""None stands for any."""

_ADD_NO_MEMBERS = sys.stdlib_module_names | {"attr", "attrs", "typing_extensions", "six"}


class Additions:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._closures = modules.closures
        self._names: dict[tuple[FunctionNode, str | None], Names] = {}
        self._given_to_heirs: dict[Class, Names] = {}

    def of_call(
        self,
        callee: Value,
        arguments: Sequence[Value],
        keywords: Mapping[str, Value],
        is_sure: bool,
    ) -> None:
        if not any(isinstance(each, Class) for each in (*arguments, *keywords.values())):
            return
        function = self._closures.of(callee)
        if function is None:
            return
        positional = (each.name for each in function.signature.parameters if each.positional)
        for parameter, cls in (
            dict(zip(positional, arguments, strict=False)) | dict(keywords)
        ).items():
            if isinstance(cls, Class) and (names := self._added_by(function, parameter)):
                follower = _Follower(self._modules, cls, is_sure)
                follower.follow(function, arguments, keywords, {})
                _allow(cls, names - {None} if follower.knows_names else names)

    def of_definition(self, cls: Class, scope: Scope) -> None:
        """Follow its decorators, its metaclass and its ancestors' `__init_subclass__`."""
        self._of_ancestors(cls)
        evaluate = self._modules.program.evaluate
        for each in (*cls.summary.metaclasses, *(e.expression for e in cls.summary.decorators)):
            name = each.function if isinstance(each, Call) else each
            maker = evaluate(name, scope) if isinstance(name, DottedName) else None
            if isinstance(maker, Class) and each in cls.summary.metaclasses:
                _allow(cls, self._of_metaclass(maker))
            elif isinstance(maker, Opaque) and maker.name:
                package = maker.name.partition(".")[0]
                cls.open |= (
                    package not in _ADD_NO_MEMBERS and package not in self._modules.program.modules
                )
            elif not isinstance(each, Call):
                self.of_call(maker, [cls], {}, is_sure=True)
            elif (factory := self._closures.of(maker)) and not _is_followed(maker):
                _allow(cls, self._added_by(factory, None))

    def _of_ancestors(self, cls: Class) -> None:
        bases = (each for each in map(settled, cls.bases) if isinstance(each, Class))
        given: Names = frozenset().union(*(self._given_to_heirs.get(each, ()) for each in bases))
        if given:
            # A member that it inherits is there either way.
            order = Hierarchy().order(cls)
            _allow(cls, given.difference(*(e.names for e in order if isinstance(e, Class))))
        hook = self._closures.of(settled(cls.names.get("__init_subclass__")))
        if hook and hook.signature.parameters:
            given |= self._added_by(hook, hook.signature.parameters[0].name)
        if given:
            self._given_to_heirs[cls] = given

    def _of_metaclass(self, metaclass: Class) -> Iterator[str | None]:
        if isinstance(attribute(metaclass, "__getattr__"), Function):
            yield None
        for name in ("__new__", "__init__"):
            if method := self._closures.of(settled(attribute(metaclass, name))):
                body = [each.arg for each in method.node.args.args[3:4]]
                for node in ast.walk(method.node):
                    yield from (member for _, member in attributes_bound(node))
                    match node:
                        case ast.Subscript(ast.Name(table), key, ast.Store()) if table in body:
                            yield str(key.value) if isinstance(key, ast.Constant) else None
                        case ast.Attribute(ast.Name(table), "update") if table in body:
                            yield None

    def _added_by(self, function: Closure, parameter: str | None) -> Names:
        """Return what it sets on a parameter or, for None, on those of its inner functions."""
        key = function.node, parameter
        if key not in self._names:
            self._names[key] = frozenset()  # for a function that calls itself
            found = self._find(function, parameter)
            self._names[key] = frozenset(
                each for each in found if not (each or "").startswith("__")
            )
        return self._names[key]

    def _find(self, function: Closure, parameter: str | None) -> Iterator[str | None]:
        nodes = list(ast.walk(function.node))
        inner = (each for each in nodes[1:] if isinstance(each, ast.FunctionDef))
        owners = (
            {parameter} if parameter else {e.arg for f in inner for e in f.args.args[:1]} - {"self"}
        )
        for node in nodes:
            yield from (name for owner, name in attributes_bound(node) if owner in owners)
            if isinstance(node, ast.Call):
                yield from self._passed_on(node, owners, function)

    def _passed_on(self, call: ast.Call, owners: set[str], caller: Closure) -> Iterator[str | None]:
        given = [*enumerate(call.args), *((each.arg, each.value) for each in call.keywords)]
        places = [key for key, each in given if isinstance(each, ast.Name) and each.id in owners]
        name = expression_of(call.func) if places else None
        if not isinstance(name, DottedName):
            return
        value = self._modules.program.evaluate(name, Scope(caller.module, Namespace()))
        if callee := self._closures.of(value):
            skipped = isinstance(value, Function) and value.is_bound
            for index, each in enumerate(callee.signature.parameters[skipped:]):
                if each.name in places or (each.positional and index in places):
                    yield from self._added_by(callee, each.name)

    def of_uncalled(self, module: Module) -> None:
        """Allow for what its functions add that no import was seen to call."""
        for function in module.names.values():
            if not isinstance(function, Function) or function.module is not module:
                continue
            if function in self._modules.program.followed or function.summary.name in HOOKS:
                continue
            parameters = {each.name for each in function.summary.signature.parameters}
            for each in assignments_in(function.summary.effects):
                for name, member in _members_set(each):
                    owner = None if name in parameters else settled(module.names.get(name))
                    if isinstance(owner, Class):
                        _allow(owner, [member])
                    elif name == module.name.rpartition(".")[2] and name not in parameters:
                        _allow(module, [member] if owner in (None, module) else [])


class _MadeClass(Known):
    """One that `type(name, bases, members)` makes."""


class _Follower(Lookup):
    """Works out the names that a function sets on one class."""

    def __init__(self, modules: Modules, cls: Class, is_sure: bool) -> None:
        super().__init__(modules)
        self._cls = cls
        self._makers: list[Closure | None] = []
        self.undecided = 0 if is_sure else 1
        self._computed: list[bool] = []
        """For each name that is no literal, whether it was worked out."""

    @property
    def knows_names(self) -> bool:
        return bool(self._computed) and all(self._computed)

    def is_worth_entering(self, function: Closure, arguments: Sequence[Value]) -> bool:
        return self._cls in arguments or function in self._makers

    def reference(self, expression: Expression, scope: Scope) -> Value:
        match expression:
            case Call(DottedName("issubclass", ()), (cls, DottedName(base, ()))):
                return self._is_subclass(self.value(cls, scope), base, scope)
            case Call(DottedName("isinstance", ()), (value, kind)):
                return is_instance(self.value(value, scope), self.value(kind, scope))
            case Call(DottedName("getattr", ()), (owner, key, *_)):
                holder, name = self.value(owner, scope), self.value(key, scope)
                if isinstance(holder, Class) and isinstance(name, str):
                    return attribute(holder, name)
            case Call(DottedName("type", ()), (_, _, members)):
                table = self.value(members, scope)
                if isinstance(table, dict):
                    return _MadeClass(attributes={key: e for key, e in table.items() if key})
        return super().reference(expression, scope)

    def call(
        self, callee: Value, arguments: list[Value], keywords: Mapping[str, Value], scope: Scope
    ) -> Value:
        if isinstance(callee, _MadeClass):
            return callee  # its instance is a class too, and is asked for the metaclass's members
        if isinstance(callee, Function) and callee.summary.product and self._cls not in arguments:
            return product_of(callee.summary, arguments, callee.module)
        return super().call(callee, arguments, keywords, scope)

    def _is_subclass(self, cls: Value, name: str, scope: Scope) -> Value:
        """Also of a base that a function makes, with a `__subclasscheck__` that decides."""
        base = self.value(DottedName(name), scope)
        if isinstance(cls, Class) and isinstance(base, Class) and not base.summary.metaclasses:
            return base in Hierarchy().order(cls) or (UNKNOWN if base.summary.is_abc else False)
        variable = variable_at(scope.holder_of(name), name)
        sources = self.closures.sources.assigned(variable) if variable else []
        if variable is None or len(sources) != 1:
            return UNKNOWN
        made, home = expression_of(sources[0]), Scope(variable.module, Namespace())
        self._makers = [self.closures.of(home.look_up(each)) for each in names_in(made)]
        base = self.value(made, home)
        check = base.attributes.get("__subclasscheck__") if isinstance(base, _MadeClass) else None
        return self.call(check, [base, cls], {}, scope) if check else UNKNOWN

    def discard(self, expression: Expression, scope: Scope) -> None:
        match expression:
            case Call(DottedName("setattr", ()), (owner, key, value)):
                if self.value(owner, scope) is self._cls:
                    name = self.value(key, scope)
                    if not isinstance(key, Constant):
                        self._computed.append(isinstance(name, str))
                    self._add(name, self.value(value, scope))
            case _:
                super().discard(expression, scope)

    def assign(self, target: Expression, value: Value, scope: Scope) -> None:
        match target:
            case DottedName(owner, (name,)) if scope.names.get(owner) is self._cls:
                self._add(name, settled(value))
            case _:
                super().assign(target, value, scope)

    def _add(self, name: Value, value: Value) -> None:
        cls = self._cls
        if not isinstance(name, str) or not name.isidentifier() or name.startswith("__"):
            return
        if name in cls.names:
            return
        if self.undecided or value is PERHAPS:
            cls.possible.add(name)
            return
        cls.added.add(name)
        if isinstance(value, Function):
            cls.names[name] = value
        elif isinstance(value, Closure) and (summary := _summary(value)):
            cls.names[name] = Function(value.module, summary, (value.signature,))
        else:
            cls.provided |= {name}


def _summary(function: Closure) -> FunctionSummary | None:
    """Return None if it has a decorator that may do more than document it."""
    if all("doc" in last_name(each).lower() for each in function.node.decorator_list):
        return FunctionSummary(function.node.name, function.signature)
    return None


def _is_followed(factory: Value) -> bool:
    """Return whether the effects of the decorator that it makes have been followed already."""
    product = factory.summary.product if isinstance(factory, Function) else None
    return product is not None and bool(product.effects)


def _members_set(statement: Assign) -> Iterator[tuple[str, str | None]]:
    for target in statement.targets:
        if isinstance(target, DottedName) and len(target.attributes) == 1:
            yield target.name, target.attributes[0]
    match statement.value:
        case Call(DottedName("setattr", ()), (DottedName(owner, ()), name, _)):
            yield owner, str(name.value) if isinstance(name, Constant) else None


def _allow(owner: Namespace, names: Iterable[str | None]) -> None:
    for name in names:
        if name is None:
            owner.open = True
        elif name not in owner.names:
            owner.possible.add(name)
