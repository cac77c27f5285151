"""The hash chain: rows of any content become events that follow each other, or a finding."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from catalog.model.errors import Tampered
from catalog.model.log.encoding import sha256
from catalog.model.log.events import FORMAT_VERSION, Checkpoint, Event
from catalog.model.log.payloads import refuse_newer


class Broken(Tampered):
    """The log cannot be trusted from `position` on."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(f"the log is broken at position {position}: {problem}")
        self.position = position
        self.problem = problem


def linked(rows: Iterable[Sequence[Any]], after: Checkpoint | None = None) -> Iterator[Event]:
    """`rows` is a log from its start or from `after` on, with fields in the order of `Event`."""
    start, previous = after or (0, None)
    for position, row in enumerate(rows, start + 1):
        try:
            event = msgspec.convert(tuple(row), Event)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise Broken(position, f"a field of the event has the wrong type ({error})") from None
        if event.position != position:
            raise Broken(position, f"the event is missing; {event.position} stands in its place")
        if not event.data.isascii() or sha256(event.canonical()) != event.hash:
            raise Broken(position, "the event does not match its hash")
        if event.previous_hash != previous:
            raise Broken(position, "it does not follow the event before it; one was rewritten")
        if not 1 <= event.format_version <= FORMAT_VERSION:
            refuse_newer(event.format_version, position)
            raise Broken(position, f"there is no format {event.format_version}")
        previous = event.hash
        yield event
