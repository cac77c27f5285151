"""The functions that are followed step by step. Their source is parsed when it is asked for."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from catalog.model.ops.signature import Signature
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.sources import Sources
from ingest.readers.python.linking.values import Class, Function, Known, Module, Value, settled
from ingest.readers.python.parsing.bodies import FunctionNode, flattened
from ingest.readers.python.parsing.spelling import last_name, signature_of
from ingest.readers.python.parsing.steps import Steps, steps_of

HOOKS = ("__getattribute__", "__getattr__")

_MAX_HELPER_STATEMENTS = 12
_FILLING = frozenset({"update", "append", "add", "extend", "setdefault", "insert"})
_DECORATOR = re.compile(r"@(\w+)")


@dataclass(slots=True, eq=False, kw_only=True)
class Closure(Known):
    """A function's body, and the scope in which it was defined."""

    node: FunctionNode
    signature: Signature
    steps: Steps
    module: Module
    outer: Scope | None = None
    may_decide: bool
    """It may make or serve a `__getattr__`."""

    @property
    def calls_base(self) -> bool:
        return _calls_base(self.node)


class Scan(NamedTuple):
    """How a function finds what the files of a folder export, beside their `__all__`."""

    skipped: tuple[str, ...]
    """The prefixes of the files that it leaves out."""
    decorators: frozenset[str]


class Closures:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._made: dict[FunctionNode, Closure] = {}
        self._filled: dict[tuple[Module, str], bool] = {}
        self._scans: dict[Function, Scan | None] = {}

    def of(self, value: Value) -> Closure | None:
        """Return None unless it is a function with one `def` that it may come from."""
        if not isinstance(value, Function) or not value.summary.name:
            return value if isinstance(value, Closure) else None
        owner = value.closure and value.closure.namespace
        nodes = self.sources.function(value, owner if isinstance(owner, Class) else None)
        return self._closure(nodes[0], value.module) if len(nodes) == 1 else None

    def inner(self, node: FunctionNode, scope: Scope) -> Closure:
        return replace(self._closure(node, scope.module), outer=scope)

    def is_filled(self, module: Module, table: str) -> bool:
        """Return whether a function, other than a hook with its cache, may add to a table."""
        if (module, table) not in self._filled:
            nodes = self.sources.statements(module, None, table)
            self._filled[module, table] = any(_fills(each, table) for each in nodes)
        return self._filled[module, table]

    def scan_by(self, function: Value) -> Scan | None:
        """Return how it, or a function that it calls, reads the `__all__` of a folder's files."""
        if not isinstance(function, Function):
            return None
        if function not in self._scans:
            own = self.of(function)
            names = map(last_name, _calls(own.node)) if own else ()
            called = (self.of(settled(function.module.names.get(name))) for name in names)
            scans = (_scan(each.node) for each in (own, *called) if each)
            self._scans[function] = next(filter(None, scans), None)
        return self._scans[function]

    def _closure(self, node: FunctionNode, module: Module) -> Closure:
        if node not in self._made:
            self._made[node] = Closure(
                node=node,
                signature=signature_of(node.args),
                steps=steps_of(node.body),
                module=module,
                may_decide=_may_decide(node),
            )
        made = self._made[node]
        return made if made.module is module else replace(made, module=module)


def _calls(node: ast.AST) -> Iterator[ast.Call]:
    return (each for each in ast.walk(node) if isinstance(each, ast.Call))


@lru_cache(64)
def _calls_base(node: FunctionNode) -> bool:
    return "super" in map(last_name, _calls(node))


def _may_decide(function: FunctionNode) -> bool:
    statements = flattened(function.body)
    is_short = len(statements) <= _MAX_HELPER_STATEMENTS
    for each in statements:
        match each:
            case ast.Raise(ast.expr() as error) if last_name(error) == "AttributeError":
                return True
            case ast.Return(ast.Call() as call) if is_short:
                if last_name(call) in ("import_module", "getattr"):
                    return True
            case ast.Expr(ast.Call() as call) if is_short and last_name(call) == "warn":
                return True
            case ast.FunctionDef() if _may_decide(each):
                return True
    return function.name in HOOKS


def _fills(statement: ast.stmt, table: str) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name(), arguments)):
            return any(isinstance(each, ast.Name) and each.id == table for each in arguments)
        case ast.FunctionDef(name) | ast.ClassDef(name) if name not in HOOKS:
            return any(_changed_by(each) == table for each in ast.walk(statement))
    return False


def _changed_by(node: ast.AST) -> str | None:
    match node:
        case ast.Subscript(table, ctx=ast.Store()) | ast.AugAssign(table):
            return last_name(table)
        case ast.Attribute(table, method) if method in _FILLING:
            return last_name(table)
    return None


def _scan(function: FunctionNode) -> Scan | None:
    nodes = list(ast.walk(function))
    texts = [e.value for e in nodes if isinstance(e, ast.Constant) and isinstance(e.value, str)]
    if "__all__" not in texts or {"listdir", "scandir"}.isdisjoint(
        map(last_name, _calls(function))
    ):
        return None
    skipped: list[str] = []
    for node in nodes:
        match node:
            case ast.UnaryOp(ast.Not(), ast.Call(ast.Attribute(_, "startswith"), [prefixes])):
                found = (
                    each.value for each in ast.walk(prefixes) if isinstance(each, ast.Constant)
                )
                skipped += (each for each in found if isinstance(each, str) and each.endswith("_"))
    marks = filter(None, map(_DECORATOR.fullmatch, texts))
    return Scan(tuple(skipped), frozenset(each[1] for each in marks))
