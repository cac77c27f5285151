"""What MindSpore's primitives declare in their class body and their `__init__`."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from catalog.model.log.encoding import canonical
from ingest.readers.python.parsing.spelling import default_text, last_name

_MAKE_SIG_PARAMETERS = ("name", "rw", "kind", "default", "dtype")


class PrimitiveInput(NamedTuple):
    """One item of `__mindspore_signature__`."""

    name: str | None
    default: str | None = None
    mutated: bool = False
    dtype_group: str | None = None
    variadic: bool = False


class PrimitiveFacts(NamedTuple):
    """What a class says about itself in case it turns out to be a primitive."""

    inputs: tuple[PrimitiveInput, ...] | None = None
    input_names: tuple[tuple[str, ...] | None, ...] = ()
    """From each distinct `init_prim_io_names` call; None where the names are computed."""
    attributes: tuple[tuple[str, Any], ...] = ()


def primitive_facts(body: Sequence[ast.stmt], init: Sequence[ast.stmt]) -> PrimitiveFacts | None:
    """`init` holds the statements of `__init__`, those in its blocks too."""
    inputs = None
    for statement in body:
        match statement:
            case ast.Assign([ast.Name("__mindspore_signature__")], value):
                items = value.elts if isinstance(value, ast.Tuple | ast.List) else [value]
                inputs = tuple(map(_input, items))
    input_names = set()
    values: dict[str, dict[str | None, Any]] = {}
    for call in _calls(init):
        if last_name(call) == "init_prim_io_names":
            input_names.add(_input_names(_arguments(call, ("inputs",)).get("inputs")))
        for name, spelling, value in _attributes(call):
            values.setdefault(name, {})[spelling] = value
    # An attribute that branches set to different values is no constant.
    attributes = [
        (name, next(iter(found.values())))
        for name, found in sorted(values.items())
        if len(found) == 1 and None not in found
    ]
    if inputs is None and not input_names and not attributes:
        return None
    return PrimitiveFacts(inputs, tuple(sorted(input_names, key=str)), tuple(attributes))


def _calls(statements: Sequence[ast.stmt]) -> Iterator[ast.Call]:
    for statement in statements:
        if isinstance(statement, ast.Expr | ast.Assign) and isinstance(statement.value, ast.Call):
            yield statement.value
            yield from (each for each in statement.value.args if isinstance(each, ast.Call))


def _arguments(call: ast.Call, names: Sequence[str]) -> dict[str, ast.expr]:
    keywords = {each.arg: each.value for each in call.keywords if each.arg}
    return dict(zip(names, call.args, strict=False)) | keywords


def _input(node: ast.expr) -> PrimitiveInput:
    if not isinstance(node, ast.Call):
        return PrimitiveInput(None, dtype_group=_dtype_group(node))
    given = _arguments(node, _MAKE_SIG_PARAMETERS)
    name, default = given.get("name"), given.get("default")
    if default is not None and last_name(default) == "KIND_EMPTY_DEFAULT_VALUE":
        default = None
    return PrimitiveInput(
        name.value if isinstance(name, ast.Constant) and isinstance(name.value, str) else None,
        default_text(default),
        "rw" in given and last_name(given["rw"]) == "RW_WRITE",
        _dtype_group(given["dtype"]) if "dtype" in given else None,
        "kind" in given and last_name(given["kind"]) == "KIND_VAR_POSITIONAL",
    )


def _dtype_group(node: ast.expr) -> str | None:
    name = last_name(node)
    return name if re.fullmatch(r"T\d*", name) else None


def _input_names(node: ast.expr | None) -> tuple[str, ...] | None:
    try:
        names = _json_value(node)
    except ValueError:
        return None
    is_names = isinstance(names, list) and all(isinstance(each, str) for each in names)
    return tuple(names) if is_names else None


def _attributes(call: ast.Call) -> Iterator[tuple[str, str | None, Any]]:
    """Each name with its value, as JSON text and as a value. A computed one has no text."""
    match last_name(call), call.args:
        case "add_prim_attr", [ast.Constant(str(name)), node]:
            try:
                value = _json_value(node)
            except ValueError:
                yield name, None, None
            else:
                yield name, canonical(value), value
        case "type_it", [_, ast.Constant(str(name)), _, sources, target]:
            nodes = sources.elts if isinstance(sources, ast.Tuple | ast.List) else [sources]
            accepted = sorted({_type_name(each) for each in (*nodes, target)})
            yield f"accepts.{name}", canonical(accepted), accepted


def _type_name(node: ast.expr) -> str:
    """`list[int]` of `OpDtype.DT_LIST_INT`."""
    name = last_name(node).removeprefix("DT_").lower().replace("tensor", "Tensor")
    container, _, item = name.partition("_")
    return f"{container}[{item}]" if item and container in ("list", "tuple") else name


def _json_value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(str() | int() | None as value):
            return value
        case ast.Constant(float(number)) if math.isfinite(number):
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float()) as operand):
            return -_json_value(operand)
        case ast.List() | ast.Tuple():
            return [_json_value(each) for each in node.elts]
    raise ValueError("not a constant")
