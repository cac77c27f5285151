"""The formats that come as a single file, and telling them apart by content."""

from collections.abc import Mapping, Sequence

from catalog.model.errors import BadInput
from catalog.model.releases.snapshot import Snapshot
from catalog.model.releases.versions import project_name
from ingest.readers import diffs
from ingest.readers.documents.json_document import looks_like_json, parse_json
from ingest.readers.documents.text import (
    all_text,
    decode_any_bytes,
    decode_document,
    quoted,
    refusal,
)
from ingest.readers.frameworks import readers as python_frameworks
from ingest.readers.frameworks import registry
from ingest.readers.reader import Document, Reader, Request
from ingest.readers.snapshots import reading as snapshot_format

__all__ = ["READERS", "decode_document", "holds_diff", "is_patched", "read_document", "read_file"]

# The first to recognise a file reads it. A diff or a snapshot may quote any of those after it.
READERS: Mapping[str, Reader] = {
    reader.name: reader
    for reader in (
        diffs.READER,
        snapshot_format.READER,
        *registry.FILE_READERS,
        *python_frameworks.FILE_READERS,
    )
}


def read_file(name: str, data: bytes, request: Request, format: str | None) -> Sequence[Snapshot]:
    document = decode_any_bytes(name, data)
    is_diff = format == diffs.READER.name if format else diffs.READER.recognises(document)
    return read_document(document if is_diff else all_text(document), request, format)


def read_document(
    document: Document, request: Request, format: str | None = None
) -> Sequence[Snapshot]:
    """The snapshots that a file holds. A diff gives the old release, then the new."""
    if not document.text.strip():
        raise BadInput(f"{document.name} is empty.")
    if format is None:
        return _recognise(document, request).read(document, request)
    if format not in READERS:
        raise BadInput(f"There is no format {quoted(format)}. Use one of: {', '.join(READERS)}.")
    return READERS[format].read(document, request)


def holds_diff(name: str, data: bytes) -> bool:
    return diffs.READER.recognises(decode_any_bytes(name, data))


def is_patched(path: str) -> bool:
    """Whether a diff's reader needs this file of the build that the diff applies to."""
    return diffs.needs(path)


def _recognise(document: Document, request: Request) -> Reader:
    project = project_name(request.project) if request.project else None
    for reader in READERS.values():
        if reader.only_for in (None, project) and reader.recognises(document):
            return reader
    if looks_like_json(document) and not parse_json(document).value:
        raise BadInput(f"{document.name} lists nothing.")
    lines = enumerate(document.text.split("\n"), 1)
    number, line = next((number, line) for number, line in lines if line.strip())
    cause = (
        f"{quoted(line.strip())} begins none of the formats that opcat reads "
        f"({', '.join(READERS)}). If it is one of them, name it with --format to see what is wrong"
    )
    raise refusal(document.name, number, cause)
