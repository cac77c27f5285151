"""The files in which PyTorch and torch-npu declare their operators."""

import re

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Claim, Entry
from catalog.model.ops.paths import schema_path
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.snapshot import Snapshot
from ingest.readers.documents.text import decode_document, identify, refusal, source_of
from ingest.readers.documents.yaml_document import Node, parse_yaml
from ingest.readers.frameworks.pytorch.measured import ATEN, undeclared_operators
from ingest.readers.frameworks.torch_npu import sections as torch_npu
from ingest.readers.reader import Document, PackageFiles, Reader, Reading, Request
from ingest.readers.schemas.reading import Section, read_sections

READER_VERSION = 3
NAMESPACES = (schema_path(ATEN), schema_path(torch_npu.NAMESPACE))

_TORCH_FILE = "torchgen/packaged/ATen/native/native_functions.yaml"
_TORCH_HEADING = "# See README.md in this directory"
_FEWEST_TORCH_ENTRIES = 2_300

_RECOGNISED = re.compile(
    r"""(?:^|[{,])[ \t]*+(?:-[ \t]++)?["']?func["']?[ \t]*+:|^["']?(?:custom|supported)["']?:""",
    re.MULTILINE,
)


def is_schema_file(path: str) -> bool:
    return path in (_TORCH_FILE, torch_npu.FILE)


def read_schemas(files: PackageFiles) -> Reading | None:
    """A file that cannot be read is a warning, and leaves its namespaces uncovered."""
    paths = [path for path in (torch_npu.FILE, _TORCH_FILE) if path in files]
    if not paths:
        return None
    entries: dict[str, Entry] = {}
    rules: dict[str, bool] = {}
    warnings: list[str] = []
    unparsed: list[str] = []
    for path in paths:
        try:
            document = decode_document(path, files[path])
            reading = _read_tree(document, parse_yaml(document), file=path)
        except BadInput as error:
            warnings.append(f"{error} Its operators are unknown.")
            unparsed.append(path)
        else:
            entries |= reading.entries
            rules |= reading.coverage.rules
            warnings += reading.warnings
    return Reading(entries, Coverage(rules), tuple(warnings), unparsed=tuple(unparsed))


def _read(document: Document, request: Request) -> list[Snapshot]:
    root = parse_yaml(document)
    reading = _read_tree(document, root, file=None)
    project = "torch" if isinstance(root.value, list) else "torch-npu"
    source = source_of(document, READER.name, READER_VERSION, reading.warnings)
    identity = identify(document, request, project)
    return [Snapshot(*identity, source, reading.entries, reading.coverage)]


def _read_tree(document: Document, root: Node, file: str | None) -> Reading:
    reading = None
    if isinstance(root.value, dict):
        reading = torch_npu.read_members(document.name, root.value, file)
    elif isinstance(root.value, list):
        reading = _read_list(document, root.value, file)
    if not (reading and reading.entries):
        raise refusal(document.name, root.line, "there are no operator schemas in this file")
    return reading


def _read_list(document: Document, items: list[Node], file: str | None) -> Reading:
    # YAML has no closing bracket, but PyTorch's own file is known to be long.
    is_long = len(items) >= _FEWEST_TORCH_ENTRIES
    whole = is_long or not document.text.lstrip().startswith(_TORCH_HEADING)
    section = Section(items if whole else items[:-1], ATEN, Claim.DEFINED, whole)
    reading = read_sections(document.name, [section], file)
    if not is_long:
        return reading
    unsure = dict.fromkeys(undeclared_operators(reading.entries), False)
    return reading._replace(coverage=Coverage({**reading.coverage.rules, **unsure}))


READER = Reader("schemas", lambda document: bool(_RECOGNISED.search(document.text)), _read)
