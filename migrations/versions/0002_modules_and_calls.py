"""Modules are found by their names, ops by what they call, and tombstones without a scan."""

import sqlalchemy as sa
from alembic import op

from catalog.store.read.rows import path_term

revision = "0002"
down_revision = "0001"

Position = sa.BigInteger().with_variant(sa.Integer, "sqlite")
Key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    # No event of format 1 names a call, so the table starts empty.
    op.create_table(
        "calls",
        sa.Column("callee", Key, primary_key=True),
        sa.Column("position", Position, primary_key=True, autoincrement=False),
    )
    connection = op.get_bind()
    if not sa.inspect(connection).has_table("op_states"):
        return  # `opcat rebuild` makes it again.
    only = sa.text("kind = 'TOMBSTONE'")
    op.create_index(
        "op_states_of_tombstones", "op_states", ["term"], sqlite_where=only, postgresql_where=only
    )
    unnamed = connection.execute(sa.text("SELECT DISTINCT path FROM op_states WHERE term = ''"))
    if terms := [{"path": path, "term": path_term(path)} for path in unnamed.scalars()]:
        connection.execute(sa.text("UPDATE op_states SET term = :term WHERE path = :path"), terms)


def downgrade() -> None:
    raise RuntimeError("an older opcat cannot read the events that follow this migration")
