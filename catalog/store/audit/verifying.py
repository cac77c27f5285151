"""Checking that a catalog is what was recorded."""

import gc
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, func, select

from catalog.model.log.events import Checkpoint
from catalog.model.text import counted
from catalog.runtime.workers import Workers, processors
from catalog.store.audit.chain import Broken
from catalog.store.audit.walking import stored_acts
from catalog.store.db import dialects, tables
from catalog.store.db.database import Database, is_intact
from catalog.store.db.triggers import unprotected_tables
from catalog.store.write.projection import Act, rows_of_act

FEWEST_EVENTS_TO_SHARE = 50_000
_CUT = "events were cut from the log, or rows were added by hand"
_MEND = "`opcat rebuild` mends this"


class Damage(NamedTuple):
    position: int | None
    problem: str


@dataclass
class Verification:
    findings: list[Damage] = field(default_factory=list)
    """The first bad position first."""
    sound_to: Checkpoint | None = None
    """The end of the last act up to which the log agrees with itself."""
    acts: int = 0
    definitions: int = 0

    @property
    def events(self) -> int:
        return self.sound_to.position if self.sound_to else 0


def verify(
    database: Database,
    checkpoints: Collection[Checkpoint] = (),
    reopen: Callable[[], Database] | None = None,
) -> Verification:
    """Only reads, and sees one moment, so ingests may go on.

    `reopen` opens the same database in another process, which then takes half of a long log.
    """
    report = Verification()
    with database.frozen() as connection, dialects.any_text(connection):
        damaged = [table for table in tables.LOG if not is_intact(connection, table)]
        for table in damaged:
            report.findings.append(Damage(1, f"the table {table.name} is missing or altered"))
        if not damaged:
            for name in unprotected_tables(connection):
                problem = f"the triggers that keep {name} append-only are off or altered; {_MEND}"
                report.findings.append(Damage(None, problem))
            if not is_intact(connection, tables.comparisons):
                report.findings.append(_altered(tables.comparisons))
            sound = reopen and _in_halves(connection, checkpoints, reopen)
            walked = sound or _walk(connection, checkpoints)
            report = replace(walked, findings=[*report.findings, *walked.findings])
    report.findings.sort(key=lambda each: (each.position is None, each.position))
    return report


def _in_halves(
    connection: Connection, checkpoints: Collection[Checkpoint], reopen: Callable[[], Database]
) -> Verification | None:
    """None unless all is sound: the second half trusts the first, so one walk names any fault."""
    middle = _middle(connection)
    if middle is None:
        return None
    with Workers(1) as workers:
        call = workers.submit(_second_half, reopen, checkpoints, middle)
        first = _walk(connection, checkpoints, last=middle.position)
        if first.findings or first.sound_to != middle or call.exception():
            return None
        second = call.result()
    return None if second.findings else replace(second, acts=first.acts + second.acts)


def _middle(connection: Connection) -> Checkpoint | None:
    """The end of the act nearest to the middle, if the log is long enough for a second process."""
    events = tables.events.c
    newest = connection.execute(select(func.max(events.position))).scalar() or 0
    if newest < FEWEST_EVENTS_TO_SHARE or processors() < 2:
        return None
    if not all(is_intact(connection, table) for table in tables.PROJECTIONS):
        return None
    ends = select(events.position, events.hash).join_from(
        tables.acts, tables.events, tables.acts.c.last_position == events.position
    )
    inner = [Checkpoint(*row) for row in connection.execute(ends) if row.position < newest]
    return min(inner, key=lambda each: abs(2 * each.position - newest), default=None)


def _second_half(
    reopen: Callable[[], Database], checkpoints: Collection[Checkpoint], middle: Checkpoint
) -> Verification:
    gc.enable()  # Or memory would follow the length of the log.
    with reopen() as database, database.frozen() as connection, dialects.any_text(connection):
        return _walk(connection, checkpoints, after=middle)


def _walk(
    connection: Connection,
    checkpoints: Collection[Checkpoint],
    *,
    after: Checkpoint | None = None,
    last: int | None = None,
) -> Verification:
    report = Verification()
    with ExitStack() as stack:
        stored: dict[Table, Iterator[Sequence[Any]]] = {}
        """The rows of each read table that has been right so far."""
        for table, order in tables.PROJECTIONS.items():
            if is_intact(connection, table):
                bounds = [order[0] > after.position] if after else []
                bounds += [order[0] <= last] if last else []
                rows = dialects.streamed(connection, select(table).where(*bounds).order_by(*order))
                stored[table] = stack.enter_context(rows)
            else:
                report.findings.append(_altered(table))
        try:
            for act, introduced in stack.enter_context(
                closing(stored_acts(connection, last, after))
            ):
                report.findings += _rewritten(act, checkpoints)
                report.findings += _compare(act, stored)
                report.sound_to = Checkpoint(act.events[-1].position, act.events[-1].hash)
                report.acts += 1
                report.definitions += len(introduced)
        except Broken as broken:
            report.findings.append(Damage(broken.position, broken.problem))
            return report
        report.findings += _leftover_rows(stored)
    if after:
        # Both halves met some definitions; the rows that they vouch for count each once.
        used = select(func.count(tables.op_states.c.digest.distinct()))
        report.definitions = connection.execute(used).scalar_one()
    if last is None:
        report.findings += _spare_definitions(connection, report.definitions)
        for checkpoint in checkpoints:
            if checkpoint.position > report.events:
                problem = f"the log was cut short: the checkpoint is at {checkpoint.position}"
                report.findings.append(Damage(report.events + 1, problem))
    return report


def _altered(table: Table) -> Damage:
    return Damage(None, f"the read table {table.name} is missing or altered; {_MEND}")


def _rewritten(act: Act, checkpoints: Collection[Checkpoint]) -> Iterator[Damage]:
    for position, expected in checkpoints:
        index = position - act.events[0].position
        if 0 <= index < len(act.events) and act.events[index].hash != expected:
            yield Damage(
                position,
                "the event's hash is not the checkpoint's: the log was rewritten here or earlier, "
                "or the checkpoint is of another catalog",
            )


def _compare(act: Act, stored: dict[Table, Iterator[Sequence[Any]]]) -> Iterator[Damage]:
    """A table that differs leaves `stored`, so that it is reported once."""
    for table, expected in rows_of_act(act).items():
        if table not in stored:
            continue
        found = list(map(tuple, islice(stored[table], len(expected))))
        if found != expected:
            differing = next(pair for pair in zip_longest(expected, found) if pair[0] != pair[1])
            position = min(filter(None, (_position(table, row) for row in differing)))
            yield Damage(position, f"the read table {table.name} differs from the log; {_MEND}")
            del stored[table]


def _leftover_rows(stored: dict[Table, Iterator[Sequence[Any]]]) -> Iterator[Damage]:
    for table, rows in stored.items():
        if row := next(rows, None):
            problem = f"the read table {table.name} has rows that the log does not give: {_CUT}"
            yield Damage(_position(table, row), problem)


def _spare_definitions(connection: Connection, used: int) -> Iterator[Damage]:
    held = connection.execute(select(func.count()).select_from(tables.definitions)).scalar_one()
    if spare := held - used:
        yield Damage(None, f"no event refers to {counted(spare, 'stored definition')}: {_CUT}")


def _position(table: Table, row: Sequence[Any] | None) -> int | None:
    """The event that a row of a read table claims to come from."""
    value = row and row[table.columns.keys().index(tables.PROJECTIONS[table][0].name)]
    return value if isinstance(value, int) and value > 0 else None
