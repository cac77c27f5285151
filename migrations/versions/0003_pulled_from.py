"""A catalog remembers that it was pulled."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "pulled_from",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("url", sa.Text),
    )


def downgrade() -> None:
    op.drop_table("pulled_from")
