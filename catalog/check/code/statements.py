"""Reading statements in the order that they run."""

import ast
from collections.abc import Sequence

from catalog.check.code import idioms
from catalog.check.code.bindings import assign, read_import, store
from catalog.check.code.codebase import Position
from catalog.check.code.expressions import alter, annotation, assume, enter_function, read, unpacked
from catalog.check.code.scopes import Changes, Kind, Scope, names_bound
from catalog.check.code.terms import (
    NONE,
    OPAQUE,
    Annotated,
    Attempt,
    Attribute,
    Binding,
    Body,
    Branch,
    Called,
    Catching,
    Constant,
    Either,
    Handled,
    Hinted,
    Item,
    Loop,
    Narrowed,
    Operation,
    OwnClass,
    OwnFunction,
    OwnInstance,
    Place,
    Returns,
    Term,
    Unbound,
    Variable,
)
from catalog.runtime.pacing import paced

Ends = list[tuple[Changes, Place]]
Function = ast.FunctionDef | ast.AsyncFunctionDef


def block(statements: Sequence[ast.stmt], at: Position) -> Place | None:
    """Returns the place after it, or None if it always leaves."""
    for statement in paced(statements):
        after = _statement(statement, at)
        if after is None:
            return None
        at = at.moved(after)
    return at.place


def _statement(node: ast.stmt, at: Position) -> Place | None:
    match node:
        case ast.Assign([ast.Name("pytestmark")] as targets, value):
            return _unless_skipped(value, assign(targets, value, at), at.place)
        case ast.Assign(targets, value):
            return _unless_skipped(value, assign(targets, value, at), at.place, "importorskip")
        case ast.Expr(value):
            return _expression(value, at)
        case ast.If():
            return _if(node, at)
        case ast.Return(returned):
            term = read(returned, at) if returned else NONE
            if isinstance(at.place.body, OwnFunction):
                at.place.body.exits.append(Binding(term, at.place))
            return None
        case ast.Raise(exception):
            _all_read([exception], at)
            at.codebase.raises.extend(at.located(node, Unbound(idioms.last_name(exception))))
            return None
        case ast.Continue() | ast.Break():
            return None
        case ast.Try() | ast.TryStar():
            return _try(node, at)
        case ast.Assert(test):
            term = read(test, at)
            failing = at.moved(at.place.then(Branch(term, False)))
            at.codebase.raises.extend(failing.located(node, Unbound("AssertionError")))
            assume(test, True, at)
            return at.place.then(Branch(term, insisted=True))
        case ast.Import() | ast.ImportFrom():
            read_import(node, at)
        case ast.AnnAssign(target, hint_node, source):
            hint = annotation(hint_node, at, evaluated=at.scope.kind is not Kind.FUNCTION)
            if source or at.scope.kind is Kind.CLASS:
                term = read(source, at) if source else OPAQUE
                store(target, Annotated(term, hint or OPAQUE), at)
        case ast.AugAssign(target, operator, value):
            store(target, Operation(type(operator), (read(target, at), read(value, at))), at)
        case ast.Delete(targets):
            for deleted, _ in unpacked(ast.Tuple(targets), OPAQUE):
                if isinstance(deleted, ast.Name):
                    at.scope.bind(deleted.id, NONE, at.place)
                elif isinstance(deleted, ast.Subscript):
                    alter(read(deleted.value, at))
        case ast.Global(names):
            at.scope.declared |= dict.fromkeys(names, at.scope.module)
        case ast.Nonlocal(names):
            homes = {name: at.scope.home(name) for name in names}
            at.scope.declared |= {name: home for name, home in homes.items() if home}
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            _function(node, at)
        case ast.ClassDef():
            _class(node, at)
        case ast.For() | ast.AsyncFor() | ast.While():
            _loop(node, at)
        case ast.With() | ast.AsyncWith():
            return _with(node, at)
        case ast.Match():
            _match(node, at)
    return at.place


def _expression(node: ast.expr, at: Position) -> Place | None:
    match term := read(node, at):
        case Called(OwnFunction(stops=True) as own) | Called(
            Variable([Binding(OwnFunction(stops=True) as own)])
        ):
            return at.place.then(Branch(Returns(own)))
    return None if idioms.exits(node) else _unless_skipped(node, term, at.place, "importorskip")


def _all_read(nodes: Sequence[ast.expr | None], at: Position) -> list[Term]:
    return [read(each, at) for each in nodes if each]


