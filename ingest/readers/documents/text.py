"""Turning the bytes of a file, however it was saved, into text; and pointing at a place in it."""

import hashlib
import re

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from catalog.model.releases.snapshot import Source
from catalog.model.releases.versions import project_name, release_name
from catalog.model.text import printable
from ingest.readers.reader import Document, Request

MAX_NESTING = 64
"""Of JSON and YAML. Real files nest five deep."""

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


def decode_document(name: str, data: bytes) -> Document:
    return all_text(decode_any_bytes(name, data))


def decode_any_bytes(name: str, data: bytes) -> Document:
    """Bytes that are no text are kept as escapes: a diff may quote files in any encoding."""
    try:
        text = _unix_line_ends(decoded(data, "surrogateescape").lstrip("\ufeff"))
    except UnicodeDecodeError as error:
        line = decoded(data[: error.start], "replace").count("\n") + 1
        cause = f"this is not {error.encoding.upper()} text ({error.reason}). Save it as UTF-8"
        raise refusal(name, line, cause) from None
    if "\0" in text:
        raise refusal(name, line_at(text, text.index("\0")), "this is binary data, not text")
    return Document(name, text, hashlib.sha256(data).hexdigest())


def all_text(document: Document) -> Document:
    """Refuses one that has escaped bytes."""
    if not document.text.isascii() and (byte := _ESCAPED_BYTE.search(document.text)):
        line = line_at(document.text, byte.start())
        raise refusal(document.name, line, "this is not UTF-8 text. Save it as UTF-8")
    return document


def _unix_line_ends(text: str) -> str:
    if "\n" not in text:
        return text.replace("\r", "\n")
    # A diff of CRLF files that was itself saved with CRLF has two carriage returns.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").removesuffix("\r")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def refusal(name: str, line: int, cause: str, column: int | None = None) -> BadInput:
    place = f"line {line}" if column is None else f"line {line}, column {column}"
    return BadInput(printable(f"{name}, {place}: {cause}."))


def quoted(value: str) -> str:
    """Text from a source, short enough for a message."""
    return repr(value if len(value) <= 80 else value[:77] + "...")


def identify(document: Document, request: Request, default_project: str) -> tuple[str, str]:
    """The project and the release, for a file that does not say which it belongs to."""
    if not request.release:
        raise BadInput(f"{document.name} does not say which release it is. Add --release VERSION.")
    return project_name(request.project or default_project), release_name(request.release)


def source_of(
    document: Document,
    reader: str,
    version: int,
    warnings: tuple[str, ...] = (),
    build: str | None = None,
) -> Source:
    return Source(document.name, document.sha256, reader, version, build=build, warnings=warnings)
