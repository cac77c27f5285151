"""Reading expressions: the term for each, and the mentions that it makes."""

import ast
from collections.abc import Iterable

from catalog.check.code import idioms
from catalog.check.code.codebase import Assigned, Import, Position
from catalog.check.code.scopes import Changes, Kind, Scope
from catalog.check.code.terms import (
    NONE,
    OPAQUE,
    Attribute,
    Binding,
    Branch,
    Called,
    Comprehension,
    Constant,
    Item,
    Narrowed,
    Operation,
    OwnFunction,
    OwnInstance,
    ParameterTerm,
    Place,
    Starred,
    Term,
    Unbound,
    Variable,
    imported,
)
from catalog.runtime.pacing import pace

_ALTERING = frozenset(
    {"add", "append", "extend", "insert", "pop", "remove", "setdefault", "update"}
)
_LONGEST_TABLE = 200
"""Longer displays of literals are data, and are not kept."""
_REGISTERING = ("register_buffer", "register_parameter", "register_module", "add_module")


def read(node: ast.expr, at: Position) -> Term:
    term, written = follow(node, at)
    if written:
        at.mention(node, term, written)
    return term


def follow(node: ast.expr, at: Position) -> tuple[Term, int]:
    """Like `read`, but the caller mentions the attributes that it ends in, and is told how many."""
    match node:
        case ast.Name(name):
            return _name(name, at), 0
        case ast.Attribute(owner, name):
            if narrowed := at.scope.narrowed(node):
                return narrowed, 0
        case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name))]) if name.isidentifier():
            pass
        case _:
            return _compound(node, at), 0
    term, written = follow(owner, at)
    if not at.quiet:
        at.codebase.member_readers[name].append((term, at.place))
    return Attribute(term, name), written + 1


def _name(name: str, at: Position) -> Term:
    term = at.scope.look_up(name)
    if at.quiet:
        return term
    if home := at.scope.home(name):
        at.codebase.readers[home.variables[name]].append(at.place)
    elif isinstance(term, Starred):
        at.codebase.member_readers[name] += [(module, at.place) for module in term.modules]
    return term


def _compound(node: ast.expr, at: Position) -> Term:
    match node:
        case ast.Constant(value):
            return NONE if value is None else Constant(value)
        case ast.Call():
            return _call(node, at)
        case ast.Subscript(ast.Dict() | ast.List() | ast.Tuple() as table, index):
            key = read(index, at)
            chosen = at.moved(at.place.then(Branch(Operation(None, (key,)))))
            return Operation(ast.Subscript, (read(table, chosen), key))
        case ast.Subscript(owner, index):
            return Operation(ast.Subscript, _all([owner, index], at))
        case ast.BinOp():
            return _arithmetic(node, at)
        case ast.Compare():
            return _comparison(node, at)
        case ast.Tuple(items) | ast.List(items) | ast.Set(items) | ast.Dict(_, items) if len(
            items
        ) > _LONGEST_TABLE and _is_literal(node):
            return Operation(type(node), (OPAQUE,), altered=True)
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            unpacks = any(isinstance(each, ast.Starred) for each in items)
            return Operation(type(node), _all(items, at), unpacks)
        case ast.Dict(keys, values):
            entries = (each for pair in zip(keys, values, strict=True) for each in pair)
            return Operation(ast.Dict, _all(entries, at), None in keys)
        case ast.Slice(lower, upper, step):
            return Operation(ast.Slice, _all([lower, upper, step], at))
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
            return Constant(-number)
        case ast.UnaryOp(operator, operand):
            return Operation(type(operator), (read(operand, at),))
        case ast.JoinedStr(pieces):
            return Operation(ast.JoinedStr, _all(pieces, at))
        case ast.FormattedValue(value_node, -1, None):
            return read(value_node, at)
        case ast.IfExp(test, body, otherwise):
            return _conditional(read(test, at), test, body, otherwise, at)
        case ast.BoolOp():
            return _short_circuit(node, at)
        case ast.NamedExpr(ast.Name(name), value_node):
            scope = at.scope
            while scope.kind is Kind.COMPREHENSION and scope.parent:
                scope = scope.parent
            scope.bind(name, result := read(value_node, at), at.place)
            return result
        case ast.Lambda(parameters, body):
            function = OwnFunction("", at.place)
            inner = enter_function(function, parameters, at)
            at.codebase.postponed.append(
                lambda: function.exits.append(Binding(read(body, inner), inner.place))
            )
            return function
        case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
            return _comprehension([item], loops, at)
        case ast.SetComp(item, loops):
            return Called(Unbound("set"), (_comprehension([item], loops, at),))
        case ast.DictComp(key, value_node, loops):
            return _comprehension([key, value_node], loops, at)
    operands = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
    return Operation(None, _all(operands, at))