def _meet(ends: Ends, ways: int, at: Position) -> Place | None:
    if not ends:
        return None
    at.scope.join(ends)
    places = tuple(place for _, place in ends)
    return at.place.then(Either(places, len(ends) >= ways)) if ends[1:] else places[0]


def _if(node: ast.If, at: Position) -> Place | None:
    ends: Ends = []
    inner, ways, whole = at, 1, True
    rest: list[ast.stmt] = [node]
    with at.scope.branch() as otherwise:
        # A loop, since a long chain of `elif` nests deeper than Python recurses.
        while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
            test, rest = read(branch.test, inner), branch.orelse
            start = inner.place.then(Branch(test, True, idioms.fails(rest)))
            with at.scope.branch() as changes:
                assume(branch.test, True, at)
                end = block(branch.body, at.moved(start))
            ends += [(otherwise | changes, end)] if end else []
            ways, whole = ways + 1, whole and end is start
            assume(branch.test, False, at)
            inner = at.moved(inner.place.then(Branch(test, False, idioms.fails(branch.body))))
        end = block(rest, inner)
    ends += [(otherwise, end)] if end else []
    after = _meet(ends, ways, at)
    return at.place if whole and end is inner.place else after


def _attempts(
    statements: Sequence[ast.stmt], catching: Catching, at: Position
) -> tuple[list[Attempt], Place | None]:
    """Reads a block whose failure is caught. Each statement runs only if those before it did."""
    attempts, place = [], at.place.then(catching)
    for statement in statements:
        mentions, bindings = len(at.codebase.mentions), len(at.scope.history)
        end = _statement(statement, at.moved(place))
        attempts.append(Attempt(place, at.codebase.mentions[mentions:]))
        if end is None:
            return attempts, None
        after = end.then(Branch(attempts[-1]))
        for binding in at.scope.history[bindings:]:
            binding.place = after if binding.place is place else binding.place
        place = after
    return attempts, place.then(Catching(frozenset()))


def _try(node: ast.Try | ast.TryStar, at: Position) -> Place | None:
    # A handler that raises again only rewords the failure.
    handlers = [each for each in node.handlers if not idioms.fails(each.body)]
    caught = idioms.exception_names(each.type for each in handlers)
    catching = Catching(caught, any(map(idioms.falls_back, handlers)))
    opened, first_raise = at.scope.open(names_bound(node.body), at.place), len(at.codebase.raises)
    with at.scope.branch() as changes:
        attempts, end = _attempts(node.body, catching, at) if caught else ([], block(node.body, at))
        at.scope.close(opened)
        raises = [each.place for each in at.codebase.raises[first_raise:]]
        end = end and block(node.orelse, at.moved(end))
    ends: Ends = [(changes, end)] if end else []
    for handler in node.handlers:
        test = Handled(attempts, raises, idioms.exception_names([handler.type]))
        inner = at.moved(at.place.then(Branch(test)))
        with at.scope.branch() as changes:
            at.scope.adopt(opened)
            _all_read([handler.type], inner)
            if handler.name:
                at.scope.bind(handler.name, OPAQUE, inner.place)
            handled = block(handler.body, inner)
        ends += [(changes, handled)] if handled else []
    after = _meet(ends, 1 + len(handlers), at)
    return after if block(node.finalbody, at) else None


def _with(node: ast.With | ast.AsyncWith, at: Position) -> Place | None:
    for item in node.items:
        context = read(item.context_expr, at)
        if item.optional_vars:
            store(item.optional_vars, Called(Attribute(context, "__enter__")), at)
    caught = [each for item in node.items for each in idioms.caught_by(item.context_expr)]
    if not caught:
        return block(node.body, at)
    catching = Catching(idioms.exception_names(caught))
    with at.scope.branch() as changes:
        attempts, end = _attempts(node.body, catching, at)
    suppressed = at.place.then(Branch(Handled(attempts, [], catching.exceptions)))
    return _meet([({}, suppressed), *([(changes, end)] if end else [])], 2, at)


def _loop(node: ast.For | ast.AsyncFor | ast.While, at: Position) -> None:
    item = Item(OPAQUE if isinstance(node, ast.While) else read(node.iter, at))
    opened = at.scope.open(names_bound([node]), at.place)
    at.scope.adopt(opened)
    inner = at.moved(at.place.then(Loop(item, idioms.breaks(node.body))))
    with at.scope.branch():
        if isinstance(node, ast.While):
            inner = at.moved(inner.place.then(Branch(read(node.test, at))))
        else:
            store(node.target, item, inner)
        block(node.body, inner)
    with at.scope.branch():
        block(node.orelse, at)
    at.scope.close(opened)


