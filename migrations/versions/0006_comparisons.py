"""Each release's own changes are kept, so that a new process need not work them out."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.create_table(
        "comparisons",
        sa.Column("key", key, primary_key=True),
        sa.Column("releases", sa.Text, nullable=False),
        sa.Column("public", sa.LargeBinary, nullable=False),
        sa.Column("internal", sa.LargeBinary),
    )


def downgrade() -> None:
    op.drop_table("comparisons")
