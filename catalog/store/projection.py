"""From events to the rows of the read tables. Ingest, import, rebuild and verify all use this."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table

from catalog.model.definition import Definition
from catalog.model.events import Event, reference
from catalog.model.paths import folded, is_module_key, short_name
from catalog.store import tables
from catalog.store.dialects import insert_rows

_LONGEST_TERM = 200


class OpRow(NamedTuple):
    position: int
    snapshot: int
    project: str
    path: str
    term: str
    digest: str | None
    kind: str | None
    public: bool | None


def term(name: str) -> str:
    """A name as search and lookup find it."""
    return folded(name)[:_LONGEST_TERM].encode(errors="replace").decode().replace("\0", "")


def rows_of_act(
    act: Sequence[Event], definitions: Mapping[str, Definition]
) -> dict[Table, Sequence[Sequence[Any]]]:
    """`definitions` holds, by digest, each definition that the act's events lead to."""
    opening, *op_events = act
    op_rows = []
    users: dict[str, list[int]] = defaultdict(list)
    terms_of: dict[str, set[str]] = {}
    for event in op_events:
        path = event.op or ""
        name = "" if is_module_key(path) else term(short_name(path))
        after = reference(json.loads(event.data)["after"])
        state: tuple[Any, ...] = (None, None, None)
        if after:
            definition = definitions[after.digest]
            state = (after.digest, definition.kind.value, after.public)
            if after.digest not in terms_of:
                terms_of[after.digest] = _parameter_terms(definition)
            for parameter in terms_of[after.digest]:
                users[parameter].append(event.position)
        op_rows.append((event.position, opening.position, event.project, path, name, *state))
    return {
        tables.acts: [(opening.position, act[-1].position)],
        tables.op_states: op_rows,
        tables.parameter_terms: [
            (name, opening.position, json.dumps(users[name], separators=(",", ":")))
            for name in sorted(users)
        ],
    }


def project_act(
    connection: Connection, act: Sequence[Event], definitions: Mapping[str, Definition]
) -> None:
    for table, rows in rows_of_act(act, definitions).items():
        if rows:
            insert_rows(connection, table, rows)


def _parameter_terms(definition: Definition) -> set[str]:
    signatures = definition.signatures or ()
    return {term(parameter.name) for each in signatures for parameter in each.parameters}