def _match(node: ast.Match, at: Position) -> None:
    subject = Operation(None, (read(node.subject, at),))
    ends: Ends = [({}, at.place)]
    for case in node.cases:
        inner = at.moved(at.place.then(Branch(subject)))
        with at.scope.branch() as changes:
            if isinstance(node.subject, ast.Name):
                at.scope.narrow(node.subject, Narrowed(subject.operands[0], OPAQUE, True))
            for pattern in ast.walk(case.pattern):
                if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                    at.scope.bind(name, subject, inner.place)
            if case.guard:
                inner = at.moved(inner.place.then(Branch(read(case.guard, inner))))
            end = block(case.body, inner)
        ends += [(changes, end)] if end else []
    at.scope.join(ends)


def _unless_skipped(node: ast.expr, term: Term, place: Place, only: str = "") -> Place:
    """Behind `skipif(...)`, `requires_version(...)` and their like."""
    name = idioms.last_name(node)
    match name if only in ("", name) else "", term:
        case "skipif" | "skipIf" | "xfail", Called(_, [test, *_]) | Called(
            _, _, {"condition": test}
        ):
            return place.then(Branch(test, False))
        case "skipUnless", Called(_, [test, *_]):
            return place.then(Branch(test))
        case "importorskip", Called(_, [Constant(str(module)), *more], keywords):
            is_guard = "." in module or more or "minversion" in keywords
            return place.then(Branch(Hinted(OPAQUE))) if is_guard else place
        case other, _ if idioms.names_a_guard(other):
            return place.then(Branch(Hinted(OPAQUE)))
        case other, Called(_, [Constant(str(text)), *_]) if idioms.asks_for_a_version(other, text):
            return place.then(Branch(Hinted(OPAQUE)))
    return place


def _define(body: Body, decorators: list[ast.expr], at: Position) -> None:
    body.defined_at, body.decorators = at.place, frozenset(map(idioms.last_name, decorators))
    for decorator in decorators:
        body.defined_at = _unless_skipped(decorator, read(decorator, at), body.defined_at)


def _keep(body: Body, at: Position) -> None:
    at.scope.bind(body.name, body, at.place)
    body.kept_in = at.scope.declared.get(body.name, at.scope).variables[body.name]


def _function(node: Function, at: Position) -> None:
    code = node.body[1:] if ast.get_docstring(node, clean=False) else node.body
    function = OwnFunction(node.name, lines=(node.end_lineno or 0) - (code or node.body)[0].lineno)
    function.stops = idioms.may_exit(node.body)
    _define(function, node.decorator_list, at)
    inner = enter_function(function, node.args, at)
    function.annotation = annotation(node.returns, at)
    is_method = at.scope.kind is Kind.CLASS and "staticmethod" not in function.decorators
    if is_method and at.own_class and function.positional:
        first = function.positional.pop(0).name
        on_class = "classmethod" in function.decorators or node.name == "__new__"
        inner.scope.variables[first].bindings.clear()
        inner.scope.bind(
            first, at.own_class if on_class else OwnInstance(at.own_class), inner.place
        )
    if at.scope.kind is Kind.CLASS:
        at.method(node, function)
    _keep(function, at)

    def read_body() -> None:
        if end := block(node.body, inner):
            function.exits.append(Binding(NONE, end))
        inner.scope.finish()

    at.codebase.postponed.append(read_body)


def _class(node: ast.ClassDef, at: Position) -> None:
    own_class = OwnClass(node.name, bases=_all_read(node.bases, at))
    at.codebase.bodies.append(own_class)
    _define(own_class, node.decorator_list, at)
    # A metaclass may change a class as a decorator may.
    own_class.decorators |= {each.arg or "" for each in node.keywords}
    _all_read([each.value for each in node.keywords], at)
    scope, first = Scope(Kind.CLASS, at.scope), len(at.codebase.bodies)
    block(node.body, at._replace(scope=scope, own_class=own_class))
    # The class's body runs where it is defined, but its methods only where it is used.
    for method in at.codebase.bodies[first:]:
        if method.defined_at and method.defined_at.body is at.place.body:
            method.defined_at = Place(method.defined_at, None, own_class)
    own_class.attributes.update(scope.variables)
    _keep(own_class, at)
