"""A tree's aclnn functions, from its headers and docs, with the kernels that they may run."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from catalog.frameworks.cann import level_zero_path
from catalog.model.ops.definition import Definition, Entry, OpKind
from catalog.model.ops.signature import Signature, SignatureRole
from ingest.readers.frameworks.cann.aclnn.dtypes.combining import parameter_dtypes
from ingest.readers.frameworks.cann.aclnn.dtypes.source import Sources
from ingest.readers.frameworks.cann.aclnn.launches import CallGraph, Reached, read_api_source
from ingest.readers.frameworks.cann.aclnn.pages import Page, read_page
from ingest.readers.frameworks.cann.aclnn.prototypes import Header, Prototype, read_header
from ingest.readers.frameworks.cann.findings import Findings
from ingest.readers.frameworks.cann.layout import KernelFiles, op_folder
from ingest.readers.tree import Tree

_INNER = "aclnnInner"


def find_functions(tree: Tree, layout: KernelFiles, findings: Findings) -> None:
    """After the kernels."""
    kernels = {*findings.entries, *findings.unsure}
    sources = tree.parsed(layout.api_sources, read_api_source)
    graph = CallGraph(sources)
    code = Sources({path: each.definitions for path, each in sources.items()})
    headers: dict[str, dict[str, Header]] = defaultdict(dict)
    pages: dict[str, dict[str, Page]] = defaultdict(dict)
    for path, header in tree.parsed(layout.headers, read_header).items():
        for name in header.functions:
            headers[name][path] = header
    for path, page in tree.parsed(layout.pages, read_page).items():
        for name in page.functions:
            pages[name][path] = page
    implemented = graph.implemented()
    for name in sorted({*headers, *pages}):
        if name in implemented:
            calls = _calls(graph.reached(name), kernels)
        elif headers[name]:
            beside = (
                f for each in headers[name].values() if each.generated for f in each.functions
            )
            calls = {kernel for each in beside for kernel in _generated_from(each, kernels)}
        else:
            calls = _in_its_folder(name, pages[name], findings)
        found = _function(name, headers[name], pages[name], findings)
        found = found.changed(
            calls=tuple(sorted(calls)) or None,
            parameter_dtypes=parameter_dtypes(found, pages[name].values(), code) or None,
        )
        findings.entries[name] = Entry(found, public=not name.startswith(_INNER))
    for name, file, reached in graph.level_zero():
        if called := tuple(sorted(_calls(reached, kernels))):
            found = Definition(OpKind.FUNCTION, level_zero_path(name), file, calls=called)
            findings.entries[found.defined_at] = Entry(found, public=False)
    findings.unsure.update(*(source.kernels for source in sources.values()), implemented)


def _calls(reached: Reached, kernels: Collection[str]) -> set[str]:
    generated = (_generated_from(each, kernels) for each in reached.generated)
    return reached.kernels.union(*generated, map(level_zero_path, reached.elsewhere))


def _generated_from(function: str, kernels: Collection[str]) -> set[str]:
    """The build names what it generates `aclnn[Inner]KERNEL[V2]`. Only for such a function."""
    name = function.removeprefix(_INNER if function.startswith(_INNER) else "aclnn")
    return next(({each} for each in (name, re.sub(r"V\d+$", "", name)) if each in kernels), set())


def _in_its_folder(function: str, pages: Collection[str], findings: Findings) -> set[str]:
    """For a function that has only a page, since the build generates the rest."""
    kernels = {name for path in pages for name in findings.folders.get(op_folder(path), ())}
    return _generated_from(function, kernels) or kernels


def _function(
    name: str, headers: Mapping[str, Header], pages: Mapping[str, Page], findings: Findings
) -> Definition:
    declared = {path: each.functions[name] for path, each in (headers or pages).items()}
    path = min(declared, key=lambda path: declared[path].parameters is None)
    parameters, deprecation, written = declared[path]
    if other := next((each for each in declared if _differ(declared[each], declared[path])), None):
        findings.warnings.append(
            f"{path}: the parameters of {name} are unknown: {other} has others."
        )
        parameters = None
    elif parameters is None and written:
        findings.warnings.append(f"{path}: the parameters of {name} could not be read.")
    signatures = None
    if parameters is not None:
        signatures = (Signature(SignatureRole.CALL, parameters, documented=not headers),)
    notices = (page.deprecation for page in pages.values())
    deprecation = deprecation or next(filter(None, notices), None)
    supported = {chip for page in pages.values() for chip in page.supported}
    unsupported = {chip for page in pages.values() for chip in page.unsupported} - supported
    found = Definition(
        OpKind.C_API, name, path, signatures, deprecated=bool(deprecation), deprecation=deprecation
    )
    if supported or unsupported:
        return found.changed(
            targets=tuple(sorted(supported)), unsupported=tuple(sorted(unsupported))
        )
    return found


def _differ(first: Prototype, second: Prototype) -> bool:
    if first.parameters is None or second.parameters is None:
        return False
    return [p.type for p in first.parameters] != [p.type for p in second.parameters]
