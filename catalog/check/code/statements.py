"""Reading statements in the order that they run."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from catalog.check.code import guards
from catalog.check.code.bindings import answer, assign, delete, read_import, store
from catalog.check.code.expressions import (
    Notes,
    Position,
    after_test,
    enter_function,
    evaluate,
)
from catalog.check.code.files import Passage
from catalog.check.code.references import (
    CALLED,
    Circumstances,
    OwnClass,
    OwnInstance,
    Reference,
    Variable,
)
from catalog.check.code.scopes import (
    Bindings,
    Kind,
    Scope,
    joined,
    names_bound,
    names_declared,
)


def read_module(passages: Sequence[Passage], parts: Sequence[str], notes: Notes) -> None:
    """`parts` name the file. The cells of a notebook share one scope."""
    scope = Scope(Kind.MODULE)
    module = parts[:-1] if parts[-1] == "__init__" else parts
    notes.modules.setdefault(".".join(module), []).append(scope)
    scope.volatile.update(names_declared(each.tree for each in passages))
    circumstances, lazy = Circumstances(within=tuple(module[-1:])), False
    for passage in passages:
        lazy = lazy or any(map(_postpones_annotations, passage.tree.body))
        at = Position(notes, passage, scope, circumstances, parts[:-1], lazy)
        circumstances = _block(passage.tree.body, at).circumstances
    while notes.postponed:
        notes.postponed.popleft()()


def _postpones_annotations(node: ast.stmt) -> bool:
    is_future = isinstance(node, ast.ImportFrom) and node.module == "__future__"
    return is_future and "annotations" in names_bound([node])


def _block(statements: Sequence[ast.stmt], at: Position) -> Position:
    for statement in statements:
        at = _statement(statement, at)
    return at


def _statement(node: ast.stmt, at: Position) -> Position:
    """Returns the position after it, which an early exit leaves behind a condition."""
    match node:
        case ast.If():
            return _if(node, at)
        case ast.Try() | ast.TryStar():
            return _try(node, at)
        case ast.Assert(test):
            return after_test(test, at)
        case ast.Import() | ast.ImportFrom():
            read_import(node, at)
        case ast.Assign(targets, value):
            assign(targets, value, at)
        case ast.AnnAssign(target, annotation, optional_value):
            if at.scope.kind is not Kind.FUNCTION:
                _annotation(annotation, at)
            if optional_value:
                assign([target], optional_value, at)
        case ast.AugAssign(target, _, value):
            evaluate(value, at)
            store(target, None, at, guards.signals(value, at.scope))
        case ast.Delete(targets):
            for deleted in targets:
                delete(deleted, at.scope)
        case ast.Global(names):
            at.scope.declared |= dict.fromkeys(names, at.scope.module)
        case ast.Nonlocal(names):
            homes = {name: at.scope.home(name) for name in names}
            at.scope.declared |= {name: home for name, home in homes.items() if home}
        case ast.Return(ast.expr() as value):
            evaluate(value, at)
            for function in at.circumstances.within[-1:]:
                at.notes.flags.derive(function, answer(value, at))
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            _function(node, at)
        case ast.ClassDef():
            _class(node, at)
        case ast.For() | ast.AsyncFor() | ast.While():
            _loop(node, at)
        case ast.With() | ast.AsyncWith():
            _with(node, at)
        case ast.Match():
            _match(node, at)
        case ast.Expr(value) | ast.Raise(ast.expr() as value):
            evaluate(value, at)
    return at


def _branch(
    block: list[ast.stmt], start: Bindings, at: Position
) -> list[tuple[Bindings, Position]]:
    """How the block ends; nothing if it leaves."""
    at.scope.current = dict(start)
    after = _block(block, at)
    return [] if guards.leaves(block) else [(at.scope.current, after)]


def _meet(ends: list[tuple[Bindings, Position]], at: Position) -> None:
    if ends:
        at.scope.current = joined([bindings for bindings, _ in ends])


def _if(node: ast.If, at: Position) -> Position:
    ends, inner, exits = [], at, False
    rest: list[ast.stmt] = [node]
    # A loop, since a long chain of `elif` nests deeper than Python recurses.
    while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
        inner = after_test(branch.test, inner)
        start = at.scope.current
        ends += _branch(branch.body, start, inner)
        exits = exits or guards.leaves(branch.body)
        at.scope.current, rest = start, branch.orelse
    ends += _branch(rest, at.scope.current, inner)
    _meet(ends, at)
    if exits or guards.leaves(rest):
        at = inner
    for _, after in ends:
        at = at.given(after.circumstances.signals - inner.circumstances.signals)
    return at


def _try(node: ast.Try | ast.TryStar, at: Position) -> Position:
    # A handler that raises again only rewords the failure.
    handlers = [each for each in node.handlers if not isinstance(each.body[-1], ast.Raise)]
    start = at.scope.current
    with _attempt([each.type for each in handlers], at) as inner:
        ends = _branch([*node.body, *node.orelse], start, inner)
    fallback = at.given(inner.circumstances.signals)
    for handler in node.handlers:
        at.scope.current = dict(start)
        at.scope.forget(names_bound(node.body))
        if handler.type:
            evaluate(handler.type, at)
        if handler.name:
            at.scope.bind(handler.name, None)
        ends += _branch(handler.body, at.scope.current, fallback)
    _meet(ends, at)
    _block(node.finalbody, at)
    exits = guards.leaves(node.body) or any(guards.leaves(each.body) for each in handlers)
    return fallback if exits else at


@contextmanager
def _attempt(caught: Sequence[ast.expr | None], at: Position) -> Iterator[Position]:
    """A block whose failure is caught. Its outcome is a flag if it tries the framework out."""
    names = guards.exception_names(caught)
    if not names:
        yield at
        return
    first = len(at.notes.mentions)
    outcome = f"attempt {next(at.notes.attempts)}"
    yield at.under(at.circumstances.given(frozenset({outcome}))._replace(forgiving=True))
    # A call under `except Exception` is ordinary work that may fail for any reason.
    tried = [
        mention.reference
        for mention in at.notes.mentions[first:]
        if mention.arguments is None or names & guards.MISSING_FEATURE
    ]
    at.notes.flags.derive(outcome, tried)


def _loop(node: ast.For | ast.AsyncFor | ast.While, at: Position) -> None:
    if not isinstance(node, ast.While):
        evaluate(node.iter, at)
    rebound = set(names_bound([node]))
    at.scope.forget(rebound)
    if isinstance(node, ast.While):
        _block(node.body, after_test(node.test, at))
    else:
        store(node.target, None, at)
        _block(node.body, at)
    at.scope.forget(rebound)
    _block(node.orelse, at)
    at.scope.forget(rebound)


def _with(node: ast.With | ast.AsyncWith, at: Position) -> None:
    for item in node.items:
        evaluate(item.context_expr, at)
        if item.optional_vars:
            store(item.optional_vars, None, at)
    caught = [each for item in node.items for each in guards.caught_by(item.context_expr)]
    with _attempt(caught, at) as inner:
        _block(node.body, inner)


def _match(node: ast.Match, at: Position) -> None:
    inner = after_test(node.subject, at)
    start = at.scope.current
    ends = [(start, at)]
    for case in node.cases:
        at.scope.current = dict(start)
        for pattern in ast.walk(case.pattern):
            if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                at.scope.bind(name, None)
        guarded = after_test(case.guard, inner) if case.guard else inner
        ends += _branch(case.body, at.scope.current, guarded)
    _meet(ends, at)


def _annotation(node: ast.expr | None, at: Position) -> None:
    if node and not at.lazy_annotations:
        evaluate(node, at)


def _decorated(decorators: list[ast.expr], at: Position) -> Position:
    """Where a body is that `@skipIf(...)` or `@requires_version(...)` may keep from running."""
    inner = at
    for decorator in decorators:
        evaluate(decorator, at)
        if isinstance(decorator, ast.Call):
            skips = guards.last_name(decorator.func).startswith("skip")
            for test in decorator.args[:1] if skips else [decorator.func]:
                inner = inner.given(guards.signals(test, at.scope))
    return inner


def _function(node: ast.FunctionDef | ast.AsyncFunctionDef, at: Position) -> None:
    inner = enter_function(node.args, _decorated(node.decorator_list, at), node.name)
    parameters = [each for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)]
    for annotation in (*(each.annotation for each in parameters), node.returns):
        _annotation(annotation, at)
    decorators = set(map(guards.last_name, node.decorator_list))
    is_method = at.scope.kind is Kind.CLASS and not decorators & {"staticmethod", "classmethod"}
    if is_method and at.own_class:
        for first in (*node.args.posonlyargs, *node.args.args)[:1]:
            inner.scope.variables[first.arg].values.clear()
            inner.scope.bind(first.arg, Reference(OwnInstance(at.own_class)))
    at.scope.bind(node.name, None)
    at.notes.postponed.append(lambda: _block(node.body, inner))


def _class(node: ast.ClassDef, at: Position) -> None:
    inner = _decorated(node.decorator_list, at).inside(Kind.CLASS, node.name)
    own_class = OwnClass([evaluate(base, at) for base in node.bases])
    at.notes.classes.append(own_class)
    for keyword in node.keywords:
        evaluate(keyword.value, at)
    _block(node.body, replace(inner, own_class=own_class))
    for name, variable in inner.scope.variables.items():
        # A function in a class body would be called with `self`; an instance is not.
        values = [
            each if each and each.steps[-1:] == (CALLED,) else None for each in variable.values
        ]
        own_class.attributes[name] = Variable(values)
    at.scope.bind(node.name, Reference(own_class))
