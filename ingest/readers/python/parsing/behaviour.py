"""What a function does to its callers: warn them, or refuse them."""

import ast
import re
from collections.abc import Sequence

from ingest.readers.python.parsing.bodies import FunctionNode, flattened
from ingest.readers.python.parsing.expressions import expression_of
from ingest.readers.python.parsing.spelling import last_name
from ingest.readers.python.summary import Behaviour, DottedName, ImportFrom, Warn, Words

_MAX_DEPTH = 20
_WARNING = re.compile(r"(?<![a-z])warn")
_CATEGORIES = frozenset({"DeprecationWarning", "PendingDeprecationWarning"})
_LAYOUT_FUNCTIONS = frozenset({"dedent", "cleandoc"})


def behaviour_of(function: FunctionNode, statements: Sequence[ast.stmt]) -> Behaviour | None:
    """`statements` are those of its body and of the blocks in it."""
    warnings = {
        each: warning
        for each in statements
        if type(each) is ast.Expr and (warning := warning_in(each, statements))
    }
    if warnings:
        certain = _certain(function.body, warnings, function.name)
        occasional = (each for each in warnings.values() if each not in certain)
        return Behaviour(tuple(certain), tuple(occasional))
    body = function.body
    others = [each for each in body[:-1] if not _only_prepares(each)]
    if not all(isinstance(each, ast.Assign | ast.AnnAssign) for each in others):
        return None
    computes = bool(others)
    match body[-1]:
        case ast.Raise(ast.Call(args=[message, *_])):
            return Behaviour(refusal=_words(message, body), computes=computes)
        case ast.Return(ast.Call(callee)) | ast.Expr(ast.Call(callee)) if not computes:
            return _delegation(function, callee)
    return None


def warning_in(statement: ast.Expr, around: Sequence[ast.stmt] = ()) -> Warn | None:
    call = statement.value
    if type(call) is not ast.Call or not _WARNING.search(last_name(call)):
        return None
    arguments = [*call.args, *(each.value for each in call.keywords)]
    if not arguments:
        is_helper = isinstance(call.func, ast.Name)
        return Warn(DottedName(last_name(call)), indirect=True) if is_helper else None
    words, indirect = _words(arguments[0], around), False
    if isinstance(words, str) and " " not in words and arguments[1:]:
        words, indirect = _words(arguments[1], around), True  # `warn_once(key, message)`
    by_category = any(last_name(each) in _CATEGORIES for each in arguments)
    return Warn(words, by_category, indirect) if words else None


def _certain(body: Sequence[ast.stmt], warnings: dict[ast.Expr, Warn], name: str) -> list[Warn]:
    """The warnings that every call gives, unless it fails first."""
    found: list[Warn] = []
    for statement in body:
        match statement:
            case ast.Expr() if statement in warnings:
                found.append(warnings[statement])
            case ast.With():
                found += _certain(statement.body, warnings, name)
            case ast.If(ast.UnaryOp(ast.Not(), ast.Name(flag)), _, []) if flag.startswith("_"):
                # Only the package's own code gets past `if not _internal:`.
                unless_private = _certain(statement.body, warnings, name)
                found += (each._replace(indirect=True) for each in unless_private)
            case ast.If() if _certain(statement.body, warnings, name):
                # Where every branch warns, the last is the usual one.
                found += _certain(statement.orelse, warnings, name)
        if any(_leaves(each, name) for each in flattened([statement])):
            break
    return found


def _leaves(statement: ast.stmt, function: str) -> bool:
    """Handing the function itself to a dispatcher, which calls it back, is no way out."""
    match statement:
        case ast.Return(ast.Call(args=[ast.Name() | ast.Attribute() as first, *_])):
            return last_name(first) != function
    return isinstance(statement, ast.Return)


def _only_prepares(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant()) | ast.Import() | ast.ImportFrom() | ast.Delete():
            return True
        case ast.Assign([ast.Name()], ast.Constant() | ast.JoinedStr()):
            return True
    return False


def _delegation(function: FunctionNode, callee: ast.expr) -> Behaviour | None:
    target = expression_of(callee)
    if not isinstance(target, DottedName):
        return None
    arguments = function.args
    parameters = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
    if any(each.arg == target.name for each in parameters):
        return None
    imports = tuple(import_from(each) for each in function.body if isinstance(each, ast.ImportFrom))
    return Behaviour(delegate=target, imports=imports)


def import_from(node: ast.ImportFrom) -> ImportFrom:
    names = tuple((each.name, each.asname) for each in node.names)
    return ImportFrom(node.level, node.module or "", names)


def _words(node: ast.expr, around: Sequence[ast.stmt]) -> Words | None:
    if isinstance(node, ast.Name):
        assigned = [
            each.value
            for each in around
            if isinstance(each, ast.Assign) and last_name(each.targets[0]) == node.id
        ]
        if not assigned:
            return DottedName(node.id)
        return message_text(assigned[0]) or None if len(assigned) == 1 else None
    return message_text(node) or None


def message_text(node: ast.expr, depth: int = 0) -> str:
    """With `{name}` for what is filled in."""
    if depth > _MAX_DEPTH:
        return ""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(message_text(each) for each in parts)
        case ast.FormattedValue(value):
            return f"{{{last_name(value)}}}"
        case ast.BinOp(left, ast.Add(), right):
            return message_text(left, depth + 1) + message_text(right, depth + 1)
        case ast.Call(_, [inner]) if last_name(node) in _LAYOUT_FUNCTIONS:
            return message_text(inner, depth + 1)
        case ast.BinOp(inner, ast.Mod()) | ast.Call(ast.Attribute(inner, "format" | "strip")):
            return message_text(inner, depth + 1)
    return ""
