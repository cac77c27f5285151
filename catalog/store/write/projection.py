"""From events to the rows of the read tables. Ingest, import, rebuild and verify all use this."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table

from catalog.model.log.encoding import canonical
from catalog.model.log.events import Event
from catalog.model.log.payloads import StoredEntry
from catalog.model.ops.definition import Definition, OpKind
from catalog.store.db import tables
from catalog.store.db.dialects import insert_rows
from catalog.store.read.rows import path_term, term


class IndexedFacts(NamedTuple):
    """All that the read tables take from a definition."""

    kind: OpKind
    parameter_terms: frozenset[str]
    callees: tuple[str, ...]


class Act(NamedTuple):
    """A run of events that is appended whole, with what they lead to."""

    events: Sequence[Event]
    states: Sequence[StoredEntry | None]
    """The state after each event but the first."""
    indexed: Mapping[str, IndexedFacts]
    """By digest."""


def indexed_facts(definition: Definition) -> IndexedFacts:
    names = [
        parameter.name for each in definition.signatures or () for parameter in each.parameters
    ]
    return IndexedFacts(definition.kind, frozenset(map(term, names)), definition.calls or ())


def rows_of_act(act: Act) -> dict[Table, Sequence[tuple[Any, ...]]]:
    opening, *op_events = act.events
    op_rows = []
    call_rows: list[tuple[str, int]] = []
    users: dict[str, list[int]] = defaultdict(list)
    for event, after in zip(op_events, act.states, strict=True):
        path = event.op or ""
        name = path_term(path)
        state: tuple[Any, ...] = (None, None, None, None)
        if after:
            kind, parameters, callees = act.indexed[after.digest]
            state = (after.digest, str(kind), after.public, after.members_at)
            for parameter in parameters:
                users[parameter].append(event.position)
            for callee in callees:
                call_rows.append((callee, event.position))
        op_rows.append((event.position, opening.position, event.project, path, name, *state))
    return {
        tables.acts: [(opening.position, act.events[-1].position)],
        tables.op_states: op_rows,
        tables.parameter_terms: [
            (name, opening.position, canonical(users[name])) for name in sorted(users)
        ],
        tables.calls: call_rows,
    }


def project_act(connection: Connection, act: Act) -> None:
    for table, rows in rows_of_act(act).items():
        if rows:
            insert_rows(connection, table, rows)
