"""Another path of a class names the path below which its members are stored."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    inspector = sa.inspect(op.get_bind())
    if not inspector.has_table("op_states"):
        return  # `opcat rebuild` makes it again.
    # No event of formats 1 and 2 has it, so the column starts empty.
    key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.add_column("op_states", sa.Column("members_at", key))
    only = sa.text("members_at IS NOT NULL")
    op.create_index(
        "op_states_by_members_at",
        "op_states",
        ["members_at"],
        sqlite_where=only,
        postgresql_where=only,
    )


def downgrade() -> None:
    raise RuntimeError("an older opcat cannot read the events that follow this migration")
