"""Comparisons that a writer has kept in the database, under the rules of this very program."""

import hashlib
import zlib
from functools import cache
from pathlib import Path

import msgspec
from sqlalchemy import Connection

from catalog.model.log.encoding import canonical, sha256
from catalog.model.log.inventory import Release
from catalog.query.loading.caches import Comparison, fingerprint
from catalog.store.read import comparisons
from catalog.store.read.comparisons import Name

_LAYERS = ("frameworks", "model", "store", "query")
"""All the code that a comparison can run: import-linter keeps it from the layers above."""


@cache
def rules() -> str:
    """Return a digest of that code, so that any change to it sets aside what was kept."""
    package = Path(__file__).parents[2]
    files = (file for layer in _LAYERS for file in (package / layer).rglob("*.py"))
    digest = hashlib.sha256()
    for file in sorted(files, key=Path.as_posix):
        digest.update(file.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def name_of(old: Release, new: Release) -> Name:
    releases = canonical([fingerprint(old), fingerprint(new)])
    return Name(sha256(rules() + releases), releases)


def kept(
    connection: Connection, old: Release, new: Release, *, internal: bool
) -> Comparison | None:
    body = comparisons.body(connection, name_of(old, new), internal=internal)
    return decoded(body) if body else None


def encoded(comparison: Comparison) -> bytes:
    try:
        return zlib.compress(msgspec.json.encode(comparison), 3)
    except UnicodeEncodeError:  # A source may hold a lone surrogate.
        return b""


def decoded(body: bytes) -> Comparison | None:
    """None for damaged bytes: the changes can always be worked out again."""
    try:
        return msgspec.json.decode(zlib.decompress(body), type=Comparison)
    except (zlib.error, msgspec.MsgspecError, TypeError):
        return None
