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
        if node.type == "function_definition":
            yield from _function(node)


def definitions(text: str) -> Iterator[Function]:
    """With the functions, all else through which one can be reached: classes and tables.

    A class's body has its bases and all its methods, wherever they are defined.
    """
    for node in declarations(parse(text)):
        name = node.child_by_field_name("name")
        if node.type == "function_definition":
            name = declared(node.child_by_field_name("declarator"))
            for function in _function(node):
                yield function
                if owner := text_of(name).rpartition("::")[0]:
                    yield function._replace(name=unqualified(owner))
        elif node.type in ("class_specifier", "struct_specifier") and name:
            yield Function(text_of(name), _namespaces(node), "", text_of(node), False)
        elif node.type == "declaration":
            for each in node.children_by_field_name("declarator"):
                if value := each.child_by_field_name("value"):
                    yield Function(
                        text_of(declared(each)), _namespaces(node), "", text_of(value), True
                    )


def _function(node: Node) -> Iterator[Function]:
    if name := declared(node.child_by_field_name("declarator")):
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
