"""Reading what gives names their values: assignments and imports."""

import ast

from catalog.check.code import guards
from catalog.check.code.expressions import Position, evaluate, follow, made
from catalog.check.code.references import (
    NOTHING,
    Mention,
    OwnClass,
    OwnInstance,
    Reference,
    Signal,
    Variable,
    imported,
)
from catalog.check.code.scopes import Scope


def assign(targets: list[ast.expr], source: ast.expr, at: Position) -> None:
    match targets, source:
        case [ast.Tuple(names)], ast.Tuple(items) if len(names) == len(items) and not any(
            isinstance(each, ast.Starred) for each in (*names, *items)
        ):
            pairs = list(zip(names, items, strict=True))
            values = [evaluate(item, at) for item in items]
        case _:
            pairs = [(target, source) for target in targets]
            values = [evaluate(source, at)] * len(targets)
    for (target, item), value in zip(pairs, values, strict=True):
        store(target, made(value, at), at, answer(item, at))


def answer(value: ast.expr, at: Position) -> frozenset[Signal]:
    """What a value tells of. A constant tells which branch gave it."""
    is_constant = isinstance(value, ast.Constant)
    return at.circumstances.signals if is_constant else guards.signals(value, at.scope)


def store(
    target: ast.expr,
    value: Reference | None,
    at: Position,
    signals: frozenset[Signal] = frozenset(),
) -> None:
    match target:
        case ast.Name(name):
            at.scope.bind(name, value)
            at.notes.flags.derive(at.scope.flag(name), signals)
        case ast.Attribute(owner_node, name):
            at.notes.flags.derive(name, signals)
            owner = follow(owner_node, at)
            if own_class := _class_of_self(owner):
                own_class.attributes.setdefault(name, Variable()).values.append(value)
            elif owner and (attribute := owner.then(name)):
                at.notes.assigned.append(attribute)
        case ast.Tuple(parts) | ast.List(parts):
            for part in parts:
                store(part, None, at, signals)
        case ast.Starred(rest):
            store(rest, None, at, signals)
        case _:
            evaluate(target, at)


def _class_of_self(reference: Reference | None) -> OwnClass | None:
    match reference:
        case Reference(OwnInstance(own_class), ()):
            return own_class
        case Reference(Variable([only]), ()) if only and not isinstance(only.origin, Variable):
            return _class_of_self(only)  # `self`, seen from a nested function
    return None


def read_import(node: ast.Import | ast.ImportFrom, at: Position) -> None:
    for alias in node.names:
        dotted = alias.name if isinstance(node, ast.Import) else _absolute(node, alias.name, at)
        reference = imported(dotted.removesuffix(".*"))
        location = at.passage.locate(alias)
        silenced = at.passage.silences(node) or at.passage.silences(alias)
        at.notes.mentions.append(
            Mention(location, reference, None, at.circumstances, silenced, True)
        )
        # The name that it binds is mentioned where it is used, unless that is by another name.
        for module in dotted.split(".")[: None if alias.asname else -1]:
            at.notes.flags.mention(module, at.circumstances)
        if alias.name == "*":
            at.scope.import_everything(reference.settled())
            continue
        name = alias.asname or alias.name.partition(".")[0]
        if isinstance(node, ast.Import) and not alias.asname:
            reference = imported(name)
        at.scope.bind(name, reference.settled())
        if alias.asname:
            original = guards.signals(ast.Name(alias.name), at.scope.module)
            at.notes.flags.derive(at.scope.flag(name), original)


def _absolute(node: ast.ImportFrom, name: str, at: Position) -> str:
    """A relative import that leaves the known packages starts with an empty name."""
    start: list[str] = []
    if node.level:
        start = list(at.package[: max(len(at.package) - node.level + 1, 0)]) or [""]
    return ".".join([*start, *filter(None, [node.module]), name])


def delete(target: ast.expr, scope: Scope) -> None:
    if isinstance(target, ast.Name):
        scope.bind(target.id, NOTHING)
