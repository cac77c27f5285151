"""A catalog as opcat 0.1 stored it, in either database."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from sqlalchemy import MetaData

from catalog.store.db import dialects, tables
from catalog.store.db.addresses import parse_address
from catalog.store.db.database import Database
from catalog.store.db.migrating import alembic_config

DUMP = Path(__file__).parents[1] / "fixtures" / "format-1" / "sqlite.sql"


def store_released_catalog(url):
    with (
        closing(sqlite3.connect(":memory:")) as stored,
        Database(parse_address(url)) as database,
        database.appending() as connection,
    ):
        stored.executescript(DUMP.read_text())
        config = alembic_config()
        config.attributes.update(connection=connection, version_table="alembic_version")
        command.upgrade(config, "0001")
        as_they_were = MetaData()
        as_they_were.reflect(connection, only=lambda name, _: name in tables.metadata.tables)
        for table in as_they_were.tables.values():
            dialects.insert_rows(connection, table, stored.execute(f"SELECT * FROM {table.name}"))
