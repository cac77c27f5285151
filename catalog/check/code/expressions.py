"""Reading expressions: what each stands for, and the mentions that it makes."""

import ast
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from catalog.check.code import guards
from catalog.check.code.files import Passage
from catalog.check.code.guards import Flags, signals
from catalog.check.code.references import (
    CALLED,
    NOTHING,
    SUPER,
    Arguments,
    Circumstances,
    Mention,
    OwnClass,
    Reference,
    Signal,
    either,
    imported,
)
from catalog.check.code.scopes import Kind, Scope
from catalog.model.ops.binding import Call


@dataclass
class Notes:
    """What reading all the files has found."""

    mentions: list[Mention] = field(default_factory=list)
    flags: Flags = field(default_factory=Flags)
    classes: list[OwnClass] = field(default_factory=list)
    assigned: list[Reference] = field(default_factory=list)
    """Attributes that the code sets on something other than `self`."""
    modules: dict[str, list[Scope]] = field(default_factory=dict)
    attempts: Iterator[int] = field(default_factory=count)
    """Numbers for the blocks that catch errors."""
    postponed: deque[Callable[[], object]] = field(default_factory=deque)
    """Bodies of functions, which are read when the scopes around them are whole."""


@dataclass(frozen=True)
class Position:
    """Where reading is."""

    notes: Notes
    passage: Passage
    scope: Scope
    circumstances: Circumstances
    package: Sequence[str]
    lazy_annotations: bool = False
    own_class: OwnClass | None = None

    def given(self, signals: frozenset[Signal]) -> "Position":
        return self.under(self.circumstances.given(signals))

    def under(self, circumstances: Circumstances) -> "Position":
        same = circumstances is self.circumstances
        return self if same else replace(self, circumstances=circumstances)

    def inside(self, kind: Kind, name: str | None = None) -> "Position":
        within = (*self.circumstances.within, name) if name else self.circumstances.within
        circumstances = self.circumstances._replace(within=within)
        return replace(self, scope=Scope(kind, self.scope), circumstances=circumstances)

    def mention(
        self,
        node: ast.expr,
        reference: Reference,
        arguments: Arguments | None = None,
        *,
        dynamic: bool = False,
    ) -> None:
        location, silenced = self.passage.locate(node), self.passage.silences(node)
        self.notes.mentions.append(
            Mention(location, reference, arguments, self.circumstances, silenced, dynamic=dynamic)
        )


def evaluate(node: ast.expr, at: Position) -> Reference | None:
    reference = follow(node, at)
    if reference is None or isinstance(node, ast.Name):
        return reference
    if len(reference.steps) > max(reference.held, 0):
        at.mention(node, reference)
        return reference.settled()
    return reference


def follow(node: ast.expr, at: Position) -> Reference | None:
    """Like `evaluate`, but leaves the mention of a chain of attributes to the caller."""
    match node:
        case ast.Name(name):
            at.notes.flags.mention(name, at.circumstances)
            return at.scope.look_up(name)
        case ast.Attribute(owner, name):
            at.notes.flags.mention(name, at.circumstances)
            reference = follow(owner, at)
            return reference and reference.then(name)
        case ast.Call():
            return _call(node, at)
        case ast.Constant(None):
            return NOTHING
        case ast.IfExp(test, body, otherwise):
            at = after_test(test, at)
            return either(*(made(evaluate(each, at), at) for each in (body, otherwise)))
        case ast.BoolOp(_, operands):
            for operand in operands:
                at = after_test(operand, at)
        case ast.NamedExpr(ast.Name(name), value):
            scope = at.scope
            while scope.kind is Kind.COMPREHENSION and scope.parent:
                scope = scope.parent
            scope.bind(name, result := made(evaluate(value, at), at))
            at.notes.flags.derive(scope.flag(name), signals(value, at.scope))
            return result
        case ast.Lambda(parameters, body):
            inner = enter_function(parameters, at, None)
            at.notes.postponed.append(lambda: evaluate(body, inner))
        case ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops):
            _comprehension([item], loops, at)
        case ast.DictComp(key, value, loops):
            _comprehension([key, value], loops, at)
        case _:
            _operands(node, at)
    return None


def made(value: Reference | None, at: Position) -> Reference | None:
    """What is built behind a guard is taken to be used behind one."""
    if value is None or not (at.circumstances.signals or at.circumstances.forgiving):
        return value
    return value._replace(made_under=value.made_under | {at.circumstances})


def after_test(test: ast.expr, at: Position) -> Position:
    evaluate(test, at)
    return at.given(signals(test, at.scope))


def enter_function(parameters: ast.arguments, at: Position, name: str | None) -> Position:
    for default in filter(None, [*parameters.defaults, *parameters.kw_defaults]):
        evaluate(default, at)
    inner = at.inside(Kind.FUNCTION, name)
    for parameter in ast.iter_child_nodes(parameters):
        if isinstance(parameter, ast.arg):
            inner.scope.bind(parameter.arg, None)
    return inner


def _operands(node: ast.expr, at: Position) -> None:
    # A loop, since a long sum nests deeper than Python recurses.
    pending = list(ast.iter_child_nodes(node))[::-1]
    while pending:
        operand = pending.pop()
        if isinstance(operand, ast.BinOp):
            pending += [operand.right, operand.left]
        elif isinstance(operand, ast.expr):
            evaluate(operand, at)


def _comprehension(items: list[ast.expr], loops: list[ast.comprehension], at: Position) -> None:
    inner = at.inside(Kind.COMPREHENSION)
    for loop in loops:
        evaluate(loop.iter, at if loop is loops[0] else inner)
        for target in ast.walk(loop.target):
            if isinstance(target, ast.Name):
                inner.scope.bind(target.id, None)
        for test in loop.ifs:
            inner = after_test(test, inner)
    for item in items:
        evaluate(item, inner)


def _call(node: ast.Call, at: Position) -> Reference | None:
    match node:
        case ast.Call(ast.Name("super"), arguments) if at.own_class and not at.scope.home("super"):
            bases = at.own_class.bases
            # With several bases, or another class named, the next in line is not plain.
            own = not arguments or guards.last_name(arguments[0]) in at.circumstances.within
            return bases[0].then(SUPER) if own and len(bases) == 1 and bases[0] else None
        case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name))]) if name.isidentifier():
            reference = follow(owner, at)
            return reference and reference.then(name)
        case ast.Call(ast.Name("getattr"), [owner, name_node, *default]):
            if reference := follow(owner, at):
                at.mention(node, reference, dynamic=True)
            for each in (name_node, *default):
                evaluate(each, at.given(signals(node, at.scope)) if default else at)
            return None
        case ast.Call(ast.Name("setattr"), [owner, ast.Constant(str(name)), _]):
            if (reference := at.scope.named(owner)) and (attribute := reference.then(name)):
                at.notes.assigned.append(attribute)
        case ast.Call(function, [ast.Constant(str(name))]) if (
            guards.last_name(function) == "import_module" and name[:1].isalpha()
        ):
            return imported(name)
    callee = follow(node.func, at)
    for argument in (*node.args, *(each.value for each in node.keywords)):
        evaluate(argument, at)
    if callee is None:
        return None
    at.mention(node, callee, _arguments(node))
    result = callee.then(CALLED)
    return result and result.settled()


def _arguments(node: ast.Call) -> Arguments:
    positional = sum(not isinstance(each, ast.Starred) for each in node.args)
    keywords = tuple(each.arg for each in node.keywords if each.arg)
    return Arguments(
        Call(positional, keywords), positional < len(node.args), len(keywords) < len(node.keywords)
    )
