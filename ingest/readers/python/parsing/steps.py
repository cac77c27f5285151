"""The whole body of a function, with its exceptions, for the few that are followed closely."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ingest.readers.python.parsing.behaviour import import_from
from ingest.readers.python.parsing.bodies import FunctionNode
from ingest.readers.python.parsing.expressions import expression_of
from ingest.readers.python.parsing.spelling import last_name
from ingest.readers.python.summary import (
    RESULT,
    Assign,
    Constant,
    DottedName,
    Expression,
    Import,
    ImportFrom,
    Jump,
    Operation,
)

_SUBJECT = DottedName("match")


class Branch(NamedTuple):
    test: Expression
    body: "Steps"
    otherwise: "Steps" = ()


class For(NamedTuple):
    target: Expression
    iterable: Expression
    body: "Steps"


class Raise(NamedTuple):
    error: str
    """Empty for the one that was caught."""
    message: Expression


class Handler(NamedTuple):
    errors: tuple[str, ...]
    body: "Steps"


class Try(NamedTuple):
    body: "Steps"
    handlers: tuple[Handler, ...]
    otherwise: "Steps"


class Define(NamedTuple):
    function: FunctionNode


Step: TypeAlias = Assign | Jump | Import | ImportFrom | Branch | For | Raise | Try | Define
Steps: TypeAlias = tuple[Step, ...]


def steps_of(body: Sequence[ast.stmt]) -> Steps:
    return tuple(each for node in body for each in _steps(node))


def _steps(node: ast.stmt) -> Iterator[Step]:
    match node:
        case ast.Expr(ast.Call()):
            yield Assign((), expression_of(node.value))
        case ast.Assign():
            yield Assign(tuple(map(expression_of, node.targets)), expression_of(node.value))
        case ast.AnnAssign(value=ast.expr()):
            yield Assign((expression_of(node.target),), expression_of(node.value))
        case ast.AugAssign():
            value = ast.BinOp(node.target, node.op, node.value)
            yield Assign((expression_of(node.target),), expression_of(value))
        case ast.Return():
            yield Assign((RESULT,), expression_of(node.value) if node.value else Constant(None))
            yield Jump("return")
        case ast.Continue() | ast.Break():
            yield Jump(type(node).__name__.lower())
        case ast.Raise(ast.Call(error, arguments)):
            yield Raise(last_name(error), expression_of(arguments[0]) if arguments else None)
        case ast.Raise():
            name = last_name(node.exc) if node.exc else ""
            yield Raise(name if name.endswith("Error") else "", None)
        case ast.Import():
            yield from (Import(each.name, each.asname) for each in node.names)
        case ast.ImportFrom():
            yield import_from(node)
        case ast.FunctionDef():
            yield Define(node)
        case ast.ClassDef() | ast.AsyncFunctionDef():
            yield Assign((DottedName(node.name),), None)
        case _:
            yield from _compound(node)


def _compound(node: ast.stmt) -> Iterator[Step]:
    match node:
        case ast.If():
            yield Branch(expression_of(node.test), steps_of(node.body), steps_of(node.orelse))
        case ast.Try() | ast.TryStar():
            handlers = (Handler(_errors(each.type), steps_of(each.body)) for each in node.handlers)
            yield Try(steps_of(node.body), tuple(handlers), steps_of(node.orelse))
            yield from steps_of(node.finalbody)
        case ast.With():
            calls = (each.context_expr for each in node.items)
            if any(last_name(each) == "suppress" for each in calls):
                yield Try(steps_of(node.body), (Handler(("Exception",), ()),), ())
            else:
                yield from steps_of(node.body)
        case ast.For():
            yield For(expression_of(node.target), expression_of(node.iter), steps_of(node.body))
            yield Branch(None, steps_of(node.orelse))
        case ast.While():
            yield For(None, None, steps_of(node.body + node.orelse))
        case ast.Match():
            chain: Steps = ()
            for case in reversed(node.cases):
                chain = _case(case, chain)
            yield Assign((_SUBJECT,), expression_of(node.subject))
            yield from chain


def _errors(node: ast.expr | None) -> tuple[str, ...]:
    return tuple(map(last_name, getattr(node, "elts", [node]))) if node else ("Exception",)


def _case(case: ast.match_case, later: Steps) -> Steps:
    """Return a `case` as an `if`, with the later cases as its `else`."""
    tests = (_test(case.pattern), *([expression_of(case.guard)] if case.guard else []))
    captured = case.pattern.name if isinstance(case.pattern, ast.MatchAs) else None
    branch = Branch(Operation("and", tests), steps_of(case.body), later)
    return (Assign((DottedName(captured),), _SUBJECT), branch) if captured else (branch,)


def _test(pattern: ast.pattern) -> Expression:
    match pattern:
        case ast.MatchValue(value):
            return Operation("==", (_SUBJECT, expression_of(value)))
        case ast.MatchOr(patterns):
            return Operation("or", tuple(map(_test, patterns)))
        case ast.MatchAs(inner):
            return _test(inner) if inner else Constant(True)
    return None


def parts_of(tree: object) -> Iterator[DottedName | Constant]:
    """Yield the names and the constants in an expression or in statements."""
    if isinstance(tree, DottedName | Constant):
        yield tree
    elif isinstance(tree, tuple):
        for each in tree:
            yield from parts_of(each)


def names_in(tree: object) -> list[str]:
    return [each.name for each in parts_of(tree) if isinstance(each, DottedName)]


def assignments_in(tree: object) -> Iterator[Assign]:
    """Yield those of a block and of the blocks in it."""
    if isinstance(tree, Assign):
        yield tree
    elif isinstance(tree, tuple):
        for each in tree:
            yield from assignments_in(each)
