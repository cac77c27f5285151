"""The prototypes of aclnn functions, as headers and docs write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog.frameworks.cann import C_API
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.signature import Parameter, ParameterKind
from ingest.readers.cpp.syntax import source_text

FIRST_STAGE = C_API.first_stage
_PROTOTYPE = re.compile(r"\baclnnStatus\s++(acl\w{1,200}+)\s*+\(([^()]*+)\)", re.ASCII)
_TOKEN = re.compile(r"\w+|::|\S", re.ASCII)
_TYPE = re.compile(
    r"(const )?((?:(?:un)?signed |long )*\w+(?: :: \w+)*)( const)?((?: [*&]| const)*)"
)
_LAST_TWO = ["uint64_t*", "aclOpExecutor**"]
_DEPRECATED = re.compile(r'deprecated\w*+(?:\s*+\(\s*+((?:"[^"]*+"\s*+)++))?', re.IGNORECASE)
_GENERATED = re.compile(rb"this file was generated automatic")


class Prototype(NamedTuple):
    parameters: tuple[Parameter, ...] | None
    """None where they could not be read."""
    deprecation: Deprecation | None = None
    written: bool = True
    """False for a function that only a page's title names."""


class Header(NamedTuple):
    functions: dict[str, Prototype]
    generated: bool
    """CANN's build wrote it from a kernel's definition."""


def read_header(data: bytes) -> Header:
    return Header(prototypes(source_text(data)), bool(_GENERATED.search(data[:2000])))


def prototypes(text: str) -> dict[str, Prototype]:
    """A pair is one function. So is a function of one stage, such as a size's calculation."""
    pairs: dict[str, Prototype] = {}
    singles: dict[str, Prototype] = {}
    start = 0
    for found in _PROTOTYPE.finditer(text):
        name, parameters = found[1], _parameters(found[2])
        before = text[start : found.start()].rpartition(";")[2]
        start = found.end()
        types = [each.type for each in parameters or ()]
        if name.endswith(FIRST_STAGE):
            own = parameters[:-2] if parameters and types[-2:] == _LAST_TWO else None
            pairs.setdefault(name.removesuffix(FIRST_STAGE), Prototype(own, _deprecation(before)))
        elif "aclOpExecutor" not in found[2]:
            singles.setdefault(name, Prototype(parameters, _deprecation(before)))
    return singles | pairs


def has_dtype(c_type: str) -> bool:
    """Whether it is a tensor, a scalar, or a list of either."""
    return "aclTensor" in c_type or "aclScalar" in c_type


def tensors(parameters: tuple[Parameter, ...]) -> list[str]:
    """Return the names of those that have a dtype."""
    return [each.name for each in parameters if has_dtype(each.type or "")]


def _deprecation(before: str) -> Deprecation | None:
    found = _DEPRECATED.search(re.sub(r"(?m)^\s*#.*", "", before[-2000:]))
    if found is None:
        return None
    message = "".join(re.findall(r'"([^"]*)"', found[1] or "")).replace(FIRST_STAGE, "")
    successor = re.search(r"(?:replaced by|use)(?: the)? (aclnn\w+)", message)
    return Deprecation(message.strip() or None, successor[1] if successor else None)


def _parameters(listed: str) -> tuple[Parameter, ...] | None:
    written = [] if listed.strip() in ("", "void") else listed.split(",")
    parameters = tuple(_each_parameter(written))
    return parameters if len(parameters) == len(written) else None


def _each_parameter(written: list[str]) -> Iterator[Parameter]:
    for number, text in enumerate(written, start=1):
        tokens = _TOKEN.findall(text.partition("=")[0])
        array = tokens[-1:] == ["]"] and "[" in tokens
        tokens = tokens[: tokens.index("[")] if array else tokens
        name = f"arg{number}"
        if len([each for each in tokens if each != "const"]) > 1 and tokens[-1].isidentifier():
            name = tokens.pop()
        if kind := _spelt(" ".join(tokens + ["*"] * array)):
            yield Parameter(name, ParameterKind.POSITIONAL_ONLY, type=kind)


def _spelt(tokens: str) -> str | None:
    """`const aclTensor*`. A `const` on the parameter itself is no part of the function's type."""
    found = _TYPE.fullmatch(tokens)
    if found is None:
        return None
    stars = found[4].removesuffix(" const").replace(" *", "*").replace(" &", "&")
    const = "const " if stars and (found[1] or found[3]) else ""
    return f"{const}{found[2].replace(' :: ', '::')}{stars}"
