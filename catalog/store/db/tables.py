"""The tables. `events` and `definitions` are the log; most others are projections of it."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    event,
    text,
)

from catalog.store.db.packing import DefinitionBody, EventData, Hash

REVISION = "0006"
"""The newest migration, known here so that Alembic is loaded only when one is due."""

metadata = MetaData()

# SQLite keeps rows in key order only for a key declared as INTEGER.
Position = BigInteger().with_variant(Integer, "sqlite")
# Compared bytewise: faster, and the same on both databases.
Key = Text().with_variant(Text(collation="C"), "postgresql")

events = Table(
    "events",
    metadata,
    Column("position", Position, primary_key=True, autoincrement=False),
    Column("format_version", Integer, nullable=False),
    Column("type", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("release", Text, nullable=False),
    Column("op", Text),
    # Not jsonb: the hash is over this exact text.
    Column("data", EventData, nullable=False),
    Column("recorded_at", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("reason", Text),
    Column("previous_hash", Hash),
    Column("hash", Hash, nullable=False),
)

definitions = Table(
    "definitions",
    metadata,
    Column("digest", Hash, primary_key=True),
    Column("body", DefinitionBody, nullable=False),
)

# One row for each run of events that was appended whole.
acts = Table(
    "acts",
    metadata,
    Column("position", Position, primary_key=True, autoincrement=False),
    Column("last_position", Position, nullable=False),
)

# One row for each event about a path. A null digest means that the snapshot lacks the path.
op_states = Table(
    "op_states",
    metadata,
    Column("position", Position, primary_key=True, autoincrement=False),
    Column("snapshot", Position, nullable=False),
    Column("project", Key, nullable=False),
    Column("path", Key, nullable=False),
    Column("term", Key, nullable=False),
    Column("digest", Hash),
    Column("kind", Text),
    Column("public", Boolean),
    Column("members_at", Key),
    Index("op_states_by_path", "path", "project"),
    Index("op_states_by_term", "term"),
    Index("op_states_by_digest", "digest"),
)


def _partial_index(name: str, column: Column[str], condition: str) -> None:
    """Declared as `postgresql_where`, it would load that dialect for every command on SQLite."""

    @event.listens_for(Index(name, column), "before_create")
    def restrict(index: Index, connection: Connection, **_: object) -> None:
        index.dialect_options[connection.dialect.name]["where"] = text(condition)


_partial_index("op_states_of_tombstones", op_states.c.term, "kind = 'TOMBSTONE'")
_partial_index("op_states_by_members_at", op_states.c.members_at, "members_at IS NOT NULL")


# For search: which of a snapshot's op_states have a parameter of this name, as a JSON list.
parameter_terms = Table(
    "parameter_terms",
    metadata,
    Column("term", Key, primary_key=True),
    Column("snapshot", Position, primary_key=True, autoincrement=False),
    Column("positions", Text, nullable=False),
)

# Which op_states may call a path, one layer down the stack.
calls = Table(
    "calls",
    metadata,
    Column("callee", Key, primary_key=True),
    Column("position", Position, primary_key=True, autoincrement=False),
)

# No part of the log: where this copy of it is pulled from. The last row counts, since a writer
# may only insert, and its `url` is null once the catalog is detached.
pulled_from = Table(
    "pulled_from",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("url", Text),
)

# No part of the log either: the changes between two releases, as one version of the rules found
# them. `internal` is null where `public` has all of them. Any row can be lost without harm.
comparisons = Table(
    "comparisons",
    metadata,
    Column("key", Key, primary_key=True),
    Column("releases", Text, nullable=False),
    Column("public", LargeBinary, nullable=False),
    Column("internal", LargeBinary),
)

LOG = (events, definitions)
PROJECTIONS = {
    acts: [acts.c.position],
    op_states: [op_states.c.position],
    parameter_terms: [parameter_terms.c.snapshot, parameter_terms.c.term],
    calls: [calls.c.position, calls.c.callee],
}
"""The read tables, each with the order in which the log gives its rows."""
