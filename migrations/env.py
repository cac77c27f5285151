"""Runs on the connection that `catalog.store.db.migrating` holds; `opcat migrate` starts it."""

from alembic import context

from catalog.store.db.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
