"""The tables. `events` and `definitions` are the log; the others are projections of it."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, MetaData, Table, Text

REVISION = "0001"
"""The newest migration, known here so that Alembic is loaded only when one is due."""

metadata = MetaData()

# SQLite keeps rows in key order only for a key declared as INTEGER.
Position = BigInteger().with_variant(Integer, "sqlite")

events = Table(
    "events",
    metadata,
    Column("position", Position, primary_key=True, autoincrement=False),
    Column("format_version", Integer, nullable=False),
    Column("type", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("release", Text, nullable=False),
    Column("op", Text),
    # Text, not jsonb: the hash is over these exact bytes.
    Column("data", Text, nullable=False),
    Column("recorded_at", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("reason", Text),
    Column("previous_hash", Text),
    Column("hash", Text, nullable=False),
)

definitions = Table(
    "definitions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("body", Text, nullable=False),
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
    Column("project", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("term", Text, nullable=False),
    Column("digest", Text),
    Column("kind", Text),
    Column("public", Boolean),
    Index("op_states_by_path", "path", "project"),
    Index("op_states_by_term", "term"),
    Index("op_states_by_digest", "digest"),
)

# For search: which of a snapshot's op_states have a parameter of this name, as a JSON list.
parameter_terms = Table(
    "parameter_terms",
    metadata,
    Column("term", Text, primary_key=True),
    Column("snapshot", Position, primary_key=True, autoincrement=False),
    Column("positions", Text, nullable=False),
)

PROJECTIONS = (acts, op_states, parameter_terms)
