"""The hooks that give a module further attributes, and the statements that install them."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ingest.readers.python.linking.inheritance import Hierarchy
from ingest.readers.python.linking.lazy import replacing, tables
from ingest.readers.python.linking.lazy.closures import HOOKS, Closure
from ingest.readers.python.linking.lazy.flow import STRUCTURE, Ended, Frame, joined
from ingest.readers.python.linking.lazy.lookups import ANY_ATTRIBUTE, SELF, Lookup, Modules, StandIn
from ingest.readers.python.linking.lazy.replacing import Replacement
from ingest.readers.python.linking.lazy.tables import Structure, TableHook
from ingest.readers.python.linking.patching import is_module_table
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    Instance,
    Module,
    Namespace,
    Opaque,
    Pending,
    Value,
    attribute,
    settled,
)
from ingest.readers.python.parsing.steps import names_in, parts_of
from ingest.readers.python.summary import (
    Assign,
    Call,
    Comprehension,
    Constant,
    DottedName,
    Expression,
    Operation,
)

_GETATTR = DottedName("__getattr__")


class Hook(NamedTuple):
    """With no function, it has the names of its structure, or else any name."""

    function: Closure | None
    receiver: StandIn | None = None
    attributes: Mapping[str, Value] = MappingProxyType({})
    """Of the receiver, once it is constructed."""
    structure: Structure | None = None
    target: Module | None = None
    """Another module, which has taken this one's place."""


