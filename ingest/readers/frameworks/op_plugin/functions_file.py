"""`op_plugin_functions.yaml`: the schemas that op-plugin implements, for each line of PyTorch."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from catalog.model.ops.paths import is_schema_path, schema_path
from ingest.readers.documents.text import quoted, refusal
from ingest.readers.documents.yaml_document import Node, parse_yaml
from ingest.readers.reader import Document
from ingest.readers.schemas.grammar import Schema, SchemaError, parse_schema

OWN_NAMESPACE = "npu"
# `symint` only marks entries of the others; `tocpu` and `unsupported` implement nothing.
_NAMESPACES = {"official": "aten", "autograd": "aten", "quant": "aten", "custom": OWN_NAMESPACE}
_EVERY_LINE = "all_version"
_IMPLEMENTATIONS = ("op_api", "acl_op", "sparse")
_LINE = re.compile(r"[vV]?([0-9]{1,9})\.([0-9]{1,9})")
_ACLNN = re.compile(r"\s*(aclnn\w+)")

Line = tuple[int, int]
"""Of PyTorch: (2, 6)."""


class Implemented(NamedTuple):
    """One entry. A schema has several where it differs between lines."""

    path: str
    schema: Schema
    lines: frozenset[Line] | None
    through_aclnn: bool
    """False where it has only the older interface, which launches kernels by name."""
    through_acl_op: bool
    """It has the older interface, alone or beside aclnn."""
    executes: frozenset[str]
    """The aclnn functions of the code that is generated for it."""
    delegate: str | None
    """The path of the schema whose code it runs."""
    function: str | None
    """Its C++ function, where that has another name."""


def read_functions(document: Document, only_line: Line | None = None) -> list[Implemented]:
    """`only_line` is for older releases, which have a file for each line."""
    root = parse_yaml(document)
    if not isinstance(root.value, dict) or not root.value.keys() & _NAMESPACES.keys():
        raise refusal(document.name, root.line, "expected the sections official and custom")
    file = _File(document.name, root.value, only_line)
    entries = [each for section in _NAMESPACES for each in file.section(section)]
    if not entries:
        raise refusal(document.name, root.line, "there are no operator schemas in this file")
    return entries


class _File:
    def __init__(self, name: str, sections: Mapping[str, Node], only_line: Line | None) -> None:
        self._name = name
        self._sections = sections
        self._only_line = only_line
        listed = sections.get(_EVERY_LINE)
        self._every_line = (
            [self._line(word, listed) for word in self._words(listed)] if listed else []
        )

    def section(self, key: str) -> Iterator[Implemented]:
        items, line = self._sections.get(key, Node(None, 1))
        if not isinstance(items, list | None):
            raise refusal(self._name, line, f"the section {key} must be a list")
        for item in items or ():
            entry = self._entry(item, _NAMESPACES[key])
            if entry.lines != frozenset():
                yield entry

    def _entry(self, item: Node, namespace: str) -> Implemented:
        fields = _members(item)
        text = _text(fields, "func")
        if text is None:
            cause = "expected an entry such as `func: name(...) -> ...`"
            raise refusal(self._name, item.line, cause)
        try:
            schema = parse_schema(text)
        except SchemaError as error:
            cause = f"{quoted(text)} is not a schema: {error}"
            raise refusal(self._name, item.line, cause) from None
        generated = _members(fields.get("gen_opapi"))
        delegate = _text(generated, "structured_inherit") or _text(fields, "structured_delegate")
        return Implemented(
            schema.name if is_schema_path(schema.name) else schema_path(namespace, schema.name),
            schema,
            self._lines(fields),
            "op_api" in fields or "op_api" in (_text(fields, "impl_ns") or ""),
            "acl_op" in fields or "acl_op" in (_text(fields, "impl_ns") or ""),
            frozenset(_executed(generated)),
            delegate and schema_path(namespace, delegate),
            _text(fields, "impl_name"),
        )

    def _lines(self, fields: Mapping[str, Node]) -> frozenset[Line] | None:
        if self._only_line:
            return frozenset([self._only_line])
        stated = [fields[key] for key in _IMPLEMENTATIONS if key in fields]
        if not stated or not self._every_line:
            return None
        return frozenset(line for each in stated for line in self._span(each))

    def _span(self, node: Node) -> list[Line]:
        """`all_version`, a range such as `[v2.6, newest]`, or a few lines: `v2.1, v2.2`."""
        words = self._words(node)
        if words == [_EVERY_LINE]:
            return self._every_line
        newest = max(self._every_line)
        lines = [newest if word == "newest" else self._line(word, node) for word in words]
        if not isinstance(node.value, list):
            return lines
        if len(lines) != 2:
            raise refusal(self._name, node.line, "expected a range such as [v2.6, newest]")
        return [line for line in self._every_line if lines[0] <= line <= lines[1]]

    def _words(self, node: Node) -> list[str]:
        items = node.value if isinstance(node.value, list) else [node]
        if not all(isinstance(item.value, str | None) for item in items):
            raise refusal(self._name, node.line, "expected PyTorch lines such as v2.6")
        return [word for item in items for word in str(item.value or "").replace(",", " ").split()]

    def _line(self, word: str, node: Node) -> Line:
        found = _LINE.fullmatch(word)
        if not found:
            cause = f"{quoted(word)} is not a PyTorch line such as v2.6"
            raise refusal(self._name, node.line, cause)
        return int(found[1]), int(found[2])


def _executed(generated: Mapping[str, Node]) -> Iterator[str]:
    for_scalars = generated.get("cpu_scalar_op")
    others = for_scalars.value if for_scalars and isinstance(for_scalars.value, list) else []
    for fields in (generated, *map(_members, others)):
        if function := _ACLNN.match(_text(fields, "exec") or ""):
            yield function[1]


def _members(node: Node | None) -> Mapping[str, Node]:
    return node.value if node and isinstance(node.value, dict) else {}


def _text(fields: Mapping[str, Node], key: str) -> str | None:
    value = fields[key].value if key in fields else None
    return value if isinstance(value, str) else None
