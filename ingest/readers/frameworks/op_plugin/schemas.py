"""op-plugin's schemas, with the aclnn functions that each may call: from its tree, or one file."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from catalog.frameworks.op_plugin import OLDER_INTERFACE
from catalog.model.errors import BadInput
from catalog.model.ops.definition import Claim, Definition, Entry, OpKind
from catalog.model.ops.paths import namespace_of, parts
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.snapshot import Snapshot
from ingest.readers.documents.text import decode_document, identify, source_of
from ingest.readers.frameworks.op_plugin.cpp_functions import CppFunction, cpp_functions
from ingest.readers.frameworks.op_plugin.functions_file import (
    OWN_NAMESPACE,
    Implemented,
    Line,
    read_functions,
)
from ingest.readers.frameworks.op_plugin.launches import Launches
from ingest.readers.reader import Document, Reader, Reading, Request
from ingest.readers.tree import Tree, TreeReader

READER_VERSION = 2
PROJECT = "op-plugin"

_FUNCTIONS_FILE = re.compile(
    r"op_plugin/config/(?:v([0-9]{1,9})r([0-9]{1,9})/)?op_plugin_functions\.yaml"
)
_CODE = re.compile(r"op_plugin/(?:ops/(?:\w+/)?opapi|utils(?:/custom_functions/opapi)?)/[^/]+")
_RECOGNISED = re.compile(r"""^["']?official["']?[ \t]*:""", re.MULTILINE)


def _functions_files(tree: Tree) -> dict[str, Line | None]:
    """Until 6.0.rc2 each line has a file, and the one for all of them is only a draft."""
    found = [match for path in tree.paths if (match := _FUNCTIONS_FILE.fullmatch(path))]
    by_line = {each[0]: (int(each[1]), int(each[2])) for each in found if each[1]}
    return {**by_line} or {each[0]: None for each in found}


def _code_files(tree: Tree) -> list[str]:
    return [path for path in tree.paths if path.endswith((".cpp", ".h")) and _CODE.fullmatch(path)]


def _read_tree(tree: Tree, found: Reading) -> Reading | None:
    files = _functions_files(tree)
    if not files:
        return None
    implemented = [
        each
        for path, data in tree.read(files).items()
        for each in read_functions(decode_document(path, data), files[path])
    ]
    code = tree.parsed(_code_files(tree), cpp_functions)
    return Reading(_entries(implemented, code), _coverage(tree.project))


def _read_file(document: Document, request: Request) -> list[Snapshot]:
    entries = _entries(read_functions(document), {})
    project, release = identify(document, request, PROJECT)
    note = f"{document.name} alone gives few links to aclnn; op-plugin's repository has the rest."
    source = source_of(document, FILE_READER.name, READER_VERSION, (note,))
    return [Snapshot(project, release, source, entries, _coverage(project))]


def _coverage(project: str) -> Coverage:
    if project == "torch-npu":
        raise BadInput(
            "these are op-plugin's schemas, for several lines of PyTorch, and only a part of what "
            "a torch-npu release has; use --project op-plugin"
        )
    # The names that the same release declares public are in another file.
    return Coverage({"": True, "torch_npu": False})


def _entries(
    implemented: Sequence[Implemented], code: Mapping[str, Sequence[CppFunction]]
) -> dict[str, Entry]:
    launches = Launches(implemented, code)
    by_path: dict[str, list[Implemented]] = defaultdict(list)
    for each in implemented:
        by_path[each.path].append(each)
    entries = {}
    for path, variants in sorted(by_path.items()):
        newest = max(variants, key=lambda each: (max(each.lines or [(0, 0)]), each.schema.text))
        lines = {line for each in variants for line in each.lines or ()}
        definition = Definition(
            OpKind.SCHEMA,
            path,
            signatures=(newest.schema.signature,),
            targets=tuple(sorted(f"torch-{major}.{minor}" for major, minor in lines)) or None,
            attributes={OLDER_INTERFACE: any(each.through_acl_op for each in variants)},
            claim=Claim.DEFINED if namespace_of(path) == OWN_NAMESPACE else Claim.IMPLEMENTED,
            calls=tuple(sorted({name for each in variants for name in launches.of(each)})) or None,
        )
        entries[path] = Entry(definition, not any(part.startswith("_") for part in parts(path)))
    return entries


TREE_READER = TreeReader(
    "op-plugin",
    READER_VERSION,
    lambda tree: [*files, *_code_files(tree)] if (files := _functions_files(tree)) else [],
    _read_tree,
)
FILE_READER = Reader(
    "op-plugin-functions",
    lambda document: bool(_RECOGNISED.search(document.text)),
    _read_file,
    only_for=PROJECT,
)
