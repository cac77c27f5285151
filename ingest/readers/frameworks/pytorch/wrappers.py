"""The compiled functions whose result a Python function gives, noted while its file is parsed."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ingest.readers.python.parsing.bodies import FunctionNode
from ingest.readers.python.parsing.spelling import last_name

WRAPPING_MODULES = frozenset({"torch.functional", "torch.nn.functional"})
"""Elsewhere, what a function returns last says little of what it does."""

_HOLDERS = frozenset({"torch", "_VF", "_nn", "linalg"})
_TENSOR = "input"

LAYER_MODULES = "torch.nn.modules."
LAYER_METHOD = "forward"
FUNCTIONAL = "torch.nn.functional"
OWN_METHOD = "self"
_IN_LAYERS = {
    "F": FUNCTIONAL,
    "self": OWN_METHOD,
    _TENSOR: "method",
    "torch": "function",
    "_VF": "function",
}


class Wrapped(NamedTuple):
    callees: tuple[tuple[str, str], ...]
    """Each is a name and its variant, `function` or `method`; or FUNCTIONAL, or OWN_METHOD."""


def take_notes(node: FunctionNode | ast.ClassDef, statements: Sequence[ast.stmt]) -> Wrapped | None:
    if isinstance(node, ast.ClassDef):
        return None
    if node.col_offset:
        return _of_layer(statements) if node.name.endswith(LAYER_METHOD) else None
    callees = []
    for result in _results(statements):
        match result:
            case ast.Call(ast.Attribute(ast.Name(owner), name)) if owner == _TENSOR:
                callees.append((name, "method"))
            case ast.Call(ast.Attribute(owner, name)) if last_name(owner) in _HOLDERS:
                callees.append((name, "function"))
    return Wrapped(tuple(callees)) if callees else None


def _of_layer(statements: Sequence[ast.stmt]) -> Wrapped | None:
    """Return what a layer's `forward` calls, or a helper of it such as `_conv_forward`."""
    callees = []
    for result in _results(statements):
        match result:
            case ast.Call(ast.Attribute(ast.Name(owner), name)) if owner in _IN_LAYERS:
                callees.append((name, _IN_LAYERS[owner]))
    return Wrapped(tuple(callees)) if callees else None


def _results(statements: Sequence[ast.stmt]) -> Iterator[ast.expr]:
    """What is returned, and what is assigned to a variable that is."""
    returned = [each.value for each in statements if type(each) is ast.Return and each.value]
    for each in returned:
        yield from (each.body, each.orelse) if type(each) is ast.IfExp else (each,)
    if names := {each.id for each in returned if type(each) is ast.Name}:
        for statement in statements:
            if type(statement) is ast.Assign and last_name(statement.targets[0]) in names:
                yield statement.value
