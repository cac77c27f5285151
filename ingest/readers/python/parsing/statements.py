"""Source text to a summary."""

import ast
from collections.abc import Callable, Iterator, Sequence

from ingest.readers.python.parsing import bodies
from ingest.readers.python.parsing.behaviour import behaviour_of, import_from, warning_in
from ingest.readers.python.parsing.calls import forwarding_of, own_calls
from ingest.readers.python.parsing.expressions import expression_of
from ingest.readers.python.parsing.fields import fields_of
from ingest.readers.python.parsing.spelling import (
    annotation_text,
    last_name,
    literal_text,
    signature_of,
)
from ingest.readers.python.summary import (
    RESULT,
    Annotate,
    Assign,
    ClassSummary,
    Declare,
    Decorator,
    Delete,
    DottedName,
    Fallback,
    FunctionSummary,
    If,
    Import,
    Jump,
    Loop,
    Prose,
    Statement,
    Summary,
    TypeChecking,
    Unparsable,
)

NoteTaker = Callable[[bodies.FunctionNode | ast.ClassDef, Sequence[ast.stmt]], object]
"""What a framework wants kept of a function and its statements, or a class and its `__init__`'s.

It runs in a worker, so it is a module's function, and its result can be pickled.
"""


def summarise_source(source: str, notes: NoteTaker | None = None) -> Summary:
    try:
        tree = ast.parse(source)
        statements = list(_Statements(notes, source.split("\n")).block(tree.body))
    except SyntaxError as error:
        reason = f"line {error.lineno}: {error.msg}" if error.lineno else error.msg
        return Unparsable(reason, is_syntax=True)
    except (RecursionError, MemoryError):
        return Unparsable("it is nested too deeply")
    except (ValueError, LookupError) as error:
        return Unparsable(str(error))
    docstring = ast.get_docstring(tree, clean=False)
    return [Prose(docstring), *statements] if docstring else statements


