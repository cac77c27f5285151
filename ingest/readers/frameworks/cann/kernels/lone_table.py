"""One ops-info table, given as a file."""

import re

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Entry
from catalog.model.releases.coverage import Coverage, Fact
from catalog.model.releases.snapshot import Snapshot
from ingest.readers.documents.json_document import looks_like_json, parse_json
from ingest.readers.documents.text import identify, source_of
from ingest.readers.frameworks.cann.findings import Findings
from ingest.readers.frameworks.cann.kernels.forms import kernel
from ingest.readers.frameworks.cann.kernels.ops_info import read_table
from ingest.readers.frameworks.cann.layout import chip_of_table
from ingest.readers.reader import Document, Reader, Request

READER_VERSION = 1
_ONLY_ITS_OWN = Coverage({}, frozenset({Fact.C_APIS, Fact.UNBUILT}))
"""A release has a table for each chip, and may have several."""


def _recognises(document: Document) -> bool:
    return looks_like_json(document) and bool(re.search(r'"(in|out)put0"\s*:', document.text))


def _read(document: Document, request: Request) -> list[Snapshot]:
    chip = chip_of_table(document.name)
    if chip is None:
        raise BadInput(
            f"{document.name} is an ops-info table, whose chip is only in the file's name. "
            "Name it aic-CHIP-ops-info.json, as CANN does."
        )
    parse_json(document)  # For its refusal, which names the line.
    table, findings = read_table(document.text.encode()), Findings()
    for name, cause in table.unread.items():
        give_up = findings.give_up_signature if name in table.forms else findings.give_up
        give_up(name, document.name, cause)
    if not table.forms:
        cause = table.failure or next(iter(table.unread.values()), "it lists none")
        raise BadInput(f"No kernel can be read from {document.name}: {cause}.")
    entries = {
        name: Entry(kernel(name, document.name, {chip: form}).changed(unsupported=()))
        for name, form in table.forms.items()
    }
    source = source_of(document, READER.name, READER_VERSION, tuple(findings.warnings))
    source = source.changed(build=chip)  # Two chips' tables may have the very same bytes.
    return [Snapshot(*identify(document, request, "cann"), source, entries, _ONLY_ITS_OWN)]


READER = Reader("ops-info", _recognises, _read)
