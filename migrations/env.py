"""Runs on the connection that `catalog.store.db.migrating` holds; `opcat migrate` starts it."""

from alembic import context

from catalog.store.db.tables import metadata

given = context.config.attributes
context.configure(
    connection=given["connection"], version_table=given["version_table"], target_metadata=metadata
)
context.run_migrations()
