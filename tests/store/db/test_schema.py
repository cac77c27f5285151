import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from catalog.model.errors import DatabaseUnusable
from catalog.store.audit.rebuilding import rebuild
from catalog.store.audit.verifying import verify
from catalog.store.db import tables
from catalog.store.db.migrating import alembic_config
from tests.store.audit.tampering import execute
from tests.store.story import begin_story


def test_the_migrations_give_the_declared_tables(database):
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "opcat_version"})
        assert compare_metadata(context, tables.metadata) == []


def test_the_known_revision_is_the_newest_migration():
    assert ScriptDirectory.from_config(alembic_config()).get_heads() == [tables.REVISION]


def test_migrate_sets_up_an_empty_database_and_can_run_again(opcat):
    assert opcat("migrate").stdout == opcat("migrate").stdout
    assert "up to date" in opcat("migrate").stdout


def test_the_database_refuses_to_change_the_log(database):
    begin_story(database)
    before = verify(database)
    attempts = ["UPDATE events SET actor = 'x'", "UPDATE definitions SET body = '{}'"]
    for table in ("events", "definitions"):
        attempts.append(f"DELETE FROM {table}")
        if database.engine.name == "sqlite":
            attempts.append(f"INSERT OR REPLACE INTO {table} SELECT * FROM {table}")
        else:
            attempts.append(f"TRUNCATE {table}")
            attempts.append(f"SET LOCAL session_replication_role = replica; DELETE FROM {table}")
    for attempt in attempts:
        with pytest.raises(DatabaseUnusable, match="append-only"):
            execute(database, attempt)
    assert verify(database) == before


def test_a_rebuilt_table_has_the_indexes_that_the_migrations_gave_it(database):
    def indexes():
        listing = {
            "sqlite": "SELECT sql FROM sqlite_master WHERE name GLOB 'op_states_*'",
            "postgresql": "SELECT indexdef FROM pg_indexes WHERE tablename = 'op_states'",
        }
        with database.reading() as connection:
            return set(connection.exec_driver_sql(listing[database.engine.name]).scalars())

    migrated = indexes()
    execute(database, "DROP TABLE op_states")
    rebuild(database)
    assert indexes() == migrated
    assert any("TOMBSTONE" in each for each in migrated)
