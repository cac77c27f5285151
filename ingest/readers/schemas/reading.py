"""Operator schemas: PyTorch's list of entries, and torch-npu's entries in sections."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Claim, Definition, Entry, OpKind
from catalog.model.ops.paths import parts, without_overload
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.snapshot import Snapshot
from ingest.readers.documents.text import decode_document, identify, quoted, refusal, source_of
from ingest.readers.documents.yaml_document import Node, parse_yaml
from ingest.readers.reader import Document, PackageFiles, Reader, Reading, Request
from ingest.readers.schemas.grammar import OP_NAME, Schema, SchemaError, parse_schema

_ATEN, _NPU = NAMESPACES = ("aten::", "npu::")
READER_VERSION = 1

_TORCH_FILE = "torchgen/packaged/ATen/native/native_functions.yaml"
_NPU_FILE = "torch_npu/csrc/aten/npu_native_functions_by_codegen.yaml"

_DEFINING_SECTIONS = ("custom", "custom_autograd")
# `symint` only marks ops of the other sections, and `unsupported` implements nothing.
_IMPLEMENTING_SECTIONS = ("supported", "autograd", "quant")

_TORCH_HEADING = "# See README.md in this directory"
_FEWEST_TORCH_ENTRIES = 2_300

_RECOGNISED = re.compile(
    r"""(?:^|[{,])[ \t]*+(?:-[ \t]++)?["']?func["']?[ \t]*+:|^["']?(?:custom|supported)["']?:""",
    re.MULTILINE,
)


class _Section(NamedTuple):
    items: Sequence[Node]
    namespace: str
    claim: Claim
    whole: bool = True


def is_schema_file(path: str) -> bool:
    return path in (_TORCH_FILE, _NPU_FILE)


def read_schemas(files: PackageFiles) -> Reading | None:
    """A file that cannot be read is a warning, and leaves its namespaces uncovered."""
    paths = [path for path in (_NPU_FILE, _TORCH_FILE) if path in files]
    if not paths:
        return None
    entries: dict[str, Entry] = {}
    rules: dict[str, bool] = {}
    warnings: list[str] = []
    for path in paths:
        try:
            document = decode_document(path, files[path])
            reading = _read_tree(document, parse_yaml(document), file=path)
        except BadInput as error:
            warnings.append(f"{error} Its operators are unknown.")
        else:
            entries |= reading.entries
            rules |= reading.coverage.rules
            warnings += reading.warnings
    return Reading(entries, Coverage(rules), tuple(warnings))


def _read(document: Document, request: Request) -> list[Snapshot]:
    root = parse_yaml(document)
    reading = _read_tree(document, root, file=None)
    project = "torch" if isinstance(root.value, list) else "torch-npu"
    source = source_of(document, READER.name, READER_VERSION, reading.warnings)
    identity = identify(document, request, project)
    return [Snapshot(*identity, source, reading.entries, reading.coverage)]


def _read_tree(document: Document, root: Node, file: str | None) -> Reading:
    if isinstance(root.value, dict):
        sections = _npu_sections(document.name, root.value)
    elif isinstance(root.value, list):
        sections = [_torch_section(document, root.value)]
    else:
        sections = []
    entries: dict[str, Entry] = {}
    rules: dict[str, bool] = {}
    for section in sections:
        for path, definition in _definitions(document.name, section, file).items():
            if _is_custom_op(definition, entries):
                continue
            public = not any(part.startswith("_") for part in parts(path))
            entries.setdefault(path, Entry(definition, public))
            rules[path.partition("::")[0] + "::"] = True
    rules |= {section.namespace: False for section in sections if not section.whole}
    if not entries:
        raise refusal(document.name, root.line, "there are no operator schemas in this file")
    warnings = tuple(
        f"{document.name} seems cut off or partial: the {namespace} ops that it lacks are unknown."
        for namespace, whole in rules.items()
        if not whole
    )
    return Reading(entries, Coverage({key: True for key in rules if rules[key]}), warnings)


def _torch_section(document: Document, items: list[Node]) -> _Section:
    # YAML has no closing bracket, but PyTorch's own file is known to be long.
    if document.text.lstrip().startswith(_TORCH_HEADING) and len(items) < _FEWEST_TORCH_ENTRIES:
        return _Section(items[:-1], _ATEN, Claim.DEFINED, whole=False)
    return _Section(items, _ATEN, Claim.DEFINED)


def _npu_sections(name: str, members: dict[str, Node]) -> list[_Section]:
    sections = {}
    for key in (*_DEFINING_SECTIONS, *_IMPLEMENTING_SECTIONS):
        if key not in members or not members[key].value:
            continue
        items, line = members[key]
        if not isinstance(items, list):
            raise refusal(name, line, f"the section {key} must be a list")
        if key in _DEFINING_SECTIONS:
            sections[key] = _Section(items, _NPU, Claim.DEFINED)
        else:
            sections[key] = _Section(items, _ATEN, Claim.IMPLEMENTED, _has_supported(members))
    last = next(reversed(members), "")
    # A generated file ends with `symint`. Without that, its last section may have been longer.
    if last in sections and "symint" not in members and any(map(_generated, sections.values())):
        sections[last] = sections[last]._replace(items=sections[last].items[:-1], whole=False)
    return list(sections.values())


def _has_supported(members: Mapping[str, Node]) -> bool:
    return "supported" in members and bool(members["supported"].value)


def _generated(section: _Section) -> bool:
    return any(isinstance(item.value, dict) and "impl_ns" in item.value for item in section.items)


def _is_custom_op(definition: Definition, entries: Mapping[str, Entry]) -> bool:
    """`supported` also has a few bare names that are torch-npu's own ops, not PyTorch's."""
    if definition.claim is not Claim.IMPLEMENTED or definition.signatures is not None:
        return False
    path = _NPU + definition.defined_at.removeprefix(_ATEN)
    return path in entries or without_overload(path) in entries


def _definitions(name: str, section: _Section, file: str | None) -> dict[str, Definition]:
    written: dict[str, Definition] = {}
    only_named: dict[str, Definition] = {}

    def named(op: str) -> Definition:
        path = op if "::" in op else section.namespace + op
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
            names = fields.get("autogen")
        else:
            raise refusal(name, item.line, "expected an entry such as `func: name(...) -> ...`")
        for definition in map(named, _op_names(name, names) if names else ()):
            only_named[definition.defined_at] = definition
    return only_named | written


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


READER = Reader("schemas", lambda document: bool(_RECOGNISED.search(document.text)), _read)
