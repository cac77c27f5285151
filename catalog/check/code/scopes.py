"""Python's scopes: what a name stands for at the point that reading has reached."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import count

from catalog.check.code.references import (
    Package,
    Reference,
    Starred,
    Variable,
    either,
)

Bindings = dict[str, Reference | None]

_serial_numbers = count()


class Kind(Enum):
    MODULE = auto()
    CLASS = auto()
    FUNCTION = auto()
    COMPREHENSION = auto()


class Scope:
    def __init__(self, kind: Kind, parent: "Scope | None" = None) -> None:
        self.kind = kind
        self.parent = parent
        self.module: Scope = parent.module if parent else self
        self.current: Bindings = {}
        self.variables: dict[str, Variable] = defaultdict(Variable)
        """Every binding so far, for code that may run at any time."""
        self.declared: dict[str, Scope] = {}
        """Where its `global` and `nonlocal` names live."""
        self.volatile: set[str] = parent.volatile if parent else set()
        """Names that any call may rebind."""
        self.stars: list[Reference] = []
        self._serial_number = next(_serial_numbers)

    def bind(self, name: str, value: Reference | None) -> None:
        home = self.declared.get(name, self)
        home.variables[name].values.append(value)
        if home is self:
            self.current[name] = value

    def forget(self, names: Iterable[str]) -> None:
        """They may by now hold anything that the scope ever gives them."""
        for name in names:
            if name not in self.declared:
                self.current[name] = Reference(self.variables[name])

    def import_everything(self, module: Reference) -> None:
        self.stars.append(module)
        for name, earlier in list(self.current.items()):
            if earlier and not (isinstance(earlier.origin, Package) and not earlier.steps):
                self.current[name] = Reference(Starred(name, (module,), earlier))
                self.variables[name].values.append(self.current[name])

    def home(self, name: str) -> "Scope | None":
        if name in self.declared:
            return self.declared[name]
        return next((scope for scope in self._visible() if name in scope.variables), None)

    def look_up(self, name: str) -> Reference | None:
        home = self.home(name)
        if home is None:
            if self.module.stars and not hasattr(builtins, name):
                return Reference(Starred(name, tuple(self.module.stars)))
            return None
        if name in home.current and name not in self.volatile and self._runs_with(home):
            return home.current[name]
        return Reference(home.variables[name])

    def named(self, node: ast.expr) -> Reference | None:
        """What a dotted name stands for."""
        match node:
            case ast.Name(name):
                return self.look_up(name)
            case ast.Attribute(owner, name):
                reference = self.named(owner)
                return reference and reference.then(name)
        return None

    def flag(self, name: str) -> str:
        """A local name's is its own; others are matched by name across files."""
        home = self.home(name)
        is_local = home and home.kind in (Kind.FUNCTION, Kind.COMPREHENSION)
        return f"{home._serial_number}:{name}" if home and is_local else name

    def _visible(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            if scope is self or scope.kind is not Kind.CLASS:
                yield scope
            scope = scope.parent

    def _runs_with(self, outer: "Scope") -> bool:
        if self is outer:
            return True
        return bool(
            self.kind is not Kind.FUNCTION and self.parent and self.parent._runs_with(outer)
        )


def joined(branches: Sequence[Bindings]) -> Bindings:
    """After branches meet. One that left a name unbound cannot be the one that uses it."""
    first, *others = branches
    result = dict(first)
    for branch in others:
        for name, value in branch.items():
            if result.setdefault(name, value) is not value:
                result[name] = either(result[name], value)
    return result


def names_bound(statements: Iterable[ast.AST]) -> Iterator[str]:
    """In this scope, at any depth of blocks."""
    pending = list(statements)
    while pending:
        match node := pending.pop():
            case ast.Name(name, ast.Store()):
                yield name
            case ast.alias(name, alias):
                yield alias or name.partition(".")[0]
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.comprehension() | ast.Lambda():
                pass
            case _:
                pending += ast.iter_child_nodes(node)


def names_declared(statements: Iterable[ast.AST]) -> Iterator[str]:
    """As `global` or `nonlocal`, in any scope below."""
    for node in statements:
        if isinstance(node, ast.Global | ast.Nonlocal):
            yield from node.names
        elif not isinstance(node, ast.expr):
            yield from names_declared(ast.iter_child_nodes(node))
