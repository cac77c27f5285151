"""Python's scopes: what a name stands for at the point that reading has reached."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto

from catalog.check.code.terms import (
    Binding,
    Imported,
    Narrowed,
    Place,
    Starred,
    Term,
    Unbound,
    Variable,
)

Changes = dict[str, Term]
Opened = dict[str, tuple[Variable, int]]
"""For each name: all that it may hold in a block, and how many bindings it had before."""

_MOST_BRANCHES = 32
_MOST_STARS = 32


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
        self.variables: dict[str, Variable] = defaultdict(Variable)
        """Every binding so far, for code that may run at any time."""
        self.declared: dict[str, Scope] = {}
        """Where its `global` and `nonlocal` names live."""
        self.volatile: set[str] = parent.volatile if parent else set()
        """Names that any call may rebind."""
        self.stars: list[Term] = []
        self.history: list[Binding] = []
        self._narrowed_attributes: set[str] = set()
        self._layers: list[Changes] = [{}]
        """What holds now: one layer for each branch that reading is inside."""

    def bind(self, name: str, term: Term, place: Place) -> None:
        home = self.declared.get(name, self)
        self.history.append(binding := Binding(term, place))
        home.variables[name].bindings.append(binding)
        if home is self:
            self._layers[-1][name] = term

    def narrow(self, subject: ast.expr, narrowed: Narrowed) -> None:
        if isinstance(subject, ast.Attribute):
            self._narrowed_attributes.add(subject.attr)
        self._layers[-1][ast.unparse(subject)] = narrowed

    def narrowed(self, subject: ast.Attribute) -> Term | None:
        """What `isinstance` has said of an attribute, such as `self.weight`."""
        may_be = subject.attr in self._narrowed_attributes
        return self._current(ast.unparse(subject)) if may_be else None

    def finish(self) -> None:
        for name, term in self._layers[0].items():
            if name in self.variables and name not in self.volatile:
                self.variables[name].final = term

    @contextmanager
    def branch(self) -> Iterator[Changes]:
        """What it binds holds afterwards only through `join`."""
        self._layers.append({})
        try:
            yield self._layers[-1]
        finally:
            self._layers.pop()

    def join(self, ends: Sequence[tuple[Changes, Place]]) -> None:
        """After branches meet. One that left a name unbound cannot be the one that uses it."""
        if len(ends) == 1:
            self._layers[-1].update(ends[0][0])
            return
        for name in dict.fromkeys(name for changes, _ in ends for name in changes):
            if len(ends) > _MOST_BRANCHES:
                if name in self.variables:
                    self._layers[-1][name] = Variable(self.variables[name].bindings)
                continue
            before = self._current(name)
            terms = [_widened(changes.get(name, before), before) for changes, _ in ends]
            if name in self.variables and any(term is not before for term in terms):
                pairs = zip(terms, ends, strict=True)
                self._layers[-1][name] = Variable([Binding(t, end[1]) for t, end in pairs if t])

    def open(self, names: Iterable[str], place: Place) -> Opened:
        """Before a block that may stop anywhere, or come round again."""
        opened = {}
        for name in set(names) - self.declared.keys():
            before = self._current(name)
            variable = Variable([Binding(before, place)] if before else [], carried=bool(before))
            opened[name] = variable, len(self.variables[name].bindings)
        return opened

    def close(self, opened: Opened) -> None:
        for name, (variable, start) in opened.items():
            variable.bindings += self.variables[name].bindings[start:]

    def adopt(self, opened: Opened) -> None:
        self._layers[-1].update({name: variable for name, (variable, _) in opened.items()})

    def import_everything(self, module: Term, place: Place) -> None:
        if len(self.stars) < _MOST_STARS:
            for name in list(self.variables):
                earlier = self._current(name)
                if earlier and not isinstance(earlier, Imported):
                    self.bind(name, Starred(name, (module,), earlier), place)
        self.stars.append(module)

    def home(self, name: str) -> "Scope | None":
        if name in self.declared:
            return self.declared[name]
        scope: Scope | None = self
        while scope:
            if name in scope.variables and (scope is self or scope.kind is not Kind.CLASS):
                return scope
            scope = scope.parent
        return None

    def look_up(self, name: str) -> Term:
        if name not in self.volatile and (term := self._current(name)):
            return term
        home = self.home(name)
        if home is None:
            if self.module.stars and not hasattr(builtins, name):
                return Starred(name, tuple(self.module.stars[-_MOST_STARS:]))
            return Unbound(name)
        if name not in self.volatile and self._runs_with(home) and (term := home._current(name)):
            return term
        return home.variables[name]

    def _current(self, name: str) -> Term | None:
        for layer in reversed(self._layers):
            if name in layer:
                return layer[name]
        return None

    def _runs_with(self, outer: "Scope") -> bool:
        if self is outer:
            return True
        return bool(
            self.kind is not Kind.FUNCTION and self.parent and self.parent._runs_with(outer)
        )


def _widened(term: Term | None, before: Term | None) -> Term | None:
    """What `isinstance` said in one branch does not outlast it."""
    while isinstance(term, Narrowed) and term is not before:
        term = term.term
    return term


def names_bound(statements: Iterable[ast.AST]) -> Iterator[str]:
    """In this scope, at any depth of blocks."""
    pending = list(statements)
    while pending:
        match node := pending.pop():
            case ast.Name(name, context):
                if isinstance(context, ast.Store):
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
    pending = list(statements)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Global | ast.Nonlocal):
            yield from node.names
        elif not isinstance(node, ast.expr):
            pending += ast.iter_child_nodes(node)
