"""Source text to a summary."""

import ast
from collections.abc import Iterator, Sequence

from ingest.readers.python.parsing import bodies
from ingest.readers.python.parsing.docstrings import NO_FACTS, read_docstring
from ingest.readers.python.parsing.expressions import expression_of
from ingest.readers.python.parsing.primitive_facts import primitive_facts
from ingest.readers.python.parsing.spelling import (
    annotation_text,
    default_text,
    last_name,
    signature_of,
)
from ingest.readers.python.summary import (
    RESULT,
    Assign,
    ClassSummary,
    Declare,
    Decorator,
    Delete,
    Docstring,
    DottedName,
    Fallback,
    Field,
    FunctionSummary,
    If,
    Import,
    ImportFrom,
    Jump,
    Loop,
    Statement,
    Summary,
    TypeChecking,
    Unparsable,
)


def summarise_source(source: bytes) -> Summary:
    try:
        return list(_block(ast.parse(source).body))
    except SyntaxError as error:
        return Unparsable(f"line {error.lineno}: {error.msg}" if error.lineno else error.msg)
    except (RecursionError, MemoryError):
        return Unparsable("it is nested too deeply")
    except (ValueError, LookupError) as error:
        return Unparsable(str(error))


def _block(body: Sequence[ast.stmt], in_class: bool = False) -> tuple[Statement, ...]:
    return tuple(each for node in body for each in _statement(node, in_class))


def _statement(node: ast.stmt, in_class: bool) -> Iterator[Statement]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            yield from [_method(node)] if in_class else _function(node)
        case ast.ImportFrom():
            if node.module != "__future__":
                names = tuple((each.name, each.asname) for each in node.names)
                yield ImportFrom(node.level, node.module or "", names)
        case ast.Assign():
            yield Assign(tuple(map(expression_of, node.targets)), expression_of(node.value))
        case ast.Expr(value=ast.Call()):
            yield Assign((), expression_of(node.value))
        case ast.ClassDef():
            yield _class(node)
        case ast.Import():
            yield from (Import(each.name, each.asname) for each in node.names)
        case ast.AnnAssign(target=ast.Name(id=name), value=None):
            yield Declare((name,))
        case ast.AnnAssign(value=ast.expr()):
            yield Assign((expression_of(node.target),), expression_of(node.value))
        case ast.AugAssign():
            value = ast.BinOp(node.target, node.op, node.value)
            yield Assign((expression_of(node.target),), expression_of(value))
        case ast.Delete():
            targets = [part for each in node.targets for part in getattr(each, "elts", [each])]
            yield Delete(tuple(each.id for each in targets if isinstance(each, ast.Name)))
        case ast.Return():
            if node.value:
                yield Assign((RESULT,), expression_of(node.value))
            yield Jump("return")
        case ast.Continue() | ast.Break():
            yield Jump(type(node).__name__.lower())
        case _:
            yield from _compound(node, in_class)


def _compound(node: ast.stmt, in_class: bool) -> Iterator[Statement]:
    match node:
        case ast.If():
            body, otherwise = _block(node.body, in_class), _block(node.orelse, in_class)
            test = node.test
            if isinstance(test, ast.UnaryOp) and last_name(test.operand) == "TYPE_CHECKING":
                test, body, otherwise = test.operand, otherwise, body
            if last_name(test) == "TYPE_CHECKING":
                yield TypeChecking(body)
                yield from otherwise
            else:
                yield from _assigned_within(test)
                yield If(expression_of(test), body, otherwise)
        case ast.Try() | ast.TryStar():
            yield If(None, _block(node.body + node.orelse, in_class))
            yield from (Fallback(_block(each.body, in_class)) for each in node.handlers)
            yield from _block(node.finalbody, in_class)
        case ast.With():
            yield Assign(tuple(expression_of(each.optional_vars) for each in node.items), None)
            yield from _block(node.body, in_class)
        case ast.For():
            body = _block(node.body, in_class)
            yield Loop(expression_of(node.target), expression_of(node.iter), body)
            yield If(None, _block(node.orelse, in_class))
        case ast.While():
            yield Loop(None, None, _block(node.body + node.orelse, in_class))
        case ast.Match():
            yield from (If(None, _block(each.body, in_class)) for each in node.cases)
        case _ if type(node).__name__ == "TypeAlias":  # Python 3.12 has the class; 3.11 does not
            yield Assign((DottedName(vars(node)["name"].id),), None)


