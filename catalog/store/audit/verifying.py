"""Checking that a catalog is what was recorded."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, func, select

from catalog.model.log.events import Checkpoint
from catalog.model.text import counted
from catalog.store.audit.chain import Broken
from catalog.store.audit.walking import stored_acts
from catalog.store.db import dialects, tables
from catalog.store.db.database import Database, is_intact
from catalog.store.db.triggers import unprotected_tables
from catalog.store.write.projection import Act, rows_of_act

_MEND = "`opcat rebuild` mends this"


class Damage(NamedTuple):
    position: int | None
    problem: str


@dataclass
class Report:
    findings: list[Damage] = field(default_factory=list)
    """The first bad position first."""
    sound_to: Checkpoint | None = None
    """The end of the last act up to which the log agrees with itself."""
    acts: int = 0
    definitions: int = 0

    @property
    def events(self) -> int:
        return self.sound_to.position if self.sound_to else 0


def verify(database: Database, checkpoints: Collection[Checkpoint] = ()) -> Report:
    """Only reads, and sees one moment, so ingests may go on."""
    report = Report()
    with database.frozen() as connection, dialects.any_text(connection):
        damaged = [table for table in tables.LOG if not is_intact(connection, table)]
        for table in damaged:
            report.findings.append(Damage(1, f"the table {table.name} is missing or altered"))
        if not damaged:
            for name in unprotected_tables(connection):
                problem = f"the triggers that keep {name} append-only are off or altered; {_MEND}"
                report.findings.append(Damage(None, problem))
            _walk(connection, checkpoints, report)
    report.findings.sort(key=lambda each: (each.position is None, each.position))
    return report


def _walk(connection: Connection, checkpoints: Collection[Checkpoint], report: Report) -> None:
    with ExitStack() as stack:
        stored: dict[Table, Iterator[Sequence[Any]]] = {}
        """The rows of each read table that has been right so far."""
        for table, order in tables.PROJECTIONS.items():
            if is_intact(connection, table):
                rows = dialects.streamed(connection, select(table).order_by(*order))
                stored[table] = stack.enter_context(rows)
            else:
                problem = f"the read table {table.name} is missing or altered; {_MEND}"
                report.findings.append(Damage(None, problem))
        try:
            for act, introduced in stack.enter_context(closing(stored_acts(connection))):
                report.findings += _rewritten(act, checkpoints)
                report.findings += _compare(act, stored)
                report.sound_to = Checkpoint(act.events[-1].position, act.events[-1].hash)
                report.acts += 1
                report.definitions += len(introduced)
        except Broken as broken:
            report.findings.append(Damage(broken.position, broken.problem))
            return
        for checkpoint in checkpoints:
            if checkpoint.position > report.events:
                problem = f"the log was cut short: the checkpoint is at {checkpoint.position}"
                report.findings.append(Damage(report.events + 1, problem))
        report.findings += _leftovers(connection, stored, report)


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


def _leftovers(
    connection: Connection, stored: dict[Table, Iterator[Sequence[Any]]], report: Report
) -> Iterator[Damage]:
    cut = "events were cut from the log, or rows were added by hand"
    for table, rows in stored.items():
        if row := next(rows, None):
            problem = f"the read table {table.name} has rows that the log does not give: {cut}"
            yield Damage(_position(table, row), problem)
    held = connection.execute(select(func.count()).select_from(tables.definitions)).scalar_one()
    if spare := held - report.definitions:
        yield Damage(None, f"no event refers to {counted(spare, 'stored definition')}: {cut}")


def _position(table: Table, row: Sequence[Any] | None) -> int | None:
    """The event that a row of a read table claims to come from."""
    value = row and row[table.columns.keys().index(tables.PROJECTIONS[table][0].name)]
    return value if isinstance(value, int) and value > 0 else None
