"""op-plugin's list of the names that it declares public, for each line of PyTorch."""

import re
from collections import defaultdict

from catalog.model.ops.definition import Claim, Definition, Entry, OpKind
from catalog.model.ops.paths import schema_path
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.snapshot import Snapshot
from ingest.readers.documents.json_document import JsonValue, looks_like_json, parse_json
from ingest.readers.documents.text import identify, quoted, source_of
from ingest.readers.reader import Document, Reader, Request

READER_VERSION = 2
_MODULE = "torch_npu"
_EVERY_LINE = "all_version"
# The schemas of the same release are in another file.
_COVERAGE = Coverage({"": True, schema_path("aten"): False, schema_path("npu"): False})
_LINE = re.compile(r"[vV]?([0-9]+(?:\.[0-9]+)+)")


def _recognises(document: Document) -> bool:
    return looks_like_json(document) and bool(re.search(rf'"{_MODULE}"\s*:', document.text))


def _read(document: Document, request: Request) -> list[Snapshot]:
    root = parse_json(document)
    if not isinstance(root.value, dict) or not isinstance(root.value.get(_MODULE), dict):
        raise root.refusal((_MODULE,), f'expected {{"{_MODULE}": {{"v2.6": [names], ...}}}}')
    lists = root.value[_MODULE]
    lines = {key: _target(root, key) for key in lists if key != _EVERY_LINE}
    targets: defaultdict[str, set[str]] = defaultdict(set)
    for key in lists:
        for name in _names(root, key):
            targets[name].update(lines.values() if key == _EVERY_LINE else [lines[key]])
    if not targets:
        raise root.refusal((_MODULE,), "the file lists no names")
    entries = {}
    for name, found in targets.items():
        path = f"{_MODULE}.{name}"
        known = tuple(sorted(found)) or None
        definition = Definition(OpKind.NAME, path, targets=known, claim=Claim.DECLARED_PUBLIC)
        entries[path] = Entry(definition, public=not name.startswith("_"))
    warnings = tuple(
        f"{document.name}: the key {quoted(key)} was not read."
        for key in sorted(root.value.keys() - {_MODULE})
    )
    source = source_of(document, READER.name, READER_VERSION, warnings)
    return [Snapshot(*identify(document, request, "op-plugin"), source, entries, _COVERAGE)]


def _target(root: JsonValue, key: str) -> str:
    line = _LINE.fullmatch(key.strip())
    if not line:
        cause = f"{quoted(key)} is neither a PyTorch line such as v2.6 nor {_EVERY_LINE}"
        raise root.refusal((_MODULE, key), cause)
    return f"torch-{line[1]}"


def _names(root: JsonValue, key: str) -> list[str]:
    names = root.value[_MODULE][key]
    if not isinstance(names, list):
        raise root.refusal((_MODULE, key), f"{quoted(key)} must be a list of names")
    for index, name in enumerate(names):
        if not isinstance(name, str) or not all(map(str.isidentifier, name.strip().split("."))):
            raise root.refusal((_MODULE, key, index), f"{quoted(str(name))} is not a Python name")
    return [name.strip() for name in names]


READER = Reader("op-plugin", _recognises, _read)
