"""The files of a published log: compressed segments, and a signed checkpoint that lists them."""

import hashlib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from catalog.model.errors import BadInput, Tampered
from catalog.model.log.events import Checkpoint

CHECKPOINT_FILE = "checkpoint"
"""One line of JSON and then its signature. Being one file, the two are replaced at once."""
LONGEST_CHECKPOINT = 64 * 2**20
SITE_VERSION = 1

Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$", max_length=64)]


class Segment(Struct, frozen=True):
    """Whole acts, as the lines of an export."""

    last: Annotated[int, Meta(gt=0, lt=2**62)]
    hash: Digest
    """That of its last event."""
    sha256: Digest
    size: int

    @property
    def file(self) -> str:
        return f"log/{self.last:012}-{self.sha256[:16]}.jsonl.gz"

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.last, self.hash)

    def is_at(self, path: Path) -> bool:
        return path.is_file() and file_digest(path) == self.sha256


class _Versioned(Struct):
    opcat_site: int


class Listing(_Versioned):
    segments: Annotated[list[Segment], Meta(min_length=1)]

    @property
    def checkpoint(self) -> Checkpoint:
        return self.segments[-1].checkpoint


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def signed_line(listing: Listing) -> bytes:
    return msgspec.json.encode(listing) + b"\n"


def split_checkpoint(content: bytes) -> tuple[bytes, bytes]:
    """The line that is signed, and its signature."""
    line, end, signature = content.partition(b"\n")
    return line + end, signature


def read_listing(line: bytes) -> Listing:
    try:
        if msgspec.json.decode(line, type=_Versioned).opcat_site > SITE_VERSION:
            raise BadInput("the log was published by a newer opcat; upgrade opcat")
        return msgspec.json.decode(line, type=Listing)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise Tampered(f"its checkpoint is altered or truncated: {error}") from None
