"""The functions that a file defines, and the names that each one uses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ingest.readers.cpp.syntax import declarations, declared, parse, text_of, unqualified

_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_CALL = re.compile(
    r"(?<![\w.:])(?<!->)(?:::)?((?:\w++::)*+[A-Za-z_]\w*+)\s*+(?:<[\w\s:,*]*+>\s*+)?\("
)


class Function(NamedTuple):
    name: str
    """Without its namespace or class."""
    namespaces: tuple[str, ...]
    """Those around it, outermost first; `""` for one with no name."""
    parameters: str
    body: str
    static: bool

    @property
    def local(self) -> bool:
        """No other file can call it, unless it includes this one."""
        return self.static or "" in self.namespaces


def functions(text: str) -> Iterator[Function]:
    """Those outside classes, in `text` from `syntax.source_text`."""
    for node in declarations(parse(text)):
        if node.type != "function_definition":
            continue
        declarator = node.child_by_field_name("declarator")
        if name := declared(declarator):
            yield Function(
                unqualified(text_of(name)),
                _namespaces(node),
                text_of(name.parent and name.parent.child_by_field_name("parameters")),
                text_of(node.child_by_field_name("body")),
                any(text_of(child) == "static" for child in node.children[:3]),
            )


def called_names(body: str) -> set[str]:
    """Functions and macros, as written (`l0op::Abs`); not methods."""
    return set(_CALL.findall(_STRING.sub('""', body)))


def _namespaces(node: Node) -> tuple[str, ...]:
    names: list[str] = []
    around = node.parent
    while around:
        if around.type == "namespace_definition":
            names[:0] = text_of(around.child_by_field_name("name")).split("::")
        around = around.parent
    return tuple(names)
