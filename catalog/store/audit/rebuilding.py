"""Making the read tables again from the log alone."""

from contextlib import closing

from sqlalchemy import Connection, Table

from catalog.model.errors import Tampered
from catalog.store.audit.chain import Broken
from catalog.store.audit.walking import stored_acts
from catalog.store.db import dialects, tables
from catalog.store.db.database import Database, is_intact
from catalog.store.db.triggers import install_triggers
from catalog.store.write.projection import project_act


def rebuild(database: Database) -> int:
    """One transaction, so readers see the old rows until they see all the new. Counts events."""
    position = 0
    try:
        with database.appending() as connection, dialects.any_text(connection):
            for table in (*tables.PROJECTIONS, tables.comparisons):
                _empty(connection, table)
            with closing(stored_acts(connection)) as acts:
                for act, _ in acts:
                    project_act(connection, act)
                    position = act.events[-1].position
            install_triggers(connection)
    except Broken as broken:
        raise Tampered(f"{broken}\nNothing was rebuilt. Restore the log from an export.") from None
    return position


def _empty(connection: Connection, table: Table) -> None:
    if is_intact(connection, table):
        # TRUNCATE or DROP would make PostgreSQL's readers wait.
        connection.execute(table.delete())
        for index in table.indexes:
            index.create(connection, checkfirst=True)
    else:
        table.drop(connection, checkfirst=True)
        table.create(connection)