def _assigned_within(test: ast.expr) -> Iterator[Statement]:
    for node in ast.walk(test):
        if isinstance(node, ast.NamedExpr):
            yield Assign((DottedName(node.target.id),), None)


def _method(node: bodies.FunctionNode) -> FunctionSummary:
    arguments = node.args
    takes_anything = bool(arguments.vararg and arguments.kwarg) and len(arguments.args) <= 1
    return FunctionSummary(
        node.name,
        signature_of(arguments, node.returns),
        _decorators(node.decorator_list),
        _docstring(node, signatures=takes_anything),
    )


def _function(node: bodies.FunctionNode) -> Iterator[Statement]:
    statements = bodies.flattened(node.body)
    yield from (Declare(tuple(each.names)) for each in statements if isinstance(each, ast.Global))
    summary = _with_body(node, statements)
    yield summary
    if bodies.writes_globals(summary):
        yield Declare(None)


def _with_body(node: bodies.FunctionNode, statements: Sequence[ast.stmt]) -> FunctionSummary:
    summary = _method(node)
    if inner := bodies.returned_function(statements):
        summary = summary._replace(product=_with_body(inner, bodies.flattened(inner.body)))
    if node.name == "__getattr__":
        return summary._replace(answers=bodies.names_answered(node))
    if bodies.is_worth_following(node, statements):
        # As in a class, the bodies of inner functions are left out.
        return summary._replace(effects=_block(node.body, in_class=True))
    return summary


def _class(node: ast.ClassDef) -> ClassSummary:
    init: list[ast.stmt] = []
    attributes: set[str] = set()
    for each in node.body:
        if isinstance(each, ast.FunctionDef):
            statements = bodies.flattened(each.body)
            attributes.update(bodies.attributes_set(statements))
            if each.name == "__init__":
                init = statements
    return ClassSummary(
        node.name,
        tuple(expression_of(each) for each in node.bases),
        tuple(
            expression_of(each.value)
            for each in node.keywords
            if each.arg == "metaclass" and last_name(each.value) != "ABCMeta"
        ),
        _decorators(node.decorator_list),
        _docstring(node, signatures=False),
        _block(node.body, in_class=True),
        tuple(_fields(node.body)),
        tuple(sorted(name for name in attributes if not name.startswith("_"))),
        primitive_facts(node.body, init),
    )


def _fields(body: Sequence[ast.stmt]) -> Iterator[Field]:
    for node in body:
        if not (isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)):
            continue
        name, annotation = node.target.id, annotation_text(node.annotation) or ""
        if not (isinstance(node.value, ast.Call) and last_name(node.value) == "field"):
            yield Field(name, annotation, default_text(node.value))
            continue
        options = {each.arg: each.value for each in node.value.keywords}
        default = options.get("default")
        if "default_factory" in options:
            default = ast.Call(options["default_factory"], [], [])
        flags = {
            key: bool(each.value) for key, each in options.items() if type(each) is ast.Constant
        }
        text = default_text(default)
        yield Field(name, annotation, text, flags.get("init", True), flags.get("kw_only"))


def _decorators(nodes: Sequence[ast.expr]) -> tuple[Decorator, ...]:
    return tuple(Decorator(last_name(node), expression_of(node)) for node in nodes)


def _docstring(node: bodies.FunctionNode | ast.ClassDef, *, signatures: bool) -> Docstring:
    text = ast.get_docstring(node, clean=False)
    return read_docstring(text, signatures=signatures) if text else NO_FACTS
