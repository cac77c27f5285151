"""The append-only log and its read tables."""

import sqlalchemy as sa
from alembic import op

from catalog.store.db.triggers import install_triggers

revision = "0001"
down_revision = None

Position = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "events",
        _position_key("position"),
        sa.Column("format_version", sa.Integer, nullable=False),
        *_required_text("type", "project", "release"),
        sa.Column("op", sa.Text),
        *_required_text("data", "recorded_at", "actor"),
        sa.Column("reason", sa.Text),
        sa.Column("previous_hash", sa.Text),
        *_required_text("hash"),
    )
    op.create_table(
        "definitions", sa.Column("digest", _key_text(), primary_key=True), *_required_text("body")
    )
    install_triggers(op.get_bind())

    op.create_table(
        "acts", _position_key("position"), sa.Column("last_position", Position, nullable=False)
    )
    op.create_table(
        "op_states",
        _position_key("position"),
        sa.Column("snapshot", Position, nullable=False),
        *(sa.Column(name, _key_text(), nullable=False) for name in ("project", "path", "term")),
        sa.Column("digest", _key_text()),
        sa.Column("kind", sa.Text),
        sa.Column("public", sa.Boolean),
    )
    op.create_index("op_states_by_path", "op_states", ["path", "project"])
    op.create_index("op_states_by_term", "op_states", ["term"])
    op.create_index("op_states_by_digest", "op_states", ["digest"])
    op.create_table(
        "parameter_terms",
        sa.Column("term", _key_text(), primary_key=True),
        _position_key("snapshot"),
        *_required_text("positions"),
    )


def downgrade() -> None:
    raise RuntimeError("the log is never dropped by a migration")


def _position_key(name: str) -> sa.Column[int]:
    return sa.Column(name, Position, primary_key=True, autoincrement=False)


def _required_text(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _key_text() -> sa.Text:
    """Compared bytewise: faster, and the same on both databases."""
    return sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
