"""Reading one file from text, as `opcat ingest` does."""

import json
from types import SimpleNamespace

from catalog.model.releases.presence import look_up
from ingest.readers.formats import read_file
from ingest.readers.reader import Request


def read_all(content, format=None, **flags):
    """`content` is bytes, text, or a value to write as JSON."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=1)
    data = content.encode() if isinstance(content, str) else content
    return read_file("input", data, Request(**flags), format)


def read_one(content, release="1.0", **flags):
    (snapshot,) = read_all(content, release=release, **flags)
    return snapshot


def facts(snapshot):
    """All of a snapshot but its source."""
    return snapshot.project, snapshot.release, snapshot.entries, snapshot.coverage


def contents(snapshot):
    return SimpleNamespace(coverage=snapshot.coverage, entry=snapshot.entries.get)


def presence(snapshot, path):
    return look_up(contents(snapshot), path).presence.value


def signatures(snapshot, path):
    """`["CALL(x, y=1)"]`, or None where they are unknown."""
    known = snapshot.entries[path].definition.signatures
    return None if known is None else [f"{each.role}{each.text}" for each in known]