class _Statements:
    def __init__(self, notes: NoteTaker | None, lines: Sequence[str], class_name: str = "") -> None:
        self._notes = notes
        self._lines = lines
        self._class_name = class_name
        self._attributes_set: set[str] = set()
        """By the methods of the class that is being read."""

    def block(self, body: Sequence[ast.stmt], nested: bool = False) -> tuple[Statement, ...]:
        """The effects of a function `nested` in a class or in another are not followed."""
        return tuple(each for node in body for each in self._statement(node, nested))

    def _statement(self, node: ast.stmt, nested: bool) -> Iterator[Statement]:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                statements = bodies.flattened(node.body)
                if self._class_name:
                    self._attributes_set.update(bodies.attributes_set(statements))
                    read = self._with_body if bodies.fills_module(statements) else self._header
                    yield read(node, statements)
                    if served := bodies.attributes_served(node, statements):
                        yield Assign(tuple(map(DottedName, served)), None)
                    if added := bodies.members_added(node, statements, self._class_name):
                        yield Declare(None if None in added else tuple(filter(None, added)))
                elif nested:
                    yield self._with_product(node, statements)
                else:
                    yield from self._function(node, statements)
            case ast.ImportFrom():
                yield import_from(node)
            case ast.Assign(
                [ast.Name(name)], ast.Call(ast.Call() as decorator, [ast.Lambda() as body])
            ) | ast.AnnAssign(
                ast.Name(name), _, ast.Call(ast.Call() as decorator, [ast.Lambda() as body])
            ):
                # `f = decorator(...)(lambda x: ...)` is a decorated function.
                spelt = ast.FunctionDef(name, body.args, [ast.Return(body.body)], [decorator], None)
                yield from self.block([ast.copy_location(spelt, node)], nested)
            case ast.Assign():
                targets = tuple(map(expression_of, node.targets))
                yield Assign(targets, expression_of(node.value), literal_text(node.value))
            case ast.Expr(value=ast.Call()):
                yield Assign((), expression_of(node.value))
                if not nested and (warning := warning_in(node)):
                    yield warning
            case ast.ClassDef():
                yield self._class(node)
            case ast.Import():
                yield from (Import(each.name, each.asname) for each in node.names)
            case ast.AnnAssign(target=ast.Name(id=name), value=None):
                yield Annotate(name, annotation_text(node.annotation))
            case ast.AnnAssign(value=ast.expr() as value):
                targets, annotation = (
                    (expression_of(node.target),),
                    annotation_text(node.annotation),
                )
                yield Assign(targets, expression_of(value), literal_text(value), annotation)
            case ast.AugAssign():
                value = ast.BinOp(node.target, node.op, node.value)
                yield Assign((expression_of(node.target),), expression_of(value))
            case ast.Delete([ast.Subscript(table) as entry]) if last_name(table) == "modules":
                # Whatever is imported under that name next takes the module's place.
                yield Assign((expression_of(entry),), None)
            case ast.Delete():
                names = [part for each in node.targets for part in getattr(each, "elts", [each])]
                yield Delete(tuple(each.id for each in names if isinstance(each, ast.Name)))
            case ast.Return():
                if node.value:
                    yield Assign((RESULT,), expression_of(node.value))
                yield Jump("return")
            case ast.Continue() | ast.Break():
                yield Jump(type(node).__name__.lower())
            case _:
                yield from self._compound(node, nested)

    def _compound(self, node: ast.stmt, nested: bool) -> Iterator[Statement]:
        match node:
            case ast.If():
                body, otherwise = self.block(node.body, nested), self.block(node.orelse, nested)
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
                yield If(None, self.block(node.body + node.orelse, nested), likely=True)
                for handler in node.handlers:
                    stands_in = _imports_star(handler.body) and not _imports_star(node.body)
                    yield Fallback(self.block(handler.body, nested), stands_in)
                yield from self.block(node.finalbody, nested)
            case ast.With():
                # As a loop's variable, what `as` binds is no constant.
                targets = (expression_of(each.optional_vars) for each in node.items)
                yield from (Loop(each, None, ()) for each in targets if each)
                yield from self.block(node.body, nested)
            case ast.For():
                body = self.block(node.body, nested)
                yield Loop(expression_of(node.target), expression_of(node.iter), body)
                yield If(None, self.block(node.orelse, nested))
            case ast.While():
                yield Loop(None, None, self.block(node.body + node.orelse, nested))
            case ast.Match():
                yield from (If(None, self.block(each.body, nested)) for each in node.cases)
            case _ if type(node).__name__ == "TypeAlias":  # Python 3.11 lacks the class
                yield Assign((DottedName(vars(node)["name"].id),), None)

    def _header(self, node: bodies.FunctionNode, statements: Sequence[ast.stmt]) -> FunctionSummary:
        return FunctionSummary(
            node.name,
            signature_of(node.args, node.returns),
            _decorators(node.decorator_list),
            ast.get_docstring(node, clean=False) or "",
            behaviour_of(node, statements),
            self._notes and self._notes(node, statements),
            forwarding=forwarding_of(
                node, statements, self._lines, in_class=bool(self._class_name)
            ),
        )

    def _function(
        self, node: bodies.FunctionNode, statements: Sequence[ast.stmt]
    ) -> Iterator[Statement]:
        yield from (Declare(tuple(each.names)) for each in statements if type(each) is ast.Global)
        summary = self._with_body(node, statements)
        yield summary
        if bodies.writes_globals(summary):
            yield Declare(None)

    def _with_product(
        self, node: bodies.FunctionNode, statements: Sequence[ast.stmt]
    ) -> FunctionSummary:
        summary = self._header(node, statements)
        inner = bodies.returned_function(statements)
        if inner is None:
            return summary
        return summary._replace(product=self._with_body(inner, bodies.flattened(inner.body)))

    def _with_body(
        self, node: bodies.FunctionNode, statements: Sequence[ast.stmt]
    ) -> FunctionSummary:
        summary = self._with_product(node, statements)
        if bodies.is_worth_following(node, statements):
            return summary._replace(effects=self.block(node.body, nested=True))
        return summary

    def _class(self, node: ast.ClassDef) -> ClassSummary:
        inner = _Statements(self._notes, self._lines, node.name)
        body = inner.block(node.body, nested=True)
        keywords = {each.arg: each.value for each in node.keywords if each.arg}
        metaclass = keywords.pop("metaclass", None)
        is_abc = metaclass is not None and last_name(metaclass) == "ABCMeta"
        return ClassSummary(
            node.name,
            tuple(expression_of(each) for each in node.bases),
            (expression_of(metaclass),) if metaclass and not is_abc else (),
            _decorators(node.decorator_list),
            ast.get_docstring(node, clean=False) or "",
            body,
            tuple(fields_of(node.body)),
            tuple(sorted(name for name in inner._attributes_set if not name.startswith("__"))),
            tuple((name, expression_of(value)) for name, value in keywords.items()),
            self._notes and self._notes(node, _initialising(node)),
            is_abc,
            _constructed(node),
            tuple(dict.fromkeys(own_calls(node, self._lines))),
            bodies.chooses_class(node),
        )


def _constructed(node: ast.ClassDef) -> tuple[str, ...]:
    statements = _initialising(node) + _initialising(node, "__post_init__")
    return tuple(sorted({each for each in bodies.attributes_set(statements) if each[:1] != "_"}))


def _initialising(node: ast.ClassDef, method: str = "__init__") -> list[ast.stmt]:
    for each in reversed(node.body):
        if isinstance(each, ast.FunctionDef) and each.name == method:
            return bodies.flattened(each.body)
    return []


def _imports_star(body: list[ast.stmt]) -> bool:
    return any(isinstance(each, ast.ImportFrom) and each.names[0].name == "*" for each in body)


def _assigned_within(test: ast.expr) -> Iterator[Statement]:
    for node in ast.walk(test):
        if isinstance(node, ast.NamedExpr):
            yield Loop(DottedName(node.target.id), None, ())


def _decorators(nodes: Sequence[ast.expr]) -> tuple[Decorator, ...]:
    return tuple(Decorator(last_name(node), expression_of(node)) for node in nodes)
