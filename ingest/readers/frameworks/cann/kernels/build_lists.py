"""The chips that a repository builds a kernel for, beside those that it defines it for."""

import re
from collections import defaultdict

from catalog.frameworks.chips import current_name
from catalog.model.errors import BadInput
from ingest.readers.documents.text import decode_document
from ingest.readers.frameworks.cann.findings import Findings
from ingest.readers.frameworks.cann.kernel_settings import compute_units
from ingest.readers.frameworks.cann.layout import KernelFiles, op_folder
from ingest.readers.tree import Tree

_BUILD_LIST = re.compile(r"(?:^|/)ascendc_config\.json$")
_COMPUTE_UNITS = re.compile(r"\bCOMPUTE_UNITS((?:\s+\"?[a-z]\w*\"?)+)")


def add_built_chips(tree: Tree, layout: KernelFiles, findings: Findings) -> None:
    """Give each kernel the chips that only `ascendc_config.json` or its own build file names."""
    # Tables are what one build made, whatever the list would allow.
    paths = [] if layout.tables else filter(_BUILD_LIST.search, layout.name_lists)
    lists = tree.parsed(paths, _read_build_list)
    built: dict[str, set[str]] = defaultdict(set)
    is_whole = True
    for path, listed in lists.items():
        if isinstance(listed, str):
            is_whole = False
            findings.warnings.append(
                f"{path} was not read, so kernels may have more chips: {listed}"
            )
        else:
            for name, chips in listed.items():
                built[name] |= chips
    files = tree.parsed([] if layout.tables else layout.build_files, _read_build_file)
    for path, chips in files.items():
        for name in _built_by(op_folder(path), findings):
            built[name] |= chips
    for name, entry in findings.entries.items() if lists or any(files.values()) else ():
        found = entry.definition
        defined = {current_name(chip) for chip in found.targets or ()}
        more = tuple(sorted(chip for chip in built[name] if current_name(chip) not in defined))
        if more:
            found = found.changed(targets=tuple(sorted({*(found.targets or ()), *more})))
        found = found.changed(only_built=more, unsupported=found.unsupported if is_whole else ())
        findings.entries[name] = entry._replace(definition=found)


def _built_by(folder: str, findings: Findings) -> set[str]:
    """Of several kernels in a folder, the build takes the one that the folder is named for."""
    kernels = findings.folders.get(folder, set())
    named = folder.rpartition("/")[2].replace("_", "")
    return kernels if len(kernels) == 1 else {each for each in kernels if each.lower() == named}


def _read_build_file(data: bytes) -> set[str]:
    text = re.sub(r"#.*", "", data.decode(errors="replace"))
    return {chip for units in _COMPUTE_UNITS.findall(text) for chip in re.findall(r"\w+", units)}


def _read_build_list(data: bytes) -> dict[str, set[str]] | str:
    """Return the chips of each kernel, or why they cannot be read."""
    try:
        return compute_units(decode_document("ascendc_config.json", data))
    except BadInput as error:
        return str(error)
