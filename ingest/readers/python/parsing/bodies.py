"""The few things that matter inside a function's body. Only statements are walked."""

import ast
import re
from collections.abc import Iterator, Sequence

from ingest.readers.python.parsing.spelling import last_name
from ingest.readers.python.summary import (
    Assign,
    Call,
    DottedName,
    FunctionSummary,
    Operation,
)

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

_COMPOUND = frozenset({ast.If, ast.For, ast.While, ast.With, ast.Try})
_TABLES_OF_NAMES = frozenset({"globals", "vars", "__dict__", "modules", "__all__"})
GLOBALS = Call(DottedName("globals"), ())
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
            if isinstance(statement.value, ast.Call) and last_name(statement.value) == "globals":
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


def fills_module(statements: Sequence[ast.stmt]) -> bool:
    """Whether a method may bind names in a module. Few do, and the others are not followed."""
    for statement in statements:
        match statement.value if type(statement) is ast.Expr else None:
            case ast.Call(ast.Name("setattr"), [ast.Subscript(table), *_]):
                if last_name(table) == "modules":
                    return True
            case ast.Call(ast.Attribute(ast.Attribute(ast.Name(owner), "__dict__"), "update")):
                if owner not in ("self", "cls"):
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
        isinstance(each, Operation) and each.operands[:1] == (GLOBALS,) for each in targets
    )


def returned_function(statements: Sequence[ast.stmt]) -> FunctionNode | None:
    """The inner function that every `return` gives."""
    inner = [each for each in statements if isinstance(each, ast.FunctionDef)]
    if not inner:
        return None
    results = [_unmarked(each.value) for each in statements if isinstance(each, ast.Return)]
    names = {each.id if isinstance(each, ast.Name) else None for each in results}
    rebound = {
        last_name(each.targets[0]) for each in statements if isinstance(each, ast.Assign)
    } & names
    returned = [each for each in inner if {each.name} == names]
    return returned[0] if len(returned) == 1 and not rebound else None


def _unmarked(node: ast.expr | None) -> ast.expr | None:
    is_marked = isinstance(node, ast.Call) and last_name(node) == "abstractmethod"
    return node.args[0] if isinstance(node, ast.Call) and is_marked and node.args else node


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


def chooses_class(cls: ast.ClassDef) -> bool:
    """Whether its `__new__` takes any arguments, and may make an instance of another class."""
    methods = (each for each in cls.body if isinstance(each, ast.FunctionDef))
    makers = (e for e in methods if e.name == "__new__" and (e.args.vararg or e.args.kwarg))
    for node in (node for each in makers for node in ast.walk(each)):
        match node:
            case ast.Name("cls", ast.Store()):
                return True
            case ast.Call(ast.Attribute(_, "__new__"), [made, *_]) if last_name(made) != "cls":
                return True
    return False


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


def members_added(
    method: FunctionNode, statements: Sequence[ast.stmt], cls: str
) -> list[str | None]:
    """The members that a method gives to its class. None stands for any."""
    owners = {cls, "__class__", *(each.arg for each in method.args.args[:1] if each.arg == "cls")}
    found: list[str | None] = []
    for statement in statements:
        if type(statement) is ast.Expr or type(statement) is ast.Assign:
            found += (name for owner, name in attributes_bound(statement) if owner in owners)
    return found


def attributes_bound(node: ast.AST) -> Iterator[tuple[str, str | None]]:
    """The `x` and `name` of `x.name = ...` and `setattr(x, name, ...)`; None for any name."""
    match node:
        case ast.Assign(targets):
            for each in targets:
                if type(each) is ast.Attribute and type(each.value) in (ast.Name, ast.Attribute):
                    yield last_name(each.value), each.attr
        case ast.Expr(ast.Call(ast.Name("setattr"), [owner, name, _])):
            is_type = isinstance(owner, ast.Call) and last_name(owner) == "type"
            is_text = isinstance(name, ast.Constant) and isinstance(name.value, str)
            yield (
                "__class__" if is_type else last_name(owner),
                vars(name)["value"] if is_text else None,
            )
