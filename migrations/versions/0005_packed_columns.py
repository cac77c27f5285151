"""Digests, hashes, events' data and definitions are held as bytes. Every value reads as before."""

import sqlalchemy as sa
from alembic import op

from catalog.store.db.packing import Hash

revision = "0005"
down_revision = "0004"

# Rows are looked up by digest, so all need one form. Elsewhere, a text is left as it is.
_DIGESTS = ("definitions", "op_states")
_TEXTS = {"events": ("data", "previous_hash", "hash"), "definitions": ("body",)}


def upgrade() -> None:
    connection = op.get_bind()
    tables = sa.inspect(connection).get_table_names()
    if connection.dialect.name == "sqlite":
        _upgrade_sqlite(connection, [table for table in _DIGESTS if table in tables])
        return
    for table in {*_DIGESTS, *_TEXTS}.intersection(tables):
        forms = {column: f"convert_to({column}, 'UTF8')" for column in _TEXTS.get(table, ())}
        if table in _DIGESTS:
            forms["digest"] = (
                "CASE WHEN digest ~ '^[0-9a-f]{64}$' THEN decode(digest, 'hex') "
                "ELSE convert_to(digest, 'UTF8') END"
            )
        changes = (f"ALTER {column} TYPE bytea USING {form}" for column, form in forms.items())
        connection.exec_driver_sql(f"ALTER TABLE {table} {', '.join(changes)}")


def _upgrade_sqlite(connection: sa.Connection, tables: list[str]) -> None:
    driver = connection.connection.driver_connection
    assert driver
    driver.create_function("packed", 1, lambda digest: Hash.pack(digest) or digest)
    # The trigger would refuse, and the index is quicker made again than updated.
    in_the_way = connection.exec_driver_sql(
        "SELECT type, name, sql FROM sqlite_master "
        "WHERE name IN ('definitions_refuse_update', 'op_states_by_digest')"
    ).all()
    for kind, name, _ in in_the_way:
        connection.exec_driver_sql(f"DROP {kind} {name}")
    for table in tables:
        connection.exec_driver_sql(
            f"UPDATE {table} SET digest = packed(digest) WHERE typeof(digest) = 'text'"
        )
    for *_, statement in in_the_way:
        connection.exec_driver_sql(statement)


def downgrade() -> None:
    raise RuntimeError("an older opcat cannot read the events that follow this migration")
