"""YAML as text, lists and mappings that remember their lines.

The tree is built from the parser's events: no tag is acted on, limits apply before any work is
done, and it takes a fraction of the time of `yaml.safe_load`.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from catalog.model.errors import BadInput
from ingest.readers.documents.text import MAX_NESTING, line_at, quoted, refusal
from ingest.readers.reader import Document

MAX_ALIASED_VALUES = 100_000
"""How many values all the aliases of one file may stand for. Real files have no aliases."""

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node] | None"
    line: int


def parse_yaml(document: Document) -> Node:
    try:
        return _Composer(document.name, yaml.parse(document.text, _LOADER)).root()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        cause = f"not valid YAML: {' '.join(filter(None, (error.problem, error.context)))}"
        line, column = (mark.line + 1, mark.column + 1) if mark else (1, 1)
        raise refusal(document.name, line, cause, column) from None
    except yaml.reader.ReaderError as error:
        line = line_at(document.text, document.text.find(chr(error.character)))
        raise refusal(document.name, line, f"not valid YAML: {error.reason}") from None


class _Composer:
    def __init__(self, name: str, events: Iterator[Any]) -> None:
        self._name = name
        self._events = events
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._values = 0
        self._aliased = 0

    def root(self) -> Node:
        roots = [
            self._node(next(self._events), depth=0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        roots = [root for root in roots if root.value is not None]
        if len(roots) > 1:
            raise self._refusal(roots[1].line, "a second YAML document begins here")
        return roots[0] if roots else Node(None, 1)

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), line)
        if event.tag and not event.tag.endswith((":str", ":seq", ":map", ":bool", ":int")):
            raise self._refusal(line, f"the tag {quoted(event.tag)} is not plain data")
        if depth > MAX_NESTING:
            raise self._refusal(line, f"nested deeper than the limit of {MAX_NESTING} levels")
        values_before = self._values
        self._values += 1
        if isinstance(event, yaml.ScalarEvent):
            node = Node(None if event.value in _NULLS and not event.style else event.value, line)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(list(self._children(depth)), line)
        else:
            node = Node(self._mapping(depth), line)
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - values_before
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield self._node(event, depth + 1)

    def _mapping(self, depth: int) -> dict[str, Node]:
        members: dict[str, Node] = {}
        children = self._children(depth)
        for key, value in zip(children, children, strict=True):
            if not isinstance(key.value, str):
                raise self._refusal(key.line, "a key must be text")
            if key.value in members:
                raise self._refusal(key.line, f"the key {quoted(key.value)} is given twice")
            members[key.value] = value
        if merged := members.pop("<<", None):
            for other in merged.value if isinstance(merged.value, list) else [merged]:
                if not isinstance(other.value, dict):
                    raise self._refusal(merged.line, "only a mapping can be merged with <<")
                members = other.value | members
        return members

    def _alias(self, anchor: str, line: int) -> Node:
        if anchor not in self._anchors:
            raise self._refusal(line, f"the alias {quoted(anchor)} has no finished anchor above it")
        node, size = self._anchors[anchor]
        self._values += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            raise self._refusal(line, f"aliases repeat more than {MAX_ALIASED_VALUES:,} values")
        return node

    def _refusal(self, line: int, cause: str) -> BadInput:
        return refusal(self._name, line, cause)
