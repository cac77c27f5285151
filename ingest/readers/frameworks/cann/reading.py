"""All that a tree shows of kernels and aclnn functions, and how much it would have shown."""

from catalog.model.ops.definition import OpKind
from catalog.model.releases.coverage import Coverage, Fact
from ingest.readers.frameworks.cann.aclnn.finding import find_functions
from ingest.readers.frameworks.cann.findings import Findings
from ingest.readers.frameworks.cann.kernels.build_lists import add_built_chips
from ingest.readers.frameworks.cann.kernels.finding import find_kernels
from ingest.readers.frameworks.cann.layout import KernelFiles
from ingest.readers.frameworks.cann.mentions import read_graph_header, read_name_list
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree


def read_kernels(tree: Tree, layout: KernelFiles, before: Reading) -> Reading:
    findings = Findings()
    find_kernels(tree, layout, findings)
    add_built_chips(tree, layout, findings)
    kernels = {*findings.entries, *findings.unsure}
    find_functions(tree, layout, findings)
    findings.unsure.update(
        *tree.parsed(layout.graph_headers, read_graph_header).values(),
        *tree.parsed(layout.name_lists, read_name_list).values(),
    )
    kinds = {entry.definition.kind for entry in findings.entries.values()}
    from_sources = bool(kernels) and not layout.tables
    if from_sources:
        # The build may generate a function for any kernel, and leaves no trace in the sources.
        findings.unsure |= {f"aclnn{name}" for name in kernels}
    sought = {
        Fact.KERNELS: bool(kernels) and findings.whole,
        Fact.C_APIS: OpKind.C_API in kinds,
        Fact.UNBUILT: from_sources or bool(layout.pages),
    }
    rules = dict.fromkeys(sorted(findings.unsure - findings.entries.keys()), False)
    if findings.entries and "" not in before.coverage.rules:
        rules[""] = findings.whole
    unsought = frozenset(fact for fact in sought if not sought[fact])
    warnings, unparsed = tuple(findings.warnings), tuple(findings.unparsed)
    return Reading(findings.entries, Coverage(rules, unsought), warnings, unparsed=unparsed)
