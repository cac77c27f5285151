"""The triggers with which the database itself keeps the log append-only."""

from sqlalchemy import Connection, text

from catalog.store.db.dialects import is_sqlite

# SQLite's INSERT OR REPLACE deletes without firing a delete trigger.
_OVERWRITES = {
    "events": "NEW.position <= (SELECT max(position) FROM events)",
    "definitions": "EXISTS (SELECT 1 FROM definitions WHERE digest = NEW.digest)",
}
_BEFORE_UPDATE_DELETE_TRUNCATE = 2 | 16 | 8 | 32
_POSTGRES_TRIGGERS = text(
    "SELECT prosrc FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid "
    "WHERE tgrelid = to_regclass(:table) AND tgenabled = 'A' AND tgqual IS NULL "
    f"AND tgattr = '' AND tgtype = {_BEFORE_UPDATE_DELETE_TRUNCATE}"
)


def unprotected_tables(connection: Connection) -> list[str]:
    """Those whose triggers are missing, switched off or altered."""
    return [table for table in _OVERWRITES if not _is_protected(connection, table)]


def install_triggers(connection: Connection) -> None:
    for table in unprotected_tables(connection):
        if is_sqlite(connection):
            for name, statement in _sqlite_triggers(table).items():
                connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS {name}")
                connection.exec_driver_sql(statement)
        else:
            for statement in _postgres_statements(table):
                connection.exec_driver_sql(statement)


def _is_protected(connection: Connection, table: str) -> bool:
    if is_sqlite(connection):
        found = connection.exec_driver_sql("SELECT sql FROM sqlite_master WHERE type = 'trigger'")
        return set(found.scalars()).issuperset(_sqlite_triggers(table).values())
    bodies = connection.execute(_POSTGRES_TRIGGERS, {"table": table}).scalars().all()
    return _postgres_body(table) in bodies


def _refusal(table: str) -> str:
    return f"'the log is append-only: {table} cannot be changed'"


def _sqlite_triggers(table: str) -> dict[str, str]:
    moments = {
        f"{table}_refuse_update": f"UPDATE ON {table}",
        f"{table}_refuse_delete": f"DELETE ON {table}",
        f"{table}_refuse_replace": f"INSERT ON {table} WHEN {_OVERWRITES[table]}",
    }
    body = f"BEGIN SELECT RAISE(ABORT, {_refusal(table)}); END"
    return {name: f"CREATE TRIGGER {name} BEFORE {when} {body}" for name, when in moments.items()}


def _postgres_body(table: str) -> str:
    return f"BEGIN RAISE EXCEPTION {_refusal(table)}; END"


def _postgres_statements(table: str) -> list[str]:
    name = f"{table}_refuse_change"
    return [
        f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql "
        f"AS $${_postgres_body(table)}$$",
        # A row-level trigger would let TRUNCATE through.
        f"CREATE OR REPLACE TRIGGER {name} BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
        f"FOR EACH STATEMENT EXECUTE FUNCTION {name}()",
        # Otherwise a session that calls itself a replica would pass.
        f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER {name}",
    ]
