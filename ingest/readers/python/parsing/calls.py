"""The calls in a body that matter outside it: where `**kwargs` goes, and what is called on `self`.

Walking every expression would double the time of parsing, so the text picks the statements.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from catalog.model.ops.signature import OwnCall
from ingest.readers.python.parsing.bodies import FunctionNode, flattened
from ingest.readers.python.parsing.expressions import expression_of
from ingest.readers.python.summary import DottedName, Forwarding

SELF, SUPER = "<self>", "<super>"
"""What a callee's name begins with, where that is the method's first parameter, or `super()`."""

_ON_SELF = re.compile(r"self\.(?<!\wself\.)(\w+)\(")  # A literal start is found much faster.
_ADAPTS = [*map(re.compile, (r"signature\(", "getfullargspec", "co_argcount", "except.*TypeError"))]
_LEAVE_IT_WHOLE = frozenset({"get", "setdefault", "update", "keys", "items", "values", "copy"})


def forwarding_of(
    function: FunctionNode, statements: Sequence[ast.stmt], lines: Sequence[str], *, in_class: bool
) -> Forwarding | None:
    """Return where every call passes its `**kwargs` on, unless it may also lose some unseen."""
    if function.args.kwarg is None:
        return None
    name = function.args.kwarg.arg
    calls, may_skip = _certain(function.body, name)
    if may_skip is not False or not calls:
        return None
    callees = [_callee(each, function, statements, in_class) for each in calls]
    consumed = _consumed(statements, name, lines) if all(callees) else None
    if consumed is None:
        return None
    return Forwarding(tuple(dict.fromkeys(filter(None, callees))), tuple(sorted(consumed)))


def own_calls(cls: ast.ClassDef, lines: Sequence[str]) -> Iterator[tuple[str, OwnCall]]:
    """Yield each call of one of its methods by another, unless that adapts to an override."""
    methods = [each for each in cls.body if isinstance(each, FunctionNode)]
    names = {each.name for each in methods if not each.name.startswith("__")}
    for method in methods if names else ():
        text = "\n".join(lines[method.lineno - 1 : method.end_lineno])
        called = names.intersection(_ON_SELF.findall(text)) - {method.name}
        if not called or any(each.search(text) for each in _ADAPTS):
            continue
        words = [f"self.{each}(" for each in called]
        for node in _nodes_near(flattened(method.body), words, lines):
            match node:
                case ast.Call(ast.Attribute(ast.Name("self"), name), given, keywords) if (
                    name in called and not any(isinstance(each, ast.Starred) for each in given)
                ):
                    named = tuple(each.arg for each in keywords if each.arg)
                    yield name, OwnCall(method.name, len(given), named, len(named) < len(keywords))


def _certain(body: Sequence[ast.stmt], name: str) -> tuple[list[ast.Call], bool | None]:
    """Return the calls that pass it on, and whether a way avoids them: None if it only goes on."""
    found: list[ast.Call] = []
    for statement in body:
        if call := _passing(statement, name):
            return [*found, call], False
        if isinstance(statement, ast.Raise):
            return found, False
        if isinstance(statement, ast.If | ast.With):
            blocks = [statement.body, *([statement.orelse] if type(statement) is ast.If else [])]
            ways = [_certain(each, name) for each in blocks]
            found += (call for calls, _ in ways for call in calls)
            if any(avoids for _, avoids in ways):
                return found, True
            if all(avoids is False for _, avoids in ways):
                return found, False
        elif any(isinstance(each, ast.Return | ast.Match) for each in flattened([statement])):
            return found, True
    return found, None


def _passing(statement: ast.stmt, name: str) -> ast.Call | None:
    if not isinstance(statement, ast.Expr | ast.Return | ast.Assign | ast.AnnAssign):
        return None
    node = statement.value
    while isinstance(node, ast.Call | ast.Attribute | ast.Await):
        if not isinstance(node, ast.Call):
            node = node.value
        elif any(each.arg is None and _is(each.value, name) for each in node.keywords):
            return node
        else:
            node = node.func
    return None


def _callee(
    call: ast.Call, function: FunctionNode, statements: Sequence[ast.stmt], in_class: bool
) -> DottedName | None:
    parameters = [each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)]
    match call.func:
        case ast.Attribute(ast.Call(ast.Name("super")), method) if in_class:
            return DottedName(SUPER, (method,))
        case ast.Attribute(ast.Name("self" | "cls" as first), method) if in_class:
            return DottedName(SELF, (method,)) if first in parameters else None
    found = expression_of(call.func)
    if not isinstance(found, DottedName) or found.name in parameters:
        return None
    return None if any(_binds(each, found.name) for each in statements) else found


def _binds(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return any((each.asname or each.name).partition(".")[0] == name for each in aliases)
        case ast.FunctionDef(defined) | ast.ClassDef(defined):
            return defined == name
        case ast.Assign(targets):
            return any(_is(node, name) for each in targets for node in ast.walk(each))
        case ast.AnnAssign(target) | ast.For(target):
            return any(_is(node, name) for node in ast.walk(target))
        case ast.With(items):
            return any(_is(each.optional_vars, name) for each in items)
    return False


def _consumed(statements: Sequence[ast.stmt], name: str, lines: Sequence[str]) -> set[str] | None:
    """Return the keywords that are taken out of it, or None if any other may be."""
    consumed, mentions, understood = set(), set[ast.AST](), set[ast.AST]()
    for node in _nodes_near(statements, [name], lines):
        match node:
            case ast.Name():
                mentions |= {node} if node.id == name else set()
            case ast.Call(
                ast.Attribute(owner, "pop"), [ast.Constant(str(key)), *_]
            ) | ast.Subscript(owner, ast.Constant(str(key)), ast.Del()) if _is(owner, name):
                consumed.add(key)
                understood.add(owner)
            case ast.Attribute(owner, method) if method in _LEAVE_IT_WHOLE:
                understood.add(owner)
            case ast.keyword(None, owner) | ast.Compare(comparators=[owner]):
                understood.add(owner)
            case ast.Subscript(owner, _, ast.Load() | ast.Store()):
                understood.add(owner)
    understood.update(each.test for each in statements if isinstance(each, ast.If))
    return consumed if mentions <= understood else None


def _nodes_near(
    statements: Sequence[ast.stmt], words: Sequence[str], lines: Sequence[str]
) -> Iterator[ast.AST]:
    """Yield the nodes of the statements, less their blocks, in whose lines any word stands."""
    for statement in statements:
        parts: Sequence[ast.expr | ast.stmt] = [statement]
        match statement:
            case ast.If(test) | ast.While(test):
                parts = [test]
            case ast.For(target, iterable):
                parts = [target, iterable]
            case ast.With(items):
                parts = [each.context_expr for each in items]
            case ast.Try():
                parts = []
        for part in parts:
            text = "".join(lines[part.lineno - 1 : part.end_lineno])
            if any(each in text for each in words):
                yield from ast.walk(part)


def _is(node: ast.AST | None, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name
