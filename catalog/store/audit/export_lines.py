"""Reading the lines of an export back into events and definitions."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from operator import itemgetter
from typing import IO, Any

import msgspec
from sqlalchemy import Connection

from catalog.model.log.encoding import canonical, sha256
from catalog.model.log.events import Event
from catalog.model.log.payloads import is_path_change
from catalog.store.audit.chain import Broken
from catalog.store.read import queries
from catalog.store.write.appending import LONGEST_RECORD

_LONGEST_LINE = LONGEST_RECORD + 1000
_HASHED_FIELDS = Event._fields[:-1]
_hashed_fields = itemgetter(*_HASHED_FIELDS)
_DEFINITION_AS_WRITTEN = re.compile(r'\{"digest":"([0-9a-f]{64})","definition":(.*)\}\n')
_HashedFields = msgspec.defstruct(
    "_HashedFields",
    [(name, msgspec.Raw if name == "data" else str | int | None) for name in _HASHED_FIELDS],
    forbid_unknown_fields=True,
)
_EventLine = msgspec.defstruct(
    "_EventLine", [("hash", str), ("event", _HashedFields)], forbid_unknown_fields=True
)
_decode_event_line = msgspec.json.Decoder(_EventLine).decode
_DATA = _HASHED_FIELDS.index("data")


def bounded_lines(text: IO[str]) -> Iterator[str]:
    """Return the lines, cutting one that is too long where `ExportLines` refuses it."""
    return iter(partial(text.readline, _LONGEST_LINE + 1), "")


class ExportLines:
    def __init__(self, lines: Iterable[str], first_number: int) -> None:
        self._numbered = enumerate(lines, first_number)
        self.bodies: dict[str, str] = {}
        """The definitions that came with the act being read."""

    def rows(self) -> Iterator[list[Any]]:
        position = 1
        for number, line in self._numbered:
            if len(line) > _LONGEST_LINE:
                raise Broken(
                    position, f"line {number} is past the limit of {LONGEST_RECORD:,} bytes"
                )
            try:
                row = None if line.isspace() else self._read(line)
            except (ValueError, LookupError, TypeError, RecursionError):
                fault = "is no event or definition" if line.endswith("\n") else "is cut off"
                raise Broken(position, f"line {number} {fault}") from None
            if row:
                yield row
                position += 1

    def find_bodies(self, connection: Connection, digests: Collection[str]) -> dict[str, str]:
        earlier = [digest for digest in digests if digest not in self.bodies]
        return queries.bodies(connection, earlier) | self.bodies

    def _read(self, line: str) -> list[Any] | None:
        # Unless a tool has spelt the line anew, it holds the hashed bytes and needs no parsing.
        if row := _path_event_as_written(line):
            return row
        written = _DEFINITION_AS_WRITTEN.fullmatch(line)
        if written and sha256(written[2]) == written[1]:
            self._keep(written[1], written[2])
            return None
        match json.loads(line):
            case {"hash": digest, "event": event} as whole if len(whole) == 2:
                if len(event) != len(_HASHED_FIELDS):
                    raise ValueError
                event["data"] = canonical(event["data"])
                return [*_hashed_fields(event), digest]
            case {"digest": str(digest), "definition": body} as whole if len(whole) == 2:
                self._keep(digest, canonical(body))
                return None
        raise ValueError

    def _keep(self, digest: str, body: str) -> None:
        if digest in self.bodies:
            raise ValueError
        self.bodies[digest] = body


def _path_event_as_written(line: str) -> list[Any] | None:
    try:
        digest, event = msgspec.structs.astuple(_decode_event_line(line))
    except (ValueError, RecursionError):
        return None
    row = [*msgspec.structs.astuple(event), digest]
    row[_DATA] = bytes(row[_DATA]).decode()
    return row if is_path_change(row[_DATA]) else None
