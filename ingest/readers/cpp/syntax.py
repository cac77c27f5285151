"""Parsing C++ with tree-sitter, and finding one's way in the tree."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from catalog.model.decoding import decoded

_LITERAL_OR_COMMENT = re.compile(
    r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.){1,4}')|//(?:[^\\\n]|\\.)*+|/\*.*?(?:\*/|\Z)""",
    re.DOTALL,
)
_CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b(.*)", re.MULTILINE)
# What may hold a declaration. After a macro that it cannot place, tree-sitter goes on in an ERROR.
_CONTAINERS = frozenset(
    {
        "translation_unit",
        "namespace_definition",
        "linkage_specification",
        "declaration_list",
        "template_declaration",
        "preproc_if",
        "preproc_ifdef",
        "preproc_else",
        "preproc_elif",
        "ERROR",
    }
)


def source_text(data: bytes) -> str:
    """Without comments or what `#if 0` turns off, and with `\\n` line ends."""
    text = decoded(data, "replace").replace("\r\n", "\n").replace("\r", "\n")
    return _without_disabled(without_comments(text))


def without_comments(text: str) -> str:
    return _LITERAL_OR_COMMENT.sub(lambda m: m[1] or " " + "\n" * m[0].count("\n"), text)


def _without_disabled(text: str) -> str:
    kept: list[str] = []
    start = depth = 0
    for line in _CONDITIONAL.finditer(text):
        word = line[1]
        if depth == 0:
            if word == "if" and line[2].strip() == "0":
                kept.append(text[start : line.start()])
                depth = 1
        elif word.startswith("if"):
            depth += 1
        elif word == "endif" or depth == 1:
            depth -= 1
            kept.append({"else": "#if 1", "elif": f"#if{line[2]}"}.get(word, ""))
            start = line.end()
    return "".join(kept) + ("" if depth else text[start:])


def parse(text: str) -> Node:
    return Parser(_language()).parse(text.encode()).root_node


@cache
def _language() -> Language:
    return Language(tree_sitter_cpp.language())


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def declarations(root: Node) -> Iterator[Node]:
    """All that stands outside functions and classes, in order, in both arms of each `#if`."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in _CONTAINERS:
            waiting += reversed(node.named_children)
        else:
            yield node


def declared(declarator: Node | None) -> Node | None:
    """The name in a declarator: `f` of `*f(int)`, `v` of `&v = 1`."""
    while declarator and declarator.type.endswith("declarator"):
        inner = declarator.child_by_field_name("declarator")
        if inner is None and declarator.type == "reference_declarator":
            inner = declarator.named_children[-1]
        declarator = inner
    return declarator


def unqualified(name: str) -> str:
    """`Abs` of `l0op::Abs<T>`, and of `Status Abs`, which a macro before the type leaves."""
    return "".join(name.partition("<")[0].rpartition("::")[2].split()[-1:])
