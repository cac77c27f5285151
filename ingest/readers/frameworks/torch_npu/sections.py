"""torch-npu's YAML: its own operators, and those of PyTorch's that it implements."""

from collections.abc import Mapping

from catalog.model.ops.definition import Claim, Definition, Entry
from catalog.model.ops.paths import container, schema_path, without_overload
from ingest.readers.documents.text import refusal
from ingest.readers.documents.yaml_document import Node
from ingest.readers.reader import Reading
from ingest.readers.schemas.reading import Section, read_sections

NAMESPACE = "npu"
FILE = "torch_npu/csrc/aten/npu_native_functions_by_codegen.yaml"

_DEFINING_SECTIONS = ("custom", "custom_autograd")
# `symint` only marks ops of the other sections, and `unsupported` implements nothing.
_IMPLEMENTING_SECTIONS = ("supported", "autograd", "quant")
# The generated file is made from a hand-written one and from op-plugin's. These keys are theirs.
_KEYS_OF_PARTS = frozenset({"backend", "cpp_namespace", "all_version", "official"})
_FIELDS_OF_PARTS = frozenset({"acl_op", "op_api", "gen_opapi"})


def read_members(name: str, members: Mapping[str, Node], file: str | None) -> Reading:
    reading = read_sections(name, _sections(name, members, is_bare=file is None), file)
    entries = reading.entries
    kept = {path: each for path, each in entries.items() if not _is_own(each.definition, entries)}
    return reading._replace(entries=kept)


def _sections(name: str, members: Mapping[str, Node], *, is_bare: bool) -> list[Section]:
    sections = {}
    for key in (*_DEFINING_SECTIONS, *_IMPLEMENTING_SECTIONS):
        if key not in members or not members[key].value:
            continue
        items, line = members[key]
        if not isinstance(items, list):
            raise refusal(name, line, f"the section {key} must be a list")
        if key in _DEFINING_SECTIONS:
            sections[key] = Section(items, NAMESPACE, Claim.DEFINED)
        else:
            has_supported = "supported" in members and bool(members["supported"].value)
            sections[key] = Section(items, "aten", Claim.IMPLEMENTED, has_supported)
    values = [item.value for each in sections.values() for item in each.items]
    fields = {key for each in values if isinstance(each, dict) for key in each}
    last = next(reversed(list(members)), "")
    if "impl_ns" not in fields:
        if is_bare and (_KEYS_OF_PARTS & members.keys() or _FIELDS_OF_PARTS & fields):
            return [each._replace(whole=False) for each in sections.values()]
    elif last in sections and "symint" not in members:
        # A generated file ends with `symint`. Without that, its last section may have been longer.
        sections[last] = sections[last]._replace(items=sections[last].items[:-1], whole=False)
    return list(sections.values())


def _is_own(definition: Definition, entries: Mapping[str, Entry]) -> bool:
    """`supported` also has a few bare names that are torch-npu's own ops, not PyTorch's."""
    if definition.claim is not Claim.IMPLEMENTED or definition.signatures is not None:
        return False
    path = definition.defined_at
    own = schema_path(NAMESPACE, path.removeprefix(container(path)))
    return own != path and (own in entries or without_overload(own) in entries)
