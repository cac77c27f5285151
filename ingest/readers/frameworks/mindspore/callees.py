"""The names that a function's body calls, noted while its file is parsed."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from ingest.readers.python.parsing.bodies import FunctionNode
from ingest.readers.python.parsing.expressions import expression_of
from ingest.readers.python.summary import DottedName

REGISTRY = "tensor_operator_registry"
SELF = "self"

_WITH_VALUES = frozenset({ast.Return, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr})


class Callees(NamedTuple):
    called: tuple[DottedName, ...]
    """`tensor_operator_registry.get("x")` is written as its attribute `x`."""
    stored: tuple[tuple[str, DottedName], ...]
    """Each `self.x = name` and `self.x = name(...)`."""


def callees_of(function: FunctionNode, statements: Sequence[ast.stmt]) -> Callees | None:
    arguments = function.args
    local = {each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)}
    called: list[DottedName] = []
    stored: list[tuple[str, DottedName]] = []
    for statement in statements:
        value = getattr(statement, "value", None) if type(statement) in _WITH_VALUES else None
        names = _called_in(value) if value else []
        match statement:
            case ast.Assign([ast.Attribute(ast.Name("self"), attribute)]):
                stored += ((attribute, each) for each in names or _named(statement.value))
                continue
            case ast.Assign([ast.Name(name)]):
                local.add(name)
        called += names
    local.discard(SELF)
    found = Callees(
        tuple(dict.fromkeys(each for each in called if each.name not in local)),
        tuple(each for each in stored if each[1].name not in local),
    )
    return found if found.called or found.stored else None


def _called_in(expression: ast.expr) -> list[DottedName]:
    found: list[DottedName] = []
    pending = [expression]
    for node in pending:
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner), "get"), [ast.Constant(str(key))]):
                found += [DottedName(owner, (key,))] if owner == REGISTRY else []
            case ast.Call(ast.Name("_get_cache_prim"), [primitive]):
                found += _named(primitive)
            case ast.Call(callee, arguments):
                named = _named(callee)
                found += named
                pending += arguments if named else [callee, *arguments]
            case ast.BinOp(first, _, second) | ast.IfExp(_, first, second):
                pending += (first, second)
            case ast.Attribute(inner) | ast.Subscript(inner) | ast.UnaryOp(_, inner):
                pending.append(inner)
            case ast.Tuple(parts) | ast.List(parts):
                pending += parts
    return found


def _named(node: ast.expr) -> list[DottedName]:
    root = node
    while isinstance(root, ast.Attribute):
        root = root.value
    name = expression_of(node) if isinstance(root, ast.Name) else None
    return [name] if isinstance(name, DottedName) else []
