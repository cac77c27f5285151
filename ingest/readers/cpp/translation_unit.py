"""What one file, with its includes, declares: found by name, whatever the namespace."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ingest.readers.cpp.syntax import declarations, declared, text_of, unqualified
from ingest.readers.cpp.values import Unfollowable

CLASSES = ("class_specifier", "struct_specifier")


class Variable(NamedTuple):
    declaration: Node
    declarator: Node


class TranslationUnit:
    def __init__(self, root: Node) -> None:
        self.functions: dict[str, list[Node]] = defaultdict(list)
        """A method that is defined outside its class is at `Class::method`."""
        self._variables: dict[str, list[Variable]] = defaultdict(list)
        self._types: dict[str, list[Node]] = defaultdict(list)
        self._enumerators: dict[str, list[Node]] = defaultdict(list)
        for node in declarations(root):
            self._add(node)

    def variable(self, name: str) -> Variable | None:
        found = self._variables.get(name, [])
        _check_single(name, [each.declarator for each in found])
        return found[0] if found else None

    def enumerator(self, name: str) -> Node | None:
        return _check_single(name, self._enumerators.get(name, []))

    def type(self, name: str) -> Node | None:
        """A class or an enum, or what an alias stands for."""
        return _check_single(name, self._types.get(name, []))

    def _add(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        kind = node.child_by_field_name("type")
        if node.type == "function_definition":
            self.functions[name_of(node)].append(node)
        elif node.type == "alias_declaration" and kind:
            self._types[text_of(name)].append(kind)
        elif node.type == "type_definition" and kind:
            self._types[name_of(node)].append(kind)
        elif node.type == "declaration":
            for variable in variables(node):
                if not text_of(node).startswith("extern"):
                    name = declared(variable.declarator)
                    self._variables[unqualified(text_of(name))].append(variable)
        elif body := node.child_by_field_name("body"):
            if node.type in (*CLASSES, "enum_specifier"):
                self._types[text_of(name)].append(node)
            for member in body.named_children:
                if member.type == "enumerator":
                    self._enumerators[text_of(member.child_by_field_name("name"))].append(member)


def name_of(function: Node) -> str:
    return "".join(text_of(declared(function.child_by_field_name("declarator"))).split())


def variables(declaration: Node) -> Iterator[Variable]:
    for declarator in declaration.children_by_field_name("declarator"):
        yield Variable(declaration, declarator)


def members(definition: Node) -> Iterator[Node]:
    """Of a class."""
    body = definition.child_by_field_name("body")
    for node in body.named_children if body else ():
        if node.type.startswith("preproc") or node.is_error:
            raise Unfollowable.at(node)
        yield node.named_children[-1] if node.type == "template_declaration" else node


def parameters(function: Node) -> list[Node]:
    """Of a function or a lambda."""
    node = function.child_by_field_name("declarator")
    while node and not (listed := node.child_by_field_name("parameters")):
        node = node.named_children[-1] if node.named_children else None
    found = listed.named_children if node and listed else []
    return [each for each in found if text_of(each) != "void"]


def overload(name: str, functions: list[Node], count: int) -> Node:
    """The one that takes this many arguments."""

    def takes(function: Node) -> bool:
        listed = parameters(function)
        return sum(each.type == "parameter_declaration" for each in listed) <= count <= len(listed)

    chosen = _check_single(name, list(filter(takes, functions)))
    if chosen is None:
        raise Unfollowable(f"no definition of `{name}` takes {count} arguments")
    return chosen


def _check_single(name: str, nodes: list[Node]) -> Node | None:
    if len({node.text for node in nodes}) > 1:
        raise Unfollowable(f"`{name}` has several definitions")
    return nodes[0] if nodes else None
