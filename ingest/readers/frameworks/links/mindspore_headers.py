"""Which aclnn functions a MindSpore primitive calls, from the headers in its Linux wheels."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import folded, short_name
from catalog.model.releases.coverage import Coverage
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree, TreeReader

READER_VERSION = 1

# A few of the headers in these folders lack the usual ending.
_HEADER = re.compile(r"/ascend/(?:opapi|aclnn/kernel_mod_impl)/|_aclnn_kernel\.h$")
_CLASS = re.compile(r"\bclass\s++(\w++)\s*+(?:final\s*+)?:\s*+public\s++(?:\w++::)*+(\w++)")
_FUNCTION = re.compile(r'"(aclnn[A-Z]\w*)"|\bDEFINE_GET_WORKSPACE_FOR_OPS\(\s*+(aclnn\w+)')
_KERNEL_CLASS = re.compile(r"(\w+?)(?:Ascend|AscendCall|AscendKernelMod|AclnnKernelMod)")


class KernelClass(NamedTuple):
    base: str
    functions: frozenset[str]


Classes = dict[str, KernelClass]


def _headers(tree: Tree) -> list[str]:
    return [
        path
        for path in tree.paths
        if path.startswith("mindspore/include/") and path.endswith(".h") and _HEADER.search(path)
    ]


def _classes(data: bytes) -> Classes:
    from ingest.readers.cpp.syntax import source_text

    _, *pieces = _CLASS.split(source_text(data))
    return {
        name: KernelClass(base, frozenset(map("".join, _FUNCTION.findall(body))))
        for name, base, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    }


def _functions(name: str, classes: Classes) -> frozenset[str]:
    """A class that names none runs those of its base."""
    seen = set()
    while name in classes and name not in seen:
        seen.add(name)
        if classes[name].functions:
            return classes[name].functions
        name = classes[name].base
    return frozenset()


def _links(headers: Mapping[str, Classes], primitives: set[str]) -> dict[str, set[str]]:
    """By primitive. The registrations are compiled in; a class is named for what it runs."""
    classes = {name: each for path in sorted(headers) for name, each in headers[path].items()}
    links: dict[str, set[str]] = defaultdict(set)
    by_header: dict[str, frozenset[str]] = {}
    for path, own in headers.items():
        for name in own:
            kernel = _KERNEL_CLASS.fullmatch(name)
            if kernel and kernel[1] in primitives:
                links[kernel[1]] |= _functions(name, classes)
            elif kernel and len(own) == 1:
                stem = PurePosixPath(path).stem.removesuffix("_aclnn_kernel")
                by_header[folded(stem)] = _functions(name, classes)
    # Some classes are spelt otherwise: `ArgMaxAscend` is alone in the header of `ArgMaxExt`.
    spellings = Counter(map(folded, primitives))
    for name in primitives - links.keys():
        if spellings[folded(name)] == 1:
            links[name] |= by_header.get(folded(name), set())
    return {name: functions for name, functions in links.items() if functions}


def _read(tree: Tree, found: Reading) -> Reading | None:
    headers = tree.parsed(_headers(tree), _classes)
    if not headers:
        return None
    primitives = {
        entry.definition.defined_at: entry.definition
        for entry in found.entries.values()
        if entry.definition.kind is OpKind.PRIMITIVE
    }
    links = _links(headers, set(map(short_name, primitives)))
    linked = {
        home: primitive.changed(calls=tuple(sorted(links[short_name(home)])))
        for home, primitive in primitives.items()
        if short_name(home) in links
    }
    entries = {
        path: entry._replace(definition=linked[entry.definition.defined_at])
        for path, entry in found.entries.items()
        if entry.definition.kind is OpKind.PRIMITIVE and entry.definition.defined_at in linked
    }
    return Reading(entries, Coverage({}))


READER = TreeReader("mindspore-headers", READER_VERSION, _headers, _read)
