"""Operators from the entries of a YAML file: `- func: name(...) -> ...`, and what goes with it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from catalog.model.ops.definition import Claim, Definition, Entry, OpKind
from catalog.model.ops.paths import is_schema_path, namespace_of, parts, schema_path
from catalog.model.releases.coverage import Coverage
from ingest.readers.documents.text import quoted, refusal
from ingest.readers.documents.yaml_document import Node
from ingest.readers.reader import Reading
from ingest.readers.schemas.grammar import OP_NAME, Schema, SchemaError, parse_schema


class Section(NamedTuple):
    items: Sequence[Node]
    namespace: str
    """Of the names that are written without one."""
    claim: Claim
    whole: bool = True


def read_sections(name: str, sections: Sequence[Section], file: str | None) -> Reading:
    """`name` is the document's, and `file` its path in a package."""
    entries: dict[str, Entry] = {}
    for section in sections:
        for path, definition in _definitions(name, section, file).items():
            entries.setdefault(path, schema_entry(definition))
    seen = dict.fromkeys(schema_path(namespace_of(path) or "") for path in entries)
    partial = dict.fromkeys(schema_path(each.namespace) for each in sections if not each.whole)
    warnings = tuple(
        f"{name} seems cut off or partial: the {namespace} ops that it lacks are unknown."
        for namespace in partial
    )
    return Reading(
        entries, Coverage({each: True for each in seen if each not in partial}), warnings
    )


def schema_entry(definition: Definition) -> Entry:
    return Entry(definition, not any(part.startswith("_") for part in parts(definition.defined_at)))


def _definitions(name: str, section: Section, file: str | None) -> dict[str, Definition]:
    written: dict[str, Definition] = {}
    only_named: dict[str, Definition] = {}
    delegates: dict[str, str] = {}

    def named(op: str) -> Definition:
        path = op if is_schema_path(op) else schema_path(section.namespace, op)
        return Definition(OpKind.SCHEMA, path, file, claim=section.claim)

    for item in section.items:
        fields = item.value if isinstance(item.value, dict) else {}
        func = fields.get("func", item)
        is_bare = isinstance(func.value, str) and "(" not in func.value
        if is_bare and section.claim is Claim.IMPLEMENTED:
            names: Node | None = func
        elif "func" in fields:
            schema = _schema(name, func)
            definition = named(schema.name).changed(signatures=(schema.signature,))
            if section.claim is Claim.DEFINED:
                definition = definition.changed(attributes=_attributes(name, fields))
            if written.setdefault(definition.defined_at, definition) != definition:
                raise refusal(name, item.line, f"{schema.name} is defined twice, differently")
            if "structured_delegate" in fields:
                for delegate in _op_names(name, fields["structured_delegate"]):
                    delegates[definition.defined_at] = named(delegate).defined_at
            names = fields.get("autogen")
        else:
            raise refusal(name, item.line, "expected an entry such as `func: name(...) -> ...`")
        for definition in map(named, _op_names(name, names) if names else ()):
            only_named[definition.defined_at] = definition
    for path, delegate in delegates.items():
        written[path] = _with_dispatch_of(written.get(delegate), written[path])
    return only_named | written


def _with_dispatch_of(delegate: Definition | None, definition: Definition) -> Definition:
    """A structured op runs its delegate's kernels, beside any that it names itself."""
    own = definition.attributes
    if not (own and delegate and delegate.attributes):
        return definition
    dispatch = sorted({*own["dispatch"], *delegate.attributes["dispatch"]})
    return definition.changed(attributes=own | {"dispatch": dispatch}, calls=(delegate.defined_at,))


def _schema(name: str, func: Node) -> Schema:
    text, line = func
    if not isinstance(text, str):
        raise refusal(name, line, "this entry has no schema under `func`")
    try:
        return parse_schema(text)
    except SchemaError as error:
        raise refusal(name, line, f"{quoted(text)} is not a schema: {error}") from None


def _op_names(name: str, node: Node) -> Iterator[str]:
    for word in _words(name, node):
        if not OP_NAME.fullmatch(word):
            raise refusal(name, node.line, f"{quoted(word)} is not an operator's name")
        yield word


def _attributes(name: str, fields: Mapping[str, Node]) -> dict[str, list[str]]:
    found = {
        key: _words(name, fields[key]) if key in fields else []
        for key in ("dispatch", "tags", "variants")
    }
    if not {"function", "method"}.issuperset(found["variants"]):
        raise refusal(name, fields["variants"].line, "variants must be function, method or both")
    return found | {"variants": found["variants"] or ["function"]}


def _words(name: str, node: Node) -> list[str]:
    """The sorted words of `a, b`, of `[a, b]` or of a mapping's keys."""
    texts: list[str] = []
    if isinstance(node.value, list):
        for item in node.value:
            if not isinstance(item.value, str):
                raise refusal(name, item.line, "expected a list of names")
            texts.append(item.value)
    elif isinstance(node.value, dict):
        texts += node.value
    elif node.value:
        texts.append(node.value)
    return sorted({word.strip() for text in texts for word in text.split(",")} - {""})
