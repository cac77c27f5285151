"""The part of an expression that can decide what a name is bound to."""

import ast
from functools import lru_cache

from ingest.readers.python.parsing.interpreter import version_test
from ingest.readers.python.parsing.spelling import last_name, signature_of
from ingest.readers.python.summary import (
    Call,
    Comprehension,
    Constant,
    DottedName,
    Expression,
    FunctionSummary,
    Operation,
    Prose,
)

MAX_DEPTH = 12
MAX_STRING = 1_000

_reference = lru_cache(maxsize=8192)(DottedName)
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
}
_ARITHMETIC = {ast.Add: "+", ast.BitOr: "+", ast.Sub: "-", ast.Div: "/"}
_MAX_OBJECTS = 30
_MAKES_DATA = frozenset({"format", "getattr", "list", "tuple", "set", "frozenset", "sorted"})


def expression_of(node: ast.expr | None, depth: int = 0) -> Expression:
    if depth > MAX_DEPTH:
        return None
    depth += 1
    match node:
        case ast.Name():
            return _reference(node.id)
        case ast.Constant(value=str(text)) if "\n" in text or len(text) > MAX_STRING:
            return Prose(text)
        case ast.Constant(value=str() | int() | None as value):
            return Constant(value)
        case ast.Attribute():
            owner = expression_of(node.value, depth)
            if isinstance(owner, DottedName):
                return _reference(owner.name, (*owner.attributes, node.attr))
            return owner and Operation(".", (owner, Constant(node.attr)))
        case ast.Call():
            return _call(node, depth)
        case ast.List() | ast.Tuple() | ast.Set():
            return Operation("list", tuple(_item(each, depth) for each in node.elts))
        case ast.Dict():
            read = expression_of if len(node.keys) <= _MAX_OBJECTS else _item
            pairs = tuple(
                Operation("list", (_item(key, depth), read(value, depth)))
                if key
                else _operation("*", depth, ast.Call(ast.Attribute(value, "items"), [], []))
                for key, value in zip(node.keys, node.values, strict=True)
            )
            return Operation("dict", (Operation("list", pairs),))
        case ast.DictComp():
            pair = Operation("list", (expression_of(node.key, depth), _item(node.value, depth)))
            return Operation("dict", (_comprehension(pair, node.generators, depth),))
        case ast.Starred():
            return _operation("*", depth, node.value)
        case ast.Subscript():
            return _operation("[]", depth, node.value, node.slice)
        case ast.BinOp() if type(node.op) in _ARITHMETIC:
            return _arithmetic(node, depth)
        case ast.Compare() if (outcome := version_test(node)) is not None:
            return Constant(outcome)
        case ast.Compare(ops=[operator]) if type(operator) in _COMPARISONS:
            return _operation(_COMPARISONS[type(operator)], depth, node.left, *node.comparators)
        case ast.BoolOp():
            return _operation("and" if isinstance(node.op, ast.And) else "or", depth, *node.values)
        case ast.UnaryOp(op=ast.Not()):
            return _operation("not", depth, node.operand)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return Constant(-number)
        case ast.IfExp():
            return _operation("if", depth, node.test, node.body, node.orelse)
        case ast.NamedExpr():
            return _operation(":=", depth, node.target, node.value)
        case ast.Slice(lower=None, upper=ast.expr() as end, step=None):
            return _operation(":", depth, end)
        case ast.JoinedStr():
            return _operation("format", depth, *node.values)
        case ast.FormattedValue(conversion=-1, format_spec=None):
            return expression_of(node.value, depth)
        case ast.FormattedValue(format_spec=None) if node.conversion == ord("r"):
            return _operation("repr", depth, node.value)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            return _comprehension(expression_of(node.elt, depth), node.generators, depth)
        case ast.Lambda():
            return FunctionSummary("", signature_of(node.args))
    return None


def _operation(operator: str, depth: int, *operands: ast.expr) -> Operation:
    return Operation(operator, tuple(expression_of(each, depth) for each in operands))


def _comprehension(element: Expression, loops: list[ast.comprehension], depth: int) -> Expression:
    if depth + len(loops) > MAX_DEPTH:
        return None
    loop, *inner = loops
    if inner:
        element = Operation("*", (_comprehension(element, inner, depth),))
    target, iterable = expression_of(loop.target, depth), expression_of(loop.iter, depth)
    return Comprehension(element, target, iterable, _operation("and", depth, *loop.ifs))


def _arithmetic(node: ast.BinOp, depth: int) -> Operation:
    """A long sum, as of many modules' `__all__`, is wide rather than deep."""
    operands = [node.right]
    while isinstance(node.left, ast.BinOp) and type(node.left.op) is type(node.op):
        node = node.left
        operands.append(node.right)
    return _operation(_ARITHMETIC[type(node.op)], depth, node.left, *reversed(operands))


def _item(node: ast.expr | None, depth: int) -> Expression:
    # Tables of objects are large, and bind no names.
    is_object = isinstance(node, ast.Call | ast.Lambda) and last_name(node) not in _MAKES_DATA
    return None if is_object else expression_of(node, depth)


def _is_chained(function: Expression) -> bool:
    """`a().b().c`: by the third call of a builder, nothing is known of its result."""
    match function:
        case Operation(".", (Call(Operation(".", (Call(), _))), _)):
            return True
    return False


def _call(node: ast.Call, depth: int) -> Expression:
    function = expression_of(node.func, depth)
    if function is None or _is_chained(function):
        return None
    arguments = tuple(expression_of(each, depth) for each in node.args)
    keywords = tuple((each.arg or "**", _item(each.value, depth)) for each in node.keywords)
    return Call(function, arguments, keywords)
