"""The few things that matter inside a function's body. Only statements are walked."""

import ast
import re
from collections.abc import Iterator, Sequence

from ingest.readers.python.parsing.expressions import expression_of
from ingest.readers.python.parsing.spelling import last_name
from ingest.readers.python.summary import (
    Assign,
    Call,
    DottedName,
    Expression,
    FunctionSummary,
    Operation,
)

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

_COMPOUND = frozenset({ast.If, ast.For, ast.While, ast.With, ast.Try})
_TABLES_OF_NAMES = frozenset({"globals", "vars", "__dict__", "modules", "__all__"})
_GLOBALS = Call(DottedName("globals"), ())
_REGISTERING = re.compile(r"(register|add)_(\w+_)?(attr|buffer|parameter|module)")


def flattened(body: Sequence[ast.stmt]) -> list[ast.stmt]:
    """The statements of a body and of its blocks, but not of inner functions and classes."""
    found = list(body)
    for statement in found:
        if type(statement) in _COMPOUND:
            for block in ("body", "orelse", "finalbody"):
                found += getattr(statement, block, ())
            for handler in getattr(statement, "handlers", ()):
                found += handler.body
    return found


def is_worth_following(function: FunctionNode, statements: Sequence[ast.stmt]) -> bool:
    """Whether a call may bind a name in a module or a class, or give a module."""
    # One without parameters, such as `_set_up()`, may leave the binding to another.
    is_set_up = not function.args.args
    for statement in statements:
        if isinstance(statement, ast.Return):
            if statement.value and last_name(statement.value) in ("modules", "import_module"):
                return True
        elif isinstance(statement, ast.Assign):
            target = statement.targets[0]
            if isinstance(target, ast.Attribute):
                return True
            if isinstance(target, ast.Subscript) and last_name(target.value) in _TABLES_OF_NAMES:
                return True
        elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            callee = statement.value.func
            if is_set_up or (isinstance(callee, ast.Name) and callee.id in ("setattr", "exec")):
                return True
            if isinstance(callee, ast.Attribute) and last_name(callee.value) in _TABLES_OF_NAMES:
                return True
    return False


def writes_globals(function: FunctionSummary) -> bool:
    """Whether the function that it makes does so: that one may be called from anywhere."""
    product = function.product
    if product is None:
        return False
    targets = (
        target for each in product.effects if isinstance(each, Assign) for target in each.targets
    )
    return writes_globals(product) or any(
        isinstance(each, Operation) and each.operands[:1] == (_GLOBALS,) for each in targets
    )


def returned_function(statements: Sequence[ast.stmt]) -> FunctionNode | None:
    """The inner function that every `return` gives."""
    inner = [each for each in statements if isinstance(each, ast.FunctionDef)]
    if not inner:
        return None
    results = [each.value for each in statements if isinstance(each, ast.Return)]
    names = {each.id if isinstance(each, ast.Name) else None for each in results}
    rebound = {
        last_name(each.targets[0]) for each in statements if isinstance(each, ast.Assign)
    } & names
    returned = [each for each in inner if {each.name} == names]
    return returned[0] if len(returned) == 1 and not rebound else None


def attributes_set(statements: Sequence[ast.stmt]) -> Iterator[str]:
    """Each `x` of `self.x = ...` and of `self.register_buffer("x", ...)`."""
    for statement in statements:
        match statement:
            case ast.Assign():
                targets = statement.targets
            case ast.AnnAssign():
                targets = [statement.target]
            case ast.Expr(ast.Call(ast.Attribute(attr=method), [ast.Constant(str(name)), *_])):
                if _REGISTERING.fullmatch(method):
                    yield name
                continue
            case _:
                continue
        for target in targets:
            for each in target.elts if isinstance(target, ast.Tuple) else [target]:
                if isinstance(each, ast.Attribute) and last_name(each.value) == "self":
                    yield each.attr


def attributes_served(method: FunctionNode, statements: Sequence[ast.stmt]) -> list[str]:
    """Each `x` of `if name == "x"` in a `__getattr__` or `__setattr__` that does not refuse it."""
    parameters = method.args.posonlyargs + method.args.args
    if method.name not in ("__getattr__", "__setattr__") or len(parameters) < 2:
        return []
    found = []
    for statement in statements:
        match statement:
            case ast.If(ast.Compare(ast.Name(subject), [ast.Eq()], [ast.Constant(str(name))])):
                is_refused = isinstance(statement.body[-1], ast.Raise)
                if subject == parameters[1].arg and name.isidentifier() and not is_refused:
                    found.append(name)
    return found


def extends_class(statements: Sequence[ast.stmt], name: str) -> bool:
    """Whether a method registers further members of the class that it names."""
    for statement in statements:
        if type(statement) is ast.Expr:
            match statement.value:
                case ast.Call(ast.Name("setattr"), [ast.Name(owner), *_]) if owner == name:
                    return True
    return False


def names_answered(function: FunctionNode) -> tuple[Expression, ...] | None:
    """For a `__getattr__` that returns only under tests of the name: what those tests admit."""
    parameters = function.args.posonlyargs + function.args.args
    if len(parameters) != 1 or not isinstance(function.body[-1], ast.Raise):
        return None
    name = parameters[0].arg
    found: list[Expression] = []
    looked_up: dict[str, ast.expr] = {}
    pending = function.body[::-1]
    while pending:
        statement = pending.pop()
        match statement:
            case ast.Assign([ast.Name(result)], value) if table := _table_asked(value, name):
                looked_up[result] = table
            case ast.If() if admitted := _admitted(statement.test, name, looked_up):
                found.append(admitted)
                pending += statement.orelse[::-1]
            case _ if any(isinstance(each, ast.Return) for each in flattened([statement])):
                return None
    return tuple(found)


def _table_asked(node: ast.expr, name: str) -> ast.expr | None:
    match node:
        case ast.Call(ast.Attribute(table, "get"), [ast.Name(key)] | [ast.Name(key), _]):
            return table if key == name else None
    return None


def _admitted(test: ast.expr, name: str, looked_up: dict[str, ast.expr]) -> Expression:
    match test:
        case ast.Compare(ast.Name(subject), [ast.In()], [table]) if subject == name:
            return expression_of(table)
        case ast.Compare(ast.Name(subject), [ast.Eq()], [value]) if subject == name:
            return Operation("list", (expression_of(value),))
        case ast.Compare(result, [ast.IsNot()], [ast.Constant(None)]):
            return _admitted(result, name, looked_up)
        case ast.Name(result):
            return expression_of(looked_up.get(result))
        case ast.NamedExpr(value=value):
            return expression_of(_table_asked(value, name))
    return None