def _is_literal(node: ast.expr) -> bool:
    return not any(isinstance(each, ast.Name | ast.Call | ast.Starred) for each in ast.walk(node))


def _all(nodes: Iterable[ast.expr | None], at: Position) -> tuple[Term, ...]:
    return tuple([read(each, at) if each else NONE for each in nodes])


def _arithmetic(node: ast.BinOp, at: Position) -> Term:
    # A loop, since a long sum nests deeper than Python recurses.
    chain = [node]
    while isinstance(left := chain[-1].left, ast.BinOp):
        chain.append(left)
    term = read(left, at)
    for each in reversed(chain):
        term = Operation(type(each.op), (term, read(each.right, at)))
    return term


def _comparison(node: ast.Compare, at: Position) -> Term:
    operands = _all([node.left, *node.comparators], at)
    links = [Operation(type(op), operands[i : i + 2]) for i, op in enumerate(node.ops)]
    term = Operation(ast.And, tuple(links)) if links[1:] else links[0]
    at.codebase.tests.extend(at.located(node, term))
    return term


def assume(test: ast.expr, holds: bool, at: Position) -> None:
    """Notes what `isinstance` says of a value, given the outcome of a test."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            assume(operand, not holds, at)
        case ast.BoolOp(operator, operands):
            certain = isinstance(operator, ast.And) is holds
            for operand in operands:
                if certain:
                    assume(operand, holds, at)
                elif isinstance(operand, ast.Call) and holds:
                    _narrow(operand, None, at)
        case ast.Call():
            _narrow(test, holds, at)


def _narrow(call: ast.Call, holds: bool | None, at: Position) -> None:
    match call:
        case ast.Call(ast.Name("isinstance"), [ast.Name() | ast.Attribute() as subject, classes]):
            quietly = at._replace(quiet=True)
            tested = OPAQUE if holds is None else read(classes, quietly)
            at.scope.narrow(subject, Narrowed(read(subject, quietly), tested, holds is not False))


def _conditional(
    term: Term, test: ast.expr, body: ast.expr, otherwise: ast.expr, at: Position
) -> Term:
    result, ends = Variable(), []
    for holds, node in ((True, body), (False, otherwise)):
        inner = at.moved(at.place.then(Branch(term, holds)))
        with at.scope.branch() as changes:
            assume(test, holds, at)
            result.bindings.append(Binding(read(node, inner), inner.place))
        ends.append((changes, inner.place))
    at.scope.join(ends)
    return result


def _short_circuit(node: ast.BoolOp, at: Position) -> Term:
    goes_on, operands, inner = isinstance(node.op, ast.And), [], at
    with at.scope.branch() as changes:
        for operand in node.values:
            operands.append(read(operand, inner))
            assume(operand, goes_on, at)
            inner = at.moved(inner.place.then(Branch(operands[-1], goes_on)))
    bound: Changes = {name: t for name, t in changes.items() if not isinstance(t, Narrowed)}
    at.scope.join([(bound, at.place)])
    return Operation(type(node.op), tuple(operands))


def enter_function(function: OwnFunction, parameters: ast.arguments, at: Position) -> Position:
    """Reads the defaults, and returns the start of the body."""
    at.codebase.bodies.append(function)
    inner = at._replace(scope=Scope(Kind.FUNCTION, at.scope), place=Place(None, None, function))
    positional = [*parameters.posonlyargs, *parameters.args]
    defaults = [*[None] * (len(positional) - len(parameters.defaults)), *parameters.defaults]
    for found, nodes, values in (
        (function.positional, positional, defaults),
        (function.keyword_only, parameters.kwonlyargs, parameters.kw_defaults),
    ):
        for node, default in zip(nodes, values, strict=True):
            hint = annotation(node.annotation, at)
            found.append(
                ParameterTerm(node.arg, function, hint, read(default, at) if default else None)
            )
            inner.scope.bind(node.arg, found[-1], inner.place)
    function.more_positional = parameters.vararg is not None
    function.more_keywords = parameters.kwarg is not None
    for rest in filter(None, [parameters.vararg, parameters.kwarg]):
        annotation(rest.annotation, at)
        inner.scope.bind(rest.arg, OPAQUE, inner.place)
    return inner


def annotation(node: ast.expr | None, at: Position, *, evaluated: bool = True) -> Term | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        try:
            node, evaluated = ast.parse(node.value, mode="eval").body, False
        except (SyntaxError, ValueError, MemoryError):
            return None
    quiet = at.quiet or at.lazy_annotations or not evaluated
    return read(node, at._replace(quiet=quiet)) if node else None


def _comprehension(items: list[ast.expr], loops: list[ast.comprehension], at: Position) -> Term:
    inner = at._replace(scope=Scope(Kind.COMPREHENSION, at.scope))
    taken: list[Item] = []
    tests = []
    for loop in loops:
        taken.append(Item(read(loop.iter, inner if taken else at)))
        for target, term in unpacked(loop.target, taken[-1]):
            if isinstance(target, ast.Name):
                inner.scope.bind(target.id, term, inner.place)
        for test in loop.ifs:
            tests.append(read(test, inner))
            assume(test, True, inner)
            inner = inner.moved(inner.place.then(Branch(tests[-1])))
    elements = _all(items, inner)
    if elements[1:] or taken[1:]:
        return Operation(None, (*elements, *taken))
    return Comprehension(elements[0], taken[0], tuple(tests))


def unpacked(target: ast.expr, term: Term) -> list[tuple[ast.expr, Term]]:
    """Each name, attribute or subscript in the target of an assignment, with what it gets."""
    if not isinstance(target, ast.Tuple | ast.List):
        return [(target, term)]
    found, shift = [], 0
    for index, part in enumerate(target.elts):
        if isinstance(part, ast.Starred):
            found += unpacked(part.value, Operation(None, (term,)))
            shift = len(target.elts)
        else:
            found += unpacked(part, Operation(ast.Subscript, (term, Constant(index - shift))))
    return found


def alter(container: Term, *contents: Term) -> None:
    """Its display no longer says what it holds."""
    options = container.bindings[-4:] if isinstance(container, Variable) else []
    for term in (container, *(each.term for each in options)):
        if isinstance(term, Operation) and term.operator in (ast.List, ast.Set, ast.Dict):
            term.operands, term.altered = (Operation(None, term.operands), *contents), True


def _call(node: ast.Call, at: Position) -> Term:
    pace()
    match node:
        case ast.Call(ast.Name("super"), arguments) if at.own_class and not at.scope.home("super"):
            own = not arguments or idioms.last_name(arguments[0]) == at.own_class.name
            return OwnInstance(at.own_class, through_super=True) if own else OPAQUE
        case ast.Call(function, [ast.Constant(str(name))]) if (
            idioms.last_name(function) == "import_module" and name[:1].isalpha()
        ):
            return import_at(node, name[:500], name.count(".") + 1, at)
        case ast.Call(ast.Name("getattr"), [owner, name_node, *default]):
            term, written = follow(owner, at)
            if not isinstance(name_node, ast.Constant):
                at.mention(node, term, written).dynamic = True
            elif written:
                at.mention(owner, term, written)
            return Called(at.scope.look_up("getattr"), (term, *_all([name_node, *default], at)))
    callee, written = follow(node.func, at)
    given = [each for each in node.args if not isinstance(each, ast.Starred)]
    named = {each.arg: each.value for each in node.keywords if each.arg}
    call = Called(callee, _all(given, at), {k: read(v, at) for k, v in named.items()})
    call.more_positional = bool(_all((a for a in node.args if isinstance(a, ast.Starred)), at))
    if sources := [_keyword_source(each.value, at) for each in node.keywords if not each.arg]:
        call.more_keywords = True
        if not at.quiet:
            at.codebase.unpackings.append((call, sources))
    at.mention(node, callee, written, call)
    _note_effects(node, call, at)
    return call


def _keyword_source(node: ast.expr, at: Position) -> Term:
    term = read(node, at)
    if isinstance(node, ast.Name) and (home := at.scope.home(node.id)):
        return home.variables[node.id]
    return term if isinstance(node, ast.Dict | ast.Call) else OPAQUE


def import_at(node: ast.expr | ast.alias, dotted: str, modules: int, at: Position) -> Term:
    term = imported(dotted, at.root)
    at.mention(node, term, dotted.count(".") + 1).modules = modules
    at.codebase.imports.append(Import(dotted, at.place))
    return term


def _note_effects(node: ast.Call, call: Called, at: Position) -> None:
    match node.func, call.function, call.positional:
        case ast.Name("setattr"), _, [owner, Constant(str(name)), _]:
            at.codebase.assigned.append(Assigned(owner, name, at.place))
        case _, Attribute(owner, method), [Constant(str(name)), *_] if method in _REGISTERING:
            at.codebase.assigned.append(Assigned(owner, name, at.place))
        case _, Attribute(owner, method), contents if method in _ALTERING:
            alter(owner, *contents)
        case ast.Name(name) | ast.Attribute(_, name), _, _ if call.positional or call.keywords:
            at.codebase.calls[name].append(call)
    if any(isinstance(each, ast.Constant | ast.Tuple) for each in node.args):
        at.codebase.tests.extend(at.located(node, call))
