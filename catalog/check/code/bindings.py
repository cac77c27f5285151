"""Reading what gives names their values: assignments and imports."""

import ast

from catalog.check.code import idioms
from catalog.check.code.codebase import Assigned, Position
from catalog.check.code.expressions import alter, import_at, read, unpacked
from catalog.check.code.scopes import Kind
from catalog.check.code.terms import (
    Attribute,
    Binding,
    Constant,
    Hinted,
    Imported,
    Operation,
    OwnClass,
    OwnInstance,
    Term,
    Variable,
    imported,
)


def assign(targets: list[ast.expr], source: ast.expr, at: Position) -> Term:
    term = read(source, at)
    match targets, term:
        case [ast.Tuple(names)], Operation(ast.Tuple, items, False) if len(names) == len(
            items
        ) and not any(isinstance(each, ast.Starred) for each in names):
            pairs = list(zip(names, items, strict=True))
        case _:
            pairs = [(target, term) for target in targets]
    for target, value in pairs:
        store(target, value, at)
    match targets, source:
        case [ast.Name(name)], ast.Dict() | ast.Call() if home := at.scope.home(name):
            at.codebase.fresh_values[home.variables[name]] = name
    return term


def store(targets: ast.expr, source: Term, at: Position) -> None:
    for target, term in unpacked(targets, source):
        if idioms.names_a_version(idioms.last_name(target)):
            term = Hinted(term)
        match target:
            case ast.Name(name):
                at.scope.bind(name, term, at.place)
                if at.scope.kind is Kind.CLASS:
                    at.codebase.attributes[name].append(term)
            case ast.Attribute(owner_node, name):
                at.codebase.attributes[name].append(term)
                owner = read(owner_node, at)
                if own_class := _own_class(owner):
                    at.scope.history.append(binding := Binding(term, at.place))
                    own_class.attributes.setdefault(name, Variable()).bindings.append(binding)
                else:
                    at.codebase.assigned.append(Assigned(owner, name, at.place))
            case ast.Subscript(owner_node, index):
                _store_item(read(owner_node, at), read(index, at), term, at)


def _store_item(owner: Term, key: Term, term: Term, at: Position) -> None:
    match owner, key:
        case Attribute(_, "modules"), Constant(str(dotted)) if "." in dotted:
            package, _, name = dotted[:500].rpartition(".")
            at.codebase.assigned.append(Assigned(imported(package, at.root), name, at.place))
        case _:
            alter(owner, term)


def _own_class(term: Term) -> OwnClass | None:
    match term:
        case OwnInstance(own_class) | Variable([Binding(OwnInstance(own_class))]):
            return own_class  # the second is `self`, seen from a nested function
    return term if isinstance(term, OwnClass) else None


def read_import(node: ast.Import | ast.ImportFrom, at: Position) -> None:
    is_from = isinstance(node, ast.ImportFrom)
    for alias in node.names:
        dotted = alias.name if isinstance(node, ast.Import) else _absolute(node, alias.name, at)
        term = import_at(alias, dotted.removesuffix(".*"), dotted.count(".") + 1 - is_from, at)
        at.codebase.mentions[-1].silenced |= at.passage.silences(node)
        if alias.name == "*":
            at.scope.import_everything(term, at.place)
            continue
        name = alias.asname or alias.name.partition(".")[0]
        at.scope.bind(name, term if is_from or alias.asname else Imported(name, at.root), at.place)
        if is_from and isinstance(term, Attribute) and (home := at.scope.home(name)):
            at.codebase.member_readers[term.name].append((term.owner, home.variables[name]))


def _absolute(node: ast.ImportFrom, name: str, at: Position) -> str:
    """A relative import that leaves the known packages starts with an empty name."""
    start: list[str] = []
    if node.level:
        start = list(at.package[: max(len(at.package) - node.level + 1, 0)]) or [""]
    return ".".join([*start, *filter(None, [node.module]), name])
