"""Whether compiled code takes an argument of a given type, going by a stub or a schema.

Python code does not enforce its annotations, so these answers say nothing of it.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from catalog.model.ops.signature import Parameter


class _Type(NamedTuple):
    """Of the rest nothing is certain: a number passes for a tensor in `add`, and not in `mm`."""

    takes: str
    refuses: str


_INTEGER = _Type("int", "float str list tuple NoneType dtype")
_NUMBER = _Type("int float bool", "str list tuple NoneType dtype device")
_SEQUENCE = _Type("list tuple Size", "str dtype device")
_DTYPE = _Type("dtype", "float str list tuple Tensor device")
_DEVICE = _Type("device str", "float list tuple dtype")
_TYPES = {
    **dict.fromkeys(("int", "SymInt"), _INTEGER),
    **dict.fromkeys(("float", "complex", "Number", "PyNumber", "Scalar"), _NUMBER),
    **dict.fromkeys(("size", "symsize", "Size", "Sequence", "List", "Tuple"), _SEQUENCE),
    **dict.fromkeys(("list", "tuple"), _SEQUENCE),
    **dict.fromkeys(("dtype", "ScalarType"), _DTYPE),
    **dict.fromkeys(("device", "Device", "DeviceLikeType"), _DEVICE),
    "bool": _Type("bool", "str list tuple dtype device"),
    "str": _Type("str", "int float bool list tuple Tensor dtype"),
    "Dimname": _Type("str NoneType", "int float bool list tuple Tensor dtype device"),
    "Tensor": _Type("Tensor Parameter", "str list tuple dtype device"),
}
_SINGLETONS = {"None": "NoneType", "ellipsis": "ellipsis", "EllipsisType": "ellipsis"}
_SCHEMA_TYPE = re.compile(r"(\w+)(?:\([^()]*\))?(\??\[\d*\])?(?:\([^()]*\))?(\?)?")


def admits(annotation: str | None, given: str) -> bool | None:
    """`given` names a class, as `list`, `NoneType` or `torch.dtype`. None: it cannot be told."""
    if annotation is None:
        return None
    answers = {_admits(each, given.rpartition(".")[2]) for each in _alternatives(annotation)}
    return True if True in answers else None if None in answers else False


def mistyped(landings: Sequence[Parameter], given: Iterable[str | None]) -> int | None:
    """The index of the first argument that its parameter is sure to refuse.

    `landings` is what `binding.bind` returns, and `given` has None for a type that is not known.
    """
    for index, (parameter, name) in enumerate(zip(landings, given, strict=False)):
        if name is not None and _refuses(parameter, name):
            return index
    return None


def _refuses(parameter: Parameter, given: str) -> bool:
    # Stubs write `*size: int` for what also takes one sequence.
    if parameter.variadic and given != "float":
        return False
    if given == "NoneType" and not parameter.required:
        return False
    # None passes for a dimension's name, but no dimension can be looked up by it.
    if (given, parameter.name) == ("NoneType", "dim") and _is_dimension_name(parameter.type):
        return True
    return admits(parameter.type, given) is False


def _is_dimension_name(annotation: str | None) -> bool:
    found = {_SINGLETONS.get(each, each) for each in _alternatives(annotation or "")}
    return found in ({"Dimname"}, {"str", "ellipsis", "NoneType"})


def _admits(expected: str, given: str) -> bool | None:
    if expected in _SINGLETONS:
        return given == _SINGLETONS[expected]
    known = _TYPES.get(expected)
    if known and given in known.takes.split():
        return True
    return False if known and given in known.refuses.split() else None


@lru_cache(maxsize=4096)
def _alternatives(annotation: str) -> tuple[str, ...]:
    if schema := _SCHEMA_TYPE.fullmatch(annotation):
        name, brackets, optional = schema.groups()
        # `int[2]` also takes one int, for both.
        single = [name.lstrip("_")] if not brackets or brackets.strip("?[]") else []
        return (*single, *(["list"] if brackets else []), *(["None"] if optional else []))
    try:
        return tuple(_members(ast.parse(annotation, mode="eval").body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ("",)


def _members(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            yield from _members(left)
            yield from _members(right)
        case ast.Subscript(ast.Name("Union" | "Optional" as generic), index):
            for each in index.elts if isinstance(index, ast.Tuple) else [index]:
                yield from _members(each)
            yield from ["None"] if generic == "Optional" else []
        case ast.Subscript(generic_type):
            yield from _members(generic_type)
        case ast.Name(name) | ast.Attribute(_, name):
            # Stubs import `int as _int` where an op has taken the plain name.
            yield name.lstrip("_")
        case ast.Constant(None):
            yield "None"
        case _:
            yield ""
