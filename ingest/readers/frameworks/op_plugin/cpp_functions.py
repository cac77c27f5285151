"""Of each C++ function in op-plugin: its parameters, what it launches and what else it calls."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

Shape = str | None
"""As much of a type as tells overloads apart: `Tensor`, `Scalar`, `Tensor[]`. None is unknown."""

_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"|\'(?:[^\'\\\n]|\\.){1,4}\'')
_TEMPLATE_ARGUMENTS = re.compile(r"(?<=\w)<[\w\s:,]*+>(?=[({])")
_LAUNCH = re.compile(r"\bEXEC_(?!GET_)\w*CMD\w*+\s*+\(\s*+(aclnn[A-Z]\w*)")
_BRACKET = re.compile(r"(?<![\w.:])(?<!->)((?:\w++::)*+[A-Za-z_]\w*+)\s*+\(|[(\[{]|[)\]}]|,")
_OWN_CALL = re.compile(r"(?:op_api::|op_plugin::)?(\w+)")
_DISPATCHED_CALL = re.compile(r"(?:at|(?:at_npu::native::)?custom_ops)::(\w+)(?<!_out)")
_RETURNED = re.compile(r"\breturn\s++(?:std::get\()?(at::[^;]*+)|(custom_ops::[^;]*+)")
_VARIABLE = re.compile(r"\b(?:at|c10)::(Tensor|Scalar|TensorList)\b[\s&]++(\w++)\s*+[=;({]")
_PARAMETER_PART = re.compile(r"[<(\[{]|[>)\]}]|,")
_WORD = re.compile(r"\w+")
_LISTS = ("ArrayRef", "List", "ListRef", "vector", "array")
_ELEMENTS = {
    "Tensor": r"I?(?:Opt|Optional)?Tensor(?:List)?(?:Ref)?",
    "Scalar": r"Scalar",
    "int": r"int|int64_t|SymInt|(?:Optional)?(?:Sym)?IntArrayRef",
    "float": r"float|double",
    "bool": r"bool",
    "str": r"str|string|string_view",
    "Dimname": r"Dimname(?:List)?",
    "ScalarType": r"ScalarType",
}


class CppCall(NamedTuple):
    name: str
    arguments: tuple[Shape, ...]
    dispatched: bool = False
    """Through PyTorch's dispatcher, which fills in the schema's defaults."""


class CppFunction(NamedTuple):
    name: str
    local: bool
    parameters: tuple[Shape, ...]
    required: int
    launches: frozenset[str]
    """aclnn functions."""
    calls: frozenset[CppCall]
    forwards: frozenset[CppCall] = frozenset()
    """The operators to which it hands its work."""


def shape(type_text: str) -> Shape:
    """The same for a schema's `int[2]?` and for C++'s `at::OptionalIntArrayRef`."""
    words = _WORD.findall(type_text)
    listed = "[" in type_text or any(word.endswith(_LISTS) for word in words)
    for word in words:
        for element, spellings in _ELEMENTS.items():
            if re.fullmatch(spellings, word):
                return f"{element}[]" if listed else element
    return None


def cpp_functions(data: bytes) -> list[CppFunction]:
    from ingest.readers.cpp.functions import functions
    from ingest.readers.cpp.syntax import source_text

    found = []
    for each in functions(source_text(data)):
        if {"acl_op", "sparse"} & {*each.namespaces}:
            continue
        body = _TEMPLATE_ARGUMENTS.sub("", _STRING.sub('""', each.body))
        parameters = list(_parameters(each.parameters))
        variables = {name: shape(type_name) for type_name, name in _VARIABLE.findall(body)}
        variables |= {name: shape(type_text) for type_text, name, _ in parameters}
        found.append(
            CppFunction(
                each.name,
                each.local,
                tuple(shape(type_text) for type_text, _, _ in parameters),
                sum(required for _, _, required in parameters),
                frozenset(_LAUNCH.findall(body)),
                frozenset(_calls(body, variables, _OWN_CALL)),
                frozenset(
                    call._replace(dispatched=True)
                    for returned in map("".join, _RETURNED.findall(body))
                    for call in list(_calls(returned, variables, _DISPATCHED_CALL))[-1:]
                ),
            )
        )
    return found


def _parameters(bracketed: str) -> Iterator[tuple[str, str, bool]]:
    """Of each: its type, its name, and whether it is required."""
    text = _STRING.sub('""', bracketed[1:-1]) + ","
    depth = start = 0
    for mark in _PARAMETER_PART.finditer(text):
        depth += (mark[0] in "<([{") - (mark[0] in ">)]}")
        if mark[0] == "," and depth == 0:
            declaration, has_default, _ = text[start : mark.start()].strip().partition("=")
            start = mark.end()
            if words := _WORD.findall(declaration):
                name = words[-1] if len(words) > 1 else ""
                yield declaration.strip().removesuffix(name), name, not has_default


def _calls(code: str, variables: Mapping[str, Shape], callee: re.Pattern[str]) -> Iterator[CppCall]:
    """In one pass over the brackets, and so the innermost first."""
    unclosed: list[tuple[str, list[int]]] = []
    for mark in _BRACKET.finditer(code):
        if mark[0][-1] in "([{":
            unclosed.append((mark[1] or "", [mark.end()]))
        elif unclosed:
            unclosed[-1][1].append(mark.end())
            if mark[0] == ",":
                continue
            name, starts = unclosed.pop()
            if wanted := callee.fullmatch(name):
                # Only a variable has a known type, so no more than a name's length is looked at.
                texts = [code[a : min(b - 1, a + 200)].strip() for a, b in pairwise(starts)]
                yield CppCall(wanted[1], () if texts == [""] else tuple(map(variables.get, texts)))
