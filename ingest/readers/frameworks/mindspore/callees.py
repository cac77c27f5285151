"""The names that a function's body calls, noted while its file is parsed."""

import ast
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ingest.readers.python.parsing.bodies import FunctionNode
from ingest.readers.python.summary import DottedName

REGISTRY = "tensor_operator_registry"
SELF = "self"

_Name = tuple[str, ...]
"""The parts of a dotted name. Any other expression has none."""

_MAX_ATTRIBUTES = 12
_FROM_CACHE = ("_get_cache_prim",)
_FROM_REGISTRY = (REGISTRY, "get")
_COMMON_BUILTINS = frozenset({"isinstance", "len", "list", "str", "super", "tuple", "type"})


class Callees(NamedTuple):
    called: tuple[DottedName, ...]
    """`tensor_operator_registry.get("x")` is written as its attribute `x`."""
    stored: tuple[tuple[str, DottedName], ...]
    """Each `self.x = name` and `self.x = name(...)`."""


# Every expression of a release passes through here, and `match` on classes is three times slower.
def callees_of(function: FunctionNode, statements: Sequence[ast.stmt]) -> Callees | None:
    arguments = function.args
    local = {each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)}
    called: list[_Name] = []
    stored: list[tuple[str, _Name]] = []
    for statement in statements:
        value = getattr(statement, "value", None)
        if value is None:
            continue
        if type(statement) is ast.Assign and len(statement.targets) == 1:
            target = statement.targets[0]
            if type(target) is ast.Name:
                local.add(target.id)
            elif type(target) is ast.Attribute and _name(target.value) == (SELF,):
                stored += ((target.attr, each) for each in _called_in(value) or [_name(value)])
                continue
        called += _called_in(value)
    local.discard(SELF)
    local |= _COMMON_BUILTINS
    found = Callees(
        tuple(_dotted(each) for each in dict.fromkeys(called) if each and each[0] not in local),
        tuple((name, _dotted(each)) for name, each in stored if each and each[0] not in local),
    )
    return found if found.called or found.stored else None


def _called_in(expression: ast.expr) -> list[_Name]:
    found: list[_Name] = []
    pending = [expression]
    for node in pending:
        if type(node) is ast.Call:
            name, arguments = _name(node.func), node.args
            if name == _FROM_CACHE and len(arguments) == 1:
                found.append(_name(arguments[0]))
            elif name == _FROM_REGISTRY and len(arguments) == 1:
                key = getattr(arguments[0], "value", None)
                found.append((REGISTRY, key) if isinstance(key, str) else ())
            else:
                found += [name] if name else ()
                pending += arguments if name else [node.func, *arguments]
        elif type(node) is ast.BinOp:
            pending += (node.left, node.right)
        elif type(node) is ast.Attribute or type(node) is ast.Subscript:
            pending.append(node.value)
        elif type(node) is ast.Tuple or type(node) is ast.List:
            pending += node.elts
        elif type(node) is ast.IfExp:
            pending += (node.body, node.orelse)
        elif type(node) is ast.UnaryOp:
            pending.append(node.operand)
    return found


def _name(node: ast.expr) -> _Name:
    attributes: _Name = ()
    while type(node) is ast.Attribute and len(attributes) < _MAX_ATTRIBUTES:
        attributes, node = (node.attr, *attributes), node.value
    return (node.id, *attributes) if type(node) is ast.Name else ()


@lru_cache(maxsize=8192)
def _dotted(name: _Name) -> DottedName:
    """Equal names share one object, which is then pickled once."""
    return DottedName(name[0], name[1:])
