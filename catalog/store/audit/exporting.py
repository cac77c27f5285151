"""The log as JSON Lines: a header, then events, and each definition before its first use."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime

from sqlalchemy import Connection, select

from catalog.model.errors import BadInput, Tampered
from catalog.model.log import validity
from catalog.model.log.encoding import canonical
from catalog.model.log.events import FORMAT_VERSION, Checkpoint, Event, timestamp
from catalog.store.audit.chain import Broken
from catalog.store.audit.walking import stored_acts
from catalog.store.db import dialects
from catalog.store.db.database import Database
from catalog.store.db.tables import events
from catalog.store.write.projection import Act

HEADER_START = '{"opcat_log":'

_NEWEST = select(events).order_by(events.c.position.desc()).limit(1)


def export_lines(database: Database, as_of: int | datetime | None = None) -> Iterator[str]:
    """Checked on the way, so that a backup which could not be restored is never a success."""
    with database.frozen() as connection, dialects.any_text(connection):
        last = None if as_of is None else _end_of_act(connection, as_of)
        newest = _NEWEST if last is None else _NEWEST.where(events.c.position <= last)
        head = connection.execute(newest).first()
        # Naming the head up front is what gives away a file cut between two acts.
        checkpoint = canonical(head and str(Checkpoint(head.position, head.hash)))
        yield f'{HEADER_START}{FORMAT_VERSION},"checkpoint":{checkpoint}}}\n'
        try:
            with closing(stored_acts(connection, last)) as acts:
                for act, introduced in acts:
                    yield from act_lines(act, introduced)
        except Broken as broken:
            raise Tampered(
                f"{broken}\nThe export is incomplete; --as-of {broken.position - 1} exports the "
                "transactions before that."
            ) from None


def act_lines(act: Act, unwritten: dict[str, str]) -> Iterator[str]:
    """The hashed bytes stand in each line as they are."""
    for event, state in zip(act.events, [None, *act.states], strict=True):
        if state and (body := unwritten.pop(state.digest, None)):
            yield f'{{"digest":"{state.digest}","definition":{body}}}\n'
        yield f'{{"hash":"{event.hash}","event":{event.canonical()}}}\n'


def _end_of_act(connection: Connection, as_of: int | datetime) -> int:
    """Rounds down by the log itself, since a damaged catalog's read tables may be of no use."""
    if isinstance(as_of, datetime):
        row = connection.execute(_NEWEST.where(events.c.recorded_at <= timestamp(as_of))).first()
        return int(row.position) if row else 0
    head = connection.execute(_NEWEST).first()
    if as_of > (newest := head.position if head else 0):
        raise BadInput(f"position {as_of} is not in the log, whose head is {newest}")
    row = connection.execute(
        _NEWEST.where(events.c.position <= as_of, events.c.op.is_(None))
    ).first()
    if row is None:
        return 0
    try:
        last = row.position + validity.opening(Event._make(row)).events
    except (ValueError, TypeError):
        return as_of  # The walk will name the fault.
    return int(last if last <= as_of else row.position - 1)
