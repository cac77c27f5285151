"""Turning the bytes of a file, however it was saved, into text; and pointing at a place in it."""

import codecs
import hashlib
from typing import NamedTuple

from catalog.model.errors import BadInput
from catalog.model.releases.snapshot import Source
from catalog.model.releases.versions import project_name, release_name
from catalog.model.text import printable
from ingest.readers.reader import Document, Request

MAX_DOCUMENT_BYTES = 256 * 2**20
MAX_NESTING = 64
"""Of JSON and YAML. Real files nest five deep."""

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Identity(NamedTuple):
    project: str
    release: str


def decode_document(name: str, data: bytes) -> Document:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BadInput(f"{name} is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB.")
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        cause = f"this is not {encoding.upper()} text ({error.reason}). Save it as UTF-8"
        raise refusal(name, line, cause) from None
    text = _unix_line_ends(text.lstrip("\ufeff"))
    if "\0" in text:
        raise refusal(name, line_at(text, text.index("\0")), "this is binary data, not text")
    return Document(name, text, hashlib.sha256(data).hexdigest())


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Every format is mostly ASCII, where UTF-16 leaves each second byte zero.
    even, odd = data[0:256:2], data[1:256:2]
    if odd.count(0) * 2 > len(odd) and 0 not in even:
        return "utf-16-le"
    if even.count(0) * 2 > len(even) and 0 not in odd:
        return "utf-16-be"
    return "utf-8"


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


def identify(document: Document, request: Request, default_project: str) -> Identity:
    """For a file that does not say which release it belongs to."""
    if not request.release:
        raise BadInput(f"{document.name} does not say which release it is. Add --release VERSION.")
    return Identity(project_name(request.project or default_project), release_name(request.release))


def source_of(
    document: Document,
    reader: str,
    version: int,
    warnings: tuple[str, ...] = (),
    build: str | None = None,
) -> Source:
    return Source(document.name, document.sha256, reader, version, build=build, warnings=warnings)