class Hooks:
    def __init__(self, modules: Modules, statements: tables.Statements) -> None:
        self._program = modules.program
        self._closures = modules.closures
        self._fallbacks: set[tuple[Module, str]] = set()
        self._modules = modules
        self._statements = statements
        self._replacements: dict[Module, Replacement] = {}
        self._of_stand_in: dict[Module, list[Hook]] = {}

    def of(self, module: Module) -> list[Hook]:
        """Return a module's hooks in the order in which Python tries them."""
        found = self._of_stand_in.get(module, [])
        if module.stand_in and module not in self._of_stand_in:
            found = list(self._class_hooks(StandIn(module=module, of=module.stand_in), {}, None))
        if "__getattr__" not in module.names:
            return found
        own = settled(module.names["__getattr__"])
        if isinstance(own, TableHook):
            return [*found, Hook(None, structure=own.structure)]
        return [*found, Hook(self._closures.of(own))]

    def install(self, statement: Assign, scope: Scope) -> bool:
        """Follow an assignment if it makes a `__getattr__` or replaces the module."""
        match statement:
            case Assign((Operation("[]", (_, Constant(str(name)))),), Comprehension()):
                if scope.undecided:  # all the dummies of a module, for want of a dependency
                    self._fallbacks.add((scope.module, name))
            case Assign((Operation("[]", (DottedName() as table, key)),), value):
                if is_module_table(self._program.evaluate(table, scope)):
                    is_own = self._program.evaluate(key, scope) == scope.module.name
                    return is_own and self._replace(value, scope)
            case Assign((target,), Call() as call) if _takes_hook(target, call):
                made = self._made_by(call, target, scope)
                if not isinstance(made, Opaque):
                    self._program.assign(target, made, scope)
                    return True
            case Assign((target,), call) if found := self._scanned(call, scope):
                self._program.assign(target, found, scope)
                return True
        return False

    def _argument(self, expression: Expression, scope: Scope) -> Value:
        if isinstance(expression, DottedName):
            return Lookup(self._modules).value(expression, scope.inner(Namespace()))
        return self._scanned(expression, scope) or self._program.evaluate(expression, scope)

    def _scanned(self, call: Expression, scope: Scope) -> Value:
        """Return the import structure that a call makes by reading the package's own files."""
        package = scope.module
        if not (isinstance(call, Call) and call.arguments and package.files.is_package):
            return None
        path = call.arguments[0]
        words = [str(each.value) for each in parts_of(path) if isinstance(each, Constant)]
        if "__file__" not in words and not any(_is_file(scope.look_up(e)) for e in names_in(path)):
            return None
        if "parent" in words:  # of `Path(__file__).parent`
            words.remove("parent")
        below = (each for each in words if each != "__file__")
        folder = self._program.modules.get(".".join([package.name, *below]))
        if folder is None or not isinstance(call.function, DottedName):
            return None
        scan = self._closures.scan_by(self._program.evaluate(call.function, scope))
        if scan is None:
            return None
        table = tables.scanned(package, folder, scan, self._statements)
        self._program.budget.spend(len(table))
        return table

    def finish_import(self, module: Module) -> None:
        """Make a module that has replaced itself what its importers get."""
        replacement = self._replacements.pop(module, None)
        if replacement is None:
            return
        maker = replacement.maker
        if not replacement.may_keep_names(module):
            replacing.hide_own_names(module)
        if isinstance(maker, Module):
            self._of_stand_in[module] = [Hook(None, target=maker)]
        elif replacement.arguments is None:
            module.open = True
            if isinstance(maker, Instance) and isinstance(cls := settled(maker.of), Class):
                replacing.adopt_members(module, cls)
        else:
            self._construct(module, maker, replacement.arguments, replacement.keywords)

    def _made_by(self, call: Call, target: Expression, scope: Scope) -> Value:
        lookup = Lookup(self._modules)
        inner = scope.inner(Namespace())
        try:
            given = [
                lookup.value(each, inner)
                for each in (*call.arguments, *dict(call.keywords).values())
            ]
            if isinstance(target, Operation) and len(given) == 2 and _is_file(given[1]):
                stub = scope.module.files.stub
                structure = tables.stub_structure(scope.module, self._statements(stub))
                return _attached(structure) if structure.names else UNKNOWN
            callee = lookup.value(call.function, inner)
            if isinstance(callee, Opaque) and callee.name and isinstance(target, Operation):
                return self._attached_by_library(given[1:], scope.module)
            return lookup.value(call, inner) if self._closures.of(callee) else UNKNOWN
        except Ended:
            return UNKNOWN

    def _attached_by_library(self, given: Sequence[Value], package: Module) -> Value:
        """`__getattr__, __dir__, __all__ = attach(__name__, submodules, structure)`"""
        structure = Structure(package)
        for each in given:
            if isinstance(each, list):
                structure.add_modules(each)
            elif isinstance(each, dict):
                structure.add_table(each)
            elif each is not None:
                return UNKNOWN
        return _attached(structure) if structure.names else UNKNOWN

    def _replace(self, expression: Expression, scope: Scope) -> bool:
        module, evaluate = scope.module, self._program.evaluate
        value = UNKNOWN if isinstance(expression, Call) else evaluate(expression, scope)
        if value is module:
            return True
        if isinstance(value, Instance) and isinstance(expression, DottedName):
            # Only if nothing else is done to it between its making and this.
            uses = names_in(tuple(self._statements(module.file))).count(expression.name)
            expression = value.call if uses == 2 else None
        replacement = Replacement(value, None, {}, not scope.undecided)
        if isinstance(expression, Call):
            replacement = replacement._replace(
                maker=evaluate(expression.function, scope),
                arguments=[self._argument(each, scope) for each in expression.arguments],
                keywords={name: self._argument(each, scope) for name, each in expression.keywords},
            )
        self._replacements[module] = replacement
        module.attached = set()
        module.open &= replacement.may_keep_names(module)
        return True

    def _construct(
        self, module: Module, cls: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> None:
        structure = Structure(module)

        def passed(value: Value) -> Value:
            if not (isinstance(value, dict) and tables.is_structure(value, module)):
                return value
            structure.add_table(
                value, {key for key in value if key and (module, key) in self._fallbacks}
            )
            structure.add_modules(value)
            return STRUCTURE

        arguments = list(map(passed, arguments))
        keywords = {name: passed(each) for name, each in keywords.items()}
        if not isinstance(cls, Class):
            module.open = True
            self._of_stand_in[module] = [Hook(None, structure=structure)]
            return
        receiver = StandIn(module=module, of=cls)
        attributes: Frame = {}
        if init := self._closures.of(settled(attribute(cls, "__init__"))):
            lookup = Lookup(self._modules, structure)
            exits = lookup.follow(init, [receiver, *arguments], keywords, {})
            frames = [each.frame for each in exits if each.keyword == "return"]
            # A constructor that was not followed to its end may have set anything.
            ended: Frame = joined(frames) if frames else {ANY_ATTRIBUTE: UNKNOWN}
            attributes = {k: v for k, v in ended.items() if k.startswith(SELF)}
        replacing.adopt_members(module, cls)
        module.open |= ANY_ATTRIBUTE in attributes
        module.possible.update(n for k in attributes if (n := k.removeprefix(SELF)).isidentifier())
        if (listed := attributes.get(f"{SELF}__all__")) is not None:
            module.names["__all__"] = _listed(structure) if listed is STRUCTURE else listed
        self._of_stand_in[module] = list(self._class_hooks(receiver, attributes, structure))

    def _class_hooks(
        self, receiver: StandIn, attributes: Frame, table: Structure | None
    ) -> Iterator[Hook]:
        for name in HOOKS:
            # One that hands over to its base's is followed by that.
            for method in self._methods(receiver.of, name):
                function = self._closures.of(method)
                yield Hook(function, receiver, attributes, table if function else None)
                if not (function and function.calls_base):
                    break

    @staticmethod
    def _methods(cls: Class, name: str) -> Iterator[Value]:
        for each in Hierarchy().order(cls):
            if isinstance(each, Class) and name in each.names:
                yield settled(each.names[name])


def _takes_hook(target: Expression, call: Call) -> bool:
    if not (isinstance(target, Operation) and target.operator == "list"):
        return target == _GETATTR
    is_attached = len(target.operands) == 3 and call.arguments[:1] == (DottedName("__name__"),)
    return is_attached or _GETATTR in target.operands


def _is_file(value: Value) -> bool:
    return isinstance(value, Pending) and value.name == "__file__"


def _attached(structure: Structure) -> Value:
    return [TableHook(structure=structure), UNKNOWN, _listed(structure)]


def _listed(structure: Structure) -> list[Value]:
    names = (name for name, origin in structure.names.items() if not origin.is_fallback)
    return [*names] if structure.is_whole else [*names, UNKNOWN]
