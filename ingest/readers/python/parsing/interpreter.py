"""Tests of Python's version that have one outcome on every Python from 3.8 on."""

import ast
import operator
from collections.abc import Callable
from typing import Any

_VERSIONS = [(3, minor, patch, "final", 0) for minor in range(8, 40) for patch in (0, 99)]
_COMPARE: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def version_test(node: ast.Compare) -> bool | None:
    """Return the outcome of `sys.version_info >= (3, 7)` and its like, or None if it may vary."""
    part, compare = _part(node.left), _COMPARE.get(type(node.ops[0]))
    if part is None or compare is None or len(node.ops) > 1:
        return None
    try:
        bound = ast.literal_eval(node.comparators[0])
        outcomes = {compare(version[part], bound) for version in _VERSIONS}
    except (ValueError, TypeError):
        return None
    is_exact = compare in (operator.eq, operator.ne) and isinstance(bound, tuple) and bound[2:]
    return outcomes.pop() if len(outcomes) == 1 and not is_exact else None


def _part(node: ast.expr) -> slice | int | None:
    match node:
        case ast.Attribute(ast.Name("sys"), "version_info"):
            return slice(None)
        case ast.Attribute(whole, "major") | ast.Subscript(whole, ast.Constant(0)):
            return 0 if _part(whole) == slice(None) else None
        case ast.Subscript(whole, ast.Slice(None | ast.Constant(0), ast.Constant(int(end)), None)):
            return slice(end) if _part(whole) == slice(None) else None
    return None
